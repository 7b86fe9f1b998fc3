"""Advice among LightGBM, XGBoost and others that are not built in, with families held out."""

import csv
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import metakin
from corpus import corpus
from lightgbm import LGBMClassifier
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.linear_model import RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from xgboost import XGBClassifier


def run(folder: Path) -> None:
    source, entries = corpus()
    small = [
        entry
        for entry in entries
        if int(entry["rows"]) <= 1000 and int(entry["columns"]) <= 40 and int(entry["classes"]) <= 6
    ]
    with (folder / "manifest.csv").open("w") as manifest:
        writer = csv.DictWriter(manifest, list(small[0]))
        writer.writeheader()
        writer.writerows(entry | {"file": (source / entry["file"]).resolve()} for entry in small)
    portfolio = {
        "lightgbm": LGBMClassifier(verbose=-1, n_jobs=1),
        "xgboost": XGBClassifier(n_jobs=1),
        "ridge": RidgeClassifier(),
        "qda": QuadraticDiscriminantAnalysis(reg_param=0.1),
        "svm, C = 10": SVC(C=10),
        "15 neighbours": KNeighborsClassifier(15, weights="distance"),
    }
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        learned = metakin.learn(
            folder / "manifest.csv", folder / "own.sqlite", portfolio=portfolio, executor=pool, quiet=True
        )
    print(f"{len(learned.failed)} failures were recorded")
    print(metakin.evaluate(folder / "own.sqlite", selector="landmarks"))
