"""`learn`: this process plans and stores, and an executor, if there is one, computes."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from . import _executor, _native, _trial
from ._call import OWN_PORTFOLIO, Table, keywords_of, log_notes, table_or_pair
from ._executor import Order
from ._fingerprint import describe
from ._knowledge import Knowledge
from ._progress import Progress
from .errors import InputError, UsageError
from .options import ColumnKey, Columns, Portfolio, ReadingOptions, Scale
from .results import Learned


def learn(
    tables: Any,
    knowledge: Knowledge,
    *,
    portfolio: Portfolio | Iterable[Portfolio] | Mapping[str, Any] = "standard",
    name: str = OWN_PORTFOLIO,
    families: Mapping[str, str] | None = None,
    time_limit: float | None = 600,
    executor: Any = None,
    max_in_flight: int | None = None,
    folds: int | None = None,
    repeats: int | None = None,
    max_rows: int = 5000,
    augment: bool | int = False,
    derive: int | None = None,
    scale: Scale = "minmax",
    target: ColumnKey | None = None,
    ignore: Columns | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
    quiet: bool = False,
    **reading: Unpack[ReadingOptions],
) -> Learned:
    """Brings a knowledge base up to date with these tables. Each result is stored as it comes, so it resumes.

    Args:
        tables: A folder, a manifest, a list of files, or a mapping from names to tables or pairs ``(X, y)``.
        knowledge: The knowledge base or its path. It is made if there is none.
        portfolio: Built-in portfolios by name, or a mapping from names to your own scikit-learn-compatible estimators.
            These see metakin's folds, standardised and one-hot encoded, in a process of their own.
        name: The name under which your own estimators are stored.
        families: The family of each table of a list or a mapping, where it is not its own name.
        time_limit: The seconds that one of your estimators may take on one table. One that takes longer, raises or
            crashes is recorded as failed, and is tried again in the next run.
        executor: A `concurrent.futures.Executor` or a `dask.distributed.Client`. Workers need no shared disk. A
            table that kills them is skipped, and work that a restart loses runs again.
        max_in_flight: The most results that are submitted and not yet stored; by default two for each worker.
        folds: The folds of one repeat. By default, the portfolio's.
        repeats: How often the rows are divided anew. By default, the portfolio's.
        max_rows: The size of the stratified sample of a larger table.
        augment: Also learn binary tasks made from each table: each missing-value policy with up to this many divisions
            of the classes. True means 7.
        derive: Also learn up to this many tasks derived from each table of 300 rows or more: with other columns as the
            target, subsets of its classes, rows and columns, or a generated target.
        scale: Whether numbers are scaled to 0…1 before distances and statistics are taken.
        target: The column of labels. By default, the one that the format declares, or else the last.
        ignore: Columns that are no features.
        seed: The seed of every random choice.
        threads: The number of threads. By default, one for each core; with an executor, one for each job.
        progress: Forces the progress line on or off. By default it shows in terminals and notebooks.
        quiet: Whether to keep notes from the `metakin` logger, and show no progress.
        **reading: How to read the tables: see `ReadingOptions`.
    """
    keywords = keywords_of(
        locals(), "tables", "name", "families", "time_limit", "executor", "max_in_flight", "progress", "quiet"
    )
    estimators = dict(portfolio) if isinstance(portfolio, Mapping) else None
    pickled = {key: _trial.dumps(estimator) for key, estimator in (estimators or {}).items()}
    own = None if estimators is None else (name, [(key, describe(value)) for key, value in estimators.items()])
    if own is not None:
        del keywords["portfolio"]
    folder = os.fspath(tables) if isinstance(tables, str | os.PathLike) else None
    if folder == "":
        raise UsageError("the path of the tables is empty")

    with Progress(False if quiet else progress) as show:
        plan = _native.Plan(folder, [] if folder else _listed(tables, families or {}), own, (keywords, show))
        job_threads = plan.threads or (0 if executor is None else 1)
        (datasets, up_to_date, skipped), jobs = plan.summary(), plan.jobs()

        def orders() -> Iterator[Order]:
            for job, (dataset, cost, wanted) in enumerate(jobs):
                try:
                    task = plan.task(job)
                except InputError as error:
                    skipped.append(str(error))
                    continue
                for work, estimator in enumerate(wanted):
                    order = plan.order(job, work)
                    if estimator is None:
                        yield Order(job, dataset, cost, partial(_compute, task, order, job_threads))
                    else:
                        trial = partial(_trial.score, task, order, pickled[estimator], time_limit, job_threads)
                        yield Order(job, f"{estimator} on {dataset}", cost, trial)

        total, done, computed, failed = sum(cost * len(wanted) for _, cost, wanted in jobs), 0, 0, []
        show("learning", 0, total)
        for order, result in _executor.run(orders(), executor, max_in_flight):
            try:
                failure = plan.store(order.job, result())
            except InputError as error:
                skipped.append(f"{order.label}: {error}")
                continue
            failed += [f"{order.label}: {failure}"] if failure else []
            computed, done = computed + 1, done + order.cost
            show("learning", done, total)
    plan.compact()

    notes = [f"skipped {reason}" for reason in skipped] + [f"failed: {reason}" for reason in failed]
    log_notes([] if quiet else notes)
    counts = {"datasets": datasets, "computed": computed, "up_to_date": up_to_date}
    text = f"{datasets} tables: {computed} results computed, {up_to_date} up to date already."
    found = counts | {"skipped": skipped, "failed": failed}
    return Learned({"json": found, "rows": [counts], "text": "\n".join([text, *notes]), "notes": notes})


def _compute(task: bytes, order: bytes, threads: int) -> bytes:
    return _native.compute(task, order, threads)


def _listed(tables: Any, families: Mapping[str, str]) -> list[tuple[str, str, Table]]:
    if isinstance(tables, Mapping):
        named = list(tables.items())
    elif isinstance(tables, list | tuple) and all(isinstance(table, str | os.PathLike) for table in tables):
        named = [(Path(table).name.partition(".")[0], table) for table in tables]
    else:
        raise UsageError('tables in memory need names: pass a mapping such as {"churn": (X, y)}')
    if not named:
        raise UsageError("there are no tables to learn from")
    return [(name, families.get(name, name), table_or_pair(data)) for name, data in named]
