"""A Dask frame as the table of a fit: a sample for the search, and shares of its rows for the members."""

from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._executor import is_client
from ._frames import Frame
from ._sampling import draw, keys_of
from ._workers import POLL_SECONDS
from .errors import UsageError

# By default one process takes this many cells at once. A worker then needs under 2 GB for each of its threads.
_CELLS = 12_000_000

# The sample has at most this many rows, of which a tenth is held out.
_SAMPLE_ROWS = 300_000

# Fewer rows at once would choose badly.
_LEAST_ROWS = 100

# The columns that carry each row's position, and its random key, through the shuffle.
_POSITION, _KEY = "__metakin_position", "__metakin_key"

# The positions of the held-out rows; and sets of columns, each with those rows' hashes in it.
_Barred = tuple[NDArray[np.int64], list[tuple[list[int], NDArray[np.uint64]]]]


def _hashes(rows: Any) -> NDArray[np.uint64]:
    """A hash of each row. One partition may hold as floats the numbers that another holds as integers."""
    import pandas as pd

    numbers = dict.fromkeys(rows.select_dtypes("number", "timedelta").columns, float)
    hashes: NDArray[np.uint64] = pd.util.hash_pandas_object(rows.astype(numbers), index=False).to_numpy()
    return hashes


def _marked(partition: Any, start: int, seed: int, barred: _Barred) -> Any:
    """A partition with its rows' positions and keys, and without the barred rows."""
    (held_out, keys), positions = barred, np.arange(start, start + len(partition))
    is_barred = np.isin(positions, held_out)
    for alike, hashes in keys:
        is_barred |= np.isin(_hashes(partition.iloc[:, alike]), hashes)
    return partition.assign(**{_POSITION: positions, _KEY: keys_of(positions, seed)})[~is_barred].reset_index(drop=True)


def _learn(share: Any, lesson: bytes, number: int, threads: int) -> bytes:
    import pyarrow

    # Arrow would hold on to the memory of reading and shuffling, which the fit needs.
    pyarrow.default_memory_pool().release_unused()
    # A shuffle gives the rows in the order in which they happened to arrive.
    order = np.argsort(positions := share[_POSITION].to_numpy(np.uintp))
    frame = Frame(share.drop(columns=[_POSITION, _KEY]))
    unordered = frame.cells
    frame.cells = lambda index: unordered(index).iloc[order]
    return _native.learn_share(lesson, (frame, None), positions[order], number, threads)


class Partitions:
    """What the extension module calls as its `Partitions`.

    Attributes:
        sample: The rows to search on, as a pandas frame. They are all rows if one process can take those.
        is_sampled: Whether they are not.
        size: The rows of the whole frame, and of a share.
        error: The exception that has ended the fit, if one of its methods raised any.
    """

    def __init__(self, frame: Any, max_rows: int | None, executor: Any, seed: int, threads: int | None) -> None:
        import dask

        if executor is not None and not is_client(executor):
            raise UsageError("the executor of a Dask frame must be a Dask client")
        if not hasattr(frame, "columns"):
            raise UsageError("the table must be a Dask frame, and not a series or an array")
        if max_rows is None:
            max_rows = max(_CELLS // len(frame.columns), 10 * _LEAST_ROWS)
        if not isinstance(max_rows, int | np.integer) or max_rows < _LEAST_ROWS:
            raise UsageError(f"max_rows of a Dask frame must be a whole number of at least {_LEAST_ROWS}")
        if not isinstance(seed, int | np.integer) or seed < 0:
            raise UsageError("seed must be a whole number of 0 or more")
        self.error: BaseException | None = None
        self._client, self._seed, self._threads, self._meta = executor, int(seed), threads or 1, frame._meta
        self._partitions, self._futures = frame.to_delayed(), list[Any]()
        lengths = dask.compute(*map(dask.delayed(len), self._partitions), scheduler=executor)
        self._starts = [0, *accumulate(lengths)]
        self._n_shares = max(1, -(-self._starts[-1] // int(max_rows)))
        self.size, self.is_sampled = (self._starts[-1], self._starts[-1] // self._n_shares), self._n_shares > 1
        if self.is_sampled:
            size = min(int(max_rows), _SAMPLE_ROWS)
            self.sample, self._positions = draw(self._partitions, self._starts, size, self._seed, executor)
        else:
            self.sample = frame.compute(scheduler=executor)

    def start(self, lesson: bytes, held_out: list[int], alike: list[list[int]]) -> None:
        import dask
        import dask.dataframe as dd

        # A row without a group is a group of its own.
        keys = [(own, _hashes(self.sample.iloc[held_out, own].dropna(how="all"))) for own in alike]
        barred = (self._positions[held_out], keys)
        meta, shared = _marked(self._meta, 0, self._seed, barred), dask.delayed(barred, traverse=False)
        pairs = zip(self._partitions, self._starts, strict=False)
        marked = [dask.delayed(_marked)(partition, start, self._seed, shared) for partition, start in pairs]
        # The cells are to stay as the sample had them.
        with dask.config.set({"dataframe.convert-string": False}):
            frame = dd.from_delayed(marked, meta, verify_meta=False)
            method = "tasks" if self._client is None else "p2p"
            shares = frame.shuffle(_KEY, npartitions=self._n_shares, shuffle_method=method).to_delayed()
        shared = dask.delayed(lesson)
        jobs = [dask.delayed(_learn)(share, shared, number, self._threads) for number, share in enumerate(shares)]
        self._futures = jobs if self._client is None else self._client.compute(jobs)

    def poll(self) -> list[bytes] | None:
        import dask

        if self._client is None:
            return list(dask.compute(*self._futures))
        waiting = [future for future in self._futures if future.status != "finished"]
        for future in [own for own in waiting if own.done()][:1] or waiting[:1]:
            try:
                future.result(POLL_SECONDS)
            except TimeoutError:
                if future.done():
                    future.result()
            return None
        results: list[bytes] = self._client.gather(self._futures)
        return results

    def close(self) -> None:
        """Gives up the shares that are still to come."""
        self._futures = []
