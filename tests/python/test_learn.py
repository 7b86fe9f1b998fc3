"""Learning from Python: your own estimators, executors, and a cluster on loopback."""

import os
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing
from multiprocessing import get_context

import metakin
import pandas as pd
import pytest
from command import run
from distributed import Client, LocalCluster
from sklearn.datasets import make_classification
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier


def content(path):
    """All that is stored, timings aside."""
    query = """SELECT datasets.name, family, fingerprint, kind, recipes.name, revision, settings, numbers, failure
        FROM results JOIN datasets ON datasets.id = dataset JOIN recipes ON recipes.id = recipe ORDER BY 1, 4, 5"""
    with closing(sqlite3.connect(path, timeout=60)) as connection:
        return connection.execute(query).fetchall()


def await_results(path, count):
    """The number of results, once it is at least this.

    Another process counts them: two copies of SQLite in one process do not see each other's locks.
    """
    query = "import sqlite3, sys; print(*sqlite3.connect(sys.argv[1], 60).execute(sys.argv[2]).fetchone())"
    command = [sys.executable, "-S", "-c", query, path, "SELECT count(*) FROM results"]
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        counted = path.exists() and subprocess.run(command, capture_output=True).stdout
        if counted and int(counted) >= count:
            return int(counted)
        time.sleep(0.01)
    raise TimeoutError


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    for seed in range(6):
        x, y = make_classification(150 + 100 * seed, 8, n_informative=4, random_state=seed)
        pd.DataFrame(x).add_prefix("x").assign(y=y).to_csv(folder / f"table{seed}.csv", index=False)
    return folder


@pytest.fixture(scope="module")
def local(folder):
    run("learn", folder, "--knowledge", folder / "local.sqlite")
    return content(folder / "local.sqlite")


def test_frames_in_a_process_pool_give_what_the_command_does(folder, local, tmp_path):
    frames = {path.stem: pd.read_csv(path) for path in folder.glob("*.csv")}
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        assert metakin.learn(frames, tmp_path / "k", executor=pool).computed == len(local)
    assert content(tmp_path / "k") == local
    assert metakin.learn(folder, metakin.KnowledgeBase(tmp_path / "k")).computed == 0


def test_an_executor_learns_the_tuned_order_that_the_command_does(tmp_path):
    x, y = make_classification(40, 4, random_state=0)
    pd.DataFrame(x).add_prefix("x").assign(y=y).to_csv(tmp_path / "table.csv", index=False)
    run("learn", tmp_path, "--portfolio=tuned", "--knowledge", tmp_path / "local.sqlite")
    with ThreadPoolExecutor(2) as pool:
        metakin.learn([tmp_path / "table.csv"], tmp_path / "pool.sqlite", portfolio="tuned", executor=pool)
    assert content(tmp_path / "pool.sqlite") == content(tmp_path / "local.sqlite")
    advice = [metakin.recommend(x, y, portfolio="tuned", knowledge=path) for path in tmp_path.glob("*.sqlite")]
    assert advice[0].to_dict() == advice[1].to_dict() and advice[0].known_datasets == 1
    with pytest.raises(metakin.UsageError, match="AutoClassifier"):
        advice[0].estimator()


def test_work_in_flight_is_bounded_and_the_largest_goes_first(folder, tmp_path):
    unstored, sizes = [], []

    class Watched(ThreadPoolExecutor):
        def submit(self, job):
            unstored.append(len(unstored) + 1 - len(content(tmp_path / "k")))
            sizes.append(len(job.args[0]))
            return super().submit(job)

    with Watched(2) as pool:
        metakin.learn(folder, tmp_path / "k", executor=pool, max_in_flight=3, portfolio="paper", repeats=1)
    assert max(unstored) == 3
    assert sizes == sorted(sizes, reverse=True)


def test_a_cluster_survives_a_killed_worker_and_a_killed_caller(folder, local, tmp_path):
    settings = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster, Client(cluster) as client:
        code = (
            "import sys, distributed, metakin\nmetakin.learn(*sys.argv[1:3], executor=distributed.Client(sys.argv[3]))"
        )
        with subprocess.Popen(
            [sys.executable, "-c", code, folder, tmp_path / "k", cluster.scheduler_address]
        ) as caller:
            await_results(tmp_path / "k", 10)
            caller.kill()
        stored = len(content(tmp_path / "k"))
        assert stored < len(local) - 20
        worker, killed = min(client.run(os.getpid).values()), []

        def kill_worker():
            await_results(tmp_path / "k", stored + 5)
            os.kill(worker, signal.SIGKILL)
            killed.append(await_results(tmp_path / "k", 0))

        threading.Thread(target=kill_worker).start()
        assert metakin.learn(folder, tmp_path / "k", executor=client).up_to_date == stored
        assert killed[0] < len(local)
    assert content(tmp_path / "k") == local


def test_your_own_estimators_see_the_same_folds_and_may_fail(folder, local, tmp_path):
    class Faulty(GaussianNB):
        def __init__(self, fault):
            super().__init__()
            self.fault = fault

        def fit(self, x, y):
            print("noise on standard output")
            if len(x) < 150:
                {"raises": lambda: 1 / 0, "crashes": lambda: os._exit(3), "hangs": lambda: time.sleep(600)}[
                    self.fault
                ]()
            return super().fit(x, y)

    portfolio = {fault: Faulty(fault) for fault in ["raises", "crashes", "hangs"]} | {"knn": KNeighborsClassifier()}
    failed = metakin.learn(folder, tmp_path / "k", portfolio=portfolio, time_limit=4).failed
    assert [reason.split(": ")[1].split()[0] for reason in failed] == ["raised", "crashed", "passed"]

    def scores(rows, name):
        return [row[7] for row in rows if row[4] == name]

    assert scores(content(tmp_path / "k"), "custom/knn") == scores(local, "knn")
    found = metakin.recommend(folder / "table5.csv", knowledge=tmp_path / "k", portfolio=portfolio)
    assert {entry.learner for entry in found.ranking} == set(portfolio)
    assert isinstance(found.estimator("knn")[-1], KNeighborsClassifier)
    portfolio["knn"] = KNeighborsClassifier(9)
    for fault in "crashes", "hangs":
        del portfolio[fault]
    again = metakin.learn(folder, tmp_path / "k", portfolio=portfolio)
    assert (again.computed, len(again.failed)) == (6 + 1, 1)


def test_a_table_whose_work_is_lost_twice_costs_that_table_alone(folder, local, tmp_path):
    class Losing(ThreadPoolExecutor):
        """It loses all work on the largest table, and the first on each other one."""

        sizes = ()

        def submit(self, job):
            size = len(job.args[0])
            is_lost, self.sizes = size == max([size, *self.sizes]) or size not in self.sizes, [size, *self.sizes]
            return super().submit(Future().result, 0) if is_lost else super().submit(job)

    with Losing(2) as pool:
        learned = metakin.learn(folder, tmp_path / "k", executor=pool)
    assert len(learned.skipped) == 1 and "lost twice" in learned.skipped[0]
    assert content(tmp_path / "k") == [row for row in local if row[0] != "table5"]


def test_describe_takes_a_folder_or_a_list(folder):
    paths = sorted(folder.glob("*.csv"))
    each = [metakin.describe(path, groups="general").features for path in paths]
    for tables in folder, paths:
        assert [table.features for table in metakin.describe(tables, groups="general").datasets] == each
