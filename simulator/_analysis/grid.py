"""The values of `--vary`, and their grid."""

import itertools
import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

from simulator._errors import FairdiceError, SenselessRules
from simulator._metrics.figures import Figure
from simulator._metrics.parties import ROLE_WIN_RATE
from simulator._model.catalogue import split_strategies
from simulator._model.cells import is_amount
from simulator._model.design import NobodyPlays, Plan, is_cell
from simulator._model.dice_notation import has_dice
from simulator._model.parsing import exact_number, spell
from simulator._sheets.names import Names

MOST_POINTS = 100_000
Axes = dict[str, list[object]]  # The values to try, by name.
Point = dict[str, object]


@dataclass(frozen=True)
class SkippedPoint:
    point: Point
    reason: str

    def __str__(self) -> str:
        return f"{', '.join(f'{name}={spell(value)}' for name, value in self.point.items())}. {self.reason}"


def _too_many(count: int) -> FairdiceError:
    told = f"{count:,}" if count < 10**12 else "trillions of"
    return FairdiceError(f"That makes {told} points, and the limit is {MOST_POINTS:,}. Vary less, or in larger steps.")


def _expanded(name: str, text: str) -> list[object]:
    """`5..12`, `10..50..10` or `a,b,c`."""
    values: list[object] = []
    for part in split_strategies(text) if name == "strategy" else text.split(","):
        if re.fullmatch(r"\s*\d+-\d+\s*", part):
            raise FairdiceError(f"A range has two dots: {name}={part.replace('-', '..')}.")
        if ".." not in part or "/" in part or "\\" in part:
            values.append(part.strip())
            continue
        if any(map(has_dice, part.split(".."))):
            raise FairdiceError(
                f"Dice make no range. List them, as in {name}=1d6,2d6,3d6, or vary a part, as in {name}.count=1..3."
            )
        ends = [exact_number(end) for end in part.split("..")]
        first, last, step = [*ends, Decimal(1)][:3]
        if len(ends) > 3 or first is None or last is None or not step or (last - first) * step < 0:
            raise FairdiceError(
                f"{name}={part} is not a range. Write it upward, as in 5..12, or 10..50..10 with a step."
            )
        if (count := int((last - first) / step) + 1) > MOST_POINTS:
            raise _too_many(count)
        values += [f"{first + at * step:f}" for at in range(count)]
    return values


def axes(plan: Plan, vary: object, may_be_huge: bool = False) -> Axes:
    """Each name's values, checked, and each once. Those merely out of range stay, to be reported at their points."""
    found = as_given(plan, vary, may_be_huge)
    return {name: _checked(plan, name, values, found.get("strategy", [None])) for name, values in found.items()}


def as_given(plan: Plan, vary: object, may_be_huge: bool = False) -> Axes:
    """A * for the row of a table stands for each of its rows."""
    if not vary or not isinstance(vary, Mapping):
        raise FairdiceError('Name what to vary, as in --vary goal=5..12, or vary={"goal": range(5, 13)} in Python.')
    found: Axes = {}
    for name, given in vary.items():
        if isinstance(given, range) and len(given) > MOST_POINTS:
            raise _too_many(len(given))
        if isinstance(given, str):
            values = _expanded(name, given)
        else:
            values = list(given) if isinstance(given, Iterable) else [given]
        if not values:
            raise FairdiceError(f"{name} has no values to try. Give some, as in {name}=1,2,3.")
        is_each_row = is_cell(plan.game.rules, name) and ".*." in name
        found |= dict.fromkeys(_each_row(plan, name) if is_each_row else [name], values)
    _refuse_dice_with_their_parts(plan, found)
    if (count := sum(map(len, found.values())) if may_be_huge else size(found)) > MOST_POINTS:
        raise _too_many(count)
    return found


def _each_row(plan: Plan, name: str) -> list[str]:
    """A cell that is blank or holds a word, such as X, stays as it is, unless all do."""
    cells, part = [cell.name for cell in plan.cells(name)], plan.split_part(name)[1]
    amounts = [cell for cell in cells if is_amount(plan.rule(cell))]
    return [f"{cell}.{part}" if part else cell for cell in amounts or cells]


def _refuse_dice_with_their_parts(plan: Plan, names: Collection[str]) -> None:
    def spelled_out(name: str) -> str:
        return plan.cells(name)[0].name if is_cell(plan.game.rules, name) else name

    parts = {spelled_out(whole): name for name in names for whole, part in [plan.split_part(name)] if part}
    for name in (name for name in names if parts and not plan.split_part(name)[1] and spelled_out(name) in parts):
        raise FairdiceError(
            f"{parts[spelled_out(name)]} is a part of {name}, so both cannot vary. "
            "List whole dice, or vary their count, sides and bonus."
        )


def size(axes: Axes) -> int:
    return math.prod(map(len, axes.values()))


def _checked(plan: Plan, name: str, values: list[object], line_ups: list[object]) -> list[object]:
    if plan.split_part(name)[1]:
        return _checked_parts(plan, name, values)
    unique: dict[object, object] = {}
    for value in values:
        if plan.is_parameter(name):
            plan = _playing(plan, name, value, line_ups)
        try:
            changed = plan.changed({name: value})
        except SenselessRules:
            unique[str(value)] = value
            continue
        unique.setdefault(
            changed.value_of(name), changed.options.get(name, changed.strategies if name == "strategy" else value)
        )
    return list(unique.values())


def _checked_parts(plan: Plan, name: str, values: list[object]) -> list[object]:
    """All stay numbers, also those that these dice cannot take, such as a count of 2 for 4d6kh3."""
    for value in values:
        with suppress(SenselessRules):
            plan.changed({name: value})
    numbers = [exact_number(value) or 0 for value in values]
    return list(dict.fromkeys(int(number) if number == int(number) else float(number) for number in numbers))


def _playing(plan: Plan, name: str, value: object, line_ups: list[object]) -> Plan:
    """A plan in which somebody has the parameter."""
    for line_up in filter(None, line_ups):
        with suppress(NobodyPlays):
            return plan.changed({"strategy": line_up, name: value})
    return plan


def points(axes: Axes) -> list[Point]:
    if size(axes) > MOST_POINTS:
        raise _too_many(size(axes))
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def at_point(plan: Plan, point: Mapping[str, object]) -> Plan:
    """In a sweep over strategies, a parameter applies to those that have it."""
    plan = plan.changed({name: value for name, value in point.items() if not plan.is_parameter(name)})
    for name in point:
        if plan.is_parameter(name):
            with suppress(NobodyPlays):
                plan = plan.changed({name: point[name]})
    return plan


def with_owner(plan: Plan, names: Iterable[str], strategy_given: bool) -> Plan:
    """Varying a strategy's parameter without naming a strategy means that all play that one."""
    owners = list(dict.fromkeys(name.rpartition(".")[0] for name in names if plan.is_parameter(name)))
    if len(owners) == 1 and not strategy_given and "strategy" not in names:
        return plan.changed({"strategy": owners[0]})
    return plan


def sensible(plan: Plan, name: str, values: Iterable[object]) -> list[Plan]:
    """The plan with each of the values that is in range."""
    plans = []
    for value in values:
        with suppress(SenselessRules):
            plans.append(at_point(plan, {name: value}))
    return plans


def varied_role(names: Sequence[str], figures: Sequence[Figure]) -> str | None:
    """The first role that has one of its cells varied, as in roles.knight.health."""
    roles = Names([*dict.fromkeys(figure.who for figure in figures if figure.metric == ROLE_WIN_RATE and figure.who)])
    cells = (name.partition(".")[2] for name in names if name.count(".") > 1)
    places = (roles.meant(cell.rsplit(".", dots)[0]) for cell in cells for dots in (1, 2))  # 2 for a part of dice.
    return next((roles.names[place] for place in places if place is not None), None)
