"""Finds the syntax tree of a function, wherever it was written: a file, a notebook cell or `python -c`."""

import ast
import linecache
import sys
import time
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from simulator._compiler.code import Refusal
from simulator._errors import is_library_file
from simulator._model.loading import SOURCE

Definition = ast.FunctionDef | ast.Lambda
_STARTED = time.time() - 1


def definition(function: FunctionType) -> Definition:
    text, code = _text(function), function.__code__
    candidates = _definitions(text).get((code.co_name, code.co_firstlineno), [])
    if len(candidates) > 1:  # Lambdas on one line: take the innermost that holds all of this one's code.
        places = [(line, column) for line, _, column, end in code.co_positions() if column is not None and end]
        candidates = [
            node for node in candidates if all(_holds(node.body, *place) for place in places[1:-1] or places)
        ][-1:] or candidates
    if not candidates:
        raise Refusal(
            f"The source of '{code.co_name}' cannot be found, so it cannot be compiled. "
            "Put it in a file or a notebook cell, or play with --interpret."
        )
    return candidates[0]


def _holds(node: Any, line: Any, column: int) -> bool:
    return (node.lineno, node.col_offset) <= (line, column) <= (node.end_lineno, node.end_col_offset)


def _text(function: FunctionType) -> str:
    file, names = function.__code__.co_filename, function.__globals__
    if SOURCE in names and names.get("__file__") == file:
        return names[SOURCE]
    if file == "<string>" and "-c" in sys.orig_argv[:-1]:
        return sys.orig_argv[sys.orig_argv.index("-c") + 1]
    if _edited_lately(file) and names.get("__name__") in sys.modules.keys() - {"__main__"}:
        linecache.checkcache(file)
        _catch_up(function, "".join(linecache.getlines(file, names)))
    return "".join(linecache.getlines(function.__code__.co_filename, names))


def _edited_lately(file: str) -> bool:
    return not is_library_file(file) and Path(file).is_file() and Path(file).stat().st_mtime > _STARTED


def _catch_up(function: FunctionType, text: str) -> None:
    """A helper that a notebook imported and that was edited since: load it again, as %autoreload would."""
    old = function.__code__
    fresh = [
        c for c in _codes(compile(text, old.co_filename, "exec", dont_inherit=True)) if c.co_qualname == old.co_qualname
    ]
    if len(fresh) == 1 and fresh[0] != old and fresh[0].co_freevars == old.co_freevars:
        exec(compile(text, old.co_filename, "exec", dont_inherit=True), function.__globals__)
        function.__code__ = fresh[0]


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


@lru_cache(maxsize=64)
def _definitions(text: str) -> dict[tuple[str, int], list[Any]]:
    found: dict[tuple[str, int], list[Any]] = {}
    try:
        tree = ast.parse(text)
    except SyntaxError:
        return found
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            first_line = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
            found.setdefault((node.name, first_line), []).append(node)
        elif isinstance(node, ast.Lambda):
            found.setdefault(("<lambda>", node.lineno), []).append(node)
    return found


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """What is inside a node, except inside the functions and comprehensions that it holds."""
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, ast.FunctionDef | ast.Lambda | ast.ListComp | ast.SetComp | ast.GeneratorExp):
            yield from own_nodes(child)


@lru_cache(maxsize=4096)
def assigned_names(node: ast.AST) -> tuple[str, ...]:
    stores = (n.id for n in own_nodes(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
    return tuple(dict.fromkeys(stores))


@lru_cache(maxsize=4096)
def holds(node: ast.AST, *kinds: type) -> bool:
    return any(isinstance(child, kinds) for child in own_nodes(node))


# A comprehension is the loop that it stands for. Each form is: before, for each ITEM, after.
_FORMS = {
    "list": ("_items = _start", "_items = _plus(_items, ITEM)", "return _items"),
    "sum": ("_total = _start", "_total += ITEM", "return _total"),
    "any": ("pass", "if ITEM: return True", "return False"),
    "all": ("pass", "if not ITEM: return False", "return True"),
    "next": ("pass", "return ITEM", "raise StopIteration"),
    "next or": ("pass", "return ITEM", "return _start"),
    "fill": ("pass", "_start[_index] = ITEM", "return _start"),
}


@lru_cache(maxsize=4096)
def as_function(node: ast.ListComp | ast.SetComp | ast.GeneratorExp, form: str) -> ast.FunctionDef:
    """A function of the comprehension's first iterable, a starting value and the helper `_plus`."""

    class PutItem(ast.NodeTransformer):
        def visit_Name(self, name: ast.Name) -> ast.AST:
            return node.elt if name.id == "ITEM" else name

    def parse(text: str) -> Any:
        tree = ast.parse(text).body[0]
        for part in ast.walk(tree):
            ast.copy_location(part, node)
        return PutItem().visit(tree)

    before, body, after = map(parse, _FORMS[form])
    for clause in reversed(node.generators):
        for test in reversed(clause.ifs):
            body = ast.copy_location(ast.If(test, [body], []), node)
        loop = parse("for _index, _item in _first: pass")
        loop.body, loop.iter = [body], loop.iter if clause is node.generators[0] else clause.iter
        if form == "fill":
            loop.target.elts[1] = clause.target
        else:
            loop.target = clause.target
        body = loop
    function = parse("def comprehension(_first, _start, _plus): pass")
    function.body = [before, body, after]
    return function
