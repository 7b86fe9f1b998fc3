"""The estimators behave as scikit-learn expects."""

import metakin
import pandas as pd
import pytest
from command import PENGUINS
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

pytestmark = pytest.mark.filterwarnings("ignore")

X = pd.read_csv(PENGUINS[0])
Y = X.pop("species")


@parametrize_with_checks([metakin.MetakinClassifier()])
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
