"""The price of a European option and its sensitivities, all from the same draws."""

import math


def sample(rng, spot=100.0, strike=100.0, rate=0.05, dividend=0.0, vol=0.2, maturity=1.0, kind="call"):
    """Each is the derivative of one path's payoff. The payoff's kink has none, so gamma uses a likelihood ratio."""
    assert kind in ("call", "put"), "kind is call or put"
    sign = 1.0 if kind == "call" else -1.0
    z = rng.standard_normal()
    trend, root = rate - dividend - vol**2 / 2, math.sqrt(maturity)
    final = spot * math.exp(trend * maturity + vol * root * z)
    weight = sign * math.exp(-rate * maturity) * (sign * (final - strike) > 0)
    price = weight * (final - strike)
    return {
        "price": price,
        "delta": weight * final / spot,
        "gamma": weight * strike * z / (spot**2 * vol * root),
        "vega": weight * final * (root * z - vol * maturity),
        "theta": rate * price - weight * final * (trend + vol * z / (2 * root)),
        "rho": weight * strike * maturity,
    }
