"""The public interface of the library crates, as facts that are read from rustdoc's JSON.

`crates` runs rustdoc and finds each item's public paths, `signatures` writes types, and `items` states the facts.
"""

from .crates import document_workspace
from .items import breaks, facts

__all__ = ["breaks", "document_workspace", "facts"]
