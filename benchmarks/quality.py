"""Models beside default CatBoost and other peers, on families that the `tuned` portfolio was not learned from.

If METAKIN_RESULTS names a folder, results are added to it as they come, and those that it has are not measured again.
"""

import os
from concurrent.futures import ProcessPoolExecutor, as_completed
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
from corpus import corpus
from matplotlib import rc_context
from matplotlib.figure import Figure
from unseen import Trial

EFFORTS = [f"metakin --effort {effort}" for effort in ("quick", "normal")]
SYSTEMS = ["catboost", "lightgbm", "xgboost", "metakin --learner boosting", *EFFORTS]
PLOT = Path(__file__).resolve().parent.parent / "docs" / "quality.svg"


def small_tables() -> tuple[Path, list[dict[str, str]]]:
    """Every sixth table, within a size at which CatBoost takes less than a few minutes."""
    folder, entries = corpus()
    return folder, [entry for entry in entries[::6] if int(entry["rows"]) <= 15_000 and int(entry["classes"]) <= 12]


def scores(kind: type[Trial], folder: Path, entry: dict[str, str], systems: list[str]) -> pd.DataFrame:
    trial, name = kind(folder, entry), entry["file"].partition(".")[0]
    return pd.DataFrame([{"name": name, "system": system} | trial.scores(system) for system in systems])


def measure(
    scratch: Path, folder: Path, entries: list[dict[str, str]], systems: list[str], kind: type[Trial] = Trial
) -> pd.DataFrame:
    """A row for each table, and a column for each figure and system. Each core takes one table at a time."""
    stored = Path(os.environ.get("METAKIN_RESULTS", scratch), f"{kind.__name__}.csv")
    done = set(pd.read_csv(stored, index_col=["name", "system"]).index) if stored.exists() else set()
    names = [entry["file"].partition(".")[0] for entry in entries]
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        lacking = ([system for system in systems if (name, system) not in done] for name in names)
        jobs = [
            pool.submit(scores, kind, folder, entry, own) for entry, own in zip(entries, lacking, strict=True) if own
        ]
        for job in as_completed(jobs):
            job.result().to_csv(stored, mode="a", header=not stored.exists(), index=False)
    results = pd.read_csv(stored).query("system in @systems")
    return results.pivot(index="name", columns="system").loc[names]


def beside(results: pd.DataFrame, peer: str) -> pd.DataFrame:
    """Each system's standing against the peer. A tie is half a win."""

    def gains(figure: str) -> pd.DataFrame:
        return results[figure].sub(results[figure][peer], axis=0)

    def ratio(figure: str) -> pd.Series:
        return results[figure].div(results[figure][peer], axis=0).median()

    standings = {
        "accuracy, points": 100 * gains("accuracy").mean(),
        "standard error": 100 * gains("accuracy").sem(),
        "won by AUC": (1 + np.sign(gains("roc_auc").round(5)).mean()) / 2,
        "won by log loss": (1 - np.sign(gains("log_loss").round(5)).mean()) / 2,
        "median log loss": ratio("log_loss"),
        "median CPU time": ratio("cpu_seconds"),
    }
    seconds = results["cpu_seconds"][peer].median()
    print(f"\nOn {len(results)} tables, beside {peer}, whose median CPU time is {seconds:.1f} s:")
    print(pd.DataFrame(standings).drop(peer).round(3).to_string())
    return pd.DataFrame(standings)


def plot(standings: pd.DataFrame) -> None:
    figure = Figure((9, 3.6), layout="constrained")
    times = standings["median CPU time"]
    sides = [
        (
            standings["accuracy, points"],
            standings["standard error"],
            "Accuracy beside CatBoost, points ± standard error",
        ),
        (100 * (1 - standings["median log loss"]), None, "Median log loss saved beside CatBoost, %"),
    ]
    for axes, (values, errors, title) in zip(figure.subplots(1, 2), sides, strict=True):
        axes.axhline(0, color="0.85")
        axes.plot(times[EFFORTS], values[EFFORTS], color="#0072b2")
        for system in standings.index:
            colour, place = "#0072b2" if system.startswith("metakin") else "0.35", (times[system], values[system])
            axes.errorbar(*place, None if errors is None else errors[system], fmt="o", color=colour, elinewidth=0.7)
            axes.annotate(system.split()[-1], place, (5, -11), textcoords="offset points", color=colour)
        axes.set(xscale="log", xlabel="Median CPU time, as a multiple of CatBoost's", xmargin=0.2, ymargin=0.12)
        axes.set_title(title, fontsize=10)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.spines[["top", "right"]].set_visible(False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(PLOT, metadata={"Date": None, "Creator": None})


def run(scratch: Path) -> None:
    small = measure(scratch, *small_tables(), SYSTEMS)
    plot(beside(small, "catboost"))
    folder, entries = corpus("METAKIN_LARGE")
    large = measure(scratch, folder, entries[1::4], SYSTEMS)
    beside(large, "catboost")
    for peer in "lightgbm", "xgboost":
        beside(pd.concat([small, large]).loc[:, (slice(None), [peer, SYSTEMS[3]])], peer)
