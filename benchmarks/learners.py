"""Each learner beside its scikit-learn original: fitting half of a table and predicting the rest, on one thread."""

import json
from dataclasses import replace
from pathlib import Path

from harness import READ, metakin, peer, show, write_table

# Rows, columns and classes, then ten times the cells.
SHAPES = {
    "tall": [(5000, 20, 2), (50_000, 20, 2)],
    "wide": [(400, 500, 2), (400, 5000, 2)],
    "many-class": [(2000, 20, 30), (20_000, 20, 30)],
}

# A first fit on a few rows leaves lazy imports out of the time.
PREPARE = """
from sklearn import discriminant_analysis, ensemble, linear_model, naive_bayes, neighbors, neural_network, svm, tree
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import scale
train, test, labels, _ = train_test_split(scale(x), y, test_size=0.5, stratify=y, random_state=0)
eval(sys.argv[2]).fit(train[:20, :2], np.arange(20) % 2).predict(test[:20, :2])
"""


def run(folder: Path) -> None:
    ranking = metakin("recommend", write_table(folder, 100, 2), "--selector", "average", "--format", "json").output
    originals = sorted((entry["learner"], entry["scikit_learn"]) for entry in json.loads(ranking)["ranking"])
    flags = ["--folds", 2, "--repeats", 1, "--threads", 1, "--timings", "--format", "json"]
    for kind, shapes in SHAPES.items():
        for rows, columns, classes in shapes:
            path = write_table(folder, rows, columns, classes)
            for learner, call in originals:
                process = metakin("benchmark", path, "--learners", learner, *flags)
                (result,) = json.loads(process.output)["results"]
                seconds = result["fit_seconds"] + result["predict_seconds"]
                theirs = peer(READ + PREPARE, "eval(sys.argv[2]).fit(train, labels).predict(test)", path, call)
                title = f"{kind}, {rows:,} × {columns:,}, {classes} classes, {learner}"
                show(title, replace(process, wall=seconds, cpu=seconds), {"scikit-learn": theirs}, clock="wall")
