"""Folds of the user's own, from a scikit-learn splitter."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._frames import Column, Frame
from .errors import InputError, UsageError


def cells_of(frame: Frame, key: Any) -> Any:
    """The cells of the column with this label, or else at this position."""
    if str(key) in frame.labels:
        return frame.cells(frame.labels.index(str(key)))
    if isinstance(key, int) and 0 <= key < len(frame.names):
        return frame.cells(key)
    raise InputError(f"no column is named '{key}'")


def _positions(rows: Any) -> NDArray[np.uintp]:
    array = np.asarray(rows)
    if array.dtype.kind == "b":
        array = np.flatnonzero(array)
    if array.ndim != 1 or (array.size and (array.dtype.kind not in "iu" or array.min() < 0)):
        raise UsageError("cv must give pairs of the positions, from 0, of the training rows and of the test rows")
    return array.astype(np.uintp)


def splits_of(cv: Any, data: Any, y: Any, target: Any, groups: Any) -> list[list[NDArray[np.uintp]]]:
    """The training and the test rows of each fold. `cv` is what scikit-learn takes: a splitter, pairs or a number."""
    if hasattr(cv, "split") or isinstance(cv, int | np.integer):
        if isinstance(data, str | os.PathLike):
            raise UsageError("a splitter needs the table in memory; for a file, name a column of folds with fold_by=")
        frame = Frame(data)
        if y is None:
            y = frame.cells(len(frame.names) - 1) if target is None else cells_of(frame, target)
        y = y.values.astype(int) if isinstance(y, Column) else np.asarray(y)
        if isinstance(groups, str | int):
            groups = cells_of(frame, groups)
        if not hasattr(cv, "split"):
            from sklearn.model_selection import check_cv

            cv = check_cv(int(cv), y, classifier=y.dtype.kind != "f")
        table = data if hasattr(data, "shape") else np.zeros((len(y), 1))
        cv = cv.split(table, y, None if groups is None else np.asarray(groups))
    try:
        splits = [[_positions(train), _positions(test)] for train, test in cv]
    except (TypeError, ValueError) as error:
        raise UsageError(f"cv gives no folds: {error}") from error
    if not splits:
        raise UsageError("cv gives no folds")
    return splits
