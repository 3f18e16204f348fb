"""Merges the arms of an if-else ladder that differ only in their constants, as the effects of cards often do.

A vector kernel runs every arm that any lane takes. So `if card == 1: self.gain(2)`, `if card == 2: self.gain(5)` and so
on become one call, in which each lane has its own amount.
"""

import ast
from collections.abc import Hashable, Iterator, Sequence
from enum import Enum
from functools import lru_cache, partial
from itertools import groupby
from typing import NamedTuple

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.builder import Refusal
from simulator._compiler.ir.number import Num, Truth, is_varying
from simulator._compiler.python import comparisons, source
from simulator._compiler.python.tracer import Tracer
from simulator._compiler.python.values import Value, cases_of

_FEWEST_SIMILAR = 4  # With fewer arms, a constant that differs by lane can cost more than it saves.
_Key = int | str | Enum | None


class Arm(NamedTuple):
    node: ast.If | ast.pattern
    subject: str
    key: ast.expr
    body: tuple[ast.stmt, ...]


class IfLadder(NamedTuple):
    """Tests of one variable against constants: a run of ifs, a chain of elifs, or a match."""

    statements: tuple[ast.stmt, ...]
    groups: list[list[Arm]]  # All its arms, grouped by their form.
    otherwise: Sequence[ast.stmt]


@lru_cache(maxsize=4096)
def steps(body: tuple[ast.stmt, ...]) -> Sequence[ast.stmt | IfLadder]:
    """The statements, with a Ladder in place of those that have enough similar arms."""
    found: list[ast.stmt | IfLadder] = []
    for subject, run in groupby(body, _unchanged_subject):
        statements = tuple(run)
        if subject:
            found += _ladder(statements, [arm for arm in map(_arm, statements) if arm], ())
        else:
            found += [step for node in statements for step in _ladder((node,), *_chain(node))]
    return found


def _arm(node: ast.stmt) -> Arm | None:
    match node:
        case ast.If(test=ast.Compare(left=ast.Name(subject), ops=[ast.Eq()], comparators=[key])):
            return Arm(node, subject, key, tuple(node.body))
    return None


def _unchanged_subject(node: ast.stmt) -> str | None:
    arm = _arm(node) if isinstance(node, ast.If) and not node.orelse else None
    return arm.subject if arm and arm.subject not in source.assigned_names(node) else None


def _chain(node: ast.stmt) -> tuple[list[Arm], Sequence[ast.stmt]]:
    arms: list[Arm] = []
    rest: Sequence[ast.stmt] = [node]
    while len(rest) == 1 and isinstance(rest[0], ast.If) and (arm := _arm(rest[0])):
        if arms and arm.subject != arms[0].subject:
            break
        arms, rest = [*arms, arm], rest[0].orelse
    if not (isinstance(node, ast.Match) and isinstance(node.subject, ast.Name)):
        return arms, rest
    for case in node.cases:
        match case:
            case ast.match_case(pattern=ast.MatchValue(key), guard=None):
                arms.append(Arm(case.pattern, node.subject.id, key, tuple(case.body)))
            case ast.match_case(pattern=ast.MatchAs(pattern=None, name=None), guard=None):
                return arms, case.body
            case _:
                return [], ()
    return arms, ()


def _ladder(
    statements: tuple[ast.stmt, ...], arms: list[Arm], otherwise: Sequence[ast.stmt]
) -> Sequence[ast.stmt | IfLadder]:
    by_form: dict[Hashable, list[Arm]] = {}
    for arm in arms if len(arms) >= _FEWEST_SIMILAR else ():
        by_form.setdefault(_form(arm.body), []).append(arm)
    similar = [group for group in by_form.values() if len(group) >= _FEWEST_SIMILAR]
    singles = [[arm] for group in by_form.values() if len(group) < _FEWEST_SIMILAR for arm in group]
    return [IfLadder(statements, similar + singles, otherwise)] if similar else statements


def _form(part: object) -> Hashable:
    """A key that is equal for code that differs only in the constants that `_constants` finds."""
    if isinstance(part, list | tuple):
        return tuple(map(_form, part))
    if not isinstance(part, ast.AST):
        return repr(part)
    if isinstance(part, ast.Constant) and type(part.value) in (int, str):
        return type(part.value).__name__
    if isinstance(part, source.Definition | source.Comprehension):  # These run in frames of their own.
        return ast.dump(part)
    return type(part), *(_form(inner) for _, inner in ast.iter_fields(part))


def _constants(body: Sequence[ast.stmt]) -> Iterator[ast.Constant]:
    nodes = (
        node
        for statement in body
        if not isinstance(statement, source.Definition)
        for node in source.scope_nodes(statement)
    )
    return (node for node in nodes if isinstance(node, ast.Constant))


def compile_merged(t: Tracer, ladder: IfLadder) -> bool:
    """Compiles the ladder with its similar arms merged. Returns False if they must stay apart."""
    site, subject = (t.path, ladder.statements[0]), ladder.groups[0][0].subject
    arms = [arm for similar in ladder.groups for arm in similar]
    if site in t.facts.arms_apart or t.frame.owner_of(subject) is not t.frame or subject in t.frame.ambient:
        return False
    if not all(_is_constant(t, arm.key) for arm in arms):
        return False
    value, keys = t.look_up(subject), [t.evaluate(arm.key) for arm in arms]
    are_distinct = all(isinstance(key, _Key) for key in keys) and len(set(keys)) == len(keys)
    if not (are_distinct and all(isinstance(case, _Key | Num) for case in cases_of(value))):  # Two arms might hold.
        return False
    taken = {arm: comparisons.equals(t, value, key) for arm, key in zip(arms, keys, strict=True)}
    if not any(map(is_varying, taken.values())):
        return False

    def from_(at: int) -> None:
        if at == len(ladder.groups):
            t.execute(ladder.otherwise)
            return
        similar = {arm: taken[arm] for arm in ladder.groups[at] if taken[arm] is not False}
        t.visit(ladder.groups[at][0].node)
        t.only_if(ar.any_of(*similar.values()), lambda: _write_once(t, similar, site), lambda: from_(at + 1))

    from_(0)
    return True


def _is_constant(t: Tracer, key: ast.expr) -> bool:
    """Whether a key is a constant, such as 3, "farm", FARM or Card.FARM."""
    match key:
        case ast.Name(name):
            return name in t.frame.function.__globals__ and not (
                t.frame.owner_of(name) or name in t.frame.function.__code__.co_freevars
            )
        case ast.Attribute(value=ast.Name(name) as owner):
            return _is_constant(t, owner) and isinstance(t.look_up(name), type)
    return isinstance(key, ast.Constant)


def _write_once(t: Tracer, similar: dict[Arm, Truth], site: Hashable) -> None:
    """Compiles the first arm only, with each constant replaced by a choice among those of all arms."""
    frame, first = t.frame, next(iter(similar))
    if len(similar) == 1:
        t.execute(first.body)
        return
    outer, stand_ins = frame.stand_ins, {}
    for constants in zip(*(_constants(arm.body) for arm in similar), strict=True):
        if any(constant in outer for constant in constants) or len({constant.value for constant in constants}) > 1:
            options: list[tuple[Truth, Value]] = list(zip(similar.values(), map(t.evaluate, constants), strict=True))
            stand_ins[constants[0]] = partial(t.shapes.choose, options)
    frame.stand_ins, stores = outer | stand_ins, (t.loops_made, t.lists_made.total())
    try:
        t.execute(first.body)
    except Refusal:  # Some constant must be known while compiling.
        raise t.facts.arms_apart.learn(site) from None
    finally:
        frame.stand_ins = outer
    if stores != (t.loops_made, t.lists_made.total()):  # Their numbers would be only as wide as the first arm needs.
        raise t.facts.arms_apart.learn(site)
