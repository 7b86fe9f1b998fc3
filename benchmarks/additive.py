"""The additive learner beside InterpretML's explainable boosting machine at its defaults, on small tables."""

from pathlib import Path

import pandas as pd
from corpus import corpus
from quality import measure
from unseen import NumericTrial, Trial

OURS, THEIRS = "metakin --learner additive", "interpret.glassbox"

# The peer takes many minutes on larger tables, and did not finish these in seven.
MAX_CELLS = 40_000
UNFINISHED = ("lsvt-voice", "wdbc", "soil-resistivity")


def small(variable: str, first: int, step: int) -> tuple[Path, list[dict[str, str]]]:
    folder, entries = corpus(variable)
    fitting = (entry for entry in entries[first::step] if int(entry["rows"]) * int(entry["columns"]) <= MAX_CELLS)
    return folder, [
        entry for entry in fitting if int(entry.get("classes", 2)) <= 3 and not entry["file"].startswith(UNFINISHED)
    ]


def run(scratch: Path) -> None:
    both = [
        measure(scratch, *small("METAKIN_CORPUS", 0, 12), [OURS, THEIRS], Trial).rename(columns={"log_loss": "error"}),
        measure(scratch, *small("METAKIN_REGRESSION", 0, 8), [OURS, THEIRS], NumericTrial).rename(
            columns={"rmse": "error"}
        ),
    ]
    for title, results in zip(["log loss", "RMSE", "both"], [*both, pd.concat(both)], strict=True):
        errors, times = (results[figure][OURS] / results[figure][THEIRS] for figure in ("error", "cpu_seconds"))
        print(
            f"{title}, {len(results)} tables: median {errors.median():.3f}× the peer's, mean {errors.mean():.3f} ±",
            f"{errors.sem():.3f}, worst {errors.max():.2f}; in a median {times.median():.3f} of its CPU time",
        )
