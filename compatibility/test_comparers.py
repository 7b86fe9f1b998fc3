"""The comparers report what breaks a user, and let the rest pass."""

import json
import subprocess

import pytest

from . import flags, listing, outputs, rust_api
from .rust_api.crates import RUSTDOC, Crates

RELEASE = """
pub mod table {
    pub struct Column { pub name: String, pub values: Values }
    pub enum Values { Numeric(Vec<f64>), Categorical { codes: Vec<u32> } }
    #[derive(Clone)] pub struct Task { rows: usize }
    impl Task { pub fn labels(&self, fold: usize) -> &[u32] { &[] } }
    pub fn first<T: Clone>(columns: &[Column], default: T) -> Option<Task> { None }
}
pub use table::Task;
pub const fn version() -> &'static str { "" }
#[non_exhaustive] pub struct Options { pub seed: u64 }
#[non_exhaustive] pub enum Measure { Accuracy, Balanced }
#[derive(Default)] pub struct Experience { pub name: String, #[doc(hidden)] pub tasks: Vec<u8> }
pub trait Learner { fn fit(&self); fn id(&self) -> u8 { 0 } }
impl Iterator for Options { type Item = u8; fn next(&mut self) -> Option<Self::Item> { None } }
#[doc(hidden)] pub fn secret() {}
pub mod internal { pub fn shared() {} }
"""

# The same interface and more, after everything has moved and some of it has a new name.
REORGANISED = """
#[doc(hidden)] pub mod data {
    pub struct Column { pub values: Cells, pub name: String }
    pub enum Cells { Numeric(Vec<f64>), Categorical { codes: Vec<u32> } }
    pub fn first<T>(all: &[Column], fallback: T) -> Option<crate::Job> where T: Clone { None }
}
mod tasks {
    #[derive(Clone, Debug)] pub struct Job { rows: usize, weights: Vec<f64> }
    impl Job { pub fn labels(&self, index: usize) -> &'_ [u32] { &[] } pub fn weights(&self) {} }
}
mod released {
    pub mod table {
        pub use crate::data::{Cells as Values, Column, first};
        pub use crate::tasks::Job as Task;
    }
    pub use self::table::Task;
    pub const fn version() -> &'static str { "" }
}
pub use released::*;
pub use {data::Cells, tasks::Job};
#[non_exhaustive] pub struct Options { pub seed: u64, pub threads: u8 }
#[non_exhaustive] pub enum Measure { Accuracy, Balanced, Auc }
#[derive(Default)] pub struct Experience { pub name: String, #[doc(hidden)] pub known: u8 }
pub trait Learner { fn fit(&self) {} fn id(&self) -> u8 { 0 } fn cost(&self) {} }
pub trait Selector { fn rank(&self); }
impl Iterator for Options { type Item = u8; fn next(&mut self) -> Option<u8> { None } }
"""

# What is replaced in the release, by what, and a part of the complaint.
BREAKS = {
    "a removed path": ("pub use table::Task;", "", "demo::Task is struct"),
    "a removed second path": ("pub mod table", "mod table", "demo::table::Task is demo::Task"),
    "a hidden item": ("pub const fn", "#[doc(hidden)] pub const fn", "demo::version is fn"),
    "a parameter's type": ("fold: usize", "fold: u32", "demo::Task::labels is fn(self: &demo::Task, usize)"),
    "a receiver": ("labels(&self", "labels(&mut self", "demo::Task::labels"),
    "a result's type": ('&\'static str { "" }', "String { String::new() }", "fn() -> &'static str"),
    "a lost const": ("pub const fn", "pub fn", "demo::version is const"),
    "a new bound": ("T: Clone", "T: Clone + Send", "demo::table::first"),
    "a field's type": ("pub seed: u64", "pub seed: u32", "demo::Options.seed is u64"),
    "a lost derive": ("#[derive(Clone)]", "", "demo::Task implements std::clone::Clone"),
    "a lost Send": ("rows: usize", "rows: std::rc::Rc<u8>", "demo::Task implements std::marker::Send"),
    "a lost Sync": ("rows: usize", "rows: std::cell::Cell<u8>", "demo::Task implements std::marker::Sync"),
    "an associated type": ("type Item = u8", "type Item = u16", "with Item = u8"),
    "a new field": ("pub values: Values", "pub values: Values, pub unit: u8", "the literal { name, values }"),
    "a private field": ("pub tasks: Vec<u8>", "pub tasks: Vec<u8>, cache: u8", "Experience has the literal { .. }"),
    "a variant's new field": ("codes: Vec<u32>", "codes: Vec<u32>, unit: u8", "Categorical has the literal"),
    "a new variant": ("Numeric(Vec<f64>),", "Numeric(Vec<f64>), Text,", "only the variants Categorical, Numeric"),
    "a renumbered variant": ("Accuracy, Balanced", "Accuracy, Auc, Balanced", "Balanced is variant 1"),
    "non_exhaustive": ("pub enum Values", "#[non_exhaustive] pub enum Values", "only the variants"),
    "a new required method": ("fn fit(&self);", "fn fit(&self); fn cost(&self);", "Learner::cost must be implemented"),
    "a lost default": ("-> u8 { 0 }", "-> u8;", "Learner::id must be implemented"),
    "a new supertrait": ("trait Learner", "trait Learner: Send", "demo::Learner is trait"),
}


def documented(source, folder):
    (folder / "demo.rs").write_text(source)
    subprocess.run([RUSTDOC, "demo.rs", "--edition=2024", "--out-dir=."], cwd=folder, check=True)
    return Crates([json.loads((folder / "demo.json").read_bytes())])


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    return rust_api.facts(documented(RELEASE, tmp_path_factory.mktemp("release")))


def test_moves_and_compatible_additions_pass(released, tmp_path):
    assert rust_api.breaks(released, documented(REORGANISED, tmp_path)) == []


@pytest.mark.parametrize("change", BREAKS)
def test_a_break_of_the_rust_api_is_reported(change, released, tmp_path):
    old, new, complaint = BREAKS[change]
    assert complaint in "\n".join(rust_api.breaks(released, documented(RELEASE.replace(old, new), tmp_path)))


HELP = """Usage: demo [OPTIONS] [FILES]...

Arguments:
  [FILES]...
          The tables; see
          --list

Options:
  -t, --target <COLUMN>
          The labels

      --augment[=<CODES>]
          More tasks

      --scale <SCALE>
          [default: minmax]
          [possible values: minmax,
          none]

      --format <FORMAT>
          Possible values:
          - text: For people
          - json

      --race
"""


def test_help_is_read_whole():
    assert sorted(fact.removeprefix("demo ") for fact in flags.of_help("demo", HELP)) == [
        "--augment may take a value",
        "--format allows json",
        "--format allows text",
        "--format takes a value",
        "--race takes no value",
        "--scale allows minmax",
        "--scale allows none",
        "--scale takes a value",
        "--target is also -t",
        "--target takes a value",
        "demo",
        "operand 1",
        "operand 1 may be repeated",
    ]


def test_output_may_grow_and_not_shrink():
    released = set(outputs.keys({"ranking": [{"measured": None}, {"measured": {"sd": 0}}], "undefined": {"n1": ""}}))
    grown = {"ranking": [{"measured": {"sd": 1, "low": 0}}], "undefined": {}, "task": "regression"}
    assert listing.lost(released, set(outputs.keys(grown))) == []
    shrunk = {"ranking": [{"measured": {}, "sd": 0}], "undefined": {}}
    assert listing.lost(released, set(outputs.keys(shrunk))) == ["no longer true: .ranking[].measured.sd"]
    assert outputs.columns('row,"a,b",seconds.n1\n1,2,3\n') == {"row", "a,b", "seconds.*"}
