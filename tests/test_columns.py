"""The kinds of column that people have: each is understood, and a model learns what it tells."""

import io

import metakin
import numpy as np
import pandas as pd
import pytest
from command import as_json, run
from exported import errors

ROWS = 900


@pytest.fixture
def random():
    return np.random.default_rng(0)


def moments(random, rows=ROWS):
    return pd.Timestamp("2021-01-01") + pd.to_timedelta(random.integers(0, 900 * 1440, rows), "min")


def accuracy(random, truth, **columns):
    """That on the last third of the rows, of a model of the others."""
    table = pd.DataFrame(columns | {"noise": random.normal(size=ROWS), "y": np.asarray(truth)})
    model = metakin.fit(table[:600], effort="quick", independent_rows=True, quiet=True)
    return np.mean(model.predict(table[600:], quiet=True) == table.y[600:])


def inspected(tmp_path, *flags, **columns):
    """The JSON of `inspect`, and its columns by name."""
    table = pd.DataFrame(columns)
    table.assign(y=np.arange(len(table)) % 2).to_csv(tmp_path / "table.csv", index=False)
    answer = as_json("inspect", tmp_path / "table.csv", *flags)
    return answer, {column["name"]: column for column in answer["columns"]}


def test_each_kind_is_named_with_its_flag(tmp_path):
    columns = {
        "order_date": [20230714, 20230715, 20230716] * 8,
        "created_at": [1_689_292_800 + 21_600 * row for row in range(24)],
        "wait": [f"{row} days 12:00:00" for row in range(24)],
        "store_id": [4711, 815, 42] * 8,
    }
    answer, found = inspected(tmp_path, **columns)
    # 14 July 2023 is 19,552 days after 1970.
    spans = [(found[name]["min"], found[name]["max"]) for name in columns]
    assert spans == [(19552, 19554), (19552, 19557.75), (0.5, 23.5), (None, None)]
    flags = {guess["subject"]: guess["flag"] for guess in answer["guesses"]}
    assert [flags[f"column '{name}'"] for name in columns] == ["--numeric", "--numeric", "--categorical", "--numeric"]
    _, found = inspected(tmp_path, "--numeric=order_date,store_id", **columns)
    assert (found["order_date"]["min"], found["store_id"]["min"]) == (20230714, 42)


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "+05:30"])
def test_a_time_has_its_local_hour_in_every_format(zone, tmp_path):
    import polars as pl
    import pyarrow as pa

    local = pd.to_datetime(["2023-01-14 06:00", "2023-07-14 18:00"] * 3)
    table = pd.DataFrame({"at": local.tz_localize(zone), "y": list("ababab")})
    table.to_csv(tmp_path / "table.csv", index=False)
    table.to_parquet(tmp_path / "table.parquet")
    sources = [tmp_path / "table.csv", tmp_path / "table.parquet", table, pa.table(table)]
    for source in sources + ([pl.from_pandas(table)] if "/" in zone else []):
        (column,) = metakin.inspect(source, quiet=True).columns
        assert (column.min, column.max) == pytest.approx((19371.25, 19552.75), abs=1e-9), type(source)


def test_two_dates_offer_their_difference(random):
    ordered, days = moments(random).normalize(), random.integers(0, 10, ROWS)
    assert accuracy(random, days > 4, ordered=ordered, shipped=ordered + pd.to_timedelta(days, "D")) > 0.98


def test_text_without_spaces_tags_and_misspelt_levels_are_learned(random):
    good = random.random(ROWS) < 0.5
    filler = list("あいうえおかきくけこさしすせそたちつてと")
    reviews = [
        "".join([*random.choice(filler, 6), "最高" if own else "最悪", *random.choice(filler, 6)]) for own in good
    ]
    assert accuracy(random, good, review=reviews) > 0.97

    tags = [list(random.choice([*"abcdefghijklmnop"], 4, replace=False)) for _ in good]
    has_it = ["a" in own or "b" in own for own in tags]
    assert accuracy(random, has_it, tags=[";".join(f"tag{tag}" for tag in own) for own in tags]) > 0.95
    assert accuracy(random, has_it, tags=[[f"tag{tag}" for tag in own] for own in tags]) > 0.95

    towns = np.where(good, "Amsterdam", "Rotterdam")
    typed = [
        town[:place] + chr(97 + row % 26) + town[place + 1 :] for row, town in enumerate(towns) for place in [row % 9]
    ]
    assert accuracy(random, good, town=np.where(random.random(ROWS) < 0.3, typed, towns)) > 0.99


def test_an_unseen_title_is_known_by_its_words(random):
    ranks, fields = {"Junior": 40, "Senior": 70, "Chief": 100}, [f"Field{letter}" for letter in "abcdefghijklmnopqrst"]
    rank = random.choice(list(ranks), 300)
    titles = [f"{own} {random.choice(fields)} {random.choice(['Clerk', 'Analyst', 'Officer'])}" for own in rank]
    table = pd.DataFrame({"title": titles, "y": [ranks[own] for own in rank] + random.normal(size=300)})
    model = metakin.fit(table, effort="quick", independent_rows=True, quiet=True)
    new = pd.DataFrame({"title": ["Junior Fielda Pilot Clerk", "Chief Fieldb Pilot Clerk"]})
    assert model.predict(new, quiet=True) == pytest.approx([40, 100], abs=10)
    assert model.holds.words == ["title"]
    with pytest.raises(ValueError, match=r"the words in 'title'.*--exportable"):
        model.export()
    exportable = metakin.fit(table, effort="quick", independent_rows=True, exportable=True, quiet=True)
    assert errors(exportable, pd.concat([table, new])).max() < 1e-4


def test_numbers_that_name_things_are_found_under_any_name(random):
    numbers, effects = random.choice(9000, 150, replace=False), 10 * random.normal(size=150)
    which = random.integers(0, 150, 2000)
    table = pd.DataFrame({"origin": numbers[which], "y": effects[which] + random.normal(size=2000)})
    assert "target statistics" in metakin.inspect(table, quiet=True).columns[0].used_as
    model = metakin.fit(table[:1500], effort="quick", independent_rows=True, quiet=True)
    assert np.std(model.predict(table[1500:]) - table.y[1500:]) < 1.6
    assert model.holds.ids == ["origin"] and errors(model, table[1500:]).max() < 1e-4


def test_a_target_of_dates_is_predicted_as_dates(tmp_path):
    days = np.arange(200) % 50
    table = pd.DataFrame({"x": days, "due": pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D")})
    model = metakin.fit(table, learner="ridge", independent_rows=True, output=tmp_path / "model", quiet=True)
    assert model.predict({"x": [31]}) == [np.datetime64("2024-02-01")]
    assert model.predict_range({"x": [31]}).dtype.kind == "M"
    output = run("predict", tmp_path / "model", "-", input="x\n31\n").stdout
    assert output == "row,prediction,low,high\n1,2024-02-01,2024-02-01,2024-02-01\n"
    run("predict", tmp_path / "model", "-", "--output", tmp_path / "rows.parquet", input="x\n31\n")
    assert str(pd.read_parquet(tmp_path / "rows.parquet").prediction[0]) == "2024-02-01"


def test_infinities_lie_beyond_the_other_values(tmp_path):
    _, found = inspected(tmp_path, ratio=[-np.inf, 0.5, 4.5, np.inf])
    assert [found["ratio"][key] for key in ("min", "max", "missing")] == [-0.5, 5.5, 0]


def test_labels_of_one_letter_are_joined_only_if_their_rows_are_alike(random):
    labels = random.choice(list("mMf"), 300)

    def classes(effect):
        table = pd.DataFrame({"x": effect + random.normal(size=300), "y": labels})
        return len(metakin.inspect(table, quiet=True).classes)

    assert (classes(2.0 * (labels == "M")), classes(2.0 * (labels == "f"))) == (3, 2)


def test_subtotals_are_no_rows_and_a_state_is_one():
    def rows(text):
        return as_json("inspect", "-", "--target=y", input=text)["rows"]

    blocks = [
        "".join(f"{area},{10 * block + row}.5,{'ab'[row % 2]}\n" for row in range(4))
        + f"{area} Total,{40 * block + 8},a\n"
        for block, area in enumerate(["north", "south", "east"])
    ]
    assert rows("area,sales,y\n" + "".join(blocks)) == 12
    states = pd.read_csv(io.StringIO("state,coast,y\nCA,1,a\nNY,1,b\nUT,0,a\nOH,0,b\nFL,1,a\nIA,0,b\nSD,0,a\n"))
    assert rows(states.to_csv(index=False)) == rows(states.assign(coast=list("yynnyny")).to_csv(index=False)) == 7


def test_settings_may_stand_above_a_header_of_wavelengths(random):
    spectra = pd.DataFrame(random.random((12, 20)).round(4), columns=np.arange(400, 500, 5)).assign(y=list("ab") * 6)
    settings = "Instrument,NIR-7\nIntegration time,100,ms\nOperator,lab\n"
    answer = as_json("inspect", "-", input=settings + spectra.to_csv(index=False))
    assert (answer["rows"], answer["columns"][0]["name"]) == (12, "400")
