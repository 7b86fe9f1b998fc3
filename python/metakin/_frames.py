"""Arrays, sparse matrices and data frames, column by column. No library is imported that the data does not use."""

import datetime
import decimal
import numbers
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .errors import InputError

Kind = Literal["number", "date", "category", "text"]


class Column(NamedTuple):
    """Numbers, days since 1970, or positions in `words`; NaN where a cell is missing.

    The reader decides what text is, as it does for a file. A category stays one.
    """

    name: str
    kind: Kind
    values: NDArray[np.float64]
    words: list[str]


def _library(data: object) -> str:
    known = ("pandas", "polars", "pyarrow", "scipy")
    return next((name for base in type(data).__mro__ if (name := base.__module__.split(".")[0]) in known), "")


def word_of(cell: object) -> str | None:
    if isinstance(cell, bool | np.bool_):
        return str(cell).lower()
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    if isinstance(cell, float | np.floating) and float(cell).is_integer():
        return str(int(cell))
    return None if _is_missing(cell) else str(cell)


def _is_missing(cell: Any) -> bool:
    return (
        cell is None
        or type(cell).__name__ in ("NAType", "NaTType")
        or (cell != cell) is True
        or (cell != cell) is np.True_
    )


def _of_words(name: str, kind: Kind, cells: Sequence[Any]) -> Column:
    positions: dict[str, int] = {}
    words = (cell if type(cell) is str else word_of(cell) for cell in cells)
    values = [np.nan if word is None else positions.setdefault(word, len(positions)) for word in words]
    return Column(name, kind, np.array(values, float), list(positions))


def _of_array(name: str, array: NDArray[Any]) -> Column:
    if isinstance(array, np.ma.MaskedArray):
        array = np.where(array.mask, np.array(None), array.data)
    match array.dtype.kind:
        case "f" | "i" | "u":
            return Column(name, "number", array.astype(float), [])
        case "b":
            return Column(name, "category", array.astype(float), ["false", "true"])
        case "M" | "m":
            elapsed = array - np.datetime64(0, "D") if array.dtype.kind == "M" else array
            return Column(name, "date", elapsed / np.timedelta64(1, "D"), [])
        case "c":
            raise InputError(f"column '{name}': complex numbers are not supported")
    cells = array.tolist()
    types = {type(cell) for cell in cells if type(cell) is str or not _is_missing(cell)}
    if types and types <= {bool, np.bool_}:
        return _of_words(name, "category", cells)
    if all(issubclass(kind, numbers.Real | decimal.Decimal) for kind in types):
        return Column(name, "number", np.array([np.nan if _is_missing(cell) else cell for cell in cells], float), [])
    if all(issubclass(kind, datetime.timedelta) for kind in types):
        return _of_array(name, np.array([None if _is_missing(cell) else cell for cell in cells], "m8[us]"))
    return _of_words(name, "text", cells)


def _of_pandas(name: str, series: Any) -> Column:
    import pandas as pd

    series = pd.Series(series)
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes = series.cat.codes.to_numpy()
        return Column(
            name,
            "category",
            np.where(codes < 0, np.nan, codes),
            [word_of(level) or "" for level in series.cat.categories],
        )
    if isinstance(series.dtype, pd.ArrowDtype):
        return _of_arrow(name, series.array.__arrow_array__())
    if isinstance(series.dtype, pd.DatetimeTZDtype):
        series = series.dt.tz_convert(None)
    if series.dtype.kind in "fiu":
        return _of_array(name, series.to_numpy(dtype=float, na_value=np.nan))
    return _of_array(name, series.to_numpy())


def _of_polars(name: str, series: Any) -> Column:
    if str(series.dtype.base_type()) in ("Categorical", "Enum"):
        return _of_words(name, "category", series.to_list())
    return _of_array(name, np.fromiter(series.to_list(), object) if series.dtype.is_nested() else series.to_numpy())


def _of_arrow(name: str, array: Any) -> Column:
    if str(array.type).startswith("dictionary"):
        return _of_words(name, "category", array.to_pylist())
    return _of_array(name, array.to_numpy(zero_copy_only=False))


def column_of(name: str, cells: Any) -> Column:
    """Any one-dimensional collection as a column."""
    adapter = {"pandas": _of_pandas, "polars": _of_polars, "pyarrow": _of_arrow}.get(_library(cells))
    if getattr(cells, "ndim", 1) != 1 or len(getattr(cells, "shape", (0,))) != 1:
        table = Frame(cells)
        if len(table.names) != 1:
            raise InputError(f"'{name}' has {len(table.names)} columns, and must have one")
        return table.column(0)._replace(name=name)
    if adapter:
        return adapter(name, cells)
    return _of_array(name, cells if isinstance(cells, np.ndarray) else np.fromiter(cells, object))


class Frame:
    """A table's columns under distinct names, each converted when it is asked for. An array's are x0, x1, …"""

    def __init__(self, data: Any) -> None:
        library, self._used = _library(data), None
        self._cells: Callable[[int], Any]
        if library == "polars" and hasattr(data, "collect"):
            data = data.collect()
        if not library and hasattr(data, "__arrow_c_stream__") or hasattr(data, "read_all"):
            import pyarrow

            library, data = "pyarrow", pyarrow.table(data)
        names: Sequence[object]
        if library == "pandas" and hasattr(data, "columns"):
            names, self._cells = list(data.columns), lambda index: data.iloc[:, index]
        elif library == "polars" and hasattr(data, "columns"):
            names, self._cells = data.columns, data.to_series
        elif library == "pyarrow" and hasattr(data, "column_names"):
            names, self._cells = data.column_names, data.column
        elif isinstance(data, Mapping) or getattr(getattr(data, "dtype", None), "names", None):
            names = list(data if isinstance(data, Mapping) else data.dtype.names)
            self._cells = lambda index: data[names[index]]
        elif library == "scipy":
            matrix = data.tocsc()
            names, self._cells = (
                [f"x{index}" for index in range(matrix.shape[1])],
                lambda index: matrix[:, [index]].toarray().ravel(),
            )
            self._used = np.flatnonzero(np.diff(matrix.indptr)).tolist()
        else:
            array = (
                data
                if isinstance(data, np.ma.MaskedArray)
                else np.asarray(data, object if isinstance(data, list) else None)
            )
            if array.ndim != 2:
                raise InputError(
                    f"the table must have rows and columns, and this {type(data).__name__} has shape {array.shape}"
                )
            names, self._cells = (
                [f"x{index}" for index in range(array.shape[1])],
                lambda index: array[:, index],
            )
        self.labels = [str(name).strip() for name in names]
        counts = Counter(self.labels)
        self.names = [name if counts[name] == 1 else f"{name}_{index + 1}" for index, name in enumerate(self.labels)]

    def column(self, index: int) -> Column:
        return column_of(self.names[index], self._cells(index))

    def __iter__(self) -> Iterator[Column]:
        """The columns, but for those of a sparse matrix that hold only zeros."""
        return map(self.column, range(len(self.names)) if self._used is None else self._used)
