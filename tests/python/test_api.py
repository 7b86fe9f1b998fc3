"""Python gives the command's numbers, from any kind of table."""

import io
import os
import pickle
import signal
import subprocess
import sys
import threading
import time

import metakin
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from command import PENGUINS, as_json
from test_formats import random_frame

FRAME = pd.read_csv(PENGUINS[0])


@pytest.mark.parametrize("name", ["recommend", "describe", "hardness", "benchmark", "similar"])
def test_functions_give_what_the_command_does(name):
    function, due = getattr(metakin, name), as_json(name, *PENGUINS)
    apart = function(FRAME.drop(columns="species"), FRAME["species"])
    for result in [function(PENGUINS[0], target="species"), function(FRAME, target="species"), apart]:
        assert result.to_dict() | {"dataset": None} == due | {"dataset": None}
    assert pickle.loads(pickle.dumps(apart)) == apart
    assert len(apart.to_pandas()) > 0
    assert "344 rows" in repr(apart)
    assert "344 rows" in apart._repr_html_()


CONTAINERS = {
    "pandas": lambda frame: frame,
    "nullable": lambda frame: frame.convert_dtypes(),
    "arrow-backed": lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda frame: frame.astype(object),
    "with a time zone": lambda frame: frame.assign(day=frame["day"].dt.tz_localize("UTC")),
    "polars": pl.from_pandas,
    "arrow": lambda frame: pa.Table.from_pandas(frame, preserve_index=False),
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_every_kind_of_frame_reads_like_its_file(container, tmp_path):
    frame = random_frame(3)
    frame.to_csv(tmp_path / "same.csv", index=False)
    data = CONTAINERS[container](frame)
    assert metakin.hardness(data).beta == pytest.approx(metakin.hardness(tmp_path / "same.csv").beta, abs=1e-6)
    labelled = frame.dropna(subset="class")
    pipeline = metakin.recommend(data).estimator("decision_tree")
    assert pipeline.fit(CONTAINERS[container](labelled), labelled["class"]).score(labelled, labelled["class"]) == 1


def test_arrays_lists_and_sparse_matrices_agree():
    x = scipy.sparse.random(60, 8, density=0.4, random_state=0).toarray() * (np.arange(8) != 3)
    y = np.arange(60) % 3
    due = metakin.hardness(x, y).beta
    for data in [x.tolist(), np.asfortranarray(x), scipy.sparse.csr_matrix(x), scipy.sparse.coo_array(x)]:
        assert list(metakin.hardness(data, y.tolist()).beta) == list(due)
    assert metakin.compare((x, y), (x[:, ::-1], y[:, None])).dissimilarity == 0


def test_pandas_needs_no_pyarrow():
    code = "import sys; sys.modules['pyarrow'] = None; import pandas, metakin\n"
    code += "print(metakin.inspect(pandas.read_csv(sys.argv[1]), target='species').rows)"
    assert subprocess.check_output([sys.executable, "-c", code, PENGUINS[0]]) == b"344\n"


def test_errors_have_types_and_the_commands_messages(tmp_path):
    with pytest.raises(metakin.InputError, match="did you mean 'species'"):
        metakin.recommend(FRAME, target="spices")
    with pytest.raises(ValueError, match="it has 3 rows, and others have 344"):
        metakin.recommend(FRAME, [1, 2, 1])
    with pytest.raises(FileNotFoundError):
        metakin.describe(tmp_path / "absent.csv")
    with pytest.raises(metakin.UsageError, match="--measure"):
        metakin.recommend(FRAME, measure="speed")
    with pytest.raises(metakin.KnowledgeError, match="no such knowledge base"):
        metakin.evaluate(tmp_path / "absent.sqlite")


def test_a_long_call_lets_other_threads_run_shows_progress_and_stops_at_ctrl_c(monkeypatch, request):
    # A shell starts its background jobs with Ctrl-C ignored.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    # Many minutes of work, which only a thread that gets the interpreter lock can interrupt.
    x, screen = np.random.default_rng(0).random((1_000_000, 3)), io.StringIO()
    monkeypatch.setattr(sys, "stderr", screen)

    def interrupt_once_progress_shows():
        while "s left" not in screen.getvalue():
            time.sleep(0.05)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt_once_progress_shows, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        metakin.hardness(x, x[:, 0] > 0.5, progress=True)


def test_use_after_a_fork_does_not_hang():
    code = "import os, sys, metakin\nask = lambda: metakin.recommend(sys.argv[1], target='species')\nfirst = ask()\n"
    code += "if os.fork() == 0: os._exit(int(ask() != first))\nsys.exit(os.wait()[1] != 0)"
    subprocess.run([sys.executable, "-c", code, PENGUINS[0]], check=True, timeout=120)
