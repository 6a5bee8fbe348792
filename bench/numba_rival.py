"""Times Numba on a model file and prints one JSON line.

Numba gets every advantage that leaves the file unchanged: fast maths, no division checks, the model
inlined into the summing loop, the faster of two generators, and no charge for compiling.
"""

import importlib.util
import inspect
import json
import math
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np

BATCH = 1 << 14
GENERATORS = ("SFC64", "PCG64")
OPTIONS = {"fastmath": True, "error_model": "numpy"}


def compile_batch(path: Path) -> Callable[[Any], tuple[float, float]]:
    """Returns a compiled function that sums a batch of samples, and their squares."""
    spec = importlib.util.spec_from_file_location(path.stem, path)
    assert spec and spec.loader
    model = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(model)
    for name, function in inspect.getmembers(model, inspect.isfunction):
        setattr(model, name, numba.njit(function, inline="always", **OPTIONS))
    sample = model.sample

    def batch(rng: Any) -> tuple[float, float]:
        total = squares = 0.0
        for _ in range(BATCH):
            value = 1.0 * sample(rng)
            total += value
            squares += value * value
        return total, squares

    compiled: Callable[[Any], tuple[float, float]] = numba.njit(batch, **OPTIONS)
    return compiled


def measure(batch: Callable[[Any], tuple[float, float]], generator: str, seconds: float) -> dict[str, Any]:
    rng = np.random.Generator(getattr(np.random, generator)())
    batch(rng)
    n, total, squares = 0, 0.0, 0.0
    start = time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds:
        batch_total, batch_squares = batch(rng)
        n, total, squares = n + BATCH, total + batch_total, squares + batch_squares
    mean = total / n
    stderr = math.sqrt((squares / n - mean * mean) / (n - 1))
    return {"samples_per_second": n / elapsed, "mean": mean, "stderr": stderr, "variant": generator}


def main(path: Path) -> None:
    batch = compile_batch(path)
    fastest = max(GENERATORS, key=lambda generator: measure(batch, generator, 0.2)["samples_per_second"])
    runs = [measure(batch, fastest, 1.0) for _ in range(3)]
    print(json.dumps(max(runs, key=lambda run: run["samples_per_second"]) | {"version": numba.__version__}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
