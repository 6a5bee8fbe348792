"""The price of an option on the average of a stock's price over equal steps."""

import math


def sample(
    rng, spot=100.0, strike=100.0, rate=0.05, dividend=0.0, vol=0.2, maturity=1.0, steps=64,
    kind="call", average="arithmetic",
):  # fmt: skip
    assert kind in ("call", "put"), "kind is call or put"
    assert average in ("arithmetic", "geometric"), "average is arithmetic or geometric"
    dt = maturity / steps
    trend, shock = (rate - dividend - vol**2 / 2) * dt, vol * math.sqrt(dt)
    total = 0.0
    for _ in range(steps):
        spot *= math.exp(trend + shock * rng.standard_normal())
        total += spot if average == "arithmetic" else math.log(spot)
    price = total / steps if average == "arithmetic" else math.exp(total / steps)
    return math.exp(-rate * maturity) * max(price - strike if kind == "call" else strike - price, 0.0)
