"""The `tuned` portfolio: how it is learned, and what `fit` and `recommend` make of it."""

import io

import metakin
import numpy as np
import pandas as pd
import pytest
from command import PENGUINS, as_json, as_rows, refusal, run
from sklearn.datasets import make_classification
from sklearn.metrics import log_loss


def write(path, rows, seed):
    x, y = make_classification(rows, 6, n_informative=4, flip_y=0.05, random_state=seed)
    pd.DataFrame(x).add_prefix("x").assign(y=y).to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    """The file of 500 rows, and 4,000 others."""
    path = write(tmp_path_factory.mktemp("blends") / "table.csv", 4500, 1)
    rows = pd.read_csv(path)
    rows[:500].to_csv(path, index=False)
    return path, rows[500:]


def test_a_blend_beats_its_first_learner_on_new_rows_as_it_says(table, tmp_path):
    def said_and_loss(*flags):
        said = as_json("fit", table[0], "--output", tmp_path / "model", "--measure=log-loss", *flags)
        rows = run("predict", tmp_path / "model", "-", input=table[1].to_csv(index=False)).stdout
        return said, log_loss(table[1].y, pd.read_csv(io.StringIO(rows))["probability.1"])

    (said, loss), (_, alone) = said_and_loss(), said_and_loss("--learner=boosting")
    assert loss < alone and said["expected_score"] == pytest.approx(loss, abs=0.05)
    assert 1 < len(said["members"]) < len(said["race"])
    assert sum(member["weight"] for member in said["members"]) == pytest.approx(1)
    assert said["gains"]["single_loss"] == min(own["mean"] for own in said["race"] if not own["dropped"])


def test_an_effort_repeats_exactly_and_more_of_it_tries_more(table, tmp_path):
    tried = []
    for effort in "quick", "normal":
        for threads in "13":
            said = as_json("fit", table[0], "--output", tmp_path / threads, "--effort", effort, "--threads", threads)
        assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()
        tried.append(len(said["race"]))
    assert tried[0] < tried[1]


def test_a_time_limit_that_has_passed_still_leaves_a_model(tmp_path):
    said = as_json("fit", *PENGUINS, "--output", tmp_path / "model", "--time-limit=1e-6")
    assert len(said["race"]) == 1 and said["expected_score"] > said["baseline"]
    assert len(as_rows("predict", tmp_path / "model", PENGUINS[0])) == 344
    assert "above 0" in run("fit", *PENGUINS, "--output", tmp_path / "model", "--time-limit=0", status=2).stderr


def test_tuned_advice_names_learners_that_fit_takes(table, tmp_path):
    ranking = as_json("recommend", table[0], "--portfolio=tuned")["ranking"]
    assert all(own["settings"] and own["nearest"].startswith(("sklearn", "lightgbm", "catboost")) for own in ranking)
    alone = as_json("fit", table[0], "--output", tmp_path / "model", "--learner", ranking[0]["learner"])
    assert alone["race"][0]["mean"] == ranking[0]["measured"]["mean"]


def test_the_summary_says_what_was_skipped_and_a_loaded_model_says_so_too(table, tmp_path):
    flags = ["fit", table[0], "--output", tmp_path / "model", "--effort=quick"]
    said = as_json(*flags)
    search, gain = said["search"], said["search"]["further_gain"]
    assert (search["learners_tried"], search["learners_skipped"]) == (len(said["race"]), said["gains"]["learners_left"])
    skipped = {own["kind"]: own["reason"] for own in search["skipped"]}
    assert "boosted trees" in search["tried"] and skipped and not set(skipped) & set(search["tried"])
    assert set(skipped.values()) <= {"little_gain", "budget"} and gain["low"] < gain["expected"] < gain["high"]
    assert as_json("inspect", tmp_path / "model")["search"] == search
    run("explain", tmp_path / "model", table[0], "--output", tmp_path / "page.html")
    for text in run(*flags).stdout, run("inspect", tmp_path / "model").stdout, (tmp_path / "page.html").read_text():
        assert f"tried {len(said['race'])} of 29 learners" in " ".join(text.split())
    assert as_json(*flags, "--learner=lda")["search"] is None


def test_time_that_the_learners_leave_over_goes_to_further_ones(tmp_path):
    table = write(tmp_path / "table.csv", 40, 0)
    said = as_json("fit", table, "--output", tmp_path / "model", "--time-limit=600")
    assert said["gains"]["learners_left"] == 0 and len(said["race"]) > 100


def test_own_tables_give_an_own_policy_which_fit_follows_and_evaluate_judges(table, tmp_path):
    (tmp_path / "tables").mkdir()
    for seed in range(4):
        write(tmp_path / "tables" / f"{seed}.csv", 60, seed)
    own = ["--portfolio=tuned", "--knowledge", tmp_path / "own.sqlite"]
    assert as_json("learn", tmp_path / "tables", *own)["computed"] == 4 * 5
    assert as_json("learn", tmp_path / "tables", *own)["computed"] == 0
    orders, races = [], []
    for flags in own, own[:1]:
        run("knowledge", "export", tmp_path / "order.csv", *flags)
        orders.append(list(pd.read_csv(tmp_path / "order.csv").query("size == 'small'").learner))
        said = as_json("fit", table[0], "--output", tmp_path / "m", "--keep-rows", *flags)
        races.append({entry["learner"] for entry in said["race"]})
    assert orders[0] != orders[1] and races[0] != races[1] and races[0] <= set(orders[0])

    said = as_json("evaluate", *own, "--folds=2")
    judged = pd.DataFrame(said["orders"]).set_index(["order", "budget"])
    assert len(judged) == 8 * 4 and judged.excess_loss["greedy", 1] == 0
    assert np.all((judged.low <= judged.excess_loss) & (judged.excess_loss <= judged.high))
    assert np.all(judged.work["first-results"] <= judged.work["greedy"])
    assert len(said["meta_features"]) == 4 * 4 and said["forecasts"][0]["tasks"] == 4
    assert "metakin learn" in refusal("evaluate", *own, "--task=regression")

    run("knowledge", "merge", "shipped-tuned", *own[1:])
    known = [as_json("recommend", table[0], *flags)["known_datasets"] for flags in (own, own[:1])]
    assert known[0] == known[1] + 4


def test_derived_tasks_join_their_table_s_family_and_more_of_them_add_only_the_new(tmp_path):
    (tmp_path / "tables").mkdir()
    write(tmp_path / "tables" / "source.csv", 320, 0)
    own = ["--knowledge", tmp_path / "own.sqlite"]
    learn = ["learn", tmp_path / "tables", *own, "--folds=2", "--repeats=1"]
    first, more = (as_json(*learn, "--derive", count) for count in (2, 3))
    assert (first["datasets"], more["datasets"], more["up_to_date"]) == (3, 4, first["computed"])
    assert {dataset["family"] for dataset in as_json("knowledge", "list", *own)["datasets"]} == {"source"}
    again = metakin.learn(tmp_path / "tables", own[1], folds=2, repeats=1, derive=3, quiet=True)
    assert (again.datasets, again.computed) == (4, 0)
