"""The cost of advice beside trying everything in scikit-learn."""

from pathlib import Path

from harness import metakin, peer, show, write_table

TRY_EVERYTHING = """
import json, pandas, metakin
from sklearn.model_selection import StratifiedKFold
from sklearn.metrics import accuracy_score
path, target, n_folds = sys.argv[1:]
if ".arff" in path:
    import gzip, scipy.io.arff
    table = pandas.DataFrame(scipy.io.arff.loadarff(gzip.open(path, "rt"))[0])
else:
    table = pandas.read_csv(path)
table = table.dropna(subset=target)
y = pandas.factorize(table.pop(target))[0]
advice = metakin.recommend(table, y.astype(str), selector="average", quiet=True)
folds = list(StratifiedKFold(5, shuffle=True, random_state=1).split(table, y))[: int(n_folds)]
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


def run(folder: Path) -> None:
    for rows, n_folds in ((2000, 5), (20_000, 1)):
        path = write_table(folder, rows, 20)
        theirs = peer(TRY_EVERYTHING, SCORE, path, "class", n_folds).times(5 / n_folds)
        name = "scikit-learn, all 11" + (", 5 × the time of one fold" if n_folds == 1 else " on 5 folds")
        show(f"recommend, {rows:,} × 20", metakin("recommend", path, repeats=3), {name: theirs})
    path = write_table(folder, 1_000_000, 50)
    reading, advising = metakin("inspect", path, repeats=2), metakin("recommend", path, repeats=2)
    print(
        f"1,000,000 × 50: recommend adds {advising.wall - reading.wall:.2f} s wall, "
        f"{advising.cpu - reading.cpu:.2f} s CPU"
    )
    example = Path(__file__).parent.parent / "examples" / "penguins.csv"
    print(f"the example: {metakin('recommend', example, '--target', 'species', repeats=5)}")
