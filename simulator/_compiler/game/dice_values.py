"""Dice such as 2d6+3 in compiled code. They are a constant, or an Instance whose numbers are known only in play."""

import dataclasses
import inspect
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from types import NoneType
from typing import cast

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.builder import Aborted
from simulator._compiler.ir.number import Whole
from simulator._compiler.python.operators import as_python_types
from simulator._compiler.python.tracer import Tracer
from simulator._compiler.python.values import (
    Instance,
    Items,
    Primitive,
    Value,
    alternatives,
    cases_of,
    constant,
    is_a,
    is_static,
)
from simulator._errors import FairdiceError
from simulator._model.dice import MOST_DICE, MOST_SIDES, NO_DICE, USAGE, Dice, are_faces, check_limits
from simulator._model.dice_layout import DiceLayout
from simulator._model.game import Game
from simulator._sheets.sheet import NOTHING

_FIELDS = [field.name for field in dataclasses.fields(Dice)]
_NO_WHOLE_NUMBER = f"Dice cannot be made of {{}}. {USAGE}"


def _instance(count: Whole, sides: Whole, *rest: Value) -> Instance:
    """Of numbers that are within the limits."""
    values = ar.within(count, 0, MOST_DICE), ar.within(sides, 0, MOST_SIDES), *rest
    return Instance(Dice, dict(zip(_FIELDS, values, strict=True)))


def from_numbers(layout: DiceLayout, numbers: Sequence[Whole]) -> Instance:
    """The reverse of `layout.numbers`."""
    count, sides, bonus, *rest = numbers
    highest, lowest, *rest = rest if layout.keeps else (0, 0, *rest)
    pairs = list(zip(rest[::2], rest[1::2], strict=True))
    others = Items([Items(list(pair)) for pair in pairs], [ar.less(0, size) for _, size in pairs])
    return _instance(count, sides, bonus, highest, lowest, others)


def _mergeable(value: Value) -> Value:
    """Dice, or a text with dice, as an Instance. So a choice among many needs the code for only one roll."""
    if isinstance(value, Dice) or (isinstance(value, str) and not are_faces(value)):
        with suppress(FairdiceError):
            return _instance(*dataclasses.astuple(Dice(value)))
    return value


def _merged(t: Tracer, value: Value) -> Value:
    return t.shapes.choose([(holds, _mergeable(case)) for holds, case in alternatives(value)])


@cache
def _interned(dice: Dice) -> Dice:
    """A loop that carries a constant must meet the same object in each trace."""
    return dice


def _parsed(t: Tracer, text: str) -> Dice:
    try:
        return _interned(Dice(text))
    except FairdiceError as error:
        t.wrong(str(error))


def _roll(t: Tracer, /, *arguments: Value, **keywords: Value) -> Value:
    """Game.roll, for each kind of thing that the die may be."""
    given = [*arguments, *keywords.values()]
    is_well_called = len(given) == 2 and keywords.keys() <= {"die"}
    if not (is_well_called and any(is_a(case, Dice, str, NoneType) for case in cases_of(given[1]))):
        return t.run(Game.roll, *arguments, **keywords)
    game, die = given
    if isinstance(die, str) and are_faces(die):
        t.warn(f"{die!r} is no dice notation, so each character is a face. If you mean that, write list({die!r}).")

    def roll(case: Value) -> Value:
        if case is None or (isinstance(case, str) and case.casefold() in NOTHING):
            t.code.check(True, NO_DICE)  # An empty cell, which a test of another cell may keep every game from.
            raise Aborted
        if isinstance(case, str) and are_faces(case):
            return t.run(Game.roll, game, tuple(case))
        return t.run(Game.roll, game, _parsed(t, case) if isinstance(case, str) else case)

    return t.by_cases(_merged(t, die), roll)


def _made(t: Tracer, /, *arguments: Value, **keywords: Value) -> Value:
    """Dice(...) in play."""
    try:
        bound = inspect.signature(Dice).bind(*arguments, **keywords)
    except TypeError:
        t.wrong(USAGE)
    if len(bound.arguments) == 1:
        return t.by_cases(bound.arguments["count"], partial(_made_of_one, t))
    bound.apply_defaults()
    *given, others = bound.arguments.values()
    wholes = [ar.as_count(t.whole(value, _NO_WHOLE_NUMBER)) for value in given]
    count, sides, bonus, highest, lowest = (cast(Whole, as_python_types(whole, whole)) for whole in wholes)
    others = constant(t.call(tuple, others))
    t.run(check_limits, count, sides, bonus, highest, lowest, others)
    made = _instance(count, sides, bonus, highest, lowest, others)
    return _interned(Dice(**made.fields)) if all(map(is_static, made.inner())) else made  # type: ignore[arg-type]


def _made_of_one(t: Tracer, value: Value) -> Value:
    if isinstance(value, str):
        return _parsed(t, value)
    return value if is_a(value, Dice) else _made(t, 0, 0, value)


PRIMITIVES: dict[Value, Primitive] = {Dice: Primitive(_made), Game.roll: Primitive(_roll)}
