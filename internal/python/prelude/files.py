"""Files that the top of a module opens. They are read as tables, by the submitter."""

from hashing import box
from intrinsics import new
from tables import read


class File:
    # A buffer of one slot, which all rows share, so that a long list of them is cheap.
    _data: object

    def __new__(cls, path: object) -> object:
        return new(cls, box(read(path), None))

    def _enter(self) -> object:
        return self

    def close(self) -> None:
        pass

    def __iter__(self) -> object:
        raise NotImplementedError("a file can be read only as a table, by csv, numpy.loadtxt or pandas.read_csv")


def open(file: object, mode: str = "r", *, encoding: str | None = None, newline: str | None = None) -> File:
    if mode not in ("r", "rt", "rb"):
        raise NotImplementedError("a model cannot write a file; return the values, and use --out or --keep")
    return File(file)
