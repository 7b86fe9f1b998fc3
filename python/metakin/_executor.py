"""Runs the orders of `learn` on an executor, and outlives the loss of its workers."""

import asyncio
import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from functools import partial
from typing import Any, NamedTuple, NoReturn

from .errors import InputError, MetakinError


class Order(NamedTuple):
    """One result to compute, for the table of a job."""

    job: int
    label: str
    cost: int
    compute: Callable[[], bytes]


def is_client(executor: Any) -> bool:
    """Whether it is a Dask client."""
    return hasattr(executor, "get_executor")


def pool_of(executor: Any) -> Any:
    """A Dask client, or any executor, with the interface of `concurrent.futures`."""
    return executor.get_executor(pure=False) if is_client(executor) else executor


def n_slots(executor: Any) -> int:
    """How many jobs it runs at once."""
    if is_client(executor):
        return sum(executor.nthreads().values()) or 1
    return getattr(executor, "_max_workers", os.cpu_count()) or 1


def loss_of(future: "Future[bytes]") -> BaseException | None:
    """The error of a future that its cluster lost, as opposed to one that its work raised."""
    if future.cancelled():
        return CancelledError("the cluster was restarted")
    error = future.exception()
    is_lost = isinstance(error, CancelledError | asyncio.CancelledError | OSError | MemoryError)
    return (
        error if (is_lost and not isinstance(error, MetakinError)) or type(error).__name__ == "KilledWorker" else None
    )


def _give_up(error: BaseException) -> NoReturn:
    raise InputError(f"its work was lost twice, the second time alone on the cluster ({type(error).__name__})")


def run(orders: Iterator[Order], executor: Any, bound: int | None) -> Iterator[tuple[Order, Callable[[], bytes]]]:
    """Each order, with a call that gives its record or raises its error.

    A dying worker takes others' orders with it. So an order that is lost runs again with nothing beside it, and if it
    is lost again, its table is given up.
    """
    if executor is None:
        yield from ((order, order.compute) for order in orders)
        return
    bound, pool = max(1, bound or 2 * n_slots(executor)), pool_of(executor)
    pending: dict[Future[bytes], Order] = {}
    lost: deque[Order] = deque()
    given_up: set[int] = set()
    wanted, alone = (order for order in orders if order.job not in given_up), None
    try:
        while True:
            if lost and not pending:
                alone = lost.popleft()
                pending[pool.submit(alone.compute)] = alone
            while not (lost or alone) and len(pending) < bound and (order := next(wanted, None)):
                pending[pool.submit(order.compute)] = order
            if not pending:
                return
            wait(pending, 0.2, FIRST_COMPLETED)
            # Successes first, so that an error loses no result that had finished beside it.
            done = [future for future in pending if future.done()]
            for future in sorted(done, key=lambda own: own.cancelled() or own.exception() is not None):
                order, loss = pending.pop(future), loss_of(future)
                if loss is None:
                    yield order, future.result
                elif order is alone:
                    given_up.add(order.job)
                    lost = deque(other for other in lost if other.job != order.job)
                    yield order, partial(_give_up, loss)
                else:
                    lost.append(order)
                alone = None
    finally:
        for future in pending:
            future.cancel()
