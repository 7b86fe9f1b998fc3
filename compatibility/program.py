"""Runs the built command."""

import json
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
RELEASED = ROOT / "compatibility" / "released"


class Program:
    """The `metakin` command that was built in a checkout."""

    def __init__(self, checkout: Path = ROOT) -> None:
        self.path = checkout.resolve() / "target" / "quick" / "metakin"

    def text(self, *arguments: object, folder: Path | None = None) -> str:
        command = [str(self.path), *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=folder, timeout=600)
        if done.returncode != 0:
            raise RuntimeError(f"`metakin {' '.join(command[1:])}` exited with {done.returncode}: {done.stderr}")
        return done.stdout

    def json(self, *arguments: object, folder: Path | None = None) -> Any:
        return json.loads(self.text(*arguments, "--format=json", folder=folder))
