"""Writes cpython.json: the means that CPython finds for the studies and the textbook models, with their errors."""

import itertools
import json
import os
import random
import runpy
import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[3]
sys.path.insert(0, str(ROOT / "internal/python/testdata"))

from cpython import flatten  # noqa: E402

# A chain's steps are averaged in parts this long, which are as good as independent.
PART = 200


def means(results, seconds):
    columns, end = defaultdict(list), time.process_time() + seconds
    while time.process_time() < end:
        for name, x in next(results).items():
            columns[name].append(x)
    return {
        name: {"Mean": float(f"{np.mean(xs):.6g}"), "SD": float(f"{np.std(xs, ddof=1):.3g}"), "N": len(xs)}
        for name, xs in columns.items()
    }


def parts(chain):
    while True:
        steps = list(itertools.islice(chain, PART))
        yield {name: np.mean([step[name] for step in steps]) for name in steps[0]}


def cases():
    for folder, seconds in (("examples/studies", 8), ("bench/models/textbook", 1)):
        os.chdir(ROOT / folder)
        for path in sorted(Path().glob("*.py")):
            module, rng = runpy.run_path(str(path)), np.random.default_rng(1)
            random.seed(1)
            samples = (flatten("", module["sample"](rng)) for _ in itertools.count())  # noqa: B023
            yield {"File": f"{folder}/{path}", "Function": "sample", "Outputs": means(samples, seconds)}
            if "chain" in module:
                steps = parts(module["chain"](rng))
                yield {"File": f"{folder}/{path}", "Function": "chain", "Outputs": means(steps, 3)}


(HERE / "cpython.json").write_text("[\n" + ",\n".join(map(json.dumps, cases())) + "\n]\n")
