"""scikit-learn estimators. Importing this module needs scikit-learn."""

import ast
import importlib
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin, clone
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from . import _native
from ._api import recommend
from ._frames import Column, Frame, word_of
from .errors import InputError, UsageError

__all__ = ["MetakinClassifier", "Preparer"]

# As in the twins: a column of more levels keeps the most frequent and pools the rest.
_LEVEL_CAP = 32

# Below this, no learner can be told from another.
_MIN_ROWS = 10


def _numbers(column: Column) -> NDArray[np.float64]:
    values = column.values if column.kind in ("number", "date") else _native.read_numbers(column._replace(kind="text"))
    return np.where(np.isfinite(values), values, np.nan)


def _levels(column: Column) -> list[str | None]:
    if column.kind in ("number", "date"):
        return [word_of(value) for value in column.values.tolist()]
    words = [word.strip() or None for word in column.words]
    return [None if np.isnan(position) else words[int(position)] for position in column.values]


class Preparer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Takes the named columns of a raw table, and prepares them as the twins' were.

    Numbers and dates are standardised, with the mean where one is missing. Categories are one-hot encoded, and
    "missing" is a level. Other columns are passed over. An array's columns are named x0, x1, …
    """

    def __init__(self, numeric: Sequence[str] = (), categorical: Sequence[str] = ()) -> None:
        self.numeric = numeric
        self.categorical = categorical

    def _columns(self, X: Any) -> tuple[list[NDArray[np.float64]], list[list[str | None]]]:
        frame = Frame(X)
        positions = {name: index for index, name in enumerate(getattr(self, "names_", frame.names))}
        positions |= {name: index for index, name in enumerate(frame.names)}
        is_array = frame.names[:1] == ["x0"] and len(frame.names) == len(getattr(self, "names_", ()))
        for name in [*self.numeric, *self.categorical]:
            if name not in frame.names and not (is_array and name in positions):
                raise InputError(f"the table lacks the column '{name}'")
        numbers = [_numbers(frame.column(positions[name])) for name in self.numeric]
        return numbers, [_levels(frame.column(positions[name])) for name in self.categorical]

    def fit(self, X: Any, y: Any = None) -> Self:
        self.names_ = Frame(X).names
        numbers, categories = self._columns(X)
        self.means_ = [float(np.nanmean(values)) if np.isfinite(values).any() else 0.0 for values in numbers]
        spreads = [np.nan_to_num(values - mean).std() for values, mean in zip(numbers, self.means_, strict=True)]
        self.scales_ = [float(spread) or 1.0 for spread in spreads]
        counts = [Counter(levels) for levels in categories]
        self.pools_ = [len(count) > _LEVEL_CAP for count in counts]
        kept = [count.most_common(_LEVEL_CAP - pools) for count, pools in zip(counts, self.pools_, strict=True)]
        self.levels_ = [{level: slot for slot, (level, _) in enumerate(levels)} for levels in kept]
        return self

    def transform(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self)
        numbers, categories = self._columns(X)
        scaled = zip(numbers, self.means_, self.scales_, strict=True)
        blocks = [np.nan_to_num((values - mean) / scale) for values, mean, scale in scaled]
        for cells, slots, pools in zip(categories, self.levels_, self.pools_, strict=True):
            chosen = np.array([slots.get(cell, len(slots)) for cell in cells], int)
            blocks.append(chosen[:, None] == np.arange(len(slots) + pools))
        return np.column_stack(blocks).astype(float)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        names = list(self.numeric)
        for name, slots, pools in zip(self.categorical, self.levels_, self.pools_, strict=True):
            names += [f"{name}={level or '(missing)'}" for level in [*slots, *["(other)"] * pools]]
        return np.array(names, object)


def pipeline(learner: str, call: str | None, own: Mapping[str, Any], columns: Sequence[Mapping[str, str]]) -> Pipeline:
    """The pipeline of a learner, which is among `own` or is made by a `call` such as ``svm.SVC()``."""
    if learner in own:
        estimator = clone(own[learner], safe=False)
    elif call:
        parsed = ast.parse(call, mode="eval").body
        assert isinstance(parsed, ast.Call)
        module, name = ast.unparse(parsed.func).split(".")
        settings = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in parsed.keywords}
        estimator = getattr(importlib.import_module(f"sklearn.{module}"), name)(**settings)
    else:
        raise UsageError(
            f"'{learner}' is no scikit-learn estimator that metakin knows; pass portfolio={{'{learner}': …}}"
        )
    numeric, categorical = (
        [column["name"] for column in columns if column["kind"] == kind] for kind in ("numeric", "categorical")
    )
    return Pipeline([("prepare", Preparer(numeric, categorical)), ("classify", estimator)])


class MetakinClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Chooses a classifier for the training data, and fits it.

    Args:
        measure: "accuracy" or "balanced-accuracy".
        race: Whether to cross-validate the shortlist before choosing.
        knowledge: A knowledge base or its path; the shipped one by default.
        portfolio: A portfolio's name, or the estimators that `learn` was given.
        random_state: The seed of the choice and of the chosen estimator.
        n_jobs: The threads that choosing may use; all by default.

    Attributes:
        learner_: The chosen learner. With fewer than ten rows or one class, it is the random forest.
        recommendation_: The recommendation behind it, or None in those cases.
        estimator_: The fitted pipeline.
    """

    def __init__(
        self,
        measure: str = "accuracy",
        race: bool = False,
        knowledge: Any = None,
        portfolio: str | Mapping[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.measure = measure
        self.race = race
        self.knowledge = knowledge
        self.portfolio = portfolio
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.categorical = tags.input_tags.string = True
        return tags

    def _checked(self, X: Any, reset: bool) -> Any:
        """A data frame keeps its types; anything else becomes an array."""
        if hasattr(X, "columns"):
            validate_data(self, X, reset=reset, skip_check_array=True)
            return X
        dtype = object if isinstance(X, list) else None
        return validate_data(self, X, reset=reset, accept_sparse=["csc", "csr"], dtype=dtype, ensure_all_finite=False)

    def fit(self, X: Any, y: Any) -> Self:
        y = validate_data(self, y=y)
        X = self._checked(X, reset=True)
        check_consistent_length(X, y)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        state = self.random_state
        seed = int(state.randint(2**31) if isinstance(state, np.random.RandomState) else state or 0)
        if len(codes) < _MIN_ROWS or len(self.classes_) < 2:
            self.recommendation_, self.learner_ = None, "random_forest"
            kinds = [{"name": column.name, "kind": "categorical" if column.words else "numeric"} for column in Frame(X)]
            self.estimator_ = pipeline(self.learner_, "ensemble.RandomForestClassifier()", {}, kinds)
        else:
            options: dict[str, Any] = {
                "knowledge": self.knowledge,
                "portfolio": self.portfolio,
                "seed": seed,
                "quiet": True,
            }
            options["threads"] = self.n_jobs if self.n_jobs and self.n_jobs > 0 else None
            self.recommendation_ = recommend(X, codes.astype(str), measure=self.measure, race=self.race, **options)
            self.learner_, self.estimator_ = (
                self.recommendation_.ranking[0].learner,
                self.recommendation_.estimator(),
            )
        if "classify__random_state" in self.estimator_.get_params():
            self.estimator_.set_params(classify__random_state=seed)
        self.estimator_.fit(X, codes)
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each class's probability. For the SVM, which has none, it is the uncalibrated softmax of its scores."""
        check_is_fitted(self)
        X = self._checked(X, reset=False)
        if hasattr(self.estimator_, "predict_proba"):
            return np.asarray(self.estimator_.predict_proba(X))
        scores = self.estimator_.decision_function(X)
        scores = np.column_stack([np.zeros_like(scores), scores]) if scores.ndim == 1 else scores
        shares = np.exp(scores - scores.max(axis=1, keepdims=True))
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable class of each row."""
        chosen = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[chosen])
