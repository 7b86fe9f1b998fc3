"""`fit` on an executor, and on a Dask frame."""

import os
import pickle
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor

import dask.dataframe as dd
import metakin
import numpy as np
import pandas as pd
import pytest
from distributed import Client, get_task_stream
from metakin import _partitions
from metakin._sampling import draw
from sklearn.metrics import log_loss


@pytest.fixture(scope="module")
def client():
    with Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, set_as_default=False
    ) as own:
        yield own


def orders(n, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(n, 4)), columns=list("abcd")).assign(plan=random.choice(list("xyz"), n))
    signal = table.a * table.b + np.sin(3 * table.c) + (table.plan == "y")
    return table.assign(y=signal + 0.4 * random.normal(size=n))


def classes(n, seed=0):
    table = orders(n, seed)
    return table.assign(y=table.y > 0.3)


def fit(table, **keywords):
    return metakin.fit(table, **{"target": "y", "effort": "quick", "quiet": True} | keywords)


def stored(model):
    return pickle.dumps(model._native)


def loss(model, rows):
    return log_loss(rows.y, model.predict_proba(rows, quiet=True))


@pytest.mark.parametrize("table, keywords", [(classes(900), {}), (orders(900), {"order_by": "d"})])
def test_workers_fit_the_same_model(client, table, keywords):
    with get_task_stream(client) as stream:
        there = fit(table, effort="normal", executor=client, **keywords)
    assert len({task["worker"] for task in stream.data}) == 2
    assert stored(there) == stored(fit(table, effort="normal", **keywords))


class Unreliable(ThreadPoolExecutor):
    """It fails the jobs of some numbers with an error."""

    def __init__(self, failing, error):
        super().__init__(2)
        self.failing, self.error, self.jobs = failing, error, []

    def submit(self, function, *arguments):
        self.jobs.append(arguments[1])
        if len(self.jobs) not in self.failing:
            return super().submit(function, *arguments)
        future = Future()
        future.set_exception(self.error)
        return future


def test_a_lost_job_alone_runs_again():
    with Unreliable({1}, ConnectionError()) as pool:
        assert stored(fit(classes(600), executor=pool)) == stored(fit(classes(600)))
    assert len(pool.jobs) == len(set(pool.jobs)) + 1


def test_a_job_that_is_always_lost_or_raises_ends_the_fit():
    with Unreliable(range(999), ConnectionError()) as pool, pytest.raises(metakin.MetakinError, match="lost 3 times"):
        fit(classes(200), executor=pool)
    with Unreliable(range(999), KeyError("mine")) as pool, pytest.raises(KeyError, match="mine"):
        fit(classes(200), executor=pool)


def test_a_worker_that_dies_changes_nothing(client):
    table, killed = classes(3000), []

    def kill():
        while not (busy := [worker for worker, tasks in client.processing().items() if tasks]):
            time.sleep(0.01)
        killed.append(client.run(os.getpid, workers=busy[:1])[busy[0]])
        os.kill(killed[0], 9)

    threading.Thread(target=kill, daemon=True).start()
    assert stored(fit(table, effort="normal", executor=client)) == stored(fit(table, effort="normal")) and killed
    client.wait_for_workers(2)


def test_a_frame_that_one_process_holds_gives_the_model_of_pandas(client):
    table = classes(600)
    assert stored(fit(dd.from_pandas(table, npartitions=3), executor=client)) == stored(fit(table))


def test_members_learn_from_all_partitions_however_those_are_cut(client):
    odd = classes(3000, 1).assign(plan="old", y=lambda own: own.a < 0)
    table, new = pd.concat([classes(21_000), odd], ignore_index=True), classes(10_000, 2)
    model = fit(dd.from_pandas(table, npartitions=8), max_rows=3000, executor=client)
    assert "in 8 shares" in model.notes[-1] and model._description.rows == 24_000
    assert loss(model, new) < 0.97 * loss(fit(table, max_rows=3000), new)
    assert (model.predict(new.assign(plan="old"), quiet=True) == (new.a < 0)).mean() > 0.9
    mixed = pd.concat([new[:7000], new[7000:8000].assign(plan="old", y=new.a < 0)])
    assert abs((model.predict(mixed, quiet=True) == mixed.y).mean() - model.expected_score) < model.high - model.low
    assert stored(fit(dd.from_pandas(table, npartitions=3), max_rows=3000)) == stored(model)


def test_the_sample_keeps_rare_classes_and_levels():
    table = classes(50_000).astype({"y": str})
    table.loc[[7, 40_000, 49_999], "y"], table.loc[[123, 30_000], "plan"] = "fraud", "gold"
    partitions = dd.from_pandas(table, npartitions=5).to_delayed()
    rows, positions = draw(partitions, list(range(0, 50_001, 10_000)), 1000, 0, "sync")
    assert (rows.y == "fraud").sum() == 3 and (rows.plan == "gold").sum() == 2 and 850 < len(rows) < 1100
    assert np.array_equal(rows.a, table.a[positions]) and np.histogram(positions, 5)[0].min() > 140


def test_no_share_has_a_row_of_a_held_out_group(monkeypatch):
    table, seen, held_out = classes(6000).assign(shop=np.arange(6000) % 300), [], []
    learn, start = _partitions._learn, _partitions.Partitions.start
    monkeypatch.setattr(_partitions, "_learn", lambda share, *rest: seen.extend(share.shop) or learn(share, *rest))

    def spy(self, lesson, rows, alike):
        held_out.extend(self.sample.shop[rows])
        start(self, lesson, rows, alike)

    monkeypatch.setattr(_partitions.Partitions, "start", spy)
    model = fit(dd.from_pandas(table, npartitions=4), max_rows=2000, group_by="shop")
    assert held_out and sorted(seen) == sorted(table.shop[~table.shop.isin(held_out)])
    assert model.estimate_for == "unseen-groups"


@pytest.mark.parametrize("spell", [str, int])
def test_groups_that_are_too_small_to_show_in_the_sample_flatter_no_estimate(spell):
    def visits(patients, seed):
        """Each patient's four rows have nearly the same cells, and a label that those do not foretell."""
        random = np.random.default_rng(seed)
        own = random.permutation(4 * patients) % patients
        cells = random.normal(size=(patients, 3))[own] + random.normal(size=(len(own), 3)) / 1000
        ids = [f"p{number}" if spell is str else 7 * number for number in own + seed * patients]
        return pd.DataFrame(cells).add_prefix("x").assign(patient_id=ids, y=random.choice(["a", "b"], patients)[own])

    held_out, seen, learn, start = set(), set(), _partitions._learn, _partitions.Partitions.start

    def spy(self, lesson, rows, alike):
        held_out.update(self.sample.patient_id[rows])
        start(self, lesson, rows, alike)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_partitions, "_learn", lambda share, *rest: seen.update(share.patient_id) or learn(share, *rest))
        patch.setattr(_partitions.Partitions, "start", spy)
        model = fit(dd.from_pandas(visits(10_000, 0), npartitions=4), max_rows=1000, learner="knn:k=1", keep_rows=True)
    assert held_out and len(seen) == 10_000 - len(held_out) and not seen & held_out
    assert model.low < 0.55


def test_weights_exposures_an_order_and_text_count_on_the_shares():
    table, new = orders(8000), orders(500, 1)
    heavy = np.arange(8000) % 2 == 0
    weighted = table.assign(y=np.where(heavy, table.y, table.y + 10), w=np.where(heavy, 9.0, 1.0))
    model = fit(dd.from_pandas(weighted, npartitions=3), max_rows=3000, weight_by="w", order_by="d")
    assert (model.predict(new, quiet=True) - new.y).mean() == pytest.approx(1, abs=0.3)
    assert model.estimate_for == "later-rows"
    random = np.random.default_rng(0)
    years, is_angry = random.uniform(0.5, 4, 8000), random.random(8000) < 0.5
    words = [" ".join(random.choice([f"word{own}" for own in range(60)], 8)) for _ in range(8000)]
    notes = [f"{own} {'furious' if angry else 'calm'} caller" for own, angry in zip(words, is_angry, strict=True)]
    claims = table.assign(years=years, note=notes, y=random.poisson(years * np.where(is_angry, 3, 1)))
    model = fit(dd.from_pandas(claims, npartitions=3), max_rows=3000, exposure="years", learner="boosting")
    rates = model.predict(claims.assign(years=1.0), quiet=True)
    assert [rates[is_angry].mean(), rates[~is_angry].mean()] == pytest.approx([3, 1], rel=0.1)


def test_a_bad_row_in_a_share_is_named(client):
    table = classes(6000).assign(w=np.random.default_rng(0).uniform(1, 2, 6000))
    table.loc[4320, "w"] = -1
    with pytest.raises(metakin.InputError, match="row 4321 has -1"):
        fit(dd.from_pandas(table, npartitions=3), max_rows=1500, weight_by="w", executor=client)


@pytest.mark.parametrize(
    "keywords, message",
    [
        ({"time_limit": 5}, "time_limit needs a table that one process holds"),
        ({"weight_by": np.ones(900)}, "weight_by must name one of its columns"),
        ({"max_rows": 5}, "at least 100"),
        ({"executor": 2}, "must be a Dask client"),
    ],
)
def test_what_a_dask_frame_cannot_do_is_refused(keywords, message):
    with pytest.raises(metakin.UsageError, match=message):
        fit(dd.from_pandas(classes(900), npartitions=3), **{"max_rows": 300} | keywords)
