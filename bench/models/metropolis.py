"""Mean square position in a double well, from a short random-walk Metropolis chain."""

import math


def energy(x):
    return (x * x - 1.0) ** 2


def sample(rng, temperature=0.5, step=1.0, sweeps=100):
    x = 1.0
    total = 0.0
    for _ in range(sweeps):
        proposal = x + rng.uniform(-step, step)
        change = energy(proposal) - energy(x)
        if change <= 0.0 or rng.random() < math.exp(-change / temperature):
            x = proposal
        total += x * x
    return total / sweeps
