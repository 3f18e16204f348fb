"""What stands left of = : names, attributes, items, slices, and several of those."""

import ast
from collections.abc import Callable
from typing import NamedTuple

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.builder import Refusal
from simulator._compiler.python import attributes, sequences
from simulator._compiler.python.prelude import lists
from simulator._compiler.python.tracer import HeapObject, Tracer
from simulator._compiler.python.values import Value, cases_of, class_of


class AssignmentTarget(NamedTuple):
    """Its parts have been evaluated, once."""

    read: Callable[[], Value]
    write: Callable[[Value, bool], object]  # With whether the value is the one that was read, only grown.
    notices_writes: Callable[[], bool] = lambda: False  # Even of the value that it has, as after += on a list.


def assign(t: Tracer, node: ast.expr, value: Value) -> None:
    if isinstance(node, ast.Tuple | ast.List):
        t.in_use.append(value)
        try:
            for part, item in zip(node.elts, spread(t, value, len(node.elts), _star_among(node.elts)), strict=True):
                assign(t, part.value if isinstance(part, ast.Starred) else part, item)
        finally:
            t.in_use.pop()
    else:
        target(t, node, updating=False).write(value, False)


def _star_among(parts: list[ast.expr]) -> int | None:
    return next((at for at, part in enumerate(parts) if isinstance(part, ast.Starred)), None)


def spread(t: Tracer, value: Value, count: int, star: int | None) -> list[Value]:
    """A value for each of so many names, of which the one at `star` takes a list of the rest."""
    if star is None:
        return sequences.unpacked(t, value, count)
    items, after = sequences.view(t, value), count - star - 1
    t.code.check(ar.less(sequences.length(t, items), count - 1), "There are fewer values than names.")
    rest = t.collected(sequences.sliced(t, items, star, -after or None, None))
    return [rest if at == star else sequences.at(t, items, at if at < star else at - count) for at in range(count)]


def target(t: Tracer, node: ast.expr, updating: bool) -> AssignmentTarget:
    if isinstance(node, ast.Name):
        return AssignmentTarget(lambda: t.evaluate(node), lambda value, _: t.bind(node.id, value))
    assert isinstance(node, ast.Attribute | ast.Subscript)
    owner = t.evaluate(node.value)
    if isinstance(node, ast.Attribute):
        t.visit(node)
        return AssignmentTarget(
            lambda: attributes.read(t, owner, node.attr, updating),
            lambda value, has_grown: attributes.write(t, owner, node.attr, value, has_grown),
            lambda: any(_is_property(case, node.attr) or isinstance(case, HeapObject) for case in cases_of(owner)),
        )
    if isinstance(node.slice, ast.Slice):
        if node.slice.step or updating:
            raise Refusal("This slice cannot be assigned to. Assign to the whole list, or item by item.")
        start, stop = (end and t.evaluate(end) for end in (node.slice.lower, node.slice.upper))
        t.visit(node)
        return AssignmentTarget(lambda: None, lambda value, _: t.run(lists.assign_slice, owner, start, stop, value))
    key = t.evaluate(node.slice)
    t.visit(node)
    return AssignmentTarget(
        lambda: attributes.subscript(t, owner, key, updating),
        lambda value, has_grown: attributes.set_item(t, owner, key, value, has_grown),
        lambda: any(isinstance(case, HeapObject) for case in cases_of(owner)),
    )


def _is_property(owner: Value, name: str) -> bool:
    return isinstance(getattr(class_of(owner), name, None), property)
