"""The user's own estimators, as candidates of a benchmark or a race."""

import inspect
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


def probabilities_of(estimator: Any, X: Any) -> NDArray[np.float64] | None:
    """A fitted estimator's probabilities. If it has only scores, they are the uncalibrated softmax of those."""
    if hasattr(estimator, "predict_proba"):
        return np.asarray(estimator.predict_proba(X), float)
    if not hasattr(estimator, "decision_function"):
        return None
    scores = np.asarray(estimator.decision_function(X), float)
    scores = np.column_stack([np.zeros_like(scores), scores]) if scores.ndim == 1 else scores
    shares = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(shares / shares.sum(axis=1, keepdims=True))


def _fit(estimator: Any, train: NDArray[Any], labels: NDArray[Any], weights: NDArray[Any] | None) -> None:
    """An estimator that takes no weights gets each row about as often as its weight says, and a row of each class."""
    if weights is None:
        estimator.fit(train, labels)
    elif "sample_weight" in inspect.signature(estimator.fit).parameters:
        estimator.fit(train, labels, sample_weight=weights.astype(float))
    else:
        times, classes = np.zeros(len(labels), int), labels if labels.dtype.kind == "i" else np.zeros(len(labels))
        for label in np.unique(classes):
            times[classes == label] = np.diff(np.ceil(np.cumsum(weights[classes == label], dtype=float)), prepend=0)
        estimator.fit(train.repeat(times, axis=0), labels.repeat(times))


class Own:
    """Fits a copy of an estimator on one fold. It gives the test rows' labels, their probabilities if they are wanted
    and it has any, and the seconds that fitting took."""

    def __init__(self, name: str, estimator: Any) -> None:
        self.name, self.estimator = name, estimator

    def __call__(
        self,
        train: NDArray[np.float64],
        labels: NDArray[np.uint32],
        weights: NDArray[np.float32] | None,
        test: NDArray[np.float64],
        wants_probabilities: bool,
    ) -> tuple[list[int], NDArray[np.float64] | None, float]:
        with _one_at_a_time, warnings.catch_warnings(action="ignore"):
            estimator, start = unfitted(self.estimator), time.perf_counter()
            _fit(estimator, train, labels.astype(np.int64), weights)
            seconds = time.perf_counter() - start
            predicted = np.ravel(estimator.predict(test)).astype(np.uint32).tolist()
            probabilities = probabilities_of(estimator, test) if wants_probabilities else None
            # Some estimators that predict well give NaN for probabilities. Their classes are then taken as certain.
            is_usable = probabilities is not None and probabilities.ndim == 2 and np.isfinite(probabilities).all()
            return predicted, probabilities if is_usable else None, seconds

    def regress(
        self,
        train: NDArray[np.float64],
        numbers: NDArray[np.float64],
        weights: NDArray[np.float32] | None,
        test: NDArray[np.float64],
    ) -> tuple[list[float], float]:
        """The same for a regression: the test rows' predictions, and the seconds."""
        with _one_at_a_time, warnings.catch_warnings(action="ignore"):
            estimator, start = unfitted(self.estimator), time.perf_counter()
            _fit(estimator, train, numbers, weights)
            seconds = time.perf_counter() - start
            return np.ravel(estimator.predict(test)).astype(float).tolist(), seconds


def candidates(estimators: Mapping[str, Any]) -> list[Own]:
    return [Own(name, estimator) for name, estimator in estimators.items()]
