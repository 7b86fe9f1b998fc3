"""`describe`: choosing meta-features, many files, and the reference page."""

import shutil
import subprocess
import sys

from command import PENGUINS, ROOT, as_json, as_rows, refusal, run
from scipy.stats import rankdata


def test_only_what_is_asked_for_is_given():
    found = as_json("describe", *PENGUINS, "--features", "n1,attr_ent,sd.max,beta.bin_3", "--timings")
    assert list(found["features"]) == ["n1", "attr_ent.mean", "attr_ent.sd", "sd.max", "beta.bin_3"]
    assert set(found["timings"]) == {"reading", "n1", "attr_ent", "sd", "beta.bin"}
    assert "did you mean 'complexity'" in refusal("describe", *PENGUINS, "--groups", "complexty")
    assert "did you mean 'attr_ent'" in refusal("describe", *PENGUINS, "--features", "atr_ent")


def test_raw_values_follow_the_encoded_columns():
    found = as_json("describe", *PENGUINS, "--features", "max", "--raw", "--scale", "none")
    greatest = dict(zip(found["encoded_columns"], found["features"].values(), strict=True))
    assert (greatest["body_mass_g"], greatest["island=Dream"], greatest["sex=(missing)"]) == (6300, 1, 1)


def test_without_a_target_every_column_is_a_feature():
    found = as_json("describe", PENGUINS[0], "--no-target", "--groups", "all", "--features", "n1")
    assert found["features"]["nr_attr"] == 8
    assert "class_ent" not in found["features"]
    assert found["undefined"]["n1"] == "it needs a target"


def test_many_files_give_a_row_each_and_a_bad_one_is_skipped(tmp_path):
    files = [shutil.copy(PENGUINS[0], tmp_path / name) for name in ["b.csv", "a.csv"]]
    flags = ["--target", "species", "--features", "nr_inst"]
    assert [row["dataset"] for row in as_rows("describe", *files, *flags)] == ["b", "a"]
    done = run("describe", files[0], tmp_path / "absent.csv", *flags, "--format", "csv", status=1)
    assert done.stdout.splitlines() == ["dataset,nr_inst", "b,344.0"]
    assert "absent.csv" in done.stderr


def test_relative_landmarkers_are_ranks():
    found = as_json("describe", *PENGUINS, "--groups", "landmarking,relative", "--summaries", "mean")["features"]
    values = list(found.values())
    assert values[7:] == list(rankdata([round(value, 12) for value in values[:7]]))


def test_the_reference_page_is_that_of_the_catalogue():
    page = subprocess.run(
        [sys.executable, ROOT / "scripts" / "catalogue.py"], capture_output=True, text=True, check=True
    )
    path = "docs/papers/catalogue.md"
    assert page.stdout == (ROOT / path).read_text(), f"run scripts/catalogue.py > {path}"


def test_a_raw_value_that_a_resample_lacks_does_not_fail_the_intervals():
    flags = [*PENGUINS, "--features"]
    last = list(as_json("describe", *flags, "leaves_branch", "--raw")["features"])[-1]
    assert list(as_json("describe", *flags, last, "--raw", "--bootstrap", 20)["features"]) == [last]


def test_a_meta_feature_that_needs_no_target_is_the_same_whatever_the_target_is():
    rows = [(row % 7 / 3, row % 5 / 2, row % 2) for row in range(40)]
    table = "a,b,y\n" + "".join(f"{a},{b},{y}\n" for a, b, y in rows)
    ways = [["--task=classification"], ["--task=regression"], ["--no-target", "--ignore=y"]]
    first, *others = (as_json("describe", "-", "--groups=concept", *way, input=table)["features"] for way in ways)
    for name in "wg_dist.mean", "cohesiveness.mean":
        assert first[name] > 0 and [other[name] for other in others] == [first[name]] * 2
