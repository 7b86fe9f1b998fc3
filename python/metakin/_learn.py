"""`learn`: this process plans and stores, and an executor, if there is one, computes."""

import hashlib
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from . import _native, _trial
from ._api import OWN_PORTFOLIO
from ._call import Progress, Table, flags, log, table_of
from .errors import InputError, UsageError
from .results import Learned


class _Order(NamedTuple):
    job: int
    label: str
    cost: int
    compute: Callable[[], bytes]


def learn(
    tables: Any,
    knowledge: Any,
    *,
    portfolio: str | Sequence[str] | Mapping[str, Any] = "standard",
    name: str = OWN_PORTFOLIO,
    families: Mapping[str, str] | None = None,
    time_limit: float | None = 600,
    executor: Any = None,
    max_in_flight: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Learned:
    """Brings a knowledge base up to date with these tables. Each result is stored as it comes, so it resumes.

    Args:
        tables: A folder, a manifest, a list of files, or a mapping from names to tables or pairs ``(X, y)``.
        knowledge: The knowledge base or its path. It is made if there is none.
        portfolio: Built-in portfolios by name, or a mapping from names to your own scikit-learn-compatible
            estimators. These see metakin's folds, standardised and one-hot encoded, in a process of their own.
        name: The name under which your own estimators are stored.
        families: The family of each table of a list or a mapping, where it is not its own name.
        time_limit: The seconds that one of your estimators may take on one table. One that takes longer, raises
            or crashes is recorded as failed.
        executor: A `concurrent.futures.Executor` or a `dask.distributed.Client`. Workers need no shared disk.
        max_in_flight: The most results that are submitted and not yet stored; by default two for each worker.
        progress: Forces the progress line on or off.
        **options: The flags of the `learn` command. With an executor, `threads` is for each job, and 1 by default.
    """
    estimators = dict(portfolio) if isinstance(portfolio, Mapping) else None
    pickled = {key: _trial.dumps(estimator) for key, estimator in (estimators or {}).items()}
    own = None if estimators is None else (name, [(key, _describe(value)) for key, value in estimators.items()])
    is_path, quiet = isinstance(tables, str | os.PathLike), options.pop("quiet", False)
    options |= {"knowledge": knowledge, "portfolio": portfolio if own is None else None}
    arguments = ["metakin", "learn", *flags(options), "--", os.fspath(tables) if is_path else "."]
    threads = options.get("threads") or (0 if executor is None else 1)

    with Progress(False if quiet else progress) as show:
        plan = _native.Plan(arguments, [] if is_path else _listed(tables, families or {}), own, show)
        (datasets, up_to_date, skipped), jobs = plan.summary(), plan.jobs()

        def orders() -> Iterator[_Order]:
            for job, (dataset, cost, wanted) in enumerate(jobs):
                try:
                    task = plan.task(job)
                except InputError as error:
                    skipped.append(str(error))
                    continue
                for work, estimator in enumerate(wanted):
                    order = plan.order(job, work)
                    if estimator is None:
                        yield _Order(job, dataset, cost, partial(_compute, task, order, threads))
                    else:
                        trial = partial(_trial.score, task, order, pickled[estimator], time_limit, threads)
                        yield _Order(job, f"{estimator} on {dataset}", cost, trial)

        total, done, computed, failed = sum(cost * len(wanted) for _, cost, wanted in jobs), 0, 0, []
        show("learning", 0, total)
        for order, result in _run(orders(), executor, max_in_flight):
            try:
                failure = plan.store(order.job, result())
            except InputError as error:
                skipped.append(f"{order.label}: {error}")
                continue
            failed += [f"{order.label}: {failure}"] if failure else []
            computed, done = computed + 1, done + order.cost
            show("learning", done, total)
    if computed:
        plan.compact()

    notes = [f"skipped {reason}" for reason in skipped] + [f"failed: {reason}" for reason in failed]
    for note in [] if quiet else notes:
        log.warning("metakin: %s", note)
    counts = {"datasets": datasets, "computed": computed, "up_to_date": up_to_date}
    text = f"{datasets} tables: {computed} results computed, {up_to_date} up to date already."
    found = counts | {"skipped": skipped, "failed": failed}
    return Learned({"json": found, "rows": [counts], "text": "\n".join([text, *notes]), "notes": notes})


def _compute(task: bytes, order: bytes, threads: int) -> bytes:
    return _native.compute(task, order, threads)


def _describe(estimator: Any) -> str:
    """The estimator's class and a hash of its settings, a change in which outdates its scores."""

    def settings(value: Any) -> str:
        if hasattr(value, "get_params") and not isinstance(value, type):
            return f"{type(value).__qualname__}({settings(value.get_params(deep=False))})"
        if isinstance(value, dict):
            return ",".join(sorted(f"{key}={settings(item)}" for key, item in value.items()))
        if isinstance(value, list | tuple):
            return f"[{','.join(map(settings, value))}]"
        # A default repr holds an address, which differs between runs.
        return repr(value).split(" at 0x")[0]

    return f"{type(estimator).__qualname__} {hashlib.sha256(settings(estimator).encode()).hexdigest()[:16]}"


def _listed(tables: Any, families: Mapping[str, str]) -> list[tuple[str, str, str | Table]]:
    if isinstance(tables, Mapping):
        named = list(tables.items())
    elif isinstance(tables, list | tuple) and all(isinstance(table, str | os.PathLike) for table in tables):
        named = [(Path(table).name.partition(".")[0], table) for table in tables]
    else:
        raise UsageError('tables in memory need names: pass a mapping such as {"churn": (X, y)}')
    if not named:
        raise UsageError("there are no tables to learn from")
    return [
        (name, families.get(name, name), table_of(*data) if isinstance(data, tuple) else table_of(data))
        for name, data in named
    ]


def _run(orders: Iterator[_Order], executor: Any, bound: int | None) -> Iterator[tuple[_Order, Callable[[], bytes]]]:
    """Each order, with a call that gives its record or raises its error."""
    if executor is None:
        yield from ((order, order.compute) for order in orders)
        return
    is_dask = hasattr(executor, "get_executor")
    workers = sum(executor.nthreads().values()) if is_dask else getattr(executor, "_max_workers", os.cpu_count())
    bound = max(1, bound or 2 * (workers or 1))
    pool = executor.get_executor(pure=False) if is_dask else executor
    pending: dict[Future[bytes], _Order] = {}
    try:
        while True:
            while len(pending) < bound and (order := next(orders, None)):
                pending[pool.submit(order.compute)] = order
            if not pending:
                return
            # Successes first, so that an error loses no result that had finished beside it.
            for future in sorted(
                wait(pending, 0.2, FIRST_COMPLETED).done, key=lambda done: done.exception() is not None
            ):
                yield pending.pop(future), future.result
    finally:
        for future in pending:
            future.cancel()
