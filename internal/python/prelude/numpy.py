"""The names of NumPy that a model can use."""

import numpy_linalg as linalg
import numpy_random as random
from complexes import angle, conjugate, imag, real
from np_array import ndarray
from np_calculus import convolve, correlate, gradient, trapezoid
from np_creation import (
    arange, copy, diag, eye, fromiter, full, full_like, identity, linspace, logspace, ones_like, tril,
    triu, triu_indices, vander, zeros_like,
)
from np_grids import array_split, ix_, meshgrid, pad, split, unravel_index
from np_indexing import (
    argwhere, delete, fill_diagonal, flatnonzero, nonzero, take, where,
)
from np_kinds import array, asarray, cumsum, mean, ones, sum, zeros
from np_limits import finfo, float32, iinfo, int8, int16, int32, uint8, uint16, uint32
from np_mapping import apply_along_axis, select_cases as select, vectorize
from np_nans import nanmax, nanmean, nanmedian, nanmin, nanstd, nansum, nanvar
from np_ordering import (
    argpartition, argsort, bincount, digitize, histogram, interp, isin, median, partitioned as partition, percentile,
    quantile, searchsorted, sort, unique,
)
from np_products import (
    corrcoef, cov, cross, dot, inner, kron, matmul, outer, polyfit, polyval, trace,
)
from np_reductions import (
    all, any, argmax, argmin, average, count_nonzero, cumprod, max, min, prod, ptp, std, var,
)
from np_sets import intersect1d, setdiff1d, union1d
from np_shaping import (
    append, atleast_1d, atleast_2d, c_, column_stack, concatenate, diagonal, diff, expand_dims, flip, hstack, insert,
    moveaxis, ndim, r_, ravel, repeat, reshape, roll, shape, size, squeeze, stack, swapaxes, tile, transpose, vstack,
)
from np_ufuncs import (
    absolute, add, allclose, arccos, arccosh, arcsin, arcsinh, arctan, arctan2, arctanh, array_equal, bitwise_and,
    bitwise_or, bitwise_xor, cbrt, ceil, clip, copysign, cos, cosh, degrees, divide, equal, errstate, exp, exp2, expm1,
    fabs, floor, floor_divide, fmax, fmin, greater, greater_equal, hypot, invert, isclose, isfinite, isinf, isnan,
    left_shift, less, less_equal, log, log10, log1p, log2, logaddexp, logical_and, logical_not, logical_or, logical_xor,
    maximum, minimum, multiply, nan_to_num, negative, not_equal, power, radians, remainder, right_shift, rint, round,
    sign, sin, sinh, sqrt, square, subtract, tan, tanh, trunc,
)
from tables import genfromtxt, load, loadtxt

pi = 3.141592653589793
e = 2.718281828459045
euler_gamma = 0.5772156649015329
inf = float("inf")
nan = float("nan")
newaxis = None

float64 = double = floating = float
int64 = int_ = intp = integer = int
bool_ = bool
complex128 = complex

abs = absolute
conj = conjugate
amax = max
amin = min
around = round
deg2rad = radians
rad2deg = degrees
mod = remainder
trapz = trapezoid
true_divide = divide
# What a sample computes must not depend on what was in its memory before.
empty = zeros
empty_like = zeros_like
