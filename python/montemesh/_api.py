"""Running and resuming jobs: arguments become flags, and the last line becomes a result or an exception."""

import functools
import numbers
import os
import re
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NoReturn

from ._binary import Line, drive
from ._capture import FILE, Capture
from ._errors import Error, Interrupted, ModelError, Place, ResultWarning
from ._objects import is_a, is_numeric_array, save_array, save_table
from ._progress import Progress, ProgressLine
from ._result import Result


def run(
    model: Callable[..., object] | str | os.PathLike[str],
    samples: float | None = None,
    *,
    seed: int | None = None,
    params: Mapping[str, object] | None = None,
    sweep: Mapping[str, Iterable[object]] | None = None,
    progress: bool | Callable[[Progress], object] = True,
    **flags: object,
) -> Result:
    """Runs a job on this machine, and on its swarm if it has joined one.

    Args:
        model: A function that takes the generator first, a model's file, or a built-in's name.
            A function takes along the helpers, constants, arrays and tables that it uses.
        samples: How many, at each parameter point.
        seed: Left out, a fresh one is drawn; the result has it.
        params: A value for each of some parameters.
        sweep: Several values for each of some parameters. They cross.
        progress: Whether to show a line on a terminal or in a notebook, or a function to call in its place.
        flags: Any other flag of `montemesh run`, such as `precision="1%"`, `quantiles=[0.5, 0.995]`,
            `engine="python"` or `max_time="90s"`.

    Raises:
        ModelError: The model does not compile, or a sample fails.
        Error: Anything else is wrong.
        Interrupted: On Ctrl-C.
    """
    values, capture = dict(params or {}), None
    with tempfile.TemporaryDirectory(prefix="montemesh-") as temporary:
        folder = Path(temporary)
        if callable(model):
            if isinstance(model, functools.partial) and not model.args:
                values, model = model.keywords | values, model.func
            # Only the function's own text can hold a table, a dict or another function as it is.
            rich = {name: values.pop(name) for name in list(values) if not _is_plain(values[name])}
            capture = Capture(folder, compiled=flags.get("engine") != "python")
            model = f"{folder / FILE}:{capture.write(model, rich)}"
        arguments = ["run", os.fspath(model), *_flags({"samples": samples, "seed": seed} | flags, folder)]
        for name, value in values.items():
            if is_numeric_array(value) or is_a(value, "pandas", "DataFrame"):
                arguments += _flags({"data": {name: value}}, folder)
            else:
                arguments.append(f"--set={name}={_literal(name, value)}")
        for name, points in (sweep or {}).items():
            if isinstance(points, str) or not isinstance(points, Iterable):
                raise Error(f"sweep takes a list of values for {name}; give one value in params")
            arguments.append(f"--set={name}={','.join(_literal(name, value) for value in points)}")
        return _finish(arguments, progress, capture)


def resume(
    job: Result | str,
    samples: float | None = None,
    *,
    progress: bool | Callable[[Progress], object] = True,
    **flags: object,
) -> Result:
    """Goes on with a job, follows it if it is running, or returns its result. More samples extend it.

    The job is a result, or the CID of a job or a checkpoint. The rest is as for `run`.
    """
    cid = job if isinstance(job, str) else job.receipt or job.job
    with tempfile.TemporaryDirectory(prefix="montemesh-") as folder:
        return _finish(["resume", cid, *_flags({"samples": samples} | flags, Path(folder))], progress, None)


def _flags(flags: Mapping[str, object], folder: Path) -> list[str]:
    """Repeats a flag for each item of a list, and for each NAME=VALUE of a dict."""

    def text(value: object) -> str:
        stem = folder / f"argument{len(os.listdir(folder))}"
        if is_a(value, "pandas", "DataFrame"):
            save_table(value, stem.with_suffix(".csv"))
            return f"{stem}.csv"
        if is_numeric_array(value):
            save_array(value, stem.with_suffix(".npy"))
            return f"{stem}.npy"
        return str(value)

    arguments = []
    for name, value in flags.items():
        if isinstance(value, Mapping):
            texts = [f"{key}={text(item)}" for key, item in value.items()]
        elif isinstance(value, list | tuple) or is_a(value, "numpy", "ndarray"):
            texts = [text(item) for item in _python(value)]
        else:
            texts = [] if value is None else [text(value)]
        arguments += [f"--{name.replace('_', '-')}={item}" for item in texts]
    return arguments


def _python(value: Any) -> Any:
    """Turns NumPy's arrays and scalars into lists and numbers."""
    return value.tolist() if is_a(value, "numpy", "ndarray", "generic") else value


def _is_plain(value: Any) -> bool:
    """Reports whether a value is short enough to stand in each row of the result."""
    return isinstance(value, numbers.Real | str) or is_a(value, "numpy", "bool_")


def _literal(name: str, value: object) -> str:
    """Spells a value for --set."""
    value = _python(value)
    if isinstance(value, str) and not {"'", '"'} <= set(value):
        return f"'{value}'" if '"' in value else f'"{value}"'
    if isinstance(value, list | tuple):
        return f"[{','.join(_literal(name, item) for item in value)}]"
    if isinstance(value, numbers.Real) and value == value:
        return str(value if isinstance(value, int) else float(value))
    raise Error(f"{name} cannot be {value!r:.80}: it takes numbers, strings and lists of them")


def _finish(arguments: list[str], progress: bool | Callable[[Progress], object], capture: Capture | None) -> Result:
    line = ProgressLine()
    show = line if progress is True else progress

    def watch(news: Line) -> None:
        if news["type"] == "progress" and show:
            show(Progress(news["samples"], news["requested"], news["text"]))
        elif news["type"] == "note":
            line.clear()
            print(news["text"], file=sys.stderr)

    try:
        last, interrupted = drive(arguments, watch)
    finally:
        line.clear()
    if last["type"] == "error":
        _fail(last, capture)
    if last["type"] == "detached":
        return Result({"results": [], "partial": True, "receipt": "", "text": f"The swarm has {last['job']}"} | last)
    result = Result(last)
    if interrupted:
        raise Interrupted(result)
    for text in last["warnings"] + [f"the job stopped short: {last['status']}"] * result.partial:
        warnings.warn(text, ResultWarning, stacklevel=3)
    return result


def _fail(error: Line, capture: Capture | None) -> NoReturn:
    message = error["message"].replace("--engine python", 'engine="python"')
    if not error.get("line") and "sample" not in error:
        raise Error(message)
    at = Place(error.get("file", ""), error.get("line", 0), "<model>")
    if capture is None or at.file != FILE or not at.line:
        raise ModelError(message, at.file, at.line, error.get("sample"), error.get("job"))
    at = capture.place(at.line)
    message = re.sub(rf"^{FILE}:[\d:]+ ", "", message)
    at.throw(ModelError(message, at.file, at.line, error.get("sample"), error.get("job")))
