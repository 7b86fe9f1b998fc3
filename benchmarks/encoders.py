"""What the encoders make of many levels, of levels that mean nothing, and of text."""

import os
import sysconfig
from ast import AsyncFunctionDef, FunctionDef, get_docstring, parse, walk
from pathlib import Path

import metakin
import numpy as np
import pandas as pd
from catboost import CatBoostClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

PACKAGES = ["asyncio", "email", "idlelib", "logging", "tkinter", "unittest", "xml"]


def split(path: Path, target: str) -> list[pd.DataFrame]:
    x = pd.read_csv(path)
    y = x.pop(target)
    return list(train_test_split(x, y, test_size=1 / 3, stratify=y, random_state=0))


def docstrings() -> pd.DataFrame:
    """Real prose that every machine has: the docstrings of Python's own packages, labelled by package."""
    rows = []
    for package in PACKAGES:
        for path in sorted(Path(sysconfig.get_path("stdlib"), package).rglob("*.py")):
            functions = [
                node for node in walk(parse(path.read_bytes())) if isinstance(node, FunctionDef | AsyncFunctionDef)
            ]
            rows += [(text, package) for text in map(get_docstring, functions) if text]
    return pd.DataFrame(rows, columns=["text", "package"]).drop_duplicates("text")


def run(_: Path) -> None:
    folder = Path(os.environ["METAKIN_LARGE"])
    train, test, y, truth = split(folder / "amazon-access.csv.gz", "ACTION")
    theirs = CatBoostClassifier(verbose=0, allow_writing_files=False, cat_features=list(train)).fit(train, y)
    ours = metakin.fit(train, y, learner="boosting", quiet=True)
    aucs = (
        roc_auc_score(truth, ours.predict_proba(test, quiet=True)[:, 1]),
        roc_auc_score(truth, theirs.predict_proba(test)[:, 1]),
    )
    print("amazon-access, AUC: boosting {:.4f}, CatBoost {:.4f}".format(*aucs))

    train, test, y, truth = split(folder / "adult.csv.gz", "income")
    rng, accuracies = np.random.default_rng(0), []
    for _round in range(2):
        accuracies.append(
            (metakin.fit(train, y, learner="boosting", quiet=True).predict(test, quiet=True) == truth).mean()
        )
        train, test = (x.assign(random=[f"r{level}" for level in rng.integers(0, 5000, len(x))]) for x in (train, test))
    print("adult, accuracy: {:.2%}; with a random column of 5,000 levels {:.2%}".format(*accuracies))

    train, test = train_test_split(docstrings(), test_size=1 / 3, random_state=0)
    linear = make_pipeline(
        TfidfVectorizer(sublinear_tf=True), LogisticRegressionCV(Cs=[1, 10, 100], cv=3, max_iter=300)
    )
    found = {"tf-idf": linear.fit(train.text, train.package).predict(test.text)}
    for learner in "boosting", None:
        found[learner or "the blend"] = metakin.fit(train, target="package", learner=learner, quiet=True).predict(test)
    print(
        f"{len(train)} docstrings, accuracy:",
        *(f"{name} {(own == test.package).mean():.1%};" for name, own in found.items()),
    )
