"""The methods of rng, with the names, arguments and errors of numpy.random.Generator."""

import np_sampling
from distributions import (  # noqa: F401
    beta,
    binomial,
    chisquare,
    f,
    gamma,
    geometric,
    gumbel,
    hypergeometric,
    laplace,
    logistic,
    lognormal,
    logseries,
    negative_binomial,
    noncentral_chisquare,
    noncentral_f,
    pareto,
    poisson,
    power,
    rayleigh,
    standard_cauchy,
    standard_gamma,
    standard_t,
    triangular,
    vonmises,
    wald,
    weibull,
    zipf,
)
from intrinsics import (
    draw_bits,
    draw_exponential,
    draw_normal,
    draw_uniform,
    fabs,
    has_method,
    mul32,
    proven,
    shift_right,
    within,
    wrapping_add,
    wrapping_sub,
)
from np_multivariate import dirichlet, multinomial, multivariate_hypergeometric, multivariate_normal  # noqa: F401
from np_sampling import choice, permutation, shuffle  # noqa: F401

_LOW_HALF = 0xFFFFFFFF


def _sampled(sampler: object, size: object, *args: object) -> object:
    """Returns sampler(*args) or, given a size or sequences as arguments, an array of such draws."""
    many = size is not None
    for arg in args:
        many |= has_method(arg, "__len__")
    return np_sampling.sampled(sampler, size, args) if many else sampler(*args)


def random(size: object = None) -> float:
    return _sampled(draw_uniform, size)


def standard_normal(size: object = None) -> float:
    return _sampled(draw_normal, size)


def standard_exponential(size: object = None) -> float:
    return _sampled(draw_exponential, size)


def uniform(low: float = 0.0, high: float = 1.0, size: object = None) -> float:
    return _sampled(_uniform, size, low, high)


def normal(loc: float = 0.0, scale: float = 1.0, size: object = None) -> float:
    return _sampled(_normal, size, loc, scale)


def exponential(scale: float = 1.0, size: object = None) -> float:
    return _sampled(_exponential, size, scale)


def integers(low: int, high: int | None = None, size: object = None, dtype: type = int, endpoint: bool = False) -> int:
    if dtype is not int:
        raise NotImplementedError("integers supports only dtype=int")
    if high is None:
        low, high = 0, low
    return _sampled(_integer, size, low, high, endpoint)


def _uniform(low: float, high: float) -> float:
    width = float(high) - float(low)
    if not fabs(width) < float("inf"):
        raise OverflowError("high - low range exceeds valid bounds")
    if width < 0.0:
        raise ValueError("high - low < 0")
    return float(low) + width * draw_uniform()


def _normal(loc: float, scale: float) -> float:
    if scale < 0:
        raise ValueError("scale < 0")
    return float(loc) + float(scale) * draw_normal()


def _exponential(scale: float) -> float:
    if scale < 0:
        raise ValueError("scale < 0")
    return float(scale) * draw_exponential()


def _integer(low: int, high: int, endpoint: bool) -> int:
    low, last = int(low), int(high) - (not endpoint)
    if low > last:
        raise ValueError("low > high" if endpoint else "low >= high")
    if proven(low == 0):
        return within(_up_to(within(last, 0, last)), 0, last)
    return within(wrapping_add(low, _up_to(wrapping_sub(last, low))), low, last)


def _up_to(last: int) -> int:
    """Returns one of 0 to last, read as unsigned, each equally likely."""
    if proven(last > 0) and proven(last & (last + 1) == 0):
        return shift_right(draw_bits(), 64 - last.bit_length())
    if 0 <= last < _LOW_HALF:
        return _below(within(last + 1, 1, _LOW_HALF))
    mask = last
    for shift in (1, 2, 4, 8, 16, 32):
        mask |= shift_right(mask, shift)
    while True:
        x = draw_bits() & mask
        if x ^ -(2**63) <= last ^ -(2**63):
            return x


def _below(n: int) -> int:
    """Returns the top of the 96-bit product of n and a draw: Lemire, "Fast random integer generation in an interval".

    Each result's chance is within 2**-64 of 1 / n, which no job has enough samples to show. Lemire's rejection
    would remove that, but would make a loop of every draw.
    """
    bits = draw_bits()
    return shift_right(wrapping_add(mul32(shift_right(bits, 32), n), shift_right(mul32(bits, n), 32)), 32)
