"""Suspect rows, colour in the terminal, and the HTML pages in a real browser."""

import os
import pty
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from command import METAKIN, PENGUINS, as_rows, refusal, run

SECTIONS = ["recommendation", "why", "hardness", "map", "suspects", "oddities", "complexity", "neighbours", "reading"]
OF_A_MODEL = [
    "summary",
    "scores",
    "curves",
    "thresholds",
    "errors",
    "importances",
    "dependence",
    "terms",
    "members",
    "alarms",
]
NAMES = ["<script>alert(1)</script>", "a & b", "$10_k-$20", "שלום עולם"]
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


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


needs_chromium = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium")


def write_table(folder, rows, classes):
    """A table with hostile names; without classes, a regression. Returns its labels."""
    codes = np.arange(rows) % (classes or rows)
    labels = (
        np.array(["</svg><img src=x>", "مرحبا", *map("c{}".format, range(classes - 2))])[codes]
        if classes
        else codes / 7
    )
    x = np.random.default_rng(0).normal(size=(rows, 4)) + codes[:, None]
    pd.DataFrame(x, columns=NAMES).assign(label=labels).to_csv(folder / "table.csv", index=False)
    return labels


def open_on_a_phone(path):
    """The ids of a page's sections and its text, once it has proved silent, self-contained and narrow enough."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        page, complaints, requests = playwright.chromium.launch(executable_path=CHROMIUM, args=quiet).new_page(), [], []
        for event in ["console", "pageerror", "dialog"]:
            page.on(event, lambda complaint: complaints.append(complaint))
        page.on("request", lambda request: requests.append(request.url))
        page.set_viewport_size({"width": 380, "height": 800})
        page.goto(path.as_uri())
        assert (complaints, requests) == ([], [path.as_uri()])
        assert page.evaluate("document.documentElement.scrollWidth") <= 380
        return [section.get_attribute("id") for section in page.query_selector_all("section")], page.inner_text("body")


@needs_chromium
@pytest.mark.parametrize(("rows", "classes"), [(60, 2), (3000, 100)])
def test_the_page_in_a_browser(rows, classes, tmp_path):
    labels = write_table(tmp_path, rows, classes)
    path = tmp_path / "page.html"
    run("report", tmp_path / "table.csv", "--output", path, "--race")
    assert path.stat().st_size < 2_000_000

    sections, text = open_on_a_phone(path)
    assert sections == SECTIONS and all(own in text for own in [*NAMES, *labels[:2], "measured"])


@needs_chromium
@pytest.mark.parametrize(("rows", "classes"), [(60, 2), (3000, 30), (200_000, 2), (500, 0)])
def test_the_page_of_a_model_in_a_browser(rows, classes, tmp_path):
    labels, path = write_table(tmp_path, rows, classes), tmp_path / "page.html"
    learner = "lda" if classes else "ridge"
    run("fit", tmp_path / "table.csv", "--output", tmp_path / "model", "--learner", learner, "--effort", "quick")
    run("explain", tmp_path / "model", tmp_path / "table.csv", "--output", path)
    assert path.stat().st_size < 300_000 and "NaN" not in path.read_text()
    sections, text = open_on_a_phone(path)
    assert sections == [section for section in OF_A_MODEL if classes or section != "thresholds"]
    assert all(own in text for own in [*NAMES, *labels[: 2 if classes == 2 else 0], "was fitted on", learner])


def test_the_page_lists_duplicate_and_outlying_rows_and_rounds_its_numbers(tmp_path):
    frame = pd.read_csv(PENGUINS[0]).assign(ratio=lambda own: own.bill_length_mm / own.bill_depth_mm)
    frame.loc[5, "body_mass_g"] = 365_000
    pd.concat([frame, frame[:1], frame[:1].assign(species="Gentoo")]).to_csv(tmp_path / "table.csv", index=False)
    run("report", tmp_path / "table.csv", "--target", "species", "--output", tmp_path / "page.html")
    text = " ".join(re.sub("<[^>]*>", " ", (tmp_path / "page.html").read_text()).split())
    assert "3 line 2, line 346, line 347 Adelie, Gentoo (they disagree)" in text
    assert "of its column: 1." in text and "line 7 body_mass_g 365000" in text
    assert not re.search(r"\.\d{7}", text)
