"""Reading a CSV beside pandas and polars, at two sizes. Each may use every core."""

from pathlib import Path

from harness import metakin, peer, show, write_table


def run(folder: Path) -> None:
    walls = []
    for rows in (100_000, 1_000_000):
        path = write_table(folder, rows, 50)
        ours = metakin("inspect", path, repeats=3)
        peers = {
            name: peer(f"import {name}", f"{name}.read_csv(sys.argv[1])", path, repeats=3)
            for name in ("pandas", "polars")
        }
        show(f"{rows:,} × 50, a matrix of {rows * 50 * 8e-6:.0f} MB", ours, peers, clock="wall")
        walls.append(ours.wall)
    print(f"ten times the rows take {walls[1] / walls[0]:.1f}× the time")
