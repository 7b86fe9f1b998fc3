"""β beside a tuned NumPy version, on two threads, and on a large table."""

from pathlib import Path

from harness import metakin, peer, write_table

READ = """
import numpy as np, pandas as pd
table = pd.read_csv(sys.argv[1])
y = table.pop("class").to_numpy()
x = ((table - table.min()) / (table.max() - table.min())).to_numpy().copy(order="C")
"""

# Distances by matrix product in cache-sized blocks, and a partition for the cut. It ignores ties.
NUMPY = """
squares, beta = np.einsum("ij,ij->i", x, x), np.empty(len(y))
for label in np.unique(y):
    own = y == label
    members = np.flatnonzero(own)
    for first in range(0, len(members), 16):
        block = members[first : first + 16]
        d = x[block] @ x.T
        d *= -2
        d += squares
        d += squares[block, None]
        np.sqrt(np.maximum(d, 0, out=d), out=d)
        near = d <= np.partition(d, len(members) - 1)[:, [len(members) - 1]]
        w = np.reciprocal(d + 1)
        beta[block] = (np.einsum("ij,ij->i", w, near & own) - 1) / (w.sum(1) - 1)
"""

PRODUCT = """
out = np.empty((512, len(x)), np.float32)
for first in range(0, len(x), 512):
    block = x[first : first + 512]
    np.matmul(block, x.T, out=out[: len(block)])
"""


def run(folder: Path) -> None:
    path = write_table(folder, 20_000, 32)
    ours = metakin("hardness", path, "--format", "csv", "--threads", 1, repeats=3)
    numpy, product = peer(READ, NUMPY, path), peer(READ + "x = x.astype(np.float32)", PRODUCT, path)
    print(f"20,000 × 32, one thread, reading included: {ours}")
    print(f"  NumPy, reading left out: {numpy}; {numpy.cpu / ours.cpu:.1f}× ours")
    print(f"  a bare f32 matrix product: {product}; ours is {ours.cpu / product.cpu:.1f}× that")
    path = write_table(folder, 200_000, 32)
    one, two = (metakin("hardness", path, "--format", "csv", "--threads", threads) for threads in (1, 2))
    print(f"200,000 × 32, one thread: {one}")
    print(f"  two threads: {two}; {one.wall / two.wall:.2f}× as fast")
