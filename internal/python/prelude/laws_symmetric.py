"""The Cauchy, Laplace and logistic distributions."""

from math import pi

import continuous
import logarithms
from families import located, rv_continuous
from intrinsics import divide, fabs, select
from laws import Symmetric, probability
from libm_exp import exp
from libm_log import log, log1p
from libm_pairs import NAN, at_most, times_sign
from libm_trig import atan2, tan
from scipy_special import expit, log_expit, logit
from tails import t_distance


class _Cauchy(Symmetric):
    def logpdf(self, x: float) -> float:
        return -log(pi) - t_distance(x, 1.0)

    def sf(self, x: float) -> float:
        return divide(atan2(1.0, x), pi)

    def isf(self, q: float) -> float:
        tail = at_most(probability(q), 1.0 - q)
        return times_sign(select(tail < 0.25, divide(1.0, tan(pi * tail)), tan(pi * (0.5 - tail))), 0.5 - q)

    def mean(self) -> float:
        return NAN

    def var(self) -> float:
        return NAN

    def draw(self) -> float:
        return continuous.standard_cauchy()


class _Laplace(Symmetric):
    def logpdf(self, x: float) -> float:
        return -fabs(x) - logarithms.OF_TWO

    def sf(self, x: float) -> float:
        tail = 0.5 * exp(-fabs(x))
        return select(x < 0.0, 1.0 - tail, tail)

    def logsf(self, x: float) -> float:
        return select(x < 0.0, log1p(-0.5 * exp(x)), self.logpdf(x))

    def isf(self, q: float) -> float:
        return times_sign(-log(2.0 * at_most(q, 1.0 - q)), 0.5 - q)

    def var(self) -> float:
        return 2.0

    def draw(self) -> float:
        return continuous.laplace(0.0, 1.0)


class _Logistic(Symmetric):
    def logpdf(self, x: float) -> float:
        return 2.0 * log_expit(fabs(x)) - fabs(x)

    def sf(self, x: float) -> float:
        return expit(-x)

    def logsf(self, x: float) -> float:
        return log_expit(-x)

    def isf(self, q: float) -> float:
        return -logit(q)

    def var(self) -> float:
        return pi * pi / 3.0

    def draw(self) -> float:
        return continuous.logistic(0.0, 1.0)


cauchy = rv_continuous(_Cauchy, located, 2)
laplace = rv_continuous(_Laplace, located, 2)
logistic = rv_continuous(_Logistic, located, 2)
