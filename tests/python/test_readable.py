"""Models that can be read in full, and the contributions of any model."""

import io
import itertools
import math

import metakin
import numpy as np
import pandas as pd
import pytest
from command import PENGUINS, run
from exported import errors
from scipy.special import expit, softmax
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def table(rows, seed):
    random = np.random.default_rng(seed)
    x = pd.DataFrame(
        {"age": random.uniform(20, 70, rows), "load": random.normal(size=rows), "idle": random.normal(size=rows)}
    )
    x["plan"] = random.choice(list("abcdefgh"), rows)
    signal = np.sin(x.age / 8) + x.load * (x.age > 45) + (x.plan == "c")
    return x.assign(idle=x.idle.mask(random.random(rows) < 0.1)), signal + 0.3 * random.normal(size=rows), signal


(X, Y, _), (NEW, _, SIGNAL) = table(2000, 0), table(300, 1)


def by_hand(terms, row):
    """A row's scores, by looking each term up as a reviewer would."""

    def cell(axis):
        value = row[axis.column]
        if pd.isna(value) or "cuts" not in vars(axis):
            return axis.labels.index("(missing)" if pd.isna(value) else value)
        return np.searchsorted(axis.cuts, value)

    def effect(term):
        if "coefficient" in vars(term) and not pd.isna(value := row[term.axes[0].column]):
            return value * np.array(term.coefficient)
        return term.effects[
            np.ravel_multi_index([cell(axis) for axis in term.axes], [len(axis.labels) for axis in term.axes])
        ]

    return np.sum([terms.intercept, *map(effect, terms.terms)], axis=0)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_the_terms_are_the_whole_additive_model(classes):
    y = (
        pd.cut(Y, {2: [-9, 1, 9], 3: [-9, -0.5, 0.5, 9]}[classes], labels=list("zyx")[:classes]).astype(str)
        if classes
        else Y
    )
    model = metakin.fit(X, y, learner="additive", quiet=True)
    scores = np.array([by_hand(model.terms, row) for _, row in NEW.iterrows()])
    if classes == 0:
        assert scores[:, 0] == pytest.approx(model.predict(NEW), abs=1e-4) and np.std(scores[:, 0] - SIGNAL) < 0.2
        assert {axis.column for axis in next(term for term in model.terms.terms if len(term.axes) == 2).axes} == {
            "age",
            "load",
        }
    elif classes == 2:
        assert "'y'" in model.terms.scale and expit(scores[:, 0]) == pytest.approx(
            model.predict_proba(NEW)[:, 0], abs=1e-4
        )
    else:
        assert softmax(scores, axis=1)[:, np.argsort(model.terms.classes)] == pytest.approx(
            model.predict_proba(NEW), abs=1e-4
        )
    assert errors(model, NEW).max() < 1e-4 and "intercept" in repr(model)
    assert "The model in full" in model.explain(X[:200], y[:200], quiet=True)._repr_html_()


def test_a_linear_models_coefficients_are_in_the_columns_own_units():
    x, y = X.fillna(0), 3 * X.age - 200 * X.load + 7 * (X.plan == "c")
    model, due = metakin.fit(x, y, learner="ridge"), LinearRegression().fit(pd.get_dummies(x), y)
    found = {term.axes[0].column: term.coefficient[0] for term in model.terms.terms if "coefficient" in vars(term)}
    assert found == pytest.approx(dict(zip(x.columns[:3], due.coef_, strict=False)), abs=0.01)
    assert [by_hand(model.terms, row)[0] for _, row in x[:20].iterrows()] == pytest.approx(model.predict(x[:20]))
    model = metakin.fit(x, Y > 1, learner="logistic_regression", quiet=True)
    # Only numbers are standardised.
    scaler = make_column_transformer((StandardScaler(), [0, 1, 2]), remainder="passthrough")
    due = make_pipeline(scaler, LogisticRegression(tol=1e-8)).fit(pd.get_dummies(x, dtype=float), Y > 1)
    scores = [by_hand(model.terms, row)[0] for _, row in x[:50].iterrows()]
    assert scores == pytest.approx(due.decision_function(pd.get_dummies(x, dtype=float)[:50]), abs=0.1)
    assert model.terms.scale == "the log odds of 'True' before calibration"


def test_a_blend_says_what_an_additive_model_would_give_up():
    x = X[["age", "load", "idle"]].fillna(0)[:500]
    noise = 0.3 * np.random.default_rng(0).normal(size=500)
    plain, tangled = (
        metakin.fit(x, own + noise, quiet=True) for own in (np.sign(x.load), np.sign(x.load * x.idle * (x.age - 45)))
    )
    assert abs(plain.gains.additive_excess) < 0.1 and tangled.gains.additive_excess > 0.3 and tangled.terms is None


def shapley_values(predict, row, levels):
    """By enumeration, for columns whose levels are equally likely and independent."""
    grid = pd.DataFrame(itertools.product(levels, repeat=len(row)), columns=row.index)
    subsets = [own for size in range(len(row) + 1) for own in itertools.combinations(row.index, size)]
    worth = {frozenset(own): predict(grid.assign(**row[list(own)])).mean() for own in subsets}
    return [
        sum(
            (worth[own | {column}] - worth[own]) / len(row) / math.comb(len(row) - 1, len(own))
            for own in worth
            if column not in own
        )
        for column in row.index
    ]


@pytest.mark.parametrize(
    ("learner", "has_classes", "tolerance"),
    [
        ("boosting", False, 1e-4),
        ("boosting:shape=leafwise", False, 1e-4),
        ("boosting", True, 0.08),
        ("real_mlp", False, 0.5),
    ],
)
def test_contributions_are_shapley_values(learner, has_classes, tolerance):
    x = pd.DataFrame(list(itertools.product([0.5, 1.5, 2.5, 3.5], repeat=4)) * 3, columns=list("abcd"))
    y = x.a * (x.b > 2) + (x.c > 1) * (x.d > 1) * (x.a > 2) - x.d / 2 + np.random.default_rng(0).normal(size=len(x))
    model = metakin.fit(x, y > 1 if has_classes else y, learner=learner, independent_rows=True, quiet=True)

    def predict(rows):
        return model.predict_proba(rows, quiet=True)[:, 1] if has_classes else model.predict(rows, quiet=True)

    rows = x[7:256:40]
    found = pd.DataFrame(model.contributions(rows))
    due = np.array([shapley_values(predict, row, x.a.unique()) for _, row in rows.iterrows()])
    assert found.to_numpy()[:, 1:] == pytest.approx(due, abs=tolerance) and found.base.nunique() == 1


def test_contributions_sum_to_the_prediction_whatever_the_row_holds():
    model = metakin.fit(X[:600], Y[:600], quiet=True)
    rows = NEW[:70].assign(plan=["unseen", None, *NEW.plan[2:70]], age=[30, None, 1e9, *NEW.age[3:70]])
    found = pd.DataFrame(model.contributions(rows, quiet=True))
    assert found.sum(axis=1).to_numpy() == pytest.approx(model.predict(rows, quiet=True), abs=1e-12)
    assert found["contribution.idle"].abs().mean() < 0.05 < found["contribution.load"].abs().mean()
    assert pd.DataFrame(model.contributions(rows[66:67])).to_numpy() == pytest.approx(found[66:67].to_numpy(), abs=1e-5)


def test_among_several_classes_all_reasons_are_about_one(tmp_path):
    run("fit", *PENGUINS, "--output", tmp_path / "model", "--effort=quick")
    for flags, about in ([], "Chinstrap"), (["--positive=Gentoo"], "Gentoo"):
        done = run("predict", tmp_path / "model", PENGUINS[0], "--contributions", "--reasons=1", *flags)
        rows = pd.read_csv(io.StringIO(done.stdout))
        own = rows.filter(like="contribution.")
        assert (rows.base + own.sum(axis=1)).to_numpy() == pytest.approx(rows[f"probability.{about}"])
        assert list("contribution." + rows["reason.1"]) == list(own.abs().idxmax(axis=1))
        assert ("'Chinstrap', the rarest class" in done.stderr) == (not flags)


@pytest.mark.parametrize("role", ["order_by", "group_by"])
@pytest.mark.parametrize("n_values", [2, 3, 7, 40])
def test_it_learns_from_rows_that_share_few_times_or_groups(role, n_values):
    rows, cells = X[["age", "load"]][:600].assign(y=3 * X.age), np.arange(600) * n_values // 600
    model = metakin.fit(rows, learner="additive", task="regression", quiet=True, **{role: cells})
    assert np.abs(model.predict(rows) - rows.y).mean() < 0.1 * rows.y.std()
    assert metakin.fit(rows, task="regression", quiet=True, **{role: cells}).gains.additive_excess is not None
