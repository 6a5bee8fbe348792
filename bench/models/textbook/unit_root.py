"""Econometrics: the size of the Dickey-Fuller test with a constant."""
import numpy as np


def sample(rng, T=100, critical=-2.89):
    y = np.cumsum(rng.standard_normal(T + 1))
    dy = np.diff(y)
    X = np.column_stack([np.ones(T), y[:-1]])
    XtX_inv = np.linalg.inv(X.T @ X)
    beta = XtX_inv @ X.T @ dy
    residuals = dy - X @ beta
    s2 = (residuals**2).sum() / (T - 2)
    t_stat = beta[1] / np.sqrt(s2 * XtX_inv[1, 1])
    return {"t": t_stat, "reject": t_stat < critical}
