"""The collections module."""

from deques import deque
from records import namedtuple


class defaultdict(dict):
    def __new__(cls, default_factory: object = None, /, *args: object, **named: object) -> dict:
        return dict(*args, **named)._as(cls, default_factory)

    def _missing(self, key: object) -> object:
        if self._factory is None:
            raise KeyError(repr(key))
        value = self._factory()
        self._keys.add(key)
        self._values.append(value)
        return value


class Counter(dict):
    def __new__(cls, iterable: object = (), /, **named: int) -> dict:
        self = {}._as(cls)
        self.update(iterable, **named)
        return self

    def _missing(self, key: object) -> int:
        return 0

    def _count(self, key: object, times: int) -> None:
        i = self._find(key)
        if i < 0:
            self._keys.add(key)
            self._values.append(times)
        else:
            self._values._set(i, self._values._get(i) + times)

    def _count_all(self, iterable: object, sign: int) -> None:
        if isinstance(iterable, dict):
            for key, times in iterable.items():
                self._count(key, sign * times)
        else:
            for key in iterable:
                self._count(key, sign)

    def update(self, iterable: object = (), /, **named: int) -> None:
        self._count_all(iterable, 1)
        self._count_all(named, 1)

    def subtract(self, iterable: object = (), /, **named: int) -> None:
        self._count_all(iterable, -1)
        self._count_all(named, -1)

    def __delitem__(self, key: object) -> None:
        self.pop(key, None)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Counter):
            return self._as(dict) == other
        return all(self[key] == other[key] for counter in (self, other) for key in counter)

    def __or__(self, other: object) -> None:
        raise NotImplementedError("the operators of a Counter are not supported; use update or subtract")

    def __ior__(self, other: object) -> None:
        self | other

    def total(self) -> int:
        return sum(self._values)

    def most_common(self, n: int | None = None) -> list:
        return sorted(self.items(), key=lambda item: item[1], reverse=True)[: None if n is None else max(n, 0)]

    def elements(self) -> object:
        return (key for key, times in self.items() for _ in range(times))
