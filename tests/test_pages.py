"""The report and the model's page in a real browser: on a phone, in the dark and in print."""

import io
import os
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from command import ROOT, as_json, as_rows, run
from playwright.sync_api import sync_playwright
from pypdf import PdfReader

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
CHECKS = Path(__file__).with_name("page_checks.js").read_text()
OF_A_TABLE = ["recommendation", "why", "hardness", "map", "suspects", "oddities", "complexity", "neighbours", "reading"]
OF_A_MODEL = ["summary", "scores", "thresholds", "errors", "importances", "contributions", "dependence", "curves"]
NAMES = ["<script>alert(1)</script>", "a & b", "$10_k-$20", "שלום עולם"]
TARGET, KINDS = "outcome_after_twelve_months", ["two classes", "three classes", "a number"]
CLASSES = ["cancelled_the_subscription", "stayed", "moved_to_a_cheaper_plan"]

pytestmark = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)


@pytest.fixture
def open_page(browser):
    """Opens a page, once it has proved silent and self-contained."""
    context = browser.new_context()
    context.add_init_script(CHECKS + "Object.assign(window, { overflows, faintParts })")

    def opened(path, width=1100, height=800):
        page, complaints, requests = context.new_page(), [], []
        for event in ["console", "pageerror", "dialog"]:
            page.on(event, lambda complaint: complaints.append(complaint))
        page.on("request", lambda request: requests.append(request.url))
        page.set_viewport_size({"width": width, "height": height})
        page.goto(path.as_uri())
        assert (complaints, requests) == ([], [path.as_uri()])
        return page

    yield opened
    context.close()


def customers(kind, rows, seed):
    """A table with long names, large numbers, a unit, dates, and a level that matters much and one that hardly does."""
    rng = np.random.default_rng(seed)
    x, plan = rng.normal(size=(rows, 3)), rng.choice(["basic", "premium_with_extended_warranty", "family"], rows)
    region = rng.choice(["Nordrhein-Westfalen", "Mecklenburg-Vorpommern", "Bayern"], rows)
    signal = x @ [2, 1, 1] + 2 * (plan == "basic") + 0.7 * (region == "Bayern") + rng.normal(size=rows)
    targets = [
        np.where(signal > 2, *CLASSES[:2]),
        np.array(CLASSES)[np.digitize(signal, [-1, 1])],
        [f"{own:.2f} EUR" for own in 1_250_000 + 80_000 * signal],
    ]
    cells = {
        "total_amount_charged_in_the_last_quarter": (2_000_000 + 300_000 * x[:, 0]).round(2),
        "weight": [f"{own:.1f} kg" for own in 70 + 9 * x[:, 1]],
        "signed_up": pd.Timestamp("2021-01-01") + pd.to_timedelta((200 * x[:, 2]).round(), "D"),
        "subscription_plan": plan,
        "region": region,
    }
    return pd.DataFrame(cells | {TARGET: targets[KINDS.index(kind)]})


@pytest.fixture(scope="module", params=KINDS)
def folder(request, tmp_path_factory):
    """A folder with a table's report, and the pages of a blend and of a readable model."""
    folder, known = tmp_path_factory.mktemp("pages"), customers(request.param, 600, 0)
    known.loc[3, known.columns[0]] *= 100
    pd.concat([known, known[:2]]).to_csv(folder / "known.csv", index=False)
    customers(request.param, 12_000, 1).to_csv(folder / "new.csv", index=False)
    table = [folder / "known.csv", "--target", TARGET, "--independent-rows"]
    run("report", *table, "--output", folder / "report.html")
    cost = ["--miss-cost", 25] if request.param == "two classes" else []
    for name, flags in ("blend", ["--effort", "quick"]), ("readable", ["--learner", "additive"]):
        run("fit", *table, *flags, "--output", folder / name)
        page = ["--max-rows", 500, "--output", folder / f"{name}.html"]
        run("explain", folder / name, folder / "new.csv", "--by", "region", *cost, *page)
    return folder


EACH_PAGE = pytest.mark.parametrize("name", ["report.html", "blend.html", "readable.html"])


@EACH_PAGE
def test_nothing_is_cut_off(folder, name, open_page):
    for width in 360, 390, 760, 1100:
        assert open_page(folder / name, width).evaluate("overflows()") == [], width


@EACH_PAGE
def test_nothing_is_faint_in_light_in_dark_or_in_print(folder, name, open_page):
    page = open_page(folder / name)
    for media, scheme in ("screen", "light"), ("screen", "dark"), ("print", "dark"):
        page.emulate_media(media=media, color_scheme=scheme)
        assert page.evaluate(f"faintParts({int(media == 'screen')})") == [], (media, scheme)


def parted_headings(page, **paper):
    """The headings that are missing in print, or end a sheet with no more than their introduction."""
    headings = page.locator("h2, h3, header > p:last-child")
    # A mark at the end of each tells it from the same words elsewhere.
    headings.evaluate_all("all => all.forEach((own, index) => own.append(` [[${index}]]`))")
    sheets = ["".join(own.extract_text().split()) for own in PdfReader(io.BytesIO(page.pdf(**paper))).pages]
    headings.evaluate_all("all => all.forEach(own => own.lastChild.remove())")
    marked = [(f"[[{index}]]", words) for index, words in enumerate(headings.all_inner_texts())]
    return [words for mark, words in marked if not any(mark in own and not own.endswith(mark) for own in sheets)]


@EACH_PAGE
def test_in_print_each_heading_stays_with_its_content(folder, name, open_page):
    page = open_page(folder / name, 720)
    page.emulate_media(media="print", color_scheme="dark")
    assert page.evaluate("overflows()") == []
    for paper in "A4", "Letter":
        assert parted_headings(page, format=paper, margin=dict.fromkeys(["top", "bottom"], "1cm")) == []


def test_the_checks_fail_on_a_spoilt_page(folder, open_page):
    page = open_page(folder / "blend.html", 360)
    page.add_style_tag(content="h1 bdi { white-space: nowrap } circle { opacity: .2 } h2 { color: #bbb }")
    assert f"cut off: {TARGET}" in page.evaluate("overflows()")
    assert "Scores" in (faint := page.evaluate("faintParts(1)")) and any(own.startswith("circle") for own in faint)
    page.add_style_tag(content="#scores header { break-after: page !important }")
    assert [own[:10] for own in parted_headings(page)] == ["Each score"]


def test_every_plot_names_its_target_and_units_and_a_class_keeps_its_colour(folder, open_page):
    page, colours = open_page(folder / "blend.html"), {}
    for figure in page.locator(".charts figure").all():
        assert TARGET in figure.inner_text()
        assert any(unit in figure.text_content() for unit in ["EUR", "%", "logit", "log odds"])
    assert "weight (kg)" in page.inner_text("#dependence")
    for key in page.locator(".key:has(circle)").all():
        colour = key.locator("circle").evaluate("own => getComputedStyle(own).fill")
        colours.setdefault(key.inner_text().partition(" = ")[2], set()).add(colour)
    assert all(len(own) == 1 for own in colours.values()) and len(set.union(*colours.values())) == len(colours)


def test_panels_of_levels_share_a_scale(folder, open_page):
    found = as_json("explain", folder / "blend", folder / "new.csv", "--max-rows", 500)
    spans = {own["column"]: np.ptp(own["means"], axis=0).max() for own in found["dependence"]}
    widths = {}
    for panel in open_page(folder / "blend.html").locator("#dependence .levels").all():
        places = [float(own.get_attribute("cx")[:-1]) for own in panel.locator("td circle").all()]
        widths[panel.locator("h3").inner_text()] = np.ptp(places)
    ratio = spans["region"] / spans["subscription_plan"]
    assert widths["region"] / widths["subscription_plan"] == pytest.approx(ratio, abs=0.02) and ratio < 0.7


def smokers(folder, *flags):
    """The page of a model of the smokers, on the people who were kept aside."""
    known, new = (ROOT / "examples" / name for name in ("smokers.csv", "smokers-new.csv"))
    run("fit", known, "--target", "died", "--effort", "quick", "--output", folder / "model", *flags)
    run("explain", folder / "model", new, "--output", folder / "page.html")
    return folder / "page.html", [folder / "model", new]


def test_a_phones_first_screen_has_the_question_the_baseline_and_a_leak(tmp_path, open_page):
    page = open_page(smokers(tmp_path)[0], 360, 640)
    doubt = page.locator("#doubts li").first
    assert "'year_of_death'" in doubt.inner_text() and "leak" in doubt.inner_text()
    assert doubt.bounding_box()["y"] + doubt.bounding_box()["height"] < 640
    above = page.inner_text("body").partition(doubt.inner_text())[0]
    assert all(words in above for words in ["whether “died” is “no” or “yes”", "read the doubts", "80.4%"])


def test_the_verdict_follows_the_cost_where_a_miss_has_one(tmp_path, open_page):
    flags = ["--ignore", "year_of_death"]
    assert "clearly better" not in open_page(smokers(tmp_path, *flags)[0]).inner_text(".verdict")
    page = open_page(smokers(tmp_path, *flags, "--miss-cost", 4)[0])
    # 84 of the 429 died.
    assert "clearly better" in page.inner_text(".verdict") and "783 if none" in page.inner_text("#summary")


def test_a_few_right_rows_are_no_clear_verdict(tmp_path, open_page):
    path, (model, new) = smokers(tmp_path, "--ignore", "year_of_death")
    rows = pd.read_csv(new).assign(died=[row["prediction"] for row in as_rows("predict", model, new)])
    rows.groupby("died").head(4).to_csv(tmp_path / "few.csv", index=False)
    assert as_json("explain", model, tmp_path / "few.csv", "--output", path)["scores"]["accuracy"] == 1
    assert "too few rows" in open_page(path).inner_text(".verdict")


def test_the_command_on_the_page_finds_the_cases_that_its_row_says(tmp_path, open_page):
    path, arguments = smokers(tmp_path, "--ignore", "year_of_death")
    page = open_page(path)
    flags = shlex.split(page.inner_text("#thresholds pre"))[4:]
    flagged = np.array([row["prediction"] == "yes" for row in as_rows("predict", *arguments, *flags)])
    died = pd.read_csv(arguments[1]).died == "yes"
    rows = [own.split("\t") for own in page.locator("#thresholds tr").all_inner_texts()]
    (cells,) = (own for own in rows if own[0] == flags[1])
    found, false_alarms = (flagged & died).sum(), (flagged & ~died).sum()
    assert 0.8 <= found / 84 < 0.85
    assert cells[1:4] == [f"{found} ({found / 84:.1%})", str(84 - found), str(false_alarms)]


def test_a_grouped_table_has_both_estimates(tmp_path, open_page):
    rng, patients = np.random.default_rng(0), np.arange(600) % 100
    table = pd.DataFrame({"patient": [f"p{own}" for own in patients], "x": rng.normal(size=600)})
    table.assign(y=rng.choice(["a", "b"], 100)[patients]).to_csv(tmp_path / "table.csv", index=False)
    said = as_json("fit", tmp_path / "table.csv", "--effort", "quick", "--output", tmp_path / "model")
    run("explain", tmp_path / "model", tmp_path / "table.csv", "--output", tmp_path / "page.html")
    text = open_page(tmp_path / "page.html").inner_text("#summary")
    for own, rows in (said, "unseen groups"), (said["like_training_rows"], "rows like the training rows"):
        assert re.search(rf"{own['expected_score']:.1%} \([^)]*\) on {rows}", text)


def write_table(folder, rows, classes):
    """A table with hostile names; without classes, a regression. Returns its labels."""
    codes = np.arange(rows) % (classes or rows)
    names = ["</svg><img src=x>", "مرحبا", *map("c{}".format, range(classes - 2))]
    labels = np.array(names)[codes] if classes else codes / 7
    x = np.random.default_rng(0).normal(size=(rows, 4)) + codes[:, None]
    pd.DataFrame(x, columns=NAMES).assign(label=labels).to_csv(folder / "table.csv", index=False)
    return labels


def sections_and_text(page):
    assert page.evaluate("overflows()") == []
    return [own.get_attribute("id") for own in page.query_selector_all("section")], page.inner_text("body")


@pytest.mark.parametrize(("rows", "classes"), [(60, 2), (3000, 100)])
def test_a_report_with_hostile_names(rows, classes, tmp_path, open_page):
    labels, path = write_table(tmp_path, rows, classes), tmp_path / "page.html"
    run("report", tmp_path / "table.csv", "--output", path, "--race")
    assert path.stat().st_size < 2_000_000
    sections, text = sections_and_text(open_page(path, 360))
    assert sections == OF_A_TABLE and all(own in text for own in [*NAMES, *labels[:2], "measured"])


@pytest.mark.parametrize(("rows", "classes"), [(60, 2), (700, 7), (3000, 30), (200_000, 2), (500, 0)])
def test_a_models_page_with_hostile_names(rows, classes, tmp_path, open_page):
    labels, path = write_table(tmp_path, rows, classes), tmp_path / "page.html"
    learner = "lda" if classes else "ridge"
    run("fit", tmp_path / "table.csv", "--output", tmp_path / "model", "--learner", learner, "--effort", "quick")
    run("explain", tmp_path / "model", tmp_path / "table.csv", "--output", path)
    assert path.stat().st_size < 300_000 and "NaN" not in path.read_text()
    assert open_page(path, 760).evaluate("overflows()") == []
    sections, text = sections_and_text(open_page(path, 360))
    assert sections == [own for own in [*OF_A_MODEL, "terms", "members"] if classes or own != "thresholds"]
    assert all(own in text for own in [*NAMES, *labels[: 2 if classes == 2 else 0], "was fitted on", learner])
