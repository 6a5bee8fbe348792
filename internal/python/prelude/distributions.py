"""The signatures of rng's distributions. Their samplers are read only when a model uses one."""

import continuous
import discrete
from generator import _sampled


def _of_floats(sampler: object, size: object, *args: object) -> object:
    return _sampled(lambda *numbers: sampler(*(float(x) for x in numbers)), size, *args)


def binomial(n: int, p: float, size: object = None) -> int:
    return _sampled(lambda n, p: discrete.binomial(int(n), float(p)), size, n, p)


def hypergeometric(ngood: int, nbad: int, nsample: int, size: object = None) -> int:
    return _sampled(lambda *counts: discrete.hypergeometric(*(int(n) for n in counts)), size, ngood, nbad, nsample)


def geometric(p: float, size: object = None) -> int:
    return _of_floats(discrete.geometric, size, p)


def logseries(p: float, size: object = None) -> int:
    return _of_floats(discrete.logseries, size, p)


def negative_binomial(n: float, p: float, size: object = None) -> int:
    return _of_floats(discrete.negative_binomial, size, n, p)


def noncentral_chisquare(df: float, nonc: float, size: object = None) -> float:
    return _of_floats(discrete.noncentral_chisquare, size, df, nonc)


def noncentral_f(dfnum: float, dfden: float, nonc: float, size: object = None) -> float:
    return _of_floats(discrete.noncentral_f, size, dfnum, dfden, nonc)


def poisson(lam: float = 1.0, size: object = None) -> int:
    return _of_floats(discrete.poisson, size, lam)


def zipf(a: float, size: object = None) -> int:
    return _of_floats(discrete.zipf, size, a)


def beta(a: float, b: float, size: object = None) -> float:
    return _of_floats(continuous.beta, size, a, b)


def chisquare(df: float, size: object = None) -> float:
    return _of_floats(continuous.chisquare, size, df)


def f(dfnum: float, dfden: float, size: object = None) -> float:
    return _of_floats(continuous.f, size, dfnum, dfden)


def gamma(shape: float, scale: float = 1.0, size: object = None) -> float:
    return _of_floats(continuous.gamma, size, shape, scale)


def gumbel(loc: float = 0.0, scale: float = 1.0, size: object = None) -> float:
    return _of_floats(continuous.gumbel, size, loc, scale)


def laplace(loc: float = 0.0, scale: float = 1.0, size: object = None) -> float:
    return _of_floats(continuous.laplace, size, loc, scale)


def logistic(loc: float = 0.0, scale: float = 1.0, size: object = None) -> float:
    return _of_floats(continuous.logistic, size, loc, scale)


def lognormal(mean: float = 0.0, sigma: float = 1.0, size: object = None) -> float:
    return _of_floats(continuous.lognormal, size, mean, sigma)


def pareto(a: float, size: object = None) -> float:
    return _of_floats(continuous.pareto, size, a)


def power(a: float, size: object = None) -> float:
    return _of_floats(continuous.power, size, a)


def rayleigh(scale: float = 1.0, size: object = None) -> float:
    return _of_floats(continuous.rayleigh, size, scale)


def standard_cauchy(size: object = None) -> float:
    return _of_floats(continuous.standard_cauchy, size)


def standard_gamma(shape: float, size: object = None) -> float:
    return _of_floats(continuous.standard_gamma, size, shape)


def standard_t(df: float, size: object = None) -> float:
    return _of_floats(continuous.standard_t, size, df)


def triangular(left: float, mode: float, right: float, size: object = None) -> float:
    return _of_floats(continuous.triangular, size, left, mode, right)


def vonmises(mu: float, kappa: float, size: object = None) -> float:
    return _of_floats(continuous.vonmises, size, mu, kappa)


def wald(mean: float, scale: float, size: object = None) -> float:
    return _of_floats(continuous.wald, size, mean, scale)


def weibull(a: float, size: object = None) -> float:
    return _of_floats(continuous.weibull, size, a)
