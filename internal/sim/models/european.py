"""The price of a European option under Black-Scholes."""

import math


def sample(rng, spot=100.0, strike=100.0, rate=0.05, dividend=0.0, vol=0.2, maturity=1.0, kind="call"):
    assert kind in ("call", "put"), "kind is call or put"
    log_return = (rate - dividend - vol**2 / 2) * maturity + vol * math.sqrt(maturity) * rng.standard_normal()
    price = spot * math.exp(log_return)
    return math.exp(-rate * maturity) * max(price - strike if kind == "call" else strike - price, 0.0)
