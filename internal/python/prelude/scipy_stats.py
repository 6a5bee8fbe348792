"""scipy.stats. As there, a distribution's bad parameters give NaN."""

import libm_pairs as _pairs
import np_ufuncs as _ufuncs
import tails as _tails
from hypotheses import (
    kurtosis, pearsonr, rankdata, ranksums, sem, skew, spearmanr, ttest_1samp, ttest_ind, ttest_rel, zscore,
)
from intrinsics import divide, new, select
from np_array import elementwise


class _Family:
    """A distribution that takes its parameters with each call, or is called to fix them."""

    _standard: tuple  # pdf, cdf, sf, ppf and isf, of a value and the shape parameters
    _bind: object  # turns parameters as given into (loc, scale, *shapes)

    def __new__(cls, standard: tuple, bind: object) -> object:
        return new(cls, standard, bind)

    def __call__(self, *args: float, **named: float) -> object:
        return _Family(self._standard, lambda: self._bind(*args, **named))

    def pdf(self, x: float, *args: float, **named: float) -> float:
        return _apply(_density, self._standard[0], x, self._bind(*args, **named))

    def cdf(self, x: float, *args: float, **named: float) -> float:
        return _apply(_area, self._standard[1], x, self._bind(*args, **named))

    def sf(self, x: float, *args: float, **named: float) -> float:
        return _apply(_area, self._standard[2], x, self._bind(*args, **named))

    def ppf(self, q: float, *args: float, **named: float) -> float:
        return _apply(_quantile, self._standard[3], q, self._bind(*args, **named))

    def isf(self, q: float, *args: float, **named: float) -> float:
        return _apply(_quantile, self._standard[4], q, self._bind(*args, **named))


def _apply(shifted: object, standard: object, x: float, parameters: tuple) -> float:
    def one(x: float, loc: float, scale: float, *shapes: float) -> float:
        y = shifted(lambda z: standard(z, *(float(shape) for shape in shapes)), float(x), float(loc), float(scale))
        return select(scale > 0, y, _pairs.NAN)

    return elementwise(one, x, *parameters)


def _density(pdf: object, x: float, loc: float, scale: float) -> float:
    return divide(_area(pdf, x, loc, scale), scale)


def _area(cdf: object, x: float, loc: float, scale: float) -> float:
    return cdf(divide(x - loc, scale))


def _quantile(ppf: object, q: float, loc: float, scale: float) -> float:
    return ppf(q) * scale + loc


def _symmetric(pdf: object, sf: object, isf: object) -> tuple:
    return pdf, lambda x, *shapes: sf(-x, *shapes), sf, lambda q, *shapes: -isf(q, *shapes), isf


def _located(loc: float = 0.0, scale: float = 1.0) -> tuple:
    return loc, scale


def _with_df(df: float, loc: float = 0.0, scale: float = 1.0) -> tuple:
    return loc, scale, df


def _with_a(a: float, loc: float = 0.0, scale: float = 1.0) -> tuple:
    return loc, 0.5 * scale, 2 * a


def _with_s(s: float, loc: float = 0.0, scale: float = 1.0) -> tuple:
    return loc, scale, s


def _log_score(x: float, s: float) -> float:
    return select(s > 0, divide(_ufuncs.log(_ufuncs.maximum(x, 0.0)), s), _pairs.NAN)


def _probability(q: float) -> float:
    return select((q >= 0) & (q <= 1), q, _pairs.NAN)


_CHI2 = _tails.chi2_pdf, _tails.chi2_cdf, _tails.chi2_sf, _tails.chi2_ppf, _tails.chi2_isf
_EXPONENTIAL = (
    lambda x: select(x < 0, 0.0, _ufuncs.exp(-x)),
    lambda x: -_ufuncs.expm1(-_ufuncs.maximum(x, 0.0)),
    lambda x: _ufuncs.exp(-_ufuncs.maximum(x, 0.0)),
    lambda q: -_ufuncs.log1p(-_probability(q)),
    lambda q: -_ufuncs.log(_probability(q)),
)
_LOGNORMAL = (
    lambda x, s: select((x <= 0) & (s > 0), 0.0, divide(_tails.normal_pdf(_log_score(x, s)), s * x)),
    lambda x, s: _tails.normal_sf(-_log_score(x, s)),
    lambda x, s: _tails.normal_sf(_log_score(x, s)),
    lambda q, s: select(s > 0, _ufuncs.exp(s * _tails.normal_ppf(q)), _pairs.NAN),
    lambda q, s: select(s > 0, _ufuncs.exp(-s * _tails.normal_ppf(q)), _pairs.NAN),
)

norm = _Family(_symmetric(_tails.normal_pdf, _tails.normal_sf, lambda q: -_tails.normal_ppf(q)), _located)
t = _Family(_symmetric(_tails.t_pdf, _tails.t_sf, _tails.t_isf), _with_df)
chi2 = _Family(_CHI2, _with_df)
gamma = _Family(_CHI2, _with_a)
expon = _Family(_EXPONENTIAL, _located)
lognorm = _Family(_LOGNORMAL, _with_s)
