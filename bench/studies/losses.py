"""A year's claims on a book of policies, before and after a layer of reinsurance."""

import numpy as np
import pandas as pd

policies = pd.read_csv("policies.csv")
expected = policies["frequency"].sum()
share = np.cumsum(policies["frequency"].to_numpy()) / expected
deductible, limit = policies["deductible"].to_numpy(), policies["limit"].to_numpy()


def sample(rng, retention=20.0, cover=50.0):
    count = rng.poisson(expected)
    policy = np.searchsorted(share[:-1], rng.random(count))
    paid = np.clip(rng.lognormal(1.0, 1.2, size=count) - deductible[policy], 0, limit[policy])
    ceded = np.minimum(paid[paid > retention] - retention, cover)
    return {"gross": paid.sum(), "net": paid.sum() - ceded.sum()}
