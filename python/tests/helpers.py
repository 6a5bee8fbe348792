"""A user's own module, for the tests."""

SCALE = 3.0


def scaled(x):
    return SCALE * x


def root(x):
    return 1 / x
