"""Thresholds, costs, the user's own folds and measures, and scores by group."""

import io

import metakin
import numpy as np
import pandas as pd
import pytest
from command import PENGUINS, as_json, refusal, run
from exported import run_onnx
from sklearn import metrics
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit, cross_val_predict

QUICK = {"effort": "quick", "quiet": True}


def loans(rows, seed):
    random = np.random.default_rng(seed)
    x = pd.DataFrame(random.normal(size=(rows, 3)), columns=["debt", "income", "idle"])
    risk = 1 / (1 + np.exp(2.5 - 1.5 * x.debt + x.income))
    return x, np.where(random.random(rows) < risk, "default", "repaid")


(X, Y), (NEW, TRUTH) = loans(3000, 0), loans(20_000, 1)


@pytest.fixture(scope="module")
def costed():
    return metakin.fit(X, Y, miss_cost=9, **QUICK)


def test_a_cost_sets_the_threshold_and_new_rows_cost_what_was_said(costed):
    flagged, is_case, said = costed.predict(NEW) == "default", TRUTH == "default", costed.expected_decision
    cost = np.mean(9 * (is_case & ~flagged) + (flagged & ~is_case))
    assert costed.threshold == pytest.approx(0.1) and costed.warnings == []
    assert said.cost.expected_score == pytest.approx(cost, rel=0.12) and cost < said.cost_of_flagging_none / 2
    assert said.cost_of_flagging_none == pytest.approx(9 * np.mean(Y == "default"))
    assert costed.expected_score == pytest.approx(np.mean(flagged == is_case), abs=0.03)
    assert (costed.predict_proba(NEW) == metakin.fit(X, Y, **QUICK).predict_proba(NEW)).all()
    found = costed.explain(NEW, TRUTH, max_rows=100)
    assert found.decision.cost.expected_score == pytest.approx(cost)
    assert [own.cost for own in found.thresholds if own.threshold == costed.threshold] == [
        pytest.approx(cost * len(NEW))
    ]


@pytest.mark.parametrize("wanted", ["recall", "precision"])
def test_a_wanted_share_is_met_on_new_rows(wanted):
    predicted = metakin.fit(X, Y, **{wanted: 0.7}, **QUICK).predict(NEW)
    assert getattr(metrics, f"{wanted}_score")(TRUTH, predicted, pos_label="default") == pytest.approx(0.7, abs=0.05)


def test_a_precision_that_is_out_of_reach_is_warned_of():
    assert "no threshold is likely" in " ".join(metakin.fit(X[["idle"]], Y, precision=0.9, **QUICK).warnings)


@pytest.mark.parametrize("positive", [None, "repaid"])
def test_a_later_threshold_replaces_the_models_in_predict_and_in_onnx(costed, positive, tmp_path):
    costed.save(tmp_path / "model")
    model, rows, due = metakin.load(tmp_path / "model"), NEW[:300], positive or "default"
    is_above = model.predict_proba(rows)[:, list(model.classes).index(due)] > 0.7
    assert ((model.predict(rows, threshold=0.7, positive=positive) == due) == is_above).all()
    assert (
        (run_onnx(model.export(threshold=0.7, positive=positive).onnx, rows)["prediction"] == due) == is_above
    ).all()


def test_a_threshold_is_for_the_class_that_fitting_named_whatever_the_measure():
    model = metakin.fit(X[:300], Y[:300], positive="repaid", learner="lda")
    assert ((model.predict(X, threshold=0.95) == "repaid") == (model.predict_proba(X)[:, 1] > 0.95)).all()


def test_senseless_decisions_are_refused(tmp_path):
    fit = ["fit", *PENGUINS, "--output", tmp_path / "model"]
    assert "--positive" in refusal(*fit, "--miss-cost=3")
    assert "regression" in refusal(*fit[:2], "--target=body_mass_g", *fit[4:], "--threshold=0.3")
    for flags in ["--threshold=1.5"], ["--miss-cost=0"], ["--recall=80"], ["--recall=0.8", "--threshold=0.3"]:
        assert flags[0].split("=")[0] in run(*fit, *flags, status=2).stderr
    assert "another file" in run(*fit, "--predictions", tmp_path / "model", status=2).stderr
    assert not list(tmp_path.iterdir())


def test_out_of_fold_predictions_are_those_of_scikit_learn_on_the_same_folds():
    y, folds = (X.debt + X.idle**2).to_numpy(), KFold(3, shuffle=True, random_state=1)
    found = metakin.fit(X, y, learner="ridge:penalty=1", cv=folds, predictions=True).out_of_fold
    assert list(found) == ["row", "prediction", "low", "high"] and list(found["row"]) == list(range(1, 3001))
    # The calibration shifts each fold a little.
    assert np.abs(found["prediction"] - cross_val_predict(LinearRegression(), X, y, cv=folds)).max() < 0.1


def test_a_splitter_in_time_leaves_the_first_rows_without_a_prediction_and_the_model_learns_the_last():
    x = pd.DataFrame({"x": np.tile(np.linspace(0, 1, 50), 12), "era": np.repeat([0.0, 1.0], [500, 100])})
    model = metakin.fit(x, x.x + 5 * x.era, learner="boosting", cv=TimeSeriesSplit(5), predictions=True, quiet=True)
    assert model.out_of_fold["row"][0] == 101 and "100 of the 600 rows" in " ".join(model.notes)
    assert model.out_of_fold["prediction"][-100:].max() < 3 < model.predict(x[-100:]).min()


def test_a_splitter_gets_the_groups_and_a_column_of_folds_gives_the_same():
    groups, settings = np.arange(600) // 20, {"learners": "lda", "measure": "log-loss"}
    folds = np.zeros(600, int)
    for fold, (_, test) in enumerate(GroupKFold(3).split(X[:600], groups=groups)):
        folds[test] = fold
    by_splitter = metakin.benchmark(X[:600], Y[:600], cv=GroupKFold(3), group_by=groups, **settings)
    by_column = metakin.benchmark(X[:600].assign(part=folds), Y[:600], fold_by="part", **settings)
    assert by_splitter.folds == 3 and by_splitter.results[0].scores == by_column.results[0].scores
    with pytest.raises(metakin.InputError, match="both learns from and tests"):
        metakin.fit(X, Y, cv=[([0, 1], [1])])
    with pytest.raises(metakin.InputError, match="'part'.*row 3 has none"):
        metakin.fit(X[:600].assign(part=np.where(np.arange(600) == 2, np.nan, folds)), Y[:600], fold_by="part")


def test_a_table_that_is_searched_on_a_sample_has_a_prediction_for_every_row(tmp_path):
    NEW[:7000].assign(y=TRUTH[:7000]).to_csv(tmp_path / "table.csv", index=False)
    flags = ["--output", tmp_path / "model", "--effort=quick", "--predictions", tmp_path / "folds.parquet"]
    said, rows = as_json("fit", tmp_path / "table.csv", *flags), pd.read_parquet(tmp_path / "folds.parquet")
    assert list(rows.row) == list(range(1, 7001))
    assert np.mean(rows.prediction == TRUTH[:7000]) == pytest.approx(said["expected_score"], abs=0.015)


def test_a_function_chooses_the_members_whichever_way_it_points():
    y = np.exp(X.debt + X.idle + np.random.default_rng(0).normal(size=3000))[:600]

    def roughness(y_true, y_pred):
        return metrics.mean_absolute_error(y_true, y_pred) + 1e3 * np.mean(y_pred > y_true)

    def members(measure):
        return metakin.fit(X[:600], y, measure=measure, portfolio="standard", predictions=True, quiet=True)

    plain, chosen = members("rmse"), members(roughness)
    assert chosen.members == members(lambda y_true, y_pred: -roughness(y_true, y_pred)).members != plain.members
    # Those predictions are held within the target's bounds, which moves a few.
    assert chosen.own_measure.expected_score == pytest.approx(roughness(y, chosen.out_of_fold["prediction"]), rel=1e-3)
    assert chosen.own_measure.expected_score < roughness(y, plain.out_of_fold["prediction"])


@pytest.mark.parametrize("measure", [metrics.get_scorer("roc_auc"), metrics.roc_auc_score])
def test_a_scorer_or_a_metric_of_probabilities_sees_the_users_classes(measure):
    said = metakin.AutoClassifier(measure=measure, effort="quick", miss_cost=3).fit(X, Y).model_
    assert said.own_measure.expected_score == pytest.approx(
        metrics.roc_auc_score(TRUTH, said.predict_proba(NEW)[:, 1]), abs=0.02
    )
    assert said.own_measure.baseline == 0.5 and said.own_measure.low < said.own_measure.expected_score


def test_a_function_that_fails_says_so_before_the_search():
    with pytest.raises(metakin.InputError, match="the measure <lambda> failed: ZeroDivisionError"):
        metakin.fit(X, Y, measure=lambda y_true, y_pred: 1 / 0)


def test_each_group_has_the_scores_and_the_decisions_of_its_rows(costed):
    rows = NEW[:3000].assign(region=np.where(NEW.debt[:3000] > 0.5, "north", None), y=TRUTH[:3000])
    found = costed.explain(rows, by="region", max_rows=100)
    assert [group.value for group in found.groups] == ["north", "(missing)"]
    own, group = rows[rows.region == "north"], found.groups[0]
    risk = costed.predict_proba(own, quiet=True)[:, 0]
    assert group.rows == len(own) and group.predicted == pytest.approx(risk.mean())
    assert group.scores["roc-auc"] == pytest.approx(metrics.roc_auc_score(own.y == "default", risk))
    assert group.decision.flagged.expected_score == pytest.approx(np.mean(risk > 0.1))
    reach = 1.2816 * np.sqrt(group.observed * (1 - group.observed) / len(own))
    assert group.observed_interval == pytest.approx(np.mean(own.y == "default") + np.array([-reach, reach]), abs=1e-3)
    assert "north" in repr(found) and 'id="groups"' in found._repr_html_().replace("&quot;", '"')
    assert [group.rows for group in costed.explain(rows, by="debt", max_rows=100).groups] == [600] * 5


def test_the_command_has_the_same_decisions(costed, tmp_path):
    costed.save(tmp_path / "model")
    text = run("predict", tmp_path / "model", "-", "--threshold=0.4", input=NEW[:200].to_csv(index=False)).stdout
    assert list(pd.read_csv(io.StringIO(text)).prediction) == list(costed.predict(NEW[:200], threshold=0.4))
    assert "for doing nothing" in run("inspect", tmp_path / "model").stdout
