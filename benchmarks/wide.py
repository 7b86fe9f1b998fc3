"""`fit` on a table in the shape of gene data, beside default LightGBM; and on long texts under a time limit."""

from pathlib import Path

import numpy as np
import pandas as pd
from harness import READ, metakin, peer, show, write_table

TEXTS, WORDS, LIMITS = 10_000, 400, (3, 10)


def write_texts(folder: Path) -> Path:
    """Texts of words by Zipf's law, in which one class favours a few."""
    rng = np.random.default_rng(0)
    words = np.array(["".join(rng.choice(list("abcdefghiklmnoprstu"), rng.integers(3, 10))) for _ in range(20_000)])
    labels, drawn = rng.integers(0, 2, TEXTS), (rng.zipf(1.2, (TEXTS, WORDS)) - 1) % len(words)
    drawn[labels == 1, 0] = rng.integers(100, 110, labels.sum())
    table = pd.DataFrame(
        {"text": [" ".join(words[row]) for row in drawn], "x": rng.normal(size=TEXTS), "class": labels}
    )
    table.to_csv(folder / "texts.csv", index=False)
    return folder / "texts.csv"


def run(folder: Path) -> None:
    path, flags = write_table(folder, 200, 20_000), ["--threads", 1, "--output", folder / "wide.metakin"]
    theirs = peer(READ + "from lightgbm import LGBMClassifier", "LGBMClassifier(n_jobs=1, verbose=-1).fit(x, y)", path)
    show("200 × 20,000", metakin("fit", path, *flags), {"lightgbm": theirs})
    path = write_texts(folder)
    print(f"{TEXTS:,} texts of {WORDS} words:", metakin("fit", path, *flags))
    for limit in LIMITS:
        print(f"  within {limit} s:", metakin("fit", path, *flags, "--time-limit", limit))
