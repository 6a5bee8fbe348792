"""Two questions about one epidemic: outbreak.py and outbreak.py:major."""


def final_size(rng, r0, population):
    susceptible, infective = population - 1, 1
    while infective > 0:
        pressure = r0 * susceptible / population
        if rng.random() * (pressure + 1.0) < pressure:
            susceptible, infective = susceptible - 1, infective + 1
        else:
            infective -= 1
    return 1.0 - susceptible / population


def sample(rng, r0=2.0, population=2000):
    """A dict gives several outputs, and the mean of a bool is a probability."""
    infected = final_size(rng, r0, population)
    return {"dies_out": infected < 0.1, "infected": infected}


def major(rng, r0=2.0, population=2000):
    """None skips a sample, so this mean is over the major outbreaks alone."""
    infected = final_size(rng, r0, population)
    return infected if infected >= 0.1 else None
