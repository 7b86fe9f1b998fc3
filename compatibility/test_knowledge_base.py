"""A knowledge base that the release wrote opens whole, is used, and is left as it is.

What the file holds is read here with `sqlite3`, as docs/reference/knowledge.md describes format 1.
"""

import csv
import json
import shutil
import sqlite3
import struct
from collections import defaultdict
from contextlib import closing
from statistics import fmean

import pytest

from .program import RELEASED, Program
from .tables import N_KNOWN, write_known_tables, write_table

ORIGINAL = RELEASED / "format-1.sqlite"
SELECTORS = {
    "standard": ["average", "landmarks", "all-nn", "all-nn-conventional", "dissimilarity", "pair-vote", "dboost"],
    "paper": ["average", "all-nn"],
    "scores": ["average", "all-nn-imported", "forest-imported"],
}
metakin = Program()


def query(statement):
    with closing(sqlite3.connect(f"{ORIGINAL.as_uri()}?immutable=1", uri=True)) as connection:
        return connection.execute(statement).fetchall()


def stored_portfolios():
    portfolios = defaultdict(list)
    for name, learner in query("SELECT name, learner FROM portfolios ORDER BY name, position"):
        portfolios[name].append(learner)
    return portfolios


def stored_scores(portfolio):
    """Each fold's score by dataset, learner, measure and fold."""
    learners, scores = stored_portfolios()[portfolio], {}
    for dataset, name, keys, blob in query(
        """SELECT datasets.name, recipes.name, keys, numbers FROM results
        JOIN datasets ON datasets.id = dataset JOIN recipes ON recipes.id = recipe WHERE kind = 'scores'"""
    ):
        learner, measures = name.removeprefix(f"{portfolio}/"), json.loads(keys)
        for index, (score,) in enumerate(struct.iter_unpack("<d", blob) if learner in learners else []):
            fold, measure = divmod(index, len(measures))
            scores[dataset, learner, measures[measure].replace("-", "_"), fold + 1] = score
    return scores


@pytest.fixture
def store(tmp_path):
    """A writable copy, which no test may change or leave a file beside."""
    (tmp_path / "store").mkdir()
    path = shutil.copyfile(ORIGINAL, tmp_path / "store" / ORIGINAL.name)
    written = path.stat().st_mtime_ns
    yield path
    assert path.read_bytes() == ORIGINAL.read_bytes(), "reading changed the knowledge base"
    assert (path.stat().st_mtime_ns, list(path.parent.iterdir())) == (written, [path])


@pytest.fixture(params=["opened", "merged"])
def knowledge(request, store, tmp_path):
    """The flag for that copy, or for a new knowledge base into which it was merged."""
    if request.param == "opened":
        return f"--knowledge={store}"
    metakin.text("knowledge", "merge", store, "--knowledge", tmp_path / "new.sqlite")
    return f"--knowledge={tmp_path / 'new.sqlite'}"


def test_every_dataset_and_portfolio_is_listed(knowledge):
    listed = metakin.json("knowledge", "list", knowledge)
    keys = ["name", "family", "source", "fingerprint", "rows", "columns", "classes"]
    due = query("SELECT name, family, source, fingerprint, n_rows, n_columns, n_classes FROM datasets ORDER BY name")
    assert [tuple(dataset[key] for key in keys) for dataset in listed["datasets"]] == due
    assert (len(due), listed["portfolios"]) == (N_KNOWN, stored_portfolios())


@pytest.mark.parametrize(
    ("portfolio", "count", "failures"),
    [
        ("standard", N_KNOWN * 11 * 2 * 6, []),
        ("paper", N_KNOWN * 3 * 2 * 6, []),
        ("scores", 23, [("known1", "second")]),
    ],
)
def test_every_fold_score_and_failure_is_exported(portfolio, count, failures, knowledge, tmp_path):
    metakin.text("knowledge", "export", tmp_path / "scores.csv", "--portfolio", portfolio, knowledge)
    rows = list(csv.DictReader((tmp_path / "scores.csv").read_text().splitlines()))
    exported = {
        (row["dataset"], row["learner"], measure, int(row["fold"])): float(row[measure])
        for row in rows
        for measure in ("accuracy", "balanced_accuracy")
        if row[measure]
    }
    assert (len(exported), exported) == (count, stored_scores(portfolio))
    assert [(row["dataset"], row["learner"]) for row in rows if not row["accuracy"]] == failures


def test_learning_again_adds_the_further_measures_and_keeps_the_rest(store, tmp_path):
    copy = shutil.copyfile(store, tmp_path / "copy.sqlite")
    learn = ["learn", write_known_tables(tmp_path / "known"), "--portfolio=standard,paper", "--folds=3", "--repeats=2"]
    ((kept,),) = query(
        """SELECT count(*) FROM results JOIN recipes ON recipes.id = recipe
        WHERE revision > 0 AND kind = 'profile' AND name != 'landmarks'"""
    )
    learned = metakin.json(*learn, "--knowledge", copy)
    assert (learned["up_to_date"], learned["computed"]) == (kept, N_KNOWN * (2 + 11 + 3))
    assert (
        metakin.json("evaluate", "--measure=roc-auc", "--selector=landmarks", "--knowledge", copy)["datasets"]
        == N_KNOWN
    )
    metakin.text("knowledge", "export", tmp_path / "scores.csv", "--knowledge", copy)
    rows = csv.DictReader((tmp_path / "scores.csv").read_text().splitlines())
    again = {(row["dataset"], row["learner"], "accuracy", int(row["fold"])): float(row["accuracy"]) for row in rows}
    assert again == pytest.approx({key: score for key, score in stored_scores("standard").items() if key in again})


def test_no_result_is_outdated(knowledge):
    assert metakin.json("knowledge", "list", knowledge)["outdated_results"] == 0


@pytest.mark.parametrize("portfolio", SELECTORS)
def test_every_selector_learns_from_every_dataset(portfolio, knowledge):
    selectors = SELECTORS[portfolio]
    evaluation = metakin.json("evaluate", "--portfolio", portfolio, "--selector", ",".join(selectors), knowledge)
    assert {selector["name"] for selector in evaluation["selectors"]} == set(selectors)
    assert (evaluation["datasets"], evaluation["notes"]) == (N_KNOWN, [])


def test_advice_follows_from_the_stored_scores(store, tmp_path):
    folds = defaultdict(lambda: defaultdict(list))
    for (dataset, learner, measure, _), score in stored_scores("standard").items():
        folds[dataset][learner] += [score] * (measure == "accuracy")
    means = [{learner: fmean(scores) for learner, scores in dataset.items()} for dataset in folds.values()]
    due = {learner: fmean(max(mean.values()) - mean[learner] for mean in means) for learner in means[0]}
    advice = metakin.json("recommend", write_table(tmp_path / "new.csv", 1), "--selector=average", "--knowledge", store)
    assert {ranked["learner"]: ranked["expected_regret"] for ranked in advice["ranking"]} == pytest.approx(due)


def test_a_known_table_is_recognised_by_its_stored_profile(knowledge, tmp_path):
    table = write_known_tables(tmp_path / "known") / "known5.csv"
    first, second, *_ = metakin.json("similar", table, knowledge)["neighbours"]
    assert (first["dataset"], first["dissimilarity"]) == ("known5", pytest.approx(0, abs=1e-4))
    assert second["dissimilarity"] > 0.01
    for measure in ("accuracy", "balanced-accuracy"):
        advice = metakin.json("recommend", table, "--measure", measure, knowledge)
        assert (advice["selector"], advice["known_datasets"], advice["notes"]) == ("landmarks", N_KNOWN, [])


def test_the_other_readers_use_it(store, tmp_path):
    table, knowledge = write_table(tmp_path / "new.csv", 1), f"--knowledge={store}"
    assert metakin.json("compare", table, table, knowledge)["dissimilarity"] == 0
    assert metakin.json("knowledge", "export", tmp_path / "scenario", knowledge) == {"exported": N_KNOWN}
    assert len(metakin.json("evaluate", "--goodness", knowledge)["goodness"]) >= 3
    assert metakin.json("report", table, "--output", tmp_path / "page.html", knowledge)["verdict"].startswith("Use ")
