"""The facts about public items that a user's code can rely on. Each begins with the path that it is about."""

from collections.abc import Iterator, Set
from functools import partial

from ..listing import lost
from .crates import Crates, Item, Json
from .signatures import Writer

# Stable Rust cannot name these.
UNSTABLE_TRAITS = ("::Freeze", "::StructuralPartialEq", "::TrivialClone", "::UnsafeUnpin")
HIDDEN = "(hidden)"
REQUIRED = " must be implemented"


class _Lister:
    def __init__(self, crates: Crates, released_paths: Set[str]) -> None:
        self.crates = crates

        # An item is called by its shortest released path, however many others it gains and wherever it is defined.
        def preference(path: str) -> tuple[bool, int, str]:
            return path not in released_paths, path.count("::"), path

        self.names = {item: min(paths, key=preference) for item, paths in crates.paths.items()}

    def name(self, crate: str, id: int) -> str:
        if (item := self.crates.resolve(crate, id)) in self.names:
            return self.names[item]
        path = self.crates.definition(crate, id)
        if not path or self.crates.is_ours(path[0]):
            return HIDDEN
        # Other crates move their private modules too.
        return "::".join(["std", path[1], path[-1]] if path[0] in ("core", "alloc", "std") else [path[0], path[-1]])

    def writer(self, item: Item, self_type: str = "Self") -> Writer:
        return Writer(partial(self.name, item.crate), self_type)

    def facts(self) -> Iterator[str]:
        for item, name in self.names.items():
            yield from self.of_item(item, name, self.writer(item, "Self" if item.kind == "trait" else name))
            yield from (f"{path} is {name}" for path in self.crates.paths[item] if path != name)
        for impl in self.crates.impls():
            if not (impl.is_hidden or impl.inner["blanket_impl"] or impl.inner["is_negative"]):
                yield from self.of_impl(impl)

    def of_item(self, item: Item, path: str, write: Writer) -> Iterator[str]:
        inner = item.inner
        match item.kind:
            case "function":
                yield f"{path} is {write.function(inner)}"
                yield from [f"{path} is const"] * inner["header"]["is_const"]
            case "constant" | "assoc_const" | "static":
                # Here every reference is static, whether or not it says so.
                type_ = write.type(inner["type"]).replace("&'static ", "&")
                yield f"{path} is {'static' if item.kind == 'static' else 'const'} {type_}"
            case "type_alias" | "assoc_type":
                value = f" = {write.type(inner['type'])}" if inner["type"] else f": {write.bounds(inner['bounds'])}"
                yield f"{path} is type{''.join(write.generics(inner['generics']))}{value}"
            case "struct":
                yield f"{path} is struct{''.join(write.generics(inner['generics']))}"
                yield from self.of_fields(item, path, write)
            case "enum":
                yield f"{path} is enum{''.join(write.generics(inner['generics']))}"
                yield from self.of_variants(item, path, write)
            case "trait":
                yield from self.of_trait(item, path, write)
            case "module" | "macro":
                yield f"{path} is {item.kind}"
            case _:
                raise ValueError(f"{path} is a kind of item that is not handled: {item.kind}")

    def of_fields(self, owner: Item, path: str, write: Writer) -> Iterator[str]:
        """Those of a struct or a variant."""
        shape: Json = owner.inner["kind"]
        if isinstance(shape, str):
            ids, has_private, brackets = [], False, "{}"
            yield from [f"{path} is a unit"] * owner.is_exhaustive
        elif "tuple" in shape:
            ids, has_private, brackets = shape["tuple"], None in shape["tuple"], "({})"
        else:
            (named,) = shape.values()
            ids, has_private, brackets = named["fields"], named["has_stripped_fields"], "{{ {} }}"
        fields = self.crates.members(owner, ids)
        shown = [field for field in fields if not field.is_hidden]
        yield from (f"{path}.{field.name} is {write.type(field.inner)}" for field in shown)
        if owner.is_exhaustive and not has_private and not isinstance(shape, str):
            # Users cover hidden fields with `..`, which then covers new public fields too.
            names = ", ".join(sorted(field.name for field in fields)) if shown == fields else ".."
            yield f"{path} has the literal {brackets.format(names)}"

    def of_variants(self, enum: Item, path: str, write: Writer) -> Iterator[str]:
        variants = self.crates.members(enum, enum.inner["variants"])
        if enum.is_exhaustive and not any(variant.is_hidden for variant in variants):
            yield f"{path} has only the variants {', '.join(sorted(variant.name for variant in variants))}"
        is_castable, number = all(variant.inner["kind"] == "plain" for variant in variants), -1
        for variant in variants:
            number = int(variant.inner["discriminant"]["value"]) if variant.inner["discriminant"] else number + 1
            if not variant.is_hidden:
                yield f"{path}::{variant.name} is variant{f' {number}' * is_castable}"
                yield from self.of_fields(variant, f"{path}::{variant.name}", write)

    def of_trait(self, trait: Item, path: str, write: Writer) -> Iterator[str]:
        parameters, clause = write.generics(trait.inner["generics"])
        supertraits = f": {write.bounds(trait.inner['bounds'])}" if trait.inner["bounds"] else ""
        yield f"{path} is {'unsafe ' * trait.inner['is_unsafe']}trait{parameters}{supertraits}{clause}"
        yield from [f"{path} is dyn-compatible"] * trait.inner["is_dyn_compatible"]
        for member in self.crates.members(trait, trait.inner["items"]):
            if not member.is_hidden:
                yield from self.of_item(member, f"{path}::{member.name}", write)
            if not member.inner[{"function": "has_body", "assoc_const": "value", "assoc_type": "type"}[member.kind]]:
                yield f"{path}::{member.name}{REQUIRED}"

    def of_impl(self, impl: Item) -> Iterator[str]:
        subject = self.writer(impl).type(impl.inner["for"])
        write, trait = self.writer(impl, subject), impl.inner["trait"]
        members = [member for member in self.crates.members(impl, impl.inner["items"]) if not member.is_hidden]
        clause = write.generics(impl.inner["generics"])[1]
        if trait is None:
            for member in members:
                yield from (fact + clause for fact in self.of_item(member, f"{subject}::{member.name}", write))
        elif not write.path(trait).endswith(UNSTABLE_TRAITS):
            fact = f"{subject} implements {write.path(trait)}"
            yield fact + clause
            types = [member for member in members if member.kind == "assoc_type"]
            yield from (f"{fact} with {member.name} = {write.type(member.inner['type'])}" for member in types)


def facts(crates: Crates, released_paths: Set[str] = frozenset()) -> set[str]:
    return {fact for fact in _Lister(crates, released_paths).facts() if HIDDEN not in fact}


def breaks(released: Set[str], crates: Crates) -> list[str]:
    """What would stop code that was written against the `released` facts from compiling against these crates."""
    paths = {fact.split()[0] for fact in released}
    current = facts(crates, paths)
    kept, required = ({fact for fact in some if fact.endswith(REQUIRED)} for some in (released, current))
    demands = [fact for fact in sorted(required - kept) if fact.split()[0].rpartition("::")[0] in paths]
    return lost(released - kept, current) + [f"new demand: {fact}" for fact in demands]
