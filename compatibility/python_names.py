"""Lists the package's public names, and the parameters of each: `python -m compatibility.python_names`."""

import inspect
import re
from collections.abc import Iterator
from typing import Any

import metakin
import metakin.sklearn


def _of(name: str, value: Any) -> Iterator[str]:
    yield name
    if inspect.isclass(value):
        bases = [base.__name__ for base in value.__mro__[1:] if issubclass(base, Exception)]
        yield from (f"{name} is a {base}" for base in bases)
        documented = (inspect.getdoc(value) or "").partition("Attributes:")[2]
        yield from (f"{name} documents {own}" for own in re.findall(r"^    (\w+): ", documented, re.MULTILINE))
        for own, method in inspect.getmembers(value, inspect.isfunction):
            if method.__module__.startswith("metakin") and (own == "__init__" or not own.startswith("_")):
                yield from _of(f"{name}.{own}", method)
    elif inspect.isfunction(value):
        for position, taken in enumerate(inspect.signature(value).parameters.values()):
            if taken.kind in (taken.KEYWORD_ONLY, taken.POSITIONAL_OR_KEYWORD):
                yield f"{name} takes {taken.name}"
            if taken.kind in (taken.POSITIONAL_ONLY, taken.POSITIONAL_OR_KEYWORD):
                yield f"{name} takes {taken.name} at position {position}"


def facts() -> set[str]:
    named = {f"{own.__name__}.{name}": getattr(own, name) for own in (metakin, metakin.sklearn) for name in own.__all__}
    return {fact for name, value in named.items() for fact in _of(name, value)}


if __name__ == "__main__":
    print(*facts(), sep="\n")
