"""The complexity measures of regression agree with problexity 0.5.11, and real tables give sound models."""

import io

import pandas as pd
import pytest
from command import as_json, run
from corpus import EVERY, SHARED

FOLDER = SHARED / "corpus-regression"
ENTRIES = pd.read_csv(FOLDER / "manifest.csv", keep_default_na=False).set_index("file")
ORACLE = pd.read_csv(SHARED / "oracle" / "problexity-regression.csv").pivot(index="measure", columns="dataset")["value"]


def arguments(file):
    ignored = [f"--ignore={name}" for name in ENTRIES.ignore[file].split(";") if name]
    return [FOLDER / file, "--target", ENTRIES.target[file], "--task=regression", *ignored]


@pytest.mark.parametrize("name", ORACLE)
def test_complexity_agrees_with_problexity(name):
    found = as_json("describe", *arguments(f"{name}.csv.gz"), "--groups=regression")["features"]
    found, due = {key.removeprefix("regression."): value for key, value in found.items()}, ORACLE[name]
    for measure in "c1", "c2", "c4", "l1", "l2", "s1", "s3", "t2":
        assert found[measure] == pytest.approx(due[measure], abs=1e-9), measure
    # Its default C3 bisects wrongly, it sorts tied targets unstably, it draws for L3, and its S4 has five neighbours.
    assert found["c3"] == pytest.approx(due["c3_stepwise"], abs=1e-9)
    assert found["s2"] == pytest.approx(due["s2"], abs=0.01 if name == "diabetes-progression" else 1e-9)
    assert found["l3"] == pytest.approx(due["l3"], rel=0.15) and 0 < found["s4"] < 1.2 * due["s4"]


@pytest.mark.parametrize("file", ENTRIES.index[::EVERY])
def test_a_model_fits_its_own_rows_at_least_as_well_as_it_expects_for_new_ones(file, tmp_path):
    said = as_json("fit", *arguments(file), "--effort=quick", "--output", tmp_path / "model")
    rows = pd.read_csv(io.StringIO(run("predict", tmp_path / "model", FOLDER / file).stdout))
    errors = rows.prediction - pd.read_csv(FOLDER / file)[ENTRIES.target[file]]
    assert (errors**2).mean() ** 0.5 < said["high"] and rows.prediction.between(rows.low, rows.high).all()
