"""Wolff cluster updates of the Ising model (chain), and neutrons in a shield (sample)."""
import math
from collections import namedtuple

import numpy as np


def neighbours(i, j, L):
    return [((i + 1) % L, j), ((i - 1) % L, j), (i, (j + 1) % L), (i, (j - 1) % L)]


def energy(spins):
    return -np.sum(spins * (np.roll(spins, 1, axis=0) + np.roll(spins, 1, axis=1)))


def chain(rng, L=4, T=2.5):
    spins = rng.choice([-1, 1], size=(L, L))
    p_add = 1 - math.exp(-2 / T)
    while True:
        seed = tuple(rng.integers(0, L, size=2))
        old = spins[seed]
        spins[seed] = -old
        stack = [seed]
        while stack:
            i, j = stack.pop()
            for site in neighbours(i, j, L):
                if spins[site] == old and rng.random() < p_add:
                    spins[site] = -old
                    stack.append(site)
        m = spins.mean()
        yield {"e": energy(spins) / spins.size, "abs_m": abs(m), "m2": m**2, "m4": m**4}


Neutron = namedtuple("Neutron", "x mu energy weight")

ENERGIES = np.logspace(-3, 1, 9)  # MeV
SIGMA_TOTAL = np.array([2.0, 1.8, 1.6, 1.5, 1.4, 1.2, 1.0, 0.9, 0.8])  # per cm
BINS = np.logspace(-3, 1, 9)


def sample(rng, thickness=3.0, scatter=0.6, fission=0.05):
    spectrum = np.zeros(len(BINS) - 1)
    tally = {"transmitted": 0.0, "reflected": 0.0, "absorbed": 0.0}
    bank = [Neutron(x=0.0, mu=1.0, energy=1.0, weight=1.0)]
    while len(bank) > 0:
        x, mu, E, w = bank.pop()
        while True:
            x += mu * rng.exponential(1 / np.interp(E, ENERGIES, SIGMA_TOTAL))
            if x < 0 or x > thickness:
                tally["reflected" if x < 0 else "transmitted"] += w
                if x > 0:
                    spectrum[np.clip(np.digitize(E, BINS) - 1, 0, len(spectrum) - 1)] += w
                break
            event = rng.choice(["scatter", "fission", "capture"], p=[scatter, fission, 1 - scatter - fission])
            if event == "scatter":
                cos_t, phi = rng.uniform(-1, 1), 2 * np.pi * rng.random()
                mu = mu * cos_t + math.sqrt(max(0.0, (1 - mu * mu) * (1 - cos_t**2))) * math.cos(phi)
                E *= rng.uniform(0.5, 1.0)
                continue
            if event == "fission":
                bank.extend(Neutron(x, rng.uniform(-1, 1), rng.gamma(1.5, 1.3), w) for _ in range(2))
            tally["absorbed"] += w
            break
    return {**tally, "spectrum": spectrum}
