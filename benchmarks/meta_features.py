"""Meta-features beside pymfe and problexity, and on tall and wide tables."""

from pathlib import Path

import numpy as np
import pandas as pd
from harness import READ, metakin, peer, show, with_avx2, write_table

PEERS = {
    "pymfe": (READ + "from pymfe.mfe import MFE", "MFE(groups=sys.argv[2], random_state=0).fit(x, y).extract()"),
    "problexity": (READ + "import problexity", "problexity.ComplexityCalculator().fit(x, y)"),
}

# For complexity both peers hold all distances, 20 GB at 50,000 rows, so they meet ten times the columns instead.
CASES = [
    ("complexity", 5000, 20, ["pymfe", "problexity"]),
    ("complexity", 5000, 200, ["pymfe", "problexity"]),
    ("complexity", 50_000, 20, []),
    ("default", 5000, 20, ["pymfe"]),
    ("default", 50_000, 20, ["pymfe"]),
]


def regression(folder: Path) -> None:
    path, rng = folder / "numbers.csv", np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(2000, 20))).add_prefix("x")
    table["class"] = table @ rng.normal(size=20) + 2 * table.x0 * table.x1 + rng.normal(size=2000)
    table.round(6).to_csv(path, index=False)
    ours = metakin("describe", path, "--groups", "regression", "--threads", 1, repeats=3)
    theirs = peer(READ + "import problexity", "problexity.ComplexityCalculator(mode='regression').fit(x, y)", path)
    show("regression, 2,000 × 20", ours, {"problexity": theirs})


def run(folder: Path) -> None:
    regression(folder)
    for group, rows, columns, peers in CASES:
        path = write_table(folder, rows, columns)
        flags = ["--groups", group, "--scale", "none", "--max-rows", rows, "--threads", 1]
        ours = metakin("describe", path, *flags, repeats=3 if rows <= 5000 else 1)
        theirs = {name: peer(*PEERS[name], path, group) for name in peers}
        show(f"{group}, {rows:,} × {columns}", ours, theirs)
        if (rows, columns) == (5000, 20):
            show("  with AVX2", with_avx2("describe", path, *flags, repeats=3), theirs)
    for rows, columns in ((1_000_000, 50), (500, 5000)):
        ours = metakin("describe", write_table(folder, rows, columns), "--groups", "all")
        show(f"all, {rows:,} × {columns:,}", ours, {})
