"""Models that train on a deviance or a quantile, beside default LightGBM and CatBoost with the same objective."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from corpus import corpus
from quality import measure
from sklearn.metrics import mean_pinball_loss, mean_tweedie_deviance
from unseen import NumericTrial, read_numbers

PEERS = ["lightgbm", "catboost"]
MAX_ROWS = 15_000


class LossTrial(NumericTrial):
    """A regression under one loss: its flags, each peer's settings, its score, and the targets that it is meant for."""

    flags: list[str]
    settings: dict[str, dict[str, Any]]
    loss: Callable[[Any, Any], float]
    suits: Callable[[Any], bool]

    def scores(self, system: str) -> dict[str, float]:
        if system == "metakin":
            _, rows, seconds = self._fit_and_predict(self.y, self.flags)
            predicted = rows["prediction"]
        else:
            predicted, seconds = self._theirs(system, **self.settings[system])
        return {"loss": type(self).loss(self.truth, predicted), "cpu_seconds": seconds}


def deviance(power: float, truth: Any, predicted: Any) -> float:
    return float(mean_tweedie_deviance(truth, np.maximum(predicted, 1e-30), power=power))


class Poisson(LossTrial):
    flags = ["--measure=poisson"]
    settings = {"lightgbm": {"objective": "poisson"}, "catboost": {"loss_function": "Poisson"}}
    loss = partial(deviance, 1)
    suits = staticmethod(lambda y: bool(0 <= y.min() <= 1 and np.all(y % 1 == 0) and np.median(y) < 100))


class Tweedie(LossTrial):
    flags = ["--measure=tweedie"]
    settings = {"lightgbm": {"objective": "tweedie"}, "catboost": {"loss_function": "Tweedie:variance_power=1.5"}}
    loss = partial(deviance, 1.5)
    suits = staticmethod(lambda y: bool(y.min() == 0 and np.mean(y == 0) >= 0.1))


class Quantile(LossTrial):
    flags = ["--quantile=0.9"]
    settings = {
        "lightgbm": {"objective": "quantile", "alpha": 0.9},
        "catboost": {"loss_function": "Quantile:alpha=0.9"},
    }
    loss = partial(mean_pinball_loss, alpha=0.9)
    suits = staticmethod(lambda y: True)


def run(scratch: Path) -> None:
    folder, entries = corpus("METAKIN_REGRESSION")
    for kind, among in (Poisson, entries), (Tweedie, entries), (Quantile, entries[::8]):
        own = [
            entry for entry in among if int(entry["rows"]) <= MAX_ROWS and kind.suits(read_numbers(folder, entry)[1])
        ]
        results = measure(scratch, folder, own, ["metakin", *PEERS], kind)
        ratios, times = (
            results[figure][PEERS].rdiv(results[figure]["metakin"], axis=0) for figure in ("loss", "cpu_seconds")
        )
        print(f"{kind.__name__}, on {len(own)} tables: lower than both peers on {(ratios.max(axis=1) < 1).sum()}")
        standings = {"won": (ratios < 1).mean(), "median loss": ratios.median(), "worst": ratios.max()}
        print(pd.DataFrame(standings | {"median CPU time": times.median()}).round(3).to_string())
