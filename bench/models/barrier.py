"""Price of an up-and-out call, watched daily. A path ends when it is knocked out."""

import math


def sample(rng, spot=100.0, strike=100.0, barrier=120.0, rate=0.05, vol=0.2, steps=252):
    dt = 1.0 / steps
    for _ in range(steps):
        spot *= math.exp((rate - 0.5 * vol**2) * dt + vol * math.sqrt(dt) * rng.standard_normal())
        if spot >= barrier:
            return 0.0
    return math.exp(-rate) * max(spot - strike, 0.0)
