"""The Ising model on a periodic square lattice, by heat-bath sweeps."""

import numpy as np


def chain(rng, size=16, temperature=2.5):
    assert size >= 2 and temperature > 0, "size must be at least 2, and temperature above 0"
    # The chance that a spin points up, by the number of its neighbours that do.
    chance = 1 / (1 + np.exp(-2 * np.arange(-4, 5, 2) / temperature))
    up = np.ones((size, size), int)
    bonds, magnet = 2 * size * size, size * size
    while True:
        for i in range(size):
            above, below = (i - 1) % size, (i + 1) % size
            for j in range(size):
                neighbours = up[above, j] + up[below, j] + up[i, j - 1] + up[i, j + 1 - size]
                change = (rng.random() < chance[neighbours]) - up[i, j]
                up[i, j] += change
                bonds += 4 * change * (neighbours - 2)
                magnet += 2 * change
        yield {"energy": -bonds / size**2, "magnetisation": abs(magnet) / size**2}
