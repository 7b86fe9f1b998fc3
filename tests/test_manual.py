"""The manual's commands and snippets run, print what it shows, and its links lead somewhere."""

import os
import re
import subprocess
import sys

import pytest
from command import METAKIN, ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]

# Cargo would build everything again, so the built programs stand in for it. The test command is what runs this file.
STAND_INS = {"cargo run --release -p metakin-studies --": "metakin-studies", "cargo run --release --": "metakin"}
TEST_COMMAND = "scripts/test\n"

# Each command must print something, unless it writes predictions to a file. A form feed ends what it printed.
CHECKED = r"""
metakin() {
  printed=$(command metakin "$@")
  [[ -n $printed || $* == predict*--output* ]] || { echo "nothing was printed by: $*" >&2; exit 1; }
  printf '%s\n\f' "$printed"
}
"""


def blocks(text):
    """The language and the code of each fenced block."""
    return re.findall(r"(?ms)^```(\w*)\n(.*?)^```", text)


def run_blocks(text, folder):
    """All that a page's blocks print. Its Python runs last, as one program."""
    (folder / "examples").symlink_to(ROOT / "examples")
    script, program = ("".join(code for own, code in blocks(text) if own == language) for language in ("sh", "python"))
    for command, stand_in in STAND_INS.items():
        script = script.replace(command, stand_in)
    variables = os.environ | {"PATH": f"{METAKIN.parent}{os.pathsep}{os.environ['PATH']}"}
    printed = ""
    for command in (
        ["bash", "-euo", "pipefail", "-c", CHECKED + script.replace(TEST_COMMAND, "")],
        [sys.executable, "-c", program],
    ):
        done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stderr
        printed += done.stdout + done.stderr
    return printed


def shape(text):
    """The text without its digits, which vary with the processor, and its padding."""
    return re.sub(r"[\d\s█-▏]+", " ", text).strip()


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page.read_text())], ids=lambda page: page.relative_to(ROOT).as_posix()
)
def test_the_examples_run_and_print_what_the_page_shows(page, tmp_path):
    text = page.read_text()
    # The one block of Rust is a test of `metakin-api`.
    assert {language for language, _ in blocks(text)} <= ({"rust"} if page.stem == "rust" else {"sh", "python", "text"})
    printed = shape(run_blocks(text, tmp_path))
    for line in "".join(code for language, code in blocks(text) if language == "text").splitlines():
        assert shape(line.partition("…")[0]) in printed


def test_the_readme_first_fits_a_model_and_then_tests(tmp_path):
    text = (ROOT / "README.md").read_text()
    first, second = blocks(text)[0][1].splitlines(keepends=True)
    assert first.startswith("cargo run --release -- fit ") and second == TEST_COMMAND
    printed = run_blocks(text.replace("species", "body_mass_g"), tmp_path).split("\f")
    assert "regression of 'body_mass_g'" in printed[0] and printed[1].startswith("row,prediction,low,high")


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", re.sub(r"(?ms)^```.*?^```", "", page.read_text()))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each of a page's links within the project."""
    found = re.findall(r"\]\((?!https://)([^)#]*)#?([^)]*)\)", page.read_text())
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def test_every_link_leads_somewhere_and_every_page_is_linked():
    found = [(page, *link) for page in [*PAGES, ROOT / "CHANGELOG.md"] for link in links(page)]
    assert [link for link in found if not link[1].exists() or (link[2] and link[2] not in anchors(link[1]))] == []
    assert set(PAGES) <= {target for page, target, _ in found if target != page}
