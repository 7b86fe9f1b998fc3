"""The types of keywords that several functions share. Each keyword is a flag of the command."""

import os
from collections.abc import Iterable
from typing import Any, Literal, TypeAlias, TypedDict

from numpy.typing import ArrayLike

FilePath: TypeAlias = str | os.PathLike[str]

ColumnKey: TypeAlias = str | int
"""A column's name. An integer is the column with that label if there is one, and else a position: counted from 0 in an
array or a frame, and from 1 in a file, as for the command."""

Columns: TypeAlias = ColumnKey | Iterable[ColumnKey]
Names: TypeAlias = str | Iterable[str]

Distance: TypeAlias = Literal["dissimilarity", "euclidean", "manhattan"]
Effort: TypeAlias = Literal["quick", "normal", "thorough"]
Matching: TypeAlias = Literal["optimal", "greedy"]
Measure: TypeAlias = Literal[
    "accuracy",
    "balanced-accuracy",
    "balanced_accuracy",
    "roc-auc",
    "roc_auc",
    "average-precision",
    "average_precision",
    "log-loss",
    "log_loss",
    "f1",
    "mcc",
    "rmse",
    "mae",
    "r2",
    "poisson",
    "gamma",
    "tweedie",
    "pinball",
    "rmsle",
    "mape",
]
Portfolio: TypeAlias = Literal["standard", "paper", "tuned"]
Scale: TypeAlias = Literal["minmax", "none"]
Selector: TypeAlias = Literal[
    "average",
    "landmarks",
    "all-nn",
    "all-nn-conventional",
    "dissimilarity",
    "pair-vote",
    "dboost",
    "all-nn-imported",
    "forest-imported",
]
Summary: TypeAlias = Literal[
    "mean", "sd", "min", "max", "median", "quantiles", "skewness", "kurtosis", "histogram", "raw"
]
Task: TypeAlias = Literal["classification", "regression"]
TTest: TypeAlias = Literal["corrected", "paper"]


class ReadingOptions(TypedDict, total=False):
    """How to read a table. Whatever is left unset is guessed, and `metakin.inspect` shows the guesses.

    Attributes:
        task: Whether the target holds classes or a quantity. By default, as the measure, its values and the features
            show.
        positive: The class of interest; by default the rarer of two.
        group_by: The column of groups, or each row's group. No group is both learned from and tested.
        order_by: The column of dates or numbers that orders the rows, or each row's. Models are tested on later rows.
        weight_by: The column of row weights, or each row's weight, for fitting and scoring.
        keep: Columns to use although they are constant or look like identifiers.
        categorical: Columns to read as categories.
        numeric: Columns to read as numbers; other cells in them are missing.
        text: Columns to read as free text.
        missing: Cells that mean "missing" besides the usual ones.
        not_missing: Cells that are values although they usually mean "missing", such as "NA".
        impute: What becomes of missing values: the mean and a level of their own ("level", the default), the mean
            and the most frequent level ("mode"), or no such columns ("drop").
        delimiter: A text file's delimiter: a character, or "comma", "semicolon", "tab", "pipe" or "space".
        header: Whether a file's first row names the columns.
        no_header: The same as ``header=False``.
        header_row: The line, or the sheet's row, that names the columns, counted from 1. Those above are skipped.
        skip_rows: How many lines to skip at the top, or which lines, counted from 1, as in "2-2" or "2,5-9".
        bad_rows: What becomes of a row with another number of fields: "error", the default, or "skip".
        no_trim: Whether what looks like a second header, a row of totals or a side note is data.
        encoding: A text file's encoding, such as "utf-16" or "windows-1250".
        sheet: A workbook's sheet, by name or by position from 1; or the file of a zip archive.
        decimal: The decimal mark in numbers such as 1,234 and 1.234.
        dates: The order in dates such as 01/02/2024.
        case_sensitive: Whether labels that differ only in letter case are different classes.
        max_cells: A table with more cells is refused; 500 million by default.
        max_columns: A table with more columns is refused; 100,000 by default.
        max_classes: A target with more classes is refused; 1,000 by default.
        max_line_bytes: A file with a longer line is refused; 16 MiB by default.
    """

    task: Task | None
    positive: Any
    group_by: ColumnKey | ArrayLike | None
    order_by: ColumnKey | ArrayLike | None
    weight_by: ColumnKey | ArrayLike | None
    keep: Columns | None
    categorical: Columns | None
    numeric: Columns | None
    text: Columns | None
    missing: str | float | Iterable[str | float] | None
    not_missing: Names | None
    impute: Literal["level", "mode", "drop"] | None
    delimiter: str | None
    header: bool | None
    no_header: bool
    header_row: int | None
    skip_rows: int | str | None
    bad_rows: Literal["error", "skip"] | None
    no_trim: bool
    encoding: str | None
    sheet: str | int | None
    decimal: Literal["point", "comma"] | None
    dates: Literal["day-first", "month-first"] | None
    case_sensitive: bool
    max_cells: int | None
    max_columns: int | None
    max_classes: int | None
    max_line_bytes: int | None


class PredictionOptions(TypedDict, total=False):
    """How to read new rows, where they differ from those that a model was fitted on.

    Each is as in `ReadingOptions`. Marks for "missing" add to the model's; `decimal` and `dates` replace its own.
    """

    missing: str | float | Iterable[str | float] | None
    not_missing: Names | None
    delimiter: str | None
    header: bool | None
    no_header: bool
    header_row: int | None
    skip_rows: int | str | None
    bad_rows: Literal["error", "skip"] | None
    no_trim: bool
    encoding: str | None
    sheet: str | int | None
    decimal: Literal["point", "comma"] | None
    dates: Literal["day-first", "month-first"] | None
    max_cells: int | None
    max_columns: int | None
    max_line_bytes: int | None
