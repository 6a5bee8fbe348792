"""Transport: the flow on a ring road in the Nagel-Schreckenberg model."""
import numpy as np


def sample(rng, cells=100, cars=20, v_max=5, dawdle=0.3, steps=100):
    position = np.sort(rng.choice(cells, cars, replace=False))
    speed = np.zeros(cars, dtype=int)
    moved = 0
    for _ in range(steps):
        gap = (np.roll(position, -1) - position - 1) % cells
        speed = np.minimum(np.minimum(speed + 1, v_max), gap)
        slow = (rng.random(cars) < dawdle) & (speed > 0)
        speed[slow] -= 1
        position = (position + speed) % cells
        moved += speed.sum()
    return moved / (steps * cells)
