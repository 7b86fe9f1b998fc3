"""scikit-learn estimators. Importing this module needs scikit-learn."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from ._api import recommend
from ._frames import Frame
from ._pipeline import Preparer, pipeline

__all__ = ["MetakinClassifier", "Preparer"]

# Below this, no learner can be told from another.
_MIN_ROWS = 10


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
                "measure": self.measure,
                "knowledge": self.knowledge,
                "portfolio": self.portfolio,
                "seed": seed,
                "quiet": True,
            }
            options["threads"] = self.n_jobs if self.n_jobs and self.n_jobs > 0 else None
            self.recommendation_ = recommend(X, codes.astype(str), race=self.race, **options)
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
