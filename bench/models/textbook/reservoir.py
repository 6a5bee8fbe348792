"""Hydrology: the reliability of a reservoir fed by seasonal, autocorrelated inflows."""
import numpy as np

MEAN_LOG_FLOW = np.log([60, 75, 110, 150, 130, 80, 45, 30, 28, 35, 45, 55])


def sample(rng, capacity=400.0, demand=65.0, years=30, rho=0.6, sigma=0.4):
    months = 12 * years
    noise = rng.normal(0, sigma * np.sqrt(1 - rho**2), months)
    anomaly = np.zeros(months)
    for m in range(1, months):
        anomaly[m] = rho * anomaly[m - 1] + noise[m]
    inflow = np.exp(np.tile(MEAN_LOG_FLOW, years) + anomaly)

    storage, failures = capacity, 0
    for q in inflow:
        storage = min(storage + q - demand, capacity)
        if storage < 0:
            failures += 1
            storage = 0.0
    return {"reliability": 1 - failures / months, "flood": inflow.reshape(years, 12).max(axis=1).mean()}
