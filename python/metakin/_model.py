"""A fitted model, and the function that loads one."""

import html
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Unpack

import numpy as np
from numpy.typing import NDArray

from ._call import call_bare, keywords_and_table, keywords_of, log_notes, table_of
from ._dask import is_dask, lazily
from ._native import Model as NativeModel
from ._records import as_columns
from .errors import UsageError
from .options import FilePath, Measure, PredictionOptions
from .results import Entry, Explanation, Exported, Result

# How each type of label is read from the text in a model's file.
_READERS: dict[str, Callable[[str], Any]] = {
    "text": str,
    "integer": int,
    "number": float,
    "boolean": lambda text: text.lower() == "true",
}

# The attributes that a model's description gives.
_DESCRIBED = (
    *("task", "measure", "expected_score", "low", "high", "baseline", "estimate_for", "like_training_rows"),
    *("threshold", "members", "search", "holds", "warnings", "expected_decision", "own_measure", "terms"),
    "pruning_loss",
)

# The attributes of a model that only fitting gives.
_OF_FITTING = ("race", "gains", "notes", "out_of_fold")


class _Predicted(NamedTuple):
    """What the extension module says of some rows. A regression's outputs are each row's prediction, low and high."""

    outputs: NDArray[np.float64]
    choices: NDArray[np.uintp]
    notes: list[str]
    reasons: list[list[tuple[str, float]]]
    contributions: tuple[list[str], NDArray[np.float64]] | None


def _text(label: Any) -> str:
    return label.decode(errors="backslashreplace") if isinstance(label, bytes) else str(label)


def _probability_names(classes: NDArray[Any]) -> list[str]:
    return [f"probability.{_text(label)}" for label in classes]


def _array(labels: Sequence[Any]) -> NDArray[Any]:
    """Numbers and truth values in an array of their type, and anything else as it is."""
    types = set(map(type, labels))
    return np.array(labels) if len(types) == 1 and types <= {int, float, bool} else np.fromiter(labels, object)


class Model:
    """Everything that is needed to predict new rows. `fit` and `load` give one. It pickles.

    Its attributes describe it, and cannot be set.

    Attributes:
        task: "classification" or "regression".
        classes: The labels in rising order, with the type that they had. Probabilities come in this order. A regression
            has none.
        columns: The names of the columns that it needs.
        measure: The measure of the scores.
        expected_score: The score to expect on new rows.
        low: The lower end of its 80% interval.
        high: The upper end.
        baseline: The score of the best answer that is the same for every row, or of each series' recent mean.
        estimate_for: The rows that those scores are for, such as "like-training-rows" or "unseen-groups".
        like_training_rows: Where groups or a time were found: `expected_score`, `low` and `high` for rows like the
            training rows.
        positive: The class of interest, if the measure or its threshold has one.
        threshold: The probability above which `predict` answers that class, if it has a threshold.
        expected_decision: If the threshold was asked for: the share `flagged`, the `recall`, the `precision` and the
            `cost` to expect on new rows, beside `cost_of_flagging_none`.
        own_measure: If a function chose the members: its `expected_score`, `low`, `high` and `baseline`.
        pruning_loss: If it was pruned to a budget: the share by which that raised its loss on the folds.
        terms: For one additive or linear learner: its curves, tables and coefficients.
        members: Its learners, each with `learner` and `weight`.
        search: The kinds of learner that were `tried` and `skipped`, and the `further_gain` that more effort is
            likely to bring; None unless experience chose them.
        holds: What it holds of its training table.
        warnings: What should make you doubt it.
        race: How the learners fared in choosing it; empty for a model that was loaded.
        gains: What blending and searching gained; None for a model that was loaded.
        notes: What reading and fitting had to say; empty for a model that was loaded.
        out_of_fold: With ``predictions=True``, the training rows' predictions by the fits that did not see them: the
            command's columns as arrays, for ``pandas.DataFrame``. `row` counts from 1.
    """

    task: str
    classes: NDArray[Any]
    columns: list[str]
    measure: str
    expected_score: float
    low: float
    high: float
    baseline: float
    estimate_for: str
    like_training_rows: Entry | None
    threshold: float | None
    expected_decision: Entry | None
    own_measure: Entry | None
    pruning_loss: float | None
    terms: Entry | None
    members: list[Entry]
    search: Entry | None
    holds: Entry
    warnings: list[str]
    race: list[Entry]
    gains: Entry | None
    notes: list[str]
    out_of_fold: dict[str, NDArray[Any]] | None
    _native: NativeModel
    _description: Result

    def __init__(self, native: NativeModel) -> None:
        description = Result(native.describe())
        found = vars(description)
        vars(self).update(
            {name: found.get(name) for name in _DESCRIBED},
            _native=native,
            _description=description,
            classes=_array([_READERS[found["label_type"]](label) for label in found["classes"]]),
            columns=[column.name for column in found["columns"]],
            race=[],
            gains=None,
            notes=[],
            out_of_fold=None,
        )

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"setting {name!r} would not change what the model predicts, so a Model cannot be changed")

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(
            vars(Model(state["_native"])), **{name: state.get(name) for name in ("classes", *_OF_FITTING)}
        )

    @property
    def positive(self) -> Any:
        found = vars(self._description)
        return None if found["positive"] is None else self.classes.tolist()[found["classes"].index(found["positive"])]

    def _predict(
        self, data: Any, threads: int | None, quiet: bool, reading: PredictionOptions, **asked: Any
    ) -> _Predicted:
        is_plain = type(data) is dict and not reading and all(own is None for own in asked.values())
        found = self._native.predict_record(data) if is_plain else None
        if found is None:
            keywords = keywords_of({"threads": threads, "progress": False, "reading": reading, **asked})
            found = call_bare(self._native.predict, keywords, table_of(as_columns(data)))
        predicted = _Predicted(*found)
        log_notes([] if quiet else predicted.notes)
        return predicted

    def predict_proba(
        self, data: Any, *, threads: int | None = None, quiet: bool = False, **reading: Unpack[PredictionOptions]
    ) -> NDArray[np.float64]:
        """For each row, the probability of each of the `classes`. A row's depend on that row alone.

        A cell that cannot be read counts as missing, and an unseen level gets the average, each with a note. But a
        column that matters is refused if none of its filled cells can be read. Another note names the columns in which
        30 or more rows are clearly unlike the training rows, or in which fewer rows have values far outside those.

        Args:
            data: A table of any kind that `fit` takes. Columns are found by name, and others are passed over. An
                array has the columns of the training table, in their order. A dict of cells or a pandas Series is one
                row, and a list of those is a table. A Dask frame gives a lazy Dask frame, or from `predict` a series.
            threads: The number of threads. By default, one for each core.
            quiet: Whether to keep notes from the `metakin` logger.
            **reading: How to read the rows, where they differ from the training rows: see `PredictionOptions`.
        """
        if self.task == "regression":
            raise UsageError("a regression has no probabilities; use predict or predict_range")
        if is_dask(data):
            names = _probability_names(self.classes)
            return lazily(self, "predict_proba", data, names, {"threads": threads or 1, "quiet": quiet, **reading})  # type: ignore[no-any-return]
        return self._predict(data, threads, quiet, reading).outputs

    def predict(
        self,
        data: Any,
        *,
        threshold: float | None = None,
        positive: Any = None,
        threads: int | None = None,
        quiet: bool = False,
        **reading: Unpack[PredictionOptions],
    ) -> NDArray[Any]:
        """Each row's number or date, or its class: by the model's threshold if it has one, else the most probable. It
        takes what `predict_proba` takes.

        Args:
            threshold: The probability above which the class of interest is predicted, in place of the model's own.
            positive: That class, in place of the model's own.
        """
        if is_dask(data):
            keywords = {"threshold": threshold, "positive": positive, "threads": threads or 1, "quiet": quiet}
            return lazily(self, "predict", data, ["prediction"], keywords | reading)  # type: ignore[no-any-return]
        outputs, choices, *_ = self._predict(data, threads, quiet, reading, threshold=threshold, positive=positive)
        return self._typed(outputs[:, 0].copy()) if self.task == "regression" else self.classes[choices]

    def _typed(self, numbers: NDArray[np.float64]) -> NDArray[Any]:
        """A regression's outputs, as dates if its target holds those."""
        are_dates = vars(self._description).get("predicts_dates")
        return numbers.astype(np.int64).astype("M8[s]") if are_dates else numbers

    def predict_range(
        self,
        data: Any,
        level: float = 0.8,
        *,
        threads: int | None = None,
        quiet: bool = False,
        **reading: Unpack[PredictionOptions],
    ) -> NDArray[Any]:
        """For each row of a regression, the two ends of an interval. Such intervals hold the true numbers of a share
        `level` of new rows, and are wider where the model errs more. It takes what `predict_proba` takes."""
        if is_dask(data):
            keywords = {"level": level, "threads": threads or 1, "quiet": quiet}
            return lazily(self, "predict_range", data, ["low", "high"], keywords | reading)  # type: ignore[no-any-return]
        return self._typed(self._predict(data, threads, quiet, reading, level=level).outputs[:, 1:])

    def _columns(self, predicted: _Predicted, classes: NDArray[Any]) -> dict[str, NDArray[Any]]:
        """Predictions among these classes, in the command's columns."""
        if self.task == "regression":
            return dict(zip(["prediction", "low", "high"], self._typed(predicted.outputs).T, strict=True))
        names = _probability_names(classes)
        return {"prediction": classes[predicted.choices], **dict(zip(names, predicted.outputs.T, strict=True))}

    def reasons(
        self,
        data: Any,
        count: int = 3,
        *,
        positive: Any = None,
        threads: int | None = None,
        quiet: bool = False,
        **reading: Unpack[PredictionOptions],
    ) -> list[list[tuple[str, float]]]:
        """For each row, its `count` largest `contributions`, as pairs of a column's name and its effect. It takes what
        `contributions` takes."""
        return self._predict(data, threads, quiet, reading, reasons=count, positive=positive).reasons

    def contributions(
        self,
        data: Any,
        *,
        positive: Any = None,
        threads: int | None = None,
        quiet: bool = False,
        **reading: Unpack[PredictionOptions],
    ) -> dict[str, NDArray[np.float64]]:
        """The Shapley values of each row: `base` and each `contribution.COLUMN`, as arrays for ``pandas.DataFrame``.

        They sum to the prediction, or to the probability of the class of interest. It takes what `predict_proba` takes.

        Args:
            positive: That class, in place of the model's own. Among three classes or more, the rarest by default.
        """
        found = self._predict(data, threads, quiet, reading, contributions=True, positive=positive).contributions
        return {} if found is None else dict(zip(found[0], found[1].T, strict=True))

    def explain(
        self,
        data: Any,
        y: Any = None,
        *,
        target: str | None = None,
        output: FilePath | None = None,
        weight_by: str | None = None,
        positive: Any = None,
        miss_cost: float | None = None,
        by: str | None = None,
        measure: Measure | None = None,
        repeats: int = 5,
        max_rows: int | None = None,
        seed: int = 0,
        threads: int | None = None,
        progress: bool | None = None,
        quiet: bool = False,
        **reading: Unpack[PredictionOptions],
    ) -> Explanation:
        """How good it is on labelled rows, what it rests on and where it fails. A notebook shows the page.

        Args:
            data: Rows of any kind that `predict` takes; best such as it has not seen.
            y: The labels, if they are no column of `data`.
            target: The column of labels, if it has another name than in training.
            output: A file to write the page to.
            weight_by: The column of row weights, for the scores. By default it is the model's, if the rows have it.
            positive: The class of interest. By default the model's, or the rarer of two.
            miss_cost: How many false alarms a missed row of that class costs. By default, the model's.
            by: The column by whose values the rows are scored apart, in `groups`. It need be no feature.
            measure: The measure of the importances. By default, the model's.
            repeats: How often each column is shuffled.
            max_rows: The most rows that importances rest on. By default 5,000, and fewer in a wide table.
            seed: The seed of every random choice.
            threads: The number of threads. By default, one for each core.
            progress: Forces the progress line on or off. By default it shows in terminals and notebooks.
            quiet: Whether to keep notes and warnings from the `metakin` logger, and show no progress.
            **reading: How to read the rows, where they differ from the training rows: see `PredictionOptions`.
        """
        y = list(y) if isinstance(y, Iterator) else y
        keywords, table = keywords_and_table(locals())
        del keywords["self"]
        explanation = Explanation(*call_bare(self._native.explain, keywords, table))
        log_notes([] if quiet else [*explanation.notes, *explanation.warnings])
        return explanation

    def export(
        self,
        output: FilePath | None = None,
        *,
        level: float | None = None,
        threshold: float | None = None,
        positive: Any = None,
    ) -> Exported:
        """The whole model in ONNX, with an input for each of its `columns`.

        Args:
            output: A file to write it to.
            level: For a regression, the share of true numbers that its intervals should hold; 0.8 by default.
            threshold: The probability above which the class of interest is predicted, in place of the model's own.
            positive: That class, in place of the model's own.
        """
        keywords = {"output": output, "level": level, "threshold": threshold, "positive": positive, "progress": False}
        reply, content = call_bare(self._native.export, keywords)
        exported = Exported(reply)
        exported.onnx = content
        return exported

    def save(self, path: FilePath) -> None:
        """Writes the file that `load` and the command read. Labels that are no string, number or bool become text."""
        self._native.save(path)

    def to_dict(self) -> dict[str, Any]:
        """What ``metakin inspect MODEL --format json`` writes."""
        return self._description.to_dict()

    def __repr__(self) -> str:
        return repr(self._description)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"


def load(path: FilePath) -> Model:
    """Reads a model's file. It holds data and never code, so any file is safe to try.

    Args:
        path: A file that `Model.save` or the command's `fit` wrote.
    """
    return Model(NativeModel.load(path))
