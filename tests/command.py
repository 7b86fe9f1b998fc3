"""Runs the built command as a user would."""

import csv
import io
import json
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
METAKIN = ROOT / "target" / "quick" / "metakin"
PENGUINS = [ROOT / "examples" / "penguins.csv", "--target", "species"]


def run(*arguments, status=0, **options):
    done = subprocess.run([METAKIN, *map(str, arguments)], capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == status, done.stderr
    assert "panicked" not in done.stderr
    return done


def as_json(*arguments, **options):
    return json.loads(run(*arguments, "--format", "json", **options).stdout)


def as_rows(*arguments, **options):
    return list(csv.DictReader(io.StringIO(run(*arguments, "--format", "csv", **options).stdout)))


def refusal(*arguments, **options):
    """The one line with which the command refuses."""
    done = run(*arguments, "--quiet", status=1, **options)
    assert done.stdout == ""
    (line,) = done.stderr.splitlines()
    assert line.startswith("error: ")
    return line
