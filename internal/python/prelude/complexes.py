"""Complex numbers, and arrays of them, each held as a real and an imaginary part."""

import np_array
import np_reductions
import np_shaping
import np_ufuncs as ufuncs
from intrinsics import divide, fabs, indices, is_constant, may_defer, new, proven, select
from np_array import is_sequence, ndarray
from np_creation import zeros


def _times(a: float, b: float, c: float, d: float) -> tuple:
    return a * c - b * d, a * d + b * c


def _over(a: float, b: float, c: float, d: float) -> tuple:
    """Smith's method (1962), which does not overflow on the way."""
    if proven(d == 0):
        return divide(a, c), divide(b, c)
    swap = fabs(c) < fabs(d)
    a, b, c, d = select(swap, b, a), select(swap, -a, b), select(swap, d, c), select(swap, -c, d)
    ratio = divide(d, c)
    scale = c + d * ratio
    return divide(a + b * ratio, scale), divide(b - a * ratio, scale)


def _exp(a: float, b: float) -> tuple:
    size = ufuncs.exp(a)
    return size * ufuncs.cos(b), size * ufuncs.sin(b)


def _log(a: float, b: float) -> tuple:
    return ufuncs.log(ufuncs.hypot(a, b)), ufuncs.arctan2(b, a)


def _sqrt(a: float, b: float) -> tuple:
    larger = ufuncs.sqrt(0.5 * (fabs(a) + ufuncs.hypot(a, b)))
    smaller = select(larger == 0, 0.0, divide(fabs(b), 2 * larger))
    return select(a < 0, smaller, larger), ufuncs.copysign(select(a < 0, larger, smaller), b)


def _power(a: float, b: float, c: float, d: float) -> tuple:
    if is_constant(c) and is_constant(d) and d == 0 and c.is_integer() and abs(c) <= 16:
        result = 1.0, 0.0
        for _ in range(int(abs(c))):
            result = _times(*result, a, b)
        return _over(1.0, 0.0, *result) if c < 0 else result
    real, imag = _exp(*_times(*_log(a, b), c, d))
    is_zero = (a == 0) & (b == 0)
    return select(is_zero, float((c == 0) & (d == 0)), real), select(is_zero, 0.0, imag)


# The functions of NumPy that take complex numbers, by name, and what each makes of the parts of its arguments.
_KERNELS = (
    ("add", lambda a, b, c, d: (a + c, b + d)),
    ("subtract", lambda a, b, c, d: (a - c, b - d)),
    ("multiply", _times),
    ("divide", _over),
    ("power", _power),
    ("negative", lambda a, b: (-a, -b)),
    ("square", lambda a, b: _times(a, b, a, b)),
    ("exp", _exp),
    ("log", _log),
    ("sqrt", _sqrt),
)


def _parts(z: object) -> tuple:
    return (z.real, z.imag) if isinstance(z, _Complex) else (z, 0.0)


def _join(real: object, imag: object) -> object:
    return new(ComplexArray, real, imag, None) if is_sequence(real) else new(complex, float(real), float(imag))


def _reader(z: object, shape: tuple) -> object:
    """Is np_array.reader, for the two parts of each item."""
    if isinstance(z, ComplexArray) and z._item is not None and proven(z.shape == shape):
        return z._item
    real, imag = _parts(z)
    real, imag = np_array.reader(real, shape), np_array.reader(imag, shape)
    return lambda index: (float(real(index)), float(imag(index)))


def _each(kernel: object, *args: object) -> object:
    """Applies a function from parts to parts, with broadcasting."""
    deferred, shape, operands = may_defer(), (), ()
    for z in args:
        z = as_array(z) if isinstance(z, (list, tuple)) else z
        operands, shape = operands + (z,), np_array.broadcast_shapes(shape, np_shaping.shape(_parts(z)[0]))
    readers = ()
    for z in operands:
        readers += (_reader(z, shape),)

    def item(index: tuple) -> tuple:
        parts = ()
        for read in readers:
            parts += read(index)
        return kernel(*parts)

    if not shape:
        return _join(*item(()))
    real = np_array.formula(shape, lambda index: item(index)[0], float)
    result = new(ComplexArray, real, np_array.formula(shape, lambda index: item(index)[1], float), item)
    return result if deferred else result._stored()


def apply(function: object, args: tuple, out: object) -> object:
    """Calls one of NumPy's elementwise functions, of whose arguments one is complex."""
    if out is not None:
        raise TypeError("cannot put complex numbers in this array; make it with dtype=complex")
    if function._kernel is ufuncs.absolute._kernel:
        return abs(args[0])
    if function._kernel is ufuncs.equal._kernel or function._kernel is ufuncs.not_equal._kernel:
        equal = _Complex.__eq__(*args)
        return equal if function._kernel is ufuncs.equal._kernel else ufuncs.logical_not(equal)
    for name, kernel in _KERNELS:
        if function._kernel is getattr(ufuncs, name)._kernel:
            return _each(kernel, *args)
    raise NotImplementedError("this function of NumPy is not supported for complex numbers")


def _operator(function: object) -> object:
    def forward(self: object, other: object) -> object:
        if not isinstance(other, (int, float, _Complex)) and not is_sequence(other):
            return NotImplemented
        return function(self, other)

    return forward, lambda self, other: forward(other, self)


def _quotient(z: object, w: object) -> object:
    if not is_sequence(z) and not is_sequence(w) and w == 0:
        raise ZeroDivisionError("complex division by zero")
    return ufuncs.divide(z, w)


def matmul(a: object, b: object) -> object:
    (p, q), (r, s) = _parts(as_array(a)), _parts(as_array(b))
    return _join(p @ r - q @ s, p @ s + q @ r)


class _Complex:
    real: object
    imag: object

    _ufunc = True

    __add__, __radd__ = _operator(ufuncs.add)
    __sub__, __rsub__ = _operator(ufuncs.subtract)
    __mul__, __rmul__ = _operator(ufuncs.multiply)
    __truediv__, __rtruediv__ = _operator(_quotient)
    __pow__, __rpow__ = _operator(ufuncs.power)

    def __neg__(self) -> object:
        return ufuncs.negative(self)

    def __abs__(self) -> object:
        return ufuncs.hypot(self.real, self.imag)

    def __eq__(self, other: object) -> object:
        (a, b), (c, d) = _parts(self), _parts(other)
        return (a == c) & (b == d)

    def conjugate(self) -> object:
        return _join(+self.real, -self.imag)

    conj = conjugate


class complex(_Complex):
    def __new__(cls, real: object = 0.0, imag: object = 0.0) -> object:
        (a, b), (c, d) = _parts(real), _parts(imag)
        return new(cls, float(a) - d, float(c) + b if isinstance(real, _Complex) else float(c))

    def __bool__(self) -> bool:
        return self != 0

    def _stored(self) -> complex:
        return self

    def _key(self) -> float:
        return self.real


def _by_parts(function: object) -> object:
    return lambda z, *args, **named: _join(function(z.real, *args, **named), function(z.imag, *args, **named))


def _in_place(function: object) -> object:
    def update(self: object, other: object) -> object:
        self[...] = function(self, other)
        return self

    return update


class ComplexArray(_Complex):
    _item: object  # if its parts are formulas, the function from an index to both

    dtype = complex
    shape = property(lambda self: self.real.shape)
    size = property(lambda self: self.real.size)
    ndim = property(lambda self: self.real.ndim)
    T = property(_by_parts(ndarray.transpose))

    __getitem__ = _by_parts(ndarray.__getitem__)
    sum, mean = _by_parts(np_reductions.sum), _by_parts(np_reductions.mean)
    cumsum = _by_parts(np_reductions.cumsum)
    copy, ravel, reshape = _by_parts(ndarray.copy), _by_parts(ndarray.ravel), _by_parts(ndarray.reshape)

    __matmul__, __rmatmul__ = _operator(matmul)
    __iadd__, __isub__ = _in_place(ufuncs.add), _in_place(ufuncs.subtract)
    __imul__, __itruediv__ = _in_place(ufuncs.multiply), _in_place(ufuncs.divide)
    __ipow__ = _in_place(ufuncs.power)

    def _stored(self) -> ComplexArray:
        if self._item is None:
            return self
        result = _join(np_array.uninitialised(self.shape, float), np_array.uninitialised(self.shape, float))
        for index in indices(self.shape):
            real, imag = self._item(index)
            result.real._set(index, real)
            result.imag._set(index, imag)
        return result

    def __array__(self) -> ndarray:
        raise TypeError("this function of NumPy is not supported for complex numbers; use .real and .imag")

    def __len__(self) -> int:
        return len(self.real)

    def __iter__(self) -> object:
        return (self[i] for i in range(len(self)))

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __ne__(self, other: object) -> ndarray:
        return ~(self == other)

    def __setitem__(self, key: object, value: object) -> None:
        self.real[key], self.imag[key] = _parts(as_array(value).copy() if is_sequence(value) else value)


def _part(nested: object, which: int) -> object:
    if is_sequence(nested) and not isinstance(nested, (ndarray, _Complex)):
        return [_part(item, which) for item in nested]
    return _parts(nested)[which] if which == 0 or not isinstance(nested, ndarray) else zeros(nested.shape)


def as_array(nested: object) -> ComplexArray:
    return _join(np_array.asarray(_part(nested, 0), float), np_array.asarray(_part(nested, 1), float))


def real(val: object) -> object:
    return val.real if isinstance(val, _Complex) else val


def imag(val: object) -> object:
    return val.imag if isinstance(val, _Complex) else 0 * val


def conjugate(x: object) -> object:
    return x.conjugate() if isinstance(x, _Complex) else +x


def angle(z: object) -> object:
    return ufuncs.arctan2(imag(z), real(z))
