"""Python's math module: CPython's errors around the functions of the libm modules."""

import intrinsics as _ir
import libm_exact as _exact
import libm_exp as _exp
import libm_log as _log
import libm_pairs as _pairs
import libm_special as _special
import libm_trig as _trig

pi = 3.141592653589793
tau = 6.283185307179586
e = 2.718281828459045
inf = float("inf")
nan = float("nan")


def _domain(outside: bool) -> None:
    if outside:
        raise ValueError("math domain error")


def _range(overflows: bool) -> None:
    if overflows:
        raise OverflowError("math range error")


def _integer(n: int) -> int:
    if isinstance(n, float):
        raise TypeError("'float' object cannot be interpreted as an integer")
    return int(n)


def sqrt(x: float) -> float:
    x = float(x)
    _domain(x < 0.0)
    return _ir.within(_ir.sqrt(x), 0.0, inf) if _ir.proven(x == x) else _ir.sqrt(x)


def cbrt(x: float) -> float:
    return _log.cbrt(float(x))


def exp(x: float) -> float:
    x = float(x)
    _range(_exp.EXP_LIMIT < x < inf)
    return _exp.exp(x)


def exp2(x: float) -> float:
    x = float(x)
    _range(1024.0 <= x < inf)
    return _exp.exp2(x)


def expm1(x: float) -> float:
    x = float(x)
    _range(_exp.EXP_LIMIT < x < inf)
    return _exp.expm1(x)


def log(x: float, base: float | None = None) -> float:
    x = float(x)
    _domain(x <= 0.0)
    if base is None:
        return _log.log_positive(x)
    base = float(base)
    _domain(base <= 0.0)
    # People round this quotient to whole numbers, so it should be CPython's to the last bit.
    return _log.log_rounded(x) / _log.log_rounded(base)


def log2(x: float) -> float:
    x = float(x)
    _domain(x <= 0.0)
    return _log.log2(x)


def log10(x: float) -> float:
    x = float(x)
    _domain(x <= 0.0)
    return _log.log10(x)


def log1p(x: float) -> float:
    x = float(x)
    _domain(x <= -1.0)
    return _log.log1p(x)


def pow(x: float, y: float) -> float:
    x, y = float(x), float(y)
    finite = isfinite(x) and isfinite(y)
    _domain(finite and (x < 0.0 and y != _ir.floor(y) or x == 0.0 and y < 0.0))
    power = _log.pow(x, y)
    _range(finite and isinf(power))
    return power


def hypot(*coordinates: float) -> float:
    return _log.hypot(coordinates)


def dist(p: tuple, q: tuple) -> float:
    if len(p) != len(q):
        raise ValueError("both points must have the same number of dimensions")
    return _log.hypot([float(p[i]) - float(q[i]) for i in range(len(p))])


def prod(iterable: object, *, start: float = 1) -> float:
    for x in iterable:
        start = start * x
    return start


def fsum(iterable: object) -> float:
    """The float nearest to the exact sum."""
    # The total is high + low and whatever they could not hold, which is rarely anything.
    high, low, spilt, special, infinite = 0.0, 0.0, [0.0], 0.0, 0.0
    for x in iterable:
        special += _ir.select(isfinite(x), 0.0, float(x))
        infinite += _ir.select(isinf(x), float(x), 0.0)
        high, error = _pairs.exact_sum(high, _ir.select(isfinite(x), float(x), 0.0))
        if isinf(high):
            raise OverflowError("intermediate overflow in fsum")
        low, error = _pairs.exact_sum(low, error)
        if error != 0.0:
            _exact.add_to_expansion(spilt, error)
    if isnan(infinite):
        raise ValueError("-inf + inf in fsum")
    total = high + low
    if len(spilt) > 1 or spilt[0] != 0.0:
        _exact.add_to_expansion(spilt, low)
        _exact.add_to_expansion(spilt, high)
        total = _exact.round_expansion(spilt)
    return _ir.select(special == 0.0, total, special)


def sin(x: float) -> float:
    x = float(x)
    _domain(isinf(x))
    return _trig.sin(x)


def cos(x: float) -> float:
    x = float(x)
    _domain(isinf(x))
    return _trig.cos(x)


def tan(x: float) -> float:
    x = float(x)
    _domain(isinf(x))
    return _trig.tan(x)


def asin(x: float) -> float:
    _domain(fabs(x) > 1.0)
    return _trig.asin(float(x))


def acos(x: float) -> float:
    _domain(fabs(x) > 1.0)
    return _trig.acos(float(x))


def atan(x: float) -> float:
    return _trig.atan(float(x))


def atan2(y: float, x: float) -> float:
    return _trig.atan2(float(y), float(x))


def degrees(x: float) -> float:
    return float(x) * (180.0 / pi)


def radians(x: float) -> float:
    return float(x) * (pi / 180.0)


def sinh(x: float) -> float:
    _range(_exp.COSH_LIMIT < fabs(x) < inf)
    return _exp.sinh(float(x))


def cosh(x: float) -> float:
    _range(_exp.COSH_LIMIT < fabs(x) < inf)
    return _exp.cosh(float(x))


def tanh(x: float) -> float:
    return _exp.tanh(float(x))


def asinh(x: float) -> float:
    return _log.asinh(float(x))


def acosh(x: float) -> float:
    x = float(x)
    _domain(x < 1.0)
    return _log.acosh(x)


def atanh(x: float) -> float:
    _domain(fabs(x) >= 1.0)
    return _log.atanh(float(x))


def erf(x: float) -> float:
    return _special.erf(float(x))


def erfc(x: float) -> float:
    return _special.erfc(float(x))


def gamma(x: float) -> float:
    x = float(x)
    _domain(_special.is_gamma_pole(x))
    y = _special.gamma(x)
    _range(isinf(y) and x < inf)
    return y


def lgamma(x: float) -> float:
    x = float(x)
    _domain(_special.is_gamma_pole(x) and x > -inf)
    y = _special.lgamma(x)
    _range(isinf(y) and isfinite(x))
    return y


def fmod(x: float, y: float) -> float:
    x, y = float(x), float(y)
    _domain(isinf(x) and y == y or y == 0.0 and x == x)
    return _exact.fmod(x, y)


def remainder(x: float, y: float) -> float:
    x, y = float(x), float(y)
    _domain(isinf(x) and y == y or y == 0.0 and x == x)
    return _exact.remainder(x, y)


def floor(x: float) -> int:
    return int(_ir.floor(float(x))) if isinstance(x, float) else int(x)


def ceil(x: float) -> int:
    return int(_ir.ceil(float(x))) if isinstance(x, float) else int(x)


def trunc(x: float) -> int:
    return int(x)


def fabs(x: float) -> float:
    return _ir.fabs(float(x))


def copysign(x: float, y: float) -> float:
    return _exact.copysign(float(x), float(y))


def ldexp(x: float, i: int) -> float:
    if isinstance(i, float):
        raise TypeError("Expected an int as second argument to ldexp.")
    y = _exact.ldexp(float(x), int(i))
    _range(isinf(y) and isfinite(x))
    return y


def frexp(x: float) -> tuple[float, int]:
    return _exact.frexp(float(x))


def modf(x: float) -> tuple[float, float]:
    return _exact.modf(float(x))


def nextafter(x: float, y: float) -> float:
    return _exact.nextafter(float(x), float(y))


def ulp(x: float) -> float:
    return _exact.ulp(float(x))


def isnan(x: float) -> bool:
    return float(x) != float(x)


def isinf(x: float) -> bool:
    return fabs(x) == inf


def isfinite(x: float) -> bool:
    return fabs(x) < inf


def isclose(a: float, b: float, *, rel_tol: float = 1e-09, abs_tol: float = 0.0) -> bool:
    a, b = float(a), float(b)
    if rel_tol < 0.0 or abs_tol < 0.0:
        raise ValueError("tolerances must be non-negative")
    gap = fabs(a - b)
    close = gap <= fabs(rel_tol * a) or gap <= fabs(rel_tol * b) or gap <= abs_tol
    return a == b or close and not isinf(a) and not isinf(b)


def factorial(n: int) -> int:
    if _integer(n) < 0:
        raise ValueError("factorial() not defined for negative values")
    return perm(n, n)


def perm(n: int, k: int | None = None) -> int:
    if k is None:
        return factorial(n)
    n, k = _choice(n, k)
    if k > n:
        return 0
    product = 1
    for i in range(k):
        product *= n - i
    return product


def comb(n: int, k: int) -> int:
    n, k = _choice(n, k)
    if k > n:
        return 0
    ways = 1
    for i in range(min(k, n - k)):
        # This is ways * (n - i) // (i + 1), with no product larger than the result.
        ways = ways // (i + 1) * (n - i) + ways % (i + 1) * (n - i) // (i + 1)
    return ways


def _choice(n: int, k: int) -> tuple[int, int]:
    n, k = _integer(n), _integer(k)
    if n < 0:
        raise ValueError("n must be a non-negative integer")
    if k < 0:
        raise ValueError("k must be a non-negative integer")
    return n, k


def gcd(*integers: int) -> int:
    a = 0
    for n in integers:
        b = _integer(n)
        while b != 0:
            a, b = b, a % b
    return abs(a)


def lcm(*integers: int) -> int:
    multiple = 1
    for n in integers:
        multiple = abs(multiple // max(gcd(multiple, n), 1) * _integer(n))
    return multiple


def isqrt(n: int) -> int:
    n = _integer(n)
    if n < 0:
        raise ValueError("isqrt() argument must be nonnegative")
    # Rounding n to a float can only push its root up to the next whole number.
    root = _ir.to_int(_ir.sqrt(float(n)))
    return root - 1 if _ir.wrapping_mul(root, root) > n else root
