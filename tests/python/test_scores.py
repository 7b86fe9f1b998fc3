"""Groups, an order and weights as arrays, and tuned thresholds in estimators."""

import pickle

import metakin
import numpy as np
import pandas as pd
import pytest
from metakin.sklearn import MetakinClassifier
from sklearn.base import BaseEstimator, clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.naive_bayes import GaussianNB

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(6000, 3))).add_prefix("x")
Y = np.where(X.x0 + RNG.logistic(size=6000) > 2.5, 7, 3)
CELLS = {
    "group_by": 2**60 + np.arange(300) // 5,
    "order_by": pd.Series(pd.date_range("2020-01-01", periods=300)[RNG.permutation(300)]),
    "weight_by": RNG.integers(1, 9, 300).tolist(),
}


@pytest.mark.parametrize("keyword", CELLS)
def test_an_array_does_what_a_column_does(keyword):
    cells = [f"g{group}" for group in CELLS[keyword]] if keyword == "group_by" else CELLS[keyword]
    common = {"learners": "lda", "measure": "roc_auc", "quiet": True}
    named = metakin.benchmark(X[:300].assign(it=cells), Y[:300], ignore="it", **{keyword: "it"}, **common)
    given = metakin.benchmark(X[:300].to_numpy(), Y[:300], **{keyword: CELLS[keyword]}, **common)
    assert named.results == given.results != metakin.benchmark(X[:300], Y[:300], **common).results
    model = metakin.fit(X[:300].to_numpy(), Y[:300], learner="lda", quiet=True, **{keyword: CELLS[keyword]})
    assert model.predict(X[:5].to_numpy()).shape == (5,)
    with pytest.raises(metakin.InputError, match=f"{keyword}.* has 300 rows"):
        metakin.recommend(X[:200], Y[:200], **{keyword: CELLS[keyword]})


class Past(BaseEstimator):
    """Fails if it is tested on a row whose first column is not above all that it learned from."""

    def fit(self, X, y):
        self.last_ = X[:, 0].max()
        return self

    def predict(self, X):
        assert X[:, 0].min() > self.last_
        return np.zeros(len(X), int)


def test_an_estimator_of_ones_own_learns_from_the_past_only_and_its_failure_is_a_warning():
    def warnings(**order):
        return metakin.benchmark(X[:300], Y[:300], learners="lda", estimators=[Past()], **order).warnings

    (failure,) = warnings()
    assert failure.startswith("Past failed: raised AssertionError")
    assert warnings(order_by="x0") == []


@pytest.mark.parametrize("weights", [None, CELLS["weight_by"]])
def test_native_learners_give_their_originals_log_loss(weights):
    own = {
        "own_logistic_regression": LogisticRegression(),
        "own_naive_bayes": GaussianNB(),
        "own_lda": LinearDiscriminantAnalysis(),
    }
    learners = [name.removeprefix("own_") for name in own]
    found = metakin.benchmark(
        X[:300], Y[:300], learners=learners, estimators=own, measure="log-loss", weight_by=weights
    )
    means = {result.learner: result.mean for result in found.results}
    for name in learners:
        # scikit-learn's LDA takes no weights, so its rows are repeated instead.
        assert means[name] == pytest.approx(means[f"own_{name}"], abs=0.01 if name == "lda" else 1e-4)


@pytest.mark.parametrize("kind", ["fit", "estimator", "AutoClassifier", "MetakinClassifier"])
def test_a_threshold_is_kept_through_cloning_and_pickling(kind):
    def fitted(**keywords):
        train = X[:1000], Y[:1000]
        if kind == "fit":
            return metakin.fit(*train, quiet=True, **keywords)
        if kind == "estimator":
            return clone(metakin.recommend(*train, **keywords).estimator()).fit(*train)
        return clone({"AutoClassifier": metakin.AutoClassifier}.get(kind, MetakinClassifier)(**keywords)).fit(*train)

    plain, tuned = (
        pickle.loads(pickle.dumps(model)).predict(X[1000:]) for model in (fitted(), fitted(measure="f1", positive=7))
    )
    assert f1_score(Y[1000:], tuned, pos_label=7) > f1_score(Y[1000:], plain, pos_label=7) + 0.1


def test_a_model_gives_its_class_of_interest_with_its_type():
    model = metakin.fit(X[:300], Y[:300] == 7, measure="f1", positive=False, learner="lda", quiet=True)
    assert model.positive is False
    assert ((model.predict_proba(X)[:, 0] > model.threshold) == ~model.predict(X)).all()


def test_hard_rows_keep_a_frames_index():
    frame = X[:60].assign(y=["a", "b", None] * 20).set_axis([f"case {number}" for number in range(60)])
    rows = metakin.hardness(frame, suspects=True, quiet=True).to_pandas()
    assert rows["class"].to_dict() == frame.y.dropna().to_dict()
