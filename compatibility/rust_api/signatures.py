"""Types and signatures as text that stays the same when a definition moves or a parameter is renamed."""

from collections.abc import Callable, Iterable

from .crates import Json

ANONYMOUS = "'_"


def _tagged(value: Json) -> tuple[str, Json]:
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


def _angled(parts: Iterable[str]) -> str:
    text = ", ".join(parts)
    return f"<{text}>" if text else ""


class Writer:
    """`name` gives the name of the item with an id, and `self_type` stands for `Self`."""

    def __init__(self, name: Callable[[int], str], self_type: str = "Self") -> None:
        self.name, self.self_type = name, self_type

    def type(self, type_: Json) -> str:
        kind, inner = _tagged(type_)
        match kind:
            case "resolved_path":
                return self.path(inner)
            case "primitive" | "generic":
                return self.self_type if inner == "Self" else str(inner)
            case "tuple":
                return f"({', '.join(map(self.type, inner))}{',' * (len(inner) == 1)})"
            case "slice":
                return f"[{self.type(inner)}]"
            case "array":
                return f"[{self.type(inner['type'])}; {inner['len']}]"
            case "borrowed_ref":
                lifetime = "" if inner["lifetime"] in (None, ANONYMOUS) else f"{inner['lifetime']} "
                return f"&{lifetime}{'mut ' * inner['is_mutable']}{self.type(inner['type'])}"
            case "raw_pointer":
                return f"*{'mut' if inner['is_mutable'] else 'const'} {self.type(inner['type'])}"
            case "impl_trait":
                return f"impl {self.bounds(inner)}"
            case "dyn_trait":
                traits = sorted(self.path(bound["trait"]) for bound in inner["traits"])
                return f"dyn {' + '.join(traits + [inner['lifetime']] * bool(inner['lifetime']))}"
            case "function_pointer":
                return f"fn{self._call((type_ for _, type_ in inner['sig']['inputs']), inner['sig']['output'])}"
            case "qualified_path":
                return f"<{self.type(inner['self_type'])}>::{inner['name']}"
        raise ValueError(f"rustdoc gives a kind of type that is not handled: {kind}")

    def path(self, path: Json) -> str:
        name = self.name(path["id"])
        kind, inner = _tagged(path["args"] or "none")
        if kind == "parenthesized":
            return name + self._call(inner["inputs"], inner["output"])
        if kind == "angle_bracketed":
            given = [*map(self._argument, inner["args"]), *map(self._constraint, inner["constraints"])]
            return name + _angled(argument for argument in given if argument != ANONYMOUS)
        return name

    def bounds(self, bounds: Json) -> str:
        return " + ".join(sorted(map(self._bound, bounds)))

    def generics(self, generics: Json) -> tuple[str, str]:
        """The parameters, and a `where` clause with all their bounds, wherever those were written."""
        names, bounded = [], []
        for parameter in generics["params"]:
            kind, inner = _tagged(parameter["kind"])
            if not inner.get("is_synthetic"):
                names.append(parameter["name"] + (f": {self.type(inner['type'])}" if kind == "const" else ""))
                bounded += [(parameter["name"], self._bound(bound)) for bound in inner.get("bounds", [])]
                bounded += [(parameter["name"], lifetime) for lifetime in inner.get("outlives", [])]
        for kind, inner in map(_tagged, generics["where_predicates"]):
            if kind == "bound_predicate":
                bounded += [(self.type(inner["type"]), self._bound(bound)) for bound in inner["bounds"]]
            else:
                bounded += [(inner["lifetime"], lifetime) for lifetime in inner["outlives"]]
        clause = ", ".join(f"{subject}: {bound}" for subject, bound in sorted(bounded))
        return _angled(names), f" where {clause}" if clause else ""

    def function(self, function: Json) -> str:
        inputs, (parameters, clause) = function["sig"]["inputs"], self.generics(function["generics"])
        qualifiers = "".join(f"{word} " for word in ("async", "unsafe") if function["header"][f"is_{word}"])
        written = [("self: " if name == "self" else "") + self.type(type_) for name, type_ in inputs]
        return f"{qualifiers}fn{parameters}({', '.join(written)}){self._result(function['sig']['output'])}{clause}"

    def _call(self, inputs: Iterable[Json], output: Json) -> str:
        return f"({', '.join(map(self.type, inputs))}){self._result(output)}"

    def _result(self, output: Json) -> str:
        return "" if output is None else f" -> {self.type(output)}"

    def _argument(self, argument: Json) -> str:
        kind, inner = _tagged(argument)
        return self.type(inner) if kind == "type" else str(inner["expr"] if kind == "const" else inner)

    def _constraint(self, constraint: Json) -> str:
        kind, inner = _tagged(constraint["binding"])
        demand = f" = {self._argument(inner)}" if kind == "equality" else f": {self.bounds(inner)}"
        return f"{constraint['name']}{demand}"

    def _bound(self, bound: Json) -> str:
        kind, inner = _tagged(bound)
        if kind == "trait_bound":
            return ("?" if inner["modifier"] == "maybe" else "") + self.path(inner["trait"])
        return str(inner) if kind == "outlives" else f"use{_angled(_tagged(captured)[1] for captured in inner)}"
