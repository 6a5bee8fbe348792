"""Lists and dicts."""

from intrinsics import allocate, counted, load, new, position, store
from sequences import Sequence

_LENGTH, _CAPACITY, _ITEMS = 0, 1, 2


def new_list(items: object, length: int) -> list:
    header = allocate(3)
    store(header, _LENGTH, length)
    store(header, _CAPACITY, length)
    store(header, _ITEMS, items)
    return new(list, header)


class list(Sequence):
    _header: object

    def __new__(cls, iterable: object = ()) -> list:
        self = new_list(allocate(0), 0)
        for item in iterable:
            self.append(item)
        return self

    def _is_like(self, other: object) -> bool:
        return isinstance(other, list)

    def __len__(self) -> int:
        return load(self._header, _LENGTH)

    def __iter__(self) -> object:
        i = 0
        while i < len(self):
            yield self[i]
            i += 1

    def __getitem__(self, key: int) -> object:
        return load(load(self._header, _ITEMS), position(key, len(self), "IndexError: list index out of range"))

    def __setitem__(self, key: int, value: object) -> None:
        store(load(self._header, _ITEMS), position(key, len(self), "IndexError: list index out of range"), value)

    def append(self, item: object) -> None:
        n = len(self)
        if n == load(self._header, _CAPACITY):
            items = allocate(2 * n + 4)
            for i in counted(n):
                store(items, i, self[i])
            store(self._header, _CAPACITY, 2 * n + 4)
            store(self._header, _ITEMS, items)
        store(load(self._header, _ITEMS), n, item)
        store(self._header, _LENGTH, n + 1)


class dict:
    _keys: list
    _values: list

    def __new__(cls, pairs: object = ()) -> dict:
        self = new(cls, [], [])
        for key, value in pairs:
            self[key] = value
        return self

    def _find(self, key: object) -> int:
        for i in counted(len(self._keys)):
            if self._keys[i] == key:
                return i
        return -1

    def __getitem__(self, key: object) -> object:
        i = self._find(key)
        if i < 0:
            raise KeyError(repr(key))
        return self._values[i]

    def __setitem__(self, key: object, value: object) -> None:
        i = self._find(key)
        if i < 0:
            self._keys.append(key)
            self._values.append(value)
        else:
            self._values[i] = value

    def items(self) -> object:
        return zip(self._keys, self._values)
