"""A daily SIR epidemic in three age groups."""

import numpy as np

POPULATION = np.array([20_000, 60_000, 20_000])
CONTACTS = np.array([[8.0, 3.0, 1.0], [1.0, 6.0, 2.0], [1.0, 6.0, 3.0]])


def sample(rng, days=365, transmission=0.04, recovery=0.2):
    infectious = np.array([0, 10, 0])
    susceptible = POPULATION - infectious
    curve = np.zeros(days)
    for day in range(days):
        force = transmission * CONTACTS @ (infectious / POPULATION)
        infected = rng.binomial(susceptible, 1 - np.exp(-force))
        recovered = rng.binomial(infectious, 1 - np.exp(-recovery))
        susceptible -= infected
        infectious += infected - recovered
        curve[day] = infectious.sum()
        if not infectious.any():
            break
    return {"final size": (POPULATION - susceptible).sum(), "peak": curve.max(), "weekly": curve[::7]}
