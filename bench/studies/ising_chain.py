"""A lone Metropolis chain of the Ising model, with a sweep for each step."""

import math

import numpy as np


def chain(rng, size=32, temperature=2.5):
    spins = np.ones((size, size), dtype=int)
    accept = np.array([math.exp(-cost / temperature) for cost in range(9)])
    energy, magnet = -2 * size * size, size * size
    while True:
        for i in range(size):
            for j in range(size):
                around = spins[(i + 1) % size, j] + spins[i - 1, j] + spins[i, (j + 1) % size] + spins[i, j - 1]
                cost = 2 * spins[i, j] * around
                if cost <= 0 or rng.random() < accept[cost]:
                    spins[i, j] *= -1
                    energy += cost
                    magnet += 2 * spins[i, j]
        yield energy / size**2, abs(magnet) / size**2
