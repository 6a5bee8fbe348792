"""A call under Heston's model, and its delta from the same draws. Its exact price is 5.785155."""

import numpy as np


def sample(rng, steps=252, v0=0.0175, kappa=1.5768, theta=0.0398, xi=0.5751, rho=-0.5711):
    dt = 1 / steps
    factor = np.linalg.cholesky([[1, rho], [rho, 1]])
    shocks = rng.standard_normal((steps, 2)) @ factor.T
    log_return, variance = 0.0, v0
    for z, w in shocks:
        positive = max(variance, 0.0)
        log_return += -0.5 * positive * dt + np.sqrt(positive * dt) * z
        variance += kappa * (theta - positive) * dt + xi * np.sqrt(positive * dt) * w
    down, middle, up = np.maximum(np.array([99, 100, 101]) * np.exp(log_return) - 100, 0)
    return {"price": middle, "delta": (up - down) / 2}
