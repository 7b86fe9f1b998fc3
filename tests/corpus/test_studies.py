"""Each study runs in its quick form, and gives what must hold at any size."""

import json
import subprocess

from command import METAKIN
from corpus import SHARED


def study(name, *flags):
    data = ["--corpus", SHARED / "corpus", "--authors", SHARED / "tables" / "raynaut-openml-2016"]
    command = [METAKIN.with_name("metakin-studies"), name, "--quick", "--format", "json", *data, *flags]
    return json.loads(subprocess.check_output(command))


def test_beta_explains_the_neighbourhood_measures():
    found = study("r-squared")
    cells = [cell["r_squared"] for cell in found["results"] if cell["measure"] in {"n1", "n2", "n3", "lsc"}]
    assert len(cells) == 16
    assert min(cells) > 0.95
    assert abs(max(layout["greatest"] for layout in found["silhouettes"]) - 0.9) < 0.03


def test_the_seed_alone_decides_the_artificial_study():
    first = study("artificial")["results"]
    assert first == study("artificial", "--threads", "1")["results"]
    assert first != study("artificial", "--seed", "1")["results"]


def test_the_real_study_stands_beside_the_majority_label_under_both_protocols():
    found = study("real")
    majority = [row for row in found["results"] if row["model"] == "majority label"]
    assert [row["protocol"] for row in majority] == ["as published", "families held out"]
    counts = [row["datasets"] for row in found["labels"]]
    assert abs(majority[0]["unweighted"] - max(counts) / sum(counts)) < 0.1


def test_every_set_of_meta_features_meets_every_meta_learner():
    rows = study("landmarkers")["results"]
    assert len({(row["portfolio"], row["meta_learner"], row["features"]) for row in rows}) == 12
    assert all(row["regret"] > 0 for row in rows)


def test_goodness_covers_the_authors_data():
    found = study("goodness")
    assert (len(found["results"]), len(found["by_learner"]), len(found["authors"])) == (4, 11, 2)
    assert all(0.5 < row["mean_probability"] < 1 for row in found["authors"])


def test_trial_runs_under_another_seed_still_beat_the_average():
    rows = study("seeds", "--seed", "9")["results"]
    assert [(row["seed"], row["measure"]) for row in rows] == [(9, "accuracy"), (9, "balanced-accuracy")]
    assert all(row["gap_closed"] > 0.3 for row in rows)
