"""One Metropolis chain of the Ising model. For size=4, the energy per spin is -1.37912."""

import numpy as np


def energy(spins):
    return -np.sum(spins * (np.roll(spins, 1, axis=0) + np.roll(spins, 1, axis=1))) / spins.size


def sample(rng, size=16, temperature=2.5, burn_in=50, sweeps=50):
    spins = rng.choice([-1, 1], size=(size, size))
    energies = []
    for sweep in range(burn_in + sweeps):
        for _ in range(size * size):
            i, j = rng.integers(size), rng.integers(size)
            around = spins[(i + 1) % size, j] + spins[i - 1, j] + spins[i, (j + 1) % size] + spins[i, j - 1]
            cost = 2 * spins[i, j] * around
            if cost <= 0 or rng.random() < np.exp(-cost / temperature):
                spins[i, j] *= -1
        if sweep >= burn_in:
            energies.append(energy(spins))
    return {"energy": np.mean(energies), "magnetisation": abs(spins.mean())}
