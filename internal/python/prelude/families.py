"""What a model sees of a distribution of scipy.stats: loc, scale, arrays and freezing, around a law.

As there, bad parameters give NaN, except in a draw.
"""

from generator import _sampled
from intrinsics import divide, new, select, sqrt, type_of
from libm_log import log
from libm_pairs import NAN
from np_array import elementwise
from numpy_random import default_rng


class _Family:
    """A distribution that takes its parameters with each call, or is called to fix them."""

    # Calls a function with the law, bind and count. A closure keeps the three together where a draw picks the family.
    _open: object

    def __new__(cls, law: type, bind: object, count: int) -> object:
        """bind turns up to count parameters, as given, into (loc, scale, *shapes)."""
        return new(cls, lambda use: use(law, bind, count))

    def __call__(self, *args: float, **named: float) -> object:
        return self._open(lambda law, bind, _: type_of(self)(law, lambda: bind(*args, **named), 0))

    def _map(self, function: object, x: float, args: tuple, named: dict) -> float:
        def one(kind: type, x: float, loc: float, scale: float, *shapes: float) -> float:
            law = new(kind, *(float(shape) for shape in shapes))
            return select((scale > 0) & law.valid(), function(law, float(x), float(loc), float(scale)), NAN)

        return self._open(lambda law, bind, _: elementwise(lambda *items: one(law, *items), x, *bind(*args, **named)))

    def _at(self, function: object, x: float, args: tuple, named: dict) -> float:
        return self._map(lambda law, x, loc, scale: function(law, divide(x - loc, scale)), x, args, named)

    def _placed(self, function: object, q: float, args: tuple, named: dict) -> float:
        return self._map(lambda law, q, loc, scale: function(law, q) * scale + loc, q, args, named)

    def cdf(self, x: float, *args: float, **named: float) -> float:
        return self._at(lambda law, x: law.cdf(x), x, args, named)

    def sf(self, x: float, *args: float, **named: float) -> float:
        return self._at(lambda law, x: law.sf(x), x, args, named)

    def logcdf(self, x: float, *args: float, **named: float) -> float:
        return self._at(lambda law, x: law.logcdf(x), x, args, named)

    def logsf(self, x: float, *args: float, **named: float) -> float:
        return self._at(lambda law, x: law.logsf(x), x, args, named)

    def ppf(self, q: float, *args: float, **named: float) -> float:
        return self._placed(lambda law, q: law.ppf(q), q, args, named)

    def isf(self, q: float, *args: float, **named: float) -> float:
        return self._placed(lambda law, q: law.isf(q), q, args, named)

    def median(self, *args: float, **named: float) -> float:
        return self.ppf(0.5, *args, **named)

    def interval(self, confidence: float, *args: float, **named: float) -> tuple:
        def end(level: float, side: float) -> float:
            if level < 0 or level > 1:
                raise ValueError("the confidence must be between 0 and 1 inclusive")
            return 0.5 * (1.0 + side * level)

        low, high = elementwise(end, confidence, -1.0), elementwise(end, confidence, 1.0)
        return self.ppf(low, *args, **named), self.ppf(high, *args, **named)

    def mean(self, *args: float, **named: float) -> float:
        return self._placed(lambda law, _: law.mean(), 0.0, args, named)

    def var(self, *args: float, **named: float) -> float:
        return self._map(lambda law, x, loc, scale: law.var() * scale * scale, 0.0, args, named)

    def std(self, *args: float, **named: float) -> float:
        return elementwise(sqrt, self.var(*args, **named))

    def rvs(self, *args: object, **named: object) -> float:
        def draws(kind: type, bind: object, size: object = None, random_state: object = None, **given: float) -> float:
            def one(loc: float, scale: float, *shapes: float) -> float:
                law = new(kind, *(float(shape) for shape in shapes))
                if not (scale >= 0 and law.valid()):
                    raise ValueError("Domain error in arguments: the scale is negative, or a shape is out of its range")
                return self._shifted(law.draw(), loc, scale)

            default_rng(random_state)  # refuses a seed
            return _sampled(one, size, *bind(**given))

        def split(law: type, bind: object, count: int) -> float:
            return draws(law, lambda **given: bind(*args[:count], **given), *args[count:], **named)

        return self._open(split)


class rv_continuous(_Family):
    def _shifted(self, draw: float, loc: float, scale: float) -> float:
        return draw * scale + loc

    def pdf(self, x: float, *args: float, **named: float) -> float:
        def density(law: object, x: float, loc: float, scale: float) -> float:
            return divide(law.pdf(divide(x - loc, scale)), scale)

        return self._map(density, x, args, named)

    def logpdf(self, x: float, *args: float, **named: float) -> float:
        def density(law: object, x: float, loc: float, scale: float) -> float:
            return law.logpdf(divide(x - loc, scale)) - log(scale)

        return self._map(density, x, args, named)


class rv_discrete(_Family):
    def _shifted(self, draw: int, loc: int, scale: float) -> int:
        return int(draw + loc)

    def pmf(self, k: float, *args: float, **named: float) -> float:
        return self._at(lambda law, k: law.pdf(k), k, args, named)

    def logpmf(self, k: float, *args: float, **named: float) -> float:
        return self._at(lambda law, k: law.logpdf(k), k, args, named)


def located(loc: float = 0.0, scale: float = 1.0) -> tuple:
    return loc, scale


def with_c(c: float, loc: float = 0.0, scale: float = 1.0) -> tuple:
    return loc, scale, c
