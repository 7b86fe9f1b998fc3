"""A seeded sample from every partition of a Dask frame, in which rare classes and levels are kept."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# A column with at most so many values holds classes or levels. Each value gets up to the second number of rows.
_MAX_LEVELS = 1000
_ROWS_A_LEVEL = 10

# Rows that are added for rare values make up at most this share of the sample.
_SHARE_FOR_RARE = 0.05


class Drawn(NamedTuple):
    """Some rows, with their positions in the whole frame."""

    rows: Any
    positions: NDArray[np.int64]


def keys_of(positions: NDArray[np.int64], seed: int) -> NDArray[np.uint64]:
    """A random key for each row. It does not depend on how the frame is partitioned."""
    import pandas as pd

    offset = np.random.SeedSequence(seed).generate_state(1, np.uint64)
    keys: NDArray[np.uint64] = pd.util.hash_array(positions.astype(np.uint64) + offset)
    return keys


def _ranks(rows: Any, keys: NDArray[np.uint64]) -> NDArray[np.int64]:
    """For each row: how many rows with lesser keys share its value, in the column of levels where those are fewest."""
    import pandas as pd

    order, ranks = np.argsort(keys), np.full(len(rows), _ROWS_A_LEVEL)
    for index in range(rows.shape[1]):
        cells = rows.iloc[:, index]
        try:
            # A first look spares a column of measurements the pass over all its rows.
            if cells.iloc[: 4 * _MAX_LEVELS].nunique() > _MAX_LEVELS:
                continue
            codes = pd.Series(pd.factorize(cells)[0][order])
        except (TypeError, NotImplementedError):
            continue  # Lists and records are no levels.
        if codes.max() < _MAX_LEVELS:
            ranks[order] = np.minimum(ranks[order], codes.groupby(codes).cumcount())
    return ranks


def _candidates(partition: Any, start: int, seed: int, bound: int) -> Drawn:
    positions = np.arange(start, start + len(partition))
    keys = keys_of(positions, seed)
    is_drawn = (keys < bound) | (_ranks(partition, keys) < _ROWS_A_LEVEL)
    return Drawn(partition[is_drawn], positions[is_drawn])


def draw(partitions: list[Any], starts: list[int], size: int, seed: int, scheduler: Any) -> Drawn:
    """About `size` rows of these delayed partitions, in their order. `starts` ends with the number of all rows."""
    import dask
    import pandas as pd

    bound = int(2**64 * (1 - _SHARE_FOR_RARE) * size / starts[-1])
    jobs = (dask.delayed(_candidates)(own, start, seed, bound) for own, start in zip(partitions, starts, strict=False))
    drawn = [own for own in dask.compute(*jobs, scheduler=scheduler) if len(own.rows)]
    rows = pd.concat([own.rows for own in drawn], ignore_index=True)
    # Partitions that know different categories would leave plain objects, of which numbers would be read as numbers.
    rows = rows.astype(dict.fromkeys(drawn[0].rows.select_dtypes("category").columns, "category"))
    positions = np.concatenate([own.positions for own in drawn])
    keys = keys_of(positions, seed)
    ranks = np.where(keys < bound, -1, _ranks(rows, keys))
    n_rare = min(int(((ranks >= 0) & (ranks < _ROWS_A_LEVEL)).sum()), int(_SHARE_FOR_RARE * size))
    kept = np.sort(np.lexsort((keys, ranks))[: int((ranks < 0).sum()) + n_rare])
    return Drawn(rows.iloc[kept].reset_index(drop=True), positions[kept])
