"""Times a model in CPython, on the same file, or in Numba, and prints one JSON line.

Numba cannot compile these files, so ports/ has a module for each of their folders, with a function for each file.
It takes the file's globals and returns the port, which computes all the model's outputs. Neither tool is charged
for compiling or for reading data.
"""

import importlib
import inspect
import itertools
import json
import math
import os
import runpy
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from ports import Model, jit

# Returns the first output of so many samples, or of so many steps of a new chain.
Batch = Callable[[Any, int], Any]
CHAIN_PARTS = 16


def in_numba(port: Model) -> Batch:
    model = jit(port)

    def samples(rng: Any, n: int) -> Any:
        firsts, others = np.empty(n), np.empty(n)
        for i in range(n):
            outputs = model(rng)
            firsts[i], others[i] = outputs[0], sum(outputs)
        return firsts, others

    def steps(rng: Any, n: int) -> Any:
        firsts, others = np.empty(n), np.empty(n)
        for i, outputs in enumerate(model(rng)):
            if i == n:
                break
            firsts[i], others[i] = outputs[0], sum(outputs)
        return firsts, others

    compiled = jit(steps if inspect.isgeneratorfunction(port) else samples)
    return lambda rng, n: compiled(rng, n)[0]


def in_cpython(model: Model, is_chain: bool) -> Batch:
    def first(result: Any) -> float:
        return float(next(iter(result.values())) if isinstance(result, dict) else np.ravel(result)[0])

    def batch(rng: Any, n: int) -> Any:
        results = itertools.islice(model(rng), n) if is_chain else [model(rng) for _ in range(n)]
        return np.array([result if isinstance(result, (int, float)) else first(result) for result in results])

    return batch


def measure(batch: Batch, is_chain: bool) -> dict[str, float]:
    rng = np.random.Generator(np.random.SFC64())
    values, rates, n = [batch(rng, 1)], [0.0], 1
    while len(rates) <= 3:
        start = time.perf_counter()
        values.append(batch(rng, n))
        if (seconds := time.perf_counter() - start) < 0.3:
            n *= 2
        else:
            rates.append(n / seconds)
    drawn = np.concatenate(values)
    if is_chain:
        # The means of a chain's later parts are nearly independent, and its start is left out.
        drawn = np.array([part.mean() for part in np.array_split(batch(rng, max(n, 4096)), CHAIN_PARTS)[1:]])
    # With few samples their spread is itself unsure, so the error is widened. A rare event may be missing.
    stderr = drawn.std(ddof=1) / math.sqrt(len(drawn)) * (1 + 5 / len(drawn)) or 1 / len(drawn)
    return {"samples_per_second": max(rates), "mean": drawn.mean(), "stderr": stderr}


def main(tool: str, path: Path, setting: str) -> None:
    ports = importlib.import_module("ports." + path.parent.name)
    os.chdir(path.parent)
    module = runpy.run_path(path.name)
    params = dict([setting.split("=")]) if setting else {}
    is_chain = "sample" not in module
    if tool == "numba":
        batch = in_numba(getattr(ports, path.stem)(module, **params))
    else:
        batch = in_cpython(lambda rng: module["chain" if is_chain else "sample"](rng, **params), is_chain)
    print(json.dumps(measure(batch, is_chain)))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3])
