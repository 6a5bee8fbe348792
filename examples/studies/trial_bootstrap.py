"""Bootstraps and a permutation test on a trial with two arms and some missing outcomes."""
import csv

import numpy as np

with open("trial.csv", newline="") as f:
    rows = [row for row in csv.DictReader(f) if row["outcome"] != ""]

dose = np.array([float(row["dose"]) for row in rows])
outcome = np.array([float(row["outcome"]) for row in rows])
arm = np.array([row["arm"] for row in rows])

treated, control = outcome[arm == "treated"], outcome[arm == "control"]
observed = treated.mean() - control.mean()


def moving_blocks(rng, x, length):
    starts = rng.integers(0, len(x) - length + 1, size=-(-len(x) // length))
    return np.concatenate([x[s:s + length] for s in starts])[:len(x)]


def sample(rng, block=5):
    n = len(outcome)
    idx = rng.integers(n, size=n)
    slope, intercept = np.polyfit(dose[idx], outcome[idx], 1)

    a, b = (rng.choice(group, size=len(group), replace=True) for group in (treated, control))
    shuffled = rng.permutation(outcome)
    difference = shuffled[:len(treated)].mean() - shuffled[len(treated):].mean()

    return {
        "median": np.median(outcome[idx]),
        "iqr": np.subtract(*np.percentile(outcome[idx], [75, 25])),
        "slope": slope,
        "correlation": np.corrcoef(dose[idx], outcome[idx])[0, 1],
        "ratio": a.mean() / b.mean(),
        "block_mean": moving_blocks(rng, outcome, block).mean(),
        "p_value": abs(difference) >= abs(observed),
        "one_to_ten": np.mean(rng.choice(np.arange(1, 11), 10)),
    }
