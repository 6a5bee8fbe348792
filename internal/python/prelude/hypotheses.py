"""The tests of scipy.stats."""

import numpy as np
import tails
from intrinsics import counted, divide, indices, new, select, sqrt
from laws_normal import f
from records import namedtuple
from summaries import rankdata, sem

_Result = namedtuple("Result", "statistic pvalue")
_Contingency = namedtuple("Chi2ContingencyResult", "statistic pvalue dof expected_freq")


def _vector(a: object) -> np.ndarray:
    a = np.asarray(a)
    if a.ndim != 1:
        raise NotImplementedError("this function of scipy.stats is supported only for one dimension")
    return a


def _by_lines(test: object, samples: tuple, axis: int | None) -> tuple:
    """Applies a test of vectors to each line of the samples along an axis."""
    arrays = ()
    for a in samples:
        arrays += (np.ravel(a) if axis is None else np.moveaxis(np.asarray(a), axis, -1),)
        if arrays[-1].shape[:-1] != arrays[0].shape[:-1]:
            raise NotImplementedError("the samples must have one shape, except along the axis")
    shape = arrays[0].shape[:-1]
    if not shape:
        return test(*arrays)
    statistic, pvalue = np.zeros(shape), np.zeros(shape)
    for index in indices(shape):
        statistic[index], pvalue[index] = test(*(a[index] for a in arrays))
    return _Result(statistic, pvalue)


def _p_value(sf: object, statistic: float, alternative: str) -> float:
    if alternative not in ("two-sided", "less", "greater"):
        raise ValueError("alternative must be 'less', 'greater' or 'two-sided'")
    if alternative == "two-sided":
        return 2 * sf(abs(statistic))
    return sf(-statistic if alternative == "less" else statistic)


def _t_test(t: float, df: float, alternative: str) -> tuple:
    return _Result(t, _p_value(lambda x: tails.t_sf(x, float(df)), t, alternative))


def _chi2_test(statistic: float, df: float) -> tuple:
    return _Result(statistic, tails.chi2_sf(statistic, float(df)))


def ttest_1samp(a: object, popmean: float, axis: int | None = 0, *, alternative: str = "two-sided") -> tuple:
    return _by_lines(lambda a: _t_test(divide(a.mean() - popmean, sem(a)), len(a) - 1, alternative), (a,), axis)


def ttest_rel(a: object, b: object, axis: int | None = 0, *, alternative: str = "two-sided") -> tuple:
    return _by_lines(lambda a, b: ttest_1samp(a - b, 0.0, alternative=alternative), (a, b), axis)


def ttest_ind(
    a: object, b: object, *, axis: int | None = 0, equal_var: bool = True, alternative: str = "two-sided"
) -> tuple:
    def test(a: np.ndarray, b: np.ndarray) -> tuple:
        n, m, u, v = len(a), len(b), a.var(ddof=1), b.var(ddof=1)
        if equal_var:
            df = n + m - 2
            variance = divide((n - 1) * u + (m - 1) * v, df) * (divide(1, n) + divide(1, m))
        else:
            u, v = divide(u, n), divide(v, m)
            df, variance = divide((u + v) ** 2, divide(u * u, n - 1) + divide(v * v, m - 1)), u + v
        return _t_test(divide(a.mean() - b.mean(), sqrt(variance)), df, alternative)

    return _by_lines(test, (a, b), axis)


def _squares(groups: tuple) -> tuple[float, float, int]:
    """Returns the sums of squares between and within groups, and the number of items."""
    if len(groups) < 2:
        raise TypeError("the test needs at least two samples")
    # Measuring from an item makes the sums of equal items exactly 0.
    firsts = [float(a[0]) if len(a) else np.nan for a in groups]
    means = [(a - first).mean() + (first - firsts[0]) for a, first in zip(groups, firsts, strict=True)]
    within = sum((a - first).var() * len(a) for a, first in zip(groups, firsts, strict=True))
    n = sum(len(a) for a in groups)
    centre = divide(sum(mean * len(a) for a, mean in zip(groups, means, strict=True)), n)
    return sum((mean - centre) ** 2 * len(a) for a, mean in zip(groups, means, strict=True)), within, n


def f_oneway(*samples: object, axis: int | None = 0) -> tuple:
    def test(*groups: np.ndarray) -> tuple:
        (between, within, n), k = _squares(groups), len(groups)
        ratio = divide(between * (n - k), within * (k - 1))
        return _Result(ratio, f.sf(ratio, k - 1, n - k))

    return _by_lines(test, samples, axis)


def kruskal(*samples: object, axis: int | None = 0) -> tuple:
    def test(*groups: np.ndarray) -> tuple:
        ranks, ranked, start = rankdata(np.concatenate(groups)), (), 0
        for a in groups:
            ranked, start = ranked + (ranks[start : start + len(a)],), start + len(a)
        # The ranks' own spread allows for ties.
        between, within, n = _squares(ranked)
        return _chi2_test(divide((n - 1) * between, between + within), len(groups) - 1)

    return _by_lines(test, samples, axis)


def ranksums(x: object, y: object, alternative: str = "two-sided", *, axis: int | None = 0) -> tuple:
    def test(x: np.ndarray, y: np.ndarray) -> tuple:
        n, m = len(x), len(y)
        z = divide(rankdata(np.concatenate((x, y)))[:n].sum() - n * (n + m + 1) / 2, sqrt(n * m * (n + m + 1) / 12))
        return _Result(z, _p_value(tails.normal_sf, z, alternative))

    return _by_lines(test, (x, y), axis)


def mannwhitneyu(
    x: object, y: object, use_continuity: bool = True, alternative: str = "two-sided", *, method: str = "auto"
) -> tuple:
    if method not in ("auto", "asymptotic", "exact"):
        raise ValueError("method must be 'auto', 'asymptotic' or 'exact'")
    n, m, ranks = len(_vector(x)), len(_vector(y)), rankdata(np.concatenate((x, y)))
    u, centre = ranks[:n].sum() - n * (n + 1) / 2, n * m / 2
    if u != u or centre == 0:
        return _Result(np.nan, np.nan)

    def sf(excess: float) -> float:
        if method == "exact" or method == "auto" and min(n, m) <= 8 and len(np.unique(ranks)) == n + m:
            return _u_cdf(n * m - int(centre + excess), min(n, m), max(n, m))
        correction = 0.5 * (use_continuity and (excess != 0 or alternative != "two-sided"))
        return tails.normal_sf(divide(excess - correction, sqrt(divide(n * m * ranks.var(), n + m - 1))))

    return _Result(u, np.minimum(_p_value(sf, u - centre, alternative), 1.0))


def _u_cdf(u: int, small: int, large: int) -> float:
    """Without ties, U's generating function is the product of (1 - q**(large + i)) / (1 - q**i), for i up to small."""
    if small > 100:
        raise NotImplementedError("method='exact' loses its digits unless a sample has at most 100 items")
    is_upper = 2 * u > small * large
    size = select(is_upper, small * large - u, u + 1)
    masses = np.zeros(size + 1)
    masses[0] = 1.0
    for i in range(1, small + 1):
        for k in range(size - 1, large + i - 1, -1):
            masses[k] -= masses[k - large - i]
        for k in counted(size):
            masses[k] = masses[k] * divide(i, large + i) + (masses[k - i] if k >= i else 0.0)
    return select(is_upper, 1.0 - masses[:size].sum(), masses[:size].sum())


def chisquare(f_obs: object, f_exp: object = None, ddof: int = 0, axis: int | None = 0) -> tuple:
    def test(observed: np.ndarray, expected: object) -> tuple:
        return _chi2_test(((observed - expected) ** 2 / expected).sum(), len(observed) - 1 - ddof)

    def checked(observed: np.ndarray, expected: np.ndarray) -> tuple:
        if abs(observed.sum() - expected.sum()) > 2.0**-26 * min(observed.sum(), expected.sum()):
            raise ValueError("the sum of the observed frequencies must agree with the sum of the expected frequencies")
        return test(observed, expected)

    if f_exp is None:
        return _by_lines(lambda observed: test(observed, observed.mean()), (f_obs,), axis)
    zeros = np.zeros_like(np.add(f_obs, f_exp), float)
    return _by_lines(checked, (zeros + f_obs, zeros + f_exp), axis)


def chi2_contingency(observed: object, correction: bool = True) -> tuple:
    observed = np.asarray(observed, float)
    if observed.ndim != 2:
        raise NotImplementedError("chi2_contingency is supported only for tables of two dimensions")
    if observed.size == 0 or (observed < 0).any():
        raise ValueError("`observed` must have values, and all must be nonnegative")
    expected = np.outer(observed.sum(1), observed.sum(0)) / observed.sum()
    if (expected == 0).any():
        raise ValueError("The internally computed table of expected frequencies has a zero element")
    dof = (observed.shape[0] - 1) * (observed.shape[1] - 1)
    gaps = np.maximum(np.abs(observed - expected) - select(correction and dof == 1, 0.5, 0.0), 0.0)
    statistic, pvalue = _chi2_test((gaps**2 / expected).sum(), dof)
    return _Contingency(select(dof == 0, 0.0, statistic), select(dof == 0, 1.0, pvalue), dof, expected)


def _r_test(r: float, df: int, alternative: str) -> float:
    return _t_test(r * sqrt(divide(df, max(1 - r * r, 0.0))), df, alternative).pvalue


def pearsonr(x: object, y: object, *, alternative: str = "two-sided", axis: int | None = 0) -> tuple:
    def test(x: np.ndarray, y: np.ndarray) -> tuple:
        r = np.corrcoef(x, y)[0, 1]
        return _Result(r, _r_test(r, len(x) - 2, alternative))

    return _by_lines(test, (x, y), axis)


def spearmanr(a: object, b: object, *, alternative: str = "two-sided") -> tuple:
    return pearsonr(rankdata(_vector(a)), rankdata(_vector(b)), alternative=alternative)


class LinregressResult:
    """As in SciPy, it unpacks to all but its last field."""

    slope: float
    intercept: float
    rvalue: float
    pvalue: float
    stderr: float
    intercept_stderr: float

    def __iter__(self) -> tuple:
        return self.slope, self.intercept, self.rvalue, self.pvalue, self.stderr

    def __getitem__(self, index: object) -> object:
        return self.__iter__()[index]

    def __len__(self) -> int:
        return 5


def linregress(x: object, y: object, alternative: str = "two-sided") -> LinregressResult:
    x, y = _vector(x), _vector(y)
    # Measuring from an item makes the spread of equal items exactly 0.
    u, v, df = x - x[0], y - y[0], len(x) - 2
    xx, yy, xy = u.var(), v.var(), ((u - u.mean()) * (v - v.mean())).mean()
    slope, r = divide(xy, xx), np.clip(divide(xy, sqrt(xx * yy)), -1.0, 1.0)
    stderr = select(df > 0, sqrt(divide((1 - r * r) * yy, xx * df)), np.nan)
    line = slope, y.mean() - slope * x.mean()
    return new(LinregressResult, *line, r, _r_test(r, df, alternative), stderr, stderr * sqrt(xx + x.mean() ** 2))
