"""What metakin's scikit-learn estimators do with their parameters and their input."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, validate_data

from ._call import ROLES
from ._frames import Column, check_order, word_of
from ._pipeline import position_of
from ._validation import checked_table, checked_weights
from .errors import InputError, ModelWarning, UsageError

# Below this, no learner can be told from another.
MIN_ROWS = 10

_READING = "ignore keep categorical numeric text missing not_missing impute decimal dates".split()  # noqa: SIM905
_OF_MODEL = [
    *("learner", "effort", "time_limit", "keep_rows", "threshold", "miss_cost", "recall", "precision"),
    *("quantile", "exposure", "increasing", "decreasing"),
]


class Estimator(BaseEstimator):  # type: ignore[misc]
    # A pickled estimator may lack these parameters.
    independent_rows = keep_rows = False
    threshold = miss_cost = recall = precision = quantile = exposure = increasing = decreasing = fold_by = cv = None

    def __setattr__(self, name: str, value: Any) -> None:
        is_own = name.startswith("_") or name.endswith("_") or name in self._get_param_names()
        if not (is_own or callable(getattr(type(self), name, None))):
            raise AttributeError(f"{type(self).__name__} has no parameter {name!r}, so setting it would do nothing")
        super().__setattr__(name, value)

    def _warn(self, messages: Iterable[str]) -> None:
        """Raises each as a warning of the caller of `fit`."""
        for message in messages:
            warnings.warn(message, ModelWarning, stacklevel=3)

    def _keep(self, parameters: Mapping[str, Any]) -> None:
        """Stores the ``locals()`` of a constructor as they are."""
        self.__dict__.update({name: value for name, value in parameters.items() if name != "self"})

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.categorical = tags.input_tags.string = True
        return tags

    def _checked(self, X: Any, reset: bool) -> Any:
        return checked_table(self, X, reset)

    def _labels(self, X: Any, y: Any, **checks: Any) -> NDArray[Any]:
        check_order(X, y, "y")
        if np.ma.is_masked(y):
            raise InputError("y has masked values; leave their rows out")
        return np.asarray(validate_data(self, y=y, **checks))

    def _weights(self, sample_weight: Any, weight_by: Any, n_rows: int) -> Any:
        """Whichever of the two is given."""
        if sample_weight is None:
            return weight_by
        if weight_by is not None:
            raise UsageError("give the weights as sample_weight or as weight_by, not both")
        weights = checked_weights(sample_weight, n_rows)
        return sample_weight if hasattr(sample_weight, "iloc") else weights

    def _table(self, X: Any, y: NDArray[Any]) -> Any:
        X = self._checked(X.collect() if hasattr(X, "collect") else X, reset=True)
        if not isinstance(X, Mapping):
            check_consistent_length(X, y)
        return X

    def _keywords(self, *cells: Any) -> dict[str, Any]:
        """`cells` are the rows' groups, order and weights. Where they are None, the parameters may name a column."""
        state = self.random_state
        keywords = {
            name: getattr(self, name)
            for name in [*_READING, "measure", "knowledge", "portfolio", "independent_rows", "fold_by", "cv"]
        }
        keywords["seed"] = int(state.randint(2**31) if isinstance(state, np.random.RandomState) else state or 0)
        keywords |= {name: getattr(self, name) if own is None else own for name, own in zip(ROLES, cells, strict=True)}
        return keywords | {"threads": self._threads(), "quiet": True}

    def _of_model(self, n_rows: int) -> dict[str, Any]:
        """The further keywords of `metakin.fit`."""
        if n_rows < MIN_ROWS:
            raise InputError(f"too few rows: n_samples={n_rows}, and a model needs at least {MIN_ROWS}")
        return {name: getattr(self, name) for name in _OF_MODEL}

    def _threads(self) -> int | None:
        return int(self.n_jobs) if self.n_jobs and self.n_jobs > 0 else None


class Classifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    def _start(self, X: Any, y: Any, *cells: Any) -> tuple[Any, NDArray[np.intp], dict[str, Any]]:
        """Sets `classes_`. Returns the table, each row's position among the classes, and the keywords of the work.

        `cells` are `group_by`, `order_by`, `sample_weight` and `weight_by`.
        """
        y = self._labels(X, y)
        X = self._table(X, y)
        check_classification_targets(
            [word_of(label) for label in y] if y.dtype.kind == "S" or isinstance(y[0], bytes) else y
        )
        self.classes_, codes = np.unique(y, return_inverse=True)
        keywords = self._keywords(*cells[:2], self._weights(cells[2], cells[3], len(y))) | {
            "case_sensitive": self.case_sensitive
        }
        keywords["positive"] = None if self.positive is None else position_of(self.positive, self.classes_)
        labels = Column("y", "category", codes.astype(float), [str(code) for code in range(len(self.classes_))])
        return X, codes, keywords | {"y": labels, "max_classes": max(len(self.classes_), 2)}
