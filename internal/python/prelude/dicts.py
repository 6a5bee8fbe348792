"""Dicts."""

from hashing import Keys
from intrinsics import new, position, type_of


class dict:
    _keys: Keys
    _values: list
    _factory: object  # a defaultdict's

    def __new__(cls, pairs: object = (), /, **named: object) -> dict:
        self = new_dict(pairs.items() if isinstance(pairs, dict) else pairs)
        for key, value in named.items():
            self[key] = value
        return self

    @staticmethod
    def fromkeys(iterable: object, value: object = None) -> dict:
        return new_dict((key, value) for key in iterable)

    def _as(self, cls: type, factory: object = None) -> dict:
        return new(cls, self._keys, self._values, factory)

    def _is(self, other: dict) -> bool:
        return self._values._is(other._values)

    def _find(self, key: object) -> int:
        return self._keys.find(key)

    def __len__(self) -> int:
        return len(self._keys.items)

    def __iter__(self) -> object:
        return (key for key, _ in self.items())

    def __contains__(self, key: object) -> bool:
        return self._find(key) >= 0

    def __getitem__(self, key: object) -> object:
        i = self._find(key)
        if i < 0:
            return self._missing(key)
        return self._values._get(i)

    def _missing(self, key: object) -> object:
        raise KeyError(repr(key))

    def __setitem__(self, key: object, value: object) -> None:
        i = self._find(key)
        if i < 0:
            self._keys.add(key)
            self._values.append(value)
        else:
            self._values._set(i, value)

    def _update(self, key: object, value: object) -> None:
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
            self._keys.remove_in_order(i)
            return self._values.pop(i)
        if default is NotImplemented:
            raise KeyError(repr(key))
        return default

    def update(self, pairs: object = (), /, **named: object) -> None:
        for key, value in dict(pairs, **named).items():
            self[key] = value

    def popitem(self) -> tuple:
        if not self:
            raise KeyError("popitem(): dictionary is empty")
        key = self._keys.items[-1]
        self._keys.remove(len(self) - 1)
        return key, self._values.pop()

    def clear(self) -> None:
        self._keys.clear()
        self._values.clear()

    def copy(self) -> dict:
        return new(type_of(self), Keys(self._keys.items.copy()), self._values.copy(), self._factory)


def new_dict(pairs: object) -> dict:
    self = new(dict, Keys([]), [], None)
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

    def _get(self, i: int) -> object:
        item = self._dict._keys.items._get(i), self._dict._values._get(i)
        return item if self._part is None else item[self._part]

    def __getitem__(self, i: int) -> object:
        return self._get(position(i, len(self), "RuntimeError: dictionary changed size during iteration"))

    def _positions(self, n: int) -> object:
        return self._dict._keys.items._positions(n)

    def __contains__(self, item: object) -> bool:
        return item in self._dict if self._part == 0 else any(own == item for own in self)

    def __iter__(self) -> object:
        n = len(self)
        for i in self._positions(n):
            yield self._get(i)
            if len(self) != n:
                raise RuntimeError("dictionary changed size during iteration")
