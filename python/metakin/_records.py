"""Records, which are rows with their columns' names, as columns."""

from collections.abc import Mapping
from typing import Any

import numpy as np


def _is_cell(value: Any) -> bool:
    return isinstance(value, str | bytes) or not hasattr(value, "__iter__") or getattr(value, "ndim", None) == 0


def _is_series(data: Any) -> bool:
    return hasattr(data, "iloc") and getattr(data, "ndim", None) == 1


def as_columns(data: Any) -> Any:
    """One record or a list of them, as a dict of columns. Any other table stays as it is.

    A record is a pandas Series, or a mapping of which some value is a single cell. A name that some records lack is a
    missing value in those.
    """
    if _is_series(data) or (
        isinstance(data, Mapping) and not hasattr(data, "nnz") and any(map(_is_cell, data.values()))
    ):
        data = [data]
    if not (
        isinstance(data, list | tuple) and data and all(isinstance(own, Mapping) or _is_series(own) for own in data)
    ):
        return data
    records = [own.to_dict() if _is_series(own) else own for own in data]
    names = dict.fromkeys(name for record in records for name in record)
    return {name: np.fromiter((record.get(name) for record in records), object) for name in names}
