"""Meta-features beside pymfe, and on tall and wide tables."""

from pathlib import Path

from harness import metakin, peer, write_table

READ = """
import pandas as pd
from pymfe.mfe import MFE
table = pd.read_csv(sys.argv[1])
y, x = table.pop("class").to_numpy(), table.to_numpy()
"""


def run(folder: Path) -> None:
    path = write_table(folder, 5000, 20)
    for group in ("complexity", "default"):
        ours = metakin("describe", path, "--groups", group, "--scale", "none", "--threads", 1, repeats=3)
        pymfe = peer(READ, f"MFE(groups='{group}', random_state=0).fit(x, y).extract()", path)
        print(f"{group}, 5,000 × 20, reading included: {ours}")
        print(f"  pymfe, imports and reading left out: {pymfe}")
        print(f"  {pymfe.cpu / ours.cpu:.0f}× our CPU time, {pymfe.megabytes / ours.megabytes:.0f}× our memory")
    for rows, columns in ((1_000_000, 50), (500, 5000)):
        print(
            f"all, {rows:,} × {columns:,}: {metakin('describe', write_table(folder, rows, columns), '--groups', 'all')}"
        )
