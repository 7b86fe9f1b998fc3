"""Suspect rows, colour in the terminal, and what the report lists."""

import os
import pty
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
from command import METAKIN, PENGUINS, as_rows, refusal, run


def test_swapped_labels_are_the_most_suspect(tmp_path):
    frame, swapped = pd.read_csv(PENGUINS[0]), [10, 200, 300]
    truth = list(frame["species"][swapped])
    frame.loc[swapped, "species"] = ["Gentoo", "Chinstrap", "Gentoo"]
    frame.to_csv(tmp_path / "swapped.csv", index=False)
    arguments = ["hardness", tmp_path / "swapped.csv", "--target", "species", "--suspects"]
    rows = as_rows(*arguments, "--neighbourhood")
    assert sorted(np.argsort([-float(row["suspicion"]) for row in rows])[:3]) == swapped
    assert [(rows[row]["suggested"], rows[row]["kdn"]) for row in swapped] == [(label, "1.0") for label in truth]
    assert rows == as_rows(*arguments, "--neighbourhood", "--threads", 1)
    assert "line 202: Chinstrap" in run(*arguments).stdout


def test_colour_obeys_no_color_and_pipes():
    def on_a_terminal(**variables):
        ours, theirs = pty.openpty()
        subprocess.run(
            [METAKIN, "hardness", *PENGUINS, "--top", "1"],
            stdout=theirs,
            env={"TERM": "xterm", **variables},
            check=True,
        )
        printed = os.read(ours, 4096)
        os.close(ours)
        os.close(theirs)
        return printed

    assert b"\x1b[" in on_a_terminal()
    assert b"\x1b" not in on_a_terminal(NO_COLOR="1")
    assert "\x1b" not in run("hardness", *PENGUINS).stdout


def test_the_page_never_replaces_its_input_and_a_failure_leaves_none(tmp_path):
    table = shutil.copy(PENGUINS[0], tmp_path)
    assert "is an input" in refusal("report", table, "--output", table)
    refusal("report", table, "--target", "absent", "--output", tmp_path / "page.html")
    assert os.listdir(tmp_path) == ["penguins.csv"]


def test_the_page_lists_duplicate_and_outlying_rows_and_rounds_its_numbers(tmp_path):
    frame = pd.read_csv(PENGUINS[0]).assign(ratio=lambda own: own.bill_length_mm / own.bill_depth_mm)
    frame.loc[5, "body_mass_g"] = 365_000
    pd.concat([frame, frame[:1], frame[:1].assign(species="Gentoo")]).to_csv(tmp_path / "table.csv", index=False)
    run("report", tmp_path / "table.csv", "--target", "species", "--output", tmp_path / "page.html")
    text = " ".join(re.sub("<[^>]*>", " ", (tmp_path / "page.html").read_text()).split())
    assert "3 line 2, line 346, line 347 Adelie, Gentoo (they disagree)" in text
    assert "of its column: 1." in text and "line 7 body_mass_g 365000" in text
    assert not re.search(r"\.\d{7}", text)
