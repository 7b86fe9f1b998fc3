"""Adds to the experience that ships with the `tuned` portfolio.

    python scripts/learn_tuned.py FOLDER N

FOLDER holds the corpora. Each family's largest table is learned, with N tasks derived from it, into
crates/knowledge/tuned.sqlite. What is there stays, so a run can be resumed, and a larger N adds only the new tasks.
Families that judge the result are left out: those of TabArena's tables, and of a share of each corpus.
"""

import csv
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
METAKIN = ROOT / "target" / "release" / "metakin"
EXPERIENCE = ROOT / "crates" / "knowledge" / "tuned.sqlite"

# Each corpus, its kind of task, and the tables whose families stay untouched.
CORPORA = [
    ("corpus-large", "classification", slice(1, None, 4)),
    ("corpus", "classification", slice(0, None, 6)),
    ("corpus-regression", "regression", slice(0, None, 4)),
]
OF_TABARENA = """
airfoil amazon-access annealing bank-marketing blood-transfusion-service california-housing credit-default diabetes-130
fathead-minnow german-credit give-me-some-credit job-change nasa pima-indians-diabetes protein-structure
qsar-biodegradation r-diamonds sarah-diamonds seismic-bumps wine-quality
"""

# Tables beyond these would take most of the time, and teach little.
MAX_COLUMNS, MAX_CLASSES = 300, 20


def listed(folder: Path, task: str) -> list[dict[str, str]]:
    with (folder / "manifest.csv").open() as manifest:
        return [entry | {"file": str(folder / entry["file"]), "task": task} for entry in csv.DictReader(manifest)]


def tables(folder: Path) -> list[dict[str, str]]:
    """The largest table of each family and kind of task that is not held out."""
    corpora = [(listed(folder / name, task), part) for name, task, part in CORPORA]
    held_out = {entry["family"] for entries, part in corpora for entry in entries[part]} | set(OF_TABARENA.split())
    entries = [
        entry
        for entries, _ in corpora
        for entry in entries
        if entry["family"] not in held_out
        and int(entry["columns"]) <= MAX_COLUMNS
        and int(entry.get("classes", 0)) <= MAX_CLASSES
    ]
    largest = {(entry["family"], entry["task"]): entry for entry in sorted(entries, key=lambda own: int(own["rows"]))}
    # A table that is in two corpora has one name, under which only one can be stored.
    return list({Path(entry["file"]).name.split(".")[0]: entry for entry in largest.values()}.values())


def write_manifest(path: Path, entries: list[dict[str, str]]) -> None:
    with path.open("w") as file:
        columns = ["file", "target", "ignore", "missing", "task", "family", "source"]
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(entries)


def main(folder: str, n_derived: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        manifest = Path(scratch, "manifest.csv")
        write_manifest(manifest, tables(Path(folder).resolve()))
        flags = ["--portfolio", "tuned", "--derive", n_derived, "--max-rows", "1000", "--knowledge", str(EXPERIENCE)]
        subprocess.run([METAKIN, "learn", manifest, *flags], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
