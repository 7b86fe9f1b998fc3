"""`explain` and `predict --reasons`, beside scikit-learn and tables whose truth is known."""

import io
import pickle

import metakin
import numpy as np
import pandas as pd
import pytest
from command import PENGUINS, as_json, refusal, run
from sklearn import metrics
from sklearn.inspection import partial_dependence, permutation_importance


def table(rows, seed):
    """`strong` and `weak` raise the chance of yes, and so does a red colour. In the north, labels are random."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 4)), columns=["strong", "weak", "noise", "more noise"])
    frame = frame.assign(colour=rng.choice(["red", "green", "blue"], rows), region=rng.choice(list("NSEWXYZ"), rows))
    signal = 3 * frame.strong + frame.weak + 3 * (frame.colour == "red") - 2.5
    return frame.assign(y=np.where(signal.where(frame.region != "N", rng.normal(size=rows)) > 0, "yes", "no"))


KNOWN, NEW = table(1500, 0), table(2000, 1)
X, Y = NEW.drop(columns="y"), NEW.y


@pytest.fixture(scope="module")
def estimator():
    return metakin.AutoClassifier(learner="boosting").fit(KNOWN.drop(columns="y"), KNOWN.y)


@pytest.fixture(scope="module")
def model(estimator):
    return estimator.model_


@pytest.fixture(scope="module")
def found(model):
    return model.explain(X, Y, repeats=10)


def test_scores_and_counts_are_scikit_learns(model, found):
    labels, chances = model.predict(X), model.predict_proba(X)[:, 1]
    assert found.scores == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(Y, labels),
            "balanced-accuracy": metrics.balanced_accuracy_score(Y, labels),
            "roc-auc": metrics.roc_auc_score(Y, chances),
            "average-precision": metrics.average_precision_score(Y, chances, pos_label="yes"),
            "log-loss": metrics.log_loss(Y, chances),
            "f1": metrics.f1_score(Y, labels, pos_label="yes"),
            "mcc": metrics.matthews_corrcoef(Y, labels),
        }
    )
    assert found.confusion == metrics.confusion_matrix(Y, labels).tolist()
    for row in found.thresholds:
        counts = [row.true_negatives, row.false_positives, row.false_negatives, row.true_positives]
        assert counts == metrics.confusion_matrix(Y == "yes", chances > row.threshold).ravel().tolist()
    (curve,) = found.curves
    assert metrics.auc([0, *curve.false_positive_rate], [0, *curve.recall]) == pytest.approx(
        found.scores["roc-auc"], abs=1e-3
    )
    assert sum(own.rows * own.observed for own in found.calibration) == pytest.approx((Y == "yes").sum())
    assert (found.warnings, found.share_seen) == ([], 0) and pickle.loads(pickle.dumps(found)) == found


def test_importances_and_dependence_are_scikit_learns(estimator, found):
    theirs, ours = permutation_importance(estimator, X, Y, n_repeats=10, random_state=0), found.to_pandas()
    assert list(ours.column[:3]) == ["strong", "colour", "weak"]
    ours = ours.set_index("column").loc[X.columns]
    assert (np.abs(ours["drop"] - theirs.importances_mean) <= ours.sd + theirs.importances_std).all()
    assert ours["drop"][["noise", "more noise"]].abs().max() < 0.005
    strong = found.dependence[0]
    due = partial_dependence(estimator, X, ["strong"], custom_values={"strong": strong.values})["average"][0]
    assert np.array(strong.means)[:, 1] == pytest.approx(due, abs=0.05)


def test_the_planted_slice_is_the_worst_and_random_errors_give_none(model, found):
    worst, wrong = found.slices[0], model.predict(X) != Y
    assert (worst.condition, worst.rows, worst.is_clear) == ("region is 'N'", (X.region == "N").sum(), True)
    assert worst.error == pytest.approx(wrong[X.region == "N"].mean())
    flipped = np.where((model.predict(X) == "yes") ^ (np.random.default_rng(0).random(len(X)) < 0.2), "yes", "no")
    explained = model.explain(X, flipped, quiet=True)
    assert not any(own.is_clear for own in explained.slices) and "clearly worse" in explained.warnings[0]


def test_it_says_when_the_rows_are_those_of_training(model):
    assert model.explain(KNOWN[::-7], quiet=True).warnings[0].startswith("these are rows that the model was fitted on")
    assert model.explain(pd.concat([KNOWN[:300], NEW[:900]]), quiet=True).warnings[0].startswith("about 25% of these")
    coarse = pd.DataFrame(np.random.default_rng(0).integers(0, 3, (1000, 5))).add_prefix("x")
    assert metakin.fit(coarse[:500], learner="lda", quiet=True).explain(coarse[500:], quiet=True).share_seen == 0


def test_unseen_classes_are_wrong_and_unlabelled_rows_are_left_out(model):
    labels = np.array([None] * 10 + ["maybe"] * 90 + list(model.predict(X[100:200])))
    found = model.explain(X[:200], labels, quiet=True)
    assert (found.rows, found.classes, found.scores["accuracy"]) == (190, ["no", "yes", "(unseen)"], 100 / 190)
    assert "count as wrong" in found.notes[0] and "left out 10 of 200" in found.notes[1]


def test_a_regression_with_decimal_commas_and_weights(tmp_path):
    def save(name, frame):
        frame = frame.assign(
            y=(frame.strong * 3 + frame.weak + frame.noise / 5).round(3), w=1 + (frame.colour == "red")
        )
        frame.drop(columns="noise").to_csv(tmp_path / name, sep=";", decimal=",", index=False)
        return frame

    save("known.csv", KNOWN)
    run("fit", tmp_path / "known.csv", "-t", "y", "--weight-by", "w", "--learner", "ridge", "-o", tmp_path / "model")
    new, arguments = save("new.csv", NEW), [tmp_path / "model", tmp_path / "new.csv"]
    rows = pd.read_csv(io.StringIO(run("predict", *arguments, "--reasons", 2).stdout))
    found = as_json("explain", *arguments, "--weight-by", "w")
    assert found["scores"]["r2"] == pytest.approx(metrics.r2_score(new.y, rows.prediction, sample_weight=new.w))
    assert found["residuals"]["quantiles"][2] == pytest.approx((new.y - rows.prediction).median())
    assert found["coverage"] == new.y.between(rows.low, rows.high).mean() and not found["warnings"]
    assert as_json("explain", *arguments) == found
    assert metakin.load(arguments[0]).explain(new, quiet=True).scores == pytest.approx(found["scores"])
    without = as_json(
        "explain", arguments[0], "-", input=new.drop(columns="w").to_csv(sep=";", decimal=",", index=False)
    )
    assert without["scores"]["r2"] == pytest.approx(metrics.r2_score(new.y, rows.prediction))
    assert "--weight-by" in without["warnings"][0]
    # In a linear model, a column's effect is its weight times its distance from the typical cells.
    is_strong = rows["reason.1"] == "strong"
    assert (
        is_strong[new.strong.abs() > 1.5].all() and (rows["reason.1"][new.strong.abs() < 0.05] != "strong").mean() > 0.5
    )
    assert rows["effect.1"][is_strong].to_numpy() == pytest.approx(3 * new.strong[is_strong], abs=0.2)


def test_a_rows_reasons_depend_on_that_row_alone(model):
    row = X[:1].assign(strong=0.3, weak=0.0, colour="red", region="S")
    ((first, second),) = model.reasons(row, 2)
    assert {first[0], second[0]} == {"colour", "strong"} and first[1] >= second[1] > 0.1
    assert model.reasons(pd.concat([X[:99], row]), 2)[-1] == [first, second]


def test_the_command_repeats_and_refuses_with_the_cause(tmp_path):
    model = tmp_path / "model"
    run("fit", *PENGUINS, "--output", model, "--learner", "lda")
    assert as_json("explain", model, PENGUINS[0]) == as_json("explain", model, PENGUINS[0], "--threads", 1)
    assert "Warning: these are rows that the model was fitted on" in run("explain", model, PENGUINS[0], "-q").stdout
    frame = pd.read_csv(PENGUINS[0])
    assert "'species'" in refusal("explain", model, "-", input=frame.drop(columns="species").to_csv())
    assert "no row has a label" in refusal("explain", model, "-", input=frame.assign(species="").to_csv())
    assert (
        as_json("explain", model, "-", "-t", "kind", input=frame.rename(columns={"species": "kind"}).to_csv())["rows"]
        == 344
    )
    assert "is an input" in refusal("explain", model, PENGUINS[0], "--output", model)


def test_arrays_and_labels_that_are_numbers():
    x, y = X.iloc[:, :4].to_numpy(), (Y == "yes") * 2.5
    found = metakin.fit(x, y, learner="lda", quiet=True).explain(x, y, quiet=True)
    assert found.classes == ["0.0", "2.5"] and found.rows == len(x) and found._repr_html_().startswith("<iframe")


def test_an_estimate_is_not_held_against_another_class():
    model = metakin.fit(KNOWN, learner="lda", measure="f1", positive="no", quiet=True)
    found = model.explain(X, Y, positive="yes", quiet=True)
    assert found.scores["f1"] < model.low - 0.05 and found.warnings == []
    assert "The estimate in f1 for 'no' was" in str(found)


def test_baselines_are_those_of_a_dummy(found):
    share, majority = (Y == "yes").mean(), np.full(len(Y), Y.mode()[0])
    due = {
        "accuracy": metrics.accuracy_score(Y, majority),
        "balanced-accuracy": 0.5,
        "roc-auc": 0.5,
        "average-precision": share,
        "log-loss": metrics.log_loss(Y, np.full(len(Y), share)),
        "f1": metrics.f1_score(Y == "yes", np.ones(len(Y), bool)),
        "mcc": 0,
    }
    assert found.baselines == pytest.approx(due)


def test_contributions_are_summed_up_with_the_cells_that_raise_them(model):
    summed, each = model.explain(X[:60], Y[:60], positive="yes", quiet=True).contributions, model.contributions(X[:60])
    assert [(own.column, own.raised_by) for own in summed.columns[:2]] == [
        ("strong", "high values"),
        ("colour", "'red'"),
    ]
    for own in summed.columns:
        values = np.asarray(each[f"contribution.{own.column}"])
        assert [own.size, own.low, own.high] == pytest.approx(
            [np.abs(values).mean(), *np.quantile(values, [0.05, 0.95])]
        )


@pytest.mark.parametrize("learner", ["real_mlp", "random_forest:trees=20", "splines"])
def test_importances_of_a_wide_table_do_not_depend_on_the_threads(learner):
    x = np.random.default_rng(0).normal(size=(900, 40))
    y = x[:, 0] + x[:, 39] > 0
    model = metakin.fit(x[:300], y[:300], learner=learner, quiet=True)
    one, three = (model.explain(x[300:], y[300:], measure="log-loss", threads=own, quiet=True) for own in (1, 3))
    assert one == three and {own.column for own in one.importances[:2]} == {"x0", "x39"}
