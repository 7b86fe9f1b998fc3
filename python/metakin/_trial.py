"""Scores a user's estimator in a child process, where it can crash or hang and harm nothing.

Starting Python and importing a library takes a second, so each thread keeps its child for later trials.
`multiprocessing` will not do: the workers of Dask and of process pools may not have such children.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
import time
import warnings
import weakref
from typing import Any

from . import _native
from ._estimators import Own
from .errors import MetakinError

_children = threading.local()


def dumps(estimator: Any) -> bytes:
    """Pickles an estimator; by value, if cloudpickle is there, so that classes of a script or notebook travel."""
    try:
        import cloudpickle
    except ImportError:
        return pickle.dumps(estimator)
    return bytes(cloudpickle.dumps(estimator))


class _Child:
    def __init__(self, threads: int) -> None:
        caps = (
            dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], str(threads))
            if threads
            else {}
        )
        environment = os.environ | caps | {"PYTHONPATH": os.pathsep.join(sys.path)}
        command = [sys.executable, "-c", "from metakin._trial import serve; serve()"]
        # In a session of its own, so that Ctrl-C does not make it look as if the estimator had crashed.
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, start_new_session=True
        )
        self.identity, self.timed_out = (os.getpid(), threads), False
        self.close = weakref.finalize(self, _end, self.process, os.getpid())

    def receive(self) -> Any:
        assert self.process.stdout
        return pickle.load(self.process.stdout)

    def send(self, message: object) -> None:
        assert self.process.stdin
        pickle.dump(message, self.process.stdin)
        self.process.stdin.flush()

    def time_out(self) -> None:
        self.timed_out = True
        self.process.kill()


def _end(process: "subprocess.Popen[bytes]", parent: int) -> None:
    if os.getpid() == parent:
        with contextlib.suppress(OSError), process:
            process.kill()


def score(task: bytes, order: bytes, estimator: bytes, time_limit: float | None, threads: int) -> bytes:
    """The record of this estimator on these folds, which may be that of a failure."""
    child = getattr(_children, "child", None)
    if child is None or child.identity != (os.getpid(), threads) or child.process.poll() is not None:
        child = _children.child = _Child(threads)
    timer = threading.Timer(time_limit or 0, child.time_out)
    try:
        child.send((task, order, estimator))
        # The clock starts once the estimator's library is imported.
        if problem := child.receive():
            raise MetakinError(f"a worker cannot load the estimator: {problem}")
        if time_limit is not None:
            timer.start()
        return bytes(child.receive())
    except (EOFError, OSError, pickle.UnpicklingError):
        child.close()
        crash = f"crashed with exit status {child.process.returncode}"
        return _native.failure(order, f"passed its time limit of {time_limit} s" if child.timed_out else crash)
    except BaseException:
        child.close()
        raise
    finally:
        timer.cancel()


def _exit_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def serve() -> None:
    """The child's loop. What estimators print goes to standard error, and not into the replies."""
    replies = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)
    warnings.simplefilter("ignore")
    threading.Thread(target=_exit_with_parent, args=[os.getppid()], daemon=True).start()
    while True:
        try:
            task, order, pickled = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        try:
            own = Own("", pickle.loads(pickled))
        except Exception as error:
            replies.write(pickle.dumps(repr(error)))
            continue
        replies.write(pickle.dumps(None))
        replies.write(pickle.dumps(_native.compute_own(task, order, own)))
