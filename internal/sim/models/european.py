"""The price of a European call under Black-Scholes."""

import math


def sample(rng, spot=100.0, strike=100.0, rate=0.05, vol=0.2, maturity=1.0):
    log_return = (rate - vol**2 / 2) * maturity + vol * math.sqrt(maturity) * rng.standard_normal()
    payoff = max(spot * math.exp(log_return) - strike, 0.0)
    return math.exp(-rate * maturity) * payoff
