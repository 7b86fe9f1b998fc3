"""Every function that reads a table takes the keywords for reading."""

import random
from pathlib import Path

import metakin
import numpy as np
import pandas as pd
import pytest

from .answers import USUAL, of_command, of_function

READERS = [name for name in USUAL if name != "evaluate"]

# awkward.csv is read differently without any one of these.
KEYWORDS = {
    "target": "label",
    "ignore": ["noise"],
    "keep": ["id"],
    "categorical": ["żółw"],
    "numeric": ["mixed"],
    "missing": ["-7"],
    "not_missing": ["NA"],
    "impute": "mode",
    "delimiter": "!",
    "encoding": "windows-1250",
    "decimal": "comma",
    "dates": "month-first",
    "case_sensitive": True,
}
FLAGS = """--target=label --ignore=noise --keep=id --categorical=żółw --numeric=mixed --missing=-7 --not-missing=NA
    --impute=mode --delimiter=! --encoding=windows-1250 --decimal=comma --dates=month-first --case-sensitive"""
LIMITS = {"max_cells": 20, "max_columns": 2, "max_classes": 2, "max_line_bytes": 8}


def write_files(folder, prefix):
    pick = random.Random(prefix).choice
    lines = ["id!label!noise!żółw!mixed!marked!region!amount!day"]
    for row in range(60):
        cells = [
            row + 1,
            pick(["a", "A", "b"]),
            pick(range(50)),
            pick([1, 2, 9]),
            pick([1, 5, 8, "few", "many"]),
            pick([1, 2, 3, 4, -7]),
            pick(["NA", "EU", "EU", "AS", ""]),
            pick(["1,234", "2,500", "3", "7"]),
            f"{pick(range(1, 13)):02}/{pick(range(1, 13)):02}/2024",
        ]
        lines.append("!".join(map(str, cells)))
    (folder / f"{prefix}awkward.csv").write_text("\n".join(lines) + "\n", "windows-1250")
    table = pd.read_csv(folder / f"{prefix}table.csv")
    table.assign(label=table["label"] == "yes").drop(columns="colour").astype(float).to_csv(
        folder / f"{prefix}numbers.csv", index=False, header=False
    )
    with pd.ExcelWriter(folder / f"{prefix}book.xlsx") as book:
        table.head(40).to_excel(book, sheet_name="first", index=False)
        table.to_excel(book, sheet_name="second", index=False)


@pytest.fixture(scope="module", autouse=True)
def files(folder):
    write_files(folder, "")
    write_files(folder, "other-")


@pytest.mark.parametrize("name", READERS)
def test_reading_keywords_do_what_their_flags_do(name):
    assert of_function(name, "awkward.csv", **KEYWORDS) == of_command(name, "awkward.csv", FLAGS)


@pytest.mark.parametrize("keyword", KEYWORDS)
def test_each_reading_keyword_matters_to_that_table(keyword):
    try:
        without = of_function("hardness", "awkward.csv", **KEYWORDS | {keyword: None})
    except metakin.InputError:
        without = None
    assert without != of_command("hardness", "awkward.csv", FLAGS)


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize(
    ("table", "spellings", "flags"),
    [
        ("numbers.csv", [{"header": True}], "--header --target=5"),
        ("table.csv", [{"header": False}, {"no_header": True}], "--no-header --target=6"),
        ("book.xlsx", [{"sheet": "second"}, {"sheet": 2}, {"sheet": "2"}], "--sheet=second --target=6"),
    ],
    ids=["header", "no header", "sheet"],
)
def test_the_header_and_the_sheet(name, table, spellings, flags):
    flag, target = flags.split()
    due = of_command(name, table, flags)
    assert due != of_command(name, table, target), f"{flag} shows nothing"
    for keywords in spellings:
        assert of_function(name, table, target=target[-1], **keywords) == due, keywords


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize("limit", LIMITS)
def test_limits_refuse_a_table(name, limit):
    for value in [LIMITS[limit], str(LIMITS[limit])]:
        with pytest.raises(metakin.InputError, match=limit.replace("_", ".")):
            of_function(name, target="colour", **{limit: value})


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize("unset", [None, False])
def test_none_and_false_mean_the_guess(name, unset):
    keywords = dict.fromkeys([*KEYWORDS, *LIMITS, "sheet", "no_header"], unset) | {"header": None}
    assert of_function(name, **keywords) == of_command(name)


COLLECTIONS = {
    "list": list,
    "tuple": tuple,
    "set": set,
    "iterator": iter,
    "array": np.array,
    "index": pd.Index,
    "commas": ",".join,
    "list with commas": lambda names: [",".join(names)],
}


@pytest.mark.parametrize("collection", COLLECTIONS)
def test_several_columns_or_cells_are_any_collection_or_one_string(collection, frame, tmp_path):
    def kinds(**keywords):
        given = {keyword: COLLECTIONS[collection](names) for keyword, names in keywords.items()}
        return {column.name: (column.kind, column.missing) for column in metakin.inspect(path, **given).columns}

    table = frame.assign(twice=2, colour=frame["colour"].where(frame.index > 3, "?"))[["twice", *frame]]
    table["mixed"] = table["also_mixed"] = ["1", "2", "few", "many", "3"] * 12
    table["label"], path = table.pop("label"), tmp_path / "table.csv"
    table.to_csv(path, index=False)
    assert list(kinds(ignore=["length", "mass"])) == ["width", "colour", "mixed", "also_mixed"]
    assert {"twice", "constant"} <= set(kinds(keep=["twice", "constant"]))
    found = kinds(categorical=["length", "width"], numeric=["mixed", "also_mixed"])
    assert (found["length"], found["width"]) == (("categorical", 0),) * 2
    assert (found["mixed"], found["also_mixed"]) == (("numeric", 24),) * 2
    assert kinds(missing=["few", "many"])["mixed"] == ("numeric", 24)
    assert (kinds()["colour"], kinds(not_missing=["?", "-"])["colour"]) == (("categorical", 4), ("categorical", 0))


@pytest.mark.parametrize(
    "spelling",
    [
        {"ignore": "noise", "keep": "id", "categorical": "żółw", "numeric": "mixed", "not_missing": "NA"},
        {"missing": "-7"},
        {"missing": -7},
        {"missing": [-7]},
        {"target": "2", "ignore": "3"},
    ],
    ids=str,
)
def test_one_column_or_cell_needs_no_list(spelling):
    assert of_function("hardness", "awkward.csv", **KEYWORDS | spelling) == of_command("hardness", "awkward.csv", FLAGS)


@pytest.mark.parametrize(
    ("delimiter", "character"),
    [("comma", ","), ("semicolon", ";"), ("tab", "\t"), ("\t", "\t"), ("\\t", "\t"), ("pipe", "|"), ("space", " ")],
)
def test_delimiters_have_names(delimiter, character, frame, tmp_path):
    frame.dropna().to_csv(tmp_path / "table.txt", sep=character, index=False)
    assert len(metakin.inspect(tmp_path / "table.txt", delimiter=delimiter).columns) == 4


@pytest.mark.parametrize(
    ("keyword", "value"),
    [("impute", "level"), ("impute", "drop"), ("decimal", "point"), ("dates", "day-first")],
)
def test_the_other_choices(keyword, value):
    flags = FLAGS.replace(f"--{keyword}={KEYWORDS[keyword]}", f"--{keyword}={value}")
    due = of_command("hardness", "awkward.csv", flags)
    assert of_function("hardness", "awkward.csv", **KEYWORDS | {keyword: value}) == due


def test_a_path_is_a_string_or_a_path():
    assert metakin.inspect(Path("table.csv")) == metakin.inspect("table.csv")
