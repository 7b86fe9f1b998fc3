"""Runs the named benchmarks, or all. Run it on an idle machine."""

import importlib
import sys
import tempfile
from pathlib import Path

NAMES = ["beta", "reading", "meta_features", "similar", "selection", "originals", "own_portfolio", "suspects"]

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(NAMES):
        sys.exit(f"no benchmark is named {', '.join(unknown)}; choose from {', '.join(NAMES)}")
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or NAMES:
            print(f"\n## {name}", flush=True)
            importlib.import_module(name).run(Path(folder))
