"""On tables with groups or a time: what is estimated with no flag, and what unseen rows then give."""

from pathlib import Path

import metakin
import numpy as np
import pandas as pd
from corpus import corpus


def unseen_rows(table: pd.DataFrame, entry: dict[str, str]) -> list[np.ndarray]:
    """The last fifth in time, or each fifth of the groups."""
    if entry["time"]:
        times = table[entry["time"]].rank(method="min", pct=True).to_numpy()
        return [times > 0.8]
    groups = pd.factorize(table[entry["group"]])[0]
    fifths = np.random.default_rng(0).permutation(groups.max() + 1)[groups] % 5
    return [fifths == fifth for fifth in range(5)]


def run(_: Path) -> None:
    (folder, entries), results = corpus("METAKIN_STRUCTURED"), {}
    for entry in entries:
        table, target, column = pd.read_csv(folder / entry["file"]), entry["target"], entry["time"] or entry["group"]
        figures = []
        for unseen in unseen_rows(table, entry):
            model = metakin.fit(table[~unseen], target=target, quiet=True)
            right = (model.predict(table[unseen], quiet=True) == table[target][unseen]).mean()
            familiar = (model.like_training_rows or model).expected_score
            is_found = any(f"-by '{column}'" in warning for warning in model.warnings)
            figures.append([is_found, familiar, model.expected_score, model.low, model.high, right])
        results[entry["file"].partition(".")[0]] = (100 * np.mean(figures, axis=0)).round(1)
    columns = ["found, %", "like the training rows", "estimated", "low", "high", "unseen"]
    print(pd.DataFrame.from_dict(results, orient="index", columns=columns).to_string())
