"""Advice for tables that the knowledge base has never seen, judged by scikit-learn's own scores.

METAKIN_SCORES names a CSV of them, with the columns file, learner and accuracy.
"""

import io
import os
from pathlib import Path

import pandas as pd
from corpus import corpus
from harness import metakin

ADVICE = {"average": ["--selector", "average"], "default": [], "--race": ["--race"]}
FOLDS = 3


def run(folder: Path) -> None:
    source, entries = corpus()
    scores = pd.read_csv(os.environ["METAKIN_SCORES"]).pivot(index="file", columns="learner", values="accuracy")
    families, regrets = sorted({entry["family"] for entry in entries}), []
    for fold in range(FOLDS):
        store = ["--knowledge", folder / f"without-{fold}.sqlite"]
        unseen = [entry for entry in entries if entry["family"] in families[fold::FOLDS]]
        metakin("knowledge", "merge", "shipped", *store)
        metakin("knowledge", "remove", *(entry["file"].split(".")[0] for entry in unseen), *store)
        # One table of each family, so that each weighs the same.
        for entry in {entry["family"]: entry for entry in unseen if entry["file"] in scores.index}.values():
            flags = [source / entry["file"], "--target", entry["target"], "--format", "csv", *store]
            flags += [f"--{flag}={item}" for flag in ("ignore", "missing") for item in entry[flag].split(";") if item]
            # The scores that judge the advice are on shuffled folds.
            flags.append("--independent-rows")
            truth, regret = scores.loc[entry["file"]], {}
            for name, extra in ADVICE.items():
                ranking = pd.read_csv(io.StringIO(metakin("recommend", *flags, *extra).output))
                regret[name] = truth.max() - truth[ranking["learner"][0]]
            regrets.append(regret)
    means = pd.DataFrame(regrets).mean()
    print(f"one table from each of {len(regrets)} families")
    for name, mean in means.items():
        print(f"  {name}: regret {100 * mean:.2f} points, {1 - mean / means['average']:.0%} of the gap closed")
