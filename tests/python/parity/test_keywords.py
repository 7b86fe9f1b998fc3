"""Each function's own keywords do what the command's flags do, in every spelling that the release takes."""

import logging
from pathlib import Path

import metakin
import numpy as np
import pytest

from .answers import USUAL, of_command, of_function

MEASURES = [
    ({"measure": "balanced-accuracy"}, "--measure=balanced-accuracy"),
    ({"measure": "balanced_accuracy"}, "--measure=balanced-accuracy"),
]
RECALL = [
    ({"knowledge": None}, ""),
    ({"knowledge": metakin.KnowledgeBase()}, ""),
    ({"portfolio": "paper"}, "--portfolio=paper"),
]
ADVICE = [
    *MEASURES,
    *RECALL,
    ({"race": True}, "--race"),
    ({"selector": "average"}, "--selector=average"),
    ({"selector": "all-nn", "portfolio": "paper"}, "--selector=all-nn --portfolio=paper"),
    ({"selector": "dissimilarity"}, "--selector=dissimilarity"),
    ({"selector": "dissimilarity", "matching": "greedy"}, "--selector=dissimilarity --matching=greedy"),
    ({"seed": 7}, "--seed=7"),
]
EFFECTIVE = {
    "recommend": [
        *ADVICE,
        (
            {"knowledge": None, "selector": "all-nn", "portfolio": "paper", "t_test": "paper"},
            "--selector=all-nn --portfolio=paper --t-test=paper",
        ),
    ],
    "report": ADVICE,
    "inspect": [],
    "describe": [
        ({"groups": "general"}, "--groups=general"),
        ({"groups": "general,beta"}, "--groups=general,beta"),
        ({"groups": ["general", "beta"]}, "--groups=general,beta"),
        ({"groups": ("general,beta", "concept")}, "--groups=general,beta,concept"),
        ({"features": "n1,sd.max"}, "--features=n1,sd.max"),
        ({"features": ["n1", "sd.max"]}, "--features=n1,sd.max"),
        ({"summaries": "min,max"}, "--summaries=min,max"),
        ({"summaries": ["min", "max"]}, "--summaries=min,max"),
        ({"raw": True}, "--raw"),
        ({"features": "n1", "bootstrap": 3}, "--features=n1 --bootstrap=3"),
        ({"features": "n1", "bootstrap": "3"}, "--features=n1 --bootstrap=3"),
        ({"no_target": True}, "--no-target"),
        ({"max_rows": 30}, "--max-rows=30"),
        ({"max_rows": "30"}, "--max-rows=30"),
        ({"max_rows": np.int64(30), "seed": np.int64(7)}, "--max-rows=30 --seed=7"),
        ({"bins": 4}, "--bins=4"),
        ({"bins": "4"}, "--bins=4"),
        ({"scale": "none"}, "--scale=none"),
        ({"columns": True}, "--columns"),
        ({"timings": True}, "--timings"),
    ],
    "hardness": [
        ({"suspects": True}, "--suspects"),
        ({"suspects": True, "seed": 7}, "--suspects --seed=7"),
        ({"neighbourhood": True}, "--neighbourhood"),
        ({"scale": "none"}, "--scale=none"),
        ({"bins": 4}, "--bins=4"),
        ({"bins": "4"}, "--bins=4"),
    ],
    "benchmark": [
        *MEASURES,
        ({"portfolio": "paper", "learners": None}, "--portfolio=paper"),
        ({"learners": "lda"}, "--learners=lda"),
        ({"learners": ["lda", "knn"]}, "--learners=lda,knn"),
        ({"learners": {"lda": 1, "knn": 2}.keys()}, "--learners=lda,knn"),
        ({"folds": 3}, "--folds=3"),
        ({"repeats": 3}, "--repeats=3"),
        ({"folds": "3", "repeats": "3"}, "--folds=3 --repeats=3"),
        ({"t_test": "paper"}, "--t-test=paper"),
        ({"max_rows": 30}, "--max-rows=30"),
        ({"max_rows": "30"}, "--max-rows=30"),
        ({"predictions": True}, "--predictions"),
        ({"timings": True}, "--timings"),
        ({"seed": 7}, "--seed=7"),
        ({"seed": "7"}, "--seed=7"),
    ],
    "similar": [
        *MEASURES,
        *RECALL,
        ({"top": 2}, "--top=2"),
        ({"top": "2"}, "--top=2"),
        ({"matching": "greedy"}, "--matching=greedy"),
    ],
    "compare": [
        ({"knowledge": None}, ""),
        ({"target_b": "colour"}, "--target-b=colour"),
        ({"matching": "greedy"}, "--matching=greedy"),
    ],
    "evaluate": [
        *MEASURES,
        ({"portfolio": "paper"}, "--portfolio=paper"),
        ({"portfolio": "paper", "t_test": "paper"}, "--portfolio=paper --t-test=paper"),
        ({"selector": "all-nn"}, "--selector=all-nn"),
        ({"selector": ["all-nn", "pair-vote"]}, "--selector=all-nn,pair-vote"),
        ({"folds": 3}, "--folds=3"),
        ({"folds": "3", "seed": 7}, "--folds=3 --seed=7"),
        ({"split": "split.csv"}, "--split=split.csv"),
        ({"split": Path("split.csv")}, "--split=split.csv"),
        ({"selector": None, "goodness": True}, "--goodness"),
        ({"selector": None, "goodness": True, "matching": "greedy"}, "--goodness --matching=greedy"),
        ({"selector": None, "goodness": True, "distance": "euclidean"}, "--goodness --distance=euclidean"),
        (
            {"selector": None, "goodness": True, "distance": ["euclidean", "manhattan"]},
            "--goodness --distance=euclidean,manhattan",
        ),
        (
            {"selector": None, "goodness": True, "distance": "euclidean,manhattan"},
            "--goodness --distance=euclidean,manhattan",
        ),
    ],
    "learn": [
        ({"portfolio": "standard"}, "--portfolio=standard"),
        ({"portfolio": "standard,paper"}, "--portfolio=standard,paper"),
        ({"portfolio": ["standard", "paper"]}, "--portfolio=standard,paper"),
        ({"folds": 3}, "--folds=3"),
        ({"folds": "3", "repeats": "2"}, "--folds=3 --repeats=2"),
        ({"max_rows": 30}, "--max-rows=30"),
        ({"max_rows": "30"}, "--max-rows=30"),
        ({"target": "colour"}, "--target=colour"),
        ({"augment": True}, "--augment"),
        ({"augment": "1"}, "--augment=1"),
        ({"target": "colour", "impute": "drop", "augment": 1}, "--target=colour --impute=drop --augment=1"),
        ({"scale": "none"}, "--scale=none"),
        ({"seed": 7}, "--seed=7"),
    ],
}
CASES = [(name, keywords, flags) for name, cases in EFFECTIVE.items() for keywords, flags in cases]

# These are allowed, and leave the answer as it is.
GENERAL = [
    {"threads": 1, "seed": 0, "format": "json", "quiet": True, "progress": True},
    {"format": "csv", "quiet": False, "progress": False},
    {"format": "text", "seed": "0", "progress": None},
]


@pytest.mark.parametrize(("name", "keywords", "flags"), CASES, ids=[f"{name} {given}" for name, given, _ in CASES])
def test_a_keyword_does_what_its_flag_does(name, keywords, flags):
    replaced = tuple(keyword for keyword in keywords if keyword in USUAL[name])
    due, but_last = of_command(name, flags=flags, without=replaced), flags.rpartition(" ")[0]
    assert due != of_command(name, flags=but_last, without=replaced if but_last else ()), "the case shows nothing"
    assert of_function(name, **keywords) == due


@pytest.mark.parametrize("name", USUAL)
def test_general_keywords_leave_the_answer_alone(name):
    for keywords in GENERAL:
        assert of_function(name, **keywords) == of_command(name), keywords


@pytest.mark.parametrize("name", [name for name in USUAL if name != "learn"])
def test_threads_may_be_a_string(name):
    assert of_function(name, threads="1") == of_command(name)


@pytest.mark.parametrize("name", USUAL)
@pytest.mark.parametrize("unset", [None, False])
def test_none_and_false_mean_the_default(name, unset):
    keywords = {keyword for given, _ in EFFECTIVE[name] for keyword in given} | {"threads", "seed", "format", "quiet"}
    # `recommend` takes any portfolio that is neither None nor a name for the user's own estimators.
    keywords -= {"portfolio"} if unset is False and name == "recommend" else set()
    assert of_function(name, **dict.fromkeys(keywords - set(USUAL[name]), unset)) == of_command(name)


@pytest.mark.parametrize("name", ["recommend", "report", "similar", "compare", "evaluate"])
def test_knowledge_is_a_path_or_a_knowledge_base(name):
    for knowledge in [Path("known.sqlite"), metakin.KnowledgeBase("known.sqlite")]:
        assert of_function(name, knowledge=knowledge) == of_command(name)


@pytest.mark.parametrize("name", ["recommend", "report", "similar", "compare"])
def test_the_knowledge_bases_scale_takes_precedence_with_a_note(name, caplog):
    with caplog.at_level(logging.WARNING, "metakin"):
        assert of_function(name, scale="none") == of_command(name, flags="--scale=none")
    assert "scale has no effect" in caplog.text


def test_report_takes_a_t_test():
    assert of_function("report", t_test="paper") == of_command("report", flags="--t-test=paper")
    with pytest.raises(metakin.UsageError, match="absent"):
        of_function("report", t_test="absent")


def test_compare_takes_a_portfolio():
    assert of_function("compare", portfolio="paper") == of_command("compare", flags="--portfolio=paper")
    with pytest.raises(metakin.MetakinError, match="absent"):
        of_function("compare", portfolio="absent")


@pytest.mark.parametrize("top", [3, "3"])
def test_top_is_the_number_of_rows_that_hardness_prints(top):
    assert repr(metakin.hardness("table.csv", top=top)).count("nearest:") == 3


@pytest.mark.parametrize("output", ["page.html", Path("page.html")])
def test_report_writes_its_output(output):
    Path("page.html").unlink(missing_ok=True)
    assert of_function("report", output=output) == Path("page.html").read_text("utf-8") == of_command("report")


def test_notes_go_to_the_log_unless_quiet(caplog):
    with caplog.at_level(logging.WARNING, "metakin"):
        quiet = metakin.hardness("table.csv", quiet=True)
        assert caplog.records == []
        assert metakin.hardness("table.csv").notes == quiet.notes != []
    assert [(record.name, record.getMessage()) for record in caplog.records] == [
        ("metakin", f"metakin: {note}") for note in quiet.notes
    ]
