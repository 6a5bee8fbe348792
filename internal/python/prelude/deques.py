"""The double-ended queue."""

from hashing import box
from intrinsics import (
    allocate,
    as_index,
    counted,
    enlarge,
    is_buffer,
    load,
    new,
    position,
    seldom_counted,
    store,
    within,
)
from intrinsics import wrapping_add as add
from sequences import Sequence

_MAX_LENGTH = 1 << 27
_OUT_OF_RANGE = "IndexError: deque index out of range"


class deque(Sequence):
    """A ring whose capacity is 0 or a power of two. All but maxlen are buffers of one slot."""

    _items: object
    _capacity: object
    _first: object
    _length: object
    maxlen: int | None

    def __new__(cls, iterable: object = (), maxlen: int | None = None) -> object:
        if maxlen is not None and as_index(maxlen) < 0:
            raise ValueError("maxlen must be non-negative")
        self = new(cls, box(allocate(0, None), None), box(0, int), box(0, int), box(0, int), maxlen)
        self.extend(iterable)
        return self

    def _is_like(self, other: object) -> bool:
        return isinstance(other, deque)

    def _is(self, other: object) -> bool:
        return is_buffer(self._length, other._length)

    def _slot(self, i: int) -> int:
        return add(load(self._first, 0), i) & add(load(self._capacity, 0), -1)

    def _get(self, i: int) -> object:
        return load(load(self._items, 0), self._slot(i))

    def _set(self, i: int, item: object) -> None:
        store(load(self._items, 0), self._slot(i), item)

    def __len__(self) -> int:
        return within(load(self._length, 0), 0, _MAX_LENGTH)

    def __getitem__(self, i: int) -> object:
        return self._get(position(i, len(self), _OUT_OF_RANGE))

    def __setitem__(self, i: int, item: object) -> None:
        self._set(position(i, len(self), _OUT_OF_RANGE), item)

    def __iter__(self) -> object:
        n = len(self)
        for i in counted(n):
            yield self._get(i)
            if len(self) != n:
                raise RuntimeError("deque mutated during iteration")

    def _lengthen(self) -> None:
        n = len(self)
        if n == load(self._capacity, 0):
            capacity = max(2 * n, 32)
            items = enlarge(load(self._items, 0), capacity)
            for i in seldom_counted(n):
                store(items, i, self._get(i))
            store(self._items, 0, items)
            store(self._capacity, 0, capacity)
            store(self._first, 0, 0)
        store(self._length, 0, n + 1)

    def _shorten(self) -> None:
        if len(self) == 0:
            raise IndexError("pop from an empty deque")
        store(self._length, 0, len(self) - 1)

    def append(self, item: object) -> None:
        self._lengthen()
        self._set(len(self) - 1, item)
        if self.maxlen is not None and len(self) > self.maxlen:
            self.popleft()

    def appendleft(self, item: object) -> None:
        self._lengthen()
        store(self._first, 0, self._slot(-1))
        self._set(0, item)
        if self.maxlen is not None and len(self) > self.maxlen:
            self.pop()

    def pop(self) -> object:
        self._shorten()
        return self._get(len(self))

    def popleft(self) -> object:
        self._shorten()
        item = self._get(0)
        store(self._first, 0, self._slot(1))
        return item

    def extend(self, iterable: object) -> None:
        for item in list(iterable) if isinstance(iterable, deque) else iterable:
            self.append(item)

    def extendleft(self, iterable: object) -> None:
        for item in list(iterable) if isinstance(iterable, deque) else iterable:
            self.appendleft(item)

    def rotate(self, n: int = 1) -> None:
        for _ in range(n % max(len(self), 1)):
            self.appendleft(self.pop())

    def remove(self, value: object) -> None:
        for i in range(self.index(value), len(self) - 1):
            self._set(i, self._get(i + 1))
        self._shorten()

    def clear(self) -> None:
        store(self._length, 0, 0)

    def copy(self) -> object:
        return deque(self, self.maxlen)
