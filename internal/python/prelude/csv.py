"""The readers of the csv module. The file itself shows its separator, so their options are not needed."""

import hashing as _hashing
import tables as _tables
from intrinsics import column_named, load, new, read_data, read_to_end, store


class _Number:
    """A cell of a column of numbers, which CPython would hold as text."""

    _value: float
    _gap: str

    def __bool__(self) -> bool:
        return self._value == self._value

    def __float__(self) -> float:
        if self._value != self._value:
            raise ValueError(self._gap)
        return float(self._value)

    def __int__(self) -> int:
        if not float(self).is_integer():
            raise ValueError("invalid literal for int() with base 10")
        return int(self._value)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, _Number):
            return self._value == other._value
        if not isinstance(other, str):
            return False
        if other.lower() in _tables.MISSING + ("-", "."):
            return not self
        return other.strip("0123456789.-") == "" and self._value == float(other)

    def _key(self) -> float:
        return self._value

    def strip(self) -> object:
        return self


def _cell(data: tuple, column: int, row: int) -> object:
    _, cells, dtype, labels, remark, _ = data[1][column]
    if cells is None:
        raise NotImplementedError(remark)
    if dtype is bool:
        raise NotImplementedError("csv cannot read a column of true and false; use pandas.read_csv")
    return labels[load(cells, row)] if labels else new(_Number, load(cells, row), remark)


class _Row:
    _file: object
    _number: int

    def __len__(self) -> int:
        return len(self._data()[1])

    def _data(self) -> tuple:
        return read_data(self._file)

    def __getitem__(self, key: object) -> object:
        columns = range(len(self))[key]
        if isinstance(key, slice):
            return [self[column] for column in tuple(columns)]
        return _cell(self._data(), columns, self._number)

    def __iter__(self) -> object:
        return (self[column] for column in tuple(range(len(self))))


class _NamedRow:
    _row: _Row

    def keys(self) -> tuple:
        return _names(self._row._data())

    def __iter__(self) -> tuple:
        return self.keys()

    def __getitem__(self, name: str) -> object:
        row = self._row
        column = column_named(row._file, name)
        if column < 0:
            column = _tables.position_of(self.keys(), name)
        return _cell(read_data(row._file), column, row._number)

    def get(self, name: str, default: object = None) -> object:
        return self[name] if name in self.keys() else default

    def values(self) -> object:
        return self._row

    def items(self) -> object:
        return ((name, self[name]) for name in self.keys())


def _names(data: tuple) -> tuple:
    if not data[2]:
        raise NotImplementedError("the table has no header")
    names = ()
    for column in data[1]:
        names += (column[0],)
    return names


class reader:
    _file: object
    _taken: object  # a buffer of one slot, with the number of rows taken, or -1 before a header

    def __new__(cls, csvfile: object, dialect: str = "excel", **options: object) -> object:
        return new(cls, csvfile._file, _hashing.box(-read_data(csvfile._file)[2], int))

    def _row(self, number: int) -> object:
        return new(_Row, self._file, number)

    def _next(self, default: object) -> object:
        data, taken = read_data(self._file), load(self._taken, 0)
        if taken == data[0]:
            if default is NotImplemented:
                raise StopIteration
            return default
        store(self._taken, 0, taken + 1)
        return list(_names(data)) if taken < 0 else self._row(taken)

    def __iter__(self) -> object:
        data, taken = read_data(self._file), load(self._taken, 0)
        read_to_end(self._file)
        if taken < 0:
            yield list(_names(data))
        for number in range(max(taken, 0), data[0]):
            yield self._row(number)


class DictReader(reader):
    def __new__(cls, f: object, *, delimiter: str = ",", skipinitialspace: bool = False) -> object:
        return new(cls, f._file, _hashing.box(0, int))

    @property
    def fieldnames(self) -> list:
        return list(_names(read_data(self._file)))

    def _row(self, number: int) -> object:
        return new(_NamedRow, new(_Row, self._file, number))
