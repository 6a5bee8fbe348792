"""Searches in long constant arrays, which have guides, and selection from long arrays, which starts from a sample."""

import numpy as np

EVEN = np.linspace(-2, 2, 101)
CROWDED = np.concatenate([np.full(9, -1.0), np.exp(np.linspace(-9, 1, 70)), np.full(5, 3.0)])


def guided(rng):
    items = CROWDED[rng.integers(len(CROWDED), size=6)]
    points = np.concatenate([rng.normal(0, 2, 6), items, [np.nan, np.inf, -np.inf]])
    return {
        "left": np.searchsorted(CROWDED, points),
        "right": np.searchsorted(CROWDED[3:], points, side="right"),
        "one": np.searchsorted(EVEN, EVEN[rng.integers(101)]),
        "curve": np.interp(points[:12], EVEN, EVEN**3),
    }


def selected(rng):
    x = rng.random(300)
    # Every fifth item is probed, and these mislead.
    misleading = x.copy()
    misleading[::5] += 10
    ties = rng.integers(3, size=300)
    return np.median(x), np.median(misleading), np.median(ties), *np.quantile(x, [0, 0.01, 0.995, 1])


def regrouped(rng):
    """Lanes part in a loop of random length, and are put in order again for one that stores at random places."""
    total, counts = 0.0, np.zeros(64)
    while rng.random() < 0.8:
        total += 1
    for _ in range(3):
        for i in range(64):
            counts[rng.integers(64)] += counts[i] % 3 + total
        while rng.random() < 0.5:
            total += 1
    return counts @ np.arange(64)
