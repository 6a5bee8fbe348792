"""Tuples, ranges and slices."""

from intrinsics import (
    as_index,
    as_tuple,
    counted,
    if_reached,
    is_constant,
    new,
    position,
    proven,
    select,
    tuple_size,
    within,
    wrapping_add,
    wrapping_mul,
)

# So few items are all compared, without a branch, which keeps lanes together.
FEW = 8


class Sequence:
    """What tuples and lists have in common."""

    def __eq__(self, other: object) -> bool:
        if not self._is_like(other):
            return NotImplemented
        if len(self) != len(other):
            return False
        equal = True
        for i in counted(len(other) if is_constant(len(other)) else len(self)):
            equal &= bool(self[i] == other[i])
        return equal

    def _precedes(self, other: object, if_equal: bool) -> bool:
        if not self._is_like(other):
            return NotImplemented
        for i in counted(min(len(self), len(other))):
            a, b = self[i], other[i]
            if a != b:
                # What follows the time in an event queue need have no order, unless times tie.
                return if_reached(lambda a=a, b=b: a <= b if if_equal else a < b)
        return len(self) < len(other) + if_equal

    def __lt__(self, other: object) -> bool:
        return self._precedes(other, False)

    def __le__(self, other: object) -> bool:
        return self._precedes(other, True)

    def __rmul__(self, times: int) -> object:
        return self * times

    def count(self, value: object) -> int:
        return sum(item == value for item in self)

    def _find(self, value: object) -> int:
        """Returns the first position of a value, or -1."""
        if proven(isinstance(value, (int, float))) and proven(len(self) <= FEW):
            found = -1
            for back in counted(len(self)):
                i = len(self) - 1 - back
                found = select(self[i] == value, i, found)
            return found
        for i in counted(len(self)):
            if self[i] == value:
                return i
        return -1

    def __contains__(self, value: object) -> bool:
        return self._find(value) >= 0

    def index(self, value: object) -> int:
        found = self._find(value)
        if found < 0:
            raise ValueError("the value is not in the sequence")
        return within(found, 0, len(self))


class tuple(Sequence):
    def __new__(cls, iterable: object = ()) -> tuple:
        return as_tuple(iterable)

    def _is_like(self, other: object) -> bool:
        return isinstance(other, tuple)

    def __len__(self) -> int:
        return tuple_size(self)

    def __getitem__(self, key: slice) -> tuple:
        """The compiler itself handles an int as the key."""
        if not isinstance(key, slice):
            raise TypeError("tuple indices must be integers or slices")
        part = ()
        for i in key._over(tuple_size(self)):
            part += (self[i],)
        return part

    def __mul__(self, times: int) -> tuple:
        if not isinstance(times, int):
            return NotImplemented
        if not is_constant(times):
            raise NotImplementedError("the length of a tuple must not depend on draws; use a list")
        if times <= 0:
            return ()
        half = self * (times >> 1)
        return half + half + (self if times & 1 else ())

    def __contains__(self, value: object) -> bool:
        found = False
        for item in self:
            found |= bool(item == value)
        return found


class range:
    start: int
    stop: int
    step: int
    _length: int

    def __new__(cls, start: int, stop: int | None = None, step: int = 1) -> range:
        if stop is None:
            stop = as_index(start)
            return new(cls, 0, stop, 1, within(select(stop > 0, stop, 0), 0, stop))
        start, stop, step = as_index(start), as_index(stop), as_index(step)
        if step == 0:
            raise ValueError("range() arg 3 must not be zero")
        span = stop - start if step > 0 else start - stop
        length = select(span > 0, (span - 1) // abs(step) + 1, 0)
        return new(cls, start, stop, step, within(length, 0, span))

    def __len__(self) -> int:
        return self._length

    def _at(self, i: int) -> int:
        item = wrapping_add(self.start, wrapping_mul(i, self.step))
        if not is_constant(self.step):
            return item
        if self.step > 0:
            return within(item, self.start, wrapping_add(self.stop, -1))
        return within(item, wrapping_add(self.stop, 1), self.start)

    def __iter__(self) -> object:
        if proven(self.start == 0) and proven(self.step == 1):
            return counted(self._length)
        return (self._at(i) for i in counted(self._length))

    def __getitem__(self, key: int) -> int:
        if isinstance(key, slice):
            part = key._over(self._length)
            return range(self.start + part.start * self.step, self.start + part.stop * self.step, self.step * part.step)
        return self._at(position(key, self._length, "IndexError: range object index out of range"))

    def __contains__(self, x: float) -> bool:
        return 0 <= (x - self.start) // self.step < self._length and (x - self.start) % self.step == 0


class slice:
    start: int | None
    stop: int | None
    step: int | None

    def __new__(cls, start: int | None, stop: int | None = NotImplemented, step: int | None = None) -> slice:
        return new(cls, None, start, None) if stop is NotImplemented else new(cls, start, stop, step)

    def _over(self, length: int) -> range:
        """Returns the indices that the slice takes from a sequence."""
        step = 1 if self.step is None else as_index(self.step)
        if step == 0:
            raise ValueError("slice step cannot be zero")
        low, high = select(step < 0, -1, 0), select(step < 0, length - 1, length)
        start = select(step < 0, high, low) if self.start is None else _clamp(self.start, length, low, high)
        stop = select(step < 0, low, high) if self.stop is None else _clamp(self.stop, length, low, high)
        return range(start, stop, step)


def _clamp(index: int, length: int, low: int, high: int) -> int:
    index = as_index(index)
    return within(min(max(select(index < 0, wrapping_add(index, length), index), low), high), low, high)
