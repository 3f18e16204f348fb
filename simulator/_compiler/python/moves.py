"""Finds the assignments that move a list from one place to another, so that it is never left in both."""

import ast
from collections.abc import Hashable, Sequence
from functools import lru_cache
from itertools import zip_longest


@lru_cache(maxsize=4096)
def moves_in(body: Sequence[ast.stmt]) -> dict[Hashable, str]:
    """The targets that are given such a list, each with the name of the attribute that it comes from.

    The forms are `a, b = b, c` or its mirror image, and `a = b` followed by `b = []`.
    """
    found: dict[Hashable, str] = {}
    for statement, following in zip_longest(body, body[1:]):
        match statement, following:
            case ast.Assign([ast.Tuple([a, b])], ast.Tuple([x, y])), _ if _spelling(x) != _spelling(y):
                pairs = [(a, x, b), (b, y, a)] if _spelling(a) and _spelling(b) else []
            case ast.Assign([a], x), ast.Assign([b], ast.List([])):
                pairs = [(a, x, b)] if _spelling(a) else []
            case _:
                pairs = []
        for target, value, replaced in pairs:
            if (spelling := _spelling(value)) and spelling == _spelling(replaced):
                found[target] = spelling[1]
    return found


def _spelling(node: ast.expr) -> tuple[str, ...]:
    """Of `name.attribute` or `name.attribute[index]`. No assignment to a list changes which place that is."""
    match node:
        case ast.Attribute(ast.Name(owner), attribute):
            return owner, attribute
        case ast.Subscript(ast.Attribute(ast.Name(owner), attribute), ast.Name() | ast.Constant() as index):
            return owner, attribute, ast.unparse(index)
    return ()
