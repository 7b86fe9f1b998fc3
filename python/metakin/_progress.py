"""The progress line on standard error."""

import sys
import time
from typing import Self, TextIO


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
        # What follows a comma is a remark on the same stage.
        if (name := stage.partition(",")[0]) != self.stage:
            self.stage, self.started = name, now
        if not self.wanted or now - self.opened <= 0.5:
            return
        if 0 < done < total:
            left = (now - self.started) * (total - done) / done
            self._draw(f"{stage} {'█' * (20 * done // total):░<20} {100 * done // total}%, about {left:.0f} s left")
        else:
            self._draw(f"{'working' if done else stage}, {now - self.opened:.0f} s so far")

    def _draw(self, line: str) -> None:
        self.stream.write(f"\r{line:<{self.shown}}\r")
        self.stream.flush()
        self.shown = len(line)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.shown:
            self._draw("")
