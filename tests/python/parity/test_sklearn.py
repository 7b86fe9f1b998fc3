"""The scikit-learn estimators."""

import pickle

import metakin
import numpy as np
import pandas as pd
import pytest
from metakin.sklearn import MetakinClassifier, Preparer, pipeline
from sklearn.base import clone, is_classifier
from sklearn.pipeline import Pipeline


def test_the_module_exports_its_names():
    assert {"MetakinClassifier", "Preparer"} <= set(metakin.sklearn.__all__)
    assert metakin.MetakinClassifier is MetakinClassifier


def test_a_preparer_standardises_and_encodes():
    table = pd.DataFrame({"size": [1, 3, None, 2], "other": 0, "colour": ["red", "red", "blue", None]})
    preparer = Preparer(["size"], ["colour"])
    assert preparer.get_params().items() >= {"numeric": ["size"], "categorical": ["colour"]}.items()
    due = np.array([[-(2**0.5), 1, 0, 0], [2**0.5, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
    assert preparer.fit(X=table, y=None) is preparer
    assert preparer.transform(X=table) == pytest.approx(due)
    assert preparer.transform(table.to_numpy()) == pytest.approx(due)
    assert pickle.loads(pickle.dumps(preparer)).transform(table[["colour", "size"]]) == pytest.approx(due)
    assert clone(Preparer(numeric=["size"], categorical=["colour"])).fit_transform(table) == pytest.approx(due)
    assert list(preparer.get_feature_names_out(None)) == ["size", "colour=red", "colour=blue", "colour=(missing)"]
    assert (preparer.names_, preparer.means_, preparer.pools_) == (["size", "other", "colour"], [2], [False])
    assert (preparer.scales_, preparer.levels_) == ([pytest.approx(0.5**0.5)], [{"red": 0, "blue": 1, None: 2}])
    assert (Preparer().numeric, Preparer().categorical) == ((), ())
    with pytest.raises(metakin.InputError, match="colour"):
        preparer.transform(table[["size"]])


def test_a_recommendation_gives_an_unfitted_pipeline(X, y):
    advice = metakin.recommend(X, y)
    model = advice.estimator()
    assert isinstance(model, Pipeline)
    assert list(model.named_steps) == ["prepare", "classify"]
    assert isinstance(model["prepare"], Preparer)
    assert (model["prepare"].numeric, model["prepare"].categorical) == (["length", "width", "mass"], ["colour"])
    assert type(model["classify"]).__name__ in advice.ranking[0].scikit_learn
    assert not hasattr(model["classify"], "classes_")
    tree = advice.estimator("decision_tree").set_params(classify__random_state=0).fit(X, y)
    assert pickle.loads(pickle.dumps(tree)).score(X, y) == 1
    made = {ranked.learner: type(advice.estimator(learner=ranked.learner)[-1]).__name__ for ranked in advice.ranking}
    assert made == {
        "logistic_regression": "LogisticRegression",
        "lda": "LinearDiscriminantAnalysis",
        "naive_bayes": "GaussianNB",
        "knn": "KNeighborsClassifier",
        "decision_tree": "DecisionTreeClassifier",
        "random_forest": "RandomForestClassifier",
        "extra_trees": "ExtraTreesClassifier",
        "gradient_boosting": "HistGradientBoostingClassifier",
        "adaboost": "AdaBoostClassifier",
        "rbf_svm": "SVC",
        "mlp": "MLPClassifier",
    }


def test_pipeline_makes_a_learner_from_its_call():
    model = pipeline(learner="svm", call="svm.SVC(C=2)", own={}, columns=[{"name": "size", "kind": "numeric"}])
    assert (model["prepare"].numeric, model["classify"].C) == (["size"], 2)


def test_the_classifier_keeps_its_parameters_in_order():
    defaults = {"measure": "accuracy", "race": False, "knowledge": None, "portfolio": None}
    defaults |= {"random_state": 0, "n_jobs": None}
    assert MetakinClassifier().get_params().items() >= defaults.items()
    given = dict(zip(defaults, ["balanced-accuracy", True, "known.sqlite", "standard", 3, 1], strict=True))
    assert clone(MetakinClassifier(*given.values())).get_params().items() >= given.items()
    assert is_classifier(MetakinClassifier())


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {"measure": "balanced_accuracy", "race": True, "knowledge": "known.sqlite", "random_state": None, "n_jobs": -1},
        {"knowledge": metakin.KnowledgeBase(), "portfolio": "standard", "random_state": np.random.RandomState(0)},
    ],
)
def test_the_classifier_chooses_and_fits(keywords, X, y):
    model = MetakinClassifier(**keywords).fit(X=X, y=y)
    assert model.learner_ == model.recommendation_.ranking[0].learner
    assert model.recommendation_.measure == keywords.get("measure", "accuracy").replace("_", "-")
    assert list(model.estimator_.named_steps) == ["prepare", "classify"]
    assert (list(model.classes_), list(model.feature_names_in_), model.n_features_in_) == (["no", "yes"], list(X), 5)
    assert model.predict_proba(X=X).sum(axis=1) == pytest.approx(np.ones(60))
    assert list(pickle.loads(pickle.dumps(model)).predict(X=X)) == list(model.predict(X))
    assert model.score(X, y) > 0.6


def test_with_few_rows_the_classifier_is_a_forest():
    model = MetakinClassifier().fit([[0], [1], [2], [3]], [5, 5, 7, 7])
    assert (model.learner_, model.recommendation_, list(model.predict([[0], [3]]))) == ("random_forest", None, [5, 7])
