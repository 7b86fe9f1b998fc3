"""With no flag, the estimate is what new rows give, on tables whose truth is known."""

import metakin
import numpy as np
import pandas as pd
import pytest
from command import as_json, as_rows, run
from exported import errors
from scipy.stats import norm

rng = np.random.default_rng(0)


def fit(table, **keywords):
    return metakin.fit(table, target="y", quiet=True, **{"effort": "quick"} | keywords)


def rmse(model, rows):
    return np.sqrt(np.mean((model.predict(rows, quiet=True) - rows.y) ** 2))


def line(rows, seed):
    """The noise has a deviation of 1, and the level of `kind` shifts the target by its number."""
    own = np.random.default_rng(seed)
    table = pd.DataFrame({"x": own.normal(size=rows), "kind": own.integers(0, 3, rows)})
    return table.assign(y=table.x + table.kind - 1 + own.normal(size=rows), kind="k" + table.kind.astype(str))


def test_a_tall_regression_gets_its_estimate_and_intervals_from_a_holdout():
    model, new = fit(line(60_000, 0)), line(20_000, 1)
    assert "measured the model on 6000 others" in model.notes[-1]
    assert model.expected_score == pytest.approx(1, abs=0.03)
    low, high = model.predict_range(new).T
    assert new.y.between(low, high).mean() == pytest.approx(0.8, abs=0.02)


def test_no_tall_table_is_expected_to_score_more_than_the_truth_allows():
    table = line(100_000, 2)
    best = norm.cdf(np.abs(table.x + table.kind.str[1].astype(int) - 1)).mean()
    table["y"] = table.y > 0
    for said in fit(table), metakin.recommend(table, target="y", quiet=True).ranking[0]:
        assert said.expected_score == pytest.approx(best, abs=0.015)


def visits(first, count, times=6):
    """Half the variance of a patient's target is in `x`, and the rest is the patient's own."""
    own = np.random.default_rng(first)
    x, effect = own.normal(size=(2, count))
    table = pd.DataFrame({"patient": first + np.arange(count), "x": x, "y": x + effect}).loc[
        np.arange(count).repeat(times)
    ]
    table[["x", "y"]] += 0.05 * np.random.default_rng(times).normal(size=(len(table), 2))
    return table.reset_index(drop=True)


@pytest.mark.parametrize(
    "written", [lambda id: id, "P{}".format, lambda id: f"{id}A" if id % 9 == 0 else str(id)], ids=["1", "P1", "1A"]
)
def test_one_model_serves_known_and_unseen_patients(written, tmp_path):
    train, known, unseen = (
        own.assign(patient=own.patient.map(written))
        for own in (visits(1000, 200), visits(1000, 200, 1), visits(5000, 900, 1))
    )
    model = fit(train)
    assert model.estimate_for == "unseen-groups" and "--group-by 'patient'" in model.warnings[0]
    assert model.expected_score == pytest.approx(1, abs=0.15) == rmse(model, unseen)
    assert rmse(model, known) == rmse(fit(train, independent_rows=True), known) < 0.75
    assert model.like_training_rows.expected_score < 0.75
    low, high = model.predict_range(unseen, quiet=True).T
    assert unseen.y.between(low, high).mean() == pytest.approx(0.8, abs=0.08)
    both = pd.concat([known[:40], unseen[:40]])
    model.save(tmp_path / "model")
    assert np.array_equal(metakin.load(tmp_path / "model").predict(both, quiet=True), model.predict(both, quiet=True))
    assert errors(model, both).max() < 1e-4


def test_the_first_line_is_for_unseen_groups_and_the_second_for_rows_like_these(tmp_path):
    visits(1000, 100).to_csv(tmp_path / "table.csv", index=False)
    command = ["fit", tmp_path / "table.csv", "--effort=quick", "--output", tmp_path / "model"]
    first, second = run(*command).stdout.splitlines()[2:4]
    assert "on unseen groups" in first and second.startswith("On rows like the training rows")
    assert set(as_json(*command)["like_training_rows"]) == {"expected_score", "low", "high"}
    assert "like_training_rows.low" in as_rows(*command)[0]
    plain = as_json(*command, "--independent-rows")
    assert "like_training_rows" not in plain and plain["warnings"] == []
    assert "--group-by" in run(*command, "--independent-rows", "--group-by=patient", status=2).stderr
    advice = as_json("recommend", tmp_path / "table.csv")
    assert advice["ranking"][0]["expected_score"] > 0.8 and advice["estimate_for"] == "unseen-groups"


def test_groups_that_are_no_feature_still_give_the_estimate():
    train, unseen = (
        own.assign(z=np.sin(own.patient) + rng.normal(0, 0.01, len(own)))
        for own in (visits(1000, 200), visits(5000, 900, 1))
    )
    model = fit(train, ignore="patient")
    assert model.estimate_for == "unseen-groups"
    assert model.expected_score == pytest.approx(rmse(model, unseen), rel=0.2)
    assert model.like_training_rows.expected_score < 0.85 * model.expected_score


@pytest.mark.parametrize("name", ["shop {}".format, int], ids=["named", "numbered"])
def test_shops_over_time_are_predicted_from_their_recent_rows(name):
    shops, weeks, own = 30, 100, np.random.default_rng(1)
    level = own.normal(500, 150, shops) + own.normal(0, 8, (weeks, shops)).cumsum(axis=0)
    table = pd.DataFrame(
        {
            "shop": np.tile([name(shop) for shop in range(shops)], weeks),
            "date": pd.date_range("2023-01-02", periods=weeks, freq="7D").repeat(shops),
            "y": level.ravel() + own.normal(0, 10, weeks * shops),
        }
    )
    past, later = table[: -5 * shops], table[-5 * shops :]
    model = fit(past, effort="normal")
    rule = np.sqrt(np.mean((later.shop.map(past[-4 * shops :].groupby("shop").y.mean()) - later.y) ** 2))
    assert model.estimate_for == "later-rows-of-same-groups" and "--group-by" not in model.warnings[0]
    assert rmse(model, later) < 1.15 * rule and model.baseline == pytest.approx(rule, rel=0.35)
    rows = pd.concat([past[:20], later[:20], later[:5].assign(shop=name(99))])
    assert errors(model, rows).max() < 1e-4


def test_a_booster_learns_from_the_newest_rows():
    day, x = np.arange(5000), rng.normal(size=5000)
    table = pd.DataFrame({"day": day, "x": x, "is_new": (day >= 4650) & (day % 3 > 0)})
    model = fit(table.assign(y=(x > 0) != table.is_new), order_by="day", learner="boosting")
    new = table[-300:].assign(day=5000, is_new=True)
    assert np.mean(model.predict(new, quiet=True) == (new.x < 0)) > 0.9


def test_counts_act_as_their_rows():
    cells = pd.DataFrame({"area": list("aabbccdd"), "channel": ["web", "shop"] * 4})
    yes = np.array([20, 60, 100, 140, 180, 30, 170, 90])
    counts = pd.concat([cells.assign(n=yes, y="yes"), cells.assign(n=200 - yes, y="no")])
    assert fit(counts, weight_by="n").predict_proba(cells)[:, 1] == pytest.approx(yes / 200, abs=0.06)
