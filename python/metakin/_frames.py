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

# Up to this many rows, a pandas frame is converted whole, which is much faster than taking each column.
_FEW_ROWS = 32

Kind = Literal["number", "integer", "date", "duration", "category", "text"]


class Column(NamedTuple):
    """Numbers, days, or positions in `words`; NaN where a cell is missing.

    The reader decides what text is, as it does for a file. A category stays one. Dates count from 1970; those with a
    time zone are in UTC, and `offsets` has the days by which each one's local time is ahead.
    """

    name: str
    kind: Kind
    values: NDArray[np.float64]
    words: list[str]
    offsets: NDArray[np.float64] | None = None


def _library(data: object) -> str:
    known = ("pandas", "polars", "pyarrow", "scipy")
    return next((name for base in type(data).__mro__ if (name := base.__module__.split(".")[0]) in known), "")


def is_frame(data: object) -> bool:
    """Whether it is a table whose columns have names and types of their own."""
    return (isinstance(data, Mapping) and _library(data) != "scipy") or hasattr(type(data), "columns")


def word_of(cell: Any) -> str | None:
    if isinstance(cell, bool | np.bool_):
        return str(cell).lower()
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    if isinstance(cell, float | np.floating) and float(cell).is_integer():
        return str(int(cell))
    if (isinstance(cell, list) or getattr(cell, "ndim", 0) == 1) and all(isinstance(tag, str) for tag in cell):
        return "|".join(cell)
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


def _has_long_integers(array: NDArray[Any]) -> bool:
    """Whether some whole numbers have more digits than a float holds."""
    return array.size > 0 and max(-int(array.min()), int(array.max())) > 2**53


def _of_present(name: str, cells: NDArray[Any], is_missing: NDArray[Any]) -> Column:
    """The column of the cells that are not missing, with gaps for the others."""
    column, values = _of_array(name, cells[~is_missing]), np.full(len(cells), np.nan)
    values[~is_missing] = column.values
    return column._replace(values=values)


def _of_array(name: str, array: NDArray[Any]) -> Column:
    if isinstance(array, np.ma.MaskedArray):
        return _of_present(name, array.data, np.broadcast_to(array.mask, array.shape))
    match array.dtype.kind:
        case "i" | "u" if _has_long_integers(array):
            distinct, positions = np.unique(array, return_inverse=True)
            return Column(name, "integer", positions.astype(float), list(map(str, distinct.tolist())))
        case "f" | "i" | "u":
            return Column(name, "number", array.astype(float), [])
        case "b":
            return Column(name, "category", array.astype(float), ["false", "true"])
        case "M":
            return Column(name, "date", (array - np.datetime64(0, "D")) / np.timedelta64(1, "D"), [])
        case "m":
            return Column(name, "duration", array / np.timedelta64(1, "D"), [])
        case "c":
            raise InputError(f"column '{name}': complex numbers are not supported")
    cells = array.tolist()
    types = {type(cell) for cell in cells if type(cell) is str or not _is_missing(cell)}
    if types and types <= {bool, np.bool_}:
        return _of_words(name, "category", cells)
    if all(issubclass(kind, numbers.Integral) for kind in types) and any(
        abs(cell) > 2**53 for cell in cells if not _is_missing(cell)
    ):
        return _of_words(name, "integer", cells)
    if all(issubclass(kind, numbers.Real | decimal.Decimal) for kind in types):
        return Column(name, "number", np.array([np.nan if _is_missing(cell) else cell for cell in cells], float), [])
    if all(issubclass(kind, datetime.timedelta) for kind in types):
        return _of_array(name, np.array([None if _is_missing(cell) else cell for cell in cells], "m8[us]"))
    return _of_words(name, "text", cells)


def _of_moments(name: str, in_utc: NDArray[Any], local: NDArray[Any]) -> Column:
    return _of_array(name, in_utc)._replace(offsets=np.nan_to_num((local - in_utc) / np.timedelta64(1, "D")))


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
        return _of_moments(name, series.dt.tz_convert(None).to_numpy(), series.dt.tz_localize(None).to_numpy())
    if series.dtype.kind in "iu":
        kind = getattr(series.dtype, "numpy_dtype", None)
        cells = series.to_numpy(kind, na_value=0) if kind else series.to_numpy()
        return _of_present(name, cells, series.isna().to_numpy()) if series.hasnans else _of_array(name, cells)
    if series.dtype.kind == "f":
        return _of_array(name, series.to_numpy(dtype=float, na_value=np.nan))
    return _of_array(name, series.to_numpy())


def _of_polars(name: str, series: Any) -> Column:
    if str(series.dtype.base_type()) in ("Categorical", "Enum"):
        return _of_words(name, "category", series.to_list())
    if getattr(series.dtype, "time_zone", None):
        return _of_moments(name, series.to_numpy(), series.dt.replace_time_zone(None).to_numpy())
    if series.dtype.is_integer() and series.null_count():
        return _of_present(name, series.fill_null(0).to_numpy(), series.is_null().to_numpy())
    return _of_array(name, np.fromiter(series.to_list(), object) if series.dtype.is_nested() else series.to_numpy())


def _of_arrow(name: str, array: Any) -> Column:
    if str(array.type).startswith("dictionary"):
        return _of_words(name, "category", array.to_pylist())
    cells = array.to_numpy(zero_copy_only=False)
    if getattr(array.type, "tz", None):
        from pyarrow.compute import local_timestamp

        return _of_moments(name, cells, local_timestamp(array).to_numpy(zero_copy_only=False))
    if str(array.type) in ("int64", "uint64") and array.null_count:
        mask = array.is_null().to_numpy(zero_copy_only=False)
        return _of_present(name, array.fill_null(0).to_numpy(zero_copy_only=False), mask)
    return _of_array(name, cells)


def column_of(name: str, cells: Any) -> Column:
    """Any one-dimensional collection as a column."""
    if isinstance(cells, Column):
        return cells
    adapter = {"pandas": _of_pandas, "polars": _of_polars, "pyarrow": _of_arrow}.get(_library(cells))
    if getattr(cells, "ndim", 1) != 1 or len(getattr(cells, "shape", (0,))) != 1:
        table = Frame(cells)
        if len(table.names) != 1:
            raise InputError(f"'{name}' has {len(table.names)} columns, and must have one")
        return table.column(0)._replace(name=name)
    if adapter:
        return adapter(name, cells)
    return _of_array(name, cells if isinstance(cells, np.ndarray) else np.fromiter(cells, object))


def check_order(data: Any, cells: Any, name: str) -> None:
    """Refuses a pandas series that has the index of a frame in another order.

    Either the index or the position may pair its cells with the frame's rows, and the wrong one would pass unnoticed.
    """
    if not all(_library(own) == "pandas" and hasattr(own, "iloc") for own in (data, cells)):
        return
    own, wanted = cells.index, data.index
    if len(own) == len(wanted) and not own.equals(wanted) and own.isin(wanted).all() and wanted.isin(own).all():
        raise InputError(
            f"{name} has the index of the table in another order; pass {name}.loc[X.index] to pair rows by the index, "
            f"or {name}.to_numpy() to pair them by position"
        )


def cell_at(cells: Any, row: int) -> Any:
    """One cell of a collection that `column_of` takes, as a Python object."""
    if isinstance(cells, Column):
        return cells.words[int(cells.values[row])]
    if len(getattr(cells, "shape", (0,))) != 1:
        cells = Frame(cells).cells(0)
    cell = cells.iloc[row] if hasattr(cells, "iloc") else (cells if hasattr(cells, "__getitem__") else list(cells))[row]
    if isinstance(cell, np.generic) and cell.dtype.kind not in "mM":
        return cell.item()
    return cell.as_py() if hasattr(cell, "as_py") else cell


class Frame:
    """A table's columns under distinct names, each converted when it is asked for. An array's are x0, x1, …

    Attributes:
        written: Each column's label as text.
        labels: The same, without padding.
        names: The same, made distinct.
        has_names: Whether the labels are more than the columns' positions.
        has_odd_labels: Whether, beyond that, a label is no string.
        sparse_size: For a sparse matrix: its rows, its columns that have values, and those values.
    """

    def __init__(self, data: Any) -> None:
        library, self._used, self._data = _library(data), None, data
        self.cells: Callable[[int], Any]
        self._array: NDArray[Any] | None = None
        self.has_names, self.is_sparse = True, library == "scipy"
        self.sparse_size: tuple[int, int, int] | None = None
        if library == "polars" and hasattr(data, "collect"):
            data = data.collect()
        if not library and hasattr(data, "__arrow_c_stream__") or hasattr(data, "read_all"):
            import pyarrow

            library, data = "pyarrow", pyarrow.table(data)
        names: Sequence[object]
        if library == "pandas" and hasattr(data, "columns"):
            names, self.cells = data.columns.tolist(), lambda index: data.iloc[:, index]
            self.has_names = names != list(range(len(names)))
            self._array = data.to_numpy() if len(data) <= _FEW_ROWS else None
        elif library == "polars" and hasattr(data, "columns"):
            names, self.cells = data.columns, data.to_series
        elif library == "pyarrow" and hasattr(data, "column_names"):
            names, self.cells = data.column_names, data.column
        elif (isinstance(data, Mapping) and not self.is_sparse) or getattr(getattr(data, "dtype", None), "names", None):
            names = list(data if isinstance(data, Mapping) else data.dtype.names)
            self.cells = lambda index: data[names[index]]
        elif library == "scipy":
            matrix = data.tocsc()
            names, self.cells = (
                [f"x{index}" for index in range(matrix.shape[1])],
                lambda index: matrix[:, [index]].toarray().ravel(),
            )
            self._used, self.has_names = np.flatnonzero(np.diff(matrix.indptr)).tolist(), False
            self.sparse_size = matrix.shape[0], len(self._used), matrix.nnz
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
            names, self.cells = (
                [f"x{index}" for index in range(array.shape[1])],
                lambda index: array[:, index],
            )
            self._array, self.has_names = None if isinstance(array, np.ma.MaskedArray) else array, False
        self.has_odd_labels = self.has_names and not all(isinstance(name, str) for name in names)
        self.written = [str(name) for name in names]
        self.labels = [name.strip() for name in self.written]
        counts = Counter(self.labels)
        self.names = [name if counts[name] == 1 else f"{name}_{index + 1}" for index, name in enumerate(self.labels)]

    def column(self, index: int) -> Column:
        return column_of(self.names[index], self.cells(index))

    def has_pandas_na(self) -> bool:
        """Whether a column that is not one of numbers holds `pd.NA`, which scikit-learn's encoders refuse."""
        if _library(self._data) != "pandas":
            return False
        others = (self.cells(index) for index, dtype in enumerate(self._data.dtypes) if dtype.kind not in "fiu")
        return any(type(cell).__name__ == "NAType" for column in others for cell in column[column.isna()])

    def select(self, positions: list[int]) -> NDArray[np.float64] | list[Column]:
        """These columns, for a schema that says how to read them: as one array if all are numbers."""
        # In one array of floats, long integers would lose the digits that tell them apart.
        if self._array is None or self._may_have_long_integers(self._array):
            return [self.column(index) for index in positions]
        if self._array.dtype.kind not in "fiu":
            return [_of_array(self.names[index], self._array[:, index]) for index in positions]
        takes_all = positions == list(range(len(self.names)))
        return np.asarray(self._array if takes_all else self._array[:, positions], float)

    def _may_have_long_integers(self, array: NDArray[Any]) -> bool:
        if array.dtype.kind in "iu":
            return _has_long_integers(array)
        if _library(self._data) != "pandas":
            return False
        if array.dtype.kind == "f":
            return bool((np.abs(array) >= 2**53).any())
        return any(type(cell) is int and abs(cell) > 2**53 for cell in array.flat)

    def __iter__(self) -> Iterator[Column]:
        """The columns, but for those of a sparse matrix that hold only zeros."""
        return map(self.column, range(len(self.names)) if self._used is None else self._used)
