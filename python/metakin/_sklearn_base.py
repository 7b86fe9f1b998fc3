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
from ._frames import Column, Frame, is_frame
from ._pipeline import position_of
from .errors import InputError, ModelWarning

# Below this, no learner can be told from another.
MIN_ROWS = 10

_READING = "ignore keep categorical numeric text missing not_missing impute decimal dates".split()  # noqa: SIM905


class Estimator(BaseEstimator):  # type: ignore[misc]
    # A pickled estimator may lack these parameters.
    independent_rows = keep_rows = False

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
        """A data frame keeps its types and names, by which its columns are found. Anything else becomes an array."""
        if not is_frame(X):
            dtype = object if isinstance(X, list) else None
            return validate_data(
                self, X, reset=reset, accept_sparse=["csc", "csr"], dtype=dtype, ensure_all_finite=False
            )
        if reset:
            frame = Frame(X)
            self.n_features_in_ = len(frame.names)
            self.__dict__.pop("feature_names_in_", None)
            if frame.has_names and not frame.has_odd_labels:
                self.feature_names_in_ = np.array(frame.written, object)
        return X

    def _table(self, X: Any, y: NDArray[Any]) -> Any:
        X = self._checked(X.collect() if hasattr(X, "collect") else X, reset=True)
        if not isinstance(X, Mapping):
            check_consistent_length(X, y)
        return X

    def _keywords(self, *cells: Any) -> dict[str, Any]:
        """`cells` are the rows' groups, order and weights. Where they are None, the parameters may name a column."""
        state = self.random_state
        keywords = {
            name: getattr(self, name) for name in [*_READING, "measure", "knowledge", "portfolio", "independent_rows"]
        }
        keywords["seed"] = int(state.randint(2**31) if isinstance(state, np.random.RandomState) else state or 0)
        keywords |= {name: getattr(self, name) if own is None else own for name, own in zip(ROLES, cells, strict=True)}
        return keywords | {"threads": self._threads(), "quiet": True}

    def _of_model(self, n_rows: int) -> dict[str, Any]:
        """The further keywords of `metakin.fit`."""
        if n_rows < MIN_ROWS:
            raise InputError(f"too few rows: n_samples={n_rows}, and a model needs at least {MIN_ROWS}")
        return {name: getattr(self, name) for name in ("learner", "effort", "time_limit", "keep_rows")}

    def _threads(self) -> int | None:
        return int(self.n_jobs) if self.n_jobs and self.n_jobs > 0 else None


class Classifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    def _start(self, X: Any, y: Any, *cells: Any) -> tuple[Any, NDArray[np.intp], dict[str, Any]]:
        """Sets `classes_`. Returns the table, each row's position among the classes, and the keywords of the work."""
        y = validate_data(self, y=y)
        X = self._table(X, y)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        keywords = self._keywords(*cells) | {"case_sensitive": self.case_sensitive}
        keywords["positive"] = None if self.positive is None else position_of(self.positive, self.classes_)
        labels = Column("y", "category", codes.astype(float), [str(code) for code in range(len(self.classes_))])
        return X, codes, keywords | {"y": labels, "max_classes": max(len(self.classes_), 2)}
