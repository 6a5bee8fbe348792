"""NumPy's array: a strided view of a buffer of bools, ints or floats."""

import np_indexing as _indexing
import np_ordering as _ordering
import np_products as _products
import np_shaping as _shaping
import np_ufuncs as _ufuncs
from intrinsics import (
    allocate,
    as_index,
    as_real,
    counted,
    has_method,
    indices,
    load,
    may_defer,
    new,
    offset,
    position,
    proven,
    same_buffer,
    select,
    store,
    trial,
    type_name,
    type_of,
    unknown,
    within,
)

OUT_OF_BOUNDS = "IndexError: index is out of bounds for the array"
_MAX_LENGTH = 1 << 40


def forward(function: object) -> object:
    return lambda self, other: function(self, other)


def reflected(function: object) -> object:
    return lambda self, other: function(other, self)


def _in_place(function: object) -> object:
    return lambda self, other: function(self, other, out=self)


class ndarray:
    _data: object
    _start: int
    _strides: tuple | None  # None in a formula, whose data is a function of the index
    shape: tuple
    dtype: type

    from np_indexing import nonzero, take
    from np_ordering import argsort, searchsorted
    from np_products import dot, trace
    from np_reductions import all, any, argmax, argmin, cumprod, cumsum, max, mean, min, prod, std, sum, var
    from np_shaping import diagonal, ravel, repeat, squeeze, swapaxes
    from np_ufuncs import clip, round

    __add__ = forward(_ufuncs.add)
    __radd__ = reflected(_ufuncs.add)
    __iadd__ = _in_place(_ufuncs.add)
    __sub__ = forward(_ufuncs.subtract)
    __rsub__ = reflected(_ufuncs.subtract)
    __isub__ = _in_place(_ufuncs.subtract)
    __mul__ = forward(_ufuncs.multiply)
    __rmul__ = reflected(_ufuncs.multiply)
    __imul__ = _in_place(_ufuncs.multiply)
    __truediv__ = forward(_ufuncs.divide)
    __rtruediv__ = reflected(_ufuncs.divide)
    __itruediv__ = _in_place(_ufuncs.divide)
    __floordiv__ = forward(_ufuncs.floor_divide)
    __rfloordiv__ = reflected(_ufuncs.floor_divide)
    __ifloordiv__ = _in_place(_ufuncs.floor_divide)
    __mod__ = forward(_ufuncs.remainder)
    __rmod__ = reflected(_ufuncs.remainder)
    __imod__ = _in_place(_ufuncs.remainder)
    __pow__ = forward(_ufuncs.power)
    __rpow__ = reflected(_ufuncs.power)
    __ipow__ = _in_place(_ufuncs.power)
    __and__ = forward(_ufuncs.bitwise_and)
    __rand__ = reflected(_ufuncs.bitwise_and)
    __iand__ = _in_place(_ufuncs.bitwise_and)
    __or__ = forward(_ufuncs.bitwise_or)
    __ror__ = reflected(_ufuncs.bitwise_or)
    __ior__ = _in_place(_ufuncs.bitwise_or)
    __xor__ = forward(_ufuncs.bitwise_xor)
    __rxor__ = reflected(_ufuncs.bitwise_xor)
    __ixor__ = _in_place(_ufuncs.bitwise_xor)
    __lshift__ = forward(_ufuncs.left_shift)
    __rlshift__ = reflected(_ufuncs.left_shift)
    __ilshift__ = _in_place(_ufuncs.left_shift)
    __rshift__ = forward(_ufuncs.right_shift)
    __rrshift__ = reflected(_ufuncs.right_shift)
    __irshift__ = _in_place(_ufuncs.right_shift)
    __lt__ = forward(_ufuncs.less)
    __le__ = forward(_ufuncs.less_equal)
    __gt__ = forward(_ufuncs.greater)
    __ge__ = forward(_ufuncs.greater_equal)
    __eq__ = forward(_ufuncs.equal)
    __ne__ = forward(_ufuncs.not_equal)
    __matmul__ = forward(_products.matmul)
    __rmatmul__ = reflected(_products.matmul)

    def __new__(cls, *args: object) -> ndarray:
        raise NotImplementedError("make an array with numpy.array, zeros or empty")

    def _view(self, start: int, shape: tuple, strides: tuple) -> ndarray:
        return new(ndarray, self._data, start, strides, shape, self.dtype)

    def _get(self, index: tuple) -> float:
        """Returns the item at an index that is known to be inside. Extra leading entries are ignored."""
        if self._strides is None:
            return self._data(index)
        return load(self._data, offset(self._start, index, self._strides))

    def _set(self, index: tuple, value: float) -> None:
        store(self._data, offset(self._start, index, self._strides), self.dtype(value))

    def _part(self, index: tuple) -> ndarray:
        """Returns the view that fixes the leading axes."""
        n = len(index)
        return self._view(offset(self._start, index, self._strides[:n]), self.shape[n:], self._strides[n:])

    def _is(self, other: ndarray) -> bool:
        raise NotImplementedError("'is' is not supported between arrays")

    def _overlaps(self, other: object) -> bool:
        return isinstance(other, ndarray) and same_buffer(self._data, other._data)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return size_of(self.shape)

    @property
    def T(self) -> ndarray:
        return self._view(self._start, self.shape[::-1], self._strides[::-1])

    @property
    def real(self) -> ndarray:
        return self

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("len() of unsized object")
        return self.shape[0]

    def __iter__(self) -> object:
        for i in counted(len(self)):
            yield self._get((i,)) if self.ndim == 1 else self._part((i,))

    def _exact_index(self, key: object) -> tuple | None:
        """Returns a key as a checked index, if it names one item."""
        parts = key if isinstance(key, tuple) else (key,)
        if len(parts) != len(self.shape):
            return None
        for part in parts:
            if type_name(part) != "int" and type_name(part) != "float":
                return None
        index = ()
        for part in parts:
            index += (position(part, self.shape[len(index)], OUT_OF_BOUNDS),)
        return index

    def __getitem__(self, key: object) -> object:
        index = self._exact_index(key)
        return _indexing.get(self, key) if index is None else self._get(index)

    def __setitem__(self, key: object, value: object) -> None:
        index = self._exact_index(key)
        if index is None or is_sequence(value):
            _indexing.put(self, key, value)
        else:
            self._set(index, value)

    def __contains__(self, value: float) -> bool:
        return (self == value).any()

    def item(self) -> float:
        if self.size != 1:
            raise ValueError("can only convert an array of size 1 to a Python scalar")
        return load(self._data, self._start)

    def __float__(self) -> float:
        return float(self.item())

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError("the truth value of an array is ambiguous; use a.any() or a.all()")
        return bool(self.item())

    def tolist(self) -> list:
        if not self.shape:
            return self.item()
        return list(self) if self.ndim == 1 else [row.tolist() for row in self]

    def astype(self, dtype: type) -> ndarray:
        return tabulate(self.shape, self._get, as_dtype(dtype))

    def copy(self) -> ndarray:
        return tabulate(self.shape, self._get, self.dtype)

    def fill(self, value: float) -> None:
        self[...] = value

    def flatten(self) -> ndarray:
        return self.copy().ravel()

    def reshape(self, *shape: int) -> ndarray:
        return _shaping.reshape(self, shape[0] if len(shape) == 1 else shape)

    def transpose(self, *axes: int) -> ndarray:
        return _shaping.transpose(self, axes[0] if len(axes) == 1 else axes or None)

    def sort(self, axis: int = -1, kind: str | None = None) -> None:
        self[...] = _ordering.sort(self, axis)

    def __neg__(self) -> ndarray:
        return _ufuncs.negative(self)

    def __pos__(self) -> ndarray:
        return self.copy()

    def __abs__(self) -> ndarray:
        return _ufuncs.absolute(self)

    def __invert__(self) -> ndarray:
        return _ufuncs.invert(self)


def is_sequence(x: object) -> bool:
    return has_method(x, "__len__") and not isinstance(x, str)


def size_of(shape: tuple) -> int:
    size = 1
    for length in shape:
        size *= length
    return size


def as_shape(shape: object) -> tuple:
    lengths = ()
    for length in tuple(shape) if is_sequence(shape) else (shape,):
        if length < 0:
            raise ValueError("negative dimensions are not allowed")
        lengths += (as_length(length),)
    return lengths


def as_length(n: int) -> int:
    if n > _MAX_LENGTH:
        raise MemoryError("the array is too large")
    return within(as_index(n), 0, _MAX_LENGTH)


def as_dtype(dtype: object) -> type:
    for cls, names in ((float, ("float", "float64")), (int, ("int", "int64")), (bool, ("bool",))):
        if dtype is cls or dtype in names:
            return cls
    raise NotImplementedError("an array's dtype must be float, int or bool; use int or float for a narrower one")


def as_axis(axis: int, ndim: int) -> int:
    if not proven(-ndim <= as_index(axis) < ndim):
        raise TypeError(f"axis must be one constant int from {-ndim} to {ndim - 1}")
    return axis % ndim


def as_axes(axes: object, ndim: int) -> tuple:
    """Takes an axis, a tuple of them, or None for all."""
    found = ()
    for axis in tuple(range(ndim)) if axes is None else axes if isinstance(axes, tuple) else (axes,):
        if as_axis(axis, ndim) in found:
            raise ValueError("duplicate value in 'axis'")
        found += (as_axis(axis, ndim),)
    return found


def row_major(shape: tuple) -> tuple:
    strides, stride = (), 1
    for i in counted(len(shape)):
        strides, stride = (stride,) + strides, stride * shape[-1 - i]
    return strides


def uninitialised(shape: tuple, dtype: type) -> ndarray:
    return new(ndarray, allocate(size_of(shape), dtype), 0, row_major(shape), shape, dtype)


def tabulate(shape: tuple, item: object, dtype: type | None = None) -> ndarray:
    """Returns the array of item(index) for each index, in order. Unless told, it takes the type of the first."""
    return stored(formula(shape, item, dtype))


def formula(shape: tuple, item: object, dtype: type | None = None) -> ndarray:
    """Is tabulate, but calls item whenever an item is read. Only _get and the shape of the result may be used."""
    dtype = as_dtype((trial(lambda: type_of(item((0,) * len(shape)))) or float) if dtype is None else dtype)
    return new(ndarray, lambda index: dtype(item(index)), 0, None, shape, dtype)


def stored(array: ndarray) -> ndarray:
    """Returns an array or, in place of a formula, its items."""
    if array._strides is not None:
        return array
    items = uninitialised(array.shape, array.dtype)
    for index in indices(array.shape):
        items._set(index, array._get(index))
    return items


def unwrap(array: ndarray) -> object:
    """Returns the number in an array without axes, as NumPy's functions do."""
    return array if array.shape else array._get(())


def flat(array: ndarray) -> object:
    return (array._get(index) for index in indices(array.shape))


def asarray(a: object, dtype: type | None = None) -> ndarray:
    if has_method(a, "__array__"):
        a = a.__array__()
    if isinstance(a, ndarray):
        return a if dtype is None or as_dtype(dtype) is a.dtype else a.astype(dtype)
    if dtype is None:
        dtype = trial(lambda: type_of(_widest(a))) or float
    array = uninitialised(_nested_shape(a), as_dtype(dtype))
    _copy_nested(array, (), a)
    return array


def _widest(nested: object) -> float:
    """Returns a number of the widest type in nested sequences."""
    if isinstance(nested, ndarray) or has_method(nested, "__array__"):
        return asarray(nested).dtype(0)
    if not is_sequence(nested):
        if type_name(nested) not in ("bool", "int", "float"):
            raise NotImplementedError(f"an array can hold only numbers, not a {type_name(nested)}")
        return nested
    widest = 0.0 if proven(len(nested) == 0) else False
    for item in nested:
        widest = select(unknown(bool), widest, _widest(item))
    return widest


def _nested_shape(nested: object) -> tuple:
    if isinstance(nested, ndarray) or has_method(nested, "__array__"):
        return asarray(nested).shape
    if not is_sequence(nested):
        return ()
    if not trial(lambda: proven(is_sequence(nested[0]))):
        return (len(nested),)
    return (len(nested),) + _nested_shape(nested[0])


def _copy_nested(array: ndarray, index: tuple, nested: object) -> None:
    depth, nested = len(index), nested.__array__() if has_method(nested, "__array__") else nested
    if depth == len(array.shape) and not is_sequence(nested):
        array._set(index, nested)
    elif depth == len(array.shape) or not is_sequence(nested) or len(nested) != array.shape[depth]:
        raise ValueError("setting an array element with a sequence: the parts differ in shape")
    else:
        for i in counted(array.shape[depth]):
            _copy_nested(array, index + (i,), nested[i])


def broadcast_shapes(a: tuple, b: tuple) -> tuple:
    if len(a) < len(b):
        a, b = b, a
    shape = a[: len(a) - len(b)]
    for n in b:
        m = a[len(shape)]
        if m != n and m != 1 and n != 1:
            raise ValueError(f"operands could not be broadcast together with shapes {a} {b}")
        shape += (n if proven(n != 1) else select(m == 1, n, m),)
    return shape


def stretch(array: ndarray, shape: tuple) -> ndarray:
    """Returns a view that can be read at any index of a shape that the array broadcasts to."""
    strides = ()
    for length in array.shape:
        axis = len(strides) - len(array.shape)
        strides += (select(length == shape[axis], array._strides[axis], 0),)
    return array._view(array._start, array.shape, strides)


def reader(x: object, shape: tuple) -> object:
    """Returns a function from the indices of a shape to the items of x, which must broadcast to it."""
    if not is_sequence(x):
        return lambda index: x
    array = asarray(x)
    if array._strides is None and proven(array.shape == shape):
        return array._get
    array = stored(array)
    while len(array.shape) > len(shape) and proven(array.shape[0] == 1):
        array = array._part((0,))
    fits = len(array.shape) <= len(shape)
    for i in counted(len(array.shape) if fits else 0):
        fits &= (array.shape[-1 - i] == shape[-1 - i]) | (array.shape[-1 - i] == 1)
    if not fits:
        raise ValueError(f"could not broadcast input array from shape {array.shape} into shape {shape}")
    return stretch(array, shape)._get


def operands(args: tuple) -> tuple[tuple, tuple]:
    """Returns arguments with their sequences as arrays, and the shape that they broadcast to."""
    converted, shape = (), ()
    for x in args:
        if is_sequence(x):
            x = asarray(x)
            shape = broadcast_shapes(shape, x.shape)
        converted += (x,)
    return converted, shape


def applied(function: object, args: tuple, shape: tuple) -> object:
    """Returns a function from the indices of a shape to function of the arguments' items there."""
    readers = ()
    for x in args:
        readers += (reader(x, shape),)

    def item(index: tuple) -> float:
        items = ()
        for read in readers:
            items += (read(index),)
        return function(*items)

    return item


def elementwise(function: object, *args: object) -> object:
    """Applies a function of numbers to numbers or, broadcasting, to arrays."""
    make = formula if may_defer() else tabulate
    args, shape = operands(args)
    item = applied(function, args, shape)
    return make(shape, item) if shape else item(())


def like(result: object, *args: object) -> object:
    """Returns a result as a pandas Series if it was computed from one."""
    for x in args:
        if has_method(x, "_like"):
            return x._like(result, *args)
    return result


def apart(x: object, target: ndarray) -> object:
    """Returns x, or a copy of it if writing to target could change it."""
    return x.copy() if target._overlaps(x) else x


def promoted(x: float, y: float) -> tuple[float, float]:
    """Returns two numbers in the wider of their types."""
    if type_of(x) is float or type_of(y) is float:
        return as_real(x), as_real(y)
    return (x, y) if type_of(x) is type_of(y) else (as_index(x), as_index(y))


def widest_dtype(arrays: object) -> type:
    widest = False
    for array in arrays:
        widest, _ = promoted(widest, array.dtype(0))
    return type_of(widest)
