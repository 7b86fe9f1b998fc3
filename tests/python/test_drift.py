"""Drift, in `compare` and in `predict`."""

import metakin
import numpy as np
import pandas as pd
import pytest
from command import as_json, run
from scipy.stats import ks_2samp


def table(rows, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 18))).add_prefix("x")
    frame = frame.assign(colour=rng.choice(["red", "green", "blue"], rows), town=rng.zipf(1.3, rows).clip(max=500))
    return frame.assign(
        town=frame.town.map("t{}".format), y=np.where(frame.x0 + rng.normal(size=rows) > 1.5, "yes", "no")
    )


def alarms(a, b):
    found = metakin.compare(a, b, quiet=True)
    return {own.column: own for own in found.drift if own.alarm}, found.separability


@pytest.mark.parametrize("seed", range(3))
def test_half_a_deviation_in_one_column_of_twenty_is_named_first(seed, tmp_path):
    a, b = table(1000, seed), table(1000, 10 + seed)
    a.to_csv(tmp_path / "a.csv", index=False)
    b.assign(x7=b.x7 + 0.5).to_csv(tmp_path / "b.csv", index=False)
    first, *rest = as_json("compare", tmp_path / "a.csv", tmp_path / "b.csv")["drift"]
    assert (first["column"], first["alarm"]) == ("x7", True) and not any(own["alarm"] for own in rest)
    assert first["shift"] == pytest.approx(ks_2samp(a.x7, b.x7 + 0.5).statistic)


def test_each_kind_of_change_is_found_and_said():
    a, b = table(1000, 0), table(1000, 1)
    b = b.assign(colour=b.colour.replace("blue", "pink"), x1=np.nan, x2=0.0, x3=b.x3.mask(b.index < 300), x4=b.colour)
    found, separability = alarms(a, b.assign(y=b.y.mask(b.index < 100, "yes")))
    assert set(found) == {"colour", "x1", "x2", "x3", "x4", "y"} and separability.alarm
    assert (found["colour"].new_levels, found["colour"].vanished_levels) == (["pink"], ["blue"])
    assert (found["x1"].change, found["x4"].change) == ("missing 0.0% to 100.0%", "numeric to categorical")
    assert found["x3"].shift == pytest.approx(0.3) and found["y"].is_target and found["y"].change.startswith("'yes'")


def test_a_model_sees_a_change_between_columns_that_none_shows_alone():
    a, b = table(1000, 0), table(1000, 1)
    found, separability = alarms(a, b.assign(x2=b.x1))
    assert found == {} and separability.alarm
    found, separability = alarms(a, b)
    assert found == {} and not separability.alarm and separability.roc_auc == pytest.approx(0.5, abs=0.05)
    assert "drift" not in metakin.compare(a, b.add_prefix("other "), quiet=True).to_dict()


def test_predict_warns_of_a_batch_unlike_the_training_rows(tmp_path, caplog):
    model = metakin.fit(table(1000, 0), learner="lda", output=tmp_path / "model", quiet=True)
    for seed in range(1, 41):
        model.predict(table(25 * seed, seed))
    assert caplog.text.count("unlike the training rows") <= 1
    moved = table(1000, 1).assign(x7=lambda own: own.x7 + 0.5).to_csv()
    assert "unlike the training rows in 'x7' (shift 0." in run("predict", tmp_path / "model", "-", input=moved).stderr


def test_rare_levels_do_not_move_when_the_rows_are_the_same(caplog):
    a = table(1000, 0)
    a = a.assign(town=a.town.where(a.index >= 300, [f"hamlet {row}" for row in a.index]))
    assert {own.column: own.shift for own in metakin.compare(a, a, quiet=True).drift}["town"] == 0
    assert alarms(a[::2], a)[0] == {} and alarms(a[::2], a[1::2])[0] == {}
    metakin.fit(a, learner="lda", quiet=True).predict(a)
    assert "unlike the training rows" not in caplog.text


@pytest.mark.parametrize("keep_rows", [False, True])
def test_a_column_of_many_rare_levels_does_not_seem_to_move(keep_rows):
    def table(seed, first=0):
        rng = np.random.default_rng(seed)
        x, towns = rng.normal(size=1500), [f"t{own}" for own in first + rng.integers(0, 700, 1500)]
        return pd.DataFrame({"x": x, "town": towns, "y": x + rng.normal(size=1500) > 0})

    model = metakin.fit(table(0), learner="lda", keep_rows=keep_rows, quiet=True)
    same, moved = (" ".join(model.explain(own, quiet=True).warnings) for own in (table(1), table(1, first=500)))
    assert "unlike" not in same and "unlike the training rows in 'town'" in moved
