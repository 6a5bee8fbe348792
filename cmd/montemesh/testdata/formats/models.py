def sample(rng, table=None):
    return rng.choice(table["x"])


def normal(rng, centre=0.0):
    return centre + rng.standard_normal()


def study(run):
    return run(normal, 1000, centre=run(normal, 100))


def chain(rng):
    x = 0.0
    while True:
        x = 0.5 * x + rng.standard_normal()
        yield x
