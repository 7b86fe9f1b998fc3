"""What `similar` adds to describing a table, against the shipped knowledge base and a large one."""

import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
from harness import metakin, write_table

DESCRIPTORS = 20


def enlarge(path: Path, size: int) -> None:
    """Copies of the shipped datasets, with every descriptor moved by about 5%."""
    metakin("knowledge", "merge", "shipped", "--knowledge", path)
    rng = np.random.default_rng(0)
    with closing(sqlite3.connect(path)) as store, store:
        originals = [id for (id,) in store.execute("SELECT id FROM datasets")]
        for id in range(max(originals) + 1, max(originals) + 1 + size - len(originals)):
            original = originals[id % len(originals)]
            columns = "family, source, fingerprint, n_rows, n_columns, n_classes"
            store.execute(
                f"INSERT INTO datasets SELECT ?, name || ?, {columns} FROM datasets WHERE id = ?",
                (id, id, original),
            )
            query = (
                "SELECT recipe, name, numbers, failure, fit_seconds FROM results "
                "JOIN recipes ON id = recipe WHERE dataset = ?"
            )
            for recipe, name, numbers, failure, seconds in store.execute(query, (original,)).fetchall():
                if name in ("columns", "general"):
                    values = np.frombuffer(numbers, "<f4")
                    moved = values * rng.normal(1, 0.05, len(values)).astype("<f4")
                    if name == "columns":
                        moved[::DESCRIPTORS] = values[::DESCRIPTORS]
                    numbers = moved.tobytes()
                store.execute("INSERT INTO results VALUES (?, ?, ?, ?, ?)", (id, recipe, numbers, failure, seconds))


def run(folder: Path) -> None:
    path = write_table(folder, 2000, 100)
    describing, searching = (
        metakin("describe", path, "--columns", repeats=3),
        metakin("similar", path, repeats=3),
    )
    print(
        f"2,000 × 100: similar takes {searching.wall:.2f} s, "
        f"{searching.wall - describing.wall:.2f} s more than describing"
    )
    enlarge(folder / "large.sqlite", 10_000)
    print(f"  against 10,000 datasets: {metakin('similar', path, '--knowledge', folder / 'large.sqlite', repeats=2)}")
    path = write_table(folder, 500, 5000)
    print(f"500 × 5,000: similar {metakin('similar', path)}")
    print(f"  compare with another such: {metakin('compare', path, write_table(folder, 400, 5000))}")
