"""Every command answers on the files of the corpus, with no panic, hang or NaN.

test_corpus.py has `inspect` and `describe`.
"""

import json
import re

import pytest
from command import run
from corpus import EVERY, arguments, one_entry_in


def answer(*command):
    return json.loads(run(*command, "--format", "json").stdout, parse_constant=pytest.fail)


@one_entry_in(EVERY)
def test_every_command_answers(entry, tmp_path):
    table = arguments(entry)
    ranking = answer("recommend", *table)["ranking"]
    assert len(ranking) == 11
    assert all(0 <= one["low"] <= one["expected_score"] <= one["high"] <= 1 for one in ranking)
    assert all(0 <= one["chance"] <= 1 for one in ranking)

    rows = answer("hardness", *table)["rows"]
    assert len(rows) == int(entry["rows"])
    assert all(0 <= row["beta"] <= 1 for row in rows)

    results = answer("benchmark", *table, "--max-rows", 200, "--folds", 2, "--repeats", 1)["results"]
    assert all(0 <= result["mean"] <= 1 for result in results)

    # The shipped knowledge base knows each of these tables.
    assert answer("similar", *table)["neighbours"][0]["dissimilarity"] < 1e-4
    assert answer("compare", table[0], *table)["dissimilarity"] == 0

    run("report", *table, "--selector", "average", "--output", tmp_path / "page.html")
    assert not re.search(r"\bNaN\b|\binf\b(?=[%\"])", (tmp_path / "page.html").read_text())
