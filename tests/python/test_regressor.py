"""Regression from Python."""

import pickle

import metakin
import numpy as np
import pandas as pd
import pytest
from command import PENGUINS, as_json
from sklearn.linear_model import LinearRegression

X = pd.read_csv(PENGUINS[0]).dropna(subset="body_mass_g").sample(frac=1, random_state=0)
Y = X.pop("body_mass_g")


def test_a_model_predicts_what_the_command_does_after_saving_and_pickling(tmp_path):
    model = metakin.fit(X, Y, task="regression", effort="quick", output=tmp_path / "model", quiet=True)
    due = pd.DataFrame(as_json("predict", tmp_path / "model", PENGUINS[0], "--level=0.9")["predictions"]).loc[X.index]
    for same in model, pickle.loads(pickle.dumps(model)), metakin.load(tmp_path / "model"):
        assert same.task == "regression" and same.predict(X).tolist() == due.prediction.tolist()
        assert np.array_equal(same.predict_range(X, 0.9), due[["low", "high"]])
    assert model.predict(X[:0]).shape == (0,)
    with pytest.raises(metakin.UsageError, match="no probabilities"):
        model.predict_proba(X)
    with pytest.raises(metakin.UsageError, match="only a regression"):
        metakin.fit(X, target="species", learner="lda", quiet=True).predict_range(X)


def test_the_advice_gives_code_that_fits_the_table():
    advice, names = metakin.recommend(X, Y, measure="r2", quiet=True), {}
    exec(advice.code, names)
    assert names["model"].fit(X[::2], Y[::2]).score(X[1::2], Y[1::2]) == pytest.approx(
        advice.ranking[0].expected_score, abs=0.05
    )


def test_a_regressor_of_the_users_runs_on_the_same_folds():
    own = {"least squares": LinearRegression()}
    found = metakin.benchmark(
        X, Y, task="regression", learners="ridge:penalty=0.001:encoding=plain", estimators=own, quiet=True
    )
    assert found.results[0].scores == pytest.approx(found.results[1].scores, rel=1e-3)
