"""Says which classifier to use for a labelled table, how sure it is, and why.

Start with `recommend`. Every function takes ``(X, y)`` or ``(data, target="name")``.
"""

from typing import TYPE_CHECKING, Any

from ._api import benchmark, compare, describe, evaluate, hardness, inspect, recommend, report, similar
from ._knowledge import KnowledgeBase
from ._learn import learn
from ._native import __version__
from .errors import InputError, KnowledgeError, MetakinError, MissingFileError, UsageError
from .options import ReadingOptions

if TYPE_CHECKING:
    from .sklearn import MetakinClassifier as MetakinClassifier

__all__ = [
    "InputError",
    "KnowledgeBase",
    "KnowledgeError",
    "MetakinError",
    "MissingFileError",
    "ReadingOptions",
    "UsageError",
    "__version__",
    "benchmark",
    "compare",
    "describe",
    "evaluate",
    "hardness",
    "inspect",
    "learn",
    "recommend",
    "report",
    "similar",
]


def __getattr__(name: str) -> Any:
    # scikit-learn is optional, and slow to import.
    if name == "MetakinClassifier":
        from .sklearn import MetakinClassifier

        return MetakinClassifier
    raise AttributeError(f"module 'metakin' has no attribute {name!r}")
