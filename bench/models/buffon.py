"""Chance that Buffon's needle crosses a line. True value: 2 / pi times length over spacing."""

import math


def sample(rng, length=1.0, spacing=2.0):
    centre = rng.uniform(0.0, spacing / 2)
    angle = rng.uniform(0.0, math.pi / 2)
    return centre <= length / 2 * math.sin(angle)
