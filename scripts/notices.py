"""Writes LICENSE-THIRD-PARTY: the licences of the crates that the command and the extension module are built from."""

import json
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# The files of a crate that hold its terms start with one of these, in any letter case.
NAMES = ("license", "licence", "copying", "copyright", "notice", "unlicense")


def cargo(*arguments: str) -> str:
    return subprocess.run(
        ["cargo", *arguments, "--locked"], cwd=ROOT, check=True, capture_output=True, text=True
    ).stdout


def crates(*flags: str) -> set[str]:
    """The name and version of each crate of others in the extension module, which holds the command too."""
    tree = cargo("tree", "--package=metakin-python", "--edges=normal,no-proc-macro", "--prefix=none", *flags)
    return {" ".join(line.split()[:2]) for line in tree.splitlines() if not line.startswith("metakin")}


def main() -> None:
    wanted, listed, texts = crates("--target=all"), [], dict[str, tuple[str, list[str]]]()
    for package in json.loads(cargo("metadata", "--format-version=1"))["packages"]:
        if (name := f"{package['name']} v{package['version']}") not in wanted:
            continue
        listed.append(f"{name}: {package['license']}")
        # A crate may carry the sources of a C library, with its terms, in a folder of their own.
        folder = Path(package["manifest_path"]).parent
        for path in sorted([*folder.glob("*"), *folder.glob("*/*")]):
            if path.is_file() and path.name.lower().startswith(NAMES) and path.suffix != ".rs":
                text = path.read_text(errors="replace").strip()
                texts.setdefault(" ".join(text.split()), (text, []))[1].append(name)
    parts = ["metakin is built from these crates. Their notices follow, each after those that carry it.\n", *listed]
    parts += [
        f"\n{'=' * 80}\n{', '.join(dict.fromkeys(names))}\n{'=' * 80}\n\n{text}" for text, names in texts.values()
    ]
    (ROOT / "LICENSE-THIRD-PARTY").write_text("\n".join(parts) + "\n")


if __name__ == "__main__":
    main()
