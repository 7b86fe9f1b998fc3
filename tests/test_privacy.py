"""What a model and its files give away."""

import os
import signal
import subprocess

import metakin
import numpy as np
import onnx
import pandas as pd
import pytest
from command import METAKIN, PENGUINS, run
from exported import errors

rng = np.random.default_rng(0)
CELLS = rng.choice([-2.0, -1.0, 0.5, 3.0], (300, 8))
RADIUS = (CELLS**2).sum(axis=1) + rng.normal(size=300)
TARGETS = {"rbf_svm": RADIUS > 28, "kernel_ridge": RADIUS, "knn": np.digitize(CELLS[:, :2].sum(axis=1), [-1, 2])}


def holds_rows(model):
    """Whether its export has a matrix of rows. Whatever their scale, such a matrix has four values in each column."""
    matrices = [onnx.numpy_helper.to_array(own) for own in onnx.load_from_string(model.export().onnx).graph.initializer]
    matrices = [own for own in matrices if own.ndim == 2 and own.shape[0] == 8 and own.shape[1] > 20]
    return any(all(len(np.unique(column)) == 4 for column in own) for own in matrices)


@pytest.mark.parametrize("learner", TARGETS)
def test_only_a_learner_that_is_named_holds_rows_and_means_do_about_as_well(learner):
    named, on_means = (metakin.fit(CELLS, TARGETS[learner], learner=own) for own in (learner, f"{learner}:basis=means"))
    assert holds_rows(named) and named.holds.training_rows == [learner] and "holds training rows" in repr(named)
    assert not holds_rows(on_means) and on_means.holds.training_rows == [] and "no training rows" in repr(on_means)
    gains = [abs(model.expected_score - model.baseline) for model in (named, on_means)]
    assert gains[1] > 0.7 * gains[0] > 0
    assert errors(on_means, pd.DataFrame(CELLS + 0.01 * rng.normal(size=(300, 8))).add_prefix("x")).max() < 1e-3


@pytest.mark.parametrize("portfolio", ["tuned", "standard", "paper"])
def test_no_portfolio_holds_rows_unless_it_may(portfolio):
    default, allowed = (metakin.fit(CELLS, RADIUS > 28, portfolio=portfolio, keep_rows=own) for own in (False, True))
    assert not holds_rows(default) and default.holds.training_rows == []
    assert any("basis=means" in raced.learner for raced in default.race)
    assert not any("basis=means" in raced.learner for raced in allowed.race)


def test_a_level_of_one_row_is_in_no_file_unless_it_may_be(tmp_path):
    town = ["12 Privet Drive", *rng.choice(["Oslo", "Rome"], 299)]
    table = pd.DataFrame({"x": CELLS[:, 0], "town": town, "name": [f"Jo{row}" for row in range(300)], "y": RADIUS})
    for keep_rows in False, True:
        model = metakin.fit(table, keep="name", effort="quick", keep_rows=keep_rows, output=tmp_path / "m", quiet=True)
        for content in (tmp_path / "m").read_bytes(), model.export().onnx:
            assert b"Oslo" in content and (b"Privet" in content) == (b"Jo17" in content) == keep_rows
        assert model.holds.lone_levels == keep_rows and errors(model, table).max() < 1e-3


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_file_that_is_replaced_keeps_its_permissions(mode, tmp_path):
    (tmp_path / "model").touch()
    (tmp_path / "model").chmod(mode)
    run("fit", *PENGUINS, "--learner=lda", "--output", tmp_path / "model")
    assert (tmp_path / "model").stat().st_mode & 0o777 == mode


def test_ctrl_c_leaves_no_file(tmp_path):
    run("fit", *PENGUINS, "--learner=lda", "--output", tmp_path / "model")
    header, _, rows = PENGUINS[0].read_bytes().partition(b"\n")
    command = [METAKIN, "predict", tmp_path / "model", "-", "--output", tmp_path / "rows.csv"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        # A pipe holds far less than this, so the command is at work once it is written.
        process.stdin.write(header + b"\n" + 500 * rows)
        process.send_signal(signal.SIGINT)
        assert process.wait() == -signal.SIGINT
    assert os.listdir(tmp_path) == ["model"]
