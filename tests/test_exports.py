"""Tables as survey tools, statistics packages and spreadsheets write them read like the clean table."""

import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from command import as_json, as_rows, refusal, run

RNG = np.random.default_rng(0)
CLEAN = pd.DataFrame(
    {
        "mass": RNG.normal(50, 9, 60).round(1),
        "length": RNG.normal(7, 2, 60).round(2),
        "site": RNG.choice(["north", "south", "east"], 60),
        "verdict": RNG.choice(["good", "poor", "fair"], 60),
    }
)
HEADER, *LINES = CLEAN.to_csv(index=False).splitlines()
TOTALS = f"{CLEAN.mass.sum():.1f},{CLEAN.length.sum():.2f},,Total"


def saved(folder, lines, name="t.csv"):
    (folder / name).write_text("\n".join(lines) + "\n")
    return folder / name


def seen(path, *flags):
    """Each row's label and β, which follows from every cell."""
    return [(row["class"], round(float(row["beta"]), 5)) for row in as_rows("hardness", path, *flags)]


def classes(path, *flags):
    return {label for label, _ in seen(path, *flags)}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return seen(saved(tmp_path_factory.mktemp("clean"), [HEADER, *LINES]))


LAYOUTS = {
    "units": [HEADER, "kg,cm,-,-", *LINES],
    "qualtrics": [HEADER, "Your mass?,Your length?,Where?,Verdict?", ",".join(['"{""ImportId"":""Q""}"'] * 4), *LINES],
    "orange": [line.replace(",", "\t") for line in [HEADER, "c,c,d,d", ",,,class", *LINES]],
    "logger": ["Device,TX-9", "Serial,0042", "Interval,10 s", "", HEADER, *LINES],
    "console": [line.replace(",", " | ") for line in [HEADER, "-----+------+-----+-------", *LINES, "(60 rows)"]],
    "markdown": [f"| {line.replace(',', ' | ')} |" for line in [HEADER, "---:,---:,:---,:---", *LINES]],
    "fenced": ["```csv", HEADER, *LINES, "```"],
    "units, and the file's name": [f"file,{HEADER}", *(f"may.csv,{line}" for line in ["kg,cm,-,-", *LINES])],
    "totals": [HEADER, *LINES, TOTALS],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_rows_around_the_data_are_left_out_with_a_note(layout, clean, tmp_path):
    path = saved(tmp_path, LAYOUTS[layout])
    assert seen(path) == clean
    assert "note: " in run("hardness", path).stderr


def test_flags_override_the_layout(clean, tmp_path):
    assert "Total" in classes(saved(tmp_path, LAYOUTS["totals"]), "--no-trim")
    path = saved(tmp_path, [LINES[0], HEADER, *LINES[:9], LINES[0], LINES[1], *LINES[9:], "1,2"])
    assert "--bad-rows" in refusal("inspect", path, "--header-row", 2)
    assert seen(path, "--header-row", 2, "--skip-rows", "12-13", "--bad-rows", "skip") == clean


def test_merged_cells_are_filled_and_side_notes_left_out(tmp_path):
    table, book = CLEAN.sort_values("verdict"), openpyxl.Workbook()
    for row in [list(table), *table.to_numpy().tolist()]:
        book.active.append(row)
    ends = np.cumsum([2, *table.groupby("verdict").size()])
    for start, end in zip(ends, ends[1:] - 1, strict=False):
        book.active.merge_cells(f"D{start}:D{end}")
    book.active["G4"] = "weighed again in May"
    book.save(tmp_path / "t.xlsx")
    table.to_csv(tmp_path / "t.csv", index=False)
    assert seen(tmp_path / "t.xlsx") == seen(tmp_path / "t.csv")


def coded():
    """The table with codes for its categories, and their labels."""
    codes = {name: pd.factorize(CLEAN[name]) for name in ("site", "verdict")}
    labels = {name: dict(enumerate(levels, 1)) for name, (_, levels) in codes.items()}
    return CLEAN.assign(**{name: own + 1 for name, (own, _) in codes.items()}), labels


def spss(path, **options):
    table, labels = coded()
    # A further row's label is declared missing, so that row is dropped.
    table = pd.concat([table, table[:1].assign(verdict=9)])
    pyreadstat.write_sav(table, path, variable_value_labels=labels, missing_ranges={"verdict": [9]}, **options)


def zipped(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("readme.md", "About the data")
        archive.writestr("data/t.csv", CLEAN.to_csv(index=False))


def nested(path):
    records = CLEAN[["site", "verdict"]].assign(size=CLEAN[["mass", "length"]].to_dict("records"))
    records[["size", "site", "verdict"]].to_json(path, orient="records")


FORMATS = {
    "sav": spss,
    "sav, packed by rows": lambda path: spss(path, row_compress=True),
    "zsav": lambda path: spss(path, compress=True),
    "dta": lambda path: pyreadstat.write_dta(coded()[0], path, variable_value_labels=coded()[1]),
    "dta of pandas": lambda path: CLEAN.astype({"verdict": "category"}).to_stata(path, write_index=False),
    "xpt 5": lambda path: pyreadstat.write_xport(CLEAN, path, file_format_version=5),
    "xpt 8": lambda path: pyreadstat.write_xport(CLEAN, path, file_format_version=8),
    "records": lambda path: CLEAN.to_json(path, orient="records", indent=1),
    "nested records": nested,
    "json of columns": CLEAN.to_json,
    "json lines": lambda path: CLEAN.to_json(path, orient="records", lines=True),
    "feather": CLEAN.to_feather,
    "zip": zipped,
}


@pytest.mark.parametrize("kind", FORMATS)
def test_a_format_is_known_by_its_content(kind, clean, tmp_path):
    FORMATS[kind](tmp_path / "table")
    assert seen(tmp_path / "table") == clean


def test_the_blanks_that_python_writes_in_json_are_missing(tmp_path):
    table = CLEAN.replace({"north": 'a "NaN" \\', "good": "-Infinity or more"})
    table.loc[:2, "mass"] = [np.nan, np.inf, -np.inf]
    (tmp_path / "t.json").write_text(json.dumps(table.to_dict("records")))
    table.to_csv(tmp_path / "t.csv", index=False)
    assert seen(tmp_path / "t.json") == seen(tmp_path / "t.csv")


def test_the_folders_of_partitions_are_a_column(clean, tmp_path):
    CLEAN.to_parquet(tmp_path / "table", partition_cols=["site"])
    assert sorted(seen(tmp_path / "table", "--target", "verdict")) == sorted(clean)
    part = next((tmp_path / "table").rglob("*.parquet"))
    assert "this is an input" in refusal("fit", tmp_path / "table", "--target", "verdict", "--output", part)


@pytest.mark.parametrize("labels", [["RR", "Rr", "rr"], ["hid", "hId", "had"], ["042", "0042", "7"], ["2.1", "2.10"]])
@pytest.mark.parametrize("kind", ["csv", "parquet", "xlsx"])
def test_labels_that_only_look_alike_stay_apart(labels, kind, tmp_path):
    table, path = CLEAN.assign(verdict=np.resize(labels, 60)), tmp_path / f"t.{kind}"
    options = {"index": False} | ({"quoting": 2} if kind == "csv" else {})
    getattr(table, "to_excel" if kind == "xlsx" else f"to_{kind}")(path, **options)
    assert classes(path) == set(labels)


def test_a_lone_dot_is_no_label_and_distinct_text_is_no_target(tmp_path):
    CLEAN.assign(verdict=np.resize(["1", "2", "1", "2", "."], 60)).to_csv(tmp_path / "t.csv", index=False)
    assert [label for label, _ in seen(tmp_path / "t.csv")] == ["1", "2"] * 24
    CLEAN.assign(verdict=[f"name {row}x" for row in range(60)]).to_csv(tmp_path / "t.csv", index=False)
    assert "--target" in refusal("inspect", tmp_path / "t.csv")


def test_a_value_below_the_detection_limit_counts_as_half_of_it(tmp_path):
    for name, low in ("limit.csv", "<40"), ("half.csv", 20):
        CLEAN.assign(mass=CLEAN.mass.astype(object).mask(CLEAN.mass < 40, low)).to_csv(tmp_path / name, index=False)
    assert seen(tmp_path / "limit.csv") == seen(tmp_path / "half.csv")


@pytest.mark.parametrize("flags", [[], ["--keep", "ticked"]])
def test_ticks_reach_the_learner(flags, tmp_path):
    table = CLEAN.assign(verdict=np.resize(["yes", "no", "no"], 60))
    table.insert(0, "ticked", np.where(table.verdict == "yes", "1", ""))
    table.to_csv(tmp_path / "t.csv", index=False)
    run("fit", tmp_path / "t.csv", "--learner", "logistic_regression", "--output", tmp_path / "m", *flags)
    saved(tmp_path, ["ticked,mass,length,site", "1,50,7,north", ",50,7,north"], "new.csv")
    assert [row["prediction"] for row in as_rows("predict", tmp_path / "m", tmp_path / "new.csv")] == ["yes", "no"]


def test_libsvm_under_another_name_with_comments_and_counts(tmp_path):
    rows = [f"{row % 2} 1:{mass} 3:{length}" for row, (mass, length) in enumerate(CLEAN.to_numpy()[:, :2])]
    plain = seen(saved(tmp_path, rows, "t.libsvm"))
    assert seen(saved(tmp_path, ["# made by hand", "60 3 2", *(f"{row} # a, b" for row in rows)], "t.txt")) == plain


def test_text_that_threads_split_apart_keeps_each_row_whole(tmp_path):
    rng = np.random.default_rng(1)
    notes = rng.choice(["plain", 'a "quote"', "two\nlines", 'odd " one\n1.5,2.5,x,a\n', "comma, here"], 30_000)
    table = pd.DataFrame({"x": rng.normal(size=30_000).round(4), "y": rng.random(30_000).round(3), "note": notes})
    table = table.assign(note=table.note.str.strip(), label=np.where(table.x > 0, "a", "b"))
    table.to_csv(tmp_path / "t.csv", index=False)
    table.to_parquet(tmp_path / "t.parquet")
    described = [
        as_json("describe", tmp_path / name, "--features", "nr_inst,mean,sd,cor,mut_inf", "--threads", 3)["features"]
        for name in ("t.csv", "t.parquet")
    ]
    assert described[0] == pytest.approx(described[1])
    with (tmp_path / "t.csv").open("a") as file:
        file.write("1,2\n3,4,plain,a\n")
    line = 30_002 + table.note.str.count("\n").sum()
    assert f"line {line}:" in refusal("inspect", tmp_path / "t.csv", "--threads", 3)


def test_json_of_an_array_is_read_by_columns_and_loses_no_cell(tmp_path):
    table = CLEAN.set_axis(range(4), axis=1)
    table.to_json(tmp_path / "t.json")
    assert [label for label, _ in seen(tmp_path / "t.json")] == list(CLEAN.verdict)
    CLEAN.set_axis(list("aabc"), axis=1).to_json(tmp_path / "t.json", orient="split")
    assert "4 cells, and 'columns' only 3 distinct names" in refusal("inspect", tmp_path / "t.json")


def test_json_whose_records_each_have_their_own_key_is_refused_early(tmp_path):
    path = saved(tmp_path, [json.dumps({f"id{row}": 1}) for row in range(5000)], "t.jsonl")
    assert "it is sparse" in refusal("inspect", path, "--max-cells", 20_000_000)


@pytest.mark.parametrize("kind", ["json", "sav", "dta", "xport"])
def test_kept_strings_stay_as_they_are_written(kind, tmp_path):
    run("fit", saved(tmp_path, [HEADER, *LINES]), "--learner", "lda", "--output", tmp_path / "model")
    table, path = CLEAN[:3].assign(code=["1.10", "12E3", "1.1"]), tmp_path / f"new.{kind}"
    table.to_json(path) if kind == "json" else getattr(pyreadstat, f"write_{kind}")(table, path)
    assert [row["code"] for row in as_rows("predict", tmp_path / "model", path, "--keep", "code")] == list(table.code)


def test_a_labelled_column_is_made_numeric_by_its_position_too(tmp_path):
    table = CLEAN.assign(site=CLEAN.site.factorize()[0])
    pyreadstat.write_sav(table, tmp_path / "t.sav", variable_value_labels={"site": dict(enumerate("abc"))})
    table.to_csv(tmp_path / "t.csv", index=False)
    assert seen(tmp_path / "t.sav", "--numeric", 3) == seen(tmp_path / "t.csv", "--numeric", "site")


def test_a_cell_that_starts_with_a_hash_is_a_row_of_one_column(tmp_path):
    CLEAN[["mass", "verdict"]].to_csv(tmp_path / "t.csv", index=False)
    run("fit", tmp_path / "t.csv", "--learner", "lda", "--output", tmp_path / "model")
    new = saved(tmp_path, ["mass", "50", "#N/A", "# a remark", "60"], "new.csv")
    assert len(as_rows("predict", tmp_path / "model", new)) == 3
