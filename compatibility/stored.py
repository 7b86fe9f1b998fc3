"""Stores what a user of the installed release may keep: `python -m compatibility.stored FOLDER`.

Those are models, pickles and a knowledge base, with `answers.json` of what each gave.
"""

import json
import pickle
import sys
import tempfile
from pathlib import Path
from typing import Any

import metakin
import pandas as pd

from .tables import write_known_tables, write_table


def table(seed: int) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        return pd.read_csv(write_table(Path(folder, "table.csv"), seed))


def opened(path: Path) -> Any:
    if path.suffix == ".pickle":
        return pickle.loads(path.read_bytes())
    return metakin.load(path) if path.suffix == ".metakin" else metakin.KnowledgeBase(path)


def answers(stored: Any) -> list[Any]:
    """All that a stored thing says of new rows, or else of itself."""
    rows = table(2).drop(columns="label")[:10]
    if isinstance(stored, metakin.KnowledgeBase):
        return [f"{own.name}: {own.rows}" for own in stored.datasets]
    if not hasattr(stored, "predict"):
        return [own.learner for own in stored.ranking]
    is_regression = getattr(getattr(stored, "model_", stored), "task", None) == "regression"
    figures = stored.predict_range(rows) if is_regression else stored.predict_proba(rows)
    return [*stored.predict(rows).tolist(), *figures.ravel().tolist()]


def main(folder: Path) -> None:
    folder.mkdir()
    x = table(1)
    classes, numbers = x.pop("label"), x.length * x.width
    metakin.fit(x, classes, effort="quick", measure="f1", output=folder / "classes.metakin")
    metakin.fit(x, numbers, effort="quick", output=folder / "numbers.metakin")
    pickled = {
        "model": metakin.fit(x, classes == "yes", learner="rbf_svm"),
        "auto_classifier": metakin.AutoClassifier(learner="knn").fit(x, classes),
        "auto_regressor": metakin.AutoRegressor(learner="kernel_ridge").fit(x, numbers),
        "recommendation": metakin.recommend(x, classes),
    }
    for name, value in pickled.items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(value))
    with tempfile.TemporaryDirectory() as scratch:
        known = write_known_tables(Path(scratch, "known"), 2)
        metakin.learn(known, folder / "tuned.sqlite", portfolio="tuned")
    said = {path.name: answers(opened(path)) for path in sorted(folder.iterdir())}
    (folder / "answers.json").write_text(json.dumps(said) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
