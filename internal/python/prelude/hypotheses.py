"""The ranks, summaries and tests of scipy.stats, for samples of one dimension."""

import numpy as np
import tails
from intrinsics import counted, divide, sqrt
from records import namedtuple

_Result = namedtuple("Result", "statistic pvalue")


def _vector(a: object) -> np.ndarray:
    a = np.asarray(a)
    if a.ndim != 1:
        raise NotImplementedError("this function of scipy.stats is supported only for one dimension")
    return a


def rankdata(a: object) -> np.ndarray:
    a = np.ravel(a)
    order, ranks, n = a.argsort(), np.zeros(len(a)), len(a)
    ordered = a[order]
    # Equal items share the mean of the first and last of their places.
    first, last = 0, n - 1
    for i in counted(n):
        first = first if ordered[i] == ordered[first] else i
        ranks[order[i]] = first
    for i in range(n - 1, -1, -1):
        last = last if ordered[i] == ordered[last] else i
        ranks[order[i]] = (ranks[order[i]] + last) / 2 + 1
    return ranks * np.nan if n > 0 and np.isnan(ordered[-1]) else ranks


def sem(a: object, *, ddof: int = 1) -> float:
    return divide(_vector(a).std(ddof=ddof), sqrt(len(a)))


def zscore(a: object, *, ddof: int = 0) -> np.ndarray:
    a = _vector(a)
    return (a - a.mean()) / a.std(ddof=ddof)


def _moment(a: object, order: int) -> float:
    a = _vector(a)
    return ((a - a.mean()) ** order).mean()


def skew(a: object) -> float:
    return divide(_moment(a, 3), _moment(a, 2) ** 1.5)


def kurtosis(a: object, *, fisher: bool = True) -> float:
    return divide(_moment(a, 4), _moment(a, 2) ** 2) - 3 * fisher


def _p_value(sf: object, statistic: float, alternative: str) -> float:
    if alternative not in ("two-sided", "less", "greater"):
        raise ValueError("alternative must be 'less', 'greater' or 'two-sided'")
    if alternative == "two-sided":
        return 2 * sf(abs(statistic))
    return sf(-statistic if alternative == "less" else statistic)


def _t_test(t: float, df: float, alternative: str) -> tuple:
    return _Result(t, _p_value(lambda x: tails.t_sf(x, float(df)), t, alternative))


def ttest_1samp(a: object, popmean: float, *, alternative: str = "two-sided") -> tuple:
    return _t_test(divide(np.mean(a) - popmean, sem(a)), len(a) - 1, alternative)


def ttest_rel(a: object, b: object, *, alternative: str = "two-sided") -> tuple:
    return ttest_1samp(_vector(a) - _vector(b), 0.0, alternative=alternative)


def ttest_ind(a: object, b: object, *, equal_var: bool = True, alternative: str = "two-sided") -> tuple:
    a, b = _vector(a), _vector(b)
    n, m, u, v = len(a), len(b), a.var(ddof=1), b.var(ddof=1)
    if equal_var:
        df = n + m - 2
        variance = divide((n - 1) * u + (m - 1) * v, df) * (divide(1, n) + divide(1, m))
    else:
        u, v = divide(u, n), divide(v, m)
        df, variance = divide((u + v) ** 2, divide(u * u, n - 1) + divide(v * v, m - 1)), u + v
    return _t_test(divide(a.mean() - b.mean(), sqrt(variance)), df, alternative)


def ranksums(x: object, y: object, alternative: str = "two-sided") -> tuple:
    n, m = len(_vector(x)), len(_vector(y))
    z = divide(rankdata(np.concatenate((x, y)))[:n].sum() - n * (n + m + 1) / 2, sqrt(n * m * (n + m + 1) / 12))
    return _Result(z, _p_value(tails.normal_sf, z, alternative))


def pearsonr(x: object, y: object, *, alternative: str = "two-sided") -> tuple:
    r, df = np.corrcoef(_vector(x), _vector(y))[0, 1], len(x) - 2
    return _Result(r, _t_test(r * sqrt(divide(df, max(1 - r * r, 0.0))), df, alternative).pvalue)


def spearmanr(a: object, b: object, *, alternative: str = "two-sided") -> tuple:
    return pearsonr(rankdata(_vector(a)), rankdata(_vector(b)), alternative=alternative)
