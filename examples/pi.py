"""The smallest model: four times the share of a square's points that lie in its circle."""


def sample(rng):
    x, y = rng.random(), rng.random()
    return 4.0 * (x * x + y * y < 1.0)
