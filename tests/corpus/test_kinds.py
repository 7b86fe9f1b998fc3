"""The real commands on tables of dates, names and free text, which the corpus of classes lacks."""

import pandas as pd
import pytest
from command import as_json, as_rows
from corpus import SHARED

FOLDER = SHARED / "corpus-text"
TABLES = {
    "employee-salaries": ("current_annual_salary", ["a number", "a day count", "its levels", "its common levels"]),
    "airline-tweets": ("airline_sentiment", ["scores of its words"]),
}


@pytest.mark.parametrize("name", TABLES)
def test_each_kind_of_column_goes_through_every_command(name, tmp_path):
    (target, kinds), rows = TABLES[name], pd.read_csv(FOLDER / f"{name}.csv.gz").sample(3000, random_state=0)
    rows[:1500].to_csv(tmp_path / "train.csv", index=False)
    rows[1500:].to_csv(tmp_path / "new.csv", index=False)
    table = [tmp_path / "train.csv", "--target", target]
    read = as_json("inspect", *table)
    assert all(any(own["used_as"].startswith(kind) for own in read["columns"] + read["texts"]) for kind in kinds)
    assert as_json("recommend", *table)["ranking"] and as_json("describe", *table)["features"]
    assert as_json("benchmark", *table, "--max-rows=200", "--repeats=1")["results"]
    said = as_json("fit", *table, "--independent-rows", "--effort=quick", "--output", tmp_path / "model")
    assert len(as_rows("predict", tmp_path / "model", tmp_path / "new.csv")) == 1500
    score = as_json("explain", tmp_path / "model", tmp_path / "new.csv")["scores"][said["measure"]]
    assert score == pytest.approx(said["expected_score"], rel=0.2)
