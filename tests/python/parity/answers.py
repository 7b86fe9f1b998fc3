"""The answer of a function and that of its command, in a form that can be compared."""

import functools
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

import metakin

from compatibility.program import Program

# What each function is given unless a test says otherwise. A small knowledge base and few folds keep the calls short.
USUAL: dict[str, dict[str, Any]] = {
    "inspect": {},
    "describe": {},
    "hardness": {},
    "benchmark": {"learners": "lda,knn,naive_bayes"},
    "recommend": {"knowledge": "known.sqlite"},
    "report": {"knowledge": "known.sqlite"},
    "similar": {"knowledge": "known.sqlite"},
    "compare": {"knowledge": "known.sqlite"},
    "evaluate": {"knowledge": "known.sqlite", "selector": "all-nn,dissimilarity"},
    "learn": {"portfolio": "paper", "folds": 2, "repeats": 1},
}


def _without_times(value: Any) -> Any:
    """Keeps whether there is a time, and drops how long it is."""
    if isinstance(value, dict):
        timed = ("fit_seconds", "predict_seconds", "timings")
        return {key: item is not None if key in timed else _without_times(item) for key, item in value.items()}
    return [_without_times(item) for item in value] if isinstance(value, list) else value


def _stored(knowledge: Path) -> list[Any]:
    query = """SELECT datasets.name, fingerprint, kind, recipes.name, settings, numbers
        FROM results JOIN datasets ON datasets.id = dataset JOIN recipes ON recipes.id = recipe ORDER BY 1, 3, 4"""
    with closing(sqlite3.connect(knowledge)) as connection:
        return connection.execute(query).fetchall()


def _operands(name: str, table: str, scratch: Path) -> list[str]:
    if name == "learn":
        (scratch / "manifest.csv").write_text(f"file\n{Path(table).resolve()}\n")
        return [str(scratch / "manifest.csv")]
    return {"evaluate": [], "compare": [table, f"other-{table}"]}.get(name, [table])


def of_function(name: str, table: str = "table.csv", /, **keywords: Any) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        operands, keywords = _operands(name, table, Path(folder)), USUAL[name] | keywords
        if name == "learn":
            learned = metakin.learn(operands[0], Path(folder, "new.sqlite"), **keywords)
            if learned.skipped:
                raise metakin.InputError(learned.skipped[0])
            return _stored(Path(folder, "new.sqlite"))
        result = getattr(metakin, name)(*operands, **keywords)
        return result.html if name == "report" else _without_times(result.to_dict())


@functools.cache
def of_command(name: str, table: str = "table.csv", flags: str = "", without: tuple[str, ...] = ()) -> Any:
    """`flags` are separated by spaces. They replace the usual ones of the keywords `without`."""
    usual = [f"--{keyword}={value}" for keyword, value in USUAL[name].items() if keyword not in without]
    with tempfile.TemporaryDirectory() as folder:
        written = Path(folder, "written")
        output = {"learn": ["--knowledge", written], "report": ["--output", written]}.get(name, [])
        answer = Program().json(name, *_operands(name, table, Path(folder)), *usual, *output, *flags.split())
        if name == "learn":
            return _stored(written)
        return written.read_text("utf-8") if name == "report" else _without_times(answer)
