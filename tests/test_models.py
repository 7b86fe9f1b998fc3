"""`fit`, `predict` and `inspect` on a model, as a user runs them."""

import csv
import gzip
import io
import json
import subprocess

import numpy as np
import pandas as pd
import pytest
from command import METAKIN, PENGUINS, ROOT, as_json, as_rows, refusal, run

FRAME = pd.read_csv(PENGUINS[0])


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "penguins.metakin"
    run("fit", *PENGUINS, "--output", path)
    return path


def fitted(folder, frame, *flags):
    frame.to_csv(folder / "table.csv", index=False)
    return as_json("fit", folder / "table.csv", "--output", folder / "model", *flags)


def test_a_model_says_what_to_expect_beside_the_baseline(tmp_path):
    found = as_json("fit", *PENGUINS, "--output", tmp_path / "model")
    assert 0.95 < found["low"] < found["expected_score"] < found["high"] <= 1
    assert (found["task"], found["baseline"], found["warnings"]) == ("classification", 152 / 344, [])
    (row,) = as_rows("fit", *PENGUINS, "--output", tmp_path / "model", "--learner", "lda")
    assert (row["learner"], row["measure"]) == ("lda", "accuracy")


@pytest.mark.parametrize("learner", ["naive_bayes", "decision_tree", "knn", "rbf_svm", "adaboost", "weighted_knn"])
def test_new_rows_bear_out_the_score_and_the_probabilities(learner, tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(8000, 2)), columns=["a", "b"])
    table = table.assign(c=table.a + 0.01 * rng.normal(size=8000), y=table.a + rng.normal(size=8000) > 0)
    estimated = fitted(tmp_path, table[:2000], "--learner", learner)["expected_score"]
    table[2000:].to_csv(tmp_path / "new.csv", index=False)
    rows = pd.read_csv(io.StringIO(run("predict", tmp_path / "model", tmp_path / "new.csv").stdout))
    accuracy = (rows.prediction == table.y[2000:].to_numpy()).mean()
    assert accuracy == pytest.approx(estimated, abs=0.035)
    assert rows.filter(like="probability").max(axis=1).mean() == pytest.approx(accuracy, abs=0.04)


def test_every_format_gives_the_same_rows(model, tmp_path):
    due = run("predict", model, PENGUINS[0]).stdout
    assert due.startswith("row,prediction,probability.Adelie,probability.Chinstrap,probability.Gentoo\n1,Adelie,0.9")
    table = FRAME.drop(columns="species").iloc[:, ::-1]
    table.to_parquet(tmp_path / "new.parquet")
    table.to_excel(tmp_path / "new.xlsx", index=False)
    table.to_csv(tmp_path / "new.tsv", sep="\t", encoding="utf-16", index=False)
    (tmp_path / "new.csv.gz").write_bytes(gzip.compress(table.to_csv(sep=";", decimal=",").encode()))
    for path in tmp_path.iterdir():
        assert run("predict", model, path).stdout == due, path.name
    assert run("predict", model, "-", input=table.to_csv()).stdout == due
    as_text = [
        {key: str(value) for key, value in row.items()} for row in as_json("predict", model, PENGUINS[0])["predictions"]
    ]
    assert [row["prediction"] for row in as_text] == [row["prediction"] for row in csv.DictReader(io.StringIO(due))]


@pytest.mark.parametrize("name", ["new.csv", "new.parquet"])
def test_many_rows_come_in_order_with_the_columns_that_are_kept(name, model, tmp_path):
    table = pd.concat([FRAME] * 400, ignore_index=True)
    table["row"] = 2**60 + table.index
    table.to_csv(tmp_path / name, index=False) if name.endswith("csv") else table.to_parquet(tmp_path / name)
    run("predict", model, tmp_path / name, "--keep", "row,species", "--output", tmp_path / "out.csv")
    rows = pd.read_csv(tmp_path / "out.csv")
    assert list(rows.columns[:4]) == ["row", "input.row", "species", "prediction"]
    assert (rows.row == table.index + 1).all() and (rows["input.row"] == table.row).all()
    assert np.allclose(rows.iloc[-344:, 4:], rows.iloc[:344, 4:], atol=1e-6)
    assert len(as_json("predict", model, tmp_path / name)["predictions"]) == len(table)


def test_no_rows_give_a_header_and_a_closed_pipe_is_no_error(model, tmp_path):
    assert run("predict", model, "-", input=FRAME[:0].to_csv(index=False)).stdout.count("\n") == 1
    assert as_json("predict", model, "-", input=FRAME[:0].to_csv(index=False)) == {"predictions": []}
    pd.concat([FRAME] * 20).to_csv(tmp_path / "new.csv", index=False)
    with subprocess.Popen([METAKIN, "predict", model, tmp_path / "new.csv"], stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert process.returncode == 0


@pytest.mark.parametrize(
    ("labels", "in_csv"),
    [
        (["+1", "-1"], None),
        (["2.50", "10.0"], None),
        (["007", "010"], None),
        (["FALSE", "TRUE"], None),
        (["+", "-"], None),
        (["=A1", "b"], ["'=A1", "b"]),
    ],
)
def test_labels_come_back_as_they_were_written(labels, in_csv, tmp_path):
    fitted(
        tmp_path, pd.DataFrame({"size": np.arange(40) % 2 + np.arange(40) / 100, "y": labels * 20}), "--learner", "lda"
    )
    predict = ["predict", tmp_path / "model", tmp_path / "table.csv"]
    assert [row["prediction"] for row in as_json(*predict)["predictions"]] == labels * 20
    assert [row["prediction"] for row in as_rows(*predict)] == (in_csv or labels) * 20


def test_inspect_says_what_a_model_is_and_needs(model):
    found = as_json("inspect", model)
    assert [column["name"] for column in found["columns"]] == list(FRAME.columns[1:])
    assert (found["format"], found["target"], found["rows"]) == (2, "species", 344)
    assert "categories: Torgersen, Biscoe, Dream" in run("inspect", model).stdout
    assert as_rows("inspect", model)[1] == {
        "name": "bill_length_mm",
        "kind": "numeric",
        "read_as": "numbers, with a decimal point",
        "has_fractions": "true",
    }


def test_noise_is_not_expected_to_beat_the_baseline(tmp_path):
    rng = np.random.default_rng(0)
    found = fitted(tmp_path, pd.DataFrame(rng.normal(size=(500, 3))).add_prefix("x").assign(y=rng.random(500) < 0.15))
    assert ["majority" in found["warnings"][0], "imbalanced" in found["warnings"][1]] == [True, True]


def test_a_tall_table_with_a_one_row_class_is_scored_on_a_sample_and_fitted_on_all(tmp_path):
    size = np.random.default_rng(0).normal(size=6000)
    table = pd.DataFrame({"size": size, "y": ["rare", *np.where(size[1:] > 0, "big", "small")]})
    table.to_csv(tmp_path / "table.csv", index=False)
    done = run("fit", tmp_path / "table.csv", "-o", tmp_path / "model", "--effort=quick", "--format=json")
    assert "searched on a stratified sample" in done.stderr
    assert (json.loads(done.stdout)["rows"], json.loads(done.stdout)["classes"]) == (6000, ["big", "rare", "small"])


def test_refusals_name_the_cause_and_lose_nothing(model, tmp_path):
    table, newer, out = tmp_path / "table.csv", tmp_path / "newer", tmp_path / "out.csv"
    table.write_text(FRAME.to_csv(index=False))
    newer.write_bytes(model.read_bytes()[:8] + b"\x09" + model.read_bytes()[9:])
    assert "format 9" in refusal("predict", newer, table)
    assert "not a metakin model" in refusal("predict", table, model)
    assert "is a metakin model" in refusal("recommend", model)
    assert "did you mean 'island'" in refusal("predict", model, table, "--keep", "iland")
    assert "is an input" in refusal("predict", model, table, "--output", table)
    with table.open() as file:
        assert "is an input" in refusal("fit", "-", "--target", "species", "--output", table, stdin=file)
    assert "cannot write" in refusal("fit", tmp_path / "absent.csv", "--output", tmp_path / "absent" / "model")
    assert "did you mean 'knn'" in run("fit", table, "--output", out, "--learner", "kn", status=2).stderr
    out.write_text("earlier")
    assert "line 346" in refusal("predict", model, "-", "--output", out, input=table.read_text() + "1,2\n")
    assert (out.read_text(), table.read_text()) == ("earlier", FRAME.to_csv(index=False))


def test_a_wide_table_with_long_names_is_found_in_any_letter_case(tmp_path):
    names = [f"the_answer_to_question_number_{number}_of_the_long_survey" for number in range(400)]
    table = pd.DataFrame(np.random.default_rng(0).random((60, 400)), columns=names).assign(y=["a", "b"] * 30)
    table.to_csv(tmp_path / "table.csv", index=False)
    run("fit", tmp_path / "table.csv", "--learner=naive_bayes", "--output", tmp_path / "model")
    loud = run("predict", tmp_path / "model", "-", input=table.rename(columns=str.upper).to_csv(index=False))
    assert loud.stdout == run("predict", tmp_path / "model", tmp_path / "table.csv").stdout


@pytest.mark.parametrize("flags", [[], ["--ignore=year_of_death", "--miss-cost=4", "--increasing=age"]])
def test_the_summary_fits_one_screen_and_leads_with_what_the_model_is_for(flags, tmp_path):
    text = run(
        "fit", ROOT / "examples" / "smokers.csv", "-t", "died", "-o", "model.metakin", *flags, cwd=tmp_path
    ).stdout
    assert sum(max(1, -(-len(line) // 80)) for line in text.splitlines()) <= 23
    first = ["1,000 rows cost"] if flags else []
    parts = [
        *first,
        "Expect about",
        "scores 80.5%",
        *([] if flags else ["may be a leak"]),
        "metakin explain model.metakin",
    ]
    assert sorted(parts, key=text.index) == parts
