"""Chance that two random integers are coprime, by Euclid's algorithm. It tends to 6 / pi^2."""


def sample(rng, limit=1_000_000):
    a = rng.integers(1, limit + 1)
    b = rng.integers(1, limit + 1)
    while b != 0:
        a, b = b, a % b
    return a == 1
