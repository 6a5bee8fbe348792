"""numpy.random. Its global functions draw from the sample's own stream, as rng does."""

import generator
from generator import (
    beta,
    binomial,
    chisquare,
    choice,
    dirichlet,
    exponential,
    f,
    gamma,
    geometric,
    gumbel,
    hypergeometric,
    laplace,
    logistic,
    lognormal,
    logseries,
    multinomial,
    multivariate_normal,
    negative_binomial,
    noncentral_chisquare,
    noncentral_f,
    normal,
    pareto,
    permutation,
    poisson,
    power,
    random,
    rayleigh,
    shuffle,
    standard_cauchy,
    standard_exponential,
    standard_gamma,
    standard_normal,
    standard_t,
    triangular,
    uniform,
    vonmises,
    wald,
    weibull,
    zipf,
)

random_sample = random


def rand(*shape: int) -> object:
    return random(shape or None)


def randn(*shape: int) -> object:
    return standard_normal(shape or None)


def randint(low: int, high: int | None = None, size: object = None, dtype: type = int) -> object:
    return generator.integers(low, high, size, dtype)


def seed(seed: object = None) -> None:
    raise NotImplementedError("a model cannot seed its draws, or all samples would be the same; use --seed")


def default_rng(seed: object = None) -> object:
    if seed is not None and seed is not generator:
        raise NotImplementedError("a model cannot seed its draws, or all samples would be the same; use rng and --seed")
    return generator
