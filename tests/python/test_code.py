"""The code to paste, and `estimator()`, give on the user's own frame what the advice expects."""

import metakin
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from sklearn.model_selection import cross_val_score

pytestmark = pytest.mark.filterwarnings("ignore")

RANDOM = np.random.default_rng(0)
SIGNAL = RANDOM.integers(500, 3000, 300)
LABELS = np.where(SIGNAL > 1700, "pass", "fail")
DAYS = pd.Timestamp("2020-01-01") + pd.to_timedelta(SIGNAL, "D")
GAPS = RANDOM.random(300) < 0.04

# A header, the cells of the one telling column, further keywords, and whether plain scikit-learn can read it.
FILES = {
    "plain": ("size", SIGNAL, {}, True),
    "usual marks": ("size", np.where(GAPS, "NA", SIGNAL), {}, True),
    "odd name": ('"a\u202b ""b""\\"', SIGNAL, {}, True),
    "huge value": ("size", np.where(np.arange(300) < 4, 10**15 - 1, SIGNAL), {}, True),
    "many levels": ("kind", [f"k{value // 60}" for value in SIGNAL], {}, None),
    "question marks": ("size", np.where(GAPS, "?", SIGNAL), {}, False),
    "own mark": ("size", np.where(GAPS, -99999, SIGNAL), {"missing": -99999}, False),
    "padded name": (" size ", SIGNAL, {}, False),
    "repeated name": ("noise", SIGNAL, {}, False),
    "no name": ("", SIGNAL, {}, False),
    "dates": ("day", DAYS.strftime("%d/%m/%Y"), {}, False),
    "units": ("mass", [f"{value} kg" for value in SIGNAL], {}, False),
    "commas": ("amount", [f'"{value / 1000:.3f}"'.replace(".", ",") for value in SIGNAL], {}, False),
    "spellings": ("answer", np.where(GAPS, np.char.upper(LABELS), LABELS), {}, False),
    "infinity": ("size", np.where(GAPS, "inf", SIGNAL), {}, False),
    "tiny units": ("size", SIGNAL * 1e-200, {}, False),
}


def pasted(advice):
    scope = {}
    exec(advice.code, scope)
    return scope["model"]


def assert_kept(advice, X, y):
    for model in pasted(advice), advice.estimator():
        score = cross_val_score(model, X, y, cv=3, error_score="raise").mean()
        assert score == pytest.approx(advice.ranking[0].expected_score, abs=0.05), advice.code
        assert score > 0.9


@pytest.mark.parametrize("case", FILES)
def test_it_runs_on_the_frame_that_pandas_reads(case, tmp_path):
    name, cells, keywords, is_plain = FILES[case]
    lines = [f"A{row},{LABELS[row]},{row * 7 % 11},{cell},{LABELS[row]}" for row, cell in enumerate(cells)]
    (tmp_path / "table.csv").write_text("\n".join([f"id,leak,noise,{name},y", *lines]), "utf-8")
    advice = metakin.recommend(tmp_path / "table.csv", ignore="leak", quiet=True, **keywords)
    assert is_plain in (None, "metakin.sklearn import" not in advice.code), advice.code
    assert "leak" not in advice.code
    frame = pd.read_csv(tmp_path / "table.csv")
    assert_kept(advice, frame.drop(columns="y"), frame.y)


ARRAY = np.column_stack([LABELS == "pass", np.zeros(300), SIGNAL, np.arange(300) % 7])
TABLES = {
    "array": ARRAY,
    "sparse": scipy.sparse.csr_matrix(ARRAY),
    "numbered": pd.DataFrame(ARRAY),
    "years": pd.DataFrame(ARRAY, columns=[2020, 2021, 2022, "rest"]),
    "repeated": pd.DataFrame(ARRAY, columns=["leak", "a", "a", "a"]),
    "nullable": pd.DataFrame({"leak": LABELS, "kind": pd.array(np.where(GAPS, None, LABELS), "string"), "at": DAYS}),
}


@pytest.mark.parametrize("case", TABLES)
def test_it_runs_on_the_table_that_was_given(case):
    advice = metakin.recommend(TABLES[case], LABELS, ignore=0, quiet=True)
    assert_kept(advice, TABLES[case], LABELS)


def test_every_estimator_keeps_its_score_beside_a_huge_value():
    table = pd.DataFrame({"size": np.where(np.arange(300) < 4, 1e14, SIGNAL / 1000)})
    advice = metakin.recommend(table, LABELS, quiet=True)
    for learner in "decision_tree", "random_forest", "adaboost", "gradient_boosting":
        assert advice.estimator(learner).fit(table[::2], LABELS[::2]).score(table[1::2], LABELS[1::2]) > 0.95, learner


def test_boosting_fits_a_tall_table_with_a_one_row_class():
    size = RANDOM.normal(size=(10_100, 1))
    labels = ["rare", *np.where(size[1:, 0] > 0, "big", "small")]
    estimator = metakin.recommend(size, labels, selector="average", quiet=True).estimator("gradient_boosting")
    assert estimator.set_params(classify__max_iter=5).fit(size, labels).score(size, labels) > 0.99


def test_the_svms_probabilities_agree_with_its_predictions():
    rows, labels = RANDOM.normal(size=(200, 2)), np.arange(200) % 5
    svm = metakin.recommend(rows, labels, selector="average", quiet=True).estimator("rbf_svm").fit(rows, labels)
    assert (svm.predict_proba(rows).argmax(axis=1) == svm.predict(rows)).all()
