"""Runs the named benchmarks, or all. Run it on an idle machine."""

import importlib
import os
import sys
import tempfile
from pathlib import Path

NAMES = [
    "beta",
    "reading",
    "meta_features",
    "learners",
    "boosting",
    "network",
    "tall",
    "wide",
    "encoders",
    "prediction",
    "explanation",
    "width",
    "similar",
    "selection",
    "cost",
    "originals",
    "own_portfolio",
    "suspects",
    "estimates",
    "structure",
    "quality",
    "arena",
    "searchers",
    "regression",
    "wrong_numbers",
    "losses",
    "additive",
    "contributions",
    "cluster",
]

# The variables that name public data, and the benchmarks that need it.
NEEDS = {
    "METAKIN_ARENA": {"arena"},
    "METAKIN_CORPUS": {"cost", "originals", "own_portfolio", "suspects", "quality", "searchers", "additive"},
    "METAKIN_SCORES": {"originals"},
    "METAKIN_LARGE": {"encoders", "estimates", "quality"},
    "METAKIN_REGRESSION": {"regression", "wrong_numbers", "losses", "additive"},
    "METAKIN_SEARCHERS": {"searchers"},
    "METAKIN_STRUCTURED": {"structure"},
    "METAKIN_TORCH": {"network"},
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(NAMES):
        sys.exit(f"no benchmark is named {', '.join(unknown)}; choose from {', '.join(NAMES)}")
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or NAMES:
            print(f"\n## {name}", flush=True)
            if unset := [variable for variable, names in NEEDS.items() if name in names and variable not in os.environ]:
                print(f"skipped: it needs {' and '.join(unset)}; see docs/benchmarks/speed.md")
            else:
                importlib.import_module(name).run(Path(folder))
