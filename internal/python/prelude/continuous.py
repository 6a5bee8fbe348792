"""Samplers of the continuous distributions of numpy.random.Generator, with its checks and messages.

Arguments are floats. As in NumPy, most samplers pass a NaN on, so their loops ask whether to reject.
Many samples run side by side, where a branch costs more than a logarithm: there are no squeezes.
"""

from intrinsics import divide, draw_exponential, draw_normal, draw_uniform, fabs, fma, proven, select, sqrt, within
from libm_exact import remainder
from libm_exp import exp, expm1
from libm_log import log_positive
from libm_pairs import at_least, at_most
from libm_trig import atan

TAU = 6.283185307179586


def standard_gamma(shape: float) -> float:
    if shape < 0.0:
        raise ValueError("shape < 0")
    return unit_gamma(shape)


def gamma(shape: float, scale: float) -> float:
    x = standard_gamma(shape)
    _check_scale(scale)
    return scale * x


def unit_gamma(shape: float) -> float:
    if shape == 1.0:
        return draw_exponential()
    x = raised_gamma(shape)
    if shape < 1.0:
        return select(shape > 0.0, x * exp(divide(-draw_exponential(), shape)), 0.0)
    return x


def raised_gamma(shape: float) -> float:
    """Marsaglia and Tsang (2000). A shape below 1 is raised by 1; a factor exp(-E / shape) undoes that."""
    d = select(shape < 1.0, shape + 2.0 / 3.0, shape - 1.0 / 3.0)
    c = divide(1.0 / 3.0, sqrt(d))
    while True:
        # The floor lies so far out that it is always rejected.
        v = at_least(fma(c, draw_normal(), 1.0), 1e-100)
        w = v - 1.0
        # This form of the log ratio keeps its digits when the shape is large.
        log_ratio = d * fma(w * w, 1.5 - w, 3.0 * (log_positive(v) - w))
        if not log_ratio < -draw_exponential():
            return d * (v * v * v)


def gamma_drop(shape: float, unit: float) -> float:
    """Minus the log of that factor, times a unit that keeps it finite."""
    return select(shape < 1.0, draw_exponential() * divide(unit, shape), 0.0)


def beta(a: float, b: float) -> float:
    if a <= 0.0:
        raise ValueError("a <= 0")
    if b <= 0.0:
        raise ValueError("b <= 0")
    x, y = raised_gamma(a), raised_gamma(b)
    if a < 1.0 or b < 1.0:
        # Both factors may underflow, so apply only their ratio.
        least = at_most(a, b)
        x_drop, y_drop = gamma_drop(a, least), gamma_drop(b, least)
        ratio = exp(divide(-fabs(x_drop - y_drop), least))
        x, y = select(x_drop > y_drop, x * ratio, x), select(x_drop > y_drop, y, y * ratio)
    share = divide(x, x + y)
    return within(share, 0.0, 1.0) if proven(a + b < 1e300) else share


def chisquare(df: float) -> float:
    check_df(df)
    return 2.0 * unit_gamma(0.5 * df)


def f(dfnum: float, dfden: float) -> float:
    check_ratio_dfs(dfnum, dfden)
    return divide(chisquare(dfnum) * dfden, chisquare(dfden) * dfnum)


def standard_t(df: float) -> float:
    return draw_normal() * sqrt(divide(df, chisquare(df)))


def standard_cauchy() -> float:
    top, bottom = draw_normal(), draw_normal()
    return divide(top, select(bottom == 0.0, 1e-17, bottom))


def gumbel(loc: float, scale: float) -> float:
    _check_scale(scale)
    return fma(-scale, _log_exponential(), loc)


def laplace(loc: float, scale: float) -> float:
    _check_scale(scale)
    return fma(scale, draw_exponential() - draw_exponential(), loc)


def logistic(loc: float, scale: float) -> float:
    _check_scale(scale)
    u = open_uniform()
    return fma(scale, log_positive(divide(u, 1.0 - u)), loc)


def lognormal(mean: float, sigma: float) -> float:
    if sigma < 0.0:
        raise ValueError("sigma < 0")
    return exp(fma(sigma, draw_normal(), mean))


def pareto(a: float) -> float:
    if a <= 0.0:
        raise ValueError("a <= 0")
    return expm1(divide(draw_exponential(), a))


def power(a: float) -> float:
    if a <= 0.0:
        raise ValueError("a <= 0")
    return exp(divide(-draw_exponential(), a))


def rayleigh(scale: float) -> float:
    _check_scale(scale)
    return scale * sqrt(2.0 * draw_exponential())


def triangular(left: float, mode: float, right: float) -> float:
    if left > mode:
        raise ValueError("left > mode")
    if mode > right:
        raise ValueError("mode > right")
    if left == right:
        raise ValueError("left == right")
    return triangular_between(left, right, divide(mode - left, right - left))


def triangular_between(start: float, end: float, peak: float) -> float:
    """The mode lies at the share peak of the way from start to end."""
    u = draw_uniform()
    rising = u <= peak
    reach = (end - start) * sqrt(select(rising, u * peak, (1.0 - u) * (1.0 - peak)))
    return select(rising, start + reach, end - reach)


def vonmises(mu: float, kappa: float) -> float:
    """Best and Fisher (1979), in the tangent of half the angle, which suits every kappa."""
    if kappa < 0.0:
        raise ValueError("kappa < 0")
    least = 0.5 + divide(0.25, sqrt(fma(kappa, kappa, 0.25)) + kappa)
    spread = sqrt(divide(least, fma(2.0, kappa, least)))
    while True:
        s = spread * standard_cauchy()
        c = fma(2.0 * kappa, divide(s * s, fma(s, s, 1.0)), least)
        if not draw_uniform() > c * exp(1.0 - c):
            break
    return remainder(fma(2.0, atan(s), mu), TAU)


def wald(mean: float, scale: float) -> float:
    """Michael, Schucany and Haas (1976). The two roots are mean * ratio and mean / ratio."""
    if mean <= 0.0:
        raise ValueError("mean <= 0")
    if scale <= 0.0:
        raise ValueError("scale <= 0")
    z = draw_normal()
    w = z * z * divide(0.5 * mean, scale)
    ratio = 1.0 + w + sqrt(w * (w + 2.0))
    return select(draw_uniform() * (ratio + 1.0) < 1.0, mean * ratio, divide(mean, ratio))


def weibull(a: float) -> float:
    if a < 0.0:
        raise ValueError("a < 0")
    return select(a == 0.0, 0.0, exp(divide(_log_exponential(), a)))


def open_uniform() -> float:
    """Never 0 or 1."""
    return draw_uniform() + 1.1102230246251565e-16


def _log_exponential() -> float:
    return log_positive(at_least(draw_exponential(), 1e-18))


def _check_scale(scale: float) -> None:
    if scale < 0.0:
        raise ValueError("scale < 0")


def check_df(df: float) -> None:
    if df <= 0.0:
        raise ValueError("df <= 0")


def check_ratio_dfs(dfnum: float, dfden: float) -> None:
    if dfnum <= 0.0:
        raise ValueError("dfnum <= 0")
    if dfden <= 0.0:
        raise ValueError("dfden <= 0")
