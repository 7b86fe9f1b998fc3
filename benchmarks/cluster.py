"""`fit` on a local Dask cluster: a table in memory on one worker and on two, and a table that no worker can hold."""

import time
from pathlib import Path
from typing import Any

import dask.dataframe as dd
import metakin
import numpy as np
import pandas as pd
from distributed import Client, get_task_stream
from sklearn.metrics import log_loss

COLUMNS, ROWS_A_FILE = 30, 250_000


def table(n_rows: int, seed: int) -> pd.DataFrame:
    """Many weak effects and interactions, so that more rows keep helping."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(n_rows, COLUMNS))
    score = x[:, 0] * x[:, 1] + np.sin(3 * x[:, 2]) + 0.4 * (np.sign(x[:, 3:16]) * x[:, 16:29]).sum(axis=1)
    return pd.DataFrame(x).add_prefix("x").assign(y=score + 0.5 * random.logistic(size=n_rows) > 0)


def cluster(n_workers: int) -> Any:
    settings = {"threads_per_worker": 1, "memory_limit": "2GB", "host": "127.0.0.1", "dashboard_address": None}
    client = Client(n_workers=n_workers, **settings)
    client.run(lambda: metakin.__version__)
    return client


def timed(client: Any, data: Any, effort: Any) -> tuple[metakin.Model, float, "pd.DataFrame"]:
    """The model, its seconds, and the name, start and stop of each job on the workers."""
    with get_task_stream(client) as stream:
        start = time.perf_counter()
        model = metakin.fit(data, target="y", effort=effort, executor=client, threads=1, quiet=True)
        seconds = time.perf_counter() - start
    spans = [(str(task["key"]), span["start"], span["stop"]) for task in stream.data for span in task["startstops"]]
    jobs = pd.DataFrame(spans, columns=["name", "start", "stop"])
    return model, seconds, jobs.assign(seconds=jobs.stop - jobs.start)


def in_memory() -> None:
    rows = table(10_000, 0)
    for effort in "normal", "thorough":
        start = time.perf_counter()
        metakin.fit(rows, effort=effort, threads=1, quiet=True)
        print(f"10,000 × {COLUMNS}, {effort}: {time.perf_counter() - start:.1f} s on one thread without a cluster")
        times = []
        for n_workers in 1, 2:
            with cluster(n_workers) as client:
                _, seconds, jobs = timed(client, rows, effort)
            times.append(seconds)
            print(
                f"  {n_workers} worker(s): {seconds:.1f} s, {times[0] / seconds:.2f}× as fast as one; {len(jobs)} jobs",
                f"of {jobs.seconds.sum():.1f} s in all, the longest of {jobs.seconds.max():.1f} s",
            )


def in_partitions(folder: Path, n_rows: int, effort: Any) -> None:
    folder.mkdir()
    for part in range(n_rows // ROWS_A_FILE):
        table(ROWS_A_FILE, part + 1).to_parquet(folder / f"part.{part}.parquet", use_dictionary=False, compression=None)
    with cluster(2) as client:
        workers = set(client.nthreads())
        model, seconds, jobs = timed(client, dd.read_parquet(folder), effort)
        n_restarted = len(workers - set(client.nthreads()))
    print(
        f"{n_rows:,} × {COLUMNS}, {effort}, on two workers of 2 GB: {seconds:.0f} s, {n_restarted} restarted;",
        model.notes[-1],
    )
    is_search, is_share = jobs.name.str.contains("_fit-"), jobs.name.str.contains("_learn-")
    for title, own in (
        ("the search", is_search),
        ("the shares", is_share),
        ("reading and dealing", ~is_search & ~is_share),
    ):
        print(f"  {title}: {jobs.seconds[own].sum():.0f} s of work, the longest job {jobs.seconds[own].max():.0f} s")
    print(f"  the search took {jobs.stop[is_search].max() - jobs.start[is_search].min():.0f} s from start to end")
    of_sample, new = metakin.fit(folder, target="y", effort=effort, max_rows=300_000, quiet=True), table(200_000, 0)
    losses = []
    for title, own in ("all rows", model), ("a sample of 300,000", of_sample):
        probabilities = own.predict_proba(new)
        losses.append(-np.log(probabilities[np.arange(len(new)), new.y.to_numpy(int)]))
        print(
            f"  {title}: log loss {log_loss(new.y, probabilities):.4f}, accuracy",
            f"{(probabilities.argmax(axis=1) == new.y).mean():.4f}, estimated {own.low:.4f} to {own.high:.4f}",
        )
    print(f"  the difference is {(losses[0] - losses[1]).mean():+.4f} ± {pd.Series(losses[0] - losses[1]).sem():.4f}")


def run(folder: Path) -> None:
    in_memory()
    in_partitions(folder / "large", 20_000_000, "quick")
    in_partitions(folder / "smaller", 2_000_000, "normal")
