"""Speaks the worker protocol. The arguments are the model's file and its function."""

import json
import os
import sys
import traceback
from array import array
from collections.abc import Callable
from typing import Any

from .model import Mistake, Model
from .outputs import Layout, Names
from .streams import Streams

# How many samples may be tried to learn the outputs' names, and how many of them may fail.
TRIES, FAILURES = 100, 10


class Worker:
    def __init__(self, file: str, function: str) -> None:
        self.requests, self.answers = os.fdopen(3, "rb"), os.fdopen(4, "wb")
        os.set_inheritable(3, False)
        os.set_inheritable(4, False)
        self.model = Model(file, function)
        self.params: dict[str, Any] = {}
        self.outputs: list[str] = []
        self.ready: tuple[Callable[[int], object], Layout] | None = None

    def serve(self) -> None:
        self.send("montemesh 1")
        self.answers.flush()
        for line in self.requests:
            word, _, rest = line.decode().rstrip("\n").partition(" ")
            if word == "series":
                seed, label = map(int, rest.split()[:2])
                self.streams, self.params, self.outputs, self.ready = Streams(seed, label), {}, [], None
            elif word == "param":
                name, _, text = rest.partition(" ")
                self.params[name] = json.loads(text)
            elif word == "output":
                self.outputs.append(rest)
            elif word == "describe":
                self.describe()
            elif word == "run":
                self.run(*map(int, rest.split()))
            self.answers.flush()

    def send(self, line: str) -> None:
        self.answers.write(line.replace("\n", "\\n").encode(errors="replace") + b"\n")

    def prepare(self) -> tuple[Callable[[int], object], Layout]:
        if self.ready is None:
            self.ready = self.model.bind(self.params, self.streams), Layout(self.outputs)
        return self.ready

    def describe(self) -> None:
        names, failures = Names(), []
        try:
            compute, _ = self.prepare()
        except (Exception, SystemExit) as error:
            return self.fail("invalid", error)
        for sample in range(TRIES):
            try:
                names.add(compute(sample))
            except (Exception, SystemExit) as error:
                failures.append((f"fail {sample}", error))
            if names.complete or len(failures) == FAILURES:
                break
        if failures and not names.found:
            return self.fail(*failures[0])
        for name in names.found:
            self.send(f"output {name}")
        for name, value in self.model.defaults.items():
            self.send(f"param {name} {json.dumps(value)}")
        self.send("done")

    def run(self, first: int, count: int) -> None:
        values, sample, failure = array("d"), first, None
        try:
            compute, layout = self.prepare()
            for sample in range(first, first + count):
                values.extend(layout.row(compute(sample)))
        except (Exception, SystemExit) as error:
            failure = error
        self.send(f"values {8 * len(values)}")
        self.answers.write(values)
        if failure is not None:
            self.fail(f"fail {sample}", failure)

    def fail(self, verdict: str, error: BaseException) -> None:
        if isinstance(error, ModuleNotFoundError | MemoryError):  # another machine may do better
            return self.send(f"decline {sys.executable}: {type(error).__name__}: {error}")
        places = [(frame.filename, frame.lineno or 0) for frame in traceback.extract_tb(error.__traceback__)]
        if isinstance(error, SyntaxError):
            places.append((error.filename or "", error.lineno or 0))
        own = [(os.path.relpath(file), line) for file, line in places if self.model.owns(file)]
        message = str(error) if isinstance(error, Mistake) else traceback.format_exception_only(error)[-1].strip()
        if own and own[-1][0] != self.model.file:
            message += " (in {}:{})".format(*own[-1])
        if isinstance(error, FileNotFoundError):
            message += "; if it is yours, send it with --input"
        line = next((line for file, line in reversed(own) if file == self.model.file), self.model.line)
        self.send(f"{verdict} {line} {message[:2000]}")


Worker(*sys.argv[1:]).serve()
