"""Describes an estimator by all that its scores depend on, so that a change outdates the stored ones."""

import functools
import hashlib
import pickle
import sys
import sysconfig
import types
from collections.abc import Iterator
from typing import Any

import numpy as np

_LIBRARIES = tuple(sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib"))


def describe(estimator: Any) -> str:
    """The estimator's class, and a hash of its settings and of any code of the user's among them."""
    return f"{type(estimator).__qualname__} {hashlib.sha256(_text(estimator, ()).encode()).hexdigest()[:16]}"


def _is_installed(definition: Any) -> bool:
    """Whether a class or a function is part of a library, so that its name says what it does."""
    module = sys.modules.get(getattr(definition, "__module__", None) or "builtins")
    if "<" in definition.__qualname__ or getattr(module, "__name__", "__main__") == "__main__":
        return False
    file = getattr(module, "__file__", None)
    return file is None or file.startswith(_LIBRARIES) or "-packages" in file


def _names(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names(constant)


def _text(value: Any, outer: tuple[int, ...]) -> str:
    """`outer` has the ids of what holds the value, which it may refer to in turn."""
    if id(value) in outer:
        return "..."
    text = functools.partial(_text, outer=(*outer, id(value)))
    if isinstance(value, type) and not _is_installed(value):
        methods = {name: getattr(own, "__func__", own) for name, own in vars(value).items()}
        return text([value.__bases__, {name: own for name, own in methods.items() if callable(own)}])
    if hasattr(value, "get_params") and not isinstance(value, type):
        code = "" if _is_installed(type(value)) else text(type(value))
        return f"{type(value).__qualname__}({text(value.get_params(deep=False))}){code}"
    match value:
        case dict():
            return ",".join(sorted(f"{key}={text(item)}" for key, item in value.items()))
        case list() | tuple():
            return f"[{','.join(map(text, value))}]"
        case set() | frozenset():
            return text(sorted(map(text, value)))
        case functools.partial():
            return text([value.func, value.args, value.keywords])
        case types.MethodType():
            return text([value.__func__, value.__self__])
        case types.CodeType():
            return text([value.co_code, value.co_consts, value.co_names])
        case types.FunctionType() if not _is_installed(value):
            used = {name: value.__globals__[name] for name in _names(value.__code__) if name in value.__globals__}
            held = [cell.cell_contents for cell in value.__closure__ or () if cell != types.CellType()]
            return text([value.__code__, value.__defaults__, value.__kwdefaults__, held, used])
        case types.ModuleType():
            return value.__name__
        case np.ndarray():
            return text([value.shape, value.tolist() if value.dtype.hasobject else _digest(value.tobytes())])
        case np.random.RandomState() | np.random.Generator():
            return _digest(pickle.dumps(value))
    if hasattr(value, "to_numpy") and not isinstance(value, type):
        return text([repr(value), np.asarray(value)])
    # A default repr holds an address, which differs between runs, and none of the object's state.
    shown, has_address, _ = repr(value).partition(" at 0x")
    has_state = has_address and not isinstance(value, types.FunctionType) and hasattr(value, "__dict__")
    return shown + (text([type(value), vars(value)]) if has_state else "")


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
