"""On tables with groups or a time: what is promised without the flag and with it, and what unseen rows then give."""

from pathlib import Path
from typing import Any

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
        keyword, figures = "order_by" if entry["time"] else "group_by", []
        variants: list[dict[str, Any]] = [{}, {keyword: column}]
        for unseen in unseen_rows(table, entry):
            plain, aware = (metakin.fit(table[~unseen], target=target, quiet=True, **own) for own in variants)
            right = [
                (model.predict(table[unseen], quiet=True) == table[target][unseen]).mean() for model in (plain, aware)
            ]
            figures.append([plain.expected_score, right[0], aware.expected_score, aware.low, aware.high, right[1]])
        alarm = f"--{keyword.replace('_', '-')} '{column}'"
        is_raised = any(alarm in warning for warning in metakin.recommend(table, target=target, quiet=True).warnings)
        results[entry["file"].partition(".")[0]] = [is_raised, *(100 * np.mean(figures, axis=0)).round(1)]
    columns = ["alarm", "promised", "unseen", "promised with the flag", "low", "high", "unseen with the flag"]
    print(pd.DataFrame.from_dict(results, orient="index", columns=columns).to_string())
