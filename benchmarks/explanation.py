"""Importances beside scikit-learn's on the same model, and how often drift is found and falsely found."""

import logging
import time
from pathlib import Path

import metakin
import numpy as np
import pandas as pd
from sklearn.inspection import permutation_importance

DRAWS = 100


def table(rng: np.random.Generator, rows: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Twenty columns of several kinds, of which the first four and `c0` matter."""
    frame = pd.DataFrame(rng.normal(size=(rows, 12))).add_prefix("x")
    frame = frame.assign(
        skewed=rng.lognormal(size=rows),
        counts=rng.poisson(2, rows),
        gapped=np.where(rng.random(rows) < 0.2, np.nan, rng.normal(size=rows)),
        flag=rng.random(rows) < 0.05,
        many=[f"m{level}" for level in rng.zipf(1.3, rows).clip(max=300)],
        **{f"c{index}": rng.choice(list("abcdef")[: 3 + index], rows) for index in range(3)},
    )
    signal = 2 * frame.x0 + frame.x1 + frame.x2 * frame.x3 + 2 * (frame.c0 == "a") + rng.normal(size=rows)
    return frame, np.asarray(signal > 0.7)


def importances(rng: np.random.Generator) -> None:
    (known, labels), (new, truth) = table(rng, 3000), table(rng, 3000)
    for learner in "logistic_regression", "boosting", "random_forest", None:
        estimator = metakin.AutoClassifier(learner=learner).fit(known, labels)
        start = time.process_time()
        ours = estimator.model_.explain(new, truth, threads=1, quiet=True).to_pandas().set_index("column")
        middle = time.process_time()
        theirs = permutation_importance(estimator, new, truth, random_state=0)
        own, peer, ours = middle - start, time.process_time() - middle, ours.loc[new.columns]
        within = np.abs(ours["drop"] - theirs.importances_mean) <= ours.sd + theirs.importances_std + 1e-12
        noise = ours["drop"].drop(["x0", "x1", "x2", "x3", "c0"]).abs().max()
        print(
            f"{learner or 'the blend'}: all of explain {own:.2f} s; permutation_importance {peer:.2f} s, "
            f"{peer / own:.2f}× our time. {within.sum()} of 20 agree within their spreads; "
            f"the largest of a noise column is {100 * noise:.2f} points"
        )


def drift(rng: np.random.Generator) -> None:
    named = quiet = warned = silent = 0
    for _ in range(DRAWS):
        (a, labels), (b, truth) = table(rng, 1000), table(rng, 1000)
        found = metakin.compare((a, labels), (b, truth), quiet=True)
        quiet += not any(own.alarm for own in [*found.drift, found.separability] if own)
        column = f"x{rng.integers(12)}"
        moved = b.assign(**{column: b[column] + 0.5})
        first = metakin.compare((a, labels), (moved, truth), quiet=True).drift[0]
        named += first.column == column and first.alarm
        model = metakin.fit(a, labels, learner="naive_bayes", quiet=True)
        said = [" ".join(model.explain(own, truth, repeats=2, quiet=True).warnings) for own in (b, moved)]
        silent, warned = silent + ("unlike" not in said[0]), warned + (f"rows in '{column}'" in said[1])
    print(f"of {DRAWS} draws, compare names the shifted column first in {named}, and is quiet on halves in {quiet}")
    print(f"a model names it in {warned}, and is quiet in {silent}")


def run(_: Path) -> None:
    logging.getLogger("metakin").disabled = True
    importances(np.random.default_rng(0))
    drift(np.random.default_rng(1))
