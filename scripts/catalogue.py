"""Prints docs/papers/catalogue.md from the catalogue of the built command."""

import itertools
import json
import subprocess
from pathlib import Path

INTRODUCTION = """\
# Catalogue of meta-features

`scripts/catalogue.py` writes this page from `metakin describe --list`.
[meta-features.md](meta-features.md) has the conventions. An id marked * has many values, which `--summaries` turns
into outputs such as `sd.mean`. One marked † needs no target."""


def bound(value: float | None, infinite: str) -> str:
    return infinite if value is None else f"{value:g}"


def main() -> None:
    command = Path(__file__).resolve().parent.parent / "target" / "quick" / "metakin"
    entries = json.loads(subprocess.check_output([command, "describe", "--list", "--format", "json"]))["features"]
    print(INTRODUCTION)
    for group, members in itertools.groupby(entries, key=lambda entry: entry["group"]):
        print(f"\n## {group}")
        for source, cited in itertools.groupby(members, key=lambda entry: entry["source"]):
            print(f"\nSource: {source}.\n\n| Id | Meaning | Range | Cost |\n|---|---|---|---|")
            for entry in cited:
                marks = "\\*" * entry["summarised"] + "†" * (not entry["needs_target"])
                span = f"{bound(entry['min'], '−∞')} to {bound(entry['max'], '∞')}"
                print(f"| `{entry['id']}`{marks} | {entry['meaning']} | {span} | {entry['cost']} |")


if __name__ == "__main__":
    main()
