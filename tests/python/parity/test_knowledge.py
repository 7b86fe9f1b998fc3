"""`learn` and `KnowledgeBase`."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import metakin
import pandas as pd
import pytest
from metakin import KnowledgeBase, results
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from compatibility.program import Program

QUICK = {"portfolio": "paper", "folds": 2, "repeats": 1}
GENERAL = {"threads": 1, "seed": 3, "format": "json", "quiet": True, "progress": False}


def families(knowledge):
    return {dataset.name: dataset["family"] for dataset in knowledge.datasets}


def test_learn_takes_a_folder_files_or_a_mapping(frame, X, y, tmp_path):
    knowledge = KnowledgeBase(tmp_path / "mine.sqlite")
    learned = metakin.learn(tables=["table.csv", Path("other-table.csv")], knowledge=knowledge, **QUICK)
    assert isinstance(learned, results.Learned)
    assert (learned.datasets, learned.up_to_date, learned.skipped, learned.failed, learned.notes) == (2, 0, [], [], [])
    assert pickle.loads(pickle.dumps(learned)).to_dict() == learned.to_dict()
    assert learned.to_pandas()["computed"].tolist() == [learned.computed]
    assert repr(learned).startswith("2 tables")
    again = metakin.learn(("table.csv", "other-table.csv"), str(knowledge.path), **QUICK)
    assert (again.computed, again.up_to_date) == (0, learned.computed)

    tables = {"pair": (X, y), "frame": frame, "file": "other-table.csv", "bad": (X, ["one"] * 60)}
    learned = metakin.learn(tables, knowledge.path, families={"pair": "same", "frame": "same"}, **QUICK)
    assert (learned.datasets, len(learned.skipped)) == (3, 1)
    assert families(knowledge) == {"pair": "same", "frame": "same"} | {
        name: name for name in ("table", "other-table", "file")
    }
    assert metakin.learn(Path("known"), "known.sqlite", folds=2, repeats=2).computed == 0


def test_learn_submits_to_an_executor(tmp_path):
    class Counting(ThreadPoolExecutor):
        submitted = 0

        def submit(self, *arguments, **keywords):
            self.submitted += 1
            return super().submit(*arguments, **keywords)

    with Counting(2) as pool:
        learned = metakin.learn(["table.csv"], tmp_path / "mine.sqlite", executor=pool, max_in_flight=1, **QUICK)
    assert pool.submitted == learned.computed > 0


@pytest.mark.parametrize("naming", [{}, {"name": "mine"}], ids=["custom", "named"])
def test_own_estimators_are_learned_and_recommended(naming, X, y, tmp_path):
    own = {"bayes": GaussianNB(), "three": KNeighborsClassifier(3), "too many": KNeighborsClassifier(999)}
    path, name = tmp_path / "mine.sqlite", naming.get("name", "custom")
    learned = metakin.learn(["table.csv"], path, portfolio=own, time_limit=60.0 if naming else None, folds=2, **naming)
    assert len(learned.failed) == 1
    assert KnowledgeBase(path).portfolios == {name: list(own)}
    advice = metakin.recommend(X, y, knowledge=path, portfolio=own, selector="average", **naming)
    assert (advice.portfolio, advice.ranking[-1].learner) == (name, "too many")
    assert advice.estimator("three")[-1].n_neighbors == 3
    assert pickle.loads(pickle.dumps(advice)).estimator("three")[-1].n_neighbors == 3

    by_name = metakin.recommend(X, y, knowledge=path, portfolio=name, selector="average")
    assert by_name.estimator(learner="three", portfolio=own)[-1].n_neighbors == 3
    with pytest.raises(metakin.UsageError):
        by_name.estimator()


def test_a_knowledge_base_lists_what_it_knows():
    knowledge = KnowledgeBase(path="known.sqlite")
    assert (knowledge.path, repr(knowledge)) == (Path("known.sqlite"), "KnowledgeBase('known.sqlite')")
    assert len(knowledge) == len(knowledge.to_pandas()) == len(pickle.loads(pickle.dumps(knowledge))) == 12
    first = knowledge.datasets[0]
    assert (first.name, first.family, first.rows, first.columns, first.classes) == ("known0", "known0", 40, 4, 2)
    assert knowledge.portfolios["paper"] == ["weighted_knn", "discretised_bayes", "gain_ratio_tree"]
    assert knowledge.to_dict() == Program().json("knowledge", "list", "--knowledge=known.sqlite")
    assert (KnowledgeBase().path, repr(KnowledgeBase(None))) == (None, "KnowledgeBase()")


def test_merge_and_remove(tmp_path):
    knowledge = KnowledgeBase(tmp_path / "mine.sqlite")
    assert knowledge.merge("known.sqlite", Path("known.sqlite"), KnowledgeBase("known.sqlite")) is None
    assert knowledge.remove("known0", "known1") is None
    assert len(knowledge) == 10
    knowledge.merge(KnowledgeBase(), "shipped")
    assert len(knowledge) == 10 + len(KnowledgeBase())


@pytest.mark.parametrize("path", [str, Path])
@pytest.mark.parametrize("measure", ["balanced-accuracy", "balanced_accuracy"])
def test_import_and_export(path, measure, tmp_path):
    knowledge = KnowledgeBase(tmp_path / "mine.sqlite")
    knowledge.import_results("scores.csv", portfolio=None, measure=None, lower_is_better=False, features=None)
    keywords = {"portfolio": "theirs", "measure": measure, **GENERAL}
    knowledge.import_results(source=path("scores.csv"), lower_is_better=True, features=path("features.csv"), **keywords)
    assert knowledge.portfolios == {"scores": ["first", "second"], "theirs": ["first", "second"]}

    knowledge.export(path(tmp_path / "plain.csv"))
    knowledge.export(destination=path(tmp_path / "errors.csv"), portfolio="theirs")
    plain, errors = (pd.read_csv(tmp_path / f"{name}.csv") for name in ("plain", "errors"))
    assert errors["balanced_accuracy"].tolist() == pytest.approx((1 - plain["accuracy"]).tolist(), nan_ok=True)
    knowledge.export(path(tmp_path / "scenario"), **keywords)
    assert "balanced" in (tmp_path / "scenario" / "description.txt").read_text()
    assert "noise" in (tmp_path / "scenario" / "feature_values.arff").read_text()
