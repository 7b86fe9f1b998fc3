"""Scores metakin and its peers on a third of a table that they have not seen, each on one thread."""

import gzip
import importlib
import io
import json
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

import arff
import numpy as np
import pandas as pd
from harness import metakin
from sklearn.metrics import log_loss, roc_auc_score

MIN_CLASS_ROWS = 6
SEARCH_SECONDS = 60
NUMBERS = ("NUMERIC", "REAL", "INTEGER")


class Trial:
    """One table, divided. Classes are numbered, and the rarest are left out, since they cannot be scored."""

    kind = "Classifier"

    def __init__(self, folder: Path, entry: dict[str, str]) -> None:
        table = read(folder / entry["file"]).drop(columns=entry["ignore"].split(";"), errors="ignore")
        table = table[table.groupby(entry["target"]).transform("size") >= MIN_CLASS_ROWS].reset_index(drop=True)
        labels = table.pop(entry["target"]).factorize()[0]
        dealt = pd.Series(labels).iloc[np.random.RandomState(7).permutation(len(labels))].sort_values(kind="stable")
        self.x, self.is_unseen = table, table.index.isin(dealt.index[::3])
        self.y, self.truth = labels[~self.is_unseen], labels[self.is_unseen]

    def scores(self, system: str) -> dict[str, float]:
        """A system is a peer, or "metakin" with flags."""
        name, *flags = system.split()
        probabilities, seconds = self._ours(flags) if name == "metakin" else self._theirs(name)
        shares = np.asarray(probabilities, float).clip(1e-6)
        shares /= shares.sum(axis=1, keepdims=True)
        return {
            "accuracy": np.mean(shares.argmax(axis=1) == self.truth),
            "roc_auc": roc_auc_score(self.truth, shares[:, 1] if shares.shape[1] == 2 else shares, multi_class="ovr"),
            "log_loss": log_loss(self.truth, shares),
            "cpu_seconds": seconds,
        }

    def _ours(self, flags: list[str]) -> tuple[Any, float]:
        _, rows, seconds = self._fit_and_predict([f"c{label}" for label in self.y], flags)
        return rows[[f"probability.c{label}" for label in np.unique(self.y)]], seconds

    def _fit_and_predict(self, labels: Any, flags: list[str]) -> tuple[dict[str, Any], pd.DataFrame, float]:
        """What `fit` and `predict` write. The time is that of both processes, with reading and writing the model."""
        with tempfile.TemporaryDirectory() as folder:
            train, test, model = (Path(folder, name) for name in ("train.csv", "test.csv", "model.metakin"))
            self.x[~self.is_unseen].copy().assign(label_=labels).to_csv(train, index=False)
            self.x[self.is_unseen].to_csv(test, index=False)
            fitted = metakin("fit", train, "--output", model, "--threads", 1, "--format", "json", *flags)
            predicted = metakin("predict", model, test, "--threads", 1)
        return json.loads(fitted.output), pd.read_csv(io.StringIO(predicted.output)), fitted.cpu + predicted.cpu

    def _theirs(self, name: str, **settings: Any) -> tuple[Any, float]:
        words = self.x.select_dtypes(exclude=["number", "bool"])
        x = self.x.assign(**{column: words[column].fillna("?").astype(str).astype("category") for column in words})
        x.columns = [f"c{position}" for position in range(x.shape[1])]
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            fit = fitter(name, folder, self.kind, settings)
            start = time.process_time()
            model = fit(x[~self.is_unseen], pd.Series(self.y, x.index[~self.is_unseen], name="y"))
            predict = model.predict_proba if self.kind == "Classifier" else model.predict
            return predict(x[self.is_unseen]), time.process_time() - start


class NumericTrial(Trial):
    """The same for a regression."""

    kind = "Regressor"

    def __init__(self, folder: Path, entry: dict[str, str]) -> None:
        self.x, numbers = read_numbers(folder, entry)
        self.is_unseen = self.x.index.isin(np.random.RandomState(7).permutation(len(numbers))[::3])
        self.y, self.truth = numbers[~self.is_unseen], numbers[self.is_unseen]

    def scores(self, system: str) -> dict[str, float]:
        """For metakin also the share of the rows that their intervals cover, and the estimate."""
        (name, *flags), own = system.split(), dict.fromkeys(["covered", "expected_score", "low", "high"], np.nan)
        if name == "metakin":
            said, rows, seconds = self._fit_and_predict(self.y, ["--task", "regression", *flags])
            said["covered"] = np.mean((rows["low"] <= self.truth) & (self.truth <= rows["high"]))
            predicted, own = rows["prediction"], {key: said[key] for key in own}
        else:
            predicted, seconds = self._theirs(name)
        return {"rmse": np.sqrt(np.mean((predicted - self.truth) ** 2)), "cpu_seconds": seconds} | own


def read_numbers(folder: Path, entry: dict[str, str]) -> tuple[pd.DataFrame, Any]:
    """A regression's columns and targets."""
    table = read(folder / entry["file"]).drop(columns=entry["ignore"].split(";"), errors="ignore")
    table = table.dropna(subset=entry["target"]).reset_index(drop=True)
    return table, table.pop(entry["target"]).to_numpy(float)


def read(path: Path) -> pd.DataFrame:
    if ".arff" not in path.suffixes:
        return pd.read_csv(path, keep_default_na=False, na_values=[""], low_memory=False)
    with gzip.open(path, "rt", errors="replace") as file:
        content = arff.load(file)
    kinds = dict(content["attributes"])
    table = pd.DataFrame(content["data"], columns=list(kinds))
    # The letter keeps a nominal 1 a word.
    return table.apply(lambda cells: cells.astype(float) if kinds[cells.name] in NUMBERS else "v" + cells.astype("str"))


def fitter(name: str, folder: str, kind: str, settings: dict[str, Any]) -> Any:
    """The function that fits this peer: a booster with these settings, or a search of a minute for a classifier."""
    library = importlib.import_module(name)
    if name == "catboost":
        booster = getattr(library, f"CatBoost{kind}")(thread_count=1, verbose=0, allow_writing_files=False, **settings)
        return lambda x, y: booster.fit(x, y, cat_features=list(x.select_dtypes("category")))
    if name == "lightgbm":
        return getattr(library, f"LGBM{kind}")(n_jobs=1, verbose=-1, **settings).fit
    if name == "xgboost":
        return getattr(library, f"XGB{kind}")(n_jobs=1, enable_categorical=True).fit
    if name == "interpret.glassbox":
        return getattr(library, f"ExplainableBoosting{kind}")(n_jobs=1).fit
    if name == "flaml":
        search = library.AutoML(task="classification", time_budget=SEARCH_SECONDS, n_jobs=1, verbose=0, seed=0)
        return lambda x, y: search.fit(x, y) or search
    from autogluon.tabular import TabularPredictor

    return lambda x, y: TabularPredictor(
        "y", "binary" if y.max() == 1 else "multiclass", "log_loss", folder, verbosity=0
    ).fit(
        x.join(y),
        time_limit=SEARCH_SECONDS,
        num_cpus=1,
        presets="best_quality",
        dynamic_stacking=False,
        ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
    )
