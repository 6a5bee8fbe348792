"""Files that the top of a module opens. They are read as tables, by the submitter."""

from intrinsics import new, open_file
from os_path import abspath


class File:
    _file: object

    def __new__(cls, path: object) -> object:
        return new(cls, open_file(abspath(path)))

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
