"""The functions' tables and labels, their results and their exceptions."""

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
from metakin import errors, results

from compatibility.program import Program

from .answers import USUAL

# Each function's class of result, and its attributes.
RESULTS = {
    "inspect": (results.Result, "rows unlabelled_rows target classes columns dropped guesses"),
    "describe": (results.Description, "target dataset features undefined"),
    "hardness": (results.Hardness, "target mean_beta frequencies rows"),
    "benchmark": (results.Benchmark, "target portfolio measure folds repeats t_test results meta_label superior"),
    "similar": (results.Similar, "target measure neighbours"),
    "recommend": (
        results.Recommendation,
        "target ranking portfolio measure selector known_datasets reasons warnings neighbours code meta_label",
    ),
    "report": (results.Report, "html verdict"),
}


def check_result(result, kind, attributes):
    assert isinstance(result, kind)
    assert isinstance(result, results.Result)
    found = result.to_dict()
    assert set(attributes.split()) <= set(found)
    assert [key for key in found if not hasattr(result, key)] == []
    assert isinstance(result.notes, list)
    assert len(result.to_pandas()) > 0
    assert result._repr_html_().startswith("<")
    copy = pickle.loads(pickle.dumps(result))
    assert (type(copy), copy, repr(copy), copy.notes) == (type(result), result, repr(result), result.notes)
    found.clear()
    assert result.to_dict() != {}


def test_the_package_exports_its_names():
    released = """InputError KnowledgeBase KnowledgeError MetakinError MissingFileError UsageError __version__ benchmark
        compare describe evaluate hardness inspect learn recommend report similar"""
    assert set(released.split()) <= set(metakin.__all__) <= set(dir(metakin))
    assert Program().text("--version").split() == ["metakin", metakin.__version__]
    assert not hasattr(metakin, "absent")


def test_the_package_runs_as_the_command_and_needs_only_numpy():
    script = "import runpy, sys; sys.modules.update(sklearn=None, pandas=None, scipy=None, pyarrow=None, polars=None)\n"
    script += "runpy.run_module('metakin', run_name='__main__')"
    text = subprocess.check_output([sys.executable, "-c", script, "inspect", "table.csv"], encoding="utf-8")
    assert text == Program().text("inspect", "table.csv")


@pytest.mark.parametrize("name", RESULTS)
def test_labels_are_y_or_a_column(name, frame, X, y):
    def answer(*arguments, **keywords):
        result = getattr(metakin, name)(*arguments, **keywords, **USUAL[name])
        return result.verdict if name == "report" else result.to_dict() | {"guesses": None}

    first = frame[["label", *X]]
    due = answer(first, target="label")
    assert answer(first, "label") == due
    assert answer(data=first, y="label") == due
    assert answer(X, y) == due
    assert answer(data=X, y=y, target=None) == due
    assert answer(frame) == due


@pytest.mark.parametrize("name", RESULTS)
def test_results_have_attributes_and_pickle(name, X, y):
    check_result(getattr(metakin, name)(X, y, **USUAL[name]), *RESULTS[name])


@pytest.mark.parametrize("name", [name for name in RESULTS if name != "report"])
def test_results_print_and_tabulate_as_the_command_does(name):
    result = getattr(metakin, name)("table.csv", **USUAL[name])
    command = [name, "table.csv", *(f"--{keyword}={value}" for keyword, value in USUAL[name].items())]
    assert repr(result) == str(result) == Program().text(*command).rstrip()
    header, *rows = Program().text(*command, "--format=csv").splitlines()
    assert set(header.split(",")) <= set(result.to_pandas())
    assert len(result.to_pandas()) == len(rows)


def test_every_kind_of_table_gives_the_same_numbers(X, y):
    numbers = X[["length", "width"]]
    array, due = numbers.to_numpy(), metakin.hardness(numbers, y).beta
    tables = [array, array.tolist(), np.ma.masked_invalid(array), numbers.to_records(index=False)]
    tables += [scipy.sparse.csr_matrix(array), numbers.to_dict("list"), pa.table(numbers)]
    tables += [pl.from_pandas(numbers), pl.from_pandas(numbers).lazy(), pa.table(numbers).to_reader()]
    for table in tables:
        assert metakin.hardness(table, y).beta == pytest.approx(due), type(table)
    labels = [list(y), tuple(y), y.to_numpy(), y.to_frame(), y.astype("category"), y == "yes", (y == "yes").astype(int)]
    for given in [*labels, pl.Series(list(y)), pa.array(list(y))]:
        assert metakin.hardness(array, given).beta == pytest.approx(due), type(given)
    inspected = metakin.inspect(array, list(y), ignore=["x0"])
    assert ([column.name for column in inspected.columns], inspected.target) == (["x1"], "y")


def test_a_recommendation_ranks_entries(X, y):
    advice = metakin.recommend(X, y, race=True)
    first = advice.ranking[0]
    assert isinstance(first, results.Ranked)
    assert isinstance(first, results.Entry)
    assert first["learner"] == first.learner == vars(first)["learner"] == advice.to_dict()["ranking"][0]["learner"]
    assert 0 <= first.low <= first.expected_score <= first.high <= 1
    assert 0 <= first.chance <= 1
    assert min(first.expected_regret, first.fit_seconds) >= 0
    assert first.too_close_to_call in (True, False)
    assert 0.5 < first.measured.mean <= 1
    assert first.scikit_learn.partition(".")[2].partition("(")[0] in advice.code
    assert (advice.portfolio, advice.measure, len(advice.ranking)) == ("standard", "accuracy", 11)
    assert advice.neighbours[0].dataset == advice.neighbours[0]["dataset"]
    assert advice != metakin.recommend(X, y)


def test_objects_whose_keys_are_data_are_dictionaries(X, y):
    described = metakin.describe(X, y, features=["nr_inst", "n1"], bootstrap=3, timings=True)
    assert (described.features["nr_inst"], described.undefined) == (60, {})
    assert {type(described.features), type(described.intervals), type(described.timings)} == {dict}


def test_hardness_has_an_array_of_betas(X, y):
    hardness = metakin.hardness(X, y)
    assert (hardness.beta.dtype, hardness.beta.tolist()) == (np.float64, [row.beta for row in hardness.rows])
    assert (hardness.rows[0].row, hardness.rows[0]["class"]) == (1, y[0])
    assert sum(hardness.frequencies) == pytest.approx(1)


def test_a_report_shows_inline(X, y):
    report = metakin.report(X, y, knowledge="known.sqlite")
    assert report.html.lower().startswith("<!doctype html")
    assert report._repr_html_().startswith("<iframe")
    assert repr(report) == report.verdict


def test_compare_takes_tables_or_pairs(frame, X, y):
    comparison = metakin.compare(a=(X, y), b="other-table.csv", knowledge="known.sqlite")
    check_result(comparison, results.Comparison, "dissimilarity general_term column_term target_cost pairs")
    assert comparison.dissimilarity == pytest.approx(comparison.general_term + comparison.column_term)
    assert {pair.a for pair in comparison.pairs} == {"length", "width", "mass", "colour"}
    assert (
        metakin.compare(frame, pd.read_csv("other-table.csv"), target="label", knowledge="known.sqlite") == comparison
    )


def test_evaluate_takes_a_knowledge_base_first():
    evaluation = metakin.evaluate("known.sqlite", selector="all-nn")
    check_result(evaluation, results.Evaluation, "portfolio measure datasets families folds selectors")
    assert [selector.name for selector in evaluation.selectors] == ["average", "all-nn"]
    assert metakin.evaluate(selector="average").datasets > evaluation.datasets == 12


@pytest.mark.parametrize(
    ("name", "bases"),
    [
        ("MetakinError", [Exception]),
        ("InputError", [metakin.MetakinError, ValueError]),
        ("MissingFileError", [metakin.InputError, FileNotFoundError]),
        ("UsageError", [metakin.MetakinError, ValueError, TypeError]),
        ("KnowledgeError", [metakin.MetakinError, RuntimeError]),
    ],
)
def test_exceptions_keep_their_bases(name, bases):
    exception = getattr(metakin, name)
    assert exception is getattr(errors, name)
    assert [base for base in bases if not issubclass(exception, base)] == []
    assert str(pickle.loads(pickle.dumps(exception("why")))) == "why"


REFUSALS = {
    "an unknown column": (metakin.InputError, lambda X, y: metakin.inspect(X, target="absent")),
    "too few labels": (metakin.InputError, lambda X, y: metakin.inspect(X, y[:3])),
    "one dimension": (metakin.InputError, lambda X, y: metakin.inspect(np.arange(60), y)),
    "an unknown learner": (metakin.UsageError, lambda X, y: metakin.benchmark(X, y, learners="absent")),
    "an unknown group": (metakin.InputError, lambda X, y: metakin.describe(X, y, groups="absent")),
    "no file": (metakin.MissingFileError, lambda X, y: metakin.inspect("absent.csv")),
    "y and a target": (metakin.UsageError, lambda X, y: metakin.inspect(X, y, target="colour")),
    "y and a file": (metakin.UsageError, lambda X, y: metakin.inspect("table.csv", y)),
    "an unknown choice": (metakin.UsageError, lambda X, y: metakin.recommend(X, y, measure="speed")),
    "a number out of range": (metakin.UsageError, lambda X, y: metakin.benchmark(X, y, folds=1)),
    "no threads": (metakin.UsageError, lambda X, y: metakin.inspect(X, y, threads=0)),
    "a word for a number": (metakin.UsageError, lambda X, y: metakin.hardness(X, y, bins="many")),
    "a conflict": (metakin.UsageError, lambda X, y: metakin.benchmark(X, y, predictions=True, timings=True)),
    "tables without names": (metakin.UsageError, lambda X, y: metakin.learn([(X, y)], "unmade.sqlite")),
    "no knowledge base": (metakin.KnowledgeError, lambda X, y: metakin.evaluate("absent.sqlite")),
    "a foreign file": (metakin.KnowledgeError, lambda X, y: metakin.similar(X, y, knowledge="table.csv")),
    "changing what ships": (metakin.MetakinError, lambda X, y: metakin.KnowledgeBase().remove("iris")),
}


@pytest.mark.parametrize("mistake", REFUSALS)
def test_a_mistake_raises_its_exception(mistake, X, y):
    exception, call = REFUSALS[mistake]
    with pytest.raises(exception):
        call(X, y)


@pytest.mark.parametrize("name", USUAL)
def test_an_unknown_keyword_is_a_usage_error(name):
    operands = {"evaluate": [], "compare": ["table.csv", "other-table.csv"], "learn": ["known", "unmade.sqlite"]}
    with pytest.raises(metakin.UsageError, match="absent"):
        getattr(metakin, name)(*operands.get(name, ["table.csv"]), absent=1)
