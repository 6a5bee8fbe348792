"""The power of the two-sided, pooled t-test on two groups of normal data."""

import math

from scipy import stats


def sample(rng, n1=64, n2=64, effect=0.5, alpha=0.05):
    """effect is the difference of the means, in standard deviations."""
    df = n1 + n2 - 2
    assert n1 > 0 and n2 > 0 and df > 0, "each group needs a member, and one needs two"
    assert 0 < alpha < 1, "alpha is between 0 and 1"
    mean1, squares1 = group(rng, n1)
    mean2, squares2 = group(rng, n2)
    t = (mean2 + effect - mean1) / math.sqrt((squares1 + squares2) / df * (1 / n1 + 1 / n2))
    return abs(t) > stats.t.isf(alpha / 2, df)


def group(rng, n):
    """Returns the mean of n standard normals, and the sum of their squared distances from it."""
    total = squares = 0.0
    for _ in range(n):
        x = rng.standard_normal()
        total += x
        squares += x * x
    return total / n, max(squares - total * total / n, 0.0)
