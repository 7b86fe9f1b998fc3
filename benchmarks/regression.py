"""Models of regression beside default CatBoost, on every fourth table. The policy learned none of their families."""

from pathlib import Path

import pandas as pd
from corpus import corpus
from quality import EFFORTS, measure
from unseen import NumericTrial

SYSTEMS = ["catboost", "lightgbm", "xgboost", *EFFORTS]


def run(scratch: Path) -> None:
    folder, entries = corpus("METAKIN_REGRESSION")
    results = measure(scratch, folder, entries[::4], SYSTEMS, NumericTrial)
    rmse, times = (results[figure].div(results[figure]["catboost"], axis=0) for figure in ("rmse", "cpu_seconds"))
    standings = {
        "won": (rmse < 1).mean(),
        "median RMSE": rmse.median(),
        "mean RMSE": rmse.mean(),
        "standard error": rmse.sem(),
        "worst RMSE": rmse.max(),
        "median CPU time": times.median(),
    }
    print(f"On {len(results)} tables, beside CatBoost's median {results['cpu_seconds']['catboost'].median():.1f} s:")
    print(pd.DataFrame(standings).drop("catboost").round(3).to_string())
    is_tall = [int(entry["rows"]) >= 1000 for entry in entries[::4]]
    for system in EFFORTS:
        own = results.xs(system, axis=1, level="system")
        print(
            f"{system}: rows' intervals cover {own.covered.mean():.1%} ± {own.covered.sem():.1%}, and 70 to 90% on",
            f"{own.covered[is_tall].between(0.7, 0.9).sum()} of the {sum(is_tall)} tables of 1,000 rows or more;",
            f"the median RMSE is {(own.rmse / own.expected_score).median():.3f} of the estimate",
        )
