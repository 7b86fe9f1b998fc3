"""On the same folds of tie-free data, the native learners predict as their scikit-learn originals do."""

import importlib
import warnings

import numpy as np
import pandas as pd
import pytest
from command import PENGUINS, as_json, as_rows
from sklearn.datasets import make_classification
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

# These have no random choices. The rest can agree only as two seeds of the original would.
EXACT = ["logistic_regression", "lda", "naive_bayes", "knn", "rbf_svm", "adaboost"]


def original(call, seed):
    module = call.split(".")[0]
    estimator = eval(call, {module: importlib.import_module(f"sklearn.{module}")})
    if "random_state" in estimator.get_params():
        estimator.set_params(random_state=seed)
    return make_pipeline(StandardScaler(), estimator)


@pytest.mark.parametrize(("rows", "columns", "classes"), [(900, 8, 2), (700, 20, 4), (150, 200, 3)])
def test_native_learners_agree_with_scikit_learn(rows, columns, classes, tmp_path):
    x, y = make_classification(rows, columns, n_informative=6, n_classes=classes, flip_y=0.05, random_state=0)
    # metakin numbers classes by first appearance, and both give a tied vote to the lowest number.
    y = pd.factorize(y)[0]
    pd.DataFrame(x).add_prefix("x").assign(y=y).to_csv(tmp_path / "table.csv", index=False)
    ours = pd.DataFrame(as_rows("benchmark", tmp_path / "table.csv", "--folds", 3, "--repeats", 1, "--predictions"))
    ours = ours.astype(int).sort_values("row")

    def predict(call, seed):
        predicted = np.empty(rows, int)
        for fold in (1, 2, 3):
            test = ours["fold"].to_numpy() == fold
            with warnings.catch_warnings(action="ignore"):
                predicted[test] = original(call, seed).fit(x[~test], y[~test]).predict(x[test])
        return predicted

    for entry in as_json("recommend", *PENGUINS)["ranking"]:
        theirs = predict(entry["scikit_learn"], 0)
        agreement = np.mean(theirs == ours[entry["learner"]])
        if entry["learner"] in EXACT:
            assert agreement >= 0.99, entry["learner"]
        else:
            with_itself = min(np.mean(theirs == predict(entry["scikit_learn"], 1)), 0.95)
            assert agreement >= with_itself - 2 / np.sqrt(rows), entry["learner"]
