"""Learns the `tuned` orders that ship: python scripts/learn_tuned.py CORPUS LARGE WORK.sqlite

It takes one table of each family of the two folders, but no family of every sixth table of the first or of every second
of the other. Those stay untouched, to judge the result. The predictions stay in WORK.sqlite, so a run can be resumed.
"""

import csv
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
METAKIN = ROOT / "target" / "release" / "metakin"


def listed(folder: str) -> list[dict[str, str]]:
    with Path(folder, "manifest.csv").open() as manifest:
        return [entry | {"file": str(Path(folder, entry["file"]).resolve())} for entry in csv.DictReader(manifest)]


def main(corpus: str, large: str, work: str) -> None:
    small_tables, large_tables = listed(corpus), listed(large)
    taken = {entry["family"] for entry in small_tables[::6] + large_tables[1::2]}
    manifest = Path(work).with_suffix(".csv")
    with manifest.open("w") as file:
        writer = csv.DictWriter(
            file, ["file", "target", "ignore", "missing", "family", "source"], extrasaction="ignore"
        )
        writer.writeheader()
        for entry in large_tables + small_tables:
            if entry["family"] not in taken:
                taken.add(entry["family"])
                writer.writerow(entry)
    flags = ["--portfolio", "tuned", "--knowledge", work]
    subprocess.run([METAKIN, "learn", manifest, *flags], check=True)
    subprocess.run([METAKIN, "knowledge", "export", ROOT / "crates" / "knowledge" / "tuned.csv", *flags], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
