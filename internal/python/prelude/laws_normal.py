"""The normal distribution, and those that come from samples of it."""

import continuous
import logarithms
import tails
import tails_beta
from families import located, rv_continuous
from intrinsics import divide, draw_normal, select, sqrt
from laws import Law, Symmetric
from libm_exp import exp, expm1
from libm_log import log
from libm_pairs import INF, NAN, at_least, at_most
from np_array import elementwise


class _Normal(Symmetric):
    def pdf(self, x: float) -> float:
        return tails.normal_pdf(x)

    def logpdf(self, x: float) -> float:
        return logarithms.normal_pdf(x)

    def sf(self, x: float) -> float:
        return tails.normal_sf(x)

    def logsf(self, x: float) -> float:
        return logarithms.normal_sf(x)

    def isf(self, q: float) -> float:
        return -tails.normal_ppf(q)

    def var(self) -> float:
        return 1.0

    def draw(self) -> float:
        return draw_normal()


class _Lognormal(Law):
    s: float

    def valid(self) -> bool:
        return self.s > 0.0

    def _score(self, x: float) -> float:
        return divide(log(at_least(x, 0.0)), self.s)

    def pdf(self, x: float) -> float:
        return select(x <= 0.0, 0.0, divide(tails.normal_pdf(self._score(x)), self.s * x))

    def logpdf(self, x: float) -> float:
        return select(x <= 0.0, -INF, logarithms.normal_pdf(self._score(x)) - log(self.s * x))

    def cdf(self, x: float) -> float:
        return tails.normal_sf(-self._score(x))

    def sf(self, x: float) -> float:
        return tails.normal_sf(self._score(x))

    def logcdf(self, x: float) -> float:
        return logarithms.normal_sf(-self._score(x))

    def logsf(self, x: float) -> float:
        return logarithms.normal_sf(self._score(x))

    def ppf(self, q: float) -> float:
        return exp(self.s * tails.normal_ppf(q))

    def isf(self, q: float) -> float:
        return exp(-self.s * tails.normal_ppf(q))

    def mean(self) -> float:
        return exp(0.5 * self.s * self.s)

    def var(self) -> float:
        return exp(self.s * self.s) * expm1(self.s * self.s)

    def draw(self) -> float:
        return continuous.lognormal(0.0, self.s)


class _Student(Symmetric):
    df: float

    def valid(self) -> bool:
        return self.df > 0.0

    def pdf(self, x: float) -> float:
        return tails.t_pdf(x, self.df)

    def logpdf(self, x: float) -> float:
        df = at_most(self.df, 1e30)
        return log(divide(tails.t_scale(df), sqrt(df))) - 0.5 * (df + 1.0) * tails.t_distance(x, df)

    def sf(self, x: float) -> float:
        return tails.t_sf(x, self.df)

    def isf(self, q: float) -> float:
        return tails.t_isf(q, self.df)

    def mean(self) -> float:
        return select(self.df > 1.0, 0.0, INF)

    def var(self) -> float:
        return select(self.df > 1.0, 1.0 + divide(2.0, at_least(self.df - 2.0, 0.0)), NAN)

    def draw(self) -> float:
        return continuous.standard_t(at_most(self.df, 1e30))


class _ChiSquare(Law):
    df: float

    def valid(self) -> bool:
        return self.df > 0.0

    def pdf(self, x: float) -> float:
        return tails.chi2_pdf(x, self.df)

    def logpdf(self, x: float) -> float:
        return logarithms.gamma_pdf(0.5 * x, 0.5 * self.df) - logarithms.OF_TWO

    def cdf(self, x: float) -> float:
        return tails.chi2_cdf(x, self.df)

    def sf(self, x: float) -> float:
        return tails.chi2_sf(x, self.df)

    def ppf(self, q: float) -> float:
        return tails.chi2_ppf(q, self.df)

    def isf(self, q: float) -> float:
        return tails.chi2_isf(q, self.df)

    def mean(self) -> float:
        return self.df

    def var(self) -> float:
        return 2.0 * self.df

    def draw(self) -> float:
        return continuous.chisquare(self.df)


class _Fisher(Law):
    """F * dfn / dfd is the odds of a beta variable."""

    dfn: float
    dfd: float

    def valid(self) -> bool:
        return (self.dfn > 0.0) & (self.dfd > 0.0)

    def _as_beta(self, x: float) -> tuple:
        return *tails_beta.shares(at_least(x, 0.0) * divide(self.dfn, self.dfd)), 0.5 * self.dfn, 0.5 * self.dfd

    def logpdf(self, x: float) -> float:
        share, rest, a, b = self._as_beta(x)
        density = logarithms.beta_pdf(share, rest, a, b) + 2.0 * log(rest) + log(divide(a, b))
        return select((x < 0.0) | (x == INF), -INF, density)

    def areas(self, x: float) -> tuple[float, float]:
        return tails_beta.areas(*self._as_beta(x))[:2]

    def quantile(self, below: float, above: float) -> float:
        return tails_beta.odds_at(below, above, 0.5 * self.dfn, 0.5 * self.dfd) * divide(self.dfd, self.dfn)

    def mean(self) -> float:
        return divide(self.dfd, at_least(self.dfd - 2.0, 0.0))

    def var(self) -> float:
        spread = divide(2.0 * (self.dfn + self.dfd - 2.0), self.dfn * (self.dfd - 4.0))
        return select(self.dfd > 4.0, self.mean() * self.mean() * spread, INF)

    def draw(self) -> float:
        return continuous.f(self.dfn, self.dfd)


def _with_df(df: float, loc: float = 0.0, scale: float = 1.0) -> tuple:
    return loc, scale, df


def _with_a(a: float, loc: float = 0.0, scale: float = 1.0) -> tuple:
    return loc, elementwise(lambda scale: 0.5 * scale, scale), elementwise(lambda a: 2 * a, a)


norm = rv_continuous(_Normal, located, 2)
lognorm = rv_continuous(_Lognormal, lambda s, loc=0.0, scale=1.0: (loc, scale, s), 3)
t = rv_continuous(_Student, _with_df, 3)
chi2 = rv_continuous(_ChiSquare, _with_df, 3)
gamma = rv_continuous(_ChiSquare, _with_a, 3)
f = rv_continuous(_Fisher, lambda dfn, dfd, loc=0.0, scale=1.0: (loc, scale, dfn, dfd), 4)
