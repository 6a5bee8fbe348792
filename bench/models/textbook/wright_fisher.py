"""Population genetics: fixation of a favoured allele in the Wright-Fisher model."""


def sample(rng, N=100, s=0.02, copies=10):
    generations = 0
    while 0 < copies < 2 * N:
        p = copies / (2 * N)
        p = p * (1 + s) / (1 + p * s)
        copies = rng.binomial(2 * N, p)
        generations += 1
    return {"fixed": copies == 2 * N, "generations": generations}
