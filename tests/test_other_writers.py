"""Files as Delta Lake, Dask, pandas and the statistics packages write them."""

import json
import shutil

import pandas as pd
import pytest
from command import ROOT, as_json, as_rows, refusal, run

FILES = ROOT / "tests/fixtures/writers"


def inspected(name, *flags):
    return as_json("inspect", FILES / name, *flags)


def classes(name, target, *flags):
    return {own["name"] for own in inspected(name, "--target", target, *flags)["classes"]}


def test_a_delta_table_has_its_live_rows_or_is_refused_by_name(tmp_path):
    assert inspected("delta")["rows"] == 40
    log = shutil.copytree(FILES / "delta", tmp_path / "delta") / "_delta_log"
    path = json.loads((log / f"{1:020}.json").read_text().splitlines()[-1])["add"]["path"]
    actions = [{"remove": {"path": path}}, {"add": {"path": path, "deletionVector": {"cardinality": 3}}}]
    (log / f"{2:020}.json").write_text("\n".join(map(json.dumps, actions)))
    assert "Delta table with deletion vectors" in refusal("inspect", log.parent)
    (log / f"{0:020}.json").unlink()
    assert "no longer has all its commits" in refusal("inspect", log.parent)


def test_parts_come_in_their_numeric_order_and_a_partition_may_be_named_na(tmp_path):
    for part in range(12):
        folder = tmp_path / "table" / "region=NA"
        folder.mkdir(parents=True, exist_ok=True)
        pd.DataFrame({"k": [part], "x": [part % 5], "y": ["ab"[part % 2]]}).to_parquet(folder / f"part.{part}.parquet")
    run("fit", tmp_path / "table", "--target=y", "--learner=lda", "--output", tmp_path / "model")
    rows = as_rows("predict", tmp_path / "model", tmp_path / "table", "--keep=k,region")
    assert [(row["k"], row["region"]) for row in rows] == [(str(part), "NA") for part in range(12)]


@pytest.mark.parametrize(
    "name, town",
    [
        ("spss_cp936.sav", "北京"),
        ("spss_cp932.sav", "東京"),
        ("spss_cp28592.sav", "Łódź"),
        ("binary_latin1.parquet", "Köln"),
    ],
)
def test_text_in_other_code_pages(name, town):
    assert town in classes(name, "town")


def test_refusals_name_the_cause():
    assert "SPSS portable file" in refusal("inspect", FILES / "portable.por")
    assert "--encoding" in refusal("inspect", FILES / "stata118_latin1.dta")
    assert "Köln" in classes("stata118_latin1.dta", "town", "--encoding=latin1")


def test_the_weight_of_an_spss_file_weights_its_rows():
    assert inspected("spss_weighted.sav")["dropped"] == inspected("spss_weighted.sav", "--weight-by=w")["dropped"]
    assert "w" in [own["name"] for own in inspected("spss_weighted.sav", "--keep=w", "--target=y")["columns"]]


def test_every_date_format_of_sas_and_stata_gives_dates(tmp_path):
    columns = {own["name"]: own["min"] for own in inspected("xpt_dates.xpt", "--target=y")["columns"]}
    assert {columns[name] for name in ("YYMM", "YYQ", "MMYY", "YEAR", "JULIAN", "YYMON")} == {columns["DATE"]}
    starts = pd.to_datetime(["1959-01-01", "2020-01-01"] * 3)
    table = pd.DataFrame(dict.fromkeys(["tw", "tm", "tq", "th"], starts) | {"y": list("aabbab")})
    table.to_stata(tmp_path / "t.dta", convert_dates={unit: unit for unit in table.columns[:4]}, write_index=False)
    assert {(own["min"], own["max"]) for own in as_json("inspect", tmp_path / "t.dta")["columns"]} == {(-4018, 18262)}


@pytest.mark.parametrize("orient", ["records", "columns", "split", "index", "values"])
def test_every_orient_of_pandas_gives_the_same_columns(orient):
    days = pd.to_datetime(["1970-01-11", "2020-01-01"] * 3)
    table = pd.DataFrame({"x": [1.5, 2, 3] * 2, "d": days, "y": list("aabbab")}, index=list("uvwxyz"))
    columns = as_json("inspect", "-", input=table.to_json(orient=orient, date_format="epoch", date_unit="ms"))[
        "columns"
    ]
    assert [(own["min"], own["max"]) for own in columns] == [(1.5, 3), (10, 18262)]


def test_one_record_with_a_list_of_records_is_one_row(tmp_path):
    table = "x,y\n" + "".join(f"{row}.5,{'ab'[row > 9]}\n" for row in range(20))
    run("fit", "-", "--learner=lda", "--output", tmp_path / "model", input=table)
    record = json.dumps({"x": 0.3, "town": "Köln", "items": [{"a": 1}, {"a": 2}]})
    assert [row["prediction"] for row in as_rows("predict", tmp_path / "model", "-", input=record)] == ["a"]
