"""The price of a call on the arithmetic average of a stock's price over equal steps."""

import math


def sample(rng, spot=100.0, strike=100.0, rate=0.05, vol=0.2, maturity=1.0, steps=64):
    dt = maturity / steps
    trend, shock = (rate - vol**2 / 2) * dt, vol * math.sqrt(dt)
    total = 0.0
    for _ in range(steps):
        spot *= math.exp(trend + shock * rng.standard_normal())
        total += spot
    return math.exp(-rate * maturity) * max(total / steps - strike, 0.0)
