"""`thorough` beside a minute of FLAML and of AutoGluon, on every fifth table of `quality`."""

import os
from pathlib import Path

from quality import EFFORTS, beside, measure, small_tables


def run(scratch: Path) -> None:
    """METAKIN_SEARCHERS names those that are installed: flaml, autogluon, or both with a comma."""
    (folder, entries), peers = small_tables(), os.environ["METAKIN_SEARCHERS"].split(",")
    results = measure(scratch, folder, entries[::5], [*peers, EFFORTS[1], "metakin --effort thorough"])
    for peer in peers:
        beside(results, peer)
