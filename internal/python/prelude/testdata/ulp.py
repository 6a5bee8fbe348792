"""Reads a list of [call, [xs, ys, results]] and prints the largest error of each, by mpmath."""

import json
import math
import sys

import mpmath

mpmath.mp.prec = 120
names = vars(mpmath) | {
    "exp2": lambda x: 2**x,
    "log2": lambda x: mpmath.log(x, 2),
    "pow": mpmath.power,
    "cbrt": lambda x: mpmath.sign(x) * mpmath.cbrt(abs(x)),
    "lgamma": lambda x: mpmath.loggamma(x).real,
}


def worst(call, columns):
    function = eval(f"lambda x, y: {call}", names)

    def error(x, y, result):
        exact = function(mpmath.mpf(x), mpmath.mpf(y))
        return float(abs(result - exact) / math.ulp(float(exact))), x, y

    ulp, x, y = max(map(error, *columns))
    return {"Ulp": ulp, "X": x, "Y": y}


json.dump([worst(*question) for question in json.load(sys.stdin, parse_int=float)], sys.stdout)
