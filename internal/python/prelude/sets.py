"""Sets. Their order is that of insertion, until an item is removed."""

from hashing import Keys
from intrinsics import counted, new, type_of


def _between_sets(operator: object) -> object:
    return lambda self, other: operator(self, other) if isinstance(other, _Set) else NotImplemented


def _as_set(items: object) -> object:
    return items if isinstance(items, _Set) else set(items)


class _Set:
    _keys: Keys

    def __new__(cls, iterable: object = ()) -> object:
        self = new(cls, Keys([]))
        for item in iterable:
            self._add(item)
        return self

    def _add(self, item: object) -> None:
        if self._keys.find(item) < 0:
            self._keys.add(item)

    def _is(self, other: object) -> bool:
        return self._keys.items._is(other._keys.items)

    def __len__(self) -> int:
        return len(self._keys.items)

    def __contains__(self, item: object) -> bool:
        return self._keys.find(item) >= 0

    def __iter__(self) -> object:
        n = len(self)
        for i in counted(n):
            yield self._keys.items._get(i)
            if len(self) != n:
                raise RuntimeError("Set changed size during iteration")

    def copy(self) -> object:
        return new(type_of(self), Keys(self._keys.items.copy()))

    def union(self, *others: object) -> object:
        return type_of(self)(item for items in (self, *others) for item in items)

    def _filtered(self, others: tuple, inside: bool) -> object:
        sets = tuple(map(_as_set, others))
        return type_of(self)(item for item in self if all((item in other) == inside for other in sets))

    def intersection(self, *others: object) -> object:
        return self._filtered(others, True)

    def difference(self, *others: object) -> object:
        return self._filtered(others, False)

    def symmetric_difference(self, other: object) -> object:
        other = _as_set(other)
        return self.difference(other).union(other.difference(self))

    def issubset(self, other: object) -> bool:
        other = _as_set(other)
        return all(item in other for item in self)

    def issuperset(self, other: object) -> bool:
        return all(item in self for item in other)

    def isdisjoint(self, other: object) -> bool:
        return not any(item in self for item in other)

    __or__ = _between_sets(lambda a, b: a.union(b))
    __and__ = _between_sets(lambda a, b: a.intersection(b))
    __sub__ = _between_sets(lambda a, b: a.difference(b))
    __xor__ = _between_sets(lambda a, b: a.symmetric_difference(b))
    __eq__ = _between_sets(lambda a, b: len(a) == len(b) and a.issubset(b))
    __le__ = _between_sets(lambda a, b: a.issubset(b))
    __lt__ = _between_sets(lambda a, b: len(a) < len(b) and a.issubset(b))


class frozenset(_Set):
    def _key(self) -> int:
        return len(self)


class set(_Set):
    def add(self, item: object) -> None:
        self._add(item)

    def update(self, *others: object) -> None:
        for items in others:
            for item in items:
                self._add(item)

    def discard(self, item: object) -> None:
        i = self._keys.find(item)
        if i >= 0:
            self._keys.remove(i)

    def remove(self, item: object) -> None:
        i = self._keys.find(item)
        if i < 0:
            raise KeyError(repr(item))
        self._keys.remove(i)

    def pop(self) -> object:
        if not self:
            raise KeyError("pop from an empty set")
        item = self._keys.items[-1]
        self._keys.remove(len(self) - 1)
        return item

    def clear(self) -> None:
        self._keys.clear()

    def _become(self, items: object) -> object:
        self.clear()
        self.update(items)
        return self

    def difference_update(self, *others: object) -> None:
        for items in others:
            for item in list(items):
                self.discard(item)

    def intersection_update(self, *others: object) -> None:
        self._become(self.intersection(*others))

    __ior__ = _between_sets(lambda a, b: a.update(b) or a)
    __isub__ = _between_sets(lambda a, b: a.difference_update(b) or a)
    __iand__ = _between_sets(lambda a, b: a._become(a & b))
    __ixor__ = _between_sets(lambda a, b: a._become(a ^ b))
