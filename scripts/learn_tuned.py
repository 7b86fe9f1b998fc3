"""Learns the `tuned` orders that ship.

    python scripts/learn_tuned.py WORK.sqlite classification CORPUS LARGE
    python scripts/learn_tuned.py WORK.sqlite regression CORPUS

It takes one table of each family, but no family of every sixth table of a corpus of classes, every second of the large
tables, or every fourth of a corpus of regressions. Those stay untouched, to judge the result. The predictions stay in
WORK.sqlite, so a run can be resumed.
"""

import csv
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
METAKIN = ROOT / "target" / "release" / "metakin"
HELD_OUT = {"classification": [slice(0, None, 6), slice(1, None, 2)], "regression": [slice(0, None, 4)]}
ORDERS = {"classification": "tuned.csv", "regression": "tuned-regression.csv"}


def listed(folder: str) -> list[dict[str, str]]:
    with Path(folder, "manifest.csv").open() as manifest:
        return [entry | {"file": str(Path(folder, entry["file"]).resolve())} for entry in csv.DictReader(manifest)]


def main(work: str, task: str, *folders: str) -> None:
    corpora = [listed(folder) for folder in folders]
    taken = {entry["family"] for entries, part in zip(corpora, HELD_OUT[task], strict=True) for entry in entries[part]}
    manifest = Path(work).with_suffix(".csv")
    with manifest.open("w") as file:
        writer = csv.DictWriter(
            file, ["file", "target", "ignore", "missing", "family", "source"], extrasaction="ignore"
        )
        writer.writeheader()
        for entry in (entry for entries in reversed(corpora) for entry in entries):
            if entry["family"] not in taken:
                taken.add(entry["family"])
                writer.writerow(entry)
    flags = ["--portfolio", "tuned", "--knowledge", work, "--task", task]
    subprocess.run([METAKIN, "learn", manifest, *flags], check=True)
    subprocess.run([METAKIN, "knowledge", "export", ROOT / "crates" / "knowledge" / ORDERS[task], *flags], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
