"""Large steps for a sheet: on the rows that miss most, or on a whole column. They need no slope to go by."""

import math
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from simulator._commands.tune.forecast import Key
from simulator._commands.tune.parameters import Parameter, Setting, by_column

RowName = tuple[str, str]  # A table, and a row's name.
Misses = Mapping[tuple[Key, str], float]  # By figure and side: how far it lies outside its bound.
_MOST_ROWS, _NEAR_THE_WORST, _HELPS = 4, 0.3, 0.7
_MOST_OUTLIERS, _UNUSUAL = 3, 0.15  # At each end of a column; and how far from its middle, as a part of the range.


def moved(setting: Setting, places: Mapping[int, int]) -> Setting:
    return tuple(places.get(at, place) for at, place in enumerate(setting))


def _total(misses: Misses) -> float:
    return sum(misses.values())


def _falls_short(misses: Misses, at_first: Misses) -> bool:
    """Whether the worst of what missed at first still does, rather than nothing or something else."""
    return max(at_first, key=at_first.__getitem__) in misses


@dataclass
class _Bracket:
    """Of one cell: a place at which its row still falls short, and one at which it does not."""

    at: int
    short: int
    far: int
    misses: dict[int, float]  # By place.

    @property
    def is_open(self) -> bool:
        return abs(self.far - self.short) > 1

    @property
    def middle(self) -> int:
        return (self.short + self.far) // 2

    @property
    def best(self) -> int:
        return min((self.far, self.short), key=self.misses.__getitem__)


def worst_rows(misses: Mapping[RowName, Misses]) -> list[RowName]:
    """A small miss beside a large one often just follows from it."""
    totals = {row: _total(of_row) for row, of_row in misses.items() if of_row}
    ranked = sorted(totals, key=lambda row: -totals[row])[:_MOST_ROWS]
    return [row for row in ranked if totals[row] >= _NEAR_THE_WORST * min(totals[ranked[0]], 1)]


def mend_rows(
    parameters: Sequence[Parameter],
    here: Setting,
    misses: Mapping[RowName, Misses],
    measure: Callable[[Setting, bool], Mapping[RowName, Misses] | None],
) -> Setting:
    """Tries each row's cells at both ends of their range, and then halves the way for the cell that helps.

    All these rows move at once. `measure` is told whether it need be exact, and gives None for rules that make no game.
    """
    found: dict[RowName, list[tuple[tuple[float, float], _Bracket]]] = {row: [] for row in misses}
    for column, way in product(by_column(parameters), (1, -1)):
        ends = {at: len(parameters[at].values) - 1 if way > 0 else 0 for at in column}
        ends = {at: end for at, end in ends.items() if _row_of(parameters[at]) in misses and end != here[at]}
        usual = statistics.median(parameters[at].levels[here[at]] for at in column)
        for at, there in _at_the_ends(parameters, here, ends, measure).items():
            row, end = _row_of(parameters[at]), there[0]
            is_short, left = _falls_short(there[1], misses[row]), _total(there[1])
            bracket = _Bracket(at, end if is_short else here[at], end, {here[at]: _total(misses[row]), end: left})
            if not is_short or left < _HELPS * _total(misses[row]):
                # A wrong number is likely to be the one that stands out in its column.
                found[row].append(((is_short * left, way * (parameters[at].levels[here[at]] - usual)), bracket))
    brackets = {row: min(of_row, key=lambda each: each[0])[1] for row, of_row in found.items() if of_row}
    while any(bracket.is_open for bracket in brackets.values()):
        places = {each.at: each.middle if each.is_open else each.best for each in brackets.values()}
        measured = measure(moved(here, places), True)
        for row, bracket in ((row, each) for row, each in brackets.items() if each.is_open):
            place = places[bracket.at]
            bracket.misses[place] = math.inf if measured is None else _total(measured[row])
            if measured is not None and _falls_short(measured[row], misses[row]):
                bracket.short = place
            else:
                bracket.far = place
    return moved(here, {bracket.at: bracket.best for bracket in brackets.values()})


def _at_the_ends(
    parameters: Sequence[Parameter],
    here: Setting,
    ends: Mapping[int, int],
    measure: Callable[[Setting, bool], Mapping[RowName, Misses] | None],
) -> dict[int, tuple[int, Misses]]:
    """By cell: the place, and its row's misses there. Where the ends make no game, it goes half as far."""
    for places in (ends, {at: (end + here[at]) // 2 for at, end in ends.items()}) if ends else ():
        if (measured := measure(moved(here, places), False)) is not None:
            return {at: (place, measured[_row_of(parameters[at])]) for at, place in places.items()}
    return {}


def _row_of(parameter: Parameter) -> RowName:
    return parameter.table, parameter.row


class Columns:
    """For figures of the whole game, which say nothing of the row that is at fault."""

    def __init__(
        self,
        parameters: Sequence[Parameter],
        here: Setting,
        misses: Misses,
        measure: Callable[[Setting], Misses | None],
    ) -> None:
        self._parameters, self._here, self._measure = parameters, here, measure
        self._tried: dict[Setting, Misses] = {here: misses}
        # For each column and way: its cells, of which those come first that are furthest from that end.
        self._ways = [
            (sorted(column, key=lambda at: way * parameters[at].levels[here[at]]), way)
            for column, way in product(by_column(parameters), (1, -1))
            if column[_MOST_OUTLIERS:]
        ]

    def _is_enough(self, places: Sequence[tuple[int, int]]) -> bool:
        setting = moved(self._here, dict(places))
        if setting not in self._tried and (measured := self._measure(setting)) is not None:
            self._tried[setting] = measured
        return setting in self._tried and not _falls_short(self._tried[setting], self._tried[self._here])

    def _best(self) -> Setting:
        def rank(setting: Setting) -> tuple[float, int]:
            return _total(self._tried[setting]), sum(new != old for new, old in zip(setting, self._here, strict=True))

        return min(self._tried, key=rank)

    def without_an_outlier(self) -> Setting:
        """Tries each of a column's most unusual cells at the usual value."""
        for cells, _ in self._ways:
            levels = [self._parameters[at].levels for at in cells]
            usual = statistics.median(each[self._here[at]] for at, each in zip(cells, levels, strict=True))
            for at, each in zip(cells[:_MOST_OUTLIERS], levels, strict=False):
                if abs(each[self._here[at]] - usual) > _UNUSUAL:
                    self._is_enough([(at, int(abs(each - usual).argmin()))])
        return self._best()

    def moved_to_an_end(self) -> Setting:
        """As few cells of one column as will do. In a large sheet, no single one may move a figure enough to show."""
        for cells, way in self._ways:
            places = [(at, len(self._parameters[at].values) - 1 if way > 0 else 0) for at in cells]
            few, many = 0, len(places) if self._is_enough(places) else 0
            while many - few > 1:
                middle = (few + many) // 2
                few, many = (few, middle) if self._is_enough(places[:middle]) else (middle, many)
        return self._best()
