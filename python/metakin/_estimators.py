"""The user's own estimators, as candidates of a benchmark or a race."""

import threading
import time
import warnings
from collections.abc import Iterable, Mapping
from copy import deepcopy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import UsageError

Estimators = Mapping[str, Any] | Iterable[Any]

# Folds run on several threads, and an estimator need not be safe for that. Many use all cores by themselves.
_one_at_a_time = threading.RLock()


def named(estimators: Estimators | None) -> dict[str, Any]:
    """Estimators by name. Those of a list go by their class."""
    if estimators is None or isinstance(estimators, Mapping):
        pairs = list((estimators or {}).items())
    else:
        listed = [estimators] if hasattr(estimators, "fit") else estimators
        pairs = [(type(estimator).__name__, estimator) for estimator in listed]
    for name, estimator in pairs:
        if isinstance(estimator, type) or not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
            raise UsageError(f"estimators: '{name}' must be an instance that has fit and predict")
    if len(dict(pairs)) < len(pairs):
        raise UsageError("estimators: two are of one class, so pass a mapping that names each")
    return {str(name): estimator for name, estimator in pairs}


def unfitted(estimator: Any) -> Any:
    """A new estimator with the same settings."""
    if not hasattr(estimator, "__sklearn_clone__"):
        return deepcopy(estimator)
    return estimator.__sklearn_clone__()


class Own:
    """Fits a copy of an estimator on one fold. It gives the test rows' labels, and the seconds that fitting took."""

    def __init__(self, name: str, estimator: Any) -> None:
        self.name, self.estimator = name, estimator

    def __call__(
        self, train: NDArray[np.float64], labels: NDArray[np.uint32], test: NDArray[np.float64]
    ) -> tuple[list[int], float]:
        with _one_at_a_time, warnings.catch_warnings(action="ignore"):
            estimator, start = unfitted(self.estimator), time.perf_counter()
            estimator.fit(train, labels.astype(np.int64))
            seconds = time.perf_counter() - start
            return np.ravel(estimator.predict(test)).astype(np.uint32).tolist(), seconds


def candidates(estimators: Mapping[str, Any]) -> list[Own]:
    return [Own(name, estimator) for name, estimator in estimators.items()]
