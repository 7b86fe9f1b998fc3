"""What β and the suspicion tell in regressions of at most 5,000 rows and 100 columns."""

from pathlib import Path

import metakin
import numpy as np
import pandas as pd
from corpus import corpus
from sklearn.metrics import r2_score, roc_auc_score
from unseen import read_numbers

OPTIONS: metakin.ReadingOptions = {"task": "regression"}
SPOILED = 0.03


def out_of_fold(x: pd.DataFrame, y: np.ndarray) -> np.ndarray:
    # With a time order, the early rows would get no prediction.
    found = metakin.benchmark(
        x, y, learners="boosting", repeats=1, predictions=True, independent_rows=True, quiet=True, **OPTIONS
    )
    return np.asarray(found.to_pandas().sort_values("row")["boosting"])


def hardness(x: pd.DataFrame, y: np.ndarray) -> dict[str, float]:
    """A table's mean β and its R², and the rank correlation of its rows' β with their errors."""
    beta, predicted = metakin.hardness(x, y, quiet=True, **OPTIONS).beta, out_of_fold(x, y)
    with_errors = pd.Series(beta).corr(pd.Series(abs(y - predicted)), method="spearman")
    return {"mean β": beta.mean(), "R²": r2_score(y, predicted), "with errors": with_errors}


def detection(x: pd.DataFrame, y: np.ndarray, rng: np.random.Generator) -> dict[str, float]:
    """The AUROC of each way of finding each kind of wrong target, and the share of clean rows that are accused."""
    found = {}
    for kind, wrong in {"slipped": y * rng.choice([0.1, 10], len(y)), "swapped": rng.permutation(y)}.items():
        spoiled = np.where(rng.permutation(len(y)) < SPOILED * len(y), wrong, y)
        suspicion = metakin.hardness(x, spoiled, suspects=True, quiet=True, **OPTIONS).to_pandas()["suspicion"]
        if (is_wrong := spoiled != y).any():
            found[f"{kind}: suspicion"] = roc_auc_score(is_wrong, suspicion)
            found[f"{kind}: size of the error"] = roc_auc_score(is_wrong, abs(spoiled - out_of_fold(x, spoiled)))
            found[f"{kind}: others accused"] = np.mean(suspicion[~is_wrong] > 0.5)
    return found


def run(_: Path) -> None:
    (folder, entries), rng = corpus("METAKIN_REGRESSION"), np.random.default_rng(0)
    tables = [read_numbers(folder, one) for one in entries if int(one["rows"]) <= 5000 and int(one["columns"]) <= 100]
    hard = pd.DataFrame([hardness(*table) for table in tables])
    print(
        f"On {len(hard)} tables, mean β has a rank correlation of {hard.corr('spearman').iloc[0, 1]:.2f} with R².",
        f"Rows' β has one of {hard['with errors'].mean():.2f} ± {hard['with errors'].sem():.2f} with their errors,",
        f"negative on {(hard['with errors'] < 0).sum()}.",
    )
    print(pd.DataFrame([detection(*table, rng) for table in tables[::3]]).agg(["count", "mean", "sem"]).T.round(3))
