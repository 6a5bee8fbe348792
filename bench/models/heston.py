"""Price of a call under Heston's model, by Euler steps with full truncation: two normals a step."""

import math


def sample(rng, strike=100.0, v0=0.0175, kappa=1.5768, theta=0.0398, xi=0.5751, rho=-0.5711, steps=100):
    dt = 1.0 / steps
    log_spot = math.log(100.0)
    variance = v0
    for _ in range(steps):
        z1 = rng.standard_normal()
        z2 = rho * z1 + math.sqrt(1.0 - rho * rho) * rng.standard_normal()
        v = max(variance, 0.0)
        log_spot += -0.5 * v * dt + math.sqrt(v * dt) * z1
        variance += kappa * (theta - v) * dt + xi * math.sqrt(v * dt) * z2
    return max(math.exp(log_spot) - strike, 0.0)
