"""scipy.special. As there, functions take arrays, and give NaN outside their domains."""

import math as _math

import libm_exp as _exp
import libm_log as _log
import libm_pairs as _pairs
import libm_special as _special
import libm_special_tables as _tables
import logarithms as _logarithms
import np_array as _array
import numpy as _np
import tails as _tails
import tails_beta as _beta
from intrinsics import as_real, divide, fabs, floor, select


def _of_floats(kernel: object) -> object:
    def function(*args: object) -> object:
        return _array.like(_array.elementwise(lambda *items: kernel(*(as_real(x) for x in items)), *args), *args)

    return function


def _logit(p: float) -> float:
    # Near a half, the odds would round away the digits of the result.
    near = _log.log1p(divide(2.0 * p - 1.0, 1.0 - p))
    return select(p > 0.25, near, _log.log(divide(p, 1.0 - p)))


def _erfinv(y: float) -> float:
    if fabs(y) < 0.5:
        return _tails.ROOT_HALF * y * _pairs.polynomial(-_log.log1p(-y * y) - 3.0, _tables.PPF_MIDDLE)
    return _pairs.times_sign(-_tails.ROOT_HALF * _tails.normal_ppf(0.5 - 0.5 * fabs(y)), y)


def _betaln(a: float, b: float) -> float:
    if a < 0.0 or b < 0.0:
        raise NotImplementedError("beta and betaln are not supported for negative arguments")
    inside = select(a + b == _pairs.INF, -_pairs.INF, _logarithms.beta(a, b))
    return select((a == 0.0) | (b == 0.0), _pairs.INF, inside)


def _betainc(a: float, b: float, x: float) -> float:
    # At the limits of a and b, all the mass is at one end.
    at_zero, at_one = (a == 0.0) | (b == _pairs.INF), (b == 0.0) | (a == _pairs.INF)
    area = select(at_zero | at_one, float(select(at_zero, x > 0.0, x == 1.0)), _beta.areas(x, 1.0 - x, a, b)[0])
    return select((a >= 0.0) & (b >= 0.0) & (x >= 0.0) & (x <= 1.0) & (not (at_zero & at_one)), area, _pairs.NAN)


def _gamma_area(tail: object, whole: float, a: float, x: float) -> float:
    """whole is the area where all the mass is below x."""
    area = select((a == 0.0) & (x > 0.0), whole, select((a == _pairs.INF) & (x < a), 1.0 - whole, tail(x, a)[0]))
    return select(x < 0.0, _pairs.NAN, area)


def _comb(n: float, k: float) -> float:
    if not 0.0 <= k <= n:
        return 0.0
    if k != floor(k) or n != floor(n):
        return divide(_exp.exp(-_logarithms.beta(k + 1.0, n - k + 1.0)), n + 1.0)
    # A product is exact while the result is small, and soon overflows where it is long.
    ways, i = 1.0, 0.0
    while i < _pairs.at_most(k, n - k) and ways < _pairs.INF:
        ways, i = select(ways < 1e16, divide(ways * (n - i), i + 1.0), ways * divide(n - i, i + 1.0)), i + 1.0
    return ways


expit = _of_floats(lambda x: divide(1.0, 1.0 + _exp.exp(-x)))
log_expit = _of_floats(lambda x: _pairs.at_most(x, 0.0) - _log.log1p(_exp.exp(-fabs(x))))
logit = _of_floats(_logit)
erf = _of_floats(_special.erf)
erfc = _of_floats(_special.erfc)
erfinv = _of_floats(_erfinv)
ndtr = _of_floats(lambda x: _tails.normal_sf(-x))
log_ndtr = _of_floats(lambda x: _logarithms.normal_sf(-x))
ndtri = _of_floats(_tails.normal_ppf)
gamma = _of_floats(_special.gamma)
gammaln = _of_floats(lambda x: select(x == -_pairs.INF, x, _special.lgamma(x)))
gammainc = _of_floats(lambda a, x: _gamma_area(_tails.gamma_lower, 1.0, a, x))
gammaincc = _of_floats(lambda a, x: _gamma_area(_tails.gamma_upper, 0.0, a, x))
beta = _of_floats(lambda a, b: _exp.exp(_betaln(a, b)))
betaln = _of_floats(_betaln)
betainc = _of_floats(_betainc)
xlogy = _of_floats(lambda x, y: select((x == 0.0) & (y == y), 0.0, x * _log.log(y)))


def comb(N: object, k: object, *, exact: bool = False) -> object:
    if exact:
        return _math.comb(N, k) if 0 <= k <= N else 0
    return _of_floats(_comb)(N, k)


def factorial(n: object, exact: bool = False) -> object:
    if exact:
        return _array.elementwise(lambda n: 0 if n < 0 else _math.factorial(n), n)
    return _of_floats(lambda n: select(n < 0.0, 0.0, _special.gamma(n + 1.0)))(n)


def logsumexp(a: object, axis: int | None = None, b: object = None, keepdims: bool = False) -> object:
    # An item without weight must not set the scale.
    a = _np.asarray(a, float) if b is None else _np.where(_np.equal(b, 0), -_pairs.INF, a)
    top = _np.max(a, axis, keepdims=True, initial=-_pairs.INF)
    top = _np.where(_np.isfinite(top), top, 0.0)
    terms = _np.exp(a - top) if b is None else _np.exp(a - top) * b
    return _np.log(_np.sum(terms, axis, keepdims=keepdims)) + _np.sum(top, axis, keepdims=keepdims)


def softmax(x: object, axis: int | None = None) -> object:
    terms = _np.exp(_np.asarray(x, float) - _np.max(x, axis, keepdims=True))
    return terms / terms.sum(axis, keepdims=True)
