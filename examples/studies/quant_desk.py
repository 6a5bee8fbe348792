"""A Heston call, a knock-out basket, and Black-Scholes Greeks by bumping."""
from dataclasses import dataclass, replace
from math import exp, log, sqrt

import numpy as np


@dataclass(frozen=True)
class Market:
    spot: float = 100.0
    rate: float = 0.05
    vol: float = 0.2

    def terminal(self, z, maturity):
        drift = (self.rate - 0.5 * self.vol**2) * maturity
        return self.spot * exp(drift + self.vol * sqrt(maturity) * z)


HESTON = dict(v0=0.0175, kappa=1.5768, theta=0.0398, xi=0.5751, rho=-0.5711)

N_ASSETS = 5
CORRELATION = np.full((N_ASSETS, N_ASSETS), 0.3)
np.fill_diagonal(CORRELATION, 1.0)
CHOLESKY = np.linalg.cholesky(CORRELATION)
VOLS = np.linspace(0.15, 0.35, N_ASSETS)
WEIGHTS = np.ones(N_ASSETS) / N_ASSETS


def heston_terminal(rng, spot, maturity, steps, *, v0, kappa, theta, xi, rho):
    """Full-truncation Euler scheme."""
    dt = maturity / steps
    x, v = log(spot), v0
    for z1, z2 in rng.standard_normal((steps, 2)):
        v_plus = max(v, 0.0)
        x += -0.5 * v_plus * dt + sqrt(v_plus * dt) * z1
        v += kappa * (theta - v_plus) * dt + xi * sqrt(v_plus * dt) * (rho * z1 + sqrt(1 - rho**2) * z2)
    return exp(x)


def knock_out_basket(rng, market, strike, barrier, maturity, dates=12):
    dt = maturity / dates
    prices = np.repeat(market.spot, N_ASSETS)
    for _ in range(dates):
        shocks = CHOLESKY @ rng.standard_normal(N_ASSETS)
        prices = prices * np.exp((market.rate - VOLS**2 / 2) * dt + VOLS * np.sqrt(dt) * shocks)
        if WEIGHTS.dot(prices) < barrier:
            return 0.0
    return exp(-market.rate * maturity) * max(np.average(prices, weights=WEIGHTS) - strike, 0)


def sample(rng, strike=100.0, maturity=1.0, steps=252, barrier=85.0, bump=0.01):
    market = Market()
    z = rng.standard_normal()

    def call(m):
        payoffs = [max(m.terminal(sign * z, maturity) - strike, 0.0) for sign in (+1, -1)]
        return exp(-m.rate * maturity) * sum(payoffs) / len(payoffs)

    h = bump * market.spot
    base = call(market)
    up, down = call(replace(market, spot=market.spot + h)), call(replace(market, spot=market.spot - h))
    return {
        "heston": max(heston_terminal(rng, market.spot, maturity, steps, **HESTON) - strike, 0.0),
        "basket": knock_out_basket(rng, market, strike, barrier, maturity),
        "call": base,
        "delta": (up - down) / (2 * h),
        "gamma": (up - 2 * base + down) / h**2,
        "vega": (call(replace(market, vol=market.vol + 1e-4)) - base) / 1e-4,
    }
