"""Python's random module. It draws from the sample's stream, like rng."""

import math as _math

import continuous as _continuous
import discrete as _discrete
import generator as _rng
import np_sampling as _sampling
import sorting as _sorting
from intrinsics import as_index, draw_bits, draw_exponential, draw_normal, draw_uniform, shift_right


def seed(a: object = None, version: int = 2) -> None:
    raise NotImplementedError(
        "seeding would make every sample the same; remove it, and give --seed, from which each sample gets a stream"
    )


def random() -> float:
    return draw_uniform()


def uniform(a: float, b: float) -> float:
    return a + (b - a) * draw_uniform()


def getrandbits(k: int) -> int:
    if k < 0:
        raise ValueError("number of bits must be non-negative")
    if k > 63:
        raise OverflowError("a model's integers hold at most 63 random bits")
    return shift_right(shift_right(draw_bits(), 1), 63 - k)


def randrange(start: int, stop: int | None = None, step: int = 1) -> int:
    if stop is None and step != 1:
        raise TypeError("Missing a non-None stop argument")
    choices = range(start) if stop is None else range(start, stop, step)
    if len(choices) == 0:
        raise ValueError("empty range for randrange()")
    return choices[_rng.integers(len(choices))]


def randint(a: int, b: int) -> int:
    if a > b:
        raise ValueError("empty range for randrange()")
    return _rng.integers(as_index(a), as_index(b), endpoint=True)


def choice(seq: object) -> object:
    if len(seq) == 0:
        raise IndexError("Cannot choose from an empty sequence")
    return seq[_rng.integers(len(seq))]


def binomialvariate(n: int = 1, p: float = 0.5) -> int:
    return _discrete.binomial(as_index(n), float(p))


def gauss(mu: float = 0.0, sigma: float = 1.0) -> float:
    return mu + draw_normal() * sigma


normalvariate = gauss


def lognormvariate(mu: float, sigma: float) -> float:
    return _math.exp(gauss(mu, sigma))


def expovariate(lambd: float = 1.0) -> float:
    return draw_exponential() / lambd


def paretovariate(alpha: float) -> float:
    return _math.exp(draw_exponential() / alpha)


def weibullvariate(alpha: float, beta: float) -> float:
    return alpha * draw_exponential() ** (1.0 / beta)


def gammavariate(alpha: float, beta: float) -> float:
    if alpha <= 0.0 or beta <= 0.0:
        raise ValueError("gammavariate: alpha and beta must be > 0.0")
    return _continuous.unit_gamma(float(alpha)) * beta


def betavariate(alpha: float, beta: float) -> float:
    return _continuous.beta(float(alpha), float(beta))


def triangular(low: float = 0.0, high: float = 1.0, mode: float | None = None) -> float:
    peak = 0.5 if mode is None or high == low else (mode - low) / (high - low)
    return _continuous.triangular_between(float(low), float(high), peak)


def vonmisesvariate(mu: float, kappa: float) -> float:
    return _continuous.vonmises(float(mu), max(float(kappa), 0.0)) % _continuous.TAU


def shuffle(x: list) -> None:
    _sampling.shuffle(x)


def sample(population: object, k: int, *, counts: object = None) -> list:
    if counts is not None:
        totals = _running_totals(counts, len(population), "counts")
        return [population[_bisect(totals, i)] for i in sample(range(totals[-1]), k)]
    n = len(population)
    if not 0 <= k <= n:
        raise ValueError("Sample larger than population or is negative")
    if float(k) * k < 4.0 * n:
        # A few of many: drawing again after a repeat spares copying them all.
        picks = []
        while len(picks) < k:
            i = _rng.integers(n)
            if i not in picks:
                picks.append(i)
    else:
        picks = list(range(n))
        _sampling._shuffle_front(picks, k)
    return [population[picks[i]] for i in range(k)]


def choices(population: object, weights: object = None, *, cum_weights: object = None, k: int = 1) -> list:
    if weights is None and cum_weights is None:
        return [choice(population) for _ in range(k)]
    if cum_weights is None:
        cum_weights = _running_totals(weights, len(population), "weights")
    elif weights is not None:
        raise TypeError("Cannot specify both weights and cumulative weights")
    if len(cum_weights) != len(population):
        raise ValueError("The number of weights does not match the population")
    total = cum_weights[-1]
    if not 0 < total < _math.inf:
        raise ValueError("Total of weights must be greater than zero, and finite")
    return [population[_bisect(cum_weights, draw_uniform() * total)] for _ in range(k)]


def _running_totals(values: object, length: int, name: str) -> list:
    totals = list(values)
    if len(totals) != length:
        raise ValueError(f"The number of {name} does not match the population")
    for i in range(1, length):
        totals[i] += totals[i - 1]
    return totals


def _bisect(totals: object, x: float) -> int:
    return _sorting.first_not(len(totals) - 1, lambda i: totals[i] <= x)
