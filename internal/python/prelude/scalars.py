"""The types of numbers. Their arithmetic is the compiler's own."""

from intrinsics import as_float, as_int, fabs, floor, from_hex, select, shift_right


class NotImplemented:
    """Only its identity matters."""


class Ellipsis:
    """Only its identity matters."""


class float:
    def __new__(cls, x: float = 0.0) -> float:
        return as_float(x)

    def fromhex(text: str) -> float:
        return from_hex(text)

    def is_integer(self) -> bool:
        return floor(self) == self and fabs(self) < float("inf")

    def item(self) -> float:
        return self

    def conjugate(self) -> float:
        return self

    real = property(lambda self: self)
    imag = property(lambda self: 0.0)


class int:
    def __new__(cls, x: float = 0) -> int:
        return as_int(x)

    def bit_count(self) -> int:
        n = abs(self)
        n -= shift_right(n, 1) & 0x5555555555555555
        n = (n & 0x3333333333333333) + (shift_right(n, 2) & 0x3333333333333333)
        n = (n + (n >> 4)) & 0x0F0F0F0F0F0F0F0F
        for shift in (8, 16, 32):
            n += n >> shift
        return n & 0x7F

    def bit_length(self) -> int:
        n, length = abs(self), 0
        for width in (32, 16, 8, 4, 2, 1):
            step = select(n >> width, width, 0)
            n, length = n >> step, length + step
        return length + n

    def is_integer(self) -> bool:
        return True

    def item(self) -> int:
        return self

    def conjugate(self) -> int:
        return +self

    real = property(lambda self: +self)
    imag = property(lambda self: 0)


class bool(int):
    def __new__(cls, x: object = False) -> bool:
        return not not x
