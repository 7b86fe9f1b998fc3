"""Kills, full disks, rivals and extreme tables: nothing finished is lost, and nothing ends in a panic."""

import contextlib
import json
import resource
import shutil
import signal
import sqlite3
import subprocess
import time

import numpy as np
import pandas as pd
import pytest
from command import METAKIN, PENGUINS, ROOT, as_json, as_rows, refusal, run

RESULTS = """
SELECT datasets.name, recipes.name, numbers, failure FROM results
JOIN datasets ON datasets.id = dataset JOIN recipes ON recipes.id = recipe
"""


def results(path):
    """Every stored result, timings aside."""
    with contextlib.closing(sqlite3.connect(path)) as store:
        assert store.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return set(store.execute(RESULTS)) if store.execute("SELECT 1 FROM sqlite_schema").fetchall() else set()


def start(tables, path, **options):
    command = [METAKIN, "learn", tables, "--knowledge", path, "--quiet"]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options)


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("tables"), np.random.default_rng(0)
    for index in range(12):
        x = rng.normal(size=(60, 3))
        pd.DataFrame(x).add_prefix("x").assign(y=x.sum(1) > x[::-1, 0]).to_csv(folder / f"t{index}.csv", index=False)
    return folder


@pytest.fixture(scope="module")
def clean(tables, tmp_path_factory):
    """A whole run's results, and its seconds."""
    path, began = tmp_path_factory.mktemp("clean") / "k.sqlite", time.monotonic()
    run("learn", tables, "--knowledge", path)
    return results(path), time.monotonic() - began


def test_fifty_kills_lose_nothing(tables, clean, tmp_path):
    path, before, sizes, (expected, seconds) = tmp_path / "k.sqlite", set(), set(), clean
    for share in np.random.default_rng(0).uniform(0, 0.12, 50):
        with start(tables, path) as learning:
            time.sleep(share * seconds)
            learning.kill()
        now = results(path)
        assert before <= now <= expected
        sizes.add(len(now))
        before = now
        if now == expected:
            path.unlink()
            before = set()
    assert len(sizes) > 2, "the kills should fall within the work"
    run("learn", tables, "--knowledge", path)
    assert results(path) == expected


def disk_of(kilobytes):
    """Options for a process that can write no larger file."""

    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (kilobytes * 1024,) * 2)

    return {"preexec_fn": limit, "restore_signals": False}


@pytest.mark.parametrize("command", [["report", *PENGUINS, "--output"], ["knowledge", "export"]])
def test_an_output_that_does_not_fit_leaves_the_old_one(command, tmp_path):
    (tmp_path / "out.csv").write_text("old")
    assert "cannot write" in refusal(*command, tmp_path / "out.csv", **disk_of(4))
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out.csv", "old")]


def test_no_output_replaces_an_input_under_another_name(tmp_path):
    table, store = tmp_path / "table.csv", tmp_path / "store.csv"
    shutil.copy(PENGUINS[0], table)
    shutil.copy(ROOT / "tests" / "fixtures" / "format-1.sqlite", store)
    (tmp_path / "link.html").symlink_to(table)
    before = table.read_bytes(), store.read_bytes()
    assert "is an input" in refusal("report", table, "--output", tmp_path / "link.html")
    assert "is an input" in refusal("knowledge", "export", "./store.csv", "--knowledge", store, cwd=tmp_path)
    assert "no metakin knowledge base" in refusal("learn", tmp_path, "--knowledge", table)
    assert (table.read_bytes(), store.read_bytes()) == before


@pytest.mark.parametrize("kilobytes", [4, 48, 64])
def test_a_full_disk_is_an_error_from_which_a_run_resumes(tables, clean, tmp_path, kilobytes):
    learning = start(tables, tmp_path / "k.sqlite", **disk_of(kilobytes))
    (line,) = learning.communicate()[1].splitlines()
    assert (learning.returncode, line.startswith("error: "), "k.sqlite" in line) == (1, True, True), line
    assert results(tmp_path / "k.sqlite") < clean[0]
    run("learn", tables, "--knowledge", tmp_path / "k.sqlite")
    assert results(tmp_path / "k.sqlite") == clean[0]


def test_two_runs_at_once_give_what_one_does(tables, clean, tmp_path):
    rivals = [start(tables, tmp_path / "k.sqlite") for _ in range(2)]
    assert [(rival.communicate()[1], rival.returncode) for rival in rivals] == [("", 0)] * 2
    assert results(tmp_path / "k.sqlite") == clean[0]


def test_ctrl_c_ends_a_run_quietly(tables, clean, tmp_path):
    learning = start(tables, tmp_path / "k.sqlite", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    time.sleep(clean[1] / 5)
    learning.send_signal(signal.SIGINT)
    assert (learning.communicate()[1], learning.returncode) == ("", -signal.SIGINT)
    assert results(tmp_path / "k.sqlite") < clean[0]


def test_a_knowledge_base_of_format_1_opens_whole(tmp_path):
    store = ["--knowledge", shutil.copy(ROOT / "tests" / "fixtures" / "format-1.sqlite", tmp_path)]
    assert [row["name"] for row in as_rows("knowledge", "list", *store)] == ["iris", "seeds", "wine"]
    run("knowledge", "export", tmp_path / "scores.csv", "--portfolio", "standard", *store)
    assert len(pd.read_csv(tmp_path / "scores.csv")) == 3 * 11 * 10
    assert len(as_json("recommend", *PENGUINS, "--selector", "average", *store)["ranking"]) == 11


NOISE = np.random.default_rng(0).normal(size=(2000, 2))
EXTREMES = {
    "huge": (NOISE[:80] * 1e300, NOISE[:80, 0] > 0),
    "widest": (np.tanh(NOISE[:80]) * 1.7e308, NOISE[:80, 0] > 0),
    "tiny": (NOISE[:80] * 1e-300, NOISE[:80, 0] > 0),
    "many classes": (NOISE, [f"c{row % 1000}" for row in range(2000)]),
    "two rows": (NOISE[:2], ["a", "b"]),
    "identical rows": (np.ones((40, 2)), ["a", "b"] * 20),
}


@pytest.mark.parametrize("command", ["inspect", "describe", "hardness", "similar", "recommend", "benchmark"])
@pytest.mark.parametrize("name", EXTREMES)
def test_an_extreme_table_gets_an_answer_or_a_refusal(name, command, tmp_path):
    x, y = EXTREMES[name]
    pd.DataFrame(x).add_prefix("x").assign(y=y).to_csv(tmp_path / "t.csv", index=False)
    flags = ["--portfolio", "paper", "--repeats", 1] if (name, command) == ("many classes", "benchmark") else []
    refused = name in {"two rows", "identical rows"}
    done = run(command, tmp_path / "t.csv", "--format", "json", "--quiet", *flags, status=int(refused))
    if refused:
        assert done.stderr.startswith("error: ")
        return
    answer = json.loads(done.stdout, parse_constant=pytest.fail)
    if command == "recommend" and name != "many classes":
        assert answer["ranking"][0]["expected_score"] > 0.9
    if command == "benchmark" and name != "many classes":
        assert min(result["mean"] for result in answer["results"]) > 0.85
