"""What a run raises and warns of."""

import ast
import linecache
from typing import NamedTuple, NoReturn

from ._result import Result


class Error(Exception):
    """A job could not be run."""


class ModelError(Error):
    """The model does not compile, or one of its samples failed."""

    def __init__(
        self, message: str, file: str = "", line: int = 0, sample: int | None = None, job: str | None = None
    ) -> None:
        super().__init__(message)
        self.file = file
        self.line = line
        self.sample = sample
        """The lowest sample that fails."""
        self.job = job


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a job. It holds the estimate so far, from which `resume` goes on."""

    def __init__(self, result: Result) -> None:
        super().__init__(f"{result}\nTo go on: montemesh.resume({result.receipt!r})")
        self.result = result


class ResultWarning(UserWarning):
    """A figure is doubtful, or a job stopped short of what was asked."""


class Place(NamedTuple):
    """A line of the user's code."""

    file: str
    line: int
    function: str

    def error(self, message: str) -> ModelError:
        return ModelError(message, self.file, self.line)

    def throw(self, error: ModelError) -> NoReturn:
        """Raises the error from a frame at this line, so that any traceback ends by showing it."""
        text = linecache.getline(self.file, self.line).rstrip().encode()
        tree = ast.parse("raise error")
        for node in ast.walk(tree):
            if isinstance(node, ast.stmt | ast.expr):
                node.lineno = node.end_lineno = self.line
                node.col_offset, node.end_col_offset = len(text) - len(text.lstrip()), len(text)
        exec(compile(tree, self.file, "exec").replace(co_name=self.function), {"error": error})
        raise error
