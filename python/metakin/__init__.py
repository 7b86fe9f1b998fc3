"""Says which model to use for a labelled table, how sure it is, and why.

Start with `fit` for a model, or `recommend` for advice. Every function takes ``(X, y)`` or ``(data, target="name")``.
"""

import importlib.util
from typing import TYPE_CHECKING, Any

from ._api import benchmark, compare, describe, evaluate, hardness, inspect, recommend, report, similar
from ._fit import fit
from ._knowledge import KnowledgeBase
from ._learn import learn
from ._model import Model, load
from ._native import __version__
from .errors import InputError, KnowledgeError, MetakinError, MissingFileError, ModelWarning, UsageError
from .options import PredictionOptions, ReadingOptions

if TYPE_CHECKING:
    from .sklearn import AutoClassifier as AutoClassifier
    from .sklearn import AutoRegressor as AutoRegressor
    from .sklearn import MetakinClassifier as MetakinClassifier

__all__ = [
    "InputError",
    "KnowledgeBase",
    "KnowledgeError",
    "MetakinError",
    "MissingFileError",
    "Model",
    "ModelWarning",
    "PredictionOptions",
    "ReadingOptions",
    "UsageError",
    "__version__",
    "benchmark",
    "compare",
    "describe",
    "evaluate",
    "fit",
    "hardness",
    "inspect",
    "learn",
    "load",
    "recommend",
    "report",
    "similar",
]

# These need scikit-learn, which is optional and slow to import. So ``import *`` leaves them out.
_ESTIMATORS = ("AutoClassifier", "AutoRegressor", "MetakinClassifier")


def __getattr__(name: str) -> Any:
    if name not in _ESTIMATORS:
        raise AttributeError(f"module 'metakin' has no attribute {name!r}")
    if importlib.util.find_spec("sklearn") is None:
        raise ModuleNotFoundError(f"metakin.{name} needs scikit-learn: pip install 'metakin[sklearn]'", name="sklearn")
    return getattr(importlib.import_module(".sklearn", __name__), name)


def __dir__() -> list[str]:
    # Tools such as `help` get every listed name, and must not fail where scikit-learn is absent.
    return sorted({*globals(), *(_ESTIMATORS if importlib.util.find_spec("sklearn") else ())})
