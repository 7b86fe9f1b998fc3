"""New rows with cells of a kind that training never had, and the same rows saved another way."""

import datetime
import json

import metakin
import numpy as np
import onnxruntime
import openpyxl
import pandas as pd
import pytest
from command import ROOT, as_json, refusal, run
from exported import errors


@pytest.fixture
def random():
    return np.random.default_rng(0)


def fit(table, **keywords):
    return metakin.fit(table, effort="quick", independent_rows=True, quiet=True, **keywords)


def test_unknown_cells_get_the_average_and_a_wide_interval(random):
    plan, size = random.choice(["a", "b", None], 800, p=[0.375, 0.375, 0.25]), random.uniform(0, 40, 800)
    table = pd.DataFrame({"plan": plan, "size": size})
    model = fit(table.assign(y=table.plan.map({"a": 0, "b": 20}).fillna(100) + size + random.normal(size=800)))
    new = pd.DataFrame({"plan": ["a", None, "new", "a", "new"], "size": [10, 10, 10, np.nan, np.nan]})
    assert model.predict(new, quiet=True) == pytest.approx([10, 110, 42.5, 20, 52.5], abs=3)
    # Four fifths of a size from 0 to 40 span 32.
    widths = np.diff(model.predict_range(new, quiet=True)).ravel()
    assert widths[0] < 5 and widths[3] == pytest.approx(32, abs=4)
    assert errors(model, new).max() < 1e-4
    assert [model.predict(new[row : row + 1], quiet=True)[0] for row in range(5)] == [*model.predict(new, quiet=True)]


def test_among_many_rare_levels_an_unseen_one_is_one_more_and_no_blank(random):
    shop = np.array([f"s{row}" if row < 100 else f"s{row % 50}x" for row in range(700)] + [None] * 100)
    model = fit(pd.DataFrame({"shop": shop, "y": np.where(pd.isna(shop), 90, 10) + random.normal(size=800)}))
    assert model.predict({"shop": ["new", None]}, quiet=True) == pytest.approx([10, 90], abs=2)


@pytest.mark.parametrize("learner", ["ridge", "extra_trees"])
def test_far_values_wreck_nothing_and_widen_the_interval_where_they_matter(learner, random):
    table = pd.DataFrame({"load": random.uniform(0, 100, 400), "idle": random.normal(size=400)})
    model = fit(table.assign(y=3 * table.load + random.normal(size=400)), learner=learner)
    new = pd.DataFrame({"load": [50, 130, 400], "idle": [-9999, 0, 0]})
    (low, high), predicted = model.predict_range(new, quiet=True).T, model.predict(new, quiet=True)
    edge = new[:1].assign(idle=table.idle.min())
    assert [predicted[0], low[0]] == [model.predict(edge)[0], model.predict_range(edge)[0, 0]]
    assert abs(predicted[0] - 150) < 25
    assert (low < 3 * new.load)[1:].all() and (3 * new.load < high)[1:].all()
    assert errors(model, new).max() < 1e-4


def test_a_share_stays_within_its_bounds(random):
    x = random.normal(size=400)
    model = fit(pd.DataFrame({"x": x, "y": np.clip(0.7 + 0.3 * x, 0, 1)}), learner="ridge")
    ends = model.predict_range({"x": np.linspace(-6, 6, 50)}, 0.99, quiet=True)
    assert (ends.min(), ends.max()) == (0, 1)


def test_intervals_hold_their_share_of_a_skewed_target_at_every_level(random):
    x = random.normal(size=12_000)
    table = pd.DataFrame({"x": x, "y": np.exp(0.3 * x + 1.3 * random.normal(size=12_000))})
    model = fit(table[:3000])
    for level in 0.2, 0.5, 0.8, 0.95:
        low, high = model.predict_range(table[3000:], level).T
        assert table.y[3000:].between(low, high).mean() == pytest.approx(level, abs=0.035)


DAYS = pd.Timestamp("1950-01-01") + pd.to_timedelta(np.arange(60) * 300, "D")
HOURS = pd.to_timedelta(np.arange(60), "h")
BITS = np.arange(60) % 2 == 0


@pytest.mark.parametrize(
    "first, second",
    [
        (BITS, BITS * 1),
        (BITS * 1, BITS),
        (np.where(BITS, "yes", "no"), BITS),
        (np.where(BITS, "UK", "Ob"), np.where(BITS, "uk", "OB")),
        (DAYS, DAYS.strftime("%d-%b-%y")),
        (DAYS, DAYS.strftime("%Y%m%d").astype(int)),
        (DAYS.strftime("%Y%m%d").astype(int), DAYS.date),
        (DAYS, (DAYS - pd.Timestamp(0)) // pd.Timedelta(milliseconds=1)),
        (DAYS, DAYS.tz_localize("Asia/Tokyo")),
        (HOURS, HOURS.astype(str)),
        ([f"{share}%" for share in range(60)], np.arange(60) / 100),
    ],
)
def test_the_same_cells_in_another_form_get_the_same_predictions(first, second):
    table = pd.DataFrame({"the_date": first})
    model = fit(table.assign(y=pd.factorize(table.the_date)[0] + np.arange(60) / 1e3), learner="ridge")
    due = model.predict(table, quiet=True)
    assert due.std() > 0.4 and model.predict(pd.DataFrame({"the_date": second}), quiet=True) == pytest.approx(due)


@pytest.mark.parametrize(
    "first, second, cause",
    [
        ([f"{share}%" for share in range(60)], [45], "has none"),
        (np.arange(60) * 1.5, ["45%"], "has one"),
        (np.arange(60) * 1.5, DAYS[:1], "needs numbers"),
        (HOURS, [3600], "needs durations"),
        (np.where(BITS, "rented", "owned"), [1, 2], "names of levels"),
    ],
)
def test_cells_whose_meaning_cannot_be_known_are_refused(first, second, cause):
    table = pd.DataFrame({"v": first})
    model = fit(table.assign(y=pd.factorize(table.v)[0] + np.arange(60) / 1e3), learner="ridge")
    with pytest.raises(metakin.InputError, match=f"column 'v'.*{cause}"):
        model.predict(pd.DataFrame({"v": second}))


@pytest.fixture
def stored(tmp_path):
    clock = [datetime.time(hour % 24) for hour in range(60)]
    table = pd.DataFrame({"n": np.arange(60) % 7, "clock": clock, "y": np.arange(60) % 24 + 0.5})
    fit(table, learner="ridge", task="regression", output=tmp_path / "model")
    return tmp_path / "model"


def test_workbooks_have_times_of_day_and_may_lack_results(stored, tmp_path):
    def saved(*row):
        book = openpyxl.Workbook()
        book.active.append(["n", "clock"])
        book.active.append(row)
        book.save(tmp_path / "new.xlsx")
        return tmp_path / "new.xlsx"

    (row,) = as_json("predict", stored, saved(3, datetime.time(18)))["predictions"]
    assert row["prediction"] == pytest.approx(18.5, abs=0.1)
    assert "column 'n': the formula on line 2" in refusal("predict", stored, saved("=1+2", datetime.time(18)))


def test_a_repeated_name_is_refused(stored):
    assert "column 'n': several" in refusal("predict", stored, "-", input="n,clock,n\n1,10:00,2\n")


def test_an_empty_batch_gives_no_rows_in_every_format(stored, tmp_path):
    empty = pd.DataFrame({"n": [1], "clock": ["10:00"]})[:0]
    empty.to_csv(tmp_path / "new.csv", index=False)
    empty.to_excel(tmp_path / "new.xlsx", index=False)
    empty.to_parquet(tmp_path / "new.parquet")
    empty.to_feather(tmp_path / "new.feather")
    empty.to_stata(tmp_path / "new.dta", write_index=False)
    empty.to_json(tmp_path / "new.jsonl", orient="records", lines=True)
    for orient in "records", "columns", "split", "index", "table", "values":
        empty.to_json(tmp_path / f"new.{orient}.json", orient=orient)
    for path in tmp_path.glob("new.*"):
        assert run("predict", stored, path).stdout == "row,prediction,low,high\n", path.name
    assert metakin.load(stored).predict(empty).shape == (0,)


def test_onnx_reads_marks_spellings_and_infinities_and_lists_the_rest(random):
    town = random.choice(["New York", "new york ", "Boston", "BOSTON."], 300)
    table = pd.DataFrame({"town": town, "x": random.normal(size=300), "share": random.integers(0, 99, 300)})
    table["y"] = table.town.str.lower().str.startswith("b") * 5 + table.x
    table.loc[:20, "x"] = -999
    model = fit(table.assign(share=table.share.astype(str) + "%"), missing=-999)
    new = table.assign(share=table.share / 100)
    new.loc[30:31, "x"] = -np.inf, np.inf
    assert errors(model, new).max() < 1e-4
    metadata = onnxruntime.InferenceSession(model.export().onnx).get_modelmeta().custom_metadata_map
    assert json.loads(metadata["convert"]) == {"share": "divide percentages by 100"}


def test_a_model_of_format_1_still_takes_infinities_and_unseen_levels_as_missing():
    folder = ROOT / "tests/fixtures/model-format-1"
    model, rows = (
        metakin.load(folder / "logistic_regression.metakin"),
        pd.read_csv(folder / "new.csv", sep=";", dtype=str),
    )
    for column in model.to_dict()["columns"]:
        odd, blank = (rows.assign(**{column["name"]: [cell, *rows[column["name"]][1:]]}) for cell in ("inf", None))
        assert (model.predict_proba(odd, quiet=True) == model.predict_proba(blank, quiet=True)).all()


def test_tables_are_compared_without_a_target(random, tmp_path):
    table = pd.DataFrame({"x": random.normal(size=300), "z": random.normal(size=300), "y": np.arange(300) % 2})
    moved = table.assign(x=table.x + 1).drop(columns="y")
    named = [own.assign(name=[f"n{row}" for row in range(300)]) for own in (table, moved)]
    for a, b, keywords in [
        (table, moved, {}),
        (table, moved, {"target": "y"}),
        (table, moved, {"no_target": True}),
        (*named, {}),
    ]:
        found = metakin.compare(a, b, quiet=True, **keywords)
        assert [(own.column, own.alarm) for own in found.drift] == [("x", True), ("z", False)]
    table.to_csv(tmp_path / "a.csv", index=False)
    assert as_json("compare", tmp_path / "a.csv", tmp_path / "a.csv", "--no-target")["dissimilarity"] is None


@pytest.mark.parametrize("later, alarm", [(14, False), (60, True)])
def test_a_rare_class_that_multiplies_raises_an_alarm(later, alarm, random):
    a, b = (pd.DataFrame({"x": random.normal(size=4000), "y": np.arange(4000) < rare}) for rare in (10, later))
    assert [own.alarm for own in metakin.compare(a, b, quiet=True).drift if own.is_target] == [alarm]
