"""scikit-learn estimators. Importing this module needs scikit-learn."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import RegressorMixin
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from ._api import recommend
from ._estimators import probabilities_of
from ._fit import fit, fit_coded
from ._folds import cells_of
from ._frames import Frame
from ._pipeline import SVC, Preparer, ThresholdPipeline, pipeline
from ._sklearn_base import MIN_ROWS, Classifier, Estimator
from ._validation import checked_weights
from .errors import InputError
from .options import ColumnKey, Columns, Effort, Measure, Names

__all__ = ["SVC", "AutoClassifier", "AutoRegressor", "MetakinClassifier", "Preparer", "ThresholdPipeline"]


class AutoClassifier(Classifier):
    """The model of `metakin.fit` as a scikit-learn estimator. It needs ten rows and two classes.

    The model's warnings are raised as `metakin.ModelWarning`.

    Args:
        measure: What the model should be good at: a name, or a function or a scorer that chooses the members.
        threshold, miss_cost, recall, precision: What sets the threshold of the class of interest, as in `metakin.fit`.
        increasing, decreasing: Columns with which the probability of that class never falls, or never rises.
        learner: The one learner to fit, in place of a blend.
        effort: How much work goes into the model. By default "normal", or no bound with a time limit.
        time_limit: The seconds after which the model must be ready.
        keep_rows: Whether the model may hold training rows, as kNN does, and levels that one row alone has.
        portfolio: The learners to choose among; "tuned" by default.
        knowledge: A knowledge base or its path; the shipped one by default.
        random_state: The seed of every random choice.
        n_jobs: The number of threads; one for each core by default.
        positive: The class of interest; by default the rarer of two.
        group_by, order_by, weight_by: The columns of `X` that give the rows' groups, order and weights.
        independent_rows: Whether new rows are like these rows, so that no groups and no time are sought.
        fold_by, cv: Your own folds: the column of `X` that names them, or a scikit-learn splitter.
        ignore, keep, categorical, numeric, text, missing, not_missing, impute, decimal, dates, case_sensitive: How to
            read the table, as in `metakin.ReadingOptions`.

    Attributes:
        model_: The fitted `metakin.Model`, with its expected score. Its classes are `classes_`.
    """

    def __init__(
        self,
        *,
        measure: Measure | Callable[..., Any] = "accuracy",
        threshold: float | None = None,
        miss_cost: float | None = None,
        recall: float | None = None,
        precision: float | None = None,
        increasing: Columns | None = None,
        decreasing: Columns | None = None,
        learner: str | None = None,
        effort: Effort | None = None,
        time_limit: float | None = None,
        keep_rows: bool = False,
        portfolio: str | None = None,
        knowledge: Any = None,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
        positive: Any = None,
        group_by: ColumnKey | None = None,
        order_by: ColumnKey | None = None,
        weight_by: ColumnKey | None = None,
        independent_rows: bool = False,
        fold_by: ColumnKey | None = None,
        cv: Any = None,
        ignore: Columns | None = None,
        keep: Columns | None = None,
        categorical: Columns | None = None,
        numeric: Columns | None = None,
        text: Columns | None = None,
        missing: Names | float | None = None,
        not_missing: Names | None = None,
        impute: Literal["level", "mode", "drop"] = "level",
        decimal: Literal["point", "comma"] | None = None,
        dates: Literal["day-first", "month-first"] | None = None,
        case_sensitive: bool = False,
    ) -> None:
        self._keep(locals())

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        group_by: Any = None,
        order_by: Any = None,
        weight_by: Any = None,
    ) -> Self:
        """The keywords give each row's group, time and weight, in place of a column. `sample_weight` is scikit-learn's
        name for `weight_by`."""
        X, codes, keywords = self._start(X, y, group_by, order_by, sample_weight, weight_by)
        self.model_ = fit_coded(X, self.classes_.tolist(), **keywords, **self._of_model(len(codes)))
        self._warn(self.model_.warnings)
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """For each row, the probability of each of `classes_`."""
        check_is_fitted(self)
        probabilities = self.model_.predict_proba(self._checked(X, reset=False), threads=self._threads())
        return probabilities[:, np.argsort(self.model_.classes)]

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's class: by the tuned threshold if the measure has one, else the most probable."""
        check_is_fitted(self)
        return np.asarray(
            self.model_.predict(self._checked(X, reset=False), threads=self._threads()), self.classes_.dtype
        )


class AutoRegressor(RegressorMixin, Estimator):  # type: ignore[misc]
    """The model of `metakin.fit` for a regression, as a scikit-learn estimator. It needs ten rows.

    Its parameters are those of `AutoClassifier` that are not about classes. The measure is "rmse", "mae", "r2",
    "poisson", "gamma", "tweedie", "pinball", "rmsle", "mape", or a function or a scorer.

    Args:
        quantile: The quantile to predict. The measure is then "pinball" in place of "rmse".
        exposure: The column of `X` that the target is proportional to. The measure is then "poisson" in its place.

    Attributes:
        model_: The fitted `metakin.Model`, with its expected score.
    """

    def __init__(
        self,
        *,
        measure: Measure | Callable[..., Any] = "rmse",
        quantile: float | None = None,
        exposure: ColumnKey | None = None,
        increasing: Columns | None = None,
        decreasing: Columns | None = None,
        learner: str | None = None,
        effort: Effort | None = None,
        time_limit: float | None = None,
        keep_rows: bool = False,
        portfolio: str | None = None,
        knowledge: Any = None,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
        group_by: ColumnKey | None = None,
        order_by: ColumnKey | None = None,
        weight_by: ColumnKey | None = None,
        independent_rows: bool = False,
        fold_by: ColumnKey | None = None,
        cv: Any = None,
        ignore: Columns | None = None,
        keep: Columns | None = None,
        categorical: Columns | None = None,
        numeric: Columns | None = None,
        text: Columns | None = None,
        missing: Names | float | None = None,
        not_missing: Names | None = None,
        impute: Literal["level", "mode", "drop"] = "level",
        decimal: Literal["point", "comma"] | None = None,
        dates: Literal["day-first", "month-first"] | None = None,
    ) -> None:
        self._keep(locals())

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        group_by: Any = None,
        order_by: Any = None,
        weight_by: Any = None,
    ) -> Self:
        """The keywords give each row's group, time and weight, in place of a column. `sample_weight` is scikit-learn's
        name for `weight_by`."""
        y = self._labels(X, y, y_numeric=True).astype(float)
        weight_by = self._weights(sample_weight, weight_by, len(y))
        X, keywords = self._table(X, y), self._keywords(group_by, order_by, weight_by)
        if self.measure == "rmse" and (self.quantile, self.exposure) != (None, None):
            keywords["measure"] = None
        self.model_ = fit(X, y, task="regression", **keywords, **self._of_model(len(y)))
        self._warn(self.model_.warnings)
        return self

    def predict(self, X: Any) -> NDArray[np.float64]:
        """Each row's number."""
        check_is_fitted(self)
        return self.model_.predict(self._checked(X, reset=False), threads=self._threads())

    def predict_range(self, X: Any, level: float = 0.8) -> NDArray[np.float64]:
        """For each row, the ends of an interval. A share `level` of such intervals hold the true number."""
        check_is_fitted(self)
        return self.model_.predict_range(self._checked(X, reset=False), level, threads=self._threads())


class MetakinClassifier(Classifier):
    """Chooses one scikit-learn classifier for the training data, and fits it.

    Args:
        measure: What the classifier should be good at.
        race: Whether to cross-validate the shortlist before choosing.
        knowledge: A knowledge base or its path; the shipped one by default.
        portfolio: A portfolio's name, or the estimators that `learn` was given.
        random_state: The seed of the choice and of the chosen estimator.
        n_jobs: The threads that choosing may use; all by default.
        positive: The class of interest; by default the rarer of two.
        group_by, order_by, weight_by: The columns of `X` that give the rows' groups, order and weights.
        independent_rows: Whether new rows are like these rows, so that no groups and no time are sought.
        fold_by, cv: Your own folds: the column of `X` that names them, or a scikit-learn splitter.
        ignore, keep, categorical, numeric, text, missing, not_missing, impute, decimal, dates, case_sensitive: How to
            read the table, as in `metakin.ReadingOptions`.

    Attributes:
        learner_: The chosen learner. With fewer than ten rows, one class or no usable column, it is the random forest.
        recommendation_: The recommendation behind it, or None in those cases.
        estimator_: The fitted pipeline.
    """

    def __init__(
        self,
        measure: Measure = "accuracy",
        race: bool = False,
        knowledge: Any = None,
        portfolio: str | Mapping[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
        *,
        positive: Any = None,
        group_by: ColumnKey | None = None,
        order_by: ColumnKey | None = None,
        weight_by: ColumnKey | None = None,
        independent_rows: bool = False,
        fold_by: ColumnKey | None = None,
        cv: Any = None,
        ignore: Columns | None = None,
        keep: Columns | None = None,
        categorical: Columns | None = None,
        numeric: Columns | None = None,
        text: Columns | None = None,
        missing: Names | float | None = None,
        not_missing: Names | None = None,
        impute: Literal["level", "mode", "drop"] = "level",
        decimal: Literal["point", "comma"] | None = None,
        dates: Literal["day-first", "month-first"] | None = None,
        case_sensitive: bool = False,
    ) -> None:
        self._keep(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, group_by: Any = None, order_by: Any = None) -> Self:
        """With weights, the best-ranked learner that takes them is fitted. The keywords give each row's group and time,
        in place of a column."""
        X, codes, keywords = self._start(X, y, group_by, order_by, sample_weight, None)
        weights = {}
        if (given := keywords["weight_by"]) is not None:
            given = given if sample_weight is not None else cells_of(Frame(X), given)
            weights["classify__sample_weight"] = checked_weights(given, len(codes))
            keywords["weight_by"] = self.weight_by if sample_weight is None else weights["classify__sample_weight"]
        used = codes[weights["classify__sample_weight"] > 0] if weights else codes
        self.recommendation_ = None
        if len(used) >= MIN_ROWS and len(np.unique(used)) > 1:
            try:
                self.recommendation_ = recommend(X, race=self.race, **keywords)
                self._warn(self.recommendation_.warnings)
            except InputError as error:
                if "no usable feature column" not in str(error):
                    raise
        self.learner_, self.estimator_ = self._chosen(X, bool(weights))
        if "classify__random_state" in self.estimator_.get_params():
            self.estimator_.set_params(classify__random_state=keywords["seed"])
        self.estimator_.fit(X, codes, **weights)
        return self

    def _chosen(self, X: Any, needs_weights: bool) -> tuple[str, Pipeline]:
        if self.recommendation_ is None:
            return "random_forest", self._forest(Frame(X))
        for ranked in self.recommendation_.ranking:
            estimator = self.recommendation_.estimator(ranked.learner)
            if not needs_weights or has_fit_parameter(estimator[-1], "sample_weight"):
                return ranked.learner, estimator
        raise InputError("no learner of the portfolio takes sample_weight")

    def _forest(self, frame: Frame) -> Pipeline:
        ignored = {str(key) for key in np.atleast_1d(np.array([] if self.ignore is None else self.ignore, object))}
        used = [index for index, name in enumerate(frame.names) if not {name, str(index)} & ignored]
        kinds = [
            {"name": column.name, "kind": "categorical" if column.words else "numeric"}
            for column in map(frame.column, used)
        ]
        missing = () if self.missing is None else self.missing
        return pipeline(
            "random_forest", "ensemble.RandomForestClassifier()", {}, kinds, {"scale": "robust", "missing": missing}
        )

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each class's probability. For an estimator that has none, it is the uncalibrated softmax of its scores."""
        check_is_fitted(self)
        probabilities = probabilities_of(self.estimator_, self._checked(X, reset=False))
        return np.eye(len(self.classes_))[self._codes(X)] if probabilities is None else probabilities

    def _codes(self, X: Any) -> NDArray[np.intp]:
        return np.asarray(self.estimator_.predict(self._checked(X, reset=False)), np.intp)

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's class: by the tuned threshold if the measure has one, else the most probable."""
        check_is_fitted(self)
        is_tuned = isinstance(self.estimator_, ThresholdPipeline)
        return np.asarray(self.classes_[self._codes(X) if is_tuned else self.predict_proba(X).argmax(axis=1)])
