"""How the time of `explain` and of `predict --reasons` grows from 100 columns to 1,000, for several kinds of model."""

from pathlib import Path

import pandas as pd
from harness import metakin, write_table

WIDTHS = (100, 1000)
MODELS = {
    "the blend": [],
    **{own: ["--learner", own] for own in ("boosting", "logistic_regression", "real_mlp", "random_forest", "rbf_svm")},
}
TRAINING, EXPLAINED, WITH_REASONS = 1000, 500, 128


def run(folder: Path) -> None:
    for width in WIDTHS:
        table = pd.read_csv(write_table(folder, TRAINING + EXPLAINED, width))
        for name, rows in ("known", table[:TRAINING]), ("new", table[TRAINING:]), ("few", table[-WITH_REASONS:]):
            rows.to_csv(folder / f"{name}-{width}.csv", index=False)
    for name, flags in MODELS.items():
        seconds = []
        for width in WIDTHS:
            model = folder / f"{width}.metakin"
            metakin("fit", folder / f"known-{width}.csv", "--output", model, *flags)
            explained = metakin("explain", model, folder / f"new-{width}.csv", "--threads", 1)
            reasons = metakin("predict", model, folder / f"few-{width}.csv", "--reasons", 3, "--threads", 1)
            seconds.append((explained.cpu, reasons.cpu))
        for work, narrow, wide in zip(("explain", "--reasons"), *seconds, strict=True):
            print(f"{name}, {work}: {narrow:.2f} s and {wide:.2f} s of CPU time, {wide / narrow:.1f}×")
