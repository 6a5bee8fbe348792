"""An arithmetic Asian call. The keyword arguments are the parameters that --set changes."""

import math


def sample(rng, strike=100.0, vol=0.2, steps=64):
    dt = 1.0 / steps
    spot, total = 100.0, 0.0
    for _ in range(steps):
        spot *= math.exp((0.05 - vol**2 / 2) * dt + vol * math.sqrt(dt) * rng.standard_normal())
        total += spot
    return math.exp(-0.05) * max(total / steps - strike, 0.0)


if __name__ == "__main__":
    import numpy as np

    generator = np.random.default_rng()
    print(np.mean([sample(generator) for _ in range(10_000)]))
