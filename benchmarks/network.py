"""The wide network beside PyTorch on the same shapes, and beside its matrix products alone."""

import json
import os
from dataclasses import replace
from pathlib import Path

from harness import Cost, measure, metakin, peer, show, write_table

ROWS, COLUMNS, UNITS, BATCH, STEPS = 40_960, 20, 256, 1024, 200

# The same embeddings, layers and dropout. Adam's step is less work than Muon's, so this favours the peer.
TORCH = """
import sys, time, torch
columns, units, batch, steps, threads = map(int, sys.argv[1:])
torch.set_num_threads(threads)
x, y = torch.randn(20_480, columns), torch.randint(2, (20_480, 1)).float()
own = torch.randn(columns, 16), torch.randn(columns, 16), torch.randn(columns, 16, 4) / 8, torch.ones(5 * columns)
frequencies, phases, mixes, scales = own = [torch.nn.Parameter(values) for values in own]
hidden = [(torch.nn.Linear(n, units), torch.nn.SiLU(), torch.nn.Dropout(0.1)) for n in (5 * columns, units, units)]
layers = torch.nn.Sequential(*(part for layer in hidden for part in layer), torch.nn.Linear(units, 1))
optimiser = torch.optim.AdamW([*own, *layers.parameters()], fused=True)
for step in range(-5, steps):
    start = start if step > 0 else time.perf_counter()
    rows = torch.randint(len(x), (batch,))
    embedded = torch.einsum("rcw,cwm->rcm", torch.sin(x[rows, :, None] * frequencies + phases), mixes)
    scores = layers(torch.cat([x[rows], embedded.flatten(1)], 1) * scales)
    optimiser.zero_grad()
    torch.nn.functional.binary_cross_entropy_with_logits(scores, y[rows]).backward()
    optimiser.step()
print(time.perf_counter() - start)
"""

# Each layer takes one product forwards and two backwards.
MATRICES = """
import numpy as np
columns, units, batch, steps = map(int, sys.argv[1:])
layers = [[np.ones(own, "f4") for own in [(units, n), (n, batch), (units, batch)]] for n in (5 * columns, units, units)]
"""
PRODUCTS = "for _ in range(steps): [(w @ x, e @ x.T, w.T @ e) for w, x, e in layers]"


def timed(cost: Cost, seconds: float) -> Cost:
    return replace(cost, wall=seconds, cpu=seconds)


def run(folder: Path) -> None:
    """METAKIN_TORCH names a Python that has PyTorch's CPU build."""
    path = write_table(folder, ROWS, COLUMNS)
    learner = f"periodic_mlp:units={UNITS}:batch={BATCH}:epochs={2 * STEPS * BATCH // ROWS}:patience=0"
    flags = ["--learners", learner, "--folds", 2, "--repeats", 1, "--timings", "--format", "json"]
    shapes = COLUMNS, UNITS, BATCH, STEPS
    for threads in 1, 2:
        ours = metakin("benchmark", path, *flags, "--threads", threads)
        # Two threads take a fold each.
        seconds = json.loads(ours.output)["results"][0]["fit_seconds"] / threads
        variables = {"OMP_NUM_THREADS": str(threads), "OPENBLAS_NUM_THREADS": str(threads)}
        torch = measure([os.environ["METAKIN_TORCH"], "-c", TORCH, *shapes, threads], variables=variables)
        peers = {"PyTorch": timed(torch, float(torch.output))}
        peers["products alone"] = peer(MATRICES, PRODUCTS, *shapes, variables=variables)
        show(f"{STEPS} steps, threads: {threads}", timed(ours, seconds), peers, "wall")
