"""Showing how far a run has come."""

import shutil
import sys
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """The state of a run, about ten times a second."""

    samples: int
    requested: int
    text: str
    """A bar, the estimate so far and the time left."""


class ProgressLine:
    """One line that is drawn over and over, on a terminal or in a notebook."""

    def __init__(self) -> None:
        self._drawn = 0
        # Notebooks paint stderr as an error.
        self._in_notebook = "ipykernel" in sys.modules
        self._stream = sys.stdout if self._in_notebook else sys.stderr

    def __call__(self, progress: Progress) -> None:
        if self._in_notebook:
            self._draw(progress.text)
        elif self._stream.isatty():
            self._draw(progress.text[: shutil.get_terminal_size().columns - 3])

    def clear(self) -> None:
        if self._drawn:
            self._draw("", end="\r")

    def _draw(self, text: str, end: str = "") -> None:
        print("\r" + text.ljust(self._drawn), end=end, file=self._stream, flush=True)
        self._drawn = len(text)
