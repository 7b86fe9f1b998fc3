"""A loaded model in Python beside scikit-learn's of the same size: one row, and a million, on one thread."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import metakin
import numpy as np
import pandas as pd
from harness import write_table
from threadpoolctl import threadpool_limits

# Up to this many rows, neither side's boosting stops early, so both have 100 trees of 31 leaves.
TRAINING_ROWS = 10_000


def seconds(work: Callable[[], object], repeats: int) -> float:
    """The median of some runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def loaded(folder: Path, table: pd.DataFrame, labels: "pd.Series[int]", learner: str) -> metakin.Model:
    metakin.fit(table, labels, learner=learner, output=folder / "model.metakin", quiet=True)
    return metakin.load(folder / "model.metakin")


def run(folder: Path) -> None:
    table = pd.read_csv(write_table(folder, 1_000_000, 20))
    labels, rows = table.pop("class")[:TRAINING_ROWS], np.ascontiguousarray(table.to_numpy())
    advice = metakin.recommend(table[:TRAINING_ROWS], labels, selector="average", quiet=True)
    for learner in "random_forest", "extra_trees", "gradient_boosting":
        ours = loaded(folder, table[:TRAINING_ROWS], labels, learner)
        theirs = advice.estimator(learner)[-1].fit(rows[:TRAINING_ROWS], labels)
        with threadpool_limits(1):
            own, peer = (
                seconds(partial(ours.predict_proba, rows, threads=1), 3),
                seconds(partial(theirs.predict_proba, rows), 3),
            )
        print(f"{learner}, 1,000,000 × 20: {own:.2f} s; scikit-learn: {peer:.2f} s, {peer / own:.2f}× our time")

    mixed = table[:TRAINING_ROWS].assign(
        **{f"x{column}": np.where(table[f"x{column}"][:TRAINING_ROWS] > 0, "high", "low") for column in range(5)}
    )
    for ranked in advice.ranking:
        ours, theirs = loaded(folder, mixed, labels, ranked.learner), advice.estimator(ranked.learner)[-1]
        theirs.fit(rows[:TRAINING_ROWS], labels)
        own, peer = seconds(partial(ours.predict, mixed[:1]), 500), seconds(partial(theirs.predict, rows[:1]), 50)
        print(
            f"{ranked.learner}, one raw row of a frame: {1e3 * own:.2f} ms; "
            f"scikit-learn, one row of numbers: {1e3 * peer:.2f} ms"
        )
    for title, named in ("one booster", "boosting"), ("a default blend", None):
        ours, record = metakin.fit(mixed, labels, learner=named, quiet=True), mixed.iloc[0].to_dict()
        ours.save(folder / "model.metakin")
        own, cost = (
            seconds(partial(ours.predict, record), 2000),
            vars(metakin.inspect(folder / "model.metakin"))["cost"],
        )
        print(f"{title}, one record: {1e6 * own:.0f} µs from Python, {1e6 * cost.seconds_for_a_row:.0f} µs in Rust")
