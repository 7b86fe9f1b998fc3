"""The estimators behave as scikit-learn expects."""

import metakin
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from command import PENGUINS
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

pytestmark = pytest.mark.filterwarnings("ignore")

X = pd.read_csv(PENGUINS[0])
Y = X.pop("species")


def expected_failures(_estimator):
    """As for scikit-learn's own forests and SVMs, a weight is not exactly a repeated row."""
    names = [f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")]
    return dict.fromkeys(names, "scaling and choosing count rows")


@parametrize_with_checks(
    [metakin.AutoClassifier(), metakin.AutoRegressor(effort="quick"), metakin.MetakinClassifier()],
    expected_failed_checks=expected_failures,
)
def test_the_estimator_checks(estimator, check):
    check(estimator)


def test_it_works_in_pipelines_and_searches():
    assert cross_val_score(make_pipeline(metakin.MetakinClassifier()), X, Y, cv=3).mean() > 0.95
    search = GridSearchCV(metakin.MetakinClassifier(), {"measure": ["accuracy", "balanced-accuracy"]}, cv=2, n_jobs=2)
    assert set(search.fit(X, Y).predict(X)) == set(Y)


def test_every_learner_has_a_pipeline_that_ignores_identifiers_and_copes_with_new_levels():
    table = X.assign(id=range(len(X)))
    recommendation = metakin.recommend(table, Y)
    with pytest.raises(NotFittedError):
        recommendation.estimator().predict(table)
    for entry in recommendation.ranking:
        pipeline = recommendation.estimator(entry.learner).fit(table, Y)
        assert pipeline.score(X[X.columns[::-1]], Y) >= entry.low - 0.03, entry.learner
    assert len(pipeline.predict(X.assign(island="Anvers", body_mass_g=None))) == len(X)
    with pytest.raises(metakin.InputError, match="lacks the column 'sex'"):
        pipeline.predict(X.drop(columns="sex"))


SIZE, SIDE = np.arange(40) % 2 + np.arange(40) / 100, np.arange(40) % 2
FRAMES = {
    "mixed labels": pd.DataFrame({"a": SIZE, 3: SIZE[::-1]}),
    "repeated labels": pd.DataFrame(np.column_stack([np.arange(40) % 3, SIZE]), columns=["a", "a"]),
    "two levels of labels": pd.DataFrame({("a", "b"): SIZE}),
    "named y": pd.DataFrame({"y": SIZE, "": SIZE}),
    "polars": pl.DataFrame({"a": SIZE}),
    "arrow": pa.table({"a": SIZE}),
}


@pytest.mark.parametrize("case", FRAMES)
@pytest.mark.parametrize("classifier", [metakin.AutoClassifier, metakin.MetakinClassifier])
def test_both_take_any_valid_frame(classifier, case):
    assert classifier().fit(FRAMES[case], SIDE).score(FRAMES[case], SIDE) == 1


@pytest.mark.parametrize("classifier", [metakin.AutoClassifier, metakin.MetakinClassifier])
def test_both_take_reading_options_and_keep_labels_apart(classifier):
    table = pd.DataFrame({"size": np.where(np.arange(40) < 2, -999, SIZE), "leak": SIDE})
    fitted = classifier(ignore="leak", missing=-999).fit(table, np.array(["a", "A"])[SIDE])
    assert list(fitted.predict(table[["size"]])[2:]) == ["a", "A"] * 19
    marked, missing = (fitted.predict_proba(pd.DataFrame({"size": [cell]})) for cell in (-999, np.nan))
    assert marked == pytest.approx(missing)


def test_weights_reach_the_chosen_learner_and_constant_columns_give_the_prior():
    rows = np.random.default_rng(0).normal(size=(200, 2))
    labels = np.arange(200) % 2
    assert metakin.MetakinClassifier().fit(rows, labels, sample_weight=1 + 99 * labels).predict(rows + 0.3).mean() > 0.6
    assert list(metakin.MetakinClassifier().fit(np.ones((20, 1)), np.arange(20) > 3).predict([[1]])) == [True]


def test_the_svms_probabilities_are_those_that_the_advice_scored():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(300, 3))
    y = np.digitize(x[:, 0] + x[:, 1] ** 2 + 0.5 * rng.normal(size=300), [0, 1, 2])
    rows = pd.DataFrame(
        metakin.benchmark(x, y, learners="rbf_svm", measure="log-loss", repeats=1, predictions=True).to_dict()[
            "predictions"
        ]
    )
    tested = rows[rows.fold == 1]
    is_tested = np.isin(np.arange(300), tested.row - 1)
    pipeline = metakin.recommend(x, y).estimator("rbf_svm").fit(x[~is_tested], y[~is_tested])
    native = tested[[f"rbf_svm.probability.{label}" for label in range(4)]].to_numpy()
    assert np.median(np.abs(pipeline.predict_proba(x[tested.row - 1]) - native)) < 1e-3
