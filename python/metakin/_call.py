"""From a Python call to the command's arguments, and back."""

import json
import logging
import os
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self, TextIO

from . import _native
from ._frames import Column, Frame, column_of
from .errors import MetakinError, UsageError

Table = tuple[Iterable[Column], Column | None]
log = logging.getLogger("metakin")


class Progress:
    """A line that redraws itself once work has lasted half a second. By default, only where someone sees it."""

    def __init__(self, wanted: bool | None) -> None:
        self.stream: TextIO = sys.stderr
        watched = "ipykernel" in sys.modules or (self.stream is not None and self.stream.isatty())
        self.wanted = watched if wanted is None else wanted
        self.stage, self.started, self.shown = "", time.monotonic(), 0
        self.opened = self.started

    def __call__(self, stage: str, done: int, total: int) -> None:
        now = time.monotonic()
        if stage != self.stage:
            self.stage, self.started = stage, now
        if self.wanted and done and now - self.opened > 0.5:
            left = (now - self.started) * (total - done) / done
            self._draw(f"{stage} {'█' * (20 * done // total):░<20} {100 * done // total}%, about {left:.0f} s left")

    def _draw(self, line: str) -> None:
        self.stream.write(f"\r{line:<{self.shown}}\r")
        self.stream.flush()
        self.shown = len(line)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.shown:
            self._draw("")


def flags(options: Mapping[str, Any]) -> list[str]:
    """Keywords as flags: ``max_rows=9`` is ``--max-rows=9``, True is a bare flag, and a list repeats it."""
    arguments = []
    for keyword, value in options.items():
        flag = "--" + keyword.replace("_", "-")
        if keyword == "measure" and isinstance(value, str):
            value = value.replace("_", "-")
        if keyword == "header" and value is False:
            flag, value = "--no-header", True
        if value is True:
            arguments.append(flag)
        elif keyword == "knowledge" and hasattr(value, "path"):
            arguments += flags({keyword: value.path})
        elif value is not None and value is not False:
            many = isinstance(value, Iterable) and not isinstance(value, str)
            arguments += [f"{flag}={item}" for item in (value if many else [value])]
    return arguments


def table_of(data: Any, y: Any = None) -> str | Table:
    """A path as it is, and anything else as columns."""
    if isinstance(data, str | os.PathLike):
        if y is not None:
            raise UsageError("a file holds its own labels: name their column with target=")
        return os.fspath(data)
    name = getattr(y, "name", None)
    return Frame(data), None if y is None else column_of(name if isinstance(name, str) and name else "y", y)


def call(command: Sequence[str], inputs: Mapping[str, str | Table], options: Mapping[str, Any]) -> dict[str, Any]:
    """The command's reply. Its notes go to the `metakin` logger, as they would to standard error."""
    options = dict(options)
    files = [table if isinstance(table, str) else f"<{name}>" for name, table in inputs.items()]
    tables = [(f"<{name}>", table) for name, table in inputs.items() if not isinstance(table, str)]
    quiet = options.pop("quiet", False)
    with Progress(options.pop("progress", False if quiet else None)) as progress:
        arguments = ["metakin", *command, *flags(options), *(["--", *files] if files else [])]
        reply: dict[str, Any] = json.loads(_native.answer(arguments, tables, progress))
    for note in [] if quiet else reply["notes"]:
        log.warning("metakin: %s", note)
    if reply["failure"]:
        raise MetakinError(reply["failure"])
    return reply
