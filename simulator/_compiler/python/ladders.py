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

_FEWEST_TWINS = 4  # With fewer arms, a constant that differs by lane can cost more than it saves.
_Key = int | str | Enum | None


class Rung(NamedTuple):
    node: ast.If | ast.pattern
    subject: str
    key: ast.expr
    body: tuple[ast.stmt, ...]


class Ladder(NamedTuple):
    """Tests of one variable against constants: a run of ifs, a chain of elifs, or a match."""

    statements: tuple[ast.stmt, ...]
    twins: list[list[Rung]]  # All its arms, grouped by their form.
    otherwise: Sequence[ast.stmt]


@lru_cache(maxsize=4096)
def steps(body: tuple[ast.stmt, ...]) -> Sequence[ast.stmt | Ladder]:
    """The statements, with a Ladder in place of those that have enough similar arms."""
    found: list[ast.stmt | Ladder] = []
    for subject, run in groupby(body, _subject_left_alone):
        statements = tuple(run)
        if subject:
            found += _ladder(statements, [rung for rung in map(_rung, statements) if rung], ())
        else:
            found += [step for node in statements for step in _ladder((node,), *_chain(node))]
    return found


def _rung(node: ast.stmt) -> Rung | None:
    match node:
        case ast.If(test=ast.Compare(left=ast.Name(subject), ops=[ast.Eq()], comparators=[key])):
            return Rung(node, subject, key, tuple(node.body))
    return None


def _subject_left_alone(node: ast.stmt) -> str | None:
    rung = _rung(node) if isinstance(node, ast.If) and not node.orelse else None
    return rung.subject if rung and rung.subject not in source.assigned_names(node) else None


def _chain(node: ast.stmt) -> tuple[list[Rung], Sequence[ast.stmt]]:
    rungs: list[Rung] = []
    rest: Sequence[ast.stmt] = [node]
    while len(rest) == 1 and isinstance(rest[0], ast.If) and (rung := _rung(rest[0])):
        if rungs and rung.subject != rungs[0].subject:
            break
        rungs, rest = [*rungs, rung], rest[0].orelse
    if not (isinstance(node, ast.Match) and isinstance(node.subject, ast.Name)):
        return rungs, rest
    for case in node.cases:
        match case:
            case ast.match_case(pattern=ast.MatchValue(key), guard=None):
                rungs.append(Rung(case.pattern, node.subject.id, key, tuple(case.body)))
            case ast.match_case(pattern=ast.MatchAs(pattern=None, name=None), guard=None):
                return rungs, case.body
            case _:
                return [], ()
    return rungs, ()


def _ladder(
    statements: tuple[ast.stmt, ...], rungs: list[Rung], otherwise: Sequence[ast.stmt]
) -> Sequence[ast.stmt | Ladder]:
    by_form: dict[Hashable, list[Rung]] = {}
    for rung in rungs if len(rungs) >= _FEWEST_TWINS else ():
        by_form.setdefault(_form(rung.body), []).append(rung)
    twins = [group for group in by_form.values() if len(group) >= _FEWEST_TWINS]
    singles = [[rung] for group in by_form.values() if len(group) < _FEWEST_TWINS for rung in group]
    return [Ladder(statements, twins + singles, otherwise)] if twins else statements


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
        for node in source.own_nodes(statement)
    )
    return (node for node in nodes if isinstance(node, ast.Constant))


def climb(t: Tracer, ladder: Ladder) -> bool:
    """Compiles the ladder with its similar arms merged. Returns False if they must stay apart."""
    site, subject = (t.path, ladder.statements[0]), ladder.twins[0][0].subject
    rungs = [rung for twins in ladder.twins for rung in twins]
    if site in t.facts.arms_apart or t.frame.owner_of(subject) is not t.frame or subject in t.frame.ambient:
        return False
    if not all(_is_constant(t, rung.key) for rung in rungs):
        return False
    value, keys = t.look_up(subject), [t.evaluate(rung.key) for rung in rungs]
    are_distinct = all(isinstance(key, _Key) for key in keys) and len(set(keys)) == len(keys)
    if not (are_distinct and all(isinstance(case, _Key | Num) for case in cases_of(value))):  # Two arms might hold.
        return False
    taken = {rung: comparisons.equals(t, value, key) for rung, key in zip(rungs, keys, strict=True)}
    if not any(map(is_varying, taken.values())):
        return False

    def from_(at: int) -> None:
        if at == len(ladder.twins):
            t.execute(ladder.otherwise)
            return
        twins = {rung: taken[rung] for rung in ladder.twins[at] if taken[rung] is not False}
        t.visit(ladder.twins[at][0].node)
        t.only_if(ar.any_of(*twins.values()), lambda: _write_once(t, twins, site), lambda: from_(at + 1))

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


def _write_once(t: Tracer, twins: dict[Rung, Truth], site: Hashable) -> None:
    """Compiles the first arm only, with each constant replaced by a choice among those of all arms."""
    frame, first = t.frame, next(iter(twins))
    if len(twins) == 1:
        t.execute(first.body)
        return
    outer, stand_ins = frame.stand_ins, {}
    for constants in zip(*(_constants(rung.body) for rung in twins), strict=True):
        if any(constant in outer for constant in constants) or len({constant.value for constant in constants}) > 1:
            options: list[tuple[Truth, Value]] = list(zip(twins.values(), map(t.evaluate, constants), strict=True))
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
