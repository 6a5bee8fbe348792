"""Runs models in CPython on the draws that their compiled forms made. Reads and writes JSON."""

import json
import struct
import sys
import traceback
import warnings

import numpy as np

ONLY_CHECKS = np.random.default_rng(0)


class Replay:
    """Stands for rng. NumPy's own generator is called as well, so that the errors are its errors."""

    def __init__(self, draws):
        self.draws = iter(draws)

    def bits(self):
        return next(self.draws)

    def real(self):
        return struct.unpack("<d", struct.pack("<Q", self.bits()))[0]

    def many(self, one, size, *args):
        if size is None and not any(np.ndim(arg) for arg in args):
            return one(*args)
        shape = np.broadcast(*args).shape if size is None else np.empty(size).shape
        columns = [np.broadcast_to(arg, shape) for arg in args]
        return np.array([one(*(column[i] for column in columns)) for i in np.ndindex(shape)]).reshape(shape)

    def random(self, size=None):
        return self.many(self.real, size)

    standard_normal = standard_exponential = random

    def uniform(self, low=0.0, high=1.0, size=None):
        ONLY_CHECKS.uniform(low, high, size)
        return self.many(lambda a, b: a + (b - a) * self.real(), size, low, high)

    def normal(self, loc=0.0, scale=1.0, size=None):
        ONLY_CHECKS.normal(loc, scale, size)
        return self.many(lambda a, b: a + b * self.real(), size, loc, scale)

    def exponential(self, scale=1.0, size=None):
        ONLY_CHECKS.exponential(scale, size)
        return self.many(lambda a: a * self.real(), size, scale)

    def integers(self, low, high=None, size=None):
        ONLY_CHECKS.integers(low, high, size)
        low, high = (0, low) if high is None else (low, high)
        drawn = self.many(lambda a, b: int(a) + (int(b - a) * self.bits() >> 64), size, low, high)
        return drawn if size is None else drawn.astype(int)

    def choice(self, a, size=None, p=None):
        ONLY_CHECKS.choice(a, size, p=p)
        if p is None:
            return np.asarray(a)[self.integers(len(a), size=size)]
        return np.asarray(a)[np.searchsorted(np.cumsum(p), self.random(size), "right")]

    def permutation(self, x):
        x = np.array(x)
        for i in range(len(x) - 1):
            j = self.integers(i, len(x))
            x[[i, j]] = x[[j, i]]
        return x


def flatten(name, result):
    if isinstance(result, dict):
        parts = {f"{name}[{key}]" if name else str(key): part for key, part in result.items()}
    elif isinstance(result, (tuple, list, np.ndarray)):
        parts = {f"{name or 'value'}[{i}]": part for i, part in enumerate(result)}
    else:
        return {} if result is None else {name or "value": float(result)}
    return {label: x for name, part in parts.items() for label, x in flatten(name, part).items()}


def outcome(function, draws):
    rng = Replay(draws)
    try:
        outputs = flatten("", function(rng))
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "model.py"]
        kinds = [cls.__name__ for cls in type(error).__mro__]
        return {"Kinds": kinds, "Line": lines[-1] if lines else 0, "Message": str(error)}
    if not np.all(np.isfinite(list(outputs.values()))):
        return {"Kinds": ["the output"]}
    return {"Outputs": outputs, "Unused": len(list(rng.draws))}


def run(case):
    module = {"__name__": "model"}
    exec(compile(case["Source"], "model.py", "exec"), module)
    return [outcome(module[case["Function"]], draws or []) for draws in case["Draws"] or []]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    json.dump([run(case) for case in json.load(sys.stdin)], sys.stdout)
