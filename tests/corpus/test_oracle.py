"""Meta-features agree with ECoL 0.2.0 and pymfe 0.4.4 wherever those are sound."""

import csv
import functools
import math

import pytest
from command import as_json
from corpus import SHARED

TIE_FREE = ["wine", "breast_cancer", "synth_binary", "synth_multi"]
each_dataset = pytest.mark.parametrize("name", [*TIE_FREE, "iris", "digits400"])


@functools.cache
def ours(name):
    # The peers keep constant columns.
    path = SHARED / "oracle" / "data" / f"{name}.csv"
    every_column = path.read_text().split("\n", 1)[0].removesuffix(",class")
    flags = ["--groups", "all", "--scale", "none", "--summaries", "mean,sd,min,max", "--keep", every_column]
    return as_json("describe", path, *flags)["features"]


def oracle(package, name):
    with (SHARED / "oracle" / f"{package}.csv").open() as file:
        return {row["measure"]: row for row in csv.DictReader(file) if row["dataset"] == name}


@each_dataset
def test_complexity_agrees_with_its_oracles(name):
    ecol = {measure.lower(): float(row["value"]) for measure, row in oracle("ecol", name).items()}
    pymfe = {measure: float(row["value"]) for measure, row in oracle("pymfe", name).items()}
    due = ecol | {"cls_coef": ecol["clscoef"], "f1v": pymfe["f1v.mean"], "hubs": pymfe["hubs.mean"]}
    tolerances = dict.fromkeys(["f3", "f4", "n1", "n3", "t1", "lsc", "t2", "t3", "t4", "c1", "c2"], 1e-12)
    tolerances |= {"density": 1e-12, "cls_coef": 1e-12, "f1": 1e-9, "f1v": 1e-8, "n2": 1e-9, "hubs": 1e-6}
    tolerances |= {"l1": 5e-4, "l2": 5e-3, "f2": 1e-9 * due["f2"]}
    if name not in TIE_FREE:
        two_rows = 2 / ours(name)["nr_inst"]
        tolerances |= {
            "n1": two_rows,
            "n3": two_rows,
            "t1": 0.03,
            "lsc": 5e-4,
            "density": 1e-3,
            "cls_coef": 1e-3,
        }
    if name == "iris":
        tolerances["hubs"] = 1e-3
    if name == "wine":
        # pymfe rounds the 15% up here. This is a separate implementation's value for rounding down.
        due["hubs"] = 0.787575
    assert {
        id: (ours(name)[id], due[id]) for id, most in tolerances.items() if abs(ours(name)[id] - due[id]) > most
    } == {}


# N4 and L3 from 40,000 synthetic rows, by a separate implementation.
SIMULATED = {
    "iris": (0.0076, 0.0047),
    "wine": (0.0023, 0.0),
    "breast_cancer": (0.0059, 0.0046),
    "digits400": (0.0003, 0.0),
    "synth_binary": (0.1578, 0.2013),
    "synth_multi": (0.0476, 0.0540),
}


@each_dataset
def test_the_random_measures_lie_near_their_expectations(name):
    rows = ours(name)["nr_inst"]
    for id, p in zip(["n4", "l3"], SIMULATED[name], strict=True):
        assert abs(ours(name)[id] - p) <= 3 * math.sqrt(p * (1 - p) / rows) + 1 / rows, id


COMPLEXITY = {
    "f1",
    "f1v",
    "f2",
    "f3",
    "f4",
    "n1",
    "n2",
    "n3",
    "n4",
    "t1",
    "lsc",
    "l1",
    "l2",
    "l3",
    "t2",
    "t3",
    "t4",
    "c1",
    "c2",
    "density",
    "cls_coef",
    "hubs",
}
# These hang on which of equally good columns a tree takes, or on a random column.
CHANCE = {"random_node", "worst_node", "elite_nn", "nodes_repeated", "var_importance"}
# pymfe adds 1e-8 to each cell of a table, and finds canonical correlations by iteration.
LOOSE = {"joint_ent", "mut_inf", "eq_num_attr", "ns_ratio", "attr_conc", "class_conc"}
LOOSE |= {"can_cor", "p_trace", "w_lambda", "lh_trace", "roy_root"}
# Where docs/papers/meta-features.md says that the definitions differ.
BINNED = {"attr_ent", "joint_ent", "mut_inf", "eq_num_attr", "ns_ratio", "attr_conc", "class_conc"}
BINNED |= {"one_itemset", "two_itemset"}
DIFFERENT = {"digits400": BINNED | {"nr_norm", "roy_root"}, "synth_multi": BINNED}


@each_dataset
def test_the_other_groups_agree_with_pymfe(name):
    wrong, compared = {}, 0
    for id, row in oracle("pymfe", name).items():
        base, due = id.split(".")[0], float(row["value"])
        if base in COMPLEXITY:
            continue
        assert id in ours(name)
        skipped = CHANCE | DIFFERENT.get(name, set()) | (set() if name == "iris" else {"sd_ratio"})
        if base in skipped or id.endswith(".relative") or row["deterministic"] == "false" or math.isnan(due):
            continue
        compared += 1
        tolerance = {"rel": 1e-4, "abs": 1e-5} if base in LOOSE else {"rel": 1e-9, "abs": 1e-10}
        if ours(name)[id] != pytest.approx(due, **tolerance):
            wrong[id] = (ours(name)[id], due)
    assert not wrong, str(wrong)
    assert compared > 100


@pytest.mark.parametrize("name", TIE_FREE)
def test_landmarkers_in_file_order_agree_with_pymfe(name):
    for id in ["linear_discr.mean", "naive_bayes.mean", "naive_bayes.sd", "one_nn.mean"]:
        assert ours(name)[id] == pytest.approx(float(oracle("pymfe", name)[id]["value"]), abs=1e-12), id
