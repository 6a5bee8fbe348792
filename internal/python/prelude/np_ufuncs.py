"""NumPy's functions of single items. Like NumPy's, they give inf and nan where Python would raise."""

import complexes
import intrinsics as ir
import libm_exact
import libm_exp
import libm_log
import libm_trig
import np_reductions
from intrinsics import as_real, has_method, indices, new, select, type_of, within
from np_array import apart, applied, asarray, elementwise, like, ndarray, operands, promoted, tabulate, unwrap

_INF = float("inf")


class ufunc:
    _kernel: object
    _arity: int
    _identity: object

    def __call__(self, *args: object, out: ndarray | None = None) -> object:
        if len(args) != self._arity:
            raise TypeError(f"this function takes {self._arity} positional arguments")
        if has_method(args[0], "_ufunc") or has_method(args[-1], "_ufunc"):
            return complexes.apply(self, args, out)
        if out is None:
            for x in args:
                if has_method(x, "_apply"):
                    return x._apply(self, args)
            return elementwise(self._kernel, *args)
        inputs = ()
        for x in operands(args)[0]:
            inputs += (x if _is_view(x, out) else apart(x, out),)
        item = applied(self._kernel, inputs, out.shape)
        for index in indices(out.shape):
            result = item(index)
            if type_of(promoted(result, out.dtype(0))[0]) is not out.dtype:
                raise TypeError("cannot cast the result to the array's dtype; make the array with dtype=float")
            out._set(index, result)
        return out

    def reduce(self, array: object, axis: int | None = 0) -> object:
        return np_reductions.fold(self._step(), self._identity, array, axis, False)

    def accumulate(self, array: object, axis: int = 0) -> ndarray:
        return np_reductions.scan(self._step(), array, axis)

    def _step(self) -> object:
        """Adding or multiplying many bools gives an int."""
        return (lambda x, y: self._kernel(+x, y)) if type_of(self._identity) is int else self._kernel

    def outer(self, a: object, b: object) -> object:
        a, b = asarray(a), asarray(b)
        return unwrap(tabulate(a.shape + b.shape, lambda index: self._kernel(a._get(index[: a.ndim]), b._get(index))))

    def at(self, a: ndarray, where: object, b: object) -> None:
        args, shape = operands((where if isinstance(where, tuple) else (where,)) + (apart(b, a),))

        def update(*items: float) -> None:
            a[items[:-1]] = self._kernel(a[items[:-1]], items[-1])

        item = applied(update, args, shape)
        for index in indices(shape):
            item(index)


def _is_view(x: object, of: ndarray) -> bool:
    """Reports whether x is known to have the same place in its buffer, so that each item is read before it is set."""
    return isinstance(x, ndarray) and ir.proven((x._start, x._strides, x.shape) == (of._start, of._strides, of.shape))


def _unary(kernel: object) -> ufunc:
    return new(ufunc, kernel, 1, None)


def _binary(kernel: object, identity: object = None) -> ufunc:
    return new(ufunc, lambda x, y: kernel(*promoted(x, y)), 2, identity)


def _of_float(kernel: object) -> ufunc:
    return _unary(lambda x: kernel(as_real(x)))


def _of_floats(kernel: object) -> ufunc:
    return _binary(lambda x, y: kernel(as_real(x), as_real(y)))


def _rounding(kernel: object) -> ufunc:
    return _unary(lambda x: kernel(x) if type_of(x) is float else x)


def _numeric(x: float) -> float:
    if type_of(x) is bool:
        raise TypeError("NumPy does not subtract or negate bools; use ^ or ~, or astype(int)")
    return x


def _floor_divide(x: float, y: float) -> float:
    if type_of(x) is float:
        return select(y == 0, ir.divide(x, y), x // select(y == 0, 1.0, y))
    return select(y == 0, 0, x // select(y == 0, 1, y))


def _remainder(x: float, y: float) -> float:
    if type_of(x) is float:
        return select(y == 0, float("nan"), x % select(y == 0, 1.0, y))
    return x % select(y == 0, 1, y)


def _power(x: float, y: float) -> float:
    if type_of(x) is float:
        return libm_log.pow(x, y)
    if y < 0:
        raise ValueError("Integers to negative integer powers are not allowed.")
    return x ** within(+y, 0, 2**63 - 1)


def _sign(x: float) -> float:
    return select(x > 0, type_of(x)(1), select(x < 0, type_of(x)(-1), abs(x)))


def _maximum(x: float, y: float) -> float:
    return select(x != x, x, select(x > y, x, y))


def _minimum(x: float, y: float) -> float:
    return select(x != x, x, select(x < y, x, y))


def _log_add_exp(x: float, y: float) -> float:
    return _maximum(x, y) + libm_log.log1p(libm_exp.exp(select(x == y, 0.0, -abs(x - y))))


add = _binary(lambda x, y: x | y if type_of(x) is bool else x + y, 0)
subtract = _binary(lambda x, y: _numeric(x) - y)
multiply = _binary(lambda x, y: x & y if type_of(x) is bool else x * y, 1)
divide = _binary(ir.divide)
floor_divide = _binary(_floor_divide)
remainder = _binary(_remainder)
power = _binary(_power)
maximum = _binary(_maximum)
minimum = _binary(_minimum)
fmax = _binary(lambda x, y: select(y != y, x, select(x > y, x, y)))
fmin = _binary(lambda x, y: select(y != y, x, select(x < y, x, y)))
negative = _unary(lambda x: -_numeric(x))
absolute = _unary(lambda x: x if type_of(x) is bool else abs(x))
sign = _unary(_sign)
square = _unary(lambda x: x * x)

less = _binary(lambda x, y: x < y)
less_equal = _binary(lambda x, y: x <= y)
greater = _binary(lambda x, y: x > y)
greater_equal = _binary(lambda x, y: x >= y)
equal = _binary(lambda x, y: x == y)
not_equal = _binary(lambda x, y: x != y)
isnan = _unary(lambda x: x != x)
isinf = _unary(lambda x: ir.fabs(x) == _INF)
isfinite = _unary(lambda x: ir.fabs(x) < _INF)

logical_and = _binary(lambda x, y: bool(x) & bool(y), True)
logical_or = _binary(lambda x, y: bool(x) | bool(y), False)
logical_xor = _binary(lambda x, y: bool(x) ^ bool(y), False)
logical_not = _unary(lambda x: not x)
bitwise_and = _binary(lambda x, y: x & y)
bitwise_or = _binary(lambda x, y: x | y)
bitwise_xor = _binary(lambda x, y: x ^ y)
left_shift = _binary(lambda x, y: x << y)
right_shift = _binary(lambda x, y: x >> y)
invert = _unary(lambda x: not x if type_of(x) is bool else ~x)

floor = _rounding(ir.floor)
ceil = _rounding(ir.ceil)
trunc = _rounding(ir.trunc)
rint = _of_float(ir.round_even)
fabs = _of_float(ir.fabs)
sqrt = _of_float(ir.sqrt)
cbrt = _of_float(libm_log.cbrt)
exp = _of_float(libm_exp.exp)
exp2 = _of_float(libm_exp.exp2)
expm1 = _of_float(libm_exp.expm1)
log = _of_float(libm_log.log)
log2 = _of_float(libm_log.log2)
log10 = _of_float(libm_log.log10)
log1p = _of_float(libm_log.log1p)
logaddexp = _of_floats(_log_add_exp)
sin = _of_float(libm_trig.sin)
cos = _of_float(libm_trig.cos)
tan = _of_float(libm_trig.tan)
arcsin = _of_float(libm_trig.asin)
arccos = _of_float(libm_trig.acos)
arctan = _of_float(libm_trig.atan)
arctan2 = _of_floats(libm_trig.atan2)
sinh = _of_float(libm_exp.sinh)
cosh = _of_float(libm_exp.cosh)
tanh = _of_float(libm_exp.tanh)
arcsinh = _of_float(libm_log.asinh)
arccosh = _of_float(libm_log.acosh)
arctanh = _of_float(libm_log.atanh)
hypot = _of_floats(lambda x, y: libm_log.hypot((x, y)))
copysign = _of_floats(libm_exact.copysign)
degrees = _of_float(lambda x: x * 57.29577951308232)
radians = _of_float(lambda x: x * 0.017453292519943295)


def clip(a: object, a_min: object = None, a_max: object = None, *, min: object = None, max: object = None) -> object:
    low, high = a_min if min is None else min, a_max if max is None else max

    def clipped(x: float, low: float | None, high: float | None) -> float:
        x = x if low is None else maximum._kernel(x, low)
        return x if high is None else minimum._kernel(x, high)

    return like(elementwise(clipped, a, low, high), a, low, high)


def round(a: object, decimals: int = 0) -> object:
    scale = 10.0 ** abs(decimals)

    def rounded(x: float) -> float:
        if decimals < 0:
            return type_of(x)(ir.round_even(x / scale) * scale)
        return ir.round_even(x * scale) / scale if type_of(x) is float else x

    return like(elementwise(rounded, a), a)


def isclose(a: object, b: object, rtol: float = 1e-05, atol: float = 1e-08) -> object:
    return elementwise(lambda x, y: (x == y) | (abs(x - y) <= atol + rtol * abs(y)) & (abs(y) < _INF), a, b)


def allclose(a: object, b: object, rtol: float = 1e-05, atol: float = 1e-08) -> bool:
    return np_reductions.all(isclose(a, b, rtol, atol))


def array_equal(a1: object, a2: object) -> bool:
    a1, a2 = asarray(a1), asarray(a2)
    return a1.shape == a2.shape and np_reductions.all(a1 == a2)


def nan_to_num(x: object, *, nan: float = 0.0) -> object:
    largest = 1.7976931348623157e308

    def finite(x: float) -> float:
        return select(x != x, float(nan), clip(x, -largest, largest)) if type_of(x) is float else x

    return elementwise(finite, x)


class errstate:
    """A model gives no warnings, so there are none to turn off."""

    def __new__(cls, **settings: str) -> errstate:
        if "raise" in settings.values():
            raise NotImplementedError("errstate cannot make NumPy raise")
        return new(cls)

    def _enter(self) -> None:
        pass
