"""From a function's arguments to a call of the extension module, and back."""

import logging
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import numpy as np

from ._folds import splits_of
from ._frames import Column, Frame, check_order, column_of
from ._progress import Progress
from .errors import UsageError

# A path, or columns in memory with the labels if they come apart.
Table = str | tuple[Frame, Column | None]

# The name under which `learn` stores estimators of the user's, unless it is given another.
OWN_PORTFOLIO = "custom"

# The keywords that take a column, or its cells in place of it.
ROLES = ("group_by", "order_by", "weight_by")

T = TypeVar("T")

_log = logging.getLogger("metakin")


def keywords_of(arguments: Mapping[str, Any], *apart: str) -> dict[str, Any]:
    """The keywords for the extension module, from the ``locals()`` at the start of a function.

    The parameters `apart` are left out. A catch-all parameter, which is named `reading` or `unknown`, is merged in.
    """
    keywords = {name: value for name, value in arguments.items() if name not in apart}
    rest = keywords.pop("reading", {}) | keywords.pop("unknown", {})
    keywords |= {name.replace("-", "_"): value for name, value in rest.items()}
    if hasattr(keywords.get("knowledge"), "path"):
        keywords["knowledge"] = keywords["knowledge"].path
    for name in (*ROLES, "fold_by"):
        if hasattr(cells := keywords.get(name), "__len__") and not isinstance(cells, str):
            check_order(arguments.get("data"), cells, name)
            keywords[name] = column_of(name + "=", _exact(cells) if name == "group_by" else cells)
    return keywords


def _exact(cells: Any) -> Any:
    """Whole numbers as their ranks, since a float cannot tell long ones apart."""
    is_whole = isinstance(dtype := getattr(cells, "dtype", None), np.dtype) and dtype.kind in "iu"
    return np.unique(cells, return_inverse=True)[1] if is_whole else cells


def table_of(data: Any, y: Any = None) -> Table:
    """A path as it is, and anything else as columns."""
    if isinstance(data, str | os.PathLike):
        if y is not None:
            raise UsageError("a file holds its own labels: name their column with target=")
        return os.fspath(data)
    check_order(data, y, "y")
    name = getattr(y, "name", None)
    return Frame(data), None if y is None else column_of(name if isinstance(name, str) and name else "y", y)


def table_or_pair(data: Any) -> Table:
    """A table, or a pair ``(X, y)``."""
    return table_of(*data) if isinstance(data, tuple) else table_of(data)


def tables_of(data: Any) -> list[tuple[str, Table]] | None:
    """The tables of a list of such, each with the name that it has in memory; None for anything else, such as rows."""

    def is_table(item: Any) -> bool:
        is_pair = isinstance(item, tuple) and len(item) == 2 and len(getattr(item[0], "shape", ())) == 2
        return is_pair or isinstance(item, str | os.PathLike) or len(getattr(item, "shape", ())) == 2

    if not (isinstance(data, list | tuple) and data and all(map(is_table, data))):
        return None
    return [(f"<data {index}>", table_or_pair(item)) for index, item in enumerate(data)]


def log_notes(notes: Iterable[str]) -> None:
    """Notes go to the `metakin` logger, as the command's go to standard error."""
    for note in notes:
        _log.warning("metakin: %s", note)


def call_bare(function: Callable[..., T], keywords: Mapping[str, Any], *operands: object) -> T:
    """What a function of the extension module gives. It checks every keyword but `quiet` and `progress`."""
    keywords = dict(keywords)
    quiet, wanted = keywords.pop("quiet", False), keywords.pop("progress", None)
    with Progress(False if quiet and wanted is None else wanted) as progress:
        return function(*operands, (keywords, progress))


def call(function: Callable[..., dict[str, Any]], keywords: Mapping[str, Any], *operands: object) -> dict[str, Any]:
    """The reply of a function of the extension module, after its notes are logged."""
    reply = call_bare(function, keywords, *operands)
    log_notes([] if keywords.get("quiet") else reply["notes"])
    return reply


def keywords_and_table(arguments: Mapping[str, Any]) -> tuple[dict[str, Any], Table]:
    """The keywords and the table, from the ``locals()`` of a function that takes `data`, `y` and `target`."""
    keywords, y = keywords_of(arguments, "data", "y"), arguments["y"]
    if isinstance(y, str) and keywords["target"] is None:
        y, keywords["target"] = None, y
    if y is not None and keywords["target"] is not None:
        raise UsageError("give the labels as y or name their column with target=, not both")
    if keywords.get("cv") is not None and keywords["cv"] is not False:
        groups = arguments.get("reading", {}).get("group_by")
        keywords["cv"] = splits_of(keywords["cv"], arguments["data"], y, keywords["target"], groups)
    return keywords, table_of(arguments["data"], y)


def call_on_table(function: Callable[..., dict[str, Any]], arguments: Mapping[str, Any]) -> dict[str, Any]:
    """As `call`, from such ``locals()``."""
    return call(function, *keywords_and_table(arguments))
