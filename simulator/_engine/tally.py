"""Tallies: whole numbers that merge by addition, so that memory stays flat and the order of chunks changes no digit."""

from collections import Counter
from dataclasses import dataclass, field, fields
from typing import Any, Self

import numpy as np

from simulator._engine import layout, machine
from simulator._model import referee
from simulator._model.design import Design

Column = tuple[str, int | None]
MOST_ROWS = 1 << 16  # In one block.
_STRIPE = 16  # Rows added up side by side.
_EXACT_BELOW = 1 << 23  # So many squares of numbers below this fit 63 bits.


@dataclass(frozen=True)
class Sheet:
    """What a design's rows hold."""

    columns: tuple[Column, ...]
    players: int
    max_turns: int
    met_events: tuple[str, ...]  # Those that a mechanic is met by.

    @classmethod
    def of(cls, design: Design, detail: bool) -> Self:
        met = dict.fromkeys(mechanic.event for mechanic in design.game.mechanics.values() if mechanic.event and detail)
        return cls(
            tuple(referee.columns(design.game, design.players, detail)), design.players, design.max_turns, tuple(met)
        )


class _Additive:
    def merge(self, other: Self) -> Self:
        for part in fields(self):  # type: ignore[arg-type]
            mine, theirs = getattr(self, part.name), getattr(other, part.name)
            if isinstance(mine, Counter):
                mine.update(theirs)
            else:
                setattr(self, part.name, mine + theirs)
        return self


@dataclass
class Tally(_Additive):
    games: int = 0
    sums: Counter[Column] = field(default_factory=Counter)
    squares: Counter[Column] = field(default_factory=Counter)
    lengths: Counter[int] = field(default_factory=Counter)  # Of the finished games.
    winners: Counter[int] = field(default_factory=Counter)  # One bit a seat.
    peaks: Counter[tuple[str, int]] = field(default_factory=Counter)
    hopefuls: Counter[Column] = field(
        default_factory=Counter
    )  # Players who led at (".leader", round), or met (event, times).
    hopes: Counter[Column] = field(default_factory=Counter)  # Their wins, out of WHOLE_WIN each.

    @property
    def finished(self) -> int:
        return self.sums[".finished", None]


@dataclass
class PairTally(_Additive):
    """Of the same games under a base design and a changed one."""

    products: Counter[Column] = field(default_factory=Counter)
    base_sums: Counter[Column] = field(
        default_factory=Counter
    )  # Over the games that finished under the changed design.
    changed_sums: Counter[Column] = field(default_factory=Counter)  # And the reverse.
    winners: Counter[tuple[int, int]] = field(default_factory=Counter)  # Where both finished.


def _counted(counts: np.ndarray) -> Counter[int]:
    values = np.flatnonzero(counts)
    return Counter(dict(zip(values.tolist(), counts[values].tolist(), strict=True)))


def _by(columns: Any, sums: np.ndarray) -> Counter[Column]:
    return Counter(dict(zip(columns, sums.tolist(), strict=True)))


def tally(rows: np.ndarray, sheet: Sheet) -> Tally:
    count, width = rows.shape
    sums: np.ndarray = np.zeros((2, width), np.int64)
    lengths, winners = np.zeros(sheet.max_turns + 1, np.int64), np.zeros(1 << sheet.players, np.int64)
    stripes = np.zeros((2, _STRIPE, width), np.int64)
    if machine.drive("add_up", rows, count, width, sums, lengths, winners, _STRIPE, stripes) >= _EXACT_BELOW:
        sums = np.array([sums[0], (rows.astype(object) ** 2).sum(axis=0)])
    lengths[0] -= count - sums[0, layout.FINISHED]
    result = Tally(
        count, _by(sheet.columns, sums[0]), _by(sheet.columns, sums[1]), _counted(lengths), _counted(winners)
    )
    if (".comeback", None) in sheet.columns:
        _add_detail(result, rows, sheet)
    return result


def _add_detail(result: Tally, rows: np.ndarray, sheet: Sheet) -> None:
    for at, (name, _) in enumerate(sheet.columns):
        if name.startswith(".peak."):
            result.peaks.update({(name, peak): games for peak, games in _counted(np.bincount(rows[:, at])).items()})
    leaders = [column for column in sheet.columns if column[0] == ".leader"]
    groups = leaders + [(event, times) for event in sheet.met_events for times in range(layout.VISIT_GROUPS)]
    events = np.array([sheet.columns.index((event, 1)) for event in sheet.met_events], np.int64)
    sums = np.zeros((len(groups), 2), np.int64)
    first = sheet.columns.index(leaders[0])
    machine.drive("add_up_chances", rows, *rows.shape, sheet.players, first, len(leaders), events, len(events), sums)
    result.hopefuls, result.hopes = _by(groups, sums[:, 0]), _by(groups, sums[:, 1])


def pair_tally(base: np.ndarray, base_sheet: Sheet, changed: np.ndarray, changed_sheet: Sheet) -> PairTally:
    columns = [column for column in base_sheet.columns if column in changed_sheet.columns]
    if base_sheet.columns != changed_sheet.columns:
        base, changed = (
            np.ascontiguousarray(rows[:, [sheet.columns.index(column) for column in columns]])
            for rows, sheet in ((base, base_sheet), (changed, changed_sheet))
        )
    sums: np.ndarray = np.zeros((3, len(columns)), np.int64)
    if machine.drive("add_up_pairs", base, changed, *base.shape, sums) >= _EXACT_BELOW:
        sums = np.array([(base.astype(object) * changed).sum(axis=0), sums[1], sums[2]])
    both = (base[:, layout.FINISHED] & changed[:, layout.FINISHED]).astype(bool)
    shift = changed_sheet.players
    joint = (base[:, layout.WINNERS] << shift | changed[:, layout.WINNERS])[both]
    winners = Counter({divmod(pair, 1 << shift): games for pair, games in _counted(np.bincount(joint)).items()})
    return PairTally(_by(columns, sums[0]), _by(columns, sums[1]), _by(columns, sums[2]), winners)
