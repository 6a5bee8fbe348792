"""A year of claims on a book of policies, gross and net of reinsurance."""
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import gamma, t

book = pd.read_csv(Path(__file__).parent / "book.csv")
book = book[book["status"] == "active"]

frequency = book["frequency"].to_numpy()
sum_insured = book["sum_insured"].values
deductible = book.deductible.to_numpy()
is_property = (book["line"] == "property").to_numpy()

LAYERS = [(50_000, 100_000), (150_000, 350_000)]  # attachment, limit


def layer(losses, attachment, limit):
    return np.clip(losses - attachment, 0, limit)


def sample(rng, rho=0.5, nu=4, quota_share=0.2, tail=2.5):
    # The two lines' claim rates are tied by a t copula.
    z = rng.multivariate_normal([0, 0], [[1, rho], [rho, 1]])
    u = t.cdf(z / np.sqrt(rng.chisquare(nu) / nu), df=nu)
    shock = gamma.ppf(u, a=20, scale=1 / 20)

    counts = rng.poisson(frequency * np.where(is_property, shock[0], shock[1]))
    policy = np.repeat(np.arange(len(book)), counts)
    n = policy.size
    ground_up = np.where(is_property[policy], rng.lognormal(9.0, 1.2, size=n), 8_000 * (1 + rng.pareto(tail, size=n)))
    paid = np.minimum(np.maximum(ground_up - deductible[policy], 0.0), sum_insured[policy])

    gross = paid.sum()
    ceded = sum(layer(paid, *terms).sum() for terms in LAYERS)
    return {
        "gross": gross,
        "net": (1 - quota_share) * (gross - ceded),
        "largest": paid.max(initial=0.0),
        "large_claims": np.count_nonzero(paid > LAYERS[0][0]),
        "property": paid[is_property[policy]].sum(),
        "textbook": rng.exponential(1.0, rng.poisson(10)).sum(),
    }
