"""Bootstrap replicates of a statistic of a table's rows."""

import numpy as np

x, y = np.loadtxt("pairs.csv", delimiter=",", skiprows=1, unpack=True)


def sample(rng, statistic="median"):
    if statistic == "median":
        return np.median(rng.choice(x, size=len(x)))
    rows = rng.integers(0, len(x), size=len(x))
    return y[rows].sum() / x[rows].sum()
