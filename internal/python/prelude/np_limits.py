"""The limits of NumPy's types of number."""

from intrinsics import new
from np_array import as_dtype


class _Narrow:
    """A type that only iinfo takes. Items of arrays are Python's numbers, which would not overflow or round with it."""

    _bits: int
    _least: int | None  # None for floats

    def __call__(self, x: object = 0) -> None:
        as_dtype(self)


int8, int16, int32 = new(_Narrow, 8, -(2**7)), new(_Narrow, 16, -(2**15)), new(_Narrow, 32, -(2**31))
uint8, uint16, uint32 = new(_Narrow, 8, 0), new(_Narrow, 16, 0), new(_Narrow, 32, 0)
float32 = new(_Narrow, 32, None)


class iinfo:
    bits: int
    min: int
    max: int

    def __new__(cls, int_type: object) -> iinfo:
        if not isinstance(int_type, _Narrow) and as_dtype(int_type) is int:
            int_type = new(_Narrow, 64, -(2**63))
        if not isinstance(int_type, _Narrow) or int_type._least is None:
            raise ValueError("Invalid integer data type")
        return new(cls, int_type._bits, int_type._least, int_type._least + 2**int_type._bits - 1)


class finfo:
    bits = 64
    eps = 2.0**-52
    epsneg = 2.0**-53
    max = 1.7976931348623157e308
    min = -1.7976931348623157e308
    tiny = smallest_normal = 2.0**-1022
    precision = 15
    resolution = 1e-15

    def __new__(cls, dtype: object) -> finfo:
        if as_dtype(dtype) is not float:
            raise ValueError("data type not inexact")
        return new(cls)
