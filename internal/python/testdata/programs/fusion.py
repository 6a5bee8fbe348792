"""Expressions whose temporary arrays are never stored, and those where they must be."""

import numpy as np


def fused(rng):
    a, m, rows = rng.random(50), rng.random((3, 50)), rng.integers(50, size=40)
    return {
        "chain": np.where(a > 0.5, np.exp(-a * 2) + 1, -np.clip(a - 0.2, 0, 0.1)) * rng.random(50),
        "broadcast": ((a + 1) * m - (m[:, :1] + 2)).sum(axis=1),
        "reduced": (a[rows] * 2).sum() + np.max(a**2 - a) + (a > 0.5).mean() + np.any(a * 2 > 1.9),
        "list": (a[:3] * 2) + [1, 2, 3],
    }


def changed_meanwhile(rng):
    a = rng.random(50)

    def spoil():
        a[:] = 7
        return a

    return (a + 1) * spoil() + (a - 1), (a * 2) + (a := a + 1)


def overlapping(rng):
    a = rng.random(50)
    a[1:] = a[:-1] * 2 + 1
    a += a[::-1] * 2
    return a


def masked(rng):
    counts, x = rng.integers(5, size=50), rng.random(50)
    counts[0] = 2**63 - 1
    low, step = counts < 3, rng.random()
    counts[low] += 1
    x[low] /= step
    x[low] -= 2
    return counts % 1000, x


def outside(rng):
    return rng.random(50)[rng.integers(52, size=9)].sum()
