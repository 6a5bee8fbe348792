"""Lists and dicts."""

from intrinsics import (
    allocate,
    allocate_like,
    as_index,
    counted,
    find,
    has_method,
    is_constant,
    load,
    new,
    position,
    same_buffer,
    select,
    store,
    within,
    wrapping_add,
)
from sequences import Sequence
from sorting import merge_sort

_MAX_LENGTH = 1 << 40


def new_list(items: object, length: int) -> list:
    """Returns a list of all the slots of a buffer."""
    self = new(list, allocate(1, int), allocate(1, int), allocate(1, None))
    store(self._length, 0, length)
    store(self._capacity, 0, length)
    store(self._items, 0, items)
    return self


def _tabulate(length: int, item: object) -> list:
    items = allocate(length, None)
    for i in counted(length):
        store(items, i, item(i))
    return new_list(items, length)


class list(Sequence):
    """Each field is a buffer of one slot, so that all names of a list see it change."""

    _length: object
    _capacity: object
    _items: object

    def __new__(cls, iterable: object = ()) -> list:
        if has_method(iterable, "_get") or isinstance(iterable, (tuple, range, str)):
            return _tabulate(len(iterable), lambda i: iterable[i])
        self = new_list(allocate(0, None), 0)
        for item in iterable:
            self.append(item)
        return self

    def _is_like(self, other: object) -> bool:
        return isinstance(other, list)

    def _is(self, other: list) -> bool:
        return same_buffer(self._length, other._length)

    def _get(self, i: int) -> object:
        return load(load(self._items, 0), i)

    def _set(self, i: int, value: object) -> None:
        store(load(self._items, 0), i, value)

    def __len__(self) -> int:
        return within(load(self._length, 0), 0, _MAX_LENGTH)

    def __iter__(self) -> object:
        # The loop's body may change the length. If it does not, only one of these loops is lowered.
        i = len(self) if is_constant(len(self)) else 0
        for j in counted(i):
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
            items = allocate_like(load(self._items, 0), capacity)
            for i in counted(n):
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


class dict:
    """Keys are searched in order, which suits the few that models have."""

    _keys: list
    _values: list

    def __new__(cls, pairs: object = (), /, **named: object) -> dict:
        self = new_dict(pairs.items() if isinstance(pairs, dict) else pairs)
        for key, value in named.items():
            self[key] = value
        return self

    def _is(self, other: dict) -> bool:
        return self._keys._is(other._keys)

    def _find(self, key: object) -> int:
        """Returns the position of a key, or -1."""
        if has_method(key, "__setitem__"):
            raise TypeError("a list, dict or array cannot be a key")
        n = len(self._keys)
        found = find(load(self._keys._items, 0), n, key)
        if found is None:
            found = -1
            for i in counted(n):
                found = select(self._keys._get(i) == key, i, found)
        return found

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> object:
        return (key for key, _ in self.items())

    def __contains__(self, key: object) -> bool:
        return self._find(key) >= 0

    def __getitem__(self, key: object) -> object:
        i = self._find(key)
        if i < 0:
            raise KeyError(repr(key))
        return self._values._get(i)

    def __setitem__(self, key: object, value: object) -> None:
        i = self._find(key)
        if i < 0:
            self._keys.append(key)
            self._values.append(value)
        else:
            self._values._set(i, value)

    def _replace(self, key: object, value: object) -> None:
        """Sets a key that has just been read, as += does, so the keys are known to stay as they are."""
        i = self._find(key)
        if i < 0:
            raise RuntimeError("a key was removed while its value was being updated")
        self._values._set(i, value)

    def __delitem__(self, key: object) -> None:
        self.pop(key)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, dict):
            return NotImplemented
        return len(self) == len(other) and all(key in other and other[key] == value for key, value in self.items())

    def __or__(self, other: dict) -> dict:
        return {**self, **other}

    def __ior__(self, other: dict) -> dict:
        self.update(other)
        return self

    def keys(self) -> _View:
        return new(_View, self, 0)

    def values(self) -> _View:
        return new(_View, self, 1)

    def items(self) -> _View:
        return new(_View, self, None)

    def get(self, key: object, default: object = None) -> object:
        i = self._find(key)
        return default if i < 0 else self._values._get(i)

    def setdefault(self, key: object, default: object = None) -> object:
        if key not in self:
            self[key] = default
        return self[key]

    def pop(self, key: object, default: object = NotImplemented) -> object:
        i = self._find(key)
        if i >= 0:
            self._keys.pop(i)
            return self._values.pop(i)
        if default is NotImplemented:
            raise KeyError(repr(key))
        return default

    def update(self, pairs: object = (), /, **named: object) -> None:
        for key, value in dict(pairs, **named).items():
            self[key] = value

    def copy(self) -> dict:
        return new(dict, self._keys.copy(), self._values.copy())


def new_dict(pairs: object) -> dict:
    self = new(dict, [], [])
    for key, value in pairs:
        self[key] = value
    return self


class _View:
    """The keys or values of a dict, which are part 0 or 1 of its items, or the items themselves."""

    _dict: dict
    _part: int | None

    def __len__(self) -> int:
        return len(self._dict)

    def __eq__(self, other: object) -> bool:
        raise NotImplementedError("comparing the keys, values or items of dicts is not supported")

    def __getitem__(self, i: int) -> object:
        item = self._dict._keys[i], self._dict._values[i]
        return item if self._part is None else item[self._part]

    def __iter__(self) -> object:
        n = len(self)
        for i in counted(n):
            yield self[i]
            if len(self) != n:
                raise RuntimeError("dictionary changed size during iteration")
