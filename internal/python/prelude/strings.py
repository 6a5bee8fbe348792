"""Strings, which are always constants."""

from intrinsics import as_text, characters, format_text, lower, type_name, upper

_BLANKS = " \t\n\r\f\v"


class str:
    def __new__(cls, x: object = "") -> str:
        return as_text(x, False)

    def __len__(self) -> int:
        return len(characters(self))

    def __iter__(self) -> tuple:
        return characters(self)

    def __getitem__(self, key: int) -> str:
        part = characters(self)[key]
        return "".join(part) if isinstance(key, slice) else part

    def __mul__(self, times: int) -> str:
        return "".join((self,) * times)

    def __rmul__(self, times: int) -> str:
        return self * times

    def __mod__(self, values: object) -> str:
        raise NotImplementedError("formatting with % is not supported; use an f-string")

    def __contains__(self, part: str) -> bool:
        return self.find(part) >= 0

    def _found_in(self, text: str) -> int:
        """As a method, this is lowered once for each string that self may be."""
        for i in range(len(text) + 1):
            if text[i:].startswith(self):
                return i
        return -1

    def find(self, part: str) -> int:
        if not isinstance(part, str):
            raise TypeError(f"only a string can be in a string, not a {type_name(part)}")
        return part._found_in(self)

    def index(self, part: str) -> int:
        found = self.find(part)
        if found < 0:
            raise ValueError("substring not found")
        return found

    def count(self, part: str) -> int:
        return part._counted_in(self)

    def _counted_in(self, text: str) -> int:
        return len(text.split(self)) - 1 if self else len(text) + 1

    def join(self, parts: object) -> str:
        text, separator = "", ""
        for part in tuple(parts):
            text, separator = text + separator + part, self
        return text

    def startswith(self, prefix: str) -> bool:
        return self[: len(prefix)] == prefix

    def endswith(self, suffix: str) -> bool:
        return suffix == "" or self[-len(suffix) :] == suffix

    def strip(self, chars: str = _BLANKS) -> str:
        kept = [i for i, character in enumerate(self) if character not in characters(chars)]
        return self[kept[0] : kept[-1] + 1] if kept else ""

    def split(self, sep: str | None = None) -> list:
        if sep == "":
            raise ValueError("empty separator")
        parts, start = [], 0
        for i in range(len(self)):
            if i >= start and (self[i] in characters(_BLANKS) if sep is None else self[i:].startswith(sep)):
                parts.append(self[start:i])
                start = i + len(sep or " ")
        return [part for part in parts + [self[start:]] if part or sep is not None]

    def replace(self, old: str, new: str) -> str:
        return new.join(self.split(old) if old else ("", *self, ""))

    def _position(self, labels: tuple) -> int:
        """As a method, this is lowered once for each string that self may be."""
        return labels.index(self)

    def lower(self) -> str:
        return lower(self)

    def upper(self) -> str:
        return upper(self)


def repr(x: object) -> str:
    return as_text(x, True)


def format(x: object, spec: str = "") -> str:
    return format_text(x, spec)


def tuple_text(items: tuple) -> str:
    return "(" + ", ".join(map(repr, items)) + (",)" if len(items) == 1 else ")")
