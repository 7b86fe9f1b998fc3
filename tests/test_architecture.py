"""Imports point one way: down the layers of `core`, and never in a circle among the modules of one folder."""

import ast
import graphlib
import re
from collections import defaultdict
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
LAYERS = "base numeric data measures predictors learners validation diagnostics meta model".split()  # noqa: SIM905


def flatten(tree):
    """The paths of a `use` tree such as ``a::{b, c::{d, e}}``."""
    while group := re.search(r"([\w:]*)\{([^{}]*)\}", tree):
        members = (group[1] + member.strip() for member in group[2].split(",") if member.strip())
        tree = tree.replace(group[0], ",".join(members), 1)
    return [tuple(path.split(" as ")[0].strip().removesuffix("::self").split("::")) for path in tree.split(",")]


class Crate:
    """The modules under a source folder, by their paths, without their comments and tests."""

    def __init__(self, source):
        self.code = {}
        for file in source.rglob("*.rs"):
            parts = file.relative_to(source).with_suffix("").parts
            text = re.sub(r"//.*", "", file.read_text("utf-8")).split("#[cfg(test)]\nmod tests {")[0]
            if parts[-1] != "tests":
                module = parts[:-1] if parts[-1] in ("mod", "lib", "main") else parts
                self.code[module] = self.code.get(module, "") + text

    def paths(self, module):
        """Each path within the crate that a module names, from the crate's root."""
        text = self.code[module]
        uses = [path for tree in re.findall(r"\buse ([^;]+);", text) for path in flatten(tree)]
        inline = re.findall(r"(?<![$\w:])(?:crate|super)(?:::\w+)+", re.sub(r"\buse [^;]+;", "", text))
        for path in uses + [tuple(path.split("::")) for path in inline]:
            if path[0] == "crate":
                yield path[1:]
            elif path[0] == "super":
                yield module[: -path.count("super")] + path[path.count("super") :]
            elif (*module, path[0]) in self.code:
                yield module + path

    def home(self, path):
        """The module that defines an item, following re-exports."""
        module = next(path[:length] for length in range(len(path), -1, -1) if path[:length] in self.code)
        name = path[len(module) : len(module) + 1]
        if name and re.search(rf"\b(const|struct|enum|trait|type) {name[0]}\b", self.code[module]):
            return module
        origin = next((other for other in self.paths(module) if name and other[-1:] == name and other != path), None)
        return self.home(origin) if origin and path[: len(origin)] != origin else module

    def circle(self):
        """Modules of one folder that import each other, if any do. A module may use what its parent defines."""
        graph = defaultdict(set)
        for module in self.code:
            for other in map(self.home, self.paths(module)):
                depth = next((index for index, (a, b) in enumerate(zip(module, other, strict=False)) if a != b), None)
                if depth is not None:
                    graph["::".join(module[: depth + 1])].add("::".join(other[: depth + 1]))
        return circle_of(graph)

    def upward_imports(self):
        """What a layer imports from a later one, or by a short path that hides the layer."""
        return [
            ("::".join(module), "::".join(path))
            for module in self.code
            if module and module[0] in LAYERS
            for path in self.paths(module)
            if path[0] not in [*LAYERS[: LAYERS.index(module[0]) + 1], "named"]
        ]


def circle_of(graph):
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return sorted(set(error.args[1]))
    return None


def test_core_is_its_layers_and_none_imports_a_later_one():
    core = Crate(ROOT / "crates/core/src")
    assert {module[0] for module in core.code if module} == set(LAYERS)
    assert core.upward_imports() == []


@pytest.mark.parametrize("source", sorted(ROOT.glob("crates/*/src")), ids=lambda source: source.parent.name)
def test_no_crate_has_an_import_circle(source):
    assert Crate(source).circle() is None


def test_the_python_package_has_no_import_circle():
    """Imports within functions and for type checkers do not run at start, and do not count."""

    def imports(file):
        nodes = [node for node in ast.parse(file.read_text("utf-8")).body if isinstance(node, ast.ImportFrom)]
        return {node.module or alias.name for node in nodes if node.level for alias in node.names}

    assert circle_of({file.stem: imports(file) for file in ROOT.glob("python/metakin/*.py")}) is None


def test_the_checks_find_planted_faults(tmp_path):
    files = {
        "lib.rs": "mod base; mod data; pub use data::Table;",
        "base.rs": "use crate::{Table, data::{self, rows::Row}};",
        "data/mod.rs": "mod rows; mod table; pub use table::Table; pub use rows::Row;",
        "data/rows.rs": "use super::Table;",
        "data/table.rs": "fn first() -> super::Row {}",
    }
    (tmp_path / "data").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    crate = Crate(tmp_path)
    assert crate.upward_imports() == [("base", "Table"), ("base", "data"), ("base", "data::rows::Row")]
    assert crate.circle() == ["data::rows", "data::table"]
