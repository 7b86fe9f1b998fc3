"""Small tables that are the same on every machine."""

import random
from pathlib import Path

N_KNOWN = 12


def write_table(path: Path, seed: int, n_rows: int = 60) -> Path:
    """Three numbers, a category and a constant, with two unequal classes that overlap in the column `label`."""
    draw = random.Random(seed).random
    lines = ["length,width,mass,colour,constant,label"]
    for row in range(n_rows):
        length, width, mass = 10 * draw(), draw(), 1000 * draw() ** (1 + seed % 3)
        signal = (length / 10, abs(2 * width - 1), (length / 10 + width) / 2)[seed % 3]
        label = "yes" if signal + 0.4 * draw() > 0.8 else "no"
        colour = ("red", "green", "blue")[int(3 * draw())]
        lines.append(f"{length:.3f},{width:.3f},{'' if row == 7 else f'{mass:.1f}'},{colour},1,{label}")
    path.write_text("\n".join(lines) + "\n")
    return path


def write_known_tables(folder: Path, count: int = N_KNOWN) -> Path:
    """A folder of tables to learn from, named known0, known1, …"""
    folder.mkdir()
    for index in range(count):
        write_table(folder / f"known{index}.csv", seed=100 + index, n_rows=40 + 2 * index)
    return folder


def write_other_results(folder: Path) -> None:
    """Someone else's `scores.csv` of the known tables, with one failure, and their `features.csv` and `split.csv`."""
    draw = random.Random(0).random
    files = {"scores": ["dataset,first,second"], "features": ["dataset,size,noise"], "split": ["dataset,fold"]}
    for index in range(N_KNOWN):
        files["scores"].append(f"known{index},{draw():.3f},{'' if index == 1 else f'{draw():.3f}'}")
        files["features"].append(f"known{index},{draw():.3f},{draw():.3f}")
        files["split"].append(f"known{index},{index % 3 + 1}")
    for name, lines in files.items():
        (folder / f"{name}.csv").write_text("\n".join(lines) + "\n")
