"""Distance from the start after Pearson's random walk in the plane."""

import math


def sample(rng, steps=50):
    x = y = 0.0
    for _ in range(steps):
        angle = 2.0 * math.pi * rng.random()
        x += math.cos(angle)
        y += math.sin(angle)
    return math.sqrt(x * x + y * y)
