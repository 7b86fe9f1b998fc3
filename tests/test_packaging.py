"""What a package index shows, and the notices that a wheel must carry."""

import re
import tomllib
from importlib.metadata import files

from scripts.notices import ROOT, crates


def test_the_package_carries_the_notice_of_every_crate_in_it():
    assert any(path.name == "LICENSE-THIRD-PARTY" for path in files("metakin"))
    listed = {line.partition(":")[0] for line in (ROOT / "LICENSE-THIRD-PARTY").read_text().splitlines()}
    assert len(crates()) > 50 and crates() <= listed, "run scripts/notices.py"


def test_the_description_on_a_package_index_has_no_relative_link_and_its_example_runs(capsys):
    text = (ROOT / tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["readme"]).read_text()
    assert not re.search(r"\]\((?!https://)", text)
    exec(re.search(r"```python\n(.*?)```", text, re.DOTALL)[1], {})
    assert float(capsys.readouterr().out.split()[0]) > 0.9
