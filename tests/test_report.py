"""Suspect rows, colour in the terminal, and the HTML report in a real browser."""

import os
import pty
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from command import METAKIN, PENGUINS, as_rows, refusal, run

SECTIONS = ["recommendation", "why", "hardness", "map", "suspects", "complexity", "neighbours", "reading"]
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


@pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium")
@pytest.mark.parametrize(("rows", "classes"), [(60, 2), (3000, 100)])
def test_the_page_in_a_browser(rows, classes, tmp_path):
    from playwright.sync_api import sync_playwright

    names = ["<script>alert(1)</script>", "a & b", "$10_k-$20", "שלום עולם"]
    labels = np.array(["</svg><img src=x>", "مرحبا", *map("c{}".format, range(classes - 2))])[np.arange(rows) % classes]
    x = np.random.default_rng(0).normal(size=(rows, 4)) + (np.arange(rows) % classes)[:, None]
    pd.DataFrame(x, columns=names).assign(label=labels).to_csv(tmp_path / "table.csv", index=False)
    path = tmp_path / "page.html"
    run("report", tmp_path / "table.csv", "--output", path, "--race")
    assert path.stat().st_size < 2_000_000

    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        page, complaints, requests = (
            playwright.chromium.launch(executable_path=CHROMIUM, args=quiet).new_page(),
            [],
            [],
        )
        for event in ["console", "pageerror", "dialog"]:
            page.on(event, lambda complaint: complaints.append(complaint))
        page.on("request", lambda request: requests.append(request.url))
        page.set_viewport_size({"width": 380, "height": 800})
        page.goto(path.as_uri())
        assert (complaints, requests) == ([], [path.as_uri()])
        assert [section.get_attribute("id") for section in page.query_selector_all("section")] == SECTIONS
        assert all(text in page.inner_text("body") for text in [*names, *labels[:2], "measured"])
        assert page.evaluate("document.documentElement.scrollWidth") <= 380
