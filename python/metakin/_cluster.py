"""Sets up the executor and the Dask frame of a call of `fit`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ._call import ROLES
from ._dask import is_dask
from ._partitions import Partitions
from ._workers import Workers
from .errors import InputError, MetakinError, UsageError


@contextmanager
def on_cluster(arguments: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The arguments of `fit`, with the objects that the extension module calls, and a Dask frame's sample as the data.

    An exception of those objects is raised as it was.
    """
    arguments, executor, threads = dict(arguments), arguments["executor"], arguments["threads"]
    helpers: dict[str, Workers | Partitions] = {}
    if executor is not None:
        helpers["executor"] = Workers(executor, threads)
    if is_dask(arguments["data"]):
        for name in "y", "fold_by", *ROLES:
            if not isinstance(arguments.get(name, arguments["reading"].get(name)), str | int | np.integer | None):
                raise UsageError(f"with a Dask frame, {'target' if name == 'y' else name} must name one of its columns")
        table = Partitions(arguments["data"], arguments["max_rows"], executor, arguments["seed"], threads)
        arguments |= {"data": table.sample, "max_rows": None}
        helpers |= {"partitions": table} if table.is_sampled else {}
    try:
        yield arguments | helpers
    except MetakinError as error:
        if cause := next((helper.error for helper in helpers.values() if helper.error), None):
            raise cause from cause.__cause__
        if "partitions" in helpers and isinstance(error, InputError):
            error.add_note("This was found in a sample of the Dask frame, within which any row number counts.")
        raise
    finally:
        for helper in helpers.values():
            helper.close()
