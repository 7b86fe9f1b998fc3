"""What the functions return. Each result has the keys of the command's JSON as attributes."""

import copy
import html
from collections.abc import Mapping, Sequence
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .errors import UsageError

if TYPE_CHECKING:
    import pandas
    from sklearn.pipeline import Pipeline


class Entry(SimpleNamespace):
    """An object within a result. Its keys are attributes, and items too."""

    def __getitem__(self, key: str) -> Any:
        return vars(self)[key]


class Ranked(Entry):
    """One learner of a recommendation. The score, interval and chance are there if the selector estimates them."""

    learner: str
    expected_regret: float | None
    expected_score: float
    low: float
    high: float
    chance: float
    too_close_to_call: bool
    fit_seconds: float | None
    measured: Entry | None
    threshold: float


# Objects whose keys are data, and stay dictionaries.
_MAPPINGS = {"features", "undefined", "intervals", "timings", "portfolios"}


def _wrap(key: str, value: Any) -> Any:
    if isinstance(value, list):
        return [_wrap(key, item) for item in value]
    if isinstance(value, dict) and key not in _MAPPINGS:
        return (Ranked if key == "ranking" else Entry)(**{name: _wrap(name, item) for name, item in value.items()})
    return value


class Result:
    """An answer. It prints as the command's text does, and pickles."""

    notes: list[str]

    def __init__(self, reply: Mapping[str, Any]) -> None:
        self._reply = dict(reply)
        vars(self).update({key: _wrap(key, value) for key, value in reply["json"].items()}, notes=reply["notes"])

    def to_dict(self) -> dict[str, Any]:
        """What the command writes with ``--format json``."""
        return dict(copy.deepcopy(self._reply["json"]))

    def to_pandas(self) -> "pandas.DataFrame":
        """The rows that the command writes with ``--format csv``."""
        import pandas

        return pandas.DataFrame(self._reply["rows"])

    def __repr__(self) -> str:
        return str(self._reply["text"]).rstrip()

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and self._reply["json"] == other._reply["json"]


class Recommendation(Result):
    """Every learner, best first, with the reasons."""

    ranking: list[Ranked]
    portfolio: str
    reasons: list[str]
    warnings: list[str]
    neighbours: list[Entry]
    code: str | None
    _estimators: Mapping[str, Any] | None = None

    def estimator(self, learner: str | None = None, portfolio: Mapping[str, Any] | None = None) -> "Pipeline":
        """An unfitted scikit-learn pipeline that reads a raw table as this one was read, then fits the first choice
        or `learner`, seeded. Under a measure with a threshold, it predicts by the one that was tuned.

        For your own learners, `portfolio` maps their names to estimators, unless `recommend` was given that.
        """
        from ._pipeline import pipeline

        chosen = learner or self.ranking[0].learner
        own, recipe = portfolio or self._estimators or {}, copy.deepcopy(self._reply.get("recipe", {}))
        is_regression = vars(self).get("task") == "regression"
        if self.portfolio == "tuned" or (is_regression and chosen not in own):
            estimator = "AutoRegressor" if is_regression else "AutoClassifier"
            raise UsageError(f"scikit-learn has no exact form of it; use metakin.{estimator}(learner='{chosen}')")
        calls = {ranked.learner: (ranked.scikit_learn, "standard") for ranked in self.ranking}
        call, scale = (calls | recipe.get("estimators", {})).get(chosen, (None, "standard"))
        preparation = {"scale": "standard" if chosen in own else scale, **recipe.get("arguments", {})}
        return pipeline(chosen, call, own, self._reply["columns"], preparation, recipe.get("decisions", {}).get(chosen))


class Description(Result):
    """Meta-features by id; None where one is undefined, with the reason in `undefined`."""

    features: dict[str, float | None]
    undefined: dict[str, str]
    datasets: list[Entry]
    skipped: list[str]


class Hardness(Result):
    """Each labelled row's hardness, in the table's order. A row's `row` counts from 1."""

    rows: list[Entry]
    frequencies: list[float]
    _index: "pandas.Index[Any] | None" = None

    def to_pandas(self) -> "pandas.DataFrame":
        """The rows that the command writes with ``--format csv``. Those of a pandas frame keep their index."""
        rows = super().to_pandas()
        return rows if self._index is None else rows.set_axis(self._index[rows["row"].to_numpy() - 1])

    @property
    def beta(self) -> NDArray[np.float64]:
        """β of each labelled row."""
        return np.array([row.beta for row in self.rows])


class Benchmark(Result):
    """Each learner's cross-validated score, best first."""

    results: list[Entry]
    meta_label: int | None


class Report(Result):
    """One self-contained page."""

    html: str

    def _repr_html_(self) -> str:
        # In a frame, so that the page's styles and the notebook's leave each other alone.
        return f'<iframe srcdoc="{html.escape(self.html)}" sandbox style="width:100%;height:48rem;border:0"></iframe>'


class Explanation(Report):
    """A model on labelled rows. A notebook shows its page, which `html` holds."""

    scores: dict[str, float | None]
    importances: list[Entry]
    contributions: Entry
    dependence: list[Entry]
    slices: list[Entry]
    confusion: list[list[int]] | None
    residuals: Entry | None
    share_seen: float | None
    warnings: list[str]

    def __init__(self, reply: Mapping[str, Any], page: str) -> None:
        super().__init__(reply)
        self.html, self.scores = page, dict(reply["json"]["scores"])
        self.standard_errors: dict[str, float | None] = dict(reply["json"]["standard_errors"])
        self.baselines: dict[str, float | None] = dict(reply["json"]["baselines"])


class Exported(Result):
    """A model in ONNX. `onnx` is the content of its file, which an ``InferenceSession`` takes too."""

    onnx: bytes
    inputs: list[Entry]
    outputs: list[Entry]


class Similar(Result):
    """The nearest known tables, nearest first."""

    neighbours: list[Entry]


class Comparison(Result):
    """The dissimilarity of two tables, and the pairing of their columns. If they share columns by name, `drift` says
    how each has moved, the largest shift first, and `separability` how well a model tells their rows apart. Without a
    target, there is no dissimilarity."""

    drift: Sequence[Entry] = ()
    separability: Entry | None = None
    dissimilarity: float
    general_term: float
    column_term: float
    pairs: list[Entry]


class Evaluation(Result):
    """Each selector's results on held-out families."""

    selectors: list[Entry]


class Learned(Result):
    """What `learn` did. `skipped` has a reason for each table, and `failed` one for each estimator's failure."""

    datasets: int
    computed: int
    up_to_date: int
    skipped: list[str]
    failed: list[str]
