"""A task for the dispatch benchmark, in CPython: it keeps its thread busy for a millisecond, as the rivals' does."""

import time
from typing import Any


def sample(rng: Any) -> float:
    until = time.thread_time() + 0.001
    while time.thread_time() < until:
        sum(range(200))
    return float(rng.random())
