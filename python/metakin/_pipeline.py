"""The scikit-learn pipeline of a recommended learner. Importing this module needs scikit-learn."""

import ast
import importlib
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from . import _native
from ._frames import Column, Frame, word_of
from .errors import InputError, UsageError

# As in metakin's native learners: a column of more levels keeps the most frequent and pools the rest.
_LEVEL_CAP = 32


def _numbers(column: Column) -> NDArray[np.float64]:
    values = column.values if column.kind in ("number", "date") else _native.read_numbers(column._replace(kind="text"))
    return np.where(np.isfinite(values), values, np.nan)


def _levels(column: Column) -> list[str | None]:
    if column.kind in ("number", "date"):
        return [word_of(value) for value in column.values.tolist()]
    words = [word.strip() or None for word in column.words]
    return [None if np.isnan(position) else words[int(position)] for position in column.values]


class Preparer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Takes the named columns of a raw table, and prepares them as they are for metakin's native learners.

    Numbers and dates are standardised, with the mean where one is missing. Categories are one-hot encoded, and
    "missing" is a level. Other columns are passed over. An array's columns are named x0, x1, …
    """

    def __init__(self, numeric: Sequence[str] = (), categorical: Sequence[str] = ()) -> None:
        self.numeric = numeric
        self.categorical = categorical

    def _columns(self, X: Any) -> tuple[list[NDArray[np.float64]], list[list[str | None]]]:
        frame = Frame(X)
        positions = {name: index for index, name in enumerate(getattr(self, "names_", frame.names))}
        positions |= {name: index for index, name in enumerate(frame.names)}
        is_array = frame.names[:1] == ["x0"] and len(frame.names) == len(getattr(self, "names_", ()))
        for name in [*self.numeric, *self.categorical]:
            if name not in frame.names and not (is_array and name in positions):
                raise InputError(f"the table lacks the column '{name}'")
        numbers = [_numbers(frame.column(positions[name])) for name in self.numeric]
        return numbers, [_levels(frame.column(positions[name])) for name in self.categorical]

    def fit(self, X: Any, y: Any = None) -> Self:
        self.names_ = Frame(X).names
        numbers, categories = self._columns(X)
        self.means_ = [float(np.nanmean(values)) if np.isfinite(values).any() else 0.0 for values in numbers]
        spreads = [np.nan_to_num(values - mean).std() for values, mean in zip(numbers, self.means_, strict=True)]
        self.scales_ = [float(spread) or 1.0 for spread in spreads]
        counts = [Counter(levels) for levels in categories]
        self.pools_ = [len(count) > _LEVEL_CAP for count in counts]
        kept = [count.most_common(_LEVEL_CAP - pools) for count, pools in zip(counts, self.pools_, strict=True)]
        self.levels_ = [{level: slot for slot, (level, _) in enumerate(levels)} for levels in kept]
        return self

    def transform(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self)
        numbers, categories = self._columns(X)
        scaled = zip(numbers, self.means_, self.scales_, strict=True)
        blocks = [np.nan_to_num((values - mean) / scale) for values, mean, scale in scaled]
        for cells, slots, pools in zip(categories, self.levels_, self.pools_, strict=True):
            chosen = np.array([slots.get(cell, len(slots)) for cell in cells], int)
            blocks.append(chosen[:, None] == np.arange(len(slots) + pools))
        return np.column_stack(blocks).astype(float)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        names = list(self.numeric)
        for name, slots, pools in zip(self.categorical, self.levels_, self.pools_, strict=True):
            names += [f"{name}={level or '(missing)'}" for level in [*slots, *["(other)"] * pools]]
        return np.array(names, object)


def pipeline(learner: str, call: str | None, own: Mapping[str, Any], columns: Sequence[Mapping[str, str]]) -> Pipeline:
    """The pipeline of a learner, which is among `own` or is made by a `call` such as ``svm.SVC()``."""
    if learner in own:
        estimator = clone(own[learner], safe=False)
    elif call:
        parsed = ast.parse(call, mode="eval").body
        assert isinstance(parsed, ast.Call)
        module, name = ast.unparse(parsed.func).split(".")
        settings = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in parsed.keywords}
        estimator = getattr(importlib.import_module(f"sklearn.{module}"), name)(**settings)
    else:
        raise UsageError(
            f"'{learner}' is no scikit-learn estimator that metakin knows; pass portfolio={{'{learner}': …}}"
        )
    numeric, categorical = (
        [column["name"] for column in columns if column["kind"] == kind] for kind in ("numeric", "categorical")
    )
    return Pipeline([("prepare", Preparer(numeric, categorical)), ("classify", estimator)])
