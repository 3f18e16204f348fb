"""The numbers that a search may turn, where their grid is too large to list."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import cast

import numpy as np

from simulator._analysis.grid import Axes
from simulator._commands.tune.candidates import amount_in, size_of_change
from simulator._metrics.figures import Figure, group_by
from simulator._model.design import Plan, is_cell
from simulator._model.dice import Dice

Setting = tuple[int, ...]  # For each parameter, the place of its value.
_PRICE_OF_A_CHANGE, _PRICE_OF_ITS_SIZE, _NUDGE = 0.08, 0.1, 0.14


@dataclass(frozen=True)
class Parameter:
    name: str
    values: list[float | Dice]  # Rising, dice by their mean. The one in force is always among them.
    start: int
    column: str  # Cells of one column are expected to act alike, each on its own row.
    table: str = ""
    row: str = ""

    @cached_property
    def levels(self) -> np.ndarray:
        """Its values on a scale from 0 to 1, where a step from 1 to 2 counts for more than one from 8 to 9."""
        values = np.array([_mean(value) for value in self.values], float)
        bent = np.sign(values) * np.log1p(abs(values))
        return (bent - bent[0]) / (bent[-1] - bent[0] or 1)

    @cached_property
    def prices(self) -> np.ndarray:
        """What each value costs as a change."""
        sizes = np.array([size_of_change(self.values[self.start], value) for value in self.values])
        return _PRICE_OF_A_CHANGE * (sizes > 0) + _PRICE_OF_ITS_SIZE * np.log1p(sizes)

    def nudged(self, way: int) -> int:
        """A place a little above or below the start, if there is one."""
        places = range(self.start + 1, len(self.values)) if way > 0 else range(self.start)
        aim = self.levels[self.start] + way * _NUDGE
        return min(places, key=lambda place: abs(self.levels[place] - aim), default=self.start)

    def is_of(self, figure: Figure) -> bool:
        if figure.offer:
            return (figure.offer.table, figure.offer.option) == (self.table, self.row)
        return figure.who == self.row


def _mean(value: float | Dice) -> float:
    return value.mean if isinstance(value, Dice) else value


def are_numbers(plan: Plan, axes: Axes) -> bool:
    """Or dice."""
    return all(
        isinstance(value, int | float | Dice)
        for name, values in axes.items()
        for value in (*values, amount_in(plan, name))
    )


def parameters_of(plan: Plan, axes: Axes) -> list[Parameter]:
    parameters = []
    for name, given in axes.items():
        now = cast(float | Dice, amount_in(plan, name))
        values = sorted(dict.fromkeys([now, *cast(list[float | Dice], given)]), key=_mean)
        if len(values) > 1 and is_cell(plan.game.rules, name):
            (cell,) = plan.cells(name)
            row, field = cell.place
            whose = plan.options[cell.table][row]._name_
            column = f"{cell.table}.{field}.{plan.split_part(name)[1]}"
            parameters.append(Parameter(name, values, values.index(now), column, cell.table, whose))
        elif len(values) > 1:
            parameters.append(Parameter(name, values, values.index(now), name))
    return parameters


def by_column(parameters: Sequence[Parameter]) -> list[list[int]]:
    return list(group_by(range(len(parameters)), lambda at: parameters[at].column).values())


def by_row(parameters: Sequence[Parameter]) -> list[list[int]]:
    rows = [(parameter.table, parameter.row or parameter.name) for parameter in parameters]
    return list(group_by(range(len(parameters)), lambda at: rows[at]).values())


def probes(parameters: Sequence[Parameter], also_together: bool) -> list[Setting]:
    """For each column: its rows nudged up and down by turns, and the other way round; and perhaps all one way."""
    found, start = [], tuple(parameter.start for parameter in parameters)
    patterns = [(1, -1), (-1, 1), *([(1, 1), (-1, -1)] if also_together else [])]
    for column, pattern in product(by_column(parameters), patterns):
        nudged = {at: parameters[at].nudged(pattern[rank % 2]) for rank, at in enumerate(column)}
        found.append(tuple(nudged.get(at, place) for at, place in enumerate(start)))
    return [setting for setting in dict.fromkeys(found) if setting != start]


def price_of(parameters: Sequence[Parameter], setting: Setting) -> float:
    return float(sum(parameter.prices[place] for parameter, place in zip(parameters, setting, strict=True)))
