"""The booster beside LightGBM and XGBoost, with equal trees, leaves and bins."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Cost, metakin, peer, show, write_table

SHAPES = [(1000, 20), (100_000, 50), (1_000_000, 50)]
TREES = 100

OURS = "boosting:shape=leafwise:leaves=31:min_leaf=20:bins=255:rows=1:columns=1:l2=1:noise=0:rate=0.1:patience=0"
PEERS = {
    "lightgbm": "LGBMClassifier(num_leaves=31, max_bin=255, reg_lambda=1, verbose=-1, force_row_wise=True, **own)",
    "xgboost": "XGBClassifier(max_leaves=31, max_depth=0, grow_policy='lossguide', max_bin=255, **own)",
}

# A first fit on a few rows leaves lazy imports out of the time.
SETUP = """
import numpy as np
from {} import *
x, y = np.load(sys.argv[1] + ".x.npy"), np.load(sys.argv[1] + ".y.npy")
own = dict(n_estimators=int(sys.argv[2]), n_jobs=int(sys.argv[3]), learning_rate=0.1)
make = lambda: {}
make().set_params(n_estimators=1).fit(x[:50], np.arange(50) % 2)
"""


def less(whole: Cost, part: Cost) -> Cost:
    return replace(whole, wall=whole.wall - part.wall, cpu=whole.cpu - part.cpu)


def ours(path: Path, rows: int, threads: int, trees: int, repeats: int) -> Cost:
    """One fit on these many rows, less reading. A small table gets five fits on folds, and a fifth counts."""
    flags = ["--threads", threads]
    learner = ["--learner", f"{OURS}:trees={trees}", "--effort", "quick", "--output", path.with_suffix(".metakin")]
    cost = less(
        metakin("fit", path, *learner, *flags, repeats=repeats), metakin("inspect", path, *flags, repeats=repeats)
    )
    return cost.times(1 / 5) if rows <= 4000 else cost


def theirs(name: str, path: Path, threads: int, trees: int, repeats: int) -> Cost:
    return peer(SETUP.format(name, PEERS[name]), "make().fit(x, y)", path, trees, threads, repeats=repeats)


def run(folder: Path) -> None:
    for rows, columns in SHAPES:
        path, repeats = write_table(folder, rows * 5 // 4 if rows <= 4000 else rows, columns), 1 if rows > 1e5 else 3
        table = pd.read_csv(path, engine="pyarrow")[:rows]
        np.save(f"{path}.y.npy", table.pop("class").to_numpy())
        np.save(f"{path}.x.npy", np.ascontiguousarray(table.to_numpy()))
        systems = {"metakin": partial(ours, path, rows)} | {name: partial(theirs, name, path) for name in PEERS}
        costs = {name: system(1, TREES, repeats) for name, system in systems.items()}
        show(f"{rows:,} × {columns}, one thread", costs["metakin"], {name: costs[name] for name in PEERS}, "wall")
        if rows > 4000:
            gains = (f"{name} {costs[name].wall / run(2, TREES, repeats).wall:.2f}×" for name, run in systems.items())
            print("  two threads:", ", ".join(gains))
