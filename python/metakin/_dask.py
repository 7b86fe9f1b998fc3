"""Predictions for a Dask frame, partition by partition."""

from typing import Any


def is_dask(data: Any) -> bool:
    """Whether it is a Dask frame. Dask need not be installed."""
    return hasattr(type(data), "map_partitions")


def _of_partition(partition: Any, model: Any, method: str, names: list[str], keywords: dict[str, Any]) -> Any:
    import pandas as pd

    outputs = getattr(model, method)(partition, **keywords)
    if outputs.ndim == 1:
        return pd.Series(outputs, partition.index, outputs.dtype, names[0])
    return pd.DataFrame(outputs, partition.index, names)


def lazily(model: Any, method: str, frame: Any, names: list[str], keywords: dict[str, Any]) -> Any:
    """What a method of a model gives for each partition, under these names and with the frame's index.

    A column that the frame lacks is refused at once. The model is sent to each worker once.
    """
    import dask

    meta = _of_partition(frame._meta, model, method, names, keywords)
    shared = dask.delayed(model, pure=False, traverse=False)
    return frame.map_partitions(_of_partition, shared, method, names, keywords, meta=meta)
