"""The price of an option that is knocked out if the stock is beyond a barrier on any of equal dates."""

import math


def sample(
    rng, spot=100.0, strike=100.0, rate=0.05, dividend=0.0, vol=0.2, maturity=1.0, steps=12,
    barrier=130.0, direction="up", kind="call",
):  # fmt: skip
    assert kind in ("call", "put"), "kind is call or put"
    assert direction in ("up", "down"), "direction is up or down"
    dt = maturity / steps
    trend, shock = (rate - dividend - vol**2 / 2) * dt, vol * math.sqrt(dt)
    log_return, limit = 0.0, math.log(barrier / spot)
    for _ in range(steps):
        log_return += trend + shock * rng.standard_normal()
        if log_return >= limit if direction == "up" else log_return <= limit:
            return 0.0
    price = spot * math.exp(log_return)
    return math.exp(-rate * maturity) * max(price - strike if kind == "call" else strike - price, 0.0)
