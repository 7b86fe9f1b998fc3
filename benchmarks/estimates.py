"""Whether estimates come true on new rows, on draws from the large tables that they were not calibrated on."""

import logging
import warnings
from pathlib import Path
from typing import Any

import metakin
import numpy as np
import pandas as pd
from corpus import corpus
from sklearn import metrics
from unseen import read

SIZES = (200, 500, 1000, 2000)
NEW_ROWS = 10_000
DRAWS = {"accuracy": 8, "roc-auc": 4, "log-loss": 4, "balanced-accuracy": 4, "f1": 4}
Z = 1.2816


def score(measure: str, model: Any, classes: Any, positive: Any, x: pd.DataFrame, y: pd.Series) -> float:
    scored = list(classes) if positive is None else [positive]
    if measure in ("roc-auc", "log-loss"):
        chances = pd.DataFrame(model.predict_proba(x), columns=classes)
        if measure == "log-loss":
            return float(metrics.log_loss(y, chances, labels=classes))
        return float(np.mean([metrics.roc_auc_score(y == name, chances[name]) for name in scored if name in set(y)]))
    if measure == "f1":
        return float(metrics.f1_score(y, model.predict(x), labels=scored, average="macro"))
    return float(
        (metrics.accuracy_score if measure == "accuracy" else metrics.balanced_accuracy_score)(y, model.predict(x))
    )


def trials(table: pd.DataFrame, target: str, measure: str, rng: np.random.Generator) -> list[dict[str, Any]]:
    """For each draw and command: the estimate, and the score on other rows of the classes that the draw has."""
    x, y, found = table.drop(columns=target), "c" + table[target].astype(str), []
    for size in SIZES * (DRAWS[measure] // len(SIZES)):
        drawn, others = np.split(rng.permutation(len(y))[: size + NEW_ROWS], [size])
        train, others = (x.iloc[drawn], y.iloc[drawn]), others[y.iloc[others].isin(y.iloc[drawn])]
        keywords: dict[str, Any] = {"measure": measure, "independent_rows": True, "quiet": True}
        advice, model = metakin.recommend(*train, **keywords), metakin.fit(*train, **keywords)
        pipeline = advice.estimator().fit(*train)
        estimates: list[Any] = [advice.ranking[0], model]
        for command, estimate, fitted in zip(["recommend", "fit"], estimates, [pipeline, model], strict=True):
            new = score(measure, fitted, model.classes, model.positive, x.iloc[others], y.iloc[others])
            binomial = 2 * Z * np.sqrt(max(new * (1 - new), 1 / size) / size) if measure == "accuracy" else np.nan
            outcome = {"held": estimate.low <= new <= estimate.high, "too high": estimate.expected_score - new}
            found.append(
                {"measure": measure, "command": command, "width": (estimate.high - estimate.low) / binomial} | outcome
            )
    return found


def run(_: Path) -> None:
    """Every second table of the manifest, from the second. The others served to calibrate."""
    warnings.simplefilter("ignore")
    (folder, entries), rng, results = corpus("METAKIN_LARGE"), np.random.default_rng(0), []
    logging.getLogger("metakin").disabled = True
    for entry in entries[1::2]:
        table = read(folder / entry["file"])
        for measure in DRAWS:
            results += trials(table, entry["target"], measure, rng)
    summary = {"held": ["size", "mean"], "too high": ["mean", "sem"], "width": "median"}
    print(pd.DataFrame(results).groupby(["measure", "command"]).agg(summary).round(4))
