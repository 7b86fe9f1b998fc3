"""Checks the input of estimators and transformers, as scikit-learn expects of them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, validate_data

from ._frames import Frame, is_frame
from .errors import InputError


def checked_table(estimator: BaseEstimator, X: Any, reset: bool) -> Any:
    """A data frame keeps its types and names, by which its columns are found. Anything else becomes an array."""
    if not is_frame(X):
        if isinstance(X, np.ma.MaskedArray):
            X = np.where(X.mask, np.array(np.nan if X.dtype.kind in "fiub" else None), X.data)
        dtype = object if isinstance(X, list) else None
        return validate_data(
            estimator, X, reset=reset, accept_sparse=["csc", "csr"], dtype=dtype, ensure_all_finite=False
        )
    if reset:
        frame = Frame(X)
        estimator.n_features_in_ = len(frame.names)
        estimator.__dict__.pop("feature_names_in_", None)
        if frame.has_names and not frame.has_odd_labels:
            estimator.feature_names_in_ = np.array(frame.written, object)
    return X


def checked_weights(given: Any, n_rows: int) -> NDArray[np.float64]:
    weights = np.full(n_rows, given, float) if np.isscalar(given) else check_array(given, ensure_2d=False, dtype=float)
    if weights.shape != (n_rows,) or (weights < 0).any() or not weights.any():
        raise InputError(f"sample_weight needs a weight for each of the {n_rows} rows: none negative, and not all zero")
    return np.asarray(weights)
