"""The cost of advice on public tables, beside trying everything in scikit-learn."""

from pathlib import Path

from corpus import corpus
from harness import metakin, peer
from selection import SCORE, TRY_EVERYTHING


def run(_: Path) -> None:
    """Every eighth table of 1,000 to 5,000 rows, from the first in the manifest's order."""
    folder, entries = corpus()
    sample = [entry for entry in entries if 1000 <= int(entry["rows"]) <= 5000][::8]
    names = ["recommend", "recommend --race", "benchmark --folds 5 --repeats 1"]
    commands: dict[str, list[float]] = {name: [] for name in names}
    theirs = []
    for entry in sample:
        path, target = folder / entry["file"], entry["target"]
        theirs.append(peer(TRY_EVERYTHING, SCORE, path, target, 5).cpu)
        for command, seconds in commands.items():
            seconds.append(metakin(*command.split(), path, "--target", target).cpu)
        print(
            f"  {entry['file']}: scikit-learn {theirs[-1]:.1f} s, ours",
            *(f"{times[-1]:.2f}" for times in commands.values()),
        )
    print(f"scikit-learn, 5 folds of all 11 on {len(sample)} tables, preparation left out: {sum(theirs):.0f} s CPU")
    for command, seconds in commands.items():
        print(f"  {command}: {sum(seconds):.1f} s CPU, {sum(theirs) / sum(seconds):.1f}× less")
