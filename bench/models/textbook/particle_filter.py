"""Signal processing: the error of a bootstrap particle filter on the nonlinear growth model."""
import numpy as np


def drift(x, k):
    return 0.5 * x + 25 * x / (1 + x**2) + 8 * np.cos(1.2 * k)


def sample(rng, particles=100, steps=25):
    x = 0.1
    cloud = rng.normal(0, 2, particles)
    errors = []
    for k in range(steps):
        x = drift(x, k) + rng.normal(0, np.sqrt(10))
        y = x**2 / 20 + rng.normal()
        cloud = drift(cloud, k) + rng.normal(0, np.sqrt(10), particles)
        log_w = -0.5 * (y - cloud**2 / 20) ** 2
        w = np.exp(log_w - log_w.max())
        w /= w.sum()
        errors.append(np.dot(w, cloud) - x)
        cloud = cloud[rng.choice(particles, size=particles, p=w)]
    return np.sqrt(np.mean(np.square(errors)))
