"""Pi, from darts thrown at a quarter circle: a sample of a few instructions."""


def sample(rng):
    x = rng.random()
    y = rng.random()
    return 4.0 if x * x + y * y <= 1.0 else 0.0
