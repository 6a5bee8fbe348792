"""Reads a list of grids and prints, for each, CPython's outcome at every pair of values."""

import json
import math
import statistics
import sys

NAMES = {"math": math, "statistics": statistics, "inf": math.inf, "nan": math.nan}


def outcome(function, x, y):
    try:
        r = function(x, y)
        # What a model cannot hold is an error there.
        if isinstance(r, complex):
            raise ValueError
        r = float(r)
    except (ArithmeticError, ValueError, TypeError) as error:
        return {"Error": "ValueError" if "complex" in str(error) else type(error).__name__}
    sign = 1 if math.isnan(r) else math.copysign(1, r)
    return {"Result": [int(math.isnan(r)), int(math.isinf(r)), sign, r if math.isfinite(r) else 0]}


def limited(r):
    if isinstance(r, int) and not -(2**63) <= r < 2**63:
        raise OverflowError
    return r


def outcomes(grid):
    head, modulo, tail = grid["Expression"].partition(" % 1000003")
    function = eval(f"lambda x, y: limited({head}){modulo}{tail}", NAMES | {"limited": limited})
    values = [eval(value, NAMES) for value in grid["Values"]]
    return [outcome(function, x, y) for x in values for y in values]


if __name__ == "__main__":
    json.dump([outcomes(grid) for grid in json.load(sys.stdin)], sys.stdout)
