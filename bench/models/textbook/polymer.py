"""Polymer science: Rosenbluth growth of a self-avoiding walk on the square lattice."""

STEPS = [(1, 0), (-1, 0), (0, 1), (0, -1)]


def sample(rng, length=30):
    x = y = 0
    visited = {(0, 0)}
    weight = 1.0
    for _ in range(length):
        free = [(x + dx, y + dy) for dx, dy in STEPS if (x + dx, y + dy) not in visited]
        if not free:
            return {"weight": 0.0, "weighted_r2": 0.0}
        weight *= len(free) / 2.638
        x, y = free[rng.integers(len(free))]
        visited.add((x, y))
    return {"weight": weight, "weighted_r2": weight * (x * x + y * y)}
