"""Samplers of the discrete distributions of numpy.random.Generator, and of the mixtures built on them.

Rejection goes without the usual squeezes: where many samples run side by side, the branch costs more than it saves.
"""

from continuous import check_df, check_ratio_dfs, chisquare, open_uniform, unit_gamma
from intrinsics import (
    divide,
    draw_exponential,
    draw_normal,
    draw_uniform,
    fabs,
    floor,
    fma,
    proven,
    select,
    sqrt,
    to_int,
    within,
    wrapping_add,
    wrapping_sub,
)
from libm_exp import exp, expm1
from libm_log import log1p
from libm_pairs import at_least, at_most, polynomial
from libm_special_tables import STIRLING_WIDE

_LARGEST = 0x7FFFFFFFFFFFFFFF
_TWO_TO_63 = 9223372036854775808.0
# Ten standard deviations below the largest int.
_LARGEST_MEAN = 9.223372006484771e18
# From this mean on, transformed rejection holds.
_REJECTION_MEAN = 10.0


def poisson(lam: float) -> int:
    if not lam >= 0.0:
        raise ValueError("lam < 0 or lam is NaN")
    if lam > _LARGEST_MEAN:
        raise ValueError("lam value too large")
    if lam < _REJECTION_MEAN:
        return _search(exp(-within(lam, 0.0, _REJECTION_MEAN)), 0.0, lam)
    return _poisson_by_rejection(lam)


def binomial(n: int, p: float) -> int:
    if not 0.0 <= p <= 1.0:
        raise ValueError("p < 0, p > 1 or p is NaN")
    if n < 0:
        raise ValueError("n < 0")
    rare = at_most(p, 1.0 - p)
    trials = float(n)
    if trials * rare < _REJECTION_MEAN:
        odds = divide(rare, 1.0 - rare)
        count = min(_search(exp(within(trials * log1p(-rare), -15.0, 0.0)), -odds, fma(trials, odds, odds)), n)
    else:
        count = _binomial_by_rejection(trials, rare)
    return within(select(p > 0.5, wrapping_sub(n, count), count), 0, _LARGEST)


def _search(mass: float, a: float, b: float) -> int:
    """Inverts a distribution that has that mass at 0, and a + b / k times the one before at each k."""
    u = draw_uniform()
    below, count = mass, 0
    # Steps that are spelt out need no branch, and with constant arguments each is one comparison.
    for k in (1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0, 16.0):
        if not proven(below > 0.9999):
            count += u >= below
            mass *= fma(b, 1.0 / k, a)
            below += mass
    # Rounding may leave the total short of u, so stop once the masses no longer count.
    while u >= below and mass > 1e-18:
        count = within(wrapping_add(count, 1), 1, 100)
        mass *= fma(b, divide(1.0, float(count)), a)
        below += mass
    return within(count, 0, 100)


def _poisson_by_rejection(mean: float) -> int:
    """Hörmann's PTRS (1993). It draws the distance from a whole number, which floats hold for any mean."""
    base = floor(mean)
    b = fma(2.53, sqrt(mean), 0.931)
    a = fma(0.02483, b, -0.059)
    height = (1.1239 + divide(1.1328, b - 3.4)) * sqrt(6.283185307179586 * mean)
    while True:
        step, slope = _propose(a, b, mean - base + 0.43)
        ratio = exp(-_surprise(mean, step - (mean - base)))
        if open_uniform() * height <= select(step >= -base, slope * ratio, 0.0):
            return within(wrapping_add(to_int(base), to_int(step)), 0, _LARGEST)


def _binomial_by_rejection(n: float, p: float) -> int:
    """Hörmann's BTRS (1993), for p up to a half."""
    mean = n * p
    base = floor(mean)
    fraction = mean - base
    deviation = sqrt(mean * (1.0 - p))
    b = fma(2.53, deviation, 1.15)
    a = fma(0.0248, b, fma(0.01, p, -0.0873))
    height = (2.83 + divide(5.1, b)) * deviation
    at_mode = _split_surprise(mean, n - mean, floor(fraction + p) - fraction)
    while True:
        step, slope = _propose(a, b, fraction + 0.5)
        ratio = exp(at_mode - _split_surprise(mean, n - mean, step - fraction))
        if open_uniform() * height <= select(-base <= step <= n - base, slope * ratio, 0.0):
            return wrapping_add(to_int(base), to_int(step))


def _propose(a: float, b: float, centre: float) -> tuple[float, float]:
    """Returns a transformed uniform rounded down, and the transform's slope there."""
    u = open_uniform() - 0.5
    inverse = divide(1.0, 0.5 - fabs(u))
    return floor(fma(fma(a + a, inverse, b), u, centre)), fma(a * inverse, inverse, b)


def _surprise(mean: float, excess: float) -> float:
    """-log(sqrt(2 pi mean) P), where P is the Poisson mass at mean + excess. It keeps its digits for any mean."""
    after = at_least(mean + excess + 1.0, 1.0)
    inverse = divide(1.0, after)
    log_ratio = log1p(within(at_least(divide(excess + 1.0, mean), -0.9999999999999999), -0.9999999999999999, 1e300))
    return fma(inverse, polynomial(inverse, STIRLING_WIDE), fma(after - 0.5, log_ratio, -1.0 - excess))


def _split_surprise(mean: float, other_mean: float, excess: float) -> float:
    """Two Poisson counts with a fixed sum are binomial."""
    return _surprise(mean, excess) + _surprise(other_mean, -excess)


def hypergeometric(ngood: int, nbad: int, nsample: int) -> int:
    if ngood < 0:
        raise ValueError("ngood < 0")
    if nbad < 0:
        raise ValueError("nbad < 0")
    if nsample < 0:
        raise ValueError("nsample < 0")
    if ngood >= 1_000_000_000 or nbad >= 1_000_000_000:
        raise ValueError("both ngood and nbad must be less than 1000000000")
    total = ngood + nbad
    if total < nsample:
        raise ValueError("ngood + nbad < nsample")
    # Count the rarer kind in the smaller part. The two play the same role.
    kind, part = min(ngood, nbad), min(nsample, total - nsample)
    count = _overlap(min(kind, part), max(kind, part), float(total))
    count = select(ngood > nbad, part - count, count)
    return select(part < nsample, ngood - count, count)


def _overlap(small: int, large: int, total: float) -> int:
    """The size of the overlap of two random subsets, neither over half of the total."""
    if small <= 16:
        left, marked = total, float(large)
        for _ in range(small):
            marked -= select(draw_uniform() * left < marked, 1.0, 0.0)
            left -= 1.0
        return large - to_int(marked)

    # Stadlober's ratio of uniforms (1990).
    m, n = float(small), float(large)
    mean = divide(m * n, total)
    variance = divide(mean * (total - m) * (total - n), total * (total - 1.0))
    width = fma(1.7155277699214135, sqrt(variance + 0.5), 0.8989161620588988)
    at_mode = _table_surprise(m, n, total, mean, floor(divide((m + 1.0) * (n + 1.0), total + 2.0)))
    while True:
        u = open_uniform()
        k = floor(mean + 0.5 + divide(width * (draw_uniform() - 0.5), u))
        ratio = exp(at_mode - _table_surprise(m, n, total, mean, k))
        if u * u <= select(0.0 <= k <= m, ratio, 0.0):
            return to_int(k)


def _table_surprise(m: float, n: float, total: float, mean: float, k: float) -> float:
    """A two-by-two table of Poisson counts with fixed margins is hypergeometric."""
    return _split_surprise(mean, m - mean, k - mean) + _split_surprise(total - m - n + mean, n - mean, k - mean)


def geometric(p: float) -> int:
    if not 0.0 < p <= 1.0:
        raise ValueError("p <= 0, p > 1 or p contains NaNs")
    return _first_success(p)


def _first_success(p: float) -> int:
    failures = divide(draw_exponential(), -log1p(-p))
    return within(select(failures < _TWO_TO_63, wrapping_add(to_int(failures), 1), _LARGEST), 1, _LARGEST)


def logseries(p: float) -> int:
    """Kemp (1981): a geometric whose chance of success is (1 - p) to a uniform power."""
    if not 0.0 <= p < 1.0:
        raise ValueError("p < 0, p >= 1 or p is NaN")
    return _first_success(exp(draw_uniform() * log1p(-p)))


def negative_binomial(n: float, p: float) -> int:
    if n != n:
        raise ValueError("n must not be NaN")
    if n <= 0.0:
        raise ValueError("n <= 0")
    if not 0.0 < p <= 1.0:
        raise ValueError("p <= 0, p > 1 or p contains NaNs")
    odds = divide(1.0 - p, p)
    if odds * (n + 10.0 * sqrt(n)) > _LARGEST_MEAN:
        raise ValueError("n too large or p too small, see Generator.negative_binomial Notes")
    return poisson(odds * unit_gamma(n))


def zipf(a: float) -> int:
    """Devroye (1986), from a Pareto that ends at the largest int."""
    if not a > 1.0:
        raise ValueError("a <= 1 or a is NaN")
    tail = a - 1.0
    reach = expm1(-43.66827237527655 * tail)
    bound = expm1(-0.6931471805599453 * tail)
    while True:
        k = floor(exp(divide(log1p(draw_uniform() * reach), -tail)))
        if draw_uniform() * k * expm1(-tail * log1p(divide(1.0, k))) >= bound and k < _TWO_TO_63:
            return within(to_int(k), 1, _LARGEST)


def noncentral_chisquare(df: float, nonc: float) -> float:
    check_df(df)
    if nonc < 0.0:
        raise ValueError("nonc < 0")
    # A count that large adds nothing that a float could show beside a normal's square.
    if df >= 1.0 or not nonc < _LARGEST_MEAN:
        shifted = draw_normal() + sqrt(nonc)
        return fma(shifted, shifted, 2.0 * unit_gamma(at_least(0.5 * df - 0.5, 0.0)))
    return 2.0 * unit_gamma(0.5 * df + float(poisson(0.5 * nonc)))


def noncentral_f(dfnum: float, dfden: float, nonc: float) -> float:
    check_ratio_dfs(dfnum, dfden)
    return divide(noncentral_chisquare(dfnum, nonc) * dfden, chisquare(dfden) * dfnum)
