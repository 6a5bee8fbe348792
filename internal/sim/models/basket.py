"""The price of a European option on the average of several correlated stocks."""

import math

import numpy as np


def sample(
    rng, assets=5, spot=100.0, strike=100.0, rate=0.05, dividend=0.0, vol=0.2, correlation=0.3, maturity=1.0,
    kind="call", average="arithmetic",
):  # fmt: skip
    """spot, dividend and vol may each list a value for every asset, and correlation may be their matrix."""
    assert kind in ("call", "put"), "kind is call or put"
    assert average in ("arithmetic", "geometric"), "average is arithmetic or geometric"
    for values in (spot, dividend, vol, correlation):
        assert np.ndim(values) == 0 or len(values) == assets, "set assets to the length of the arrays"
    total = 0.0
    for i, z in enumerate(correlated_normals(rng, assets, correlation)):
        trend = (rate - of_asset(dividend, i) - of_asset(vol, i) ** 2 / 2) * maturity
        log_price = math.log(of_asset(spot, i)) + trend + of_asset(vol, i) * math.sqrt(maturity) * z
        total += math.exp(log_price) if average == "arithmetic" else log_price
    price = total / assets if average == "arithmetic" else math.exp(total / assets)
    return math.exp(-rate * maturity) * max(price - strike if kind == "call" else strike - price, 0.0)


def of_asset(values, i):
    return values if np.ndim(values) == 0 else values[i]


def correlated_normals(rng, n, correlation):
    if np.ndim(correlation) > 0:
        for z in rng.multivariate_normal(np.zeros(n), correlation, check_valid="raise"):  # noqa: UP028
            yield z
        return
    assert -1 < correlation * (n - 1) and correlation <= 1, "no assets can all have this correlation"
    # With one correlation for every pair, each normal depends only on the sum of those before it.
    total = 0.0
    for i in range(n):
        weight = correlation / (1 + (i - 1) * correlation) if i > 0 else 0.0
        z = weight * total + math.sqrt(max(1 - i * correlation * weight, 0.0)) * rng.standard_normal()
        total += z
        yield z
