"""The public tables behind the benchmarks of quality and cost."""

import csv
import os
from pathlib import Path


def corpus(variable: str = "METAKIN_CORPUS") -> tuple[Path, list[dict[str, str]]]:
    """The folder that this variable names, and its manifest."""
    folder = Path(os.environ[variable])
    with (folder / "manifest.csv").open() as manifest:
        return folder, list(csv.DictReader(manifest))
