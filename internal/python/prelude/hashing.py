"""The keys of a dict or set: a list, with a hash table once its length depends on draws."""

from intrinsics import (
    allocate,
    counted,
    enlarge,
    fabs,
    fill,
    find,
    floor,
    has_method,
    is_constant,
    load,
    mul32,
    new,
    proven,
    seldom_counted,
    select,
    shift_right,
    store,
    to_bits,
    to_int,
    type_name,
    within,
    wrapping_add,
)
from sequences import FEW

# The fewest buckets for each key.
_SPREAD = 4
_GOLDEN = 0x9E3779B1
_MAX_LENGTH = 1 << 32


def _hash(key: object) -> int:
    """Returns an int whose low 32 bits are the same for equal keys."""
    if type_name(key) == "float":
        x = float(key)
        return _hash(select((floor(x) == x) & (fabs(x) < 2.0**63), to_int(x), to_bits(x)))
    if isinstance(key, int):
        return wrapping_add(key, mul32(shift_right(wrapping_add(key, 1 << 31), 32), _GOLDEN))
    if has_method(key, "_key"):
        return _hash(key._key())
    if isinstance(key, str):
        return len(key)
    if not isinstance(key, tuple):
        return key._identity if has_method(key, "_derived") and not has_method(key, "__eq__") else 0
    mixed = 0
    for item in key:
        mixed = wrapping_add(mul32(mixed, 0x01000193), _hash(item))
    return mixed


def _check_hashable(key: object) -> None:
    is_fixed = isinstance(key, tuple) or has_method(key, "_key") or has_method(key, "__hash__")
    if has_method(key, "__eq__") and not is_fixed:
        raise TypeError(f"a {type_name(key)} cannot be a key or be in a set")


def box(value: object, cls: type | None) -> object:
    box = allocate(1, cls)
    store(box, 0, value)
    return box


class Keys:
    """The table has the first position in each of its buckets, and then for each position the next, or -1."""

    items: list
    _table: object  # these three are buffers of one slot
    _buckets: object
    _hashed: object  # how many of the first items are in the table

    def __new__(cls, items: list) -> object:
        return new(cls, items, box(allocate(0, int), None), box(0, int), box(0, int))

    def _bucket(self, key: object) -> int:
        return shift_right(mul32(mul32(_hash(key), _GOLDEN), load(self._buckets, 0)), 32)

    def _link(self, i: int) -> int:
        """Returns the slot of the table that has the position after i."""
        return wrapping_add(load(self._buckets, 0), i)

    def find(self, key: object) -> int:
        """Returns the position of a key, or -1."""
        _check_hashable(key)
        n, hashed = len(self.items), within(load(self._hashed, 0), 0, _MAX_LENGTH)
        found = find(load(self.items._items, 0), n, key)
        if found is not None:
            return found
        found = -1
        if hashed > 0:
            table = load(self._table, 0)
            # The first key of a bucket nearly always settles it, and is compared without a branch.
            first = load(table, self._bucket(key))
            found = select(self.items._get(max(first, 0)) == key, first, -1)
            following = select((first >= 0) & (found < 0), load(table, self._link(max(first, 0))), -1)
            while following >= 0:
                if self.items._get(following) == key:
                    return following
                following = load(table, self._link(following))
        else:
            for i in counted(n) if is_constant(n) or proven(n <= FEW) else seldom_counted(n):
                found = select(self.items._get(i) == key, i, found)
        return found

    def add(self, key: object) -> None:
        """Appends a key that is not there."""
        self.items.append(key)
        n = len(self.items)
        if proven(load(self._hashed, 0) == 0) and (is_constant(n) or proven(n <= FEW)):
            return
        if (load(self._hashed, 0) == 0) | (_SPREAD * n > load(self._buckets, 0)):
            self._rebuild(n - 1)
        self._insert(n - 1, key)
        store(self._hashed, 0, n)

    def _rebuild(self, n: int) -> None:
        if _SPREAD * n >= load(self._buckets, 0):
            store(self._buckets, 0, _SPREAD * (4 * n + 32))
            store(self._table, 0, enlarge(load(self._table, 0), (_SPREAD + 1) * (4 * n + 32)))
        fill(load(self._table, 0), load(self._buckets, 0), -1)
        for i in seldom_counted(n):
            self._insert(i, self.items._get(i))

    def _insert(self, i: int, key: object) -> None:
        table, bucket = load(self._table, 0), self._bucket(key)
        store(table, self._link(i), load(table, bucket))
        store(table, bucket, i)

    def _unlink(self, i: int) -> None:
        table, slot = load(self._table, 0), self._bucket(self.items._get(i))
        while load(table, slot) != i:
            if load(table, slot) < 0:
                raise RuntimeError("an item has changed since it was put in a set")
            slot = self._link(load(table, slot))
        store(table, slot, load(table, self._link(i)))

    def remove_in_order(self, i: int) -> None:
        self.items.pop(i)
        store(self._hashed, 0, 0)

    def remove(self, i: int) -> None:
        """Puts the last key in the place of one."""
        last = len(self.items) - 1
        if load(self._hashed, 0) > 0:
            self._unlink(i)
            if i != last:
                self._unlink(last)
                self._insert(i, self.items._get(last))
            store(self._hashed, 0, last)
        self.items._set(i, self.items._get(last))
        self.items.pop()

    def clear(self) -> None:
        self.items.clear()
        store(self._hashed, 0, 0)
