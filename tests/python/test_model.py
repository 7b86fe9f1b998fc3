"""`fit`, `load` and `Model`; and the user's own estimators beside the built-in ones."""

import datetime
import pickle
import subprocess
import sys

import metakin
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from command import PENGUINS, run
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB

X = pd.read_csv(PENGUINS[0])
Y = X.pop("species")
SIZES = pd.DataFrame({"size": np.arange(40) % 2 + np.arange(40) / 100})


@pytest.fixture(scope="module")
def model():
    return metakin.fit(X, Y, learner="lda", quiet=True)


def test_a_model_is_the_same_saved_pickled_and_from_the_command(model, tmp_path):
    model.save(tmp_path / "python")
    run("fit", *PENGUINS, "--learner", "lda", "--output", tmp_path / "command")
    for other in (
        metakin.load(tmp_path / "python"),
        metakin.load(tmp_path / "command"),
        pickle.loads(pickle.dumps(model)),
    ):
        assert (other.predict_proba(X) == model.predict_proba(X)).all()
        assert (list(other.classes), other.columns, other.expected_score) == (
            sorted(set(Y)),
            list(X),
            model.expected_score,
        )
    inspected = metakin.inspect(tmp_path / "python").to_dict()
    assert inspected.pop("cost")["bytes"] == (tmp_path / "python").stat().st_size and inspected == model.to_dict()
    with pytest.raises(metakin.MissingFileError):
        metakin.load(tmp_path / "absent")
    with pytest.raises(metakin.InputError, match="not a metakin model"):
        metakin.load(PENGUINS[0])


def test_every_kind_of_table_gives_the_same_probabilities(model):
    due, moved = model.predict_proba(X), X.iloc[:, ::-1].assign(note="x")
    kinds = [moved, moved.convert_dtypes(), moved.astype({"sex": "category"}), pl.from_pandas(moved), pa.table(moved)]
    for table in [*kinds, moved.to_dict("list"), X.to_numpy(), X.to_numpy().tolist(), PENGUINS[0]]:
        assert model.predict_proba(table) == pytest.approx(due, abs=1e-12), type(table)
    for table in kinds[:3]:
        alone = np.vstack([model.predict_proba(table[row : row + 1]) for row in range(12)])
        assert alone == pytest.approx(due[:12], abs=1e-12)
    assert model.predict(X[:0]).shape == (0,)


def test_dates_read_alike_as_text_with_a_zone_and_one_at_a_time():
    days = pd.Series(pd.date_range("2021-01-01", periods=60, freq="17h", tz="Europe/Paris"))
    model = metakin.fit(pd.DataFrame({"at": days}), np.arange(60) >= 30, learner="logistic_regression", quiet=True)
    due = model.predict_proba({"at": days})
    assert model.predict_proba({"at": days.astype(str)}) == pytest.approx(due)
    assert model.predict_proba(pd.DataFrame({"at": days, "n": 1})[29:30]) == pytest.approx(due[29:30])


@pytest.mark.parametrize(
    "labels", [[10, 2], [1.0, 2.5], [1.0, 0.0], [True, False], ["10", "2"], ["1.50", "x"], [" yes", "no "], [2**40, -1]]
)
@pytest.mark.parametrize("wrap", [list, np.array, pd.Series, pl.Series, pd.Categorical])
def test_labels_come_back_with_their_type(labels, wrap, tmp_path):
    model = metakin.fit(SIZES, wrap(labels * 20), learner="lda", output=tmp_path / "model", quiet=True)
    for one in model, metakin.load(tmp_path / "model"):
        assert [(label, type(label)) for label in one.predict(SIZES)[:2].tolist()] == [
            (own, type(own)) for own in labels
        ]
        assert one.classes.tolist() == sorted(labels)


def test_other_labels_keep_their_type_in_memory_and_a_class_its_commonest_spelling():
    days = [datetime.date(2021, 1, 1), datetime.date(2020, 1, 1)]
    model = metakin.fit(SIZES.assign(y=days * 20), target="y", learner="lda", quiet=True)
    assert list(pickle.loads(pickle.dumps(model)).predict(SIZES)[:2]) == days
    assert list(metakin.fit(SIZES, ["YES", "no"] + ["Yes", "no"] * 19, learner="lda", quiet=True).classes) == [
        "Yes",
        "no",
    ]


def test_arrays_and_sparse_matrices_go_by_position():
    rows = np.column_stack([np.zeros(40), SIZES["size"], np.arange(40) % 3])
    model = metakin.fit(scipy.sparse.csr_matrix(rows), np.arange(40) % 2, learner="lda", quiet=True)
    for table in rows, scipy.sparse.csr_matrix(rows), pd.DataFrame(rows), pd.DataFrame(rows, columns=list("abc")):
        assert list(model.predict(table)) == [0, 1] * 20
    assert list(model.predict(scipy.sparse.csr_matrix((1, 3)))) == [0]
    with pytest.raises(metakin.InputError, match="5 columns without names.*fitted on 3"):
        model.predict(np.zeros((2, 5)))


def test_unusable_cells_are_logged_and_a_lacking_column_is_named(model, caplog):
    model.predict(X[:3].assign(island="Anvers", body_mass_g=["heavy", 1, 2]))
    assert ["'island', 3 cell(s)" in caplog.text, "'heavy' in row 1" in caplog.text] == [True, True]
    with pytest.raises(metakin.InputError, match="lacks the column 'sex'"):
        model.predict(X.drop(columns="sex"))
    with pytest.raises(metakin.UsageError, match="'ignore'"):
        model.predict(X, ignore="sex")


def test_scikit_learn_is_needed_only_by_its_estimators():
    program = f"""
import sys
sys.modules["sklearn"] = None
import metakin
assert len(metakin.fit({str(PENGUINS[0])!r}, target="species", learner="lda").predict({str(PENGUINS[0])!r})) == 344
try:
    metakin.AutoClassifier
except ImportError as error:
    print(error)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "needs scikit-learn" in done.stdout, done.stderr
    assert {"AutoClassifier", "MetakinClassifier", "fit"} <= set(dir(metakin))


class Broken:
    def fit(self, X, y):
        raise ValueError("no luck")

    def predict(self, X):
        return X


def test_own_estimators_get_the_folds_of_the_built_in_learners():
    own = {"theirs": GaussianNB(), "broken": Broken()}
    results = {one.learner: one for one in metakin.benchmark(X, Y, learners="naive_bayes", estimators=own).results}
    assert results["theirs"].scores == results["naive_bayes"].scores
    assert results["broken"].failed == "raised ValueError: no luck"
    rows = metakin.benchmark(X, Y, learners="naive_bayes", estimators=[GaussianNB()], predictions=True).to_pandas()
    assert (rows.GaussianNB == rows.naive_bayes).all()
    assert not hasattr(own["theirs"], "classes_")


def test_own_estimators_join_the_race():
    advice = metakin.recommend(X, Y, race=True, estimators={"theirs": LinearDiscriminantAnalysis(), "broken": Broken()})
    ranked = {one.learner: one for one in advice.ranking}
    assert ranked["theirs"].measured.mean == pytest.approx(ranked["lda"].measured.mean, abs=1e-3)
    assert ranked["broken"].measured.dropped and "no luck" in advice.warnings[-1]
    assert advice.estimator("theirs").fit(X, Y).score(X, Y) > 0.98
    for keywords in {"estimators": [GaussianNB()]}, {"estimators": [GaussianNB], "race": True}:
        with pytest.raises(metakin.UsageError, match="estimators"):
            metakin.recommend(X, Y, **keywords)


@pytest.mark.parametrize("other", [0, 0.5, "word"])
def test_long_integers_stay_apart_in_a_batch_of_any_size(other):
    codes = np.arange(200) % 2
    frame = pd.DataFrame({"account": 2**60 + codes, "other": other, "y": np.array(["a", "b"])[codes]})
    model = metakin.fit(frame, learner="decision_tree", categorical=["account"], quiet=True)
    assert list(model.predict(frame[["account", "other"]][:4])) == ["a", "b", "a", "b"]
