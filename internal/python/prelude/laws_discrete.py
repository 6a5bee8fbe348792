"""The distributions of counts."""

import discrete
import logarithms
import tails
import tails_beta
from families import rv_discrete
from intrinsics import divide, draw_uniform, floor, select, sqrt
from laws import Law
from libm_exp import exp, expm1
from libm_log import log, log1p
from libm_pairs import INF, NAN, at_least, at_most


class _Count(Law):
    """Needs log_mass(k) for each whole k of the support, and split(k), the areas up to and beyond it, but the last."""

    def support(self) -> tuple[float, float]:
        return 0.0, INF

    def logpdf(self, k: float) -> float:
        low, high = self.support()
        return select((k < low) | (k > high) | (floor(k) < k) | (k == INF), -INF, self.log_mass(k))

    def areas(self, x: float) -> tuple[float, float]:
        low, high = self.support()
        return select(x < low, (0.0, 1.0), select(x >= high, (1.0, 0.0), self.split(floor(x))))

    def quantile(self, below: float, above: float) -> float:
        """Gallops from the normal's answer until the count is bracketed, and then bisects."""
        low, high = self.support()
        low -= 1.0
        if not (below > 0.0 and above > 0.0 and self.valid()):
            return select(below == 0.0, low, select(above == 0.0, high, NAN))
        tail = at_most(below, above)
        z = select(below < above, 1.0, -1.0) * tails.normal_ppf(tail)
        k = at_most(at_least(floor(self.mean() + z * sqrt(self.var())), low + 1.0), high - 1.0)
        # An area that equals the one asked for, as a median's may, must not miss it by rounding.
        slack, step = 1e-13 * tail, floor(1.0 + 1e-15 * k)
        while low < k < high:
            up_to, beyond = self.split(k)
            reached = select(below < above, up_to >= below - slack, beyond <= above + slack)
            reached |= (up_to == below) & (below < 1.0) | (beyond == above) & (above < 1.0)
            low, high = select(reached, (low, k), (k, high))
            middle = floor(0.5 * (low + high))
            k, step = select(reached, at_least(k - step, middle), at_most(k + step, middle)), 2.0 * step
        return high


class _Binomial(_Count):
    n: float
    p: float

    def valid(self) -> bool:
        return (self.n >= 0.0) & (self.n == floor(self.n)) & (self.p >= 0.0) & (self.p <= 1.0)

    def support(self) -> tuple[float, float]:
        return 0.0, self.n

    def log_mass(self, k: float) -> float:
        return logarithms.beta_pdf(self.p, 1.0 - self.p, k + 1.0, self.n - k + 1.0) - log(self.n + 1.0)

    def split(self, k: float) -> tuple[float, float]:
        return tails_beta.areas(1.0 - self.p, self.p, self.n - k, k + 1.0)[:2]

    def mean(self) -> float:
        return self.n * self.p

    def var(self) -> float:
        return self.mean() * (1.0 - self.p)

    def draw(self) -> int:
        return discrete.binomial(int(self.n), self.p)


class _Bernoulli(_Binomial):
    def pdf(self, k: float) -> float:
        return select(k == 1.0, self.p, select(k == 0.0, 1.0 - self.p, select(k == k, 0.0, NAN)))

    def logpdf(self, k: float) -> float:
        return log(self.pdf(k))

    def split(self, k: float) -> tuple[float, float]:
        return select(k == k, (1.0 - self.p, self.p), (NAN, NAN))

    def draw(self) -> int:
        return int(draw_uniform() < self.p)


class _Poisson(_Count):
    mu: float

    def valid(self) -> bool:
        return self.mu >= 0.0

    def log_mass(self, k: float) -> float:
        return logarithms.gamma_pdf(self.mu, k + 1.0)

    def split(self, k: float) -> tuple[float, float]:
        area, is_upper, _ = tails.gamma_tail(self.mu, k + 1.0)
        return select(is_upper, (area, 1.0 - area), (1.0 - area, area))

    def mean(self) -> float:
        return self.mu

    def var(self) -> float:
        return self.mu

    def draw(self) -> int:
        return discrete.poisson(self.mu)


class _NegativeBinomial(_Count):
    n: float
    p: float

    def valid(self) -> bool:
        return (self.n > 0.0) & (self.p > 0.0) & (self.p <= 1.0)

    def log_mass(self, k: float) -> float:
        return logarithms.beta_pdf(self.p, 1.0 - self.p, self.n, k + 1.0) + log(divide(self.p, self.n + k))

    def split(self, k: float) -> tuple[float, float]:
        return tails_beta.areas(self.p, 1.0 - self.p, self.n, k + 1.0)[:2]

    def mean(self) -> float:
        return divide(self.n * (1.0 - self.p), self.p)

    def var(self) -> float:
        return divide(self.mean(), self.p)

    def draw(self) -> int:
        return discrete.negative_binomial(self.n, self.p)


class _Geometric(_NegativeBinomial):
    """With n = 1, and counting the success too."""

    def support(self) -> tuple[float, float]:
        return 1.0, INF

    def logsf(self, x: float) -> float:
        return logarithms.times(at_least(floor(x), 0.0), log1p(-self.p))

    def log_mass(self, k: float) -> float:
        return self.logsf(k - 1.0) + log(self.p)

    def split(self, k: float) -> tuple[float, float]:
        return -expm1(self.logsf(k)), exp(self.logsf(k))

    def mean(self) -> float:
        return divide(1.0, self.p)

    def var(self) -> float:
        return divide(1.0 - self.p, self.p * self.p)

    def draw(self) -> int:
        return discrete.geometric(self.p)


def _with_n_and_p(n: float, p: float, loc: int = 0) -> tuple:
    return loc, 1.0, n, p


def _with_p(p: float, loc: int = 0) -> tuple:
    return loc, 1.0, 1.0, p


binom = rv_discrete(_Binomial, _with_n_and_p, 3)
bernoulli = rv_discrete(_Bernoulli, _with_p, 2)
poisson = rv_discrete(_Poisson, lambda mu, loc=0: (loc, 1.0, mu), 2)
nbinom = rv_discrete(_NegativeBinomial, _with_n_and_p, 3)
geom = rv_discrete(_Geometric, _with_p, 2)
