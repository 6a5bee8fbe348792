"""The price of a European option under Heston's stochastic volatility."""

import math


def sample(
    rng, spot=100.0, strike=100.0, rate=0.05, dividend=0.0, maturity=1.0,
    v0=0.04, kappa=2.0, theta=0.04, xi=0.3, rho=-0.7, steps=64, kind="call",
):  # fmt: skip
    """The variance starts at v0 and reverts to theta at the rate kappa. xi is its volatility.

    The steps are those of Andersen's quadratic-exponential scheme (2008). They leave a small bias,
    which the error bar does not include: double them to see it.
    """
    assert kind in ("call", "put"), "kind is call or put"
    assert kappa > 0 and theta > 0 and xi > 0 and v0 >= 0, "kappa, theta and xi must be above 0, and v0 not below"
    dt = maturity / steps
    decay = math.exp(-kappa * dt)
    v, area, surprises = v0, 0.0, 0.0
    for _ in range(steps):
        mean = theta + (v - theta) * decay
        variance = xi**2 * (1 - decay) / kappa * (v * decay + theta * (1 - decay) / 2)
        previous, v = v, next_variance(rng, mean, variance)
        area += (previous + v) * (dt / 2)
        surprises += v - mean
    # Given the variance's path, the log of the price is normal, so it needs only one draw.
    variance_noise = surprises * (1 + kappa * dt / 2) / xi
    own_noise = math.sqrt((1 - rho**2) * area) * rng.standard_normal()
    price = spot * math.exp((rate - dividend) * maturity - area / 2 + rho * variance_noise + own_noise)
    return math.exp(-rate * maturity) * max(price - strike if kind == "call" else strike - price, 0.0)


def next_variance(rng, mean, variance):
    """Draws a number with that mean and variance that is never negative."""
    z = rng.standard_normal()
    if variance <= 1.5 * mean**2:
        shift = math.sqrt(mean**2 - variance / 2)
        return (math.sqrt(shift) + math.sqrt(mean - shift) * z) ** 2
    scale = (mean + variance / mean) / 2
    return scale * rng.exponential() if rng.random() * scale < mean else 0.0
