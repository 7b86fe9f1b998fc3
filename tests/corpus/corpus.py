"""The public data behind these checks, in the folder that METAKIN_SHARED names."""

import csv
import os
from pathlib import Path

import pytest

SHARED = Path(os.environ["METAKIN_SHARED"])
with (SHARED / "corpus" / "manifest.csv").open() as manifest:
    ENTRIES = list(csv.DictReader(manifest))

# All files take many minutes, so the costlier tests take one in this many.
EVERY = int(os.environ.get("METAKIN_EVERY", 1))


# In a thin selection, a few tables of many classes or columns would take most of the time.
EFFORT = "normal" if EVERY <= 10 else "quick"


def one_entry_in(step):
    return pytest.mark.parametrize("entry", ENTRIES[::step], ids=lambda entry: entry["file"])


def arguments(entry):
    """The file and the flags that read it as the manifest says."""
    flags = [SHARED / "corpus" / entry["file"], "--target", entry["target"]]
    flags += [f"--ignore={name}" for name in entry["ignore"].split(";") if name]
    return flags + ([f"--missing={entry['missing']}"] if entry["missing"] else [])
