"""Each measure against scikit-learn's, and the thresholds that are tuned for it."""

import json
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from command import as_json, as_rows, refusal, run
from sklearn import metrics

MEASURES = ["accuracy", "balanced-accuracy", "roc-auc", "average-precision", "log-loss", "f1", "mcc"]


def draw(rows, classes=2, seed=0):
    """A logistic truth in which the last class is rare."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 4))
    scores = 2 * x[:, :classes] - 3.5 * (np.arange(classes) == classes - 1) + rng.gumbel(size=(rows, classes))
    return pd.DataFrame(x).add_prefix("x").assign(y=np.array(["a", "b", "c", "d"])[scores.argmax(axis=1)])


def saved(table, folder, name="table.csv"):
    table.to_csv(folder / name, index=False)
    return folder / name


def by_scikit_learn(measure, rows, learner, positive, weights):
    truth, predicted, classes = rows["class"], rows[learner], sorted(set(rows["class"]))
    chances = rows.filter(like=f"{learner}.probability.").sort_index(axis=1).to_numpy(float)
    scored, weighted = [positive] if positive else classes, {"sample_weight": weights}
    if measure in ("roc-auc", "average-precision"):
        score = metrics.roc_auc_score if measure == "roc-auc" else metrics.average_precision_score
        return np.mean([score(truth == name, chances[:, classes.index(name)], **weighted) for name in scored])
    return {
        "accuracy": lambda: metrics.accuracy_score(truth, predicted, **weighted),
        "balanced-accuracy": lambda: metrics.balanced_accuracy_score(truth, predicted, **weighted),
        "log-loss": lambda: metrics.log_loss(truth, chances, **weighted),
        "f1": lambda: metrics.f1_score(truth, predicted, labels=scored, average="macro", **weighted),
        "mcc": lambda: metrics.matthews_corrcoef(truth, predicted, **weighted),
    }[measure]()


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize(
    ("classes", "positive", "is_weighted"), [(2, None, False), (2, "a", True), (4, None, True), (4, "c", False)]
)
def test_a_pooled_score_is_scikit_learns_on_the_same_predictions(measure, classes, positive, is_weighted, tmp_path):
    table = draw(300, classes).assign(w=np.arange(300) % 5 + 0.5)
    flags = [saved(table, tmp_path), "-t", "y", "--measure", measure, "--learners", "lda,knn", "--repeats", 1]
    flags += ["--weight-by" if is_weighted else "--ignore", "w", *(["--positive", positive] if positive else [])]
    rows, found = pd.DataFrame(as_rows("benchmark", *flags, "--predictions")), as_json("benchmark", *flags)
    weights = table.w[rows.row.astype(int) - 1] if is_weighted else None
    for result in found["results"]:
        due = by_scikit_learn(measure, rows, result["learner"], positive or {2: "b"}.get(classes), weights)
        assert result["mean"] == pytest.approx(due, abs=1e-12)
    first, second = (result["mean"] for result in found["results"])
    assert (first < second) == (measure == "log-loss")


@pytest.mark.parametrize(
    ("measure", "classes", "score"),
    [
        ("f1", 2, metrics.f1_score),
        ("mcc", 2, metrics.matthews_corrcoef),
        ("balanced-accuracy", 3, metrics.balanced_accuracy_score),
    ],
)
def test_a_model_and_the_pasted_code_keep_a_threshold_that_beats_the_most_probable_class(
    measure, classes, score, tmp_path
):
    train, new = draw(1500, classes), draw(20_000, classes, seed=1)
    if classes == 2:
        train, new = (table.drop(columns="x0").assign(y=table.y == "b") for table in (train, new))
    flags = [saved(train, tmp_path), "--measure", measure]
    said = as_json("fit", *flags, "--output", tmp_path / "m")
    assert as_json("inspect", tmp_path / "m")["threshold"] == said["threshold"]
    assert said["threshold"] < 0.45 if classes == 2 else said["balance"] > 0
    run("predict", tmp_path / "m", saved(new, tmp_path, "new.csv"), "--output", tmp_path / "rows.csv")
    rows = pd.read_csv(tmp_path / "rows.csv")
    most_probable = np.unique(new.y)[rows.filter(like="probability").to_numpy().argmax(axis=1)]
    scope, advice = {}, as_json("recommend", *flags)
    exec(advice["code"], scope)
    pasted = scope["model"].fit(train.drop(columns="y"), train.y).predict(new.drop(columns="y"))
    for predicted, estimate in [(rows.prediction, said), (pasted, advice["ranking"][0])]:
        assert score(new.y, predicted) > score(new.y, most_probable) + 0.015
        assert abs(score(new.y, predicted) - estimate["expected_score"]) < 1.5 * (estimate["high"] - estimate["low"])


def test_the_class_of_interest_is_said_and_can_be_named(tmp_path):
    table = saved(draw(200).replace({"y": {"a": "1.0", "b": "-1.0"}}), tmp_path)
    flags = [table, "--measure", "average-precision"]
    assert "average-precision for '-1'" in run("recommend", *flags).stdout
    rare, common = (as_json("recommend", *flags, "--positive", name) for name in ("-1", "1.0"))
    assert (rare["positive"], common["positive"], rare["baseline"] + common["baseline"]) == (
        "-1",
        "1",
        pytest.approx(1),
    )
    assert "no class is named 'c'" in refusal("recommend", *flags, "--positive", "c")


def test_log_loss_runs_downwards_in_every_answer(tmp_path):
    flags = [saved(draw(400), tmp_path), "--measure", "log-loss"]
    for advice in (as_json("recommend", *flags), as_json("recommend", *flags, "--race")):
        first, last = advice["ranking"][0], advice["ranking"][-1]
        assert first["low"] < first["expected_score"] < first["high"] < advice["baseline"] < last["expected_score"]
        assert last["expected_regret"] > 0.5 > first["expected_regret"] >= 0
    model = as_json("fit", *flags, "--output", tmp_path / "m")
    assert model["low"] < model["expected_score"] < model["high"] < model["baseline"]
    assert "log-loss" in as_json("report", *flags, "--output", tmp_path / "page.html")["verdict"]


def test_learning_stores_what_a_benchmark_measures_under_each_name(tmp_path):
    (tmp_path / "known").mkdir()
    table, store = saved(draw(120), tmp_path / "known"), ["--knowledge", tmp_path / "mine.sqlite"]
    run("learn", table.parent, *store)
    run("knowledge", "export", tmp_path / "scores.csv", *store)
    stored = pd.read_csv(tmp_path / "scores.csv").set_index("learner").loc["lda"]
    for measure in set(MEASURES) - {"balanced-accuracy"}:
        (result,) = as_json("benchmark", table, "--learners", "lda", "--measure", measure)["results"]
        assert stored[measure.replace("-", "_")].mean() == pytest.approx(result["mean"])
    with closing(sqlite3.connect(store[1])) as connection:
        ((keys,),) = connection.execute("SELECT keys FROM recipes WHERE name = 'lda'")
    assert json.loads(keys) == MEASURES[:2] * 5 + [f"pooled {measure}" for measure in MEASURES[1:]]
    run("knowledge", "import", tmp_path / "scores.csv", "--portfolio", "again", *store)
    first, again = (
        as_json("recommend", table, "--measure", "log-loss", "--selector", "average", "--portfolio", name, *store)
        for name in ("standard", "again")
    )
    assert [one["expected_regret"] for one in again["ranking"]] == pytest.approx(
        [one["expected_regret"] for one in first["ranking"]]
    )
