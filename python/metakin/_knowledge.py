"""A knowledge base, by its file."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, Never, TypeAlias

from . import _native
from ._call import call, keywords_of
from .options import FilePath, Measure, Task
from .results import Entry, Result

if TYPE_CHECKING:
    import pandas


class KnowledgeBase:
    """The knowledge base at `path`, or the one that ships for `task`. Pass it, or its path, as ``knowledge=``.

    It holds no open file, so it pickles. `learn`, `merge` and `import_results` make the file if there is none.
    """

    task: Task | None = None

    def __init__(self, path: FilePath | None = None, task: Task | None = None) -> None:
        self.path, self.task = None if path is None else Path(path), task

    def _list(self) -> Result:
        return Result(call(_native.list_knowledge, {"knowledge": self.path, "task": self.task}))

    @property
    def datasets(self) -> list[Entry]:
        """The known tables, each with its `name`, `family`, `rows`, `columns` and `classes`."""
        return list(vars(self._list())["datasets"])

    @property
    def portfolios(self) -> dict[str, list[str]]:
        """Each portfolio's learners."""
        return dict(self.to_dict()["portfolios"])

    def _source(self) -> FilePath:
        return self.path or ("shipped-regression" if self.task == "regression" else "shipped")

    def remove(self, *names: str) -> None:
        """Forgets these tables and all their results."""
        call(_native.remove_tables, {"knowledge": self.path}, [os.fspath(name) for name in names])

    def merge(self, *others: "KnowledgeBase | FilePath") -> None:
        """Adds all that the others know."""
        paths = [other._source() if isinstance(other, KnowledgeBase) else other for other in others]
        call(_native.merge_knowledge, {"knowledge": self.path}, paths)

    def import_results(
        self,
        source: FilePath,
        *,
        portfolio: str | None = None,
        measure: Measure = "accuracy",
        lower_is_better: bool = False,
        features: FilePath | None = None,
        quiet: bool = False,
        **unknown: Never,
    ) -> None:
        """Adds other people's results as a portfolio.

        Args:
            source: An ASlib scenario's folder, or a table of scores.
            portfolio: The portfolio's name. By default, that of the source.
            measure: What the scores count as, where the source does not say.
            lower_is_better: Whether the scores are errors or costs.
            features: A table of meta-features, with a row for each dataset.
            quiet: Whether to keep notes from the `metakin` logger, and show no progress.
        """
        call(_native.import_results, {"knowledge": self.path} | keywords_of(locals(), "self", "source"), source)

    def export(
        self,
        destination: FilePath,
        *,
        portfolio: str | None = None,
        measure: Measure = "accuracy",
        quiet: bool = False,
        **unknown: Never,
    ) -> None:
        """Writes a portfolio's results for other programs.

        Args:
            destination: A .csv file for each fold's scores, or else a folder for an ASlib scenario.
            portfolio: The portfolio. By default "standard", or else the first.
            measure: The measure of an ASlib scenario.
            quiet: Whether to keep notes from the `metakin` logger, and show no progress.
        """
        keywords = keywords_of(locals(), "self", "destination")
        call(_native.export_results, {"knowledge": self.path, "task": self.task} | keywords, destination)

    def to_dict(self) -> dict[str, Any]:
        """What ``knowledge list --format json`` writes."""
        return self._list().to_dict()

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each known table."""
        return self._list().to_pandas()

    def __len__(self) -> int:
        return len(self.datasets)

    def __repr__(self) -> str:
        return f"KnowledgeBase({'' if self.path is None else repr(str(self.path))})"


Knowledge: TypeAlias = KnowledgeBase | FilePath
