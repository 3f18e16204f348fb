"""Finds the syntax tree of a function, wherever it was written: a file, a notebook cell or `python -c`."""

import ast
import linecache
import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from types import CodeType, FunctionType

from simulator._compiler.ir.builder import Refusal
from simulator._errors import is_library_file
from simulator._model.loading import SOURCE
from simulator._model.outside_play import codes_in

Definition = ast.FunctionDef | ast.Lambda
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_PRIVATE_ATTRIBUTE = re.compile(r"\.__\w+\b(?<!__)")
_STARTED = time.time() - 1


def words_in(code: CodeType) -> dict[str, str]:
    """The string objects that Python uses for a function's constants, so that `is` gives the same answer."""
    words: dict[str, str] = {}
    constants = list(code.co_consts)
    while constants:
        constant = constants.pop()
        if isinstance(constant, str):
            words[constant] = constant
        elif isinstance(constant, CodeType | tuple | frozenset):
            constants += constant.co_consts if isinstance(constant, CodeType) else constant
    return words


def definition(function: FunctionType) -> Definition:
    text, code = text_of(function), function.__code__
    candidates = _definitions(text).get((code.co_name, code.co_firstlineno), [])
    if len(candidates) > 1:  # Lambdas on one line: take the innermost that holds all of this one's code.
        places = [(line, column) for line, _, column, end in code.co_positions() if column is not None and end]
        places = places[1:-1] or places
        holding = [n for n in candidates if isinstance(n, ast.Lambda) and all(_spans(n.body, *at) for at in places)]
        if holding:
            return holding[-1]
    if not candidates:
        raise Refusal(
            f"The source of '{code.co_name}' cannot be found, so it cannot be compiled. "
            "Put it in a file or a notebook cell, or play with --interpret."
        )
    return candidates[0]


def _spans(node: ast.expr, line: int | None, column: int) -> bool:
    return (node.lineno, node.col_offset) <= (line or 0, column) <= (node.end_lineno or 0, node.end_col_offset or 0)


def text_of(function: FunctionType) -> str:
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
    """Reloads a helper that a notebook imported and that was edited since, as %autoreload would."""
    old = function.__code__
    module = compile(text, old.co_filename, "exec", dont_inherit=True)
    fresh = [code for code in codes_in(module) if code.co_qualname == old.co_qualname]
    if len(fresh) == 1 and fresh[0] != old and fresh[0].co_freevars == old.co_freevars:
        exec(module, function.__globals__)
        function.__code__ = fresh[0]


@lru_cache(maxsize=64)
def _definitions(text: str) -> dict[tuple[str, int], list[Definition]]:
    found: dict[tuple[str, int], list[Definition]] = {}
    try:
        tree = ast.parse(text)
    except SyntaxError:
        return found
    if _PRIVATE_ATTRIBUTE.search(text):
        _mangle_private_attributes(tree, "")
    for node in ast.walk(tree) if "lambda" in text else _statements(tree):
        if isinstance(node, ast.FunctionDef):
            first_line = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
            found.setdefault((node.name, first_line), []).append(node)
        elif isinstance(node, ast.Lambda):
            found.setdefault(("<lambda>", node.lineno), []).append(node)
    return found


def _mangle_private_attributes(node: ast.AST, class_name: str) -> None:
    """Inside the class Troll, Python reads `self.__rage` as `self._Troll__rage`."""
    if isinstance(node, ast.Attribute) and class_name and node.attr.startswith("__") and not node.attr.endswith("__"):
        node.attr = f"_{class_name}{node.attr}"
    for child in ast.iter_child_nodes(node):
        _mangle_private_attributes(child, node.name.lstrip("_") if isinstance(node, ast.ClassDef) else class_name)


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield child
            yield from _statements(child)


@lru_cache(maxsize=4096)
def scope_nodes(node: ast.AST, with_comprehensions: bool = False) -> Sequence[ast.AST]:
    """The nodes inside a node, except those inside nested functions and comprehensions."""
    return tuple(_scope_nodes(node, with_comprehensions))


def _scope_nodes(node: ast.AST, with_comprehensions: bool) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, Definition) and (with_comprehensions or not isinstance(child, Comprehension)):
            yield from _scope_nodes(child, with_comprehensions)


@lru_cache(maxsize=4096)
def holds(node: ast.AST, *kinds: type) -> bool:
    return any(isinstance(child, kinds) for child in scope_nodes(node))


@lru_cache(maxsize=4096)
def assigned_names(node: ast.AST) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_each_assignment(node)))


def _each_assignment(node: ast.AST) -> list[str]:
    names: list[str | None] = []
    for child in scope_nodes(node):
        if isinstance(child, ast.Name) and not isinstance(child.ctx, ast.Load):
            names.append(child.id)
        elif isinstance(child, ast.FunctionDef | ast.MatchAs | ast.MatchStar):
            names.append(child.name)
        elif isinstance(child, ast.alias):
            names.append(child.asname or child.name.partition(".")[0])
    return list(filter(None, names))


def parameters(definition: Definition) -> list[str]:
    declared = definition.args
    every = [*declared.posonlyargs, *declared.args, declared.vararg, *declared.kwonlyargs, declared.kwarg]
    return [argument.arg for argument in every if argument]


def is_assigned_once(scope: Definition | Comprehension, name: str) -> bool:
    if isinstance(scope, Comprehension) or name in set_from_inside(scope):
        return False
    loops = (node for node in scope_nodes(scope) if isinstance(node, ast.For | ast.While))
    times = [*parameters(scope), *_each_assignment(scope)].count(name)
    return times <= 1 and not any(name in assigned_names(loop) for loop in loops)


@lru_cache(maxsize=4096)
def local_names(scope: Definition | Comprehension) -> frozenset[str]:
    if isinstance(scope, Comprehension):
        return frozenset(name for clause in scope.generators for name in used_names(clause.target))
    names = {*parameters(scope), *assigned_names(scope), *_set_in_comprehensions(scope)}
    return frozenset(names - _nonlocal_names(scope_nodes(scope)))


@lru_cache(maxsize=4096)
def set_from_inside(definition: Definition) -> frozenset[str]:
    """The variables that its comprehensions or inner functions assign."""
    return local_names(definition) & {*_set_in_comprehensions(definition), *_nonlocal_names(ast.walk(definition))}


def _set_in_comprehensions(definition: Definition) -> set[str]:
    comprehensions = (child for child in scope_nodes(definition) if isinstance(child, Comprehension))
    inner = (node for child in comprehensions for node in scope_nodes(child, True))
    return {node.target.id for node in inner if isinstance(node, ast.NamedExpr)}


def _nonlocal_names(nodes: Iterable[ast.AST]) -> set[str]:
    return {name for node in nodes if isinstance(node, ast.Nonlocal) for name in node.names}


@lru_cache(maxsize=4096)
def used_names(node: ast.AST) -> tuple[str, ...]:
    return tuple(dict.fromkeys(child.id for child in ast.walk(node) if isinstance(child, ast.Name)))


def free_names(scope: Definition | Comprehension) -> set[str]:
    """The names that its code takes from outside while it runs."""
    parts = ast.iter_child_nodes(scope) if isinstance(scope, Comprehension) else _body_of(scope)
    return {name for part in parts for name in _names_needed_by(part)} - local_names(scope)


def _body_of(definition: Definition) -> Sequence[ast.AST]:
    return [definition.body] if isinstance(definition, ast.Lambda) else definition.body


def _names_needed_by(node: ast.AST) -> set[str]:
    if isinstance(node, Definition | Comprehension):
        evaluated_at_once = node.args if isinstance(node, Definition) else node.generators[0].iter
        return free_names(node) | _names_needed_by(evaluated_at_once)
    if isinstance(node, ast.Name):
        return {node.id}
    return {name for child in ast.iter_child_nodes(node) for name in _names_needed_by(child)}
