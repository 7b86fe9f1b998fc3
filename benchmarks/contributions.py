"""The time of contributions beside LightGBM's `pred_contrib`, on the same number of trees of the same size."""

import time
from collections.abc import Callable
from pathlib import Path

import lightgbm
import metakin
import numpy as np

ROWS, NEW_ROWS, TREES, LEAVES = 10_000, 5000, 100, 31

# A model keeps the fit of each fold.
FOLDS = 5


def seconds(work: Callable[..., object], *arguments: object, **keywords: object) -> float:
    start = time.process_time()
    work(*arguments, **keywords)
    return time.process_time() - start


def run(_: Path) -> None:
    rng = np.random.default_rng(0)
    for columns in 20, 100:
        x, new = rng.normal(size=(ROWS, columns)), rng.normal(size=(NEW_ROWS, columns))
        signal = x @ rng.normal(size=columns) + 2 * x[:, 0] * x[:, 1] + rng.normal(size=ROWS)
        for kind, y in ("Regressor", signal), ("Classifier", signal > 0):
            learner = f"boosting:shape=leafwise:leaves={LEAVES}:trees={TREES}:patience=0"
            ours = metakin.fit(x, y, learner=learner, quiet=True)
            theirs = getattr(lightgbm, f"LGBM{kind}")(
                n_estimators=FOLDS * TREES, num_leaves=LEAVES, n_jobs=1, verbose=-1
            )
            peer = seconds(theirs.fit(x, y).predict, new, pred_contrib=True, num_threads=1)
            own = seconds(ours.contributions, new, threads=1, quiet=True)
            print(f"{columns} columns, {kind}: {own:.2f} s; LightGBM {peer:.2f} s, {peer / own:.1f}× our time")
