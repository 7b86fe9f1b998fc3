"""Reading a CSV beside pandas, at two sizes."""

from pathlib import Path

from harness import metakin, peer, write_table


def run(folder: Path) -> None:
    walls = []
    for rows in (100_000, 1_000_000):
        path = write_table(folder, rows, 50)
        ours = metakin("inspect", path, repeats=3)
        pandas = peer("import pandas", "pandas.read_csv(sys.argv[1])", path)
        print(f"{rows:,} × 50: {ours}; {ours.megabytes / (rows * 50 * 8e-6):.2f}× the numeric matrix")
        print(f"  pandas: {pandas}; {pandas.wall / ours.wall:.2f}× our time")
        walls.append(ours.wall)
    print(f"ten times the rows take {walls[1] / walls[0]:.1f}× the time")
