"""The losses that learners train on, exposure, and monotone models."""

from functools import partial

import metakin
import numpy as np
import pandas as pd
import pytest
from exported import errors
from sklearn import metrics
from sklearn.linear_model import PoissonRegressor

QUICK = {"effort": "quick", "quiet": True}
PEERS = {
    "poisson": metrics.mean_poisson_deviance,
    "gamma": metrics.mean_gamma_deviance,
    "tweedie": partial(metrics.mean_tweedie_deviance, power=1.5),
    "pinball": partial(metrics.mean_pinball_loss, alpha=0.8),
    "rmsle": metrics.root_mean_squared_log_error,
    "mape": metrics.mean_absolute_percentage_error,
}


def amounts(rows, seed):
    """The columns, skewed amounts, and their means."""
    random = np.random.default_rng(seed)
    x = pd.DataFrame(random.normal(size=(rows, 3)), columns=["a", "b", "c"])
    mean = 50 * np.exp(0.6 * x.a - 0.4 * x.b)
    return x, mean * random.gamma(3, 1 / 3, rows), mean


(X, Y, _), (NEW, TRUTH, MEAN) = amounts(1500, 0), amounts(6000, 1)


@pytest.mark.parametrize("measure", PEERS)
def test_each_loss_is_scikit_learns_and_its_estimate_holds(measure):
    model = metakin.fit(X, Y, measure=measure, quantile=0.8 if measure == "pinball" else None, quiet=True)
    due, found = PEERS[measure](TRUTH, model.predict(NEW)), model.explain(NEW, TRUTH, max_rows=50, quiet=True)
    best, constant = (
        min(PEERS[measure](TRUTH, factor * own) for factor in np.arange(0.1, 2, 0.01)) for own in (MEAN, 0 * MEAN + 50)
    )
    assert found.scores[measure] == pytest.approx(due) and found.baseline == pytest.approx(constant, rel=1e-3)
    assert due < 1.06 * best and model.expected_score == pytest.approx(due, rel=0.1)
    assert errors(model, NEW[:50]).max() < 1e-4


@pytest.mark.parametrize("learner", ["boosting", "additive", "ridge", "splines", "real_mlp", "periodic_mlp:units=16"])
def test_a_learner_itself_follows_a_quantile_and_a_deviance(learner):
    # The mean is the same everywhere, so no calibration of a mean could find the quantile.
    spread = np.exp(0.5 * NEW.a)
    noise = np.random.default_rng(0).normal(size=len(NEW))
    predicted = metakin.fit(NEW[:2000], (spread * noise)[:2000], learner=learner, quantile=0.9, quiet=True).predict(NEW)
    assert np.corrcoef(predicted, spread)[0, 1] > 0.8
    predicted = metakin.fit(X, Y, learner=learner, measure="tweedie").predict(NEW)
    assert np.median(np.abs(predicted / MEAN - 1)) < 0.12 and predicted.sum() == pytest.approx(MEAN.sum(), rel=0.05)


def claims(rows, seed):
    x, _, mean = amounts(rows, seed)
    random = np.random.default_rng(seed)
    x["years"] = random.uniform(0.01, 2, rows)
    return x, random.poisson(x.years * mean / 100)


def test_an_exposure_is_an_offset_in_the_model_its_file_and_its_export(tmp_path):
    (x, y), (new, truth) = claims(3000, 0), claims(3000, 1)
    metakin.fit(x, y, exposure="years", learner="ridge", output=tmp_path / "model")
    model, due = metakin.load(tmp_path / "model"), PoissonRegressor(alpha=0).fit(x[X.columns], y / x.years, x.years)
    predicted = model.predict(new)
    assert model.measure == "poisson" and predicted == pytest.approx(due.predict(new[X.columns]) * new.years, rel=0.05)
    assert {term.axes[0].column: term.coefficient[0] for term in model.terms.terms} == pytest.approx(
        dict(zip("abc", due.coef_, strict=True)), abs=0.01
    )
    assert model.baseline == pytest.approx(metrics.mean_poisson_deviance(y, x.years * y.sum() / x.years.sum()))
    assert model.explain(new, truth, max_rows=50).baseline == pytest.approx(
        metrics.mean_poisson_deviance(truth, new.years * truth.sum() / new.years.sum())
    )
    assert model.expected_score == pytest.approx(metrics.mean_poisson_deviance(truth, predicted), rel=0.06)
    assert errors(model, new[:50]).max() < 1e-4
    assert pd.DataFrame(model.contributions(new[:20])).sum(axis=1).to_numpy() == pytest.approx(predicted[:20])
    with pytest.raises(metakin.InputError, match="'years'.*row 2 has none"):
        model.predict(new[:3].assign(years=[1, None, 1]))
    assert (metakin.AutoRegressor(exposure="years", learner="ridge").fit(x, y).predict(new) == predicted).all()


@pytest.mark.parametrize(
    ("cell", "settings", "message"),
    [
        (-2, {"measure": "poisson"}, "poisson needs numbers of 0 or more, and row 8 has -2"),
        (0, {"measure": "gamma"}, "gamma needs numbers above 0, and row 8 has 0"),
        (-0.5, {"measure": "rmsle"}, "row 8 has -0.5"),
        (0, {"measure": "mape"}, "other than 0, and row 8"),
        (1, {"exposure": "a"}, "'a'.*--exposure needs a number of 0 or more"),
        (1, {"exposure": "years", "measure": "mae"}, "--exposure needs --measure poisson"),
        (1, {"quantile": 0.9, "measure": "mae"}, "for --measure pinball"),
        (1, {"increasing": "kind"}, "'kind'.*categories without an order"),
        (1, {"increasing": "a", "decreasing": "a"}, "'a'.*both"),
        (1, {"increasing": "a", "ignore": "a"}, "'a'.*does not use"),
        (1, {"increasing": "a", "learner": "knn"}, "knn cannot be made monotone"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(cell, settings, message):
    with pytest.raises(ValueError, match=message):
        metakin.fit(X.assign(kind=np.where(X.a > 0, "x", "y"), years=1.0), Y.mask(Y.index == 7, cell), **settings)


def test_benchmark_and_recommend_train_on_the_loss():
    scores = metakin.benchmark(X, Y, learners="ridge", measure="gamma", repeats=1).results[0]
    assert scores.mean == pytest.approx(metrics.mean_gamma_deviance(TRUTH, MEAN), rel=0.1)
    assert metakin.recommend(X[:200], Y[:200], measure="gamma").portfolio == "tuned"
    with pytest.raises(metakin.KnowledgeError, match="learners train on gamma"):
        metakin.similar(X, Y, measure="gamma")


@pytest.mark.parametrize(
    "learner", [None, "boosting:leaves=64", "boosting:shape=leafwise:inputs=generated", "additive"]
)
@pytest.mark.parametrize("aim", [{}, {"quantile": 0.7}, {"positive": False}])
def test_a_model_is_monotone_on_every_row_though_its_table_is_not(learner, aim):
    random, steps = np.random.default_rng(0), np.linspace(-4, 4, 60)
    x = X[:500].assign(day=pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 900, 500), "D"))
    y = x.a + 2 * np.sin(4 * x.a) * x.c - x.b + x.a * x.b - x.day.dt.day_of_week / 2 + random.normal(size=500)
    x.loc[::7, "a"] = np.nan
    y = y < y.median() if "positive" in aim else y
    model = metakin.fit(
        x, y, learner=learner, increasing=["a", "day"], decreasing="b", effort="quick", quiet=True, **aim
    )
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(60) * 11, "D")
    for column, values, sign in ("a", steps, 1), ("b", steps, -1), ("day", days, 1):
        grid = x.loc[x.index[:60].repeat(60)].assign(**{column: np.tile(values, 60)})
        outputs = model.predict_proba(grid, quiet=True)[:, 0] if "positive" in aim else model.predict(grid, quiet=True)
        changes = sign * np.diff(outputs.reshape(60, 60))
        assert changes.min() > -1e-12 and (column == "day" or changes.sum(axis=1).mean() > 0.2)


def test_a_constraint_against_the_table_is_warned_of():
    assert "the target falls with 'b'" in " ".join(metakin.fit(X, Y, increasing=["a", "b"], **QUICK).warnings)
