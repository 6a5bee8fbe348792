"""An integral over the unit cube in 25 dimensions, whose value is 103.825295."""

import math


def sample(rng, summed=16, multiplied=5):
    a, b, c, d = rng.random(), rng.random(), rng.random(), rng.random()
    exponent = 2.0 * a * c
    for _ in range(summed):
        exponent += rng.random()
    value = 4.0 * a * c**2 * math.exp(exponent) / (1.0 + b + d) ** 2
    for _ in range(multiplied):
        value *= rng.random()
    return value
