"""Turning what a sample returns into outputs, with the names that a compiled model's would have."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from .model import Mistake

# A part is a name and the shape of the numbers under it, which is None if they are skipped.
Part = tuple[str, tuple[int, ...] | None]

_NUMBERS = (float, int, np.number, np.bool_)


def _take_apart(value: Any, name: str, parts: list[Part], numbers: list[float]) -> None:
    """The whole result has the name ""."""
    if value is None:
        parts.append((name, None))
    elif isinstance(value, _NUMBERS) and not isinstance(value, np.complexfloating):
        parts.append((name or "value", ()))
        numbers.append(float(value))
    elif hasattr(value, "items"):  # a dict, or a pandas Series
        for key, item in value.items():
            _take_apart(item, f"{name or 'value'}[{key}]" if name or key == "" else str(key), parts, numbers)
    elif isinstance(value, tuple | list):
        for i, item in enumerate(value):
            _take_apart(item, f"{name or 'value'}[{i}]", parts, numbers)
    elif (array := np.asarray(value)).dtype.kind in "biuf" and not isinstance(value, np.ma.MaskedArray):
        parts.append((name or "value", array.shape))
        numbers += array.ravel().tolist()
    else:
        kind = type(value).__name__
        raise Mistake(f"the output {name or 'value'} is a {kind}; return numbers, or tuples, lists or dicts of them")


def _names(name: str, shape: tuple[int, ...]) -> Iterator[str]:
    return (name + "".join(f"[{i}]" for i in index) for index in np.ndindex(shape))


def _is_under(output: str, name: str) -> bool:
    return name in ("", output) or output.startswith(name + "[")


class Names:
    """Learns the outputs from some results. None does not show what it stands for."""

    def __init__(self) -> None:
        self._known: dict[str, None] = {}
        self._unknown: list[str] = []

    def add(self, result: object) -> None:
        parts: list[Part] = []
        _take_apart(result, "", parts, [])
        for name, shape in parts:
            if shape is None:
                self._unknown.append(name)
            else:
                self._known.update(dict.fromkeys(_names(name, shape)))
        self._unknown = [name for name in self._unknown if not any(_is_under(known, name) for known in self._known)]

    @property
    def complete(self) -> bool:
        return bool(self._known) and not self._unknown

    @property
    def found(self) -> list[str]:
        return [*self._known, *filter(None, dict.fromkeys(self._unknown))]


class Layout:
    """Puts a result's numbers in the order of the job's outputs."""

    def __init__(self, outputs: list[str]) -> None:
        self._outputs = outputs
        self._lone = outputs == ["value"]
        self._sources: dict[tuple[Part, ...], list[int]] = {}

    def row(self, result: Any) -> list[float]:
        if self._lone and isinstance(result, float) and math.isfinite(result):
            return [result]
        parts: list[Part] = []
        numbers: list[float] = []
        _take_apart(result, "", parts, numbers)
        sources = self._sources.get(tuple(parts)) or self._match(parts)
        if not all(map(math.isfinite, numbers)):
            bad = next(i for i, number in enumerate(numbers) if not math.isfinite(number))
            raise Mistake(f"the output {self._outputs[sources.index(bad)]} is infinite or NaN")
        numbers.append(math.nan)
        return [numbers[i] for i in sources]

    def _match(self, parts: list[Part]) -> list[int]:
        """Returns which of the numbers each output is, or -1 if it is skipped."""
        names = [output for name, shape in parts if shape is not None for output in _names(name, shape)]
        place = {name: i for i, name in enumerate(names)}
        skipped = [name for name, shape in parts if shape is None]
        missing = [o for o in self._outputs if o not in place and not any(_is_under(o, name) for name in skipped)]
        if missing or len(place) < len(names) or place.keys() - self._outputs:
            raise Mistake(
                f"it returns ({', '.join(names):.200}), and the job has the outputs ({', '.join(self._outputs):.200}); "
                "every sample must return the same, with None for a missing value, and --outputs can name them"
            )
        if len(self._sources) > 1000:
            self._sources.clear()
        self._sources[tuple(parts)] = sources = [place.get(name, -1) for name in self._outputs]
        return sources
