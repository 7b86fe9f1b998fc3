"""Keywords are typed, documented and checked, and an integer names the column that Python would take it for."""

import inspect
import re
import typing

import metakin
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from command import PENGUINS, run
from metakin import options

ON_TABLES = [
    "recommend",
    "fit",
    "inspect",
    "describe",
    "hardness",
    "benchmark",
    "similar",
    "report",
    "compare",
    "learn",
]
FUNCTIONS = {name: getattr(metakin, name) for name in [*ON_TABLES, "evaluate"]} | {
    "knowledge import": metakin.KnowledgeBase.import_results,
    "knowledge export": metakin.KnowledgeBase.export,
}

X = np.random.default_rng(0).random((40, 4))
Y = np.arange(40) % 2


def used(*table, **keywords):
    return [column.name for column in metakin.inspect(*table, quiet=True, **keywords).columns]


def flags_of(command):
    """Each flag of a command as a keyword, with its help."""
    entries = re.findall(r"^ +(?:-\w, )?--([\w-]+)(.*?)(?=^ +-|\Z)", run(command, "--help").stdout, re.M | re.S)
    return {flag.replace("-", "_"): " ".join(text.split()) for flag, text in entries}


@pytest.mark.parametrize("command", FUNCTIONS)
def test_every_parameter_is_documented(command):
    function = FUNCTIONS[command]
    documented = re.findall(r"^    \**(\w+): ", inspect.getdoc(function), re.M)
    assert documented == [name for name in inspect.signature(function).parameters if name not in ("self", "unknown")]


def test_every_reading_option_is_documented():
    documented = re.findall(r"^    (\w+): ", inspect.getdoc(metakin.ReadingOptions), re.M)
    assert documented == list(metakin.ReadingOptions.__annotations__)


@pytest.mark.parametrize("command", [*ON_TABLES, "evaluate"])
def test_every_flag_is_a_typed_keyword_with_the_commands_default(command):
    parameters, flags = inspect.signature(FUNCTIONS[command]).parameters, flags_of(command)
    reading = metakin.ReadingOptions.__annotations__ if "reading" in parameters else {}
    assert set(flags) - {"help", "format", "list"} <= {*parameters, *reading}
    for name in flags.keys() & parameters.keys():
        default = parameters[name].default
        if type(default) in (int, str):
            assert f"[default: {default}]" in flags[name], name


@pytest.mark.parametrize(
    ("command", "keyword", "choices"),
    [
        ("recommend", "measure", options.Measure),
        ("recommend", "selector", options.Selector),
        ("recommend", "t_test", options.TTest),
        ("recommend", "matching", options.Matching),
        ("describe", "scale", options.Scale),
        ("describe", "summaries", options.Summary),
        ("benchmark", "portfolio", options.Portfolio),
        ("evaluate", "distance", options.Distance),
    ],
)
def test_the_literal_types_list_the_commands_choices(command, keyword, choices):
    listed = re.search(r"\[possible values: (.*?)\]", flags_of(command)[keyword])[1]
    assert {choice.replace("_", "-") for choice in typing.get_args(choices)} == set(listed.split(", "))


@pytest.mark.parametrize(
    ("name", "keywords", "words"),
    [
        ("recommend", {"max_row": 3}, "'max_row'"),
        ("describe", {"max_row": 30}, "did you mean 'max_rows'"),
        ("recommend", {"t_test": "welch"}, "'t_test'.*choose from corrected, paper"),
        ("recommend", {"race": "yes"}, "'race'"),
        ("recommend", {"name": "mine"}, "name="),
        ("recommend", {"knowledge": 3}, "'knowledge'"),
        ("recommend", {"threads": 0}, "'threads'"),
        ("recommend", {"seed": -1}, "'seed'"),
        ("describe", {"max_rows": 9}, "'max_rows'.*10 or more"),
        ("describe", {"bins": 2.5}, "'bins'"),
        ("describe", {"raw": True, "summaries": "max"}, "'raw'.*'summaries'"),
        ("describe", {"columns": True, "groups": "beta"}, "'columns'.*'groups'"),
        ("benchmark", {"folds": [2, 3]}, "'folds'.*one value"),
        ("benchmark", {"predictions": True, "timings": True}, "'predictions'.*'timings'"),
        ("similar", {"top": True}, "'top'"),
        ("inspect", {"delimiter": "::"}, "'delimiter'"),
        ("inspect", {"header": True, "no_header": True}, "'header'.*'no_header'"),
        ("inspect", {"max_line_bytes": 0}, "'max_line_bytes'"),
    ],
)
def test_a_wrong_keyword_is_named(name, keywords, words):
    with pytest.raises(metakin.UsageError, match=words):
        getattr(metakin, name)(X, Y, **keywords)


def test_functions_without_a_table_refuse_unknown_keywords_too(tmp_path):
    with pytest.raises(metakin.UsageError, match="'target'"):
        metakin.evaluate(target="y")
    with pytest.raises(metakin.UsageError, match="did you mean 'measure'"):
        metakin.KnowledgeBase().export(tmp_path / "scores.csv", mesure="accuracy")
    with pytest.raises(metakin.UsageError, match="did you mean 'folds'"):
        metakin.learn({"table": (X, Y)}, tmp_path / "k", fold=3)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("ignore", [1, [1], (np.int64(1),), np.array([1]), range(1, 2), ["x1"]])
def test_an_integer_is_a_position_from_0(ignore):
    assert used(X, Y, ignore=ignore) == ["x0", "x2", "x3"]


def test_every_keyword_that_names_columns_takes_integers():
    table = np.column_stack([Y, X[:, 0], np.arange(40) % 3, np.ones(40), Y[::-1]])
    found = metakin.inspect(table, target=0, categorical=2, keep=[3], ignore=4)
    assert found.target == "x0"
    assert {column.name: column.kind for column in found.columns} == {
        "x1": "numeric",
        "x2": "categorical",
        "x3": "numeric",
    }
    words = pd.DataFrame({"a": X[:, 0], "b": ["1", "2", "many", "few"] * 10})
    assert metakin.inspect(words, Y, numeric=1).columns[1].missing == 20
    pairs = metakin.compare(table, table, target=0, target_b=4).pairs
    assert ({pair.a for pair in pairs}, {pair.b for pair in pairs}) == ({"x1", "x2", "x4"}, {"x0", "x1", "x2"})


@pytest.mark.parametrize("in_file", [False, True])
def test_a_label_comes_before_a_position(in_file, tmp_path):
    table = pd.DataFrame(X, columns=[3, "b", 2, "d"]).assign(y=Y)
    if in_file:
        table.to_csv(tmp_path / "table.csv", index=False)
        table = tmp_path / "table.csv"
    assert used(table, ignore=3, header=True) == ["b", "2", "d"]
    assert used(table, ignore=1, header=True) == (["b", "2", "d"] if in_file else ["3", "2", "d"])


def test_a_repeated_label_is_refused():
    with pytest.raises(metakin.InputError, match="several columns have this label"):
        used(pd.DataFrame(X, columns=[1, 1, 2, 3]), Y, ignore=1)


def test_positions_count_a_sparse_matrixs_columns_of_zeros():
    assert used(scipy.sparse.csr_matrix(X * [0, 1, 1, 1]), Y, ignore=[0, 2]) == ["x1", "x3"]


@pytest.mark.parametrize("number", [4, -1])
def test_a_position_out_of_range_is_refused(number):
    with pytest.raises(metakin.InputError, match=f"ignore={number}: .*from 0 to 3"):
        used(X, Y, ignore=[number])
    with pytest.raises(metakin.InputError, match="no column is named '9'"):
        used(PENGUINS[0], target=9)


def test_learn_resolves_integers_for_each_table(tmp_path):
    (tmp_path / "tables").mkdir()
    frames = {
        "wide": pd.DataFrame({"y": Y, "a": X[:, 0], "b": X[:, 1], "c": X[:, 2]}),
        "narrow": pd.DataFrame({"y": Y, "a": X[:, 0]}),
    }
    for name, frame in frames.items():
        frame.to_csv(tmp_path / "tables" / f"{name}.csv", index=False)
    for index, tables in enumerate([frames, tmp_path / "tables"]):
        knowledge = metakin.KnowledgeBase(tmp_path / f"{index}.sqlite")
        numbers = {"target": index, "ignore": 3 + index}
        (skipped,) = metakin.learn(tables, knowledge, portfolio="paper", repeats=1, **numbers).skipped
        assert "narrow" in skipped
        assert [(known.name, known.columns, known.classes) for known in knowledge.datasets] == [("wide", 2, 2)]
