"""A knowledge base, by its file."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._call import call
from .results import Entry, Result

if TYPE_CHECKING:
    import pandas

PathLike = str | os.PathLike[str]


class KnowledgeBase:
    """The knowledge base at `path`, or the shipped one. Pass it, or its path, as ``knowledge=``.

    It holds no open file, so it pickles. `learn`, `merge` and `import_results` make the file if there is none.
    """

    def __init__(self, path: PathLike | None = None) -> None:
        self.path = None if path is None else Path(path)

    def _do(self, action: str, *operands: PathLike, **options: Any) -> Result:
        inputs = {str(index): os.fspath(operand) for index, operand in enumerate(operands)}
        return Result(call(["knowledge", action], inputs, {"knowledge": self.path, **options}))

    @property
    def datasets(self) -> list[Entry]:
        """The known tables, each with its `name`, `family`, `rows`, `columns` and `classes`."""
        return list(vars(self._do("list"))["datasets"])

    @property
    def portfolios(self) -> dict[str, list[str]]:
        """Each portfolio's learners."""
        return dict(self.to_dict()["portfolios"])

    def remove(self, *names: str) -> None:
        """Forgets these tables and all their results."""
        self._do("remove", *names)

    def merge(self, *others: "KnowledgeBase | PathLike") -> None:
        """Adds all that the others know."""
        self._do(
            "merge",
            *(other.path or "shipped" if isinstance(other, KnowledgeBase) else other for other in others),
        )

    def import_results(self, source: PathLike, **options: Any) -> None:
        """Adds an ASlib scenario or a table of scores as a portfolio."""
        self._do("import", source, **options)

    def export(self, destination: PathLike, **options: Any) -> None:
        """Writes each fold's scores to a .csv file, or else an ASlib scenario to a folder."""
        self._do("export", destination, **options)

    def to_dict(self) -> dict[str, Any]:
        """What ``knowledge list --format json`` writes."""
        return self._do("list").to_dict()

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each known table."""
        return self._do("list").to_pandas()

    def __len__(self) -> int:
        return len(self.datasets)

    def __repr__(self) -> str:
        return f"KnowledgeBase({'' if self.path is None else repr(str(self.path))})"
