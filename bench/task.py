"""A task for the dispatch benchmark: one sample, which takes a time in proportion to steps."""

from typing import Any


def sample(rng: Any, steps: int = 0) -> float:
    x: float = rng.random()
    for _ in range(steps):
        x = 3.9 * x * (1.0 - x)
    return x
