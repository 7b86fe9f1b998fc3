"""The public tables behind the benchmarks of quality and cost."""

import csv
import os
from pathlib import Path


def corpus() -> tuple[Path, list[dict[str, str]]]:
    """The folder that METAKIN_CORPUS names, and its manifest."""
    folder = Path(os.environ["METAKIN_CORPUS"])
    with (folder / "manifest.csv").open() as manifest:
        return folder, list(csv.DictReader(manifest))
