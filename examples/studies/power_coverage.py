"""Power and coverage of four two-sample procedures under three error laws."""
import numpy as np
from scipy import stats

ALPHA = 0.05


def draw_errors(rng, law, n):
    """Errors with mean 0 and variance 1."""
    if law == "normal":
        return rng.normal(size=n)
    elif law == "t3":
        return rng.standard_t(3, size=n) / np.sqrt(3.0)
    elif law == "skewed":
        shape = 2.0
        return (rng.gamma(shape, 1.0, n) - shape) / np.sqrt(shape)
    raise ValueError(f"unknown error law {law!r}")


def welch(x, y):
    vx, vy = x.var(ddof=1) / len(x), y.var(ddof=1) / len(y)
    se = np.sqrt(vx + vy)
    df = (vx + vy) ** 2 / (vx**2 / (len(x) - 1) + vy**2 / (len(y) - 1))
    return y.mean() - x.mean(), se, df


def regression(x, y):
    """The pooled t test, as the slope of a least-squares fit on a group indicator."""
    response = np.concatenate([x, y])
    group = np.r_[np.zeros(len(x)), np.ones(len(y))]
    design = np.column_stack((np.ones_like(group), group))
    beta, *_ = np.linalg.lstsq(design, response, rcond=None)
    residuals = response - design @ beta
    df = design.shape[0] - design.shape[1]
    covariance = residuals @ residuals / df * np.linalg.inv(design.T @ design)
    return beta[1], np.sqrt(np.diag(covariance))[1], df


def rank_sum_p(x, y):
    n, m = len(x), len(y)
    ranks = stats.rankdata(np.concatenate((x, y)))
    z = (ranks[:n].sum() - n * (n + m + 1) / 2) / np.sqrt(n * m * (n + m + 1) / 12)
    return 2 * stats.norm.sf(abs(z))


METHODS = {"pooled": regression, "welch": welch}


def sample(rng, n=64, effect=0.5, law="normal", trials=20, p=0.1):
    x = draw_errors(rng, law, n)
    y = effect + draw_errors(rng, law, n)

    out = {}
    for name, method in METHODS.items():
        estimate, se, df = method(x, y)
        half_width = stats.t.ppf(1 - ALPHA / 2, df) * se
        out[f"{name}_reject"] = 2 * stats.t.sf(np.abs(estimate / se), df) < ALPHA
        out[f"{name}_cover"] = estimate - half_width <= effect <= estimate + half_width
    out["bias"] = estimate - effect
    out["squared_error"] = (estimate - effect) ** 2
    out["wilcoxon_reject"] = rank_sum_p(x, y) < ALPHA
    out["scipy_reject"] = stats.ttest_ind(x, y).pvalue < ALPHA

    p_hat = rng.binomial(trials, p) / trials
    margin = stats.norm.ppf(1 - ALPHA / 2) * (p_hat * (1 - p_hat) / trials) ** 0.5
    out["wald_cover"] = abs(p_hat - p) <= margin
    return out
