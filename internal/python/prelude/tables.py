"""A job's data: the tables of --data, and NumPy's functions that read files."""

from intrinsics import guess_in, has_method, new, read_data
from np_array import asarray, ndarray, row_major
from np_creation import zeros
from np_shaping import vstack

MISSING = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none")


class Texts:
    """A column of text, held as indices of its different labels."""

    _codes: ndarray
    _labels: tuple
    _remark: str

    def __new__(cls, codes: ndarray, labels: tuple, remark: str) -> object:
        return new(cls, codes, labels, remark)

    def __array__(self) -> ndarray:
        raise NotImplementedError(self._remark)

    def _missing_attribute(self, name: str) -> object:
        raise NotImplementedError(self._remark)

    def __len__(self) -> int:
        return len(self._codes)

    def _of(self, codes: object) -> object:
        return new(Texts, codes, self._labels, self._remark) if isinstance(codes, ndarray) else self._labels[codes]

    def __getitem__(self, key: object) -> object:
        return self._of(self._codes[key])

    def __iter__(self) -> object:
        return (self._of(codes) for codes in self._codes)

    def __eq__(self, label: object) -> ndarray:
        if isinstance(label, Texts) and label._labels == self._labels:
            return self._codes == label._codes
        if not isinstance(label, str):
            raise NotImplementedError(self._remark)
        return self._codes == (self._labels.index(label) if label in self._labels else -1)

    def __ne__(self, label: object) -> ndarray:
        return ~(self == label)


class Column:
    name: object
    cells: object  # an array, Texts, or None if it cannot be used
    gap: str  # names its first missing number, if it has one, or says why it cannot be used
    gapless: bool  # though it cannot be used

    def checked(self) -> object:
        if self.gap:
            raise NotImplementedError(self.gap)
        return self.cells


def columns_of(data: tuple) -> tuple:
    rows, stored, _, _, shape = data
    if shape:
        raise NotImplementedError("the file holds an array, not a table; read it with numpy.load")
    columns = []
    for name, cells, dtype, labels, remark, gapless in stored:
        array = None if cells is None else new(ndarray, cells, 0, (1,), (rows,), dtype)
        array, gap = (Texts(array, labels, remark), "") if labels else (array, remark)
        columns.append(new(Column, name, array, gap, gapless))
    return tuple(columns)


def position_of(names: tuple, name: object) -> int:
    if name in names:
        return names.index(name)
    alike = [i for i, other in enumerate(names) if str(other).lower() == str(name).lower()]
    if len(alike) == 1:
        return alike[0]
    raise NotImplementedError(f"there is no column {name!r}; the table has {', '.join(map(repr, names[:40]))}")


def find(columns: tuple, name: object) -> Column:
    names = ()
    for column in columns:
        names += (column.name,)
    return columns[position_of(names, name)]


class Table:
    """Like a dict of arrays. Without a header, its keys are 0, 1 and so on."""

    _columns: tuple

    def __getitem__(self, name: object) -> object:
        return find(self._columns, name).checked()

    def __contains__(self, name: object) -> bool:
        return name in self.keys()

    def __iter__(self) -> tuple:
        return self.keys()

    def __len__(self) -> int:
        raise NotImplementedError('for the number of rows, take the length of a column, as in len(data["x"])')

    def keys(self) -> tuple:
        return tuple(column.name for column in self._columns)


def numbered(columns: tuple, names: object) -> tuple:
    pairs = zip(names, columns, strict=True)
    return tuple(new(Column, name, column.cells, column.gap, column.gapless) for name, column in pairs)


def parameter(data: tuple) -> object:
    """Returns what a parameter that is given with --data holds."""
    _, _, named, _, shape = data
    if shape:
        return _array(data)
    columns = columns_of(data)
    return new(Table, columns if named else numbered(columns, range(len(columns))))


def read(path: object, decimal_comma: bool = False) -> tuple:
    file = path._file if has_method(path, "_enter") else path if isinstance(path, str) else path.__fspath__()
    if decimal_comma and guess_in(file):
        raise ValueError(guess_in(file))
    return read_data(file)


def rows_skipped(data: tuple, lines: int) -> int:
    """Returns how many rows of a table lie in the first lines of its file."""
    rows, _, _, numbers, _ = data
    if not isinstance(lines, int) or rows > len(numbers) and lines >= numbers[-1]:
        raise NotImplementedError(f"only the first lines, up to {len(numbers)} rows, can be skipped")
    skipped = 0
    while skipped < len(numbers) and numbers[skipped] <= lines:
        skipped += 1
    return skipped


def _array(data: tuple) -> ndarray:
    _, ((_, cells, dtype, _, _, _),), _, _, shape = data
    return new(ndarray, cells, 0, row_major(shape), shape, dtype)


def load(file: object) -> ndarray:
    data = read(file)
    if not data[-1]:
        raise NotImplementedError("numpy.load reads .npy files; read a table with numpy.loadtxt")
    return _array(data)


def loadtxt(
    fname: object,
    dtype: type = float,
    comments: str = "#",
    delimiter: str | None = None,
    *,
    skiprows: int = 0,
    usecols: object = None,
    unpack: bool = False,
    ndmin: int = 0,
    encoding: str | None = None,
    max_rows: int | None = None,
) -> ndarray:
    """The file itself shows its separator and encoding."""
    data = read(fname)
    columns, first, chosen = columns_of(data), rows_skipped(data, skiprows), ()
    for i in tuple(range(len(columns)) if usecols is None else (usecols,) if isinstance(usecols, int) else usecols):
        cells = asarray(columns[i].checked())[first:][:max_rows]
        if cells.dtype is float and zeros(0, dtype).dtype is not float:
            raise NotImplementedError(f"column {i} does not hold whole numbers")
        chosen += (asarray(cells, dtype),)
    array = chosen[0][:, None] if len(chosen) == 1 else vstack(chosen).T  # columns stay contiguous
    if ndmin < 2 and 1 in array.shape:
        array = array.reshape(-1)
    return array.T if unpack else array


def genfromtxt(
    fname: object, dtype: type = float, *, skip_header: int = 0, names: bool | None = None, **options: object
) -> object:
    if names is None:
        return loadtxt(fname, dtype, skiprows=skip_header, **options)
    data = read(fname)
    if names is not True or not data[2] or rows_skipped(data, skip_header) or "usecols" in options:
        raise NotImplementedError("genfromtxt supports only names=True, with the whole of a file that has a header")
    return parameter(data)
