"""Runs the jobs of a fit's search on an executor."""

from collections import Counter
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from ._executor import is_client, loss_of, n_slots, pool_of
from ._native import Folds
from .errors import MetakinError, UsageError

# A job that is lost so often ends the fit.
_MAX_LOSSES = 3

# The extension module looks for Ctrl-C between two polls.
POLL_SECONDS = 0.1


def _fit(folds: Folds, job: bytes, seconds: float | None, threads: int) -> bytes:
    return folds.fit(job, seconds, threads)


class Workers:
    """What the extension module calls as its `Executor`.

    No more jobs are started than can run at once, so that a job that is wanted now never queues behind mere guesses.

    Attributes:
        error: The exception that has ended the fit, if one of its methods raised any.
    """

    def __init__(self, executor: Any, threads: int | None) -> None:
        if not hasattr(executor, "submit"):
            raise UsageError("executor must be a Dask client or an executor of concurrent.futures")
        self.error: BaseException | None = None
        self._executor, self._pool, self._threads = executor, pool_of(executor), threads or 1
        self._futures: dict[bytes, Future[bytes]] = {}
        self._losses: Counter[bytes] = Counter()

    def share(self, folds: bytes) -> None:
        self.close()
        self._folds = Folds(folds)
        self._send()

    def _send(self) -> None:
        self._shared = self._folds
        if is_client(self._executor):
            [self._shared] = self._executor.scatter([self._folds], broadcast=True, hash=False)
        self._n_slots = n_slots(self._executor)

    def poll(self, jobs: list[bytes], n_wanted: int, seconds: float | None) -> list[bytes] | None:
        def are_done() -> bool:
            return all(job in self._futures and self._futures[job].done() for job in jobs[:n_wanted])

        running = self._start(jobs, seconds)
        if not are_done() and not wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
            self._n_slots = n_slots(self._executor)
        self._forget_lost()
        self._start(jobs, seconds)
        if not are_done() or any(loss_of(self._futures[job]) for job in jobs[:n_wanted]):
            return None
        return [self._futures.pop(job).result() for job in jobs[:n_wanted]]

    def _start(self, jobs: list[bytes], seconds: float | None) -> "list[Future[bytes]]":
        """Gives each free slot the first job that has not been started. Returns all that run."""
        running = [future for future in self._futures.values() if not future.done()]
        for job in [job for job in jobs if job not in self._futures][: max(0, self._n_slots - len(running))]:
            self._futures[job] = self._pool.submit(_fit, self._shared, job, seconds, self._threads)
            running.append(self._futures[job])
        return running

    def _forget_lost(self) -> None:
        """Has the jobs that were lost start again. The table may have gone with their workers."""
        lost = {job: loss for job, future in self._futures.items() if future.done() and (loss := loss_of(future))}
        for job, loss in lost.items():
            del self._futures[job]
            self._losses[job] += 1
            if self._losses[job] >= _MAX_LOSSES:
                raise MetakinError(f"a job was lost {_MAX_LOSSES} times; the workers may lack memory") from loss
        if lost:
            self._send()

    def close(self) -> None:
        """Gives up the jobs that were started in vain."""
        futures, self._futures = self._futures, {}
        for future in futures.values():
            future.cancel()
        self._losses.clear()
