"""`fit`, and the types that its model gives back the labels in."""

from collections.abc import Callable, Iterator
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._call import call_bare, keywords_and_table, log_notes
from ._cluster import on_cluster
from ._frames import cell_at
from ._knowledge import Knowledge
from ._model import _OF_FITTING, Model, _array, _Predicted, _text
from ._native import Model as NativeModel
from ._scorer import OwnMeasure
from .errors import UsageError
from .options import ColumnKey, Columns, Effort, FilePath, Measure, Portfolio, ReadingOptions
from .results import Result

_TYPES: dict[type, str] = {str: "text", int: "integer", float: "number", bool: "boolean"}


def fit(
    data: Any,
    y: Any = None,
    *,
    target: ColumnKey | None = None,
    output: FilePath | None = None,
    learner: str | None = None,
    effort: Effort | None = None,
    time_limit: float | None = None,
    measure: Measure | Callable[..., Any] | None = None,
    threshold: float | None = None,
    miss_cost: float | None = None,
    recall: float | None = None,
    precision: float | None = None,
    quantile: float | None = None,
    exposure: ColumnKey | None = None,
    increasing: Columns | None = None,
    decreasing: Columns | None = None,
    predictions: FilePath | bool | None = None,
    portfolio: Portfolio | None = None,
    knowledge: Knowledge | None = None,
    exportable: bool = False,
    keep_rows: bool = False,
    independent_rows: bool = False,
    fold_by: ColumnKey | ArrayLike | None = None,
    cv: Any = None,
    ignore: Columns | None = None,
    max_rows: int | None = None,
    max_size: int | None = None,
    max_predict_time: float | None = None,
    executor: Any = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
    quiet: bool = False,
    **reading: Unpack[ReadingOptions],
) -> Model:
    """Runs the learners that experience picks, and blends them.

    Args:
        data: A path, a NumPy array, a list of rows, a SciPy sparse matrix, or a pandas, polars, Arrow or Dask table.
        y: The labels, if they are no column of `data`.
        target: The column of labels. By default, the one that the format declares, or else the last.
        output: A file to save the model to.
        learner: The one learner to fit, with any settings, as in "boosting:leaves=16".
        effort: How much work goes into the model. By default "normal", or no bound with a time limit.
        time_limit: The seconds after which the model must be ready.
        measure: What the model should be good at: by default "accuracy", or for a regression "rmse". A metric
            ``f(y_true, y_pred)`` or a scikit-learn scorer chooses the members, and `Model.own_measure` has its score.
            A metric gets probabilities if its second parameter is named `y_score` or `y_proba`.
        threshold: The probability above which the class of interest is predicted.
        miss_cost: How many false alarms a missed row of that class costs. By default the threshold follows from it.
        recall: The share of that class's rows that the threshold should find.
        precision: The share of the rows above the threshold that should be of that class.
        quantile: The quantile to predict, by the pinball loss.
        exposure: The column that the target is proportional to. The measure is then "poisson" by default.
        increasing: Columns with which the prediction, or the probability of the class of interest, never falls.
        decreasing: Columns with which it never rises.
        predictions: A file for the out-of-fold predictions of the training rows, or True for `Model.out_of_fold`.
        portfolio: The learners to choose among; "tuned" by default.
        knowledge: A knowledge base or its path. By default, the shipped one.
        exportable: Whether to leave out what `Model.export` would refuse: free text, and the words of categories.
        keep_rows: Whether the model may hold training rows, as kNN does, and levels that one row alone has.
        independent_rows: Whether new rows are like these rows, so that no groups and no time are sought.
        fold_by: The column whose values name your own folds, or each row's fold.
        cv: Your own folds as scikit-learn takes them: a splitter, which gets `group_by` as its groups, or pairs of
            positions. A row that several splits test is tested in the first alone.
        ignore: Columns that are no features.
        max_rows: The most rows that one process holds. A longer table is sampled at random, and a file as it is read.
            A Dask frame is learned from in shares of this many rows, by default of 12 million cells.
        max_size: The most bytes that the model's file may have. The blend is pruned to that.
        max_predict_time: The most seconds that one row may take on this machine, likewise.
        executor: A Dask client or an executor of `concurrent.futures`, whose workers fit the learners on the folds.
            The model is the same as without it.
        seed: The seed of every random choice.
        threads: The number of threads. By default, one for each core, and one for each job of a worker.
        progress: Forces the progress line on or off. By default it shows in terminals and notebooks.
        quiet: Whether to keep notes and warnings from the `metakin` logger, and show no progress.
        **reading: How to read the table: see `ReadingOptions`.
    """
    y = list(y) if isinstance(y, Iterator) else y
    with on_cluster(locals()) as arguments:
        return _fit(arguments)


def _fit(arguments: dict[str, Any]) -> Model:
    keywords, table = keywords_and_table(arguments)
    data, y, measure, output = (arguments[name] for name in ("data", "y", "measure", "output"))
    if not isinstance(arguments["exposure"], str | int | np.integer | None):
        raise UsageError("exposure names a column of the table, since new rows need it too")
    if callable(measure):
        scorer = measure if isinstance(measure, OwnMeasure) else OwnMeasure(measure)
        scorer.data, scorer.y = data, None if isinstance(y, str) else y
        keywords |= {"measure": None, "scorer": scorer}
    if arguments["predictions"] is True:
        keywords |= {"predictions": None, "keep_predictions": True}
    reply, native, first_rows, held_out = call_bare(_native.fit, keywords, table)
    answer = vars(Result(reply))
    if isinstance(table, str) or answer["task"] == "regression":
        model = Model(native)
        classes = model.classes
    else:
        frame, labels = table
        # The reader names a column that has no label by its position from 1.
        names = [name or f"unnamed_{index + 1}" for index, name in enumerate(frame.names)]
        cells = frame.cells(names.index(answer["target"])) if labels is None else y
        own = _labels(answer["classes"], [cell_at(cells, row) for row in first_rows])
        model, classes = _with_labels(native, own), _array(own)
    answer["out_of_fold"] = held_out and {"row": np.array(held_out[0])} | model._columns(
        _Predicted(*held_out[1]), classes
    )
    vars(model).update({name: answer[name] for name in _OF_FITTING})
    log_notes([] if arguments["quiet"] else [*model.notes, *model.warnings])
    if output is not None:
        model.save(output)
    return model


def fit_coded(data: Any, labels: list[Any], **keywords: Any) -> Model:
    """As `fit`, where `y` holds positions in `labels`, so that the reader joins no two of those."""
    if callable(keywords["measure"]):
        keywords["measure"] = OwnMeasure(keywords["measure"], labels)
    coded = fit(data, **keywords)
    own = [labels[int(code)] for code in coded.classes]
    model = _with_labels(coded._native, _labels([_text(label).strip() for label in own], own))
    vars(model).update({name: getattr(coded, name) for name in _OF_FITTING})
    return model


def _labels(names: list[str], cells: list[Any]) -> list[Any]:
    """The classes that are these cells of the target, which the reader knew by these names."""
    # A class that is spelled in several ways goes by the most frequent, which need not be the first.
    labels = [
        name if isinstance(cell, str) and cell.strip() != name else cell
        for name, cell in zip(names, cells, strict=True)
    ]
    return [str(label) if isinstance(label, str) else label for label in labels]


def _with_labels(native: NativeModel, labels: list[Any]) -> Model:
    """The model with these classes in place of its own."""
    types, by_text = set(map(type, labels)), {_text(label): label for label in labels}
    model = Model(
        native.with_labels(
            [_text(label) for label in labels], _TYPES.get(types.pop(), "text") if len(types) == 1 else "text"
        )
    )
    vars(model)["classes"] = _array([by_text[text] for text in model.to_dict()["classes"]])
    return model
