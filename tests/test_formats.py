"""Files that other programs wrote read like the same table in CSV, and hostile ones are refused in little memory."""

import gzip
import resource
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from command import as_json, as_rows, refusal, run

WRITERS = {
    "parquet": lambda frame, path: frame.to_parquet(path),
    "brotli": lambda frame, path: frame.to_parquet(path, compression="brotli", row_group_size=7),
    "xlsx": lambda frame, path: frame.to_excel(path, engine="openpyxl", startrow=2, startcol=1),
    "ods": lambda frame, path: frame.to_excel(path, engine="odf", index=False),
}


def random_frame(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(30, 60))
    frame = pd.DataFrame(
        {
            "size": rng.normal(size=n).round(3) * 10.0 ** rng.integers(-2, 5),
            "count": pd.array(rng.integers(0, 9, n), dtype="Int64"),
            "colour": pd.Categorical(rng.choice(["red", "None", "blå"], n)),
            "word": rng.choice(["x, y", 'say "a"'], n),
            "flag": rng.random(n) < 0.5,
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 9000, n), unit="h"),
            "class": rng.choice(["a", "b", "c"], n),
        },
        index=rng.permutation(n) * 3,
    )
    for column in ["size", "count", "colour", "day", "class"]:
        frame[column] = frame[column].mask(rng.random(n) < 0.1)
    return frame


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("kind", WRITERS)
def test_binary_formats_read_like_csv(kind, seed, tmp_path):
    frame = random_frame(seed)
    frame.to_csv(tmp_path / "same.csv", index=False)
    WRITERS[kind](frame, tmp_path / f"table.{kind}")
    content = (tmp_path / f"table.{kind}").read_bytes()
    (tmp_path / "nameless").write_bytes(gzip.compress(content) if seed % 2 else content)
    ours, of_csv = (as_rows("hardness", tmp_path / name) for name in ["nameless", "same.csv"])
    assert [(row["row"], row["class"]) for row in ours] == [(row["row"], row["class"]) for row in of_csv]
    assert [float(row["beta"]) for row in ours] == pytest.approx([float(row["beta"]) for row in of_csv], abs=1e-5)
    kinds = [column["kind"][0] for column in as_json("inspect", tmp_path / "nameless")["columns"]]
    assert "".join(kinds) == "nncccn"


def test_sheets_are_chosen_by_name(tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"Read me first": []}).to_excel(book, sheet_name="cover", index=False)
        for name, rows in [("spring", 20), ("autumn", 25)]:
            random_frame(0).dropna(subset="class").head(rows).to_excel(book, sheet_name=name)
    assert as_json("inspect", path)["rows"] == 20
    assert as_json("inspect", path, "--sheet", "Autumn")["rows"] == 25
    assert "did you mean 'autumn'" in refusal("inspect", path, "--sheet", "autum")


def far_cell_in_xlsx(path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = 1, 2
    book.save(path)


def far_cell_in_ods(path):
    cell = '<table:table-cell table:number-columns-repeated="9000" office:value-type="float" office:value="1"/>'
    row = f'<table:table-row table:number-rows-repeated="50000">{cell}</table:table-row>'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("content.xml", f'<table:table table:name="s">{row}</table:table>')


def endless_line(path):
    path.write_bytes(gzip.compress(b"x,y\n") + gzip.compress(b"7" * 2**24) * 200)


def endless_rows(path):
    path.write_bytes(gzip.compress(b"1,0,1,1,0,0,1,0\n" * 2**20) * 200)


def huge_index(path):
    path.write_text("1 1:2\n0 3000000000:1\n")


def huge_diagonal(path):
    path.write_text("".join(f"{row % 2} {row}:1\n" for row in range(90_000)))


def in_a_gigabyte():
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))


linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")


@linux_only
@pytest.mark.parametrize(
    "write", [far_cell_in_xlsx, far_cell_in_ods, endless_line, endless_rows, huge_index, huge_diagonal]
)
def test_a_small_file_that_claims_too_much_is_refused(write, tmp_path):
    write(tmp_path / "small")
    assert "--max-" in refusal("inspect", tmp_path / "small", "--threads", 2, preexec_fn=in_a_gigabyte)


@linux_only
def test_columns_of_zeros_cost_no_memory(tmp_path):
    names = "".join(f"@attribute a{index} real\n" for index in range(90_000))
    rows = "".join(f"{{5 {row}.5, 77 0, 90000 {'ab'[row % 2]}}}\n" for row in range(5000))
    (tmp_path / "wide.arff").write_text(f"@relation r\n{names}@attribute class {{a,b}}\n@data\n{rows}")
    found = as_json("inspect", tmp_path / "wide.arff", "--threads", 2, preexec_fn=in_a_gigabyte)
    assert ([column["name"] for column in found["columns"]], len(found["dropped"])) == (["a5"], 89_999)


@pytest.mark.parametrize("threads", [1, 3])
def test_a_table_of_many_batches_keeps_every_cell_in_place(tmp_path, threads):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(9000, 19)).round(4)).add_prefix("x")
    frame["y"] = frame["x0"] + frame["x18"] > 0
    frame.to_csv(tmp_path / "t.csv", index=False)
    frame.to_parquet(tmp_path / "t.parquet")
    text, binary = (as_rows("hardness", tmp_path / name, "--threads", threads) for name in ("t.csv", "t.parquet"))
    assert [row["beta"] for row in text] == [row["beta"] for row in binary]


def test_the_instance_weights_of_arff_weight_the_rows(tmp_path):
    rows = [(row % 7 + 0.5, "ab"[row % 2], 9 if row % 4 == 1 else 1) for row in range(40)]
    lines = [f"{x},{y}" + (f", {{{weight}}}" if weight > 1 else "") for x, y, weight in rows]
    (tmp_path / "t.arff").write_text(
        "\n".join(["@relation r", "@attribute x real", "@attribute y {a,b}", "@data", *lines])
    )
    said = as_json("fit", tmp_path / "t.arff", "--learner=lda", "--output", tmp_path / "model")
    # Ten rows of b weigh 9, and the other thirty rows 1.
    assert said["baseline"] == pytest.approx(100 / 120) and [own["name"] for own in said["columns"]] == ["x"]
    assert len(run("predict", tmp_path / "model", tmp_path / "t.arff").stdout.splitlines()) == 41
    assert as_json("explain", tmp_path / "model", tmp_path / "t.arff")["baseline"] == pytest.approx(100 / 120)
