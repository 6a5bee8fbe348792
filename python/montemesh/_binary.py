"""Finding the montemesh program, and reading its JSON lines."""

import json
import os
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from ._errors import Error

Line = dict[str, Any]

# The program has a process group of its own, so that it hears of each Ctrl-C once, from here.
_APART: dict[str, Any]
if sys.platform == "win32":
    _APART = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    _INTERRUPT = signal.CTRL_BREAK_EVENT
else:
    _APART = {"start_new_session": True}
    _INTERRUPT = signal.SIGINT


def binary() -> str:
    """Returns the path of the montemesh program: the one inside this package, or else the one on PATH."""
    bundled = Path(__file__).parent / "bin" / ("montemesh.exe" if os.name == "nt" else "montemesh")
    path = str(bundled) if bundled.exists() else shutil.which("montemesh")
    if path is None:
        raise Error("the montemesh program is not on PATH; install it, or a wheel of this package that holds it")
    return path


def drive(arguments: list[str], watch: Callable[[Line], None]) -> tuple[Line, bool]:
    """Runs the program. Returns its last line, and whether Ctrl-C stopped it."""
    command = [binary(), *arguments, "--json", "--display"]
    # The packages that the caller has are the ones that a model in CPython expects.
    how: dict[str, Any] = {"env": {"MONTEMESH_PYTHON": sys.executable} | os.environ, **_APART}
    with (
        tempfile.TemporaryFile() as stderr,
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=stderr, **how) as child,
    ):
        # Ctrl-C would lose part of a line if it struck a read, but it never strikes another thread.
        lines: list[Line] = []
        news: queue.SimpleQueue[Line | None] = queue.SimpleQueue()
        reader = threading.Thread(target=_read, args=(child.stdout, lines, news), daemon=True)
        reader.start()
        interrupted = False
        try:
            for line in iter(lambda: _next(news), None):
                watch(line)
        except BaseException as cause:
            _stop(child)
            if not isinstance(cause, KeyboardInterrupt):
                raise
            interrupted = True
        finally:
            reader.join()
        if lines:
            return lines[-1], interrupted
        if interrupted:
            raise KeyboardInterrupt
        stderr.seek(0)
        raise Error(f"montemesh ended with status {child.wait()}\n{stderr.read().decode(errors='replace')}")


def _read(stdout: Iterable[bytes], last: list[Line], news: "queue.SimpleQueue[Line | None]") -> None:
    try:
        for text in stdout:
            line = json.loads(text)
            if line["type"] in ("result", "detached", "error"):
                last.append(line)
            else:
                news.put(line)
    finally:
        news.put(None)


def _next(news: "queue.SimpleQueue[Line | None]") -> Line | None:
    """Waits in short spells, since Windows would not break an endless wait for Ctrl-C."""
    while True:
        try:
            return news.get(timeout=0.2)
        except queue.Empty:
            pass


def _stop(child: "subprocess.Popen[bytes]") -> None:
    """Lets the program save a checkpoint, unless there is a second Ctrl-C."""
    try:
        child.send_signal(_INTERRUPT)
        child.wait()
    finally:
        child.kill()
