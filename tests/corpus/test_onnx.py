"""onnxruntime gives what `predict` does, on real tables with missing values and unseen levels."""

import csv
import io
from functools import partial

import metakin
import numpy as np
import pandas as pd
import pytest
from command import run
from corpus import EFFORT, EVERY, SHARED
from exported import errors

OF_BOTH = ["boosting", "random_forest", "extra_trees", "knn", "knn:votes=distance", "real_mlp", "splines"]
OF_BOTH += ["boosting:inputs=generated", "near_centres:basis=means", "periodic_mlp:units=32:epochs=10"]
OF_CLASSES = ["logistic_regression", "lda", "naive_bayes", "decision_tree", "gradient_boosting", "adaboost", "rbf_svm"]
LEARNERS = {
    "corpus": [None, *OF_BOTH, *OF_CLASSES, "mlp", "weighted_knn", "discretised_bayes", "gain_ratio_tree"],
    "corpus-regression": [None, *OF_BOTH, "ridge", "kernel_ridge"],
}


def entries(folder):
    with (SHARED / folder / "manifest.csv").open() as manifest:
        return [(folder, entry) for entry in list(csv.DictReader(manifest))[::EVERY]]


def cells(path, entry, folder):
    """The file's columns as text, by way of `predict`, since pandas reads no ARFF."""
    keywords = {"target": entry["target"], "ignore": [name for name in entry["ignore"].split(";") if name]}
    keywords |= {"missing": entry.get("missing") or None, "task": "regression" if "regression" in str(path) else None}
    model = metakin.fit(path, learner="knn", effort="quick", output=folder / "model", quiet=True, **keywords)
    names = [*model.columns, model.to_dict()["target"]]
    output = run("predict", folder / "model", path, *(f"--keep={name}" for name in names)).stdout
    frame = pd.read_csv(io.StringIO(output), dtype=str, keep_default_na=False).iloc[:, 1 : len(names) + 1]
    frame = frame.set_axis(names, axis=1).replace(["", "?", "NA", entry.get("missing", "")], None)
    numbers = [column["name"] for column in model.to_dict()["columns"] if column["kind"] == "numeric"]
    numbers += names[-1:] if keywords["task"] else []
    frame[numbers] = frame[numbers].apply(pd.to_numeric, errors="coerce")
    return frame, {"categorical": [name for name in names[:-1] if name not in numbers], "task": model.task}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("folder", "entry"),
    entries("corpus") + entries("corpus-regression"),
    ids=lambda own: own if isinstance(own, str) else own["file"],
)
def test_every_algorithm_and_the_blend(folder, entry, tmp_path):
    frame, keywords = cells(SHARED / folder / entry["file"], entry, tmp_path)
    rng, frame = np.random.default_rng(0), frame.sample(min(len(frame), 1500), random_state=0)
    new = frame[-1000:].mask(rng.random(frame[-1000:].shape) < 0.03)
    for name in keywords["categorical"]:
        new[name] = new[name].mask(rng.random(len(new)) < 0.03, "never seen")
    # Every table gets the blend. In a thin selection of tables, they share the algorithms among them.
    learners = (
        LEARNERS[folder]
        if EVERY <= 10
        else [None, *np.random.default_rng(len(entry["file"])).choice(LEARNERS[folder][1:], 2)]
    )
    found = {}
    for learner in learners:
        fit = partial(metakin.fit, frame[: 2 * len(frame) // 3], learner=learner, effort=EFFORT, threads=1, quiet=True)
        model = fit(**keywords)
        found[learner] = errors(fit(exportable=True, **keywords) if model.holds.words else model, new)
    print(
        f"{len(new)} rows;",
        {learner: (int((own > 1e-4).sum()), float(f"{own.max():.1g}")) for learner, own in found.items()},
    )
    assert {learner: own.max() for learner, own in found.items() if not (own <= 1e-4).mean() >= 0.999} == {}
