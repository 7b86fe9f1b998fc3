"""A function or a scikit-learn scorer as the measure by which a model's members are chosen."""

import inspect
import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._folds import cells_of
from ._frames import Frame, cell_at

# A function whose second parameter has one of these names, as scikit-learn's metrics do, gets probabilities.
_OF_PROBABILITIES = ("y_score", "y_proba", "y_prob")

Numbers = NDArray[np.float64]


def _stand_in(classes: NDArray[Any] | None, predicted: NDArray[Any], probabilities: Numbers | None) -> Any:
    """An estimator that gives these predictions, whatever it is asked about."""
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

    members: dict[str, Any] = {"predict": lambda self, X: predicted}
    if classes is not None:
        members |= {"classes_": classes, "predict_proba": lambda self, X: probabilities}
    # A scorer tells the methods apart by their names.
    for name in members.keys() - {"classes_"}:
        members[name].__name__ = name
    return type("Predictions", (RegressorMixin if classes is None else ClassifierMixin, BaseEstimator), members)()


def _rows_of(data: Any, rows: NDArray[np.uintp]) -> Any:
    """These rows of a table in memory, for a scorer that reads them; or else their positions."""
    if hasattr(data, "iloc"):
        return data.iloc[rows]
    return data[rows] if isinstance(data, np.ndarray) or hasattr(data, "to_series") else rows[:, None]


class OwnMeasure:
    """A metric ``f(y_true, y_pred)`` or a scorer ``f(estimator, X, y_true)``, for the extension module to call.

    `labels` are the classes, if `y` holds positions in them.
    """

    def __init__(self, function: Callable[..., Any], labels: Sequence[Any] | None = None) -> None:
        self.function, self.labels, self.data, self.y = function, labels, None, None
        parameters = inspect.signature(function).parameters
        needed = [own for own in parameters.values() if own.default is own.empty and own.kind < own.VAR_POSITIONAL]
        self.is_scorer, self.takes_weights = len(needed) == 3, "sample_weight" in parameters
        self.takes_probabilities = any(name in _OF_PROBABILITIES for name in list(parameters)[1:2])
        self.name = str(getattr(function, "__name__", repr(function)))[:80]
        self._classes: NDArray[Any] | None = None

    def _typed(self, target: str, classes: list[tuple[str, int]]) -> NDArray[Any]:
        """The classes as the user's table has them."""
        if self.labels is not None:
            return np.array([self.labels[int(name)] for name, _ in classes])
        if isinstance(self.data, str | os.PathLike):
            names = [name for name, _ in classes]
            return np.array(names, int if all(name.lstrip("-").isdigit() for name in names) else str)
        cells = cells_of(Frame(self.data), target) if self.y is None else self.y
        return np.array([cell_at(cells, row) for _, row in classes])

    def __call__(
        self,
        about: tuple[str, list[tuple[str, int]], NDArray[np.uintp]],
        truth: NDArray[Any],
        predicted: NDArray[Any],
        probabilities: Numbers | None,
        weights: Numbers | None,
    ) -> float:
        (target, names, rows), classes = about, None
        if probabilities is not None:
            if self._classes is None:
                self._classes = self._typed(target, names)
            truth, predicted = self._classes[truth.astype(int)], self._classes[predicted.astype(int)]
            order = np.argsort(self._classes)
            classes, probabilities = self._classes[order], probabilities[:, order]
        weighted = {"sample_weight": weights} if weights is not None and self.takes_weights else {}
        if self.is_scorer:
            estimator = _stand_in(classes, predicted, probabilities)
            return float(self.function(estimator, _rows_of(self.data, rows), truth, **weighted))
        if self.takes_probabilities and probabilities is not None:
            predicted = probabilities[:, 1] if probabilities.shape[1] == 2 else probabilities
        return float(self.function(truth, predicted, **weighted))
