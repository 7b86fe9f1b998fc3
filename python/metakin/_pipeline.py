"""The scikit-learn pipeline of a recommended learner. Importing this module needs scikit-learn."""

import ast
import copy
import importlib
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn import svm
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.metrics import accuracy_score
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from . import _native
from ._call import log_notes
from ._estimators import probabilities_of, unfitted
from ._frames import Frame, word_of
from ._validation import checked_table
from .errors import InputError, UsageError

# The slot of a level that has no indicator.
_NO_SLOT = 2**32 - 1


class Preparer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Reads and encodes the named columns of a raw table, with the code that metakin's own learners use.

    Numbers and dates are scaled, with the mean where one is missing. Categories are one-hot encoded, and "missing" is
    a level. Other columns are passed over; if none is named, it takes all, each by its type. All is decided in `fit`,
    so a row's result depends on that row alone. A cell that cannot be read, or is a level that `fit` did not see,
    counts as missing, with a note to the `metakin` logger.

    Args:
        numeric: The columns of numbers and dates.
        categorical: The columns of categories.
        scale: "standard" gives a mean of 0 and a standard deviation of 1. "robust" goes by the median and the typical
            deviation from it, which scikit-learn's trees need beside a huge value, since they compute in float32.
        impute: Whether a missing category is a level of its own, or the most frequent one.
        missing: Cells that mean "missing" besides the usual ones.
        not_missing: Cells that are values although they usually mean "missing".
        rules: By column, how its cells are read, such as ``{"kind": "numbers", "decimal": "comma", "unit": "kg"}`` or
            ``{"kind": "dates", "order": "day-first"}``. For any other column, `fit` decides.
        columns: The names of an array's columns, in order; x0, x1, … by default. After `fit` on a data frame, they
            are that frame's.
    """

    def __init__(
        self,
        numeric: Sequence[str] = (),
        categorical: Sequence[str] = (),
        *,
        scale: Literal["standard", "robust"] = "standard",
        impute: Literal["level", "mode"] = "level",
        missing: Sequence[str | float] = (),
        not_missing: Sequence[str] = (),
        rules: Mapping[str, Mapping[str, Any]] | None = None,
        columns: Sequence[str] | None = None,
    ) -> None:
        self.numeric = numeric
        self.categorical = categorical
        self.scale = scale
        self.impute = impute
        self.missing = missing
        self.not_missing = not_missing
        self.rules = rules
        self.columns = columns

    def _wanted(self, name: str, is_categorical: bool, frame: Frame) -> dict[str, Any]:
        rule = dict((self.rules or {}).get(name, {}))
        repeats = rule.pop("repeats", None)
        if repeats is None and frame.names != frame.labels and name in frame.names:
            # The name may be one that the frame made of a repeated label.
            position = frame.names.index(name)
            repeats = frame.labels[position], frame.labels[:position].count(frame.labels[position])
        return {"name": name, "is_categorical": is_categorical, "rule": rule or None, "repeats": repeats}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.categorical = tags.input_tags.string = True
        return tags

    def _checked(self, X: Any, reset: bool) -> Any:
        """Named columns may be found in an array of another width, such as one that has the target too."""
        return checked_table(self, X, reset) if reset or not (len(self.numeric) or len(self.categorical)) else X

    def fit(self, X: Any, y: Any = None) -> Self:
        if self.scale not in ("standard", "robust"):
            raise UsageError(f"invalid value '{self.scale}' for 'scale': choose from standard, robust")
        frame = Frame(self._checked(X, reset=True))
        self.names_ = frame.names if self.columns is None or frame.has_names else list(self.columns)
        named = [*((name, False) for name in self.numeric), *((name, True) for name in self.categorical)]
        by_type = ((name, frame.column(index).kind in ("category", "text")) for index, name in enumerate(self.names_))
        features = [self._wanted(name, is_categorical, frame) for name, is_categorical in named or by_type]
        marks = {"missing": self.missing, "not_missing": self.not_missing}
        settings = {
            name: [str(mark) for mark in ([given] if np.isscalar(given) else given)] for name, given in marks.items()
        }
        self.transformer_ = _native.Transformer.fit(
            {
                "features": features,
                "columns": self.names_,
                "has_names": frame.has_names or self.columns is not None,
                "robust": self.scale == "robust",
                "impute": self.impute,
                **settings,
            },
            frame,
        )
        self._show(self.transformer_.state())
        return self

    def _show(self, state: Mapping[str, Any]) -> None:
        """Sets the attributes that show what was learned."""
        self.means_: list[float] = []
        self.scales_: list[float] = []
        self.pools_: list[bool] = []
        self.levels_: list[dict[str | None, int]] = []
        for feature, rule in zip(state["schema"]["features"], state["encoder"]["rules"], strict=True):
            if numbers := rule.get("Numeric"):
                factor = numbers["factor"] or 1.0
                self.means_.append((numbers["offset"] + numbers["fill"] * numbers["spread"]) / factor)
                self.scales_.append(numbers["spread"] / factor if numbers["limit"] else 1.0)
            else:
                slots = dict(zip([*feature["levels"], None], rule["Categorical"]["slots"], strict=True))
                if self.impute == "mode":
                    del slots[None]
                sharing = Counter(slots.values())
                self.levels_.append(
                    {level: slot for level, slot in slots.items() if sharing[slot] == 1 and slot != _NO_SLOT}
                )
                self.pools_.append(len(self.levels_[-1]) < rule["Categorical"]["width"])

    def transform(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self)
        rows, notes = self.transformer_.transform(Frame(self._checked(X, reset=False)))
        log_notes(notes)
        return rows

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        names = self.transformer_.names()
        if input_features is not None and hasattr(self, "n_features_in_"):
            if list(input_features) != list(getattr(self, "feature_names_in_", input_features)):
                raise ValueError("input_features is not equal to feature_names_in_")
            if len(input_features) != self.n_features_in_:
                raise ValueError(
                    f"input_features should have length equal to number of features ({self.n_features_in_})"
                )
        return np.array(names, object)


def _svc_probabilities(machine: svm.SVC, X: Any) -> NDArray[np.float64]:
    """The softmax of each class's smallest margin against any other. The native `rbf_svm` is scored by the same."""
    pairwise = copy.copy(machine).set_params(decision_function_shape="ovo").decision_function(X)
    if pairwise.ndim == 1:
        return np.asarray(softmax(np.column_stack([-pairwise, pairwise]), axis=1))
    shape = len(pairwise), len(machine.classes_)
    margins, votes = np.full(shape, np.inf), np.zeros(shape)
    for decisions, (first, second) in zip(pairwise.T, combinations(range(shape[1]), 2), strict=True):
        for own, margin, wins in (first, decisions, decisions > 0), (second, -decisions, decisions <= 0):
            margins[:, own] = np.minimum(margins[:, own], margin)
            votes[:, own] += wins
    # Where no class beats all others, the vote still decides, as in `predict`.
    margins[np.arange(shape[0]), votes.argmax(axis=1)] = margins.max(axis=1) + 1e-9
    return np.asarray(softmax(margins, axis=1))


class SVC(svm.SVC):  # type: ignore[misc]
    """scikit-learn's SVC, with probabilities that cost nothing and change no prediction. They are not calibrated."""

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """The softmax of each class's smallest margin. With two classes, a row on the margin gets 88%."""
        if self.probability is True:
            return np.asarray(super().predict_proba(X))
        return _svc_probabilities(self, X)


class ThresholdPipeline(Pipeline):  # type: ignore[misc]
    """A pipeline that turns its last step's probabilities into classes by a tuned rule, and not by the greatest.

    Args:
        steps: As for any pipeline, and so are `transform_input`, `memory` and `verbose`.
        positive: The class that is answered above `threshold`. Otherwise, it is the most probable of the others.
        threshold: That probability.
        balance: Without such a class, each probability is divided by its class's share of the rows to this power.
    """

    def __init__(
        self,
        steps: list[tuple[str, Any]],
        *,
        positive: Any = None,
        threshold: float = 0.5,
        balance: float = 0.0,
        transform_input: list[str] | None = None,
        memory: Any = None,
        verbose: bool = False,
    ) -> None:
        super().__init__(steps, transform_input=transform_input, memory=memory, verbose=verbose)
        self.positive = positive
        self.threshold = threshold
        self.balance = balance

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        super().fit(X, y, **params)
        classes, codes = np.unique(np.ravel(y), return_inverse=True)
        self.sizes_ = np.bincount(codes, params.get(f"{self.steps[-1][0]}__sample_weight"))
        self.position_ = None if self.positive is None else position_of(self.positive, classes)
        return self

    def predict(self, X: Any, **params: Any) -> NDArray[Any]:
        check_is_fitted(self)
        rows, last = self[:-1].transform(X) if len(self) > 1 else X, self[-1]
        if isinstance(last, svm.SVC) and not hasattr(last, "predict_proba"):
            probabilities = _svc_probabilities(last, rows)
        elif (given := probabilities_of(last, rows)) is not None:
            probabilities = given.copy()
        else:
            return np.asarray(last.predict(rows, **params))
        if self.position_ is None:
            probabilities /= np.maximum(self.sizes_, np.finfo(float).eps) ** self.balance
        else:
            probabilities[:, self.position_] = np.where(probabilities[:, self.position_] > self.threshold, 2, -1)
        return np.asarray(self.classes_[probabilities.argmax(axis=1)])

    def score(self, X: Any, y: Any = None, sample_weight: Any = None, **params: Any) -> float:
        """The accuracy of `predict`."""
        return float(accuracy_score(y, self.predict(X, **params), sample_weight=sample_weight))


def position_of(label: Any, classes: Sequence[Any] | NDArray[Any]) -> int:
    """Where a label is among the classes: as it is written, or else but for letter case, padding or a number's form."""

    def loosely(cell: Any) -> str | float:
        word = (word_of(cell) or "").strip().lower()
        try:
            return float(word)
        except ValueError:
            return word

    for form in (word_of, loosely):
        if form(label) in (forms := [form(cell) for cell in classes]):
            return forms.index(form(label))
    raise InputError(f"no class is named '{label}'; choose from {', '.join(map(str, classes[:12]))}")


def pipeline(
    learner: str,
    call: str | None,
    own: Mapping[str, Any],
    columns: Sequence[Mapping[str, str]],
    preparation: Mapping[str, Any] | None = None,
    decision: Mapping[str, Any] | None = None,
) -> Pipeline:
    """The pipeline of a learner, which is among `own` or is made by a `call` such as ``svm.SVC()``.

    `preparation` has further arguments of its `Preparer`, and `decision` those of a `ThresholdPipeline`.
    """
    if learner in own:
        estimator = unfitted(own[learner])
    elif call:
        parsed = ast.parse(call, mode="eval").body
        assert isinstance(parsed, ast.Call)
        module, name = ast.unparse(parsed.func).split(".")
        settings = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in parsed.keywords}
        estimator = (SVC if name == "SVC" else getattr(importlib.import_module(f"sklearn.{module}"), name))(**settings)
    else:
        raise UsageError(
            f"'{learner}' is no scikit-learn estimator that metakin knows; pass portfolio={{'{learner}': …}}"
        )
    numeric, categorical = (
        [column["name"] for column in columns if column["kind"] == kind] for kind in ("numeric", "categorical")
    )
    steps = [("prepare", Preparer(numeric, categorical, **(preparation or {}))), ("classify", estimator)]
    return ThresholdPipeline(steps, **decision) if decision else Pipeline(steps)
