"""Pharmacology: peak, trough and exposure of a patient on repeated oral doses."""
import numpy as np

TYPICAL = np.array([4.0, 35.0, 1.2])  # clearance, volume, absorption rate
OMEGA = np.array([[0.09, 0.03, 0.0], [0.03, 0.06, 0.0], [0.0, 0.0, 0.16]])


def sample(rng, dose=250.0, interval=12.0, doses=6, target=2.0):
    weight = np.clip(rng.normal(75, 14), 40, 140)
    cl, v, ka = TYPICAL * np.exp(rng.multivariate_normal(np.zeros(3), OMEGA))
    cl *= (weight / 70) ** 0.75
    v *= weight / 70
    ke = cl / v

    t = np.linspace((doses - 1) * interval, doses * interval, 25)
    since = t[:, None] - interval * np.arange(doses)[None, :]
    conc = (dose * ka / (v * (ka - ke)) * (np.exp(-ke * since) - np.exp(-ka * since))).sum(axis=1)
    auc = np.sum((conc[1:] + conc[:-1]) / 2 * np.diff(t))
    return {"peak": conc.max(), "trough": conc[-1], "auc": auc, "on_target": np.all(conc > target)}
