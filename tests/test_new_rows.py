"""Every new row gets its prediction, in the format that was asked for, or the cause is named."""

import json
import shlex

import metakin
import numpy as np
import pandas as pd
import pytest
from command import as_json, as_rows, refusal, run

rng = np.random.default_rng(0)


def table(rows):
    x = pd.DataFrame({"load": rng.uniform(10, 20, rows).round(3), "idle": rng.random(rows).round(3)})
    return x.assign(kind=rng.choice(["a", "b"], rows), y=np.where(x.load > 15, "+ve", "-ve"))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path, rows = tmp_path_factory.mktemp("new") / "model", table(400)
    rows["load"] = rows.load.astype(str).mask(rows.index < 3, "refused")
    metakin.fit(rows, learner="boosting", output=path, quiet=True)
    return path


def written(folder, text):
    (folder / "new.csv").write_text(text)
    return folder / "new.csv"


@pytest.mark.parametrize("before", [0, 1, 1500, 90_000])
def test_empty_cells_amid_the_rows_are_a_row_and_blank_lines_and_empty_rows_at_the_end_are_not(before, model, tmp_path):
    path = written(tmp_path, "load,idle,kind\n" + "11,0.5,a\n" * before + ',,\n\n"","",""\n19,0.5,a\n,,\n\n,,\n')
    done = run("predict", model, path, "--keep=load")
    assert f"2 row(s) have only empty cells, the first on line {before + 2}" in done.stderr
    last = [line.split(",")[:2] for line in done.stdout.splitlines()[-3:]]
    assert last == [[str(before + 1), ""], [str(before + 2), ""], [str(before + 3), "19"]]


def test_a_workbook_gives_the_rows_of_its_frame(model, tmp_path):
    rows = table(6).reindex([0, 1, 9, 2, 3, 4, 5])
    rows.to_excel(tmp_path / "new.xlsx", index=False)
    found = [row["prediction"] for row in as_rows("predict", model, tmp_path / "new.xlsx")]
    assert found == metakin.load(model).predict(rows).tolist()


def test_a_last_sentence_is_a_row_if_the_model_can_read_it_and_else_a_footnote(model, tmp_path):
    filler = ["it", "was", "a", "very", "plain", "box"]
    words = [" ".join(rng.choice([["good", "bad"][row % 2], *filler], 9)) for row in range(300)]
    reviews = pd.DataFrame({"review": words, "stars": None, "y": np.arange(300) % 2})
    metakin.fit(reviews, effort="quick", output=tmp_path / "text", quiet=True)
    reviews[:7].assign(y=None).to_csv(tmp_path / "new.csv", index=False)
    assert [row["row"] for row in as_rows("predict", tmp_path / "text", tmp_path / "new.csv")] == list("1234567")
    for text in "load,idle,kind\n11,0.5,a\nSource: a survey,,\n", "kind,load,idle\na,11,0.5\n,,\nSource: a survey,,\n":
        assert len(as_rows("predict", model, written(tmp_path, text))) == 1


@pytest.mark.parametrize("rows", [1, 50])
def test_a_column_that_matters_is_refused_if_none_of_its_cells_can_be_read(rows, model, tmp_path):
    new = table(rows)
    new.assign(load="heavy").to_csv(tmp_path / "new.csv", index=False)
    for command in "predict", "explain":
        line = refusal(command, model, tmp_path / "new.csv")
        assert "'load'" in line and "'heavy' on line 2" in line
    loaded = metakin.load(model)
    with pytest.raises(metakin.InputError, match="'load'"):
        loaded.predict(new.assign(load="heavy"), quiet=True)
    for change in {"load": None}, {"load": "refused"}, {"kind": "unseen"}, {"idle": "heavy"}:
        assert len(loaded.predict(new.assign(**change), quiet=True)) == rows
    assert len(loaded.predict(new.assign(load="heavy"), missing="heavy", quiet=True)) == rows


def test_a_few_rows_get_a_note_for_a_far_value(model, tmp_path):
    assert run("predict", model, written(tmp_path, "load,idle,kind\n21,0.5,a\n")).stderr == ""
    note = run("predict", model, written(tmp_path, "load,idle,kind\n12,0.5,a\n1500,0.5,a\n")).stderr
    assert "'load' (1500 in row 2" in note and "idle" not in note


def test_a_sorted_file_is_no_drift_from_itself(tmp_path):
    table(75_000).sort_values("idle").to_csv(tmp_path / "new.csv", index=False)
    run("fit", tmp_path / "new.csv", "--learner=lda", "--output", tmp_path / "model")
    assert run("predict", tmp_path / "model", tmp_path / "new.csv").stderr == ""


def test_explain_scores_the_baseline_on_its_own_rows(model, tmp_path):
    path = written(tmp_path, "load,idle,kind,y\n" + "11,0.5,a,-ve\n" * 9 + "19,0.5,a,+ve\n")
    assert as_json("explain", model, path)["baseline"] == pytest.approx(0.9)


READERS = {
    "parquet": pd.read_parquet,
    "tsv": lambda path: pd.read_csv(path, sep="\t"),
    "jsonl": lambda path: pd.read_json(path, lines=True),
    "JSON": lambda path: pd.DataFrame(json.loads(path.read_text())["predictions"]),
}


@pytest.mark.parametrize(
    ("extension", "rows"), [*((own, 20) for own in READERS), ("parquet", 70_000), ("JSON", 70_000)]
)
def test_the_name_of_the_output_decides_its_format(extension, rows, model, tmp_path):
    table(rows).to_csv(tmp_path / "new.csv", index=False)
    for name in "rows.csv", f"rows.{extension}":
        run("predict", model, tmp_path / "new.csv", "--keep=kind", "--reasons=1", "--output", tmp_path / name)
    pd.testing.assert_frame_equal(READERS[extension](tmp_path / name), pd.read_csv(tmp_path / "rows.csv"))


def test_a_format_that_cannot_be_written_is_refused(model, tmp_path):
    assert ".parquet" in run("predict", model, "-", "--output", tmp_path / "rows.xlsx", status=2).stderr


def test_signed_words_come_back_as_they_are_and_formulas_are_guarded_with_a_note(model, tmp_path):
    path = written(tmp_path, "load,idle,kind,id\n11,0.5,a,-ve\n19,0.5,a,+cmd|x\n")
    found = [(row["id"], row["prediction"]) for row in as_rows("predict", model, path, "--keep=id")]
    assert found == [("-ve", "-ve"), ("'+cmd|x", "+ve")]
    assert "JSON and Parquet" in run("predict", model, path, "--keep=id").stderr
    assert run("predict", model, path).stderr == ""


def test_the_suggested_command_can_be_pasted(tmp_path):
    table(50).to_csv(tmp_path / "new.csv", index=False)
    said = run("fit", "new.csv", "--learner=lda", "--output", "Jo's $(model)", cwd=tmp_path).stdout
    assert shlex.split(said.splitlines()[-2].removesuffix("predict new rows")) == [
        "metakin",
        "predict",
        "Jo's $(model)",
        "NEW",
    ]


@pytest.mark.parametrize("estimator", [metakin.AutoClassifier, metakin.AutoRegressor])
def test_an_estimator_raises_the_warnings_of_fit_and_takes_no_idle_attribute(estimator):
    x, y = table(300).drop(columns=["load", "y"]), np.arange(300) % 2
    with pytest.warns(metakin.ModelWarning, match="'refund'.*leak"):
        fitted = estimator(effort="quick").fit(x.assign(refund=y), y)
    for target in fitted, fitted.model_:
        with pytest.raises(AttributeError, match="cutoff"):
            target.cutoff = 0.3
    with pytest.raises(AttributeError, match="threshold"):
        fitted.model_.threshold = 0.3
