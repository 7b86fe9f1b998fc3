"""Learners with settings, and what the encoders make of real columns."""

import io

import numpy as np
import pandas as pd
import pytest
from command import PENGUINS, as_json, run

RICH = ["boosting", "logistic_regression:encoding=robust"]


def expected_and_found(table, folder, *flags):
    """The accuracy that a model of the first half expects, and that which it has on the second."""
    half = len(table) // 2
    table[:half].to_csv(folder / "old.csv", index=False)
    said = as_json("fit", folder / "old.csv", "--target=y", "--output", folder / "model", *flags)
    done = run("predict", folder / "model", "-", input=table[half:].drop(columns="y").to_csv(index=False))
    found = (pd.read_csv(io.StringIO(done.stdout)).prediction == table.y[half:].to_numpy()).mean()
    return said["expected_score"], found


def test_settings_are_taken_in_any_spelling_and_change_the_result():
    listed = "knn, knn:k=40,encoding=rich, boosting:trees=20.0"
    results = {own["learner"]: own["mean"] for own in as_json("benchmark", *PENGUINS, "--learners", listed)["results"]}
    assert set(results) == {"knn", "knn:k=40:encoding=rich", "boosting:trees=20"}
    assert results["knn"] != results["knn:k=40:encoding=rich"]


def test_a_bad_setting_is_refused_with_its_range(tmp_path):
    for command in ["benchmark", "--learners"], ["fit", "--output", tmp_path / "model", "--learner"]:
        assert "a whole number from 2 to 256" in run(*command, "boosting:leaves=1", *PENGUINS, status=2).stderr


@pytest.mark.parametrize("learner", RICH)
def test_codes_with_leading_zeros_are_levels_and_all_of_them_count(learner, tmp_path):
    rng = np.random.default_rng(0)
    code = rng.integers(0, 200, 4000)
    table = pd.DataFrame({"postcode": [f"{7 * own:05}" for own in code], "noise": rng.normal(size=4000)})
    table["y"] = (rng.random(200) < 0.5)[code] ^ (rng.random(4000) < 0.05)
    assert expected_and_found(table, tmp_path, "--learner", learner) == pytest.approx((0.95, 0.95), abs=0.025)


@pytest.mark.parametrize("learner", RICH)
def test_target_statistics_of_a_random_column_leak_nothing(learner, tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"shop": [f"s{own}" for own in rng.integers(0, 700, 4000)], "x": rng.normal(size=4000)})
    table["y"] = (table.x > 0) ^ (rng.random(4000) < 0.2)
    estimated, found = expected_and_found(table, tmp_path, "--learner", learner)
    assert estimated == pytest.approx(found, abs=0.03) and found > 0.76


@pytest.mark.parametrize("learner", RICH)
def test_a_weekday_is_learned_from_dates_that_were_never_seen(learner, tmp_path):
    days = pd.date_range("2015-01-01", periods=1600)
    table = pd.DataFrame({"day": days, "y": days.day_of_week >= 5})
    assert expected_and_found(table, tmp_path, "--learner", learner)[1] > 0.99


@pytest.mark.parametrize("learner", RICH)
def test_a_gap_is_told_from_the_typical_value(learner, tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.integers(-1, 2, 600).astype(float), "z": rng.normal(size=600)})
    table["y"] = rng.random(600) < 0.4
    assert expected_and_found(table.assign(x=table.x.mask(table.y)), tmp_path, "--learner", learner)[1] == 1


@pytest.mark.parametrize("flags", [["--effort=quick"], ["--learner=boosting", "--text=review"]])
def test_free_text_is_read_and_identifiers_are_not(flags, tmp_path):
    rng, moods = np.random.default_rng(0), {"glad": ["superb", "lovely", "fine"], "sad": ["awful", "broken", "late"]}
    labels = rng.choice(list(moods), 600)
    fillers = [[f"word{own}" for own in rng.integers(0, 80, 9)] for _ in labels]
    reviews = [" ".join(rng.permutation([*own, rng.choice(moods[y])])) for own, y in zip(fillers, labels, strict=True)]
    table = pd.DataFrame({"id": [f"r{row}" for row in range(600)], "review": reviews, "y": labels})
    assert min(expected_and_found(table, tmp_path, *flags)) > 0.95
    assert [column["name"] for column in as_json("inspect", tmp_path / "model")["columns"]] == ["review"]
    table.assign(x=rng.normal(size=600)).to_csv(tmp_path / "old.csv", index=False)
    assert "scores of its words" in run("inspect", tmp_path / "old.csv", "--target=y").stdout
