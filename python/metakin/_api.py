"""The commands as functions.

A table is a path, a NumPy array, a SciPy sparse matrix, or a pandas, polars or Arrow table. Its labels are `y`, or
its column `target`, or else its last column. Any flag of the command is a keyword: ``max_rows=500``,
``ignore=["id"]``, ``threads=1``, ``seed=7``. ``progress`` forces the progress line on or off, and ``quiet=True``
keeps notes from the log.
"""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ._call import call, table_of
from .errors import UsageError
from .results import (
    Benchmark,
    Comparison,
    Description,
    Evaluation,
    Hardness,
    Recommendation,
    Report,
    Result,
    Similar,
)

# The name under which `learn` stores estimators of the user's, unless it is given another.
OWN_PORTFOLIO = "custom"


def _on_table(command: str, data: Any, y: Any, target: str | None, options: Mapping[str, Any]) -> dict[str, Any]:
    if isinstance(y, str) and target is None:
        y, target = None, y
    if y is not None and target is not None:
        raise UsageError("give the labels as y or name their column with target=, not both")
    return call([command], {"data": table_of(data, y)}, {"target": target, **options})


def recommend(
    data: Any,
    y: Any = None,
    *,
    target: str | None = None,
    measure: str = "accuracy",
    race: bool = False,
    portfolio: str | Mapping[str, Any] | None = None,
    **options: Any,
) -> Recommendation:
    """Ranks the classifiers for this table.

    With `race`, the shortlist is cross-validated on all rows. `portfolio` is a name that the knowledge base holds,
    or the estimators that `learn` was given.
    """
    name = portfolio if portfolio is None or isinstance(portfolio, str) else options.pop("name", OWN_PORTFOLIO)
    options |= {"measure": measure, "race": race, "portfolio": name}
    recommendation = Recommendation(_on_table("recommend", data, y, target, options))
    recommendation._estimators = portfolio if isinstance(portfolio, Mapping) else None
    return recommendation


def inspect(data: Any, y: Any = None, *, target: str | None = None, **options: Any) -> Result:
    """Tells how the table is read: its classes, its features and what was dropped."""
    return Result(_on_table("inspect", data, y, target, options))


def describe(
    data: Any,
    y: Any = None,
    *,
    target: str | None = None,
    groups: str | Sequence[str] | None = None,
    features: str | Sequence[str] | None = None,
    summaries: str | Sequence[str] | None = None,
    **options: Any,
) -> Description:
    """Computes meta-features. With ``no_target=True``, those that need no labels."""
    options |= {"groups": groups, "features": features, "summaries": summaries}
    return Description(_on_table("describe", data, y, target, options))


def hardness(data: Any, y: Any = None, *, target: str | None = None, **options: Any) -> Hardness:
    """Gives each row's β. With ``suspects=True``, also how likely its label is wrong, and a better one."""
    return Hardness(_on_table("hardness", data, y, target, options))


def benchmark(data: Any, y: Any = None, *, target: str | None = None, **options: Any) -> Benchmark:
    """Cross-validates every learner of a built-in portfolio."""
    return Benchmark(_on_table("benchmark", data, y, target, options))


def similar(data: Any, y: Any = None, *, target: str | None = None, **options: Any) -> Similar:
    """Finds the nearest known tables, and what won on them."""
    return Similar(_on_table("similar", data, y, target, options))


def report(data: Any, y: Any = None, *, target: str | None = None, output: Any = None, **options: Any) -> Report:
    """Makes the HTML report, which shows inline in a notebook. With `output`, it is also written there."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(output or Path(folder, "report.html"))
        reply = _on_table("report", data, y, target, options | {"output": path})
        found = {"html": path.read_text("utf-8"), "verdict": reply["json"]["verdict"]}
    return Report(reply | {"json": found, "rows": [found], "text": reply["text"] if output else found["verdict"]})


def compare(a: Any, b: Any, *, target: str | None = None, **options: Any) -> Comparison:
    """Compares two tables column by column. Each is a table, or a pair ``(X, y)``."""
    tables = {
        name: table_of(*data) if isinstance(data, tuple) else table_of(data) for name, data in (("a", a), ("b", b))
    }
    return Comparison(call(["compare"], tables, {"target": target, **options}))


def evaluate(knowledge: Any = None, **options: Any) -> Evaluation:
    """Tells how good each selector is on a knowledge base, with whole families held out."""
    return Evaluation(call(["evaluate"], {}, {"knowledge": knowledge, **options}))
