"""Enough of pathlib to name a file in the model's folder."""

import os_path as _path
from intrinsics import new


class Path:
    _text: str

    def __new__(cls, *parts: object) -> object:
        return new(cls, _path.join(".", *parts))

    def __fspath__(self) -> str:
        return self._text

    def __truediv__(self, part: object) -> object:
        return Path(self, part)

    @property
    def parent(self) -> object:
        return Path(_path.dirname(self))

    def with_name(self, name: str) -> object:
        return self.parent / name

    def open(self, mode: str = "r", **options: object) -> object:
        return open(self, mode, **options)

    def resolve(self) -> object:
        return self
