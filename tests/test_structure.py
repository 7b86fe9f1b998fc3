"""Groups, an order, weights and copies, from the flags to the folds."""

import numpy as np
import pandas as pd
import pytest
from command import as_json, as_rows, refusal, run


@pytest.fixture
def visits():
    """Eight visits by each of 100 patients, whose labels nothing foretells."""
    rng, patient = np.random.default_rng(0), np.arange(800) % 100
    x = rng.normal(size=(100, 4))[patient] + 0.05 * rng.normal(size=(800, 4))
    day = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 200, 800), "D")
    table = (
        pd.DataFrame(x).add_prefix("x").assign(patient=[f"{number}a" if number == 7 else number for number in patient])
    )
    return table.assign(day=day, y=rng.choice(["ill", "well"], 100)[patient], w=rng.integers(1, 9, 800))


def saved(table, folder):
    table.to_csv(folder / "table.csv", index=False)
    return [folder / "table.csv", "--target", "y"]


def with_folds(table, folder, *flags):
    rows = pd.DataFrame(as_rows("benchmark", *saved(table, folder), "--learners=lda", "--predictions", *flags))
    return table.iloc[rows.row.astype(int) - 1].assign(fold=rows.fold.to_numpy(), repeat=rows.repeat.to_numpy())


def test_a_sample_and_its_folds_keep_groups_whole(visits, tmp_path):
    rows = with_folds(visits, tmp_path, "--group-by=patient", "--max-rows=200").groupby(["repeat", "patient"]).fold
    assert (set(rows.size()), set(rows.nunique()), len(rows)) == ({8}, {1}, 2 * 25)


def test_ordered_folds_are_stretches_of_the_later_half(visits, tmp_path):
    rows = with_folds(visits.drop(columns="patient"), tmp_path, "--order-by=day")
    days = rows.groupby("fold").day.agg(["min", "max"])
    assert (days["max"].to_numpy()[1:] < days["min"].to_numpy()[:-1]).all()
    assert len(rows) == (visits.day >= days["min"].min()).sum() == pytest.approx(400, abs=10)


def test_an_order_does_not_end_the_search_for_groups(visits, tmp_path):
    said = as_json("benchmark", *saved(visits, tmp_path), "--learners=lda", "--order-by=day")
    assert said["estimate_for"] == "later-rows-of-unseen-groups"


def test_copies_share_a_fold(visits, tmp_path):
    rows = with_folds(pd.concat([visits[:100]] * 3), tmp_path)
    assert set(rows.groupby(["repeat", "x0"]).fold.nunique()) == {1}


@pytest.mark.parametrize("command", ["recommend", "recommend --race", "fit", "benchmark"])
def test_groups_are_pointed_out_even_if_ignored_and_then_count_for_nothing(command, visits, tmp_path):
    flags = [*command.split(), *saved(visits, tmp_path), "--quiet", "--ignore=patient"]
    flags += ["--output", tmp_path / "m"] if command == "fit" else []
    assert any("--group-by 'patient'" in warning for warning in as_json(*flags)["warnings"])
    said = as_json(*flags, "--group-by=patient")
    first = said.get("ranking", said.get("results", [said]))[0]
    assert first.get("expected_score", first.get("mean")) < 0.65
    assert not any("--group-by" in warning for warning in said["warnings"])


@pytest.mark.parametrize(
    "flags", [["--group-by=patient", "--weight-by=w"], ["--order-by=day"], ["--group-by=patient", "--order-by=day"]]
)
def test_every_command_takes_them(flags, visits, tmp_path):
    table = saved(visits[:300], tmp_path)
    used = {column["name"] for column in as_json("inspect", *table, *flags)["columns"]}
    assert set(visits) - used - {"y"} == {flag.partition("=")[2] for flag in flags} - {"day"}
    run("report", *table, *flags, "--output", tmp_path / "page.html")
    plain, given = (as_json("describe", *table, "--features=one_nn", *own)["features"] for own in ([], flags))
    assert given["one_nn.mean"] < plain["one_nn.mean"] - 0.1 or "--group-by=patient" not in flags
    learn = ["learn", tmp_path, *table[1:], "--portfolio=paper", "--repeats=1", "--knowledge", tmp_path / "k"]
    (tmp_path / "page.html").unlink()
    assert as_json(*learn)["computed"] == as_json(*learn, *flags)["computed"] > as_json(*learn, *flags)["computed"]


def test_three_groups_are_enough_for_advice_and_a_model(visits, tmp_path):
    flags = [*saved(visits.assign(site=np.arange(800) % 3), tmp_path), "--group-by=site"]
    assert as_json("fit", *flags, "--output", tmp_path / "m")["race"][0]["folds"] % 3 == 0
    assert "pass --folds 3" in refusal("benchmark", *flags)


@pytest.mark.parametrize(
    ("flag", "change", "words"),
    [
        ("--weight-by=w", {"w": [1, -2] * 400}, "line 3 has -2"),
        ("--weight-by=w", {"w": [1, 1, None, 1] * 200}, "line 4 has none"),
        ("--weight-by=w", {"w": 0}, "all are 0"),
        ("--order-by=w", {"w": ["early", "late"] * 400}, "such as 'early'"),
        ("--group-by=w", {"w": 5}, "two different values"),
        ("--group-by=y", {}, "both the target and --group-by"),
        ("--order-by=days", {}, "did you mean 'day'"),
    ],
)
def test_a_column_that_cannot_serve_is_refused_with_its_place(flag, change, words, visits, tmp_path):
    assert words in refusal("recommend", *saved(visits.assign(**change), tmp_path), flag)


def test_rows_of_no_weight_are_left_out_and_the_weights_are_never_the_default_target(visits, tmp_path):
    found = as_json("inspect", saved(visits.assign(w=visits.w - 1), tmp_path)[0], "--weight-by=w")
    assert (found["target"], found["rows"]) == ("y", (visits.w > 1).sum())
