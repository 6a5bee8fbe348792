"""Products of vectors and matrices, and the statistics and fits that are made of them."""

import complexes
import np_ufuncs as ufuncs
import numpy_linalg as linalg
from intrinsics import counted, fma, has_method, type_of
from np_array import asarray, elementwise, ndarray, tabulate, unwrap, widest_dtype
from np_creation import vander
from np_shaping import atleast_2d, ravel, transpose, vstack


def inner_product(a: ndarray, b: ndarray) -> float:
    """Returns that of two vectors of one length."""
    total = widest_dtype((a, b))(0)
    for i in counted(len(a)):
        x, y = a._get((i,)), b._get((i,))
        if type_of(total) is float:
            total = fma(x, y, total)
        else:
            total = total | x & y if type_of(total) is bool else total + x * y
    return total


def matmul(x1: object, x2: object) -> object:
    if has_method(x1, "_ufunc") or has_method(x2, "_ufunc"):
        return complexes.matmul(x1, x2)
    if has_method(x1, "_product") or has_method(x2, "_product"):
        return (x1 if has_method(x1, "_product") else x2)._product(x1, x2)
    a, b = asarray(x1), asarray(x2)
    if a.ndim == 0 or b.ndim == 0:
        raise ValueError("matmul: an operand does not have enough dimensions")
    if b.ndim > 2:
        raise NotImplementedError("the right operand of a matrix product must have one or two dimensions")
    if a.shape[-1] != b.shape[0]:
        raise ValueError(f"matmul: shapes {a.shape} and {b.shape} are not aligned")
    rows, columns = a.ndim - 1, b.T

    def item(index: tuple) -> float:
        return inner_product(a._part(index[:rows]), columns._part(index[rows:]))

    return unwrap(tabulate(a.shape[:-1] + b.shape[1:], item, widest_dtype((a, b))))


def dot(a: object, b: object) -> object:
    a, b = asarray(a), asarray(b)
    return matmul(a, b) if a.ndim and b.ndim else a * b


def inner(a: object, b: object) -> object:
    a, b = asarray(a), asarray(b)
    return dot(a, b.T if a.ndim else b)


def kron(a: object, b: object) -> ndarray:
    a, b = asarray(a), asarray(b)
    ndim, axes, shape = max(a.ndim, b.ndim), (), ()
    a, b = a.reshape((1,) * (ndim - a.ndim) + a.shape), b.reshape((1,) * (ndim - b.ndim) + b.shape)
    for axis in tuple(range(ndim)):
        axes, shape = axes + (axis, ndim + axis), shape + (a.shape[axis] * b.shape[axis],)
    return transpose(ufuncs.multiply.outer(a, b), axes).reshape(shape)


def outer(a: object, b: object) -> ndarray:
    return ufuncs.multiply.outer(ravel(a), ravel(b))


def cross(a: object, b: object) -> ndarray:
    (a0, a1, a2), (b0, b1, b2) = a, b
    if not isinstance(a0 + b0, (int, float)):
        raise NotImplementedError("cross supports only two vectors")
    return asarray((a1 * b2 - a2 * b1, a2 * b0 - a0 * b2, a0 * b1 - a1 * b0))


def trace(a: object) -> float:
    return asarray(a).diagonal().sum()


def _covariances(m: object, y: object, rowvar: bool, ddof: int) -> ndarray:
    def variables(a: object) -> ndarray:
        a = asarray(a)
        return atleast_2d(a) if rowvar or a.ndim < 2 else a.T

    rows = variables(m) if y is None else vstack((variables(m), variables(y)))
    centred = rows - rows.mean(1, keepdims=True)
    return centred @ centred.T / max(rows.shape[1] - ddof, 0)


def cov(m: object, y: object = None, rowvar: bool = True, bias: bool = False, ddof: int | None = None) -> object:
    return unwrap(_covariances(m, y, rowvar, int(not bias) if ddof is None else ddof).squeeze())


def corrcoef(x: object, y: object = None, rowvar: bool = True) -> object:
    covariances = _covariances(x, y, rowvar, 1)
    spreads = ufuncs.sqrt(covariances.diagonal())
    return unwrap((covariances / spreads[:, None] / spreads).clip(-1.0, 1.0).squeeze())


def polyfit(x: object, y: object, deg: int, *, w: object = None) -> ndarray:
    powers = vander(asarray(x, float), deg + 1)
    if w is not None:
        if asarray(w).shape != powers.shape[:1]:
            raise TypeError("expected w and y to have the same length")
        powers, y = powers * asarray(w)[:, None], (asarray(y).T * asarray(w)).T
    scales = linalg.norm(powers, axis=0)
    return (linalg.lstsq(powers / scales, y, len(powers) * 2.0**-52)[0].T / scales).T


def polyval(p: object, x: object) -> object:
    p = asarray(p)

    def at(x: float) -> float:
        y = x * p.dtype(0)
        for coefficient in p:
            y = y * x + coefficient
        return y

    return elementwise(at, x)
