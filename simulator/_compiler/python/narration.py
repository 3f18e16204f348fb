"""Checks the arguments of say(...) and print(...). Compiled games skip them, so they must have no side effect.

Any Python may stand there, so only calls that look as if they had one are traced. The audit catches the rest.
"""

import ast
import inspect
from collections.abc import Iterator
from contextlib import suppress
from types import FunctionType

from simulator._compiler.ir.builder import Aborted, Refusal
from simulator._compiler.python import source
from simulator._compiler.python.flow import known
from simulator._compiler.python.frames import Closure
from simulator._compiler.python.iteration import Lazy
from simulator._compiler.python.tracer import Tracer
from simulator._errors import is_authors_file

HAS_EFFECT = (
    "This rolls, chooses or changes something inside say(...) or print(...), which compiled games skip. "
    "Do it on a line before, and put only its result into the text."
)
_CHANGING = {
    "roll", "pick", "chance", "shuffle", "reveal", "win", "lose", "end", "extra_turn", "setattr", "next",
    "append", "extend", "insert", "pop", "remove", "clear", "sort", "reverse", "add", "discard", "update", "setdefault",
    "appendleft", "extendleft", "popleft", "rotate", "subtract",
}  # fmt: skip


def check(t: Tracer, call: ast.Call) -> None:
    parts = (*call.args, *call.keywords)
    inside = [node for part in parts for node in ast.walk(part) if isinstance(node, ast.expr)]
    for node in inside:
        is_binding = isinstance(node, ast.NamedExpr) and _is_read_elsewhere(t, node.target.id, inside)
        is_iterator = isinstance(node, ast.Name) and isinstance(known(t.frame.variables.get(node.id)), Lazy)
        if is_binding or is_iterator:
            _refuse(t, node)
        is_new = isinstance(node, ast.Call | ast.Attribute) and node not in t.facts.harmless_narration
        if is_new and _is_suspect(t, node, set()):
            _try(t, node)


def _refuse(t: Tracer, node: ast.expr) -> None:
    t.visit(node)
    raise Refusal(HAS_EFFECT)


def _is_read_elsewhere(t: Tracer, name: str, inside: list[ast.expr]) -> bool:
    uses = (node for node in ast.walk(t.frame.scope) if isinstance(node, ast.Name) and node.id == name)
    return any(isinstance(node.ctx, ast.Load) and node not in inside for node in uses)


def _try(t: Tracer, node: ast.expr) -> None:
    start = t.effects.now()
    with suppress(Refusal, Aborted):
        t.evaluate(node)
    if t.effects.changes_since(start):
        _refuse(t, node)
    raise t.facts.harmless_narration.learn(node)


def _is_suspect(t: Tracer, node: ast.AST, seen: set[str]) -> bool:
    is_store = isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store)
    if is_store or isinstance(node, ast.Nonlocal):
        return True
    named = node.func if isinstance(node, ast.Call) else node
    name = named.attr if isinstance(named, ast.Attribute) else named.id if isinstance(named, ast.Name) else ""
    if not isinstance(node, ast.Call | ast.Attribute) or name in seen:
        return False
    is_choice = any(name in getattr(cls, "_choices", ()) for cls in t.classes)
    if isinstance(node, ast.Call) and (name in _CHANGING or is_choice):
        return True
    definitions = list(_called(t, name, isinstance(node, ast.Call)))
    seen = seen | {name} if definitions else seen
    return any(_is_suspect(t, inner, seen) for definition in definitions for inner in ast.walk(definition))


def _called(t: Tracer, name: str, is_call: bool) -> Iterator[ast.AST]:
    """The definitions of the author's functions that have this name."""
    found = [inspect.getattr_static(cls, name, None) for cls in t.classes]
    functions = [member.fget for member in found if isinstance(member, property)]
    if is_call:
        functions += [*found, t.frame.function.__globals__.get(name), known(t.frame.variables.get(name))]  # type: ignore[list-item]
    for function in functions:
        if isinstance(function, Closure):
            yield function.scope
        elif isinstance(function, FunctionType) and is_authors_file(function.__code__.co_filename):
            with suppress(Refusal):
                yield source.definition(function)
