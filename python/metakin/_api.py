"""The commands as functions.

Each passes its ``locals()`` to the extension module, which turns the keywords into a request and checks them. So a
function assigns no variable before it does that.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Never, Unpack

from numpy.typing import ArrayLike

from . import _native
from ._call import OWN_PORTFOLIO, call, call_on_table, keywords_and_table, keywords_of, table_or_pair, tables_of
from ._estimators import Estimators, candidates, named
from ._knowledge import Knowledge
from .errors import UsageError
from .options import (
    ColumnKey,
    Columns,
    Distance,
    FilePath,
    Matching,
    Measure,
    Names,
    Portfolio,
    ReadingOptions,
    Scale,
    Selector,
    Summary,
    Task,
    TTest,
)
from .results import (
    Benchmark,
    Comparison,
    Description,
    Evaluation,
    Hardness,
    Recommendation,
    Report,
    Result,
    Similar,
)


def recommend(
    data: Any,
    y: Any = None,
    *,
    target: ColumnKey | None = None,
    measure: Measure | None = None,
    race: bool = False,
    estimators: Estimators | None = None,
    portfolio: str | Mapping[str, Any] | None = None,
    name: str | None = None,
    knowledge: Knowledge | None = None,
    selector: Selector | None = None,
    t_test: TTest = "corrected",
    matching: Matching = "optimal",
    scale: Scale | None = None,
    independent_rows: bool = False,
    fold_by: ColumnKey | ArrayLike | None = None,
    cv: Any = None,
    ignore: Columns | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
    quiet: bool = False,
    **reading: Unpack[ReadingOptions],
) -> Recommendation:
    """Ranks the learners for this table.

    Args:
        data: A path, a NumPy array, a list of rows, a SciPy sparse matrix, or a pandas, polars or Arrow table.
        y: The labels, if they are no column of `data`.
        target: The column of labels. By default, the one that the format declares, or else the last.
        measure: What a learner should be good at: by default "accuracy", or for a regression "rmse".
        race: Whether to cross-validate the shortlist on all rows, and rank it by that.
        estimators: Your own scikit-learn-compatible estimators, by name, which join the race on the same folds.
        portfolio: A portfolio that the knowledge base holds, or the estimators that `learn` was given. By default
            "standard", or else its first.
        name: The name under which `learn` stored those estimators, if it was given one.
        knowledge: A knowledge base or its path. By default, the shipped one.
        selector: How to choose. By default, the selector that `evaluate` marks.
        t_test: The test of differences between learners, from which meta-labels follow.
        matching: How the dissimilarity pairs columns.
        scale: The scale of meta-features. That of the knowledge base takes precedence.
        independent_rows: Whether new rows are like these rows, so that no groups and no time are sought.
        fold_by: The column whose values name your own folds, or each row's fold.
        cv: Your own folds as scikit-learn takes them: a splitter, which gets `group_by` as its groups, or pairs of
            positions. A row that several splits test is tested in the first alone.
        ignore: Columns that are no features.
        seed: The seed of every random choice.
        threads: The number of threads. By default, one for each core.
        progress: Forces the progress line on or off. By default it shows in terminals and notebooks.
        quiet: Whether to keep notes from the `metakin` logger, and show no progress.
        **reading: How to read the table: see `ReadingOptions`.
    """
    arguments = locals() | {"name": None}
    if portfolio is not None and not isinstance(portfolio, str):
        arguments["portfolio"] = name or OWN_PORTFOLIO
    elif name:
        raise UsageError("name= (--name) goes with a portfolio of your own estimators; name any other with portfolio=")
    if estimators is not None and not race:
        raise UsageError("estimators= join the race, so they need race=True")
    own = {**(portfolio if isinstance(portfolio, Mapping) else {}), **named(estimators)}
    arguments["estimators"] = candidates(own) if race else None
    recommendation = Recommendation(call_on_table(_native.recommend, arguments))
    recommendation._estimators = own
    return recommendation


def inspect(
    data: Any,
    y: Any = None,
    *,
    target: ColumnKey | None = None,
    ignore: Columns | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
    quiet: bool = False,
    **reading: Unpack[ReadingOptions],
) -> Result:
    """Tells how the table is read: its classes, its features and what was dropped. Of a model's file, it tells
    what the model is and which columns it needs.

    Args:
        data: A path, a NumPy array, a list of rows, a SciPy sparse matrix, or a pandas, polars or Arrow table.
        y: The labels, if they are no column of `data`.
        target: The column of labels. By default, the one that the format declares, or else the last.
        ignore: Columns that are no features.
        seed: The seed of every random choice.
        threads: The number of threads. By default, one for each core.
        progress: Forces the progress line on or off. By default it shows in terminals and notebooks.
        quiet: Whether to keep notes from the `metakin` logger, and show no progress.
        **reading: How to read the table: see `ReadingOptions`.
    """
    return Result(call_on_table(_native.inspect, locals()))


def describe(
    data: Any,
    y: Any = None,
    *,
    target: ColumnKey | None = None,
    groups: Names | None = None,
    features: Names | None = None,
    summaries: Summary | Iterable[Summary] | None = None,
    raw: bool = False,
    bootstrap: int | None = None,
    no_target: bool = False,
    max_rows: int = 10_000,
    bins: int = 10,
    scale: Scale = "minmax",
    columns: bool = False,
    timings: bool = False,
    ignore: Columns | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
    quiet: bool = False,
    **reading: Unpack[ReadingOptions],
) -> Description:
    """Computes meta-features. For several tables, the result has `datasets` and `skipped`, and `to_pandas` a row each.

    Args:
        data: A path, a NumPy array, a list of rows, a SciPy sparse matrix, or a pandas, polars or Arrow table. Or a
            folder of tables, or a list of paths, frames or pairs ``(X, y)``.
        y: The labels, if they are no column of `data`.
        target: The column of labels. By default, the one that the format declares, or else the last.
        groups: Groups such as "complexity", or the presets "default", "conventional" and "all". With no groups and no
            features: "default", "complexity" and "beta".
        features: Meta-features by id, such as "n1", "attr_ent" or "sd.max".
        summaries: How values for each column or row are summarised. By default, "mean" and "sd".
        raw: Whether to give every value in place of summaries.
        bootstrap: The resamples from which 95% intervals are added.
        no_target: Whether to treat every column as a feature, and give the meta-features that need no labels.
        max_rows: Costlier meta-features see a stratified sample of at most this many rows.
        bins: The bins of the β-frequencies.
        scale: Whether numbers are scaled to 0…1 before distances and statistics are taken.
        columns: Whether to describe each column instead. The result then has `columns` in place of `features`.
        timings: Whether to tell where the time went.
        ignore: Columns that are no features.
        seed: The seed of every random choice.
        threads: The number of threads. By default, one for each core.
        progress: Forces the progress line on or off. By default it shows in terminals and notebooks.
        quiet: Whether to keep notes from the `metakin` logger, and show no progress.
        **reading: How to read the table: see `ReadingOptions`.
    """
    keywords, several = keywords_of(locals(), "data", "y"), tables_of(data)
    if several is None:
        keywords, table = keywords_and_table(keywords | {"data": data, "y": y})
        several = [("<data>", table)]
    elif isinstance(y, str) and target is None:
        keywords["target"] = y
    elif y is not None:
        raise UsageError("several tables hold their own labels: name their column with target=, or pass pairs (X, y)")
    return Description(call(_native.describe, keywords, several))


def hardness(
    data: Any,
    y: Any = None,
    *,
    target: ColumnKey | None = None,
    suspects: bool = False,
    neighbourhood: bool = False,
    scale: Scale = "minmax",
    bins: int = 10,
    top: int = 10,
    ignore: Columns | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
    quiet: bool = False,
    **reading: Unpack[ReadingOptions],
) -> Hardness:
    """Gives each row's β, which is 0 among other classes and nears 1 deep in its own.

    Args:
        data: A path, a NumPy array, a list of rows, a SciPy sparse matrix, or a pandas, polars or Arrow table.
        y: The labels, if they are no column of `data`.
        target: The column of labels. By default, the one that the format declares, or else the last.
        suspects: Whether to tell how likely each label is wrong, and suggest another.
        neighbourhood: Whether to give each row's kDN, N1, N2 and local set size.
        scale: Whether numbers are scaled to 0…1 before distances and statistics are taken.
        bins: The bins of the histogram.
        top: How many rows the printed text lists.
        ignore: Columns that are no features.
        seed: The seed of every random choice.
        threads: The number of threads. By default, one for each core.
        progress: Forces the progress line on or off. By default it shows in terminals and notebooks.
        quiet: Whether to keep notes from the `metakin` logger, and show no progress.
        **reading: How to read the table: see `ReadingOptions`.
    """
    hardness = Hardness(call_on_table(_native.hardness, locals()))
    hardness._index = data.index if hasattr(data, "iloc") else None
    return hardness


def benchmark(
    data: Any,
    y: Any = None,
    *,
    target: ColumnKey | None = None,
    portfolio: Portfolio = "standard",
    learners: Names | None = None,
    estimators: Estimators | None = None,
    folds: int | None = None,
    repeats: int | None = None,
    measure: Measure | None = None,
    t_test: TTest = "corrected",
    max_rows: int | None = None,
    predictions: bool = False,
    timings: bool = False,
    independent_rows: bool = False,
    fold_by: ColumnKey | ArrayLike | None = None,
    cv: Any = None,
    ignore: Columns | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
    quiet: bool = False,
    **reading: Unpack[ReadingOptions],
) -> Benchmark:
    """Cross-validates every learner of a built-in portfolio.

    Args:
        data: A path, a NumPy array, a list of rows, a SciPy sparse matrix, or a pandas, polars or Arrow table.
        y: The labels, if they are no column of `data`.
        target: The column of labels. By default, the one that the format declares, or else the last.
        portfolio: The learners to try.
        learners: Only these of its learners.
        estimators: Your own scikit-learn-compatible estimators, by name, to try beside them on the same folds.
        folds: The folds of one repeat. By default, the portfolio's.
        repeats: How often the rows are divided anew. By default, the portfolio's.
        measure: What a learner should be good at: by default "accuracy", or for a regression "rmse".
        t_test: The test of differences between learners, from which meta-labels follow.
        max_rows: The size of a stratified sample to use. By default, all rows.
        predictions: Whether to give each row's fold and out-of-fold predictions. The result then has `predictions` in
            place of `results`.
        timings: Whether to time one fit, and the prediction of one fold.
        independent_rows: Whether new rows are like these rows, so that no groups and no time are sought.
        fold_by: The column whose values name your own folds, or each row's fold.
        cv: Your own folds as scikit-learn takes them: a splitter, which gets `group_by` as its groups, or pairs of
            positions. A row that several splits test is tested in the first alone.
        ignore: Columns that are no features.
        seed: The seed of every random choice.
        threads: The number of threads. By default, one for each core.
        progress: Forces the progress line on or off. By default it shows in terminals and notebooks.
        quiet: Whether to keep notes from the `metakin` logger, and show no progress.
        **reading: How to read the table: see `ReadingOptions`.
    """
    return Benchmark(call_on_table(_native.benchmark, locals() | {"estimators": candidates(named(estimators))}))


def similar(
    data: Any,
    y: Any = None,
    *,
    target: ColumnKey | None = None,
    top: int = 5,
    whole_families: bool = False,
    measure: Measure | None = None,
    matching: Matching = "optimal",
    knowledge: Knowledge | None = None,
    portfolio: str | None = None,
    scale: Scale | None = None,
    ignore: Columns | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
    quiet: bool = False,
    **reading: Unpack[ReadingOptions],
) -> Similar:
    """Finds the nearest known tables, and what won on them.

    Args:
        data: A path, a NumPy array, a list of rows, a SciPy sparse matrix, or a pandas, polars or Arrow table.
        y: The labels, if they are no column of `data`.
        target: The column of labels. By default, the one that the format declares, or else the last.
        top: How many tables to list.
        whole_families: Whether to list several tables of one family, and not just its nearest.
        measure: The measure by which a learner wins: by default "accuracy", or for a regression "rmse".
        matching: How the dissimilarity pairs columns.
        knowledge: A knowledge base or its path. By default, the shipped one.
        portfolio: A portfolio that the knowledge base holds. By default "standard", or else its first.
        scale: The scale of meta-features. That of the knowledge base takes precedence.
        ignore: Columns that are no features.
        seed: The seed of every random choice.
        threads: The number of threads. By default, one for each core.
        progress: Forces the progress line on or off. By default it shows in terminals and notebooks.
        quiet: Whether to keep notes from the `metakin` logger, and show no progress.
        **reading: How to read the table: see `ReadingOptions`.
    """
    return Similar(call_on_table(_native.similar, locals()))


def report(
    data: Any,
    y: Any = None,
    *,
    target: ColumnKey | None = None,
    output: FilePath | None = None,
    measure: Measure | None = None,
    race: bool = False,
    portfolio: str | None = None,
    knowledge: Knowledge | None = None,
    selector: Selector | None = None,
    t_test: TTest = "corrected",
    matching: Matching = "optimal",
    scale: Scale | None = None,
    independent_rows: bool = False,
    fold_by: ColumnKey | ArrayLike | None = None,
    cv: Any = None,
    ignore: Columns | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
    quiet: bool = False,
    **reading: Unpack[ReadingOptions],
) -> Report:
    """Makes the HTML report, which shows inline in a notebook.

    Args:
        data: A path, a NumPy array, a list of rows, a SciPy sparse matrix, or a pandas, polars or Arrow table.
        y: The labels, if they are no column of `data`.
        target: The column of labels. By default, the one that the format declares, or else the last.
        output: A file to write the page to.
        measure: What a learner should be good at: by default "accuracy", or for a regression "rmse".
        race: Whether to cross-validate the shortlist on all rows, and rank it by that.
        portfolio: A portfolio that the knowledge base holds. By default "standard", or else its first.
        knowledge: A knowledge base or its path. By default, the shipped one.
        selector: How to choose. By default, the selector that `evaluate` marks.
        t_test: The test of differences between learners, from which meta-labels follow.
        matching: How the dissimilarity pairs columns.
        scale: The scale of meta-features. That of the knowledge base takes precedence.
        independent_rows: Whether new rows are like these rows, so that no groups and no time are sought.
        fold_by: The column whose values name your own folds, or each row's fold.
        cv: Your own folds as scikit-learn takes them: a splitter, which gets `group_by` as its groups, or pairs of
            positions. A row that several splits test is tested in the first alone.
        ignore: Columns that are no features.
        seed: The seed of every random choice.
        threads: The number of threads. By default, one for each core.
        progress: Forces the progress line on or off. By default it shows in terminals and notebooks.
        quiet: Whether to keep notes from the `metakin` logger, and show no progress.
        **reading: How to read the table: see `ReadingOptions`.
    """
    return Report(call_on_table(_native.report, locals() | {"output": Path(output) if output else None}))


def compare(
    a: Any,
    b: Any,
    *,
    target: ColumnKey | None = None,
    target_b: ColumnKey | None = None,
    no_target: bool = False,
    matching: Matching = "optimal",
    knowledge: Knowledge | None = None,
    portfolio: str | None = None,
    scale: Scale | None = None,
    ignore: Columns | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
    quiet: bool = False,
    **reading: Unpack[ReadingOptions],
) -> Comparison:
    """Compares two tables column by column, and says how those that they share by name have drifted.

    Args:
        a: The first table, of any kind that `recommend` takes, or a pair ``(X, y)``.
        b: The second table, likewise.
        target: The column of labels. By default, the one that the format declares, or else the last.
        target_b: The second table's column of labels, if it is not `target`.
        no_target: Whether to treat every column as a feature, and give only the drift.
        matching: How the dissimilarity pairs columns.
        knowledge: A knowledge base or its path. By default, the shipped one.
        portfolio: A portfolio that the knowledge base holds. By default "standard", or else its first.
        scale: The scale of meta-features. That of the knowledge base takes precedence.
        ignore: Columns that are no features.
        seed: The seed of every random choice.
        threads: The number of threads. By default, one for each core.
        progress: Forces the progress line on or off. By default it shows in terminals and notebooks.
        quiet: Whether to keep notes from the `metakin` logger, and show no progress.
        **reading: How to read both tables: see `ReadingOptions`.
    """
    return Comparison(call(_native.compare, keywords_of(locals(), "a", "b"), table_or_pair(a), table_or_pair(b)))


def evaluate(
    knowledge: Knowledge | None = None,
    *,
    selector: Selector | Iterable[Selector] | None = None,
    folds: int | None = None,
    split: FilePath | None = None,
    task: Task | None = None,
    goodness: bool = False,
    distance: Distance | Iterable[Distance] | None = None,
    measure: Measure | None = None,
    t_test: TTest = "corrected",
    portfolio: str | None = None,
    matching: Matching = "optimal",
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
    quiet: bool = False,
    **unknown: Never,
) -> Evaluation:
    """Tells how good each selector is on a knowledge base, with whole families held out.

    Args:
        knowledge: A knowledge base or its path. By default, the shipped one.
        selector: The selectors to evaluate beside "average". By default, all.
        folds: The folds into which the families are divided; 10 by default.
        split: In place of `folds`: a table of each dataset's fold, such as ASlib's cv.arff. The fold "train" is never
            held out.
        task: The kind of the known tables. By default, that of the measure or of the knowledge base.
        goodness: Whether to tell instead how well distances between tables show where each learner is appropriate. The
            result then has `goodness` in place of `selectors`.
        distance: The distances of `goodness`. By default, all.
        measure: What a learner should be good at: by default "accuracy", or for a regression "rmse".
        t_test: The test of differences between learners, from which meta-labels follow.
        portfolio: A portfolio that the knowledge base holds. By default "standard", or else its first. With
            "tuned", the result has `orders` in place of `selectors`.
        matching: How the dissimilarity pairs columns.
        seed: The seed of every random choice.
        threads: The number of threads. By default, one for each core.
        progress: Forces the progress line on or off. By default it shows in terminals and notebooks.
        quiet: Whether to keep notes from the `metakin` logger, and show no progress.
    """
    return Evaluation(call(_native.evaluate, keywords_of(locals())))
