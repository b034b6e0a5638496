"""Times the installed packages beside their peers: `python benchmark.py [GROUP...] [--hits FILE]`."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np


def seconds(sides: list[Callable[[], object]], times: int = 1, wait: Callable[[], object] = bool) -> list[float]:
    """The median time of one call of each side. They take turns, and the first round only warms up."""
    rounds: list[list[float]] = [[] for _ in sides]
    for _ in range(16):
        for side, taken in zip(sides, rounds, strict=True):
            wait()
            start = time.perf_counter()
            for _ in range(times):
                side()
            wait()
            taken.append((time.perf_counter() - start) / times)
    return [statistics.median(taken[1:]) for taken in rounds]


def call(_: argparse.Namespace) -> None:
    """Compare this with the group `launch` of `cargo xtask bench`."""
    import torch
    from my_kernels import axpy

    x, y = torch.ones(64, device="cuda"), torch.ones(64, device="cuda")
    ours, theirs = seconds([partial(axpy, 0.5, x, y), partial(y.add_, x, alpha=0.5)], 1000, torch.cuda.synchronize)
    print(f"a call on {torch.cuda.get_device_name()}: {ours * 1e6:.1f} us; PyTorch's add_: {theirs * 1e6:.1f} us")


def numpy_axpy(_: argparse.Namespace) -> None:
    from my_kernels import axpy

    x, y = np.ones((2, 4_000_000), "float32")
    ours, theirs = seconds([partial(axpy, 0.5, x, y), lambda: np.add(y, 0.5 * x, out=y)], 5)
    print(f"axpy of 4 million: {ours * 1e3:.2f} ms, {theirs / ours:.1f} times NumPy's speed")


def scatter(_: argparse.Namespace) -> None:
    import torch

    import isokern

    torch.use_deterministic_algorithms(True)
    values = torch.rand(1 << 26, device="cuda")

    def add(index: torch.Tensor, bins: int) -> torch.Tensor:
        return torch.zeros(bins, device="cuda").index_add_(0, index, values)

    for bins in 1 << 8, 1 << 16, 1 << 22:
        index = torch.randint(bins, values.shape, device="cuda")
        sides: list[Callable[[], object]] = [
            partial(isokern.scatter_add, index, values, bins),
            partial(add, index, bins),
        ]
        ours, theirs = seconds(sides, 1, torch.cuda.synchronize)
        print(f"scatter-add into {bins} bins: {ours * 1e3:.2f} ms, {theirs / ours:.1f} times index_add_'s speed")


def tracker(arguments: argparse.Namespace) -> None:
    import pyarrow.csv

    import isotrack

    with tempfile.TemporaryDirectory() as folder:
        run = partial(subprocess.run, check=True, capture_output=True)
        command, hits = [sys.executable, "-m", "isotrack"], arguments.hits or f"{folder}/hits.csv"
        if not arguments.hits:
            run([*command, "simulate", "--system=pbpb", f"--out={folder}"])
        run([*command, "reconstruct", hits, f"--out={folder}/out", "--bz=5", "--backend=cpu", "--repeat=15"])
        median_ms = json.loads(Path(folder, "out/summary.json").read_text())["median_ms"]
        table = pyarrow.csv.read_csv(hits)
    (ours,) = seconds([partial(isotrack.Tracker(bz=5, backend="cpu").reconstruct, table)])
    print(f"a warm Tracker on {len(table)} clusters: {ours * 1e3:.1f} ms, {ours * 1e3 / median_ms:.2f} times median_ms")


def main() -> None:
    groups = {"call": call, "axpy": numpy_axpy, "scatter": scatter, "tracker": tracker}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "groups", nargs="*", metavar="GROUP", help=f"of {', '.join(groups)}; call and scatter need a GPU"
    )
    parser.add_argument("--hits", help="a CSV file of clusters at 5 kG; by default a simulated Pb-Pb collision")
    arguments = parser.parse_args()
    for name in arguments.groups or groups:
        groups.get(name, lambda _: parser.error("there is no such group"))(arguments)


if __name__ == "__main__":
    main()
