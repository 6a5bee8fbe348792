"""Power, coverage and bias of two-sample tests. With the defaults, the t test's power is 0.80."""

import numpy as np
from scipy import stats


def errors(rng, law, n):
    if law == "normal":
        return rng.standard_normal(n)
    if law == "t":
        return rng.standard_t(3, size=n) / np.sqrt(3)
    if law == "skewed":
        return (rng.gamma(2.0, size=n) - 2) / np.sqrt(2)
    raise ValueError(f"unknown law {law!r}")


def sample(rng, n=64, effect=0.5, law="normal", method="t"):
    x = errors(rng, law, n)
    y = errors(rng, law, n) + effect
    difference = y.mean() - x.mean()
    stderr = np.sqrt((x.var(ddof=1) + y.var(ddof=1)) / n)
    critical = stats.t.ppf(0.975, 2 * n - 2)
    if method == "t":
        reject = abs(difference) > critical * stderr
    elif method == "ranks":
        ranks = np.concatenate([x, y]).argsort().argsort() + 1
        z = (ranks[:n].sum() - n * (2 * n + 1) / 2) / np.sqrt(n * n * (2 * n + 1) / 12)
        reject = 2 * stats.norm.sf(abs(z)) < 0.05
    else:
        design = np.column_stack([np.ones(2 * n), np.repeat([0, 1], n)])
        beta, residuals, _, _ = np.linalg.lstsq(design, np.concatenate([x, y]), rcond=None)
        variance = residuals[0] / (2 * n - 2) * np.linalg.inv(design.T @ design)[1, 1]
        reject = abs(beta[1]) > critical * np.sqrt(variance)
    return {"reject": reject, "covers": abs(difference - effect) <= critical * stderr, "bias": difference - effect}
