"""`fit` on the first split of some of TabArena's tables, beside the errors and times that TabArena publishes.

If METAKIN_RESULTS names a folder, results are added to it as they come, and those that it has are not measured again.
"""

import io
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import numpy as np
import pandas as pd
from corpus import corpus
from harness import metakin
from matplotlib import rc_context
from matplotlib.figure import Figure
from scipy.optimize import minimize
from scipy.special import expit, log_expit
from sklearn.metrics import log_loss, roc_auc_score, root_mean_squared_error

EFFORTS = ["quick", "normal", "thorough"]
MEASURES = {"binary": "roc-auc", "multiclass": "log-loss", "regression": "rmse"}
PLOT = Path(__file__).resolve().parent.parent / "docs" / "arena.svg"

ANCHOR, AUTOGLUON = "RF (default)", "AutoGluon 1.4 (best, 4h)"
# The systems that the plot names, and where their names stand.
NAMED = {
    AUTOGLUON: ("AutoGluon, best preset", (6, -3)),
    "TA-TABPFN-3 (default)": ("TabPFN-3, on a GPU", (6, 3)),
    "GBM (tuned + ensemble)": ("tuned LightGBM", (6, -3)),
    "CAT (default)": ("CatBoost", (6, -3)),
    "GBM (default)": ("LightGBM", (6, -3)),
    ANCHOR: ("random forest", (6, -3)),
}
RESAMPLES = 200


def trial(folder: Path, entry: dict[str, str], effort: str) -> dict[str, object]:
    """The error on the test rows, which is 1 − ROC AUC, log loss or RMSE, and the CPU time of `fit` on one thread."""
    table = pd.read_csv(folder / entry["file"], keep_default_na=False, na_values=[""], low_memory=False)
    is_tested, truth = table.pop("tested") == 1, table.pop(entry["target"])
    task = "regression" if entry["task"] == "regression" else "classification"
    if task == "classification":
        truth = pd.Series(pd.factorize(truth)[0]).map("c{}".format)
    flags = [f"--categorical={name}" for name in entry["categorical"].split(";") if name in table]
    flags += [f"--task={task}", f"--measure={MEASURES[entry['task']]}", f"--effort={effort}", "--independent-rows"]
    with tempfile.TemporaryDirectory() as scratch:
        train, test, model = (Path(scratch, name) for name in ("train.csv", "test.csv", "model.metakin"))
        table.assign(outcome_=truth)[~is_tested].to_csv(train, index=False)
        table[is_tested].to_csv(test, index=False)
        seconds = metakin("fit", train, "--target=outcome_", "--output", model, "--threads=1", *flags).cpu
        predicted = pd.read_csv(io.StringIO(metakin("predict", model, test, "--threads=1").output))
    truth, shares = truth[is_tested], predicted.filter(like="probability.").sort_index(axis=1)
    if task == "regression":
        error = root_mean_squared_error(truth, predicted["prediction"])
    elif entry["task"] == "binary":
        error = 1 - roc_auc_score(truth == "c1", shares["probability.c1"])
    else:
        error = log_loss(truth, shares, labels=[name.removeprefix("probability.") for name in shares])
    return {"dataset": name_of(entry), "method": effort, "error": error, "time_train_s": seconds}


def name_of(entry: dict[str, str]) -> str:
    return entry["file"].partition(".")[0]


def measure(scratch: Path, folder: Path, entries: list[dict[str, str]], efforts: list[str]) -> pd.DataFrame:
    """A row for each table and effort, with the columns of the published results. Each core takes one at a time."""
    stored = Path(os.environ.get("METAKIN_RESULTS", scratch), "arena.csv")
    done = set(pd.read_csv(stored, index_col=["dataset", "method"]).index) if stored.exists() else set()
    tallest = sorted(entries, key=lambda entry: -int(entry["rows"]))
    lacking = [(entry, effort) for effort in efforts for entry in tallest if (name_of(entry), effort) not in done]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for job in as_completed([pool.submit(trial, folder, *own) for own in lacking]):
            pd.DataFrame([job.result()]).to_csv(stored, mode="a", header=not stored.exists(), index=False)
    return pd.read_csv(stored).query("method in @efforts")


def elo(errors: pd.DataFrame) -> pd.Series:
    """Bradley–Terry ratings of the columns, by their wins on the rows. Each system is also given half a win in all."""
    own, other = errors.to_numpy()[:, :, None], errors.to_numpy()[:, None, :]
    wins = (own < other).sum(axis=0) + (own == other).sum(axis=0) / 2 + 0.5 / errors.shape[1]

    def loss(strengths: np.ndarray) -> tuple[float, np.ndarray]:
        leads = strengths[:, None] - strengths
        surprises = wins * expit(-leads)
        return -(wins * log_expit(leads)).sum(), surprises.sum(axis=0) - surprises.sum(axis=1)

    ratings = pd.Series(minimize(loss, np.zeros(len(wins)), jac=True, method="L-BFGS-B").x, errors.columns)
    return 1000 + (ratings - ratings[ANCHOR]) * 400 / np.log(10)


def standing(errors: pd.DataFrame, seconds: pd.Series) -> dict[str, float]:
    """That of the last column. The standard error is that of its lead over AutoGluon, by resampling the tables."""
    ours, ratings = errors.columns[-1], elo(errors)
    resampled = [elo(errors.sample(frac=1, replace=True, random_state=seed)) for seed in range(RESAMPLES)]
    return {
        "Elo": ratings[ours],
        "AutoGluon's": ratings[AUTOGLUON],
        "standard error": np.std([own[ours] - own[AUTOGLUON] for own in resampled]),
        "won against AutoGluon": (errors[ours] < errors[AUTOGLUON]).mean(),
        "median error beside it": (errors[ours] / errors[AUTOGLUON]).median(),
        "worst": (errors[ours] / errors[AUTOGLUON]).max(),
        "longest fit, s": seconds.max(),
    }


def plot(ratings: pd.Series, times: pd.Series) -> None:
    figure = Figure((8, 4.2), layout="constrained")
    axes, others = figure.subplots(), ratings.index.difference([*EFFORTS, *NAMED])
    axes.plot(times[others], ratings[others], "o", color="0.82", markersize=4)
    axes.plot(times[list(NAMED)], ratings[list(NAMED)], "o", color="0.3", markersize=5)
    axes.plot(times[EFFORTS], ratings[EFFORTS], "o-", color="#0072b2")
    for system, (name, offset) in NAMED.items():
        axes.annotate(name, (times[system], ratings[system]), offset, textcoords="offset points", color="0.2")
    for effort in EFFORTS:
        place, name = (times[effort], ratings[effort]), f"metakin, {effort}"
        axes.annotate(name, place, (-6, 5), textcoords="offset points", color="#0072b2", ha="right")
    label = "Median seconds of training for 1,000 rows: metakin on one core, the others on eight or a GPU"
    axes.set(xscale="log", xlabel=label, ylabel="Elo", ylim=(900, None), xlim=(times["quick"] / 15, None))
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.spines[["top", "right"]].set_visible(False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(PLOT, metadata={"Date": None, "Creator": None})


def run(scratch: Path) -> None:
    folder, entries = corpus("METAKIN_ARENA")
    thousands = pd.Series({name_of(entry): int(entry["rows"]) * 2 / 3 / 1000 for entry in entries})
    results = pd.concat([pd.read_csv(folder / "published.csv"), measure(scratch, folder, entries, EFFORTS)])
    results = results.pivot(index="dataset", columns="method").loc[thousands.index]
    errors, seconds = results["error"].dropna(axis=1), results["time_train_s"]
    published, times = errors.drop(columns=EFFORTS), seconds.div(thousands, axis=0).median()
    # Each effort is rated alone among the published systems, so that it gains nothing from beating another.
    standings = pd.DataFrame({own: standing(published.join(errors[own]), seconds[own]) for own in EFFORTS}).T
    print(f"On {len(errors)} tables, among {published.shape[1]} systems. Times are medians for 1,000 rows.")
    print(standings.assign(seconds=times).round(3).to_string())
    ratings = pd.concat([elo(published), standings["Elo"]])
    print(pd.DataFrame({"Elo": ratings, "seconds": times}).loc[list(NAMED)].round(1).to_string())
    plot(ratings, times)
