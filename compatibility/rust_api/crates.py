"""Crates as rustdoc describes them, and the paths by which a user reaches their items."""

import json
import os
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = Any
VALUE_KINDS = ("function", "constant", "static")
RUSTDOC = Path(__file__).with_name("rustdoc-json")

# The one library that no Rust code links to.
PYTHON_EXTENSION = "metakin_native"


@dataclass(frozen=True)
class Item:
    crate: str
    id: int
    json: Json = field(compare=False, repr=False)

    @property
    def name(self) -> str:
        return str(self.json["name"])

    @property
    def kind(self) -> str:
        return str(next(iter(self.json["inner"])))

    @property
    def inner(self) -> Json:
        return self.json["inner"][self.kind]

    @property
    def is_hidden(self) -> bool:
        return {"other": "#[doc(hidden)]"} in self.json["attrs"] or (self.kind, self.name) == ("module", "internal")

    @property
    def is_exhaustive(self) -> bool:
        return "non_exhaustive" not in self.json["attrs"]


class Crates:
    """Several crates, among which re-exports are followed."""

    def __init__(self, documents: Iterable[Json]) -> None:
        self._documents = {document["index"][str(document["root"])]["name"]: document for document in documents}
        self._by_definition = {
            (summary["kind"], *summary["path"]): self.item(crate, int(id))
            for crate, document in self._documents.items()
            for id, summary in document["paths"].items()
            if summary["crate_id"] == 0 and id in document["index"]
        }
        self.paths: dict[Item, list[str]] = defaultdict(list)
        for crate, document in self._documents.items():
            self._reach(self.item(crate, document["root"]), crate, ())

    def item(self, crate: str, id: int) -> Item:
        return Item(crate, id, self._documents[crate]["index"][str(id)])

    def members(self, owner: Item, ids: Iterable[int | None]) -> list[Item]:
        return [self.item(owner.crate, id) for id in ids if id is not None]

    def definition(self, crate: str, id: int) -> list[str]:
        """The path at which an item that `crate` mentions is defined; empty if rustdoc does not give it."""
        return list(self._documents[crate]["paths"].get(str(id), {}).get("path", []))

    def is_ours(self, crate: str) -> bool:
        return crate in self._documents

    def resolve(self, crate: str, id: int | None) -> Item | None:
        """The item that `crate` mentions, if one of these crates defines it and does not keep it private."""
        document = self._documents[crate]
        if document["index"].get(str(id), {}).get("crate_id") == 0 and id is not None:
            return self.item(crate, id)
        summary = document["paths"].get(str(id))
        return self._by_definition.get((summary["kind"], *summary["path"])) if summary else None

    def impls(self) -> Iterator[Item]:
        for crate, document in self._documents.items():
            yield from (self.item(crate, int(id)) for id, item in document["index"].items() if "impl" in item["inner"])

    def _reach(self, item: Item, path: str, ancestors: tuple[Item, ...]) -> None:
        self.paths[item].append(path)
        if item.kind == "module" and item not in ancestors:
            for name, member in self._exports(item, ()):
                self._reach(member, f"{path}::{name}", (*ancestors, item))

    def _exports(self, module: Item, importers: tuple[Item, ...]) -> list[tuple[str, Item]]:
        named, globbed = [], []
        for member in self.members(module, module.inner["items"]):
            if member.is_hidden or member.json["visibility"] != "public":
                continue
            if member.kind != "use":
                named.append((member.name, member))
            elif (target := self.resolve(member.crate, member.inner["id"])) is None:
                continue
            elif not member.inner["is_glob"]:
                named += [] if target.is_hidden else [(member.inner["name"], target)]
            elif target.kind == "module" and target not in importers:
                globbed += self._exports(target, (*importers, module))
        # A name that a module states shadows that of a glob. Values have names apart from types.
        taken = {(name, item.kind in VALUE_KINDS) for name, item in named}
        return named + [(name, item) for name, item in globbed if (name, item.kind in VALUE_KINDS) not in taken]


def document_workspace(checkout: Path, profile: str = "quick") -> Crates:
    """Documents the libraries. With clippy's flags, cargo reuses the dependencies that clippy checked."""
    command = ["cargo", "doc", "--quiet", "--profile", profile, "--locked", "--workspace", "--lib", "--no-deps"]
    folder = checkout / "target" / "doc"
    for stale in folder.glob("*.json"):
        stale.unlink()
    environment = os.environ | {"RUSTDOC": str(RUSTDOC), "CARGO_TARGET_DIR": str(checkout / "target")}
    subprocess.run(command, cwd=checkout, env=environment, check=True)
    paths = [path for path in sorted(folder.glob("[!.]*.json")) if path.stem != PYTHON_EXTENSION]
    return Crates(json.loads(path.read_bytes()) for path in paths)
