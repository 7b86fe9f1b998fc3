"""Records a release's interface in compatibility/released: `python -m compatibility.record CHECKOUT`."""

import argparse
import subprocess
import tempfile
from pathlib import Path

from . import flags, listing, outputs
from .program import RELEASED, ROOT, Program
from .tables import write_known_tables, write_other_results


def record_knowledge_base(program: Program) -> None:
    """Writes a knowledge base of the release's format, unless there is one: it holds timings, so each run differs."""
    path = RELEASED / f"format-{program.json('knowledge', 'list')['format']}.sqlite"
    if path.exists():
        return
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_other_results(folder)
        learn = ["learn", write_known_tables(folder / "known"), "--portfolio=standard,paper"]
        program.text(*learn, "--folds=3", "--repeats=2", "--knowledge", path)
        program.text("knowledge", "import", "scores.csv", "--features=features.csv", "--knowledge", path, folder=folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="a git checkout of the release, which is built if need be")
    checkout = parser.parse_args().checkout.resolve()
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=checkout, text=True)
    subprocess.run(["scripts/build"], cwd=checkout, check=True)
    program, python = Program(checkout), checkout / ".venv" / "bin" / "python"
    names = subprocess.check_output([python, "-m", "compatibility.python_names"], cwd=ROOT, text=True)
    listing.write("python.txt", names.splitlines())
    if not (stored := RELEASED / f"stored-{commit[:7]}").exists():
        subprocess.run([python, "-m", "compatibility.stored", stored], cwd=ROOT, check=True)
    listing.write("flags.txt", flags.facts(program))
    listing.write("outputs.txt", outputs.facts(program))
    record_knowledge_base(program)
    (RELEASED / "commit").write_text(commit)


if __name__ == "__main__":
    main()
