"""β beside a tuned NumPy version and a bare matrix product, and on two threads."""

from pathlib import Path

from harness import READ, metakin, peer, show, with_avx2, write_table

# The peers take one in `step` of their blocks of rows, which all cost the same.
SCALE = READ + "x, step = (x - x.min(0)) / np.ptp(x, axis=0), int(sys.argv[2])\n"

# On some processors NumPy's partition is far slower with AVX-512, so it runs both ways and the faster counts.
NO_AVX512 = {
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512F AVX512CD AVX512_SKX AVX512_CLX AVX512_CNL AVX512_ICL AVX512_SPR"
}

# Distances by matrix product in cache-sized blocks, and a partition for the cut. It ignores ties.
NUMPY = """
squares, beta = np.einsum("ij,ij->i", x, x), np.empty(len(y))
for label in np.unique(y):
    own = y == label
    members = np.flatnonzero(own)
    for first in range(0, len(members), 16 * step):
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
out = np.empty((500, len(x)), np.float32)
for first in range(0, len(x), 500 * step):
    block = x[first : first + 500]
    np.matmul(block, x.T, out=out[: len(block)])
"""


def run(folder: Path) -> None:
    for rows, step, repeats in ((20_000, 1, 3), (200_000, 25, 1)):
        path = write_table(folder, rows, 32)
        command = ["hardness", path, "--format", "csv", "--threads"]
        one, two = (metakin(*command, threads, repeats=repeats) for threads in (1, 2))
        numpy = [peer(SCALE, NUMPY, path, step, repeats=repeats, variables=own) for own in (None, NO_AVX512)]
        narrow = SCALE + "x = x.astype(np.float32)"
        product = [
            peer(narrow, PRODUCT, path, step, repeats=repeats, variables={"OPENBLAS_NUM_THREADS": threads})
            for threads in "12"
        ]
        part = f", {step} × the time of one block in {step}" if step > 1 else ""
        best = {"NumPy" + part: min(numpy, key=lambda cost: cost.cpu).times(step)}
        show(f"{rows:,} × 32, one thread", one, best | {"a bare f32 product" + part: product[0].times(step)})
        print(f"  on two threads: {two}; {one.wall / two.wall:.2f}× as fast,", end=" ")
        print(f"and the product {product[0].wall / product[1].wall:.2f}×")
        if step == 1:
            show("  with AVX2", with_avx2(*command, 1, repeats=repeats), best)
