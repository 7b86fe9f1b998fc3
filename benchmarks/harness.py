"""Runs a program and measures it from outside, so that metakin and its peers are treated alike."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

METAKIN = Path(__file__).resolve().parent.parent / "target" / "release" / "metakin"

Variables = Mapping[str, str] | None

# A child's peak memory starts from its parent's, so a small process in between does the measuring.
MEASURER = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[2:]).pid, 0)
with open(sys.argv[1], "w") as report:
    print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss, file=report)
sys.exit(status != 0)
"""


@dataclass(frozen=True)
class Cost:
    """What one run took, and what it printed."""

    wall: float
    cpu: float
    megabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.wall:.3g} s wall, {self.cpu:.3g} s CPU, {self.megabytes:.0f} MB"

    def times(self, factor: float) -> "Cost":
        """The cost of the whole, if this is that of one of so many equal parts."""
        return replace(self, wall=self.wall * factor, cpu=self.cpu * factor)


def measure(command: Sequence[object], repeats: int = 1, variables: Variables = None) -> Cost:
    """The fastest of some runs. Peers get one BLAS thread and the processor's best kernel."""
    environment = {key: value for key, value in os.environ.items() if not key.startswith("OPENBLAS_")}
    environment |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", **(variables or {})}
    costs = []
    for _ in range(repeats):
        with tempfile.NamedTemporaryFile("r") as report:
            measured = [sys.executable, "-S", "-c", MEASURER, report.name, *map(str, command)]
            done = subprocess.run(measured, env=environment, stdout=subprocess.PIPE, text=True, check=True)
            wall, cpu, peak = map(float, report.read().split())
        costs.append(Cost(wall, cpu, peak * (1 if sys.platform == "darwin" else 1024) / 1e6, done.stdout))
    return min(costs, key=lambda cost: cost.wall)


def metakin(*arguments: object, repeats: int = 1, variables: Variables = None) -> Cost:
    return measure([METAKIN, *arguments, "--quiet"], repeats, variables)


def with_avx2(*arguments: object, repeats: int = 1) -> Cost:
    """metakin as on a processor without AVX-512."""
    return metakin(*arguments, repeats=repeats, variables={"METAKIN_NO_AVX512": "1"})


def peer(setup: str, work: str, *arguments: object, repeats: int = 1, variables: Variables = None) -> Cost:
    """Python code whose times leave out `setup`, such as imports. Its memory is the whole process's."""
    clocks = "(time.perf_counter(), time.process_time())"
    report = f"print(*(b - a for a, b in zip(start, {clocks})))"
    program = f"import sys, time\n{setup}\nstart = {clocks}\n{work}\n{report}"

    def once() -> Cost:
        cost = measure([sys.executable, "-W", "ignore", "-c", program, *arguments], variables=variables)
        *printed, times = cost.output.splitlines()
        wall, cpu = map(float, times.split())
        return Cost(wall, cpu, cost.megabytes, "\n".join(printed))

    return min((once() for _ in range(repeats)), key=lambda cost: cost.wall)


def show(title: str, ours: Cost, peers: Mapping[str, Cost], clock: str = "cpu") -> None:
    """Our cost, then each peer's with its ratios to ours, by CPU or wall time."""
    print(f"{title}: {ours}")
    for name, cost in peers.items():
        time, memory = getattr(cost, clock) / getattr(ours, clock), cost.megabytes / ours.megabytes
        print(f"  {name}: {cost}; {time:.2f}× our {clock} time, {memory:.1f}× our memory")


# Setup for peers: the features and labels of a table that `write_table` made.
READ = """
import numpy as np, pandas as pd
table = pd.read_csv(sys.argv[1])
y, x = table.pop("class").to_numpy(), np.ascontiguousarray(table.to_numpy())
"""


def write_table(folder: Path, rows: int, columns: int, classes: int = 2) -> Path:
    """A CSV of overlapping Gaussian classes, with six decimals a number."""
    path = folder / f"{rows}x{columns}x{classes}.csv"
    if not path.exists():
        rng = np.random.default_rng(0)
        labels = rng.integers(0, classes, rows)
        centres = rng.normal(size=(columns, classes)) * 1.5 / np.sqrt(columns)
        cells = {f"x{j}": (rng.normal(size=rows) + centres[j, labels]).round(6) for j in range(columns)}
        pyarrow.csv.write_csv(pa.table(cells | {"class": labels}), path)
    return path
