"""The shipped scores beside scikit-learn's own, and other people's results."""

import pandas as pd
import pytest
from command import as_json, run
from corpus import SHARED


def test_each_native_learner_averages_within_half_a_point_of_its_original(tmp_path):
    run("knowledge", "export", tmp_path / "ours.csv")
    ours = pd.read_csv(tmp_path / "ours.csv").groupby(["dataset", "learner"])["accuracy"].mean()
    theirs = pd.read_csv(SHARED / "tables" / "sklearn-scores.csv")
    theirs = theirs.assign(dataset=theirs["file"].str.split(".").str[0]).set_index(["dataset", "learner"])["accuracy"]
    gaps = (ours.loc[theirs.index] - theirs).groupby("learner").mean()
    assert len(gaps) == 11
    assert gaps.abs().max() <= 0.005, gaps


def test_an_aslib_scenario_gives_its_published_baselines(tmp_path):
    scenario, store = SHARED / "tables" / "aslib-openml-weka-2017", ["--knowledge", tmp_path / "aslib.sqlite"]
    run("knowledge", "import", scenario, *store)
    for split, regret in [("cv.arff", 0.8757 - 0.8557), ("oasc_split_reconstructed.csv", 0.83145 - 0.80660)]:
        assert as_json("evaluate", *store, "--split", scenario / split)["selectors"][0]["regret"] == pytest.approx(
            regret, abs=1e-4
        )
