"""Exported models in onnxruntime."""

import metakin
import numpy as np
import pandas as pd
import pytest
from command import PENGUINS, as_json, refusal, run
from exported import errors, run_onnx

OF_BOTH = [
    "boosting",
    "boosting:shape=symmetric",
    "boosting:shape=leafwise",
    "random_forest:trees=10",
    "extra_trees:trees=10",
    "knn",
    "knn:votes=distance:encoding=rich",
    "real_mlp:epochs=5",
    "splines",
    "boosting:inputs=generated",
    "near_centres:basis=means",
    "periodic_mlp:units=32:epochs=10",
]
OF_CLASSES = ["logistic_regression", "lda", "naive_bayes", "decision_tree", "gradient_boosting", "adaboost", "rbf_svm"]
OF_CLASSES += ["mlp", "weighted_knn", "discretised_bayes", "gain_ratio_tree"]
OF_NUMBERS = ["ridge", "ridge:target=log", "kernel_ridge:target=root"]


def table(rows, seed, classes):
    """Numbers with gaps and ties, dates, and categories with few and many levels. Each seed has levels of its own."""
    rng = np.random.default_rng(seed)
    gapped = lambda cells: pd.Series(cells).mask(rng.random(rows) < 0.1)  # noqa: E731
    x, steps, shop, town = rng.normal(size=rows), rng.integers(0, 4, rows), *rng.integers(0, 70 + seed, (2, rows))
    when = pd.Timestamp("1967-01-01") + pd.to_timedelta(rng.integers(0, 60 * 8766, rows), "h")
    colour = rng.integers(0, 4 + seed, rows)
    signal = x + steps % 2 + colour % 2 + shop % 3 / 2 + (when.day_of_week > 4) + (when.month > 6) + (when.day > 15)
    signal = np.asarray(signal + (when.hour > 11) + rng.normal(size=rows) / 3)
    frame = pd.DataFrame(
        {"x": gapped(x), "_1": steps, "low": gapped(when), "prediction": gapped(colour).map("c{}".format, "ignore")}
    )
    frame = frame.assign(shop=[f"s{own}" for own in shop], town=gapped([f"t{own}" for own in town]))
    return frame.assign(y=pd.qcut(signal, classes, labels=False) if classes else np.exp(signal / 3))


@pytest.mark.parametrize(
    ("learner", "classes"),
    [(learner, classes) for learner in [None, *OF_BOTH, *OF_CLASSES] for classes in (2, 4)]
    + [(learner, 0) for learner in [None, *OF_BOTH, *OF_NUMBERS]],
)
def test_onnxruntime_gives_what_predict_does(learner, classes):
    known = table(400, 0, classes)
    model = metakin.fit(known, learner=learner, effort="quick", threads=1, quiet=True)
    assert errors(model, pd.concat([table(300, 3, classes), known[:50]])).max() < 1e-4


@pytest.mark.parametrize("learner", ["knn", "knn:votes=distance"])
def test_rounding_decides_no_tie_among_neighbours(learner):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(0, 4, (900, 6)) / 10).add_prefix("x").assign(y=rng.integers(0, 2, 900))
    frame["y"] |= frame.x0 > 0.1
    assert errors(metakin.fit(frame[:600], learner=learner, quiet=True), frame).max() < 1e-6


@pytest.mark.parametrize(("classes", "measure"), [(2, "f1"), (4, "balanced-accuracy"), (4, "accuracy")])
def test_the_class_follows_the_models_rule_under_a_free_name(classes, measure):
    frame = table(900, 0, classes).query("y > 0 or index % 6 == 0")
    model = metakin.fit(frame, learner="lda", measure=measure, quiet=True)
    assert (run_onnx(model.export().onnx, frame)["output.prediction"] == model.predict(frame)).all()


def test_the_command_writes_a_model_with_an_input_for_each_column(tmp_path):
    run("fit", *PENGUINS, "--output", tmp_path / "model", "--learner", "lda")
    found = as_json("export", tmp_path / "model", "--output", tmp_path / "model.onnx")
    frame = pd.read_csv(PENGUINS[0])
    assert [port["name"] for port in found["inputs"]] == list(frame.columns.drop("species"))
    shouted = frame.assign(island=frame.island.str.upper())
    labels = run_onnx(tmp_path / "model.onnx", shouted)["prediction"]
    assert (labels == metakin.load(tmp_path / "model").predict(shouted)).all()
    assert "is an input" in refusal("export", tmp_path / "model", "--output", tmp_path / "model")


def test_text_is_refused_by_name_and_exportable_avoids_it(tmp_path):
    frame = table(300, 0, 2)
    frame.insert(
        0, "remark", [f"order {row} was {'late and cold' if y else 'just fine'} today" for row, y in frame.y.items()]
    )
    metakin.fit(frame, text="remark", learner="boosting", output=tmp_path / "model", quiet=True)
    line = refusal("export", tmp_path / "model", "--output", tmp_path / "model.onnx")
    assert "'remark'" in line and "--exportable" in line and not (tmp_path / "model.onnx").exists()
    model = metakin.fit(frame, text="remark", learner="boosting", exportable=True, quiet=True)
    assert "remark" not in model.columns and "left out 'remark'" in model.notes[-1]
    assert errors(model, frame).max() < 1e-4
