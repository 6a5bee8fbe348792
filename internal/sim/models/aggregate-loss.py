"""A year's total of a Poisson number of lognormal claims. Add --quantiles 0.995 for its value at risk."""

import math


def sample(rng, frequency=10.0, mu=0.0, sigma=1.0, deductible=0.0, limit=math.inf):
    """mu and sigma are those of a claim's logarithm. Each claim pays what exceeds the deductible, up to the limit."""
    total = 0.0
    for _ in range(rng.poisson(frequency)):
        total += min(max(rng.lognormal(mu, sigma) - deductible, 0.0), limit)
    return total
