"""Lists the JSON keys and CSV columns of each command in each of its modes."""

import csv
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .program import Program
from .tables import write_known_tables, write_other_results, write_table

GROUPS = (
    "general,statistical,info-theory,model-based,landmarking,relative,clustering,concept,itemset,complexity,beta,"
    "learner-metric"
)
SUMMARIES = "mean,sd,min,max,median,quantiles,skewness,kurtosis,histogram"

# Each mode's arguments. They run in this order in one folder, so the first two make known.sqlite for the rest.
MODES = {
    "learn": "learn known --portfolio standard,paper --folds 2 --repeats 2 --knowledge known.sqlite",
    "knowledge import": "knowledge import scores.csv --features features.csv --knowledge known.sqlite",
    "knowledge list": "knowledge list --knowledge known.sqlite",
    "knowledge export": "knowledge export exported.csv --knowledge known.sqlite",
    "knowledge export FOLDER": "knowledge export scenario --knowledge known.sqlite",
    "knowledge merge": "knowledge merge known.sqlite --knowledge copy.sqlite",
    "knowledge remove": "knowledge remove known0 --knowledge copy.sqlite",
    "inspect": "inspect table.csv",
    "recommend": "recommend table.csv",
    "recommend --race": "recommend table.csv --race",
    "recommend --selector average": "recommend table.csv --selector average",
    "recommend --selector all-nn": "recommend table.csv --selector all-nn --portfolio paper",
    "recommend --selector dissimilarity": "recommend table.csv --selector dissimilarity --knowledge known.sqlite",
    "describe": "describe table.csv",
    "describe FILES": "describe table.csv other.csv --features n1,sd",
    "describe --groups all": "describe table.csv --groups all",
    "describe --groups conventional": "describe table.csv --groups conventional",
    "describe --summaries": f"describe table.csv --features sd --summaries {SUMMARIES}",
    "describe --raw": "describe table.csv --features sd --raw",
    "describe --bootstrap": "describe table.csv --features n1 --bootstrap 5",
    "describe --timings": "describe table.csv --features n1 --timings",
    "describe --no-target": "describe table.csv --no-target",
    "describe --columns": "describe table.csv --columns",
    "describe --list": f"describe --list --groups default,{GROUPS}",
    "hardness": "hardness table.csv",
    "hardness --suspects": "hardness table.csv --suspects",
    "hardness --neighbourhood": "hardness table.csv --neighbourhood",
    "benchmark": "benchmark table.csv --learners lda,knn",
    "benchmark --timings": "benchmark table.csv --learners lda,knn --timings",
    "benchmark --predictions": "benchmark table.csv --predictions --folds 2 --repeats 1",
    "benchmark --portfolio paper": "benchmark table.csv --portfolio paper",
    "benchmark --portfolio paper --predictions": "benchmark table.csv --portfolio paper --predictions",
    "similar": "similar table.csv",
    "compare": "compare table.csv other.csv",
    "report": "report table.csv --output page.html",
    "evaluate": "evaluate --knowledge known.sqlite",
    "evaluate --portfolio paper": "evaluate --portfolio paper --selector all-nn --knowledge known.sqlite",
    "evaluate --split": "evaluate --portfolio scores --split split.csv --knowledge known.sqlite",
    "evaluate --goodness": "evaluate --goodness --distance euclidean",
    "fit": "fit table.csv --effort quick --measure f1 --output classes.metakin",
    "fit NUMBERS": "fit other.csv --target length --effort quick --output numbers.metakin",
    "inspect MODEL": "inspect classes.metakin",
    "predict": "predict classes.metakin other.csv --keep colour --reasons 1",
    "predict NUMBERS": "predict numbers.metakin other.csv",
    "explain": "explain classes.metakin other.csv",
    "explain NUMBERS": "explain numbers.metakin other.csv",
    "export": "export classes.metakin --output model.onnx",
    "recommend --portfolio tuned": "recommend table.csv --portfolio tuned",
    "inspect NUMBERS": "inspect table.csv --target length",
    "recommend NUMBERS": "recommend table.csv --target length",
    "benchmark NUMBERS": "benchmark table.csv --target length --learners ridge,knn",
    "hardness NUMBERS": "hardness table.csv --target length",
    "completions": "completions bash",
}

# Which values are undefined, and which steps take time, is a result and no part of the interface.
OPEN_OBJECTS = {"undefined", "timings"}
OPEN_COLUMNS = "seconds."


def keys(value: Any, path: str = "") -> Iterator[str]:
    """Every key at any depth, as in `.ranking[].learner`."""
    if isinstance(value, list):
        for item in value:
            yield from keys(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            if key not in OPEN_OBJECTS:
                yield from keys(item, f"{path}.{key}")


def columns(text: str) -> set[str]:
    header = next(csv.reader(text.splitlines(keepends=True)), [])
    return {f"{OPEN_COLUMNS}*" if name.startswith(OPEN_COLUMNS) else name for name in header}


def _of_mode(program: Program, arguments: list[str], folder: Path) -> Iterator[str]:
    yield from (f"JSON {key}" for key in keys(program.json(*arguments, folder=folder)))
    if "remove" in arguments:
        # A table can be removed only once.
        shutil.copy(folder / "known.sqlite", folder / "copy.sqlite")
    yield from (f"CSV {name}" for name in columns(program.text(*arguments, "--format=csv", folder=folder)))


def facts(program: Program) -> set[str]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_table(folder / "table.csv", seed=1)
        write_table(folder / "other.csv", seed=2)
        write_known_tables(folder / "known")
        write_other_results(folder)
        found = {f"{mode}: {fact}" for mode, line in MODES.items() for fact in _of_mode(program, line.split(), folder)}
        found |= {f"knowledge export: file column {name}" for name in columns((folder / "exported.csv").read_text())}
        return found | {f"knowledge export FOLDER: file {path.name}" for path in (folder / "scenario").iterdir()}
