"""The cost of advice beside trying everything in scikit-learn."""

import csv
import os
from pathlib import Path

from harness import metakin, peer, write_table

TRY_EVERYTHING = """
import json, pandas, metakin
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.metrics import accuracy_score
path, target, repeats = sys.argv[1:]
if ".arff" in path:
    import gzip, scipy.io.arff
    table = pandas.DataFrame(scipy.io.arff.loadarff(gzip.open(path, "rt"))[0])
else:
    table = pandas.read_csv(path)
table = table.dropna(subset=target)
y = pandas.factorize(table.pop(target))[0]
advice = metakin.recommend(table, y.astype(str), selector="average", quiet=True)
folds = list(RepeatedStratifiedKFold(n_splits=5, n_repeats=int(repeats), random_state=1).split(table, y))
prepared = [(advice.estimator()[0].fit(table.iloc[train]).transform(table), train, test) for train, test in folds]
models = {entry.learner: advice.estimator(entry.learner)[-1] for entry in advice.ranking}
"""

SCORE = """
def score(model, x, train, test):
    try:
        return accuracy_score(y[test], model.fit(x[train], y[train]).predict(x[test]))
    except (ValueError, IndexError):
        return 0.0
print(json.dumps({name: sum(score(model, *fold) for fold in prepared) / len(folds) for name, model in models.items()}))
"""


def corpus() -> tuple[Path, list[dict[str, str]]]:
    """The folder that METAKIN_CORPUS names, and its manifest."""
    folder = Path(os.environ["METAKIN_CORPUS"])
    with (folder / "manifest.csv").open() as manifest:
        return folder, list(csv.DictReader(manifest))


def cost() -> None:
    """Every eighth table of 1,000 to 5,000 rows, from the first in the manifest's order."""
    folder, entries = corpus()
    sample = [entry for entry in entries if 1000 <= int(entry["rows"]) <= 5000][::8]
    names = ["recommend", "recommend --race", "benchmark --folds 5 --repeats 1"]
    commands: dict[str, list[float]] = {name: [] for name in names}
    theirs = []
    for entry in sample:
        path, target = folder / entry["file"], entry["target"]
        theirs.append(peer(TRY_EVERYTHING, SCORE, path, target, 1).cpu)
        for command, seconds in commands.items():
            seconds.append(metakin(*command.split(), path, "--target", target).cpu)
        print(
            f"  {entry['file']}: scikit-learn {theirs[-1]:.1f} s, ours",
            *(f"{times[-1]:.2f}" for times in commands.values()),
        )
    print(f"scikit-learn, 5 folds of all 11 on {len(sample)} tables, preparation left out: {sum(theirs):.0f} s CPU")
    for command, seconds in commands.items():
        print(f"  {command}: {sum(seconds):.1f} s CPU, {sum(theirs) / sum(seconds):.1f}× less")


def run(folder: Path) -> None:
    cost()
    path = write_table(folder, 1_000_000, 50)
    reading, advising = metakin("inspect", path, repeats=2), metakin("recommend", path, repeats=2)
    print(
        f"1,000,000 × 50: recommend adds {advising.wall - reading.wall:.2f} s wall, "
        f"{advising.cpu - reading.cpu:.2f} s CPU"
    )
    example = Path(__file__).parent.parent / "examples" / "penguins.csv"
    print(f"the example: {metakin('recommend', example, '--target', 'species', repeats=5)}")
