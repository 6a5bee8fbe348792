"""Making arrays."""

from intrinsics import ceil, divide, fill, has_method, select, type_of
from np_array import (
    as_dtype,
    as_length,
    as_shape,
    asarray,
    is_sequence,
    ndarray,
    promoted,
    reader,
    tabulate,
    uninitialised,
)


def array(object: object, dtype: type | None = None) -> ndarray:
    made = asarray(object, dtype)
    return made.copy() if isinstance(object, ndarray) or has_method(object, "__array__") else made


def copy(a: object) -> ndarray:
    return array(a)


def full(shape: object, fill_value: object, dtype: type | None = None) -> ndarray:
    shape = as_shape(shape)
    if is_sequence(fill_value):
        return tabulate(shape, reader(fill_value, shape), dtype)
    result = uninitialised(shape, as_dtype(dtype or type_of(fill_value)))
    fill(result._data, result.size, result.dtype(fill_value))
    return result


def zeros(shape: object, dtype: type = float) -> ndarray:
    return full(shape, 0.0, dtype)


def ones(shape: object, dtype: type = float) -> ndarray:
    return full(shape, 1.0, dtype)


def full_like(a: object, fill_value: object, dtype: type | None = None) -> ndarray:
    a = asarray(a)
    return full(a.shape, fill_value, dtype or a.dtype)


def zeros_like(a: object, dtype: type | None = None) -> ndarray:
    return full_like(a, 0, dtype)


def ones_like(a: object, dtype: type | None = None) -> ndarray:
    return full_like(a, 1, dtype)


def fromiter(iter: object, dtype: type) -> ndarray:
    return asarray(list(iter), dtype)


def arange(start: float, stop: float | None = None, step: float = 1, dtype: type | None = None) -> ndarray:
    if stop is None:
        start, stop = 0, start
    if type_of(promoted(promoted(start, stop)[0], step)[0]) is not float:
        items = range(start, stop, step)
        return tabulate((as_length(len(items)),), lambda index: items._at(index[0]), dtype or int)
    if dtype is not None and as_dtype(dtype) is not float:
        raise NotImplementedError("arange of floats must have dtype=float")
    length, rounded_step = max(int(ceil((stop - start) / step)), 0), (start + step) - start
    return tabulate((as_length(length),), lambda index: start + index[0] * rounded_step, float)


def linspace(start: float, stop: float, num: int = 50, endpoint: bool = True) -> ndarray:
    start, stop, gaps = float(start), float(stop), num - bool(endpoint)
    step = divide(stop - start, max(gaps, 1))
    return tabulate(as_shape(num), lambda index: select(0 < index[0] == gaps, stop, index[0] * step + start), float)


def logspace(start: float, stop: float, num: int = 50, endpoint: bool = True, base: float = 10.0) -> ndarray:
    return base ** linspace(start, stop, num, endpoint)


def eye(N: int, M: int | None = None, k: int = 0, dtype: type = float) -> ndarray:
    return tabulate(as_shape((N, N if M is None else M)), lambda index: index[0] + k == index[1], dtype)


def identity(n: int, dtype: type = float) -> ndarray:
    return eye(n, dtype=dtype)


def diag(v: object) -> ndarray:
    v = asarray(v)
    if v.ndim != 1:
        return v.diagonal()
    return tabulate(v.shape * 2, lambda index: select(index[0] == index[1], v._get(index), v.dtype(0)), v.dtype)


def tril(m: object, k: int = 0) -> ndarray:
    m = asarray(m)
    return tabulate(m.shape, lambda index: select(index[-1] <= index[-2] + k, m._get(index), m.dtype(0)), m.dtype)


def triu(m: object, k: int = 0) -> ndarray:
    m = asarray(m)
    return tabulate(m.shape, lambda index: select(index[-1] >= index[-2] + k, m._get(index), m.dtype(0)), m.dtype)


def triu_indices(n: int, k: int = 0) -> tuple:
    return triu(ones((n, n), bool), k).nonzero()


def vander(x: object, N: int | None = None, increasing: bool = False) -> ndarray:
    x = asarray(x)
    powers = ones((len(x), len(x) if N is None else N), type_of(+x.dtype(0)))
    powers[:, 1:] = x[:, None]
    return powers.cumprod(1) if increasing else powers.cumprod(1)[:, ::-1]
