"""Chance that a pass-line bet wins at craps. True value: 244 / 495."""


def roll(rng):
    return rng.integers(1, 7) + rng.integers(1, 7)


def sample(rng):
    point = roll(rng)
    if point == 7 or point == 11:
        return True
    if point == 2 or point == 3 or point == 12:
        return False
    while True:
        total = roll(rng)
        if total == point:
            return True
        if total == 7:
            return False
