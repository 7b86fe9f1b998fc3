"""`fit` on a million rows beside default CatBoost, and how well it keeps a time limit."""

from pathlib import Path

from harness import READ, metakin, peer, show, write_table

CATBOOST = "CatBoostClassifier(thread_count=1, verbose=0, allow_writing_files=False).fit(x, y)"
LIMITS = [(5000, 20, 1), (5000, 20, 3), (100_000, 50, 5), (1_000_000, 50, 20)]


def run(folder: Path) -> None:
    flags = ["--output", folder / "model.metakin", "--threads", 1]
    for rows, columns, seconds in LIMITS:
        limited = metakin("fit", write_table(folder, rows, columns), *flags, "--time-limit", seconds)
        show(f"{rows:,} × {columns}, within {seconds} s", limited, {})
    path = write_table(folder, 1_000_000, 50)
    theirs = peer(READ + "from catboost import CatBoostClassifier", CATBOOST, path)
    show("1,000,000 × 50", metakin("fit", path, *flags), {"catboost": theirs})
