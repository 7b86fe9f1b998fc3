"""Classes or a quantity, and which large targets are learned."""

import metakin
import numpy as np
import pandas as pd
import pytest

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(900, 3))).add_prefix("x")
LEVEL = np.clip((10 + 4 * X.x0).round(), 0, 19).astype(int)
DAYS = pd.Timestamp("2024-03-01") + pd.to_timedelta(3 * LEVEL, "D")


@pytest.mark.parametrize(
    ("y", "task"),
    [
        (40 + 2 * LEVEL + rng.integers(0, 2, 900), "regression"),
        (LEVEL, "regression"),
        (LEVEL * 5 + 4.99, "regression"),
        (np.where(X.x0 > 0.8, np.exp(5 + X.x1).round(2), 0), "regression"),
        (DAYS, "regression"),
        (DAYS.dt.strftime("%Y-%m-%d"), "regression"),
        (rng.permutation(20)[LEVEL], "classification"),
        (LEVEL // 4, "classification"),
        (LEVEL.astype("category"), "classification"),
    ],
    ids=["ages", "counts", "prices", "mostly zero", "dates", "dates as text", "codes", "few", "declared"],
)
def test_the_values_and_the_features_tell_the_task(y, task):
    assert metakin.inspect(X.assign(y=y), quiet=True).task == task


def test_in_real_doubt_it_asks_and_a_measure_settles_it():
    table = X.assign(y=rng.permutation(900) % 30)
    with pytest.raises(metakin.InputError, match="--task classification or --task regression"):
        metakin.inspect(table)
    for measure, task in ("mae", "regression"), ("f1", "classification"):
        assert metakin.fit(table, measure=measure, learner="knn", quiet=True).task == task


def test_large_targets_are_learned_if_they_have_a_cause_and_clipped_if_not():
    is_fleet, worth = np.arange(900) % 40 == 0, 100 * np.exp(0.2 * X.x0)
    orders = X.assign(buyer=np.where(is_fleet, "fleet", "private"), y=np.where(is_fleet, 500 * worth, worth))
    model = metakin.fit(orders, effort="quick", quiet=True)
    assert model.predict(orders[is_fleet]).mean() == pytest.approx(orders.y[is_fleet].mean(), rel=0.15)
    coded = metakin.fit(X.assign(y=np.where(is_fleet, 999_999, worth)), effort="quick", quiet=True)
    assert coded.predict(X).max() < 300 and any("far beyond the rest" in warning for warning in coded.warnings)
