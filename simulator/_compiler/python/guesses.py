"""Guesses facts from the source, to save the restart of the trace that would discover them."""

import ast
from functools import lru_cache

from simulator._compiler.ir.number import is_number
from simulator._compiler.python import sequences, source
from simulator._compiler.python.tracer import Tracer
from simulator._compiler.python.values import CONSTANT, INSIDE, Items, Value


def as_it_will_be_used(t: Tracer, node: ast.Assign, value: Value) -> Value:
    """Puts a new list of numbers or words in memory at once, if its function later changes it."""
    if t.facts.is_literal or not (isinstance(value, Items) and value.kind is list and _makes_a_list(node.value)):
        return value
    target, (set_in, appended_to) = node.targets[0], _changed_names(t.frame.scope)
    is_new = len(value.origins) == 1 and value.origins.isdisjoint([CONSTANT, INSIDE])
    if not (is_new and value.origins.isdisjoint(t.facts.lasting) and isinstance(target, ast.Name)):
        return value
    are_numbers = all(map(is_number, value.items))
    are_words = t.moves_in_bulk and all(type(item) is str for item in value.items)
    if target.id in appended_to and (not value.items or are_words):
        t.facts.growing.update(value.origins)
    elif target.id in set_in and value.items and are_numbers:
        t.facts.changed.update(value.origins)
    else:
        return value
    t.facts.has_guesses = True
    return sequences.made(t, value, list, *value.origins)


def _makes_a_list(node: ast.expr) -> bool:
    match node:
        case ast.List() | ast.ListComp() | ast.BinOp(op=ast.Mult()) | ast.Call(func=ast.Name("list")):
            return True
    return False


@lru_cache(maxsize=4096)
def _changed_names(scope: ast.AST) -> tuple[set[str], set[str]]:
    """The names in a function that have an item assigned, and those that are appended to."""
    set_in, appended_to = set(), set()
    for node in source.scope_nodes(scope):
        match node:
            case ast.Subscript(value=ast.Name(name), ctx=ast.Store()):
                set_in.add(name)
            case ast.Attribute(value=ast.Name(name), attr="append"):
                appended_to.add(name)
    return set_in, appended_to
