"""Finding a live function's source, and the names that it takes from outside."""

import ast
import inspect
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from types import CodeType, FunctionType

from ._errors import Error, Place

Definition = ast.FunctionDef | ast.Lambda
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


class Source:
    """The text of one function."""

    def __init__(self, function: FunctionType) -> None:
        self._code = code = function.__code__
        try:
            lines, _ = inspect.findsource(code)
        except OSError:
            raise Error(f"Python kept no source for {code.co_name}; define it in a file or a notebook") from None
        self.lines = [line.rstrip("\r\n").encode() for line in lines]  # columns count bytes
        tree = ast.parse("".join(lines))
        found = [node for node in ast.walk(tree) if isinstance(node, Definition) and _defines(node, code)]
        if not found or _is_stale(function, tree):
            raise Error(f"{code.co_filename} has changed since {code.co_name} was defined; load it again")
        self.node = max(reversed(found), key=lambda node: _instructions_in(node, code))
        self.indent = self.lines[self.node.lineno - 1][: self.node.col_offset].decode()
        self.body: list[ast.stmt] | list[ast.expr] = (
            [self.node.body] if isinstance(self.node, ast.Lambda) else self.node.body
        )

    def place(self, line: int) -> Place:
        return Place(self._code.co_filename, line, self._code.co_name)

    def nodes(self) -> Iterator[ast.AST]:
        return (node for part in self.body for node in ast.walk(part))

    def outer_uses(self) -> Iterator[list[ast.Name | ast.Attribute]]:
        """Yields each use of a name from outside the function, followed by the attributes that are taken of it."""
        for part in self.body:
            yield from _uses(part, _bound_by(self.node))

    def rewritten(self, names: dict[ast.expr, str]) -> list[tuple[str, Place]]:
        """Returns the lines of the body, with names in place of some expressions."""
        first, last = self.body[0], self.body[-1]
        top = _first_line(first)
        lines = dict(enumerate(self.lines[top - 1 : last.end_lineno], top))
        bottom = max(lines)
        lines[bottom] = lines[bottom][: last.end_col_offset]
        if top == first.lineno and lines[top][: first.col_offset].strip():
            lines[top] = b" " * first.col_offset + lines[top][first.col_offset :]
        for node in sorted(names, key=lambda node: node.col_offset, reverse=True):
            line = lines[node.lineno]
            lines[node.lineno] = line[: node.col_offset] + names[node].encode() + line[node.end_col_offset :]
        if isinstance(self.node, ast.Lambda):
            lines[top] = b"    return (" + lines[top].lstrip()
            lines[bottom] += b")"
        return [(text.decode(), self.place(number)) for number, text in lines.items()]


def _first_line(node: ast.stmt | ast.expr) -> int:
    return int(min(part.lineno for part in [node, *getattr(node, "decorator_list", [])]))


def _defines(node: Definition, code: CodeType) -> bool:
    return getattr(node, "name", "<lambda>") == code.co_name and _first_line(node) == code.co_firstlineno


def _instructions_in(node: Definition, code: CodeType) -> int:
    """Tells apart the lambdas of one line."""
    if not isinstance(node, ast.Lambda):
        return 0
    start, end = (node.body.lineno, node.body.col_offset), (node.body.end_lineno or 0, node.body.end_col_offset or 0)
    return sum(
        start <= (line or 0, column or 0) and (end_line or 0, end_column or 0) <= end
        for line, end_line, column, end_column in code.co_positions()
    )


def _is_stale(function: FunctionType, tree: ast.Module) -> bool:
    """Reports whether a module's file no longer compiles to the function. Notebooks keep each cell's text."""
    if type(function.__globals__.get("__loader__")) is not SourceFileLoader:
        return False
    if function.__globals__.get("__file__") != function.__code__.co_filename:
        return False
    return function.__code__ not in _codes(compile(tree, function.__code__.co_filename, "exec", dont_inherit=True))


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _uses(node: ast.AST, local: set[str]) -> Iterator[list[ast.Name | ast.Attribute]]:
    chain: list[ast.Name | ast.Attribute] = []
    while isinstance(node, ast.Attribute):
        chain, node = [node, *chain], node.value
    if isinstance(node, ast.Name):
        if node.id not in local:
            yield [node, *chain]
        return
    outside, inside = _split(node)
    for part in outside:
        yield from _uses(part, local)
    if inside:
        local = local | _bound_by(node)
    for part in inside:
        yield from _uses(part, local)


def _split(node: ast.AST) -> tuple[list[ast.AST], list[ast.AST]]:
    """Returns the parts of a node that are evaluated where it stands, and those in a scope that it opens."""
    parts = list(ast.iter_child_nodes(node))
    if isinstance(node, _Comprehension):
        first = node.generators[0]
        return [first.iter], [first.target, *first.ifs, *(part for part in parts if part is not first)]
    if isinstance(node, Definition | ast.ClassDef):
        body: list[ast.AST] = [node.body] if isinstance(node, ast.Lambda) else [*node.body]
        return [part for part in parts if part not in body], body
    return parts, []


def _bound_by(scope: ast.AST) -> set[str]:
    """Returns the names that are local to a function, a class or a comprehension."""
    names: set[str] = set()
    if isinstance(scope, Definition):
        names = {node.arg for node in ast.iter_child_nodes(scope.args) if isinstance(node, ast.arg)}
    pending = _split(scope)[1]
    while pending:
        node = pending.pop()
        pending += _split(node)[0]
        match node:
            case ast.Name(id=name, ctx=ast.Store() | ast.Del()) | ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                names.add(name)
            case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)):
                names.add(name)
            case ast.alias():
                names.add(node.asname or node.name.partition(".")[0])
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                names |= {part.target.id for part in ast.walk(node) if isinstance(part, ast.NamedExpr)}
    return names
