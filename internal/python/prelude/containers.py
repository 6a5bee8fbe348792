"""Lists."""

from intrinsics import (
    allocate,
    as_index,
    counted,
    enlarge,
    has_method,
    is_buffer,
    is_constant,
    load,
    new,
    position,
    positions,
    proven,
    seldom_counted,
    store,
    within,
    wrapping_add,
)
from sequences import FEW, Sequence
from sorting import merge_sort

_MAX_LENGTH = 1 << 27  # the words of a sample's memory


def new_list(items: object, length: int, capacity: int) -> list:
    """Returns a list of the first slots of a buffer."""
    self = new(list, allocate(1, int), allocate(1, int), allocate(1, None))
    store(self._length, 0, length)
    store(self._capacity, 0, capacity)
    store(self._items, 0, items)
    return self


def empty_list() -> list:
    """Its first few items need no new buffer, so a short list stays in registers even if its length varies."""
    return new_list(allocate(FEW, None), 0, FEW)


def _tabulate(length: int, item: object) -> list:
    capacity = FEW if proven(length <= FEW) and not is_constant(length) else length
    items = allocate(capacity, None)
    for i in counted(length):
        store(items, i, item(i))
    return new_list(items, length, capacity)


class list(Sequence):
    """Each field is a buffer of one slot, so that all names of a list see it change."""

    _length: object
    _capacity: object
    _items: object

    def __new__(cls, iterable: object = ()) -> list:
        if has_method(iterable, "_get") or isinstance(iterable, (tuple, range, str)):
            return _tabulate(len(iterable), lambda i: iterable[i])
        self = empty_list()
        for item in iterable:
            self.append(item)
        return self

    def _is_like(self, other: object) -> bool:
        return isinstance(other, list)

    def _is(self, other: list) -> bool:
        return is_buffer(self._length, other._length)

    def _get(self, i: int) -> object:
        return load(load(self._items, 0), i)

    def _set(self, i: int, value: object) -> None:
        store(load(self._items, 0), i, value)

    def __len__(self) -> int:
        return within(load(self._length, 0), 0, _MAX_LENGTH)

    def _positions(self, n: int) -> object:
        return positions(load(self._items, 0), n)

    def __iter__(self) -> object:
        # The loop's body may change the length. If it does not, only one of these loops is lowered.
        i = len(self) if is_constant(len(self)) or proven(len(self) <= FEW) else 0
        for j in self._positions(i):
            if j >= len(self):
                return
            yield self._get(j)
        while i < len(self):
            yield self._get(i)
            i = wrapping_add(i, 1)

    def __getitem__(self, key: int) -> object:
        if isinstance(key, slice):
            part = key._over(len(self))
            return _tabulate(len(part), lambda i: self._get(part._at(i)))
        return self._get(position(key, len(self), "IndexError: list index out of range"))

    def __setitem__(self, key: int, value: object) -> None:
        if not isinstance(key, slice):
            self._set(position(key, len(self), "IndexError: list assignment index out of range"), value)
            return
        part, values = key._over(len(self)), list(value)
        if part.step == 1:
            values += self[max(part.start, part.stop) :]
            store(self._length, 0, part.start)
            self.extend(values)
        elif len(part) != len(values):
            raise ValueError("attempt to assign a sequence to an extended slice of another size")
        else:
            for i in counted(len(part)):
                self._set(part._at(i), values._get(i))

    def __delitem__(self, key: int) -> None:
        if not isinstance(key, slice):
            self.pop(key)
        else:
            part = key._over(len(self))
            self[:] = [item for i, item in enumerate(self) if i not in part]

    def __add__(self, other: list) -> list:
        if not isinstance(other, list):
            return NotImplemented
        n = len(self)
        return _tabulate(n + len(other), lambda i: self._get(i) if i < n else other._get(i - n))

    def __iadd__(self, other: object) -> list:
        self.extend(other)
        return self

    def __mul__(self, times: int) -> list:
        if not isinstance(times, int):
            return NotImplemented
        n = len(self)
        return _tabulate(n * max(as_index(times), 0), lambda i: self._get(i % n))

    def __imul__(self, times: int) -> list:
        self[:] = self * times
        return self

    def append(self, item: object) -> None:
        n = load(self._length, 0)
        if n == load(self._capacity, 0):
            capacity = 2 * len(self) + 4
            items = enlarge(load(self._items, 0), capacity)
            for i in seldom_counted(n):
                store(items, i, self._get(i))
            store(self._capacity, 0, capacity)
            store(self._items, 0, items)
        self._set(n, item)
        store(self._length, 0, wrapping_add(n, 1))

    def extend(self, iterable: object) -> None:
        if isinstance(iterable, list):
            for i in counted(len(iterable)):
                self.append(iterable._get(i))
        else:
            for item in iterable:
                self.append(item)

    def insert(self, index: int, item: object) -> None:
        n = len(self)
        index = slice(index, None)._over(n).start
        self.append(item)
        for i in range(n, index, -1):
            self._set(i, self._get(i - 1))
        self._set(index, item)

    def pop(self, index: int = NotImplemented) -> object:
        last = len(self) - 1
        if last < 0:
            raise IndexError("pop from empty list")
        index = last if index is NotImplemented else position(index, len(self), "IndexError: pop index out of range")
        item = self._get(index)
        if index < last:
            for i in range(index, last):
                self._set(i, self._get(i + 1))
        store(self._length, 0, last)
        return item

    def remove(self, value: object) -> None:
        self.pop(self.index(value))

    def clear(self) -> None:
        store(self._length, 0, 0)

    def copy(self) -> list:
        return list(self)

    def reverse(self) -> None:
        last = len(self) - 1
        for i in counted(len(self) // 2):
            front, back = self._get(i), self._get(last - i)
            self._set(i, back)
            self._set(last - i, front)

    def sort(self, *, key: object = None, reverse: bool = False) -> None:
        n = len(self)
        if key is None:
            merge_sort(load(self._items, 0), n, lambda a, b: b < a if reverse else a < b)
            return
        keyed = allocate(n, None)
        for i in counted(n):
            store(keyed, i, (key(self._get(i)), self._get(i)))
        merge_sort(keyed, n, lambda a, b: b[0] < a[0] if reverse else a[0] < b[0])
        for i in counted(n):
            self._set(i, load(keyed, i)[1])
