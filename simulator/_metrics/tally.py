"""Tallies: whole numbers that merge by addition, so that memory stays flat and the order of chunks changes no digit."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from typing import NamedTuple, Self

import numpy as np

from simulator._machine import calls, layout, native

Key = tuple[str, int | None]  # A name, and a seat or round. Our own names start with a dot, as no event's can.
FINISHED, TURNS, ROUNDS, WINNERS = FIRST_KEYS = [
    (name, None) for name in (".finished", ".turns", ".rounds", ".winners")
]
PLAYERS, WINS = "players", "wins"  # Counted for a group: its players, and their wins of WHOLE_WIN each.
Counts = Counter[tuple[Key, int | str]]

MOST_ROWS = 1 << 16  # Between two readings of the native sums.
_STRIPE = 16  # Rows added up side by side.
_EXACT_BELOW = 1 << 23  # MOST_ROWS squares of numbers below this fit 63 bits.


class Summer(ABC):
    """A reducer that adds many blocks to an array, and makes counts of it only then."""

    @abstractmethod
    def zeros(self) -> np.ndarray: ...

    @abstractmethod
    def add(self, rows: np.ndarray, layout: "RowLayout", sums: np.ndarray) -> Counts | None:
        """Returns what does not fit the array."""

    @abstractmethod
    def counts(self, sums: np.ndarray) -> Counts: ...


class PairedReducer(ABC):
    """A reducer that also counts what ties the same games under two designs together."""

    @abstractmethod
    def __call__(self, rows: np.ndarray, layout: "RowLayout") -> Counts: ...

    @abstractmethod
    def of_pair(self, base: "RowBlock", changed: "RowBlock") -> Counts:
        """Both have the same games, which are finished under both designs."""


# It travels to a cluster, so it holds none of the game's classes.
Reducer = Summer | Callable[[np.ndarray, "RowLayout"], Counts]


@dataclass(frozen=True)
class RowLayout:
    """What a design's rows hold, and how to reduce them."""

    keys: tuple[Key, ...]
    players: int
    max_turns: int
    reducers: tuple[Reducer, ...]


class RowBlock(NamedTuple):
    rows: np.ndarray  # One a game.
    layout: RowLayout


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
    sums: Counter[Key] = field(default_factory=Counter)
    squares: Counter[Key] = field(default_factory=Counter)
    lengths: Counter[int] = field(default_factory=Counter)  # Finished games by their turns.
    winners: Counter[int] = field(default_factory=Counter)  # One bit a seat.
    counts: Counts = field(default_factory=Counter)  # What the measures' own reducers return.

    @property
    def finished(self) -> int:
        return self.sums[FINISHED]


@dataclass
class PairTally(_Additive):
    """What ties the same games under a base design and a changed one together."""

    products: Counter[Key] = field(default_factory=Counter)
    base_sums: Counter[Key] = field(default_factory=Counter)  # Over the games finished under the changed design.
    changed_sums: Counter[Key] = field(default_factory=Counter)  # And the reverse.
    winners: Counter[tuple[int, int]] = field(default_factory=Counter)  # Where both finished.
    counts: Counts = field(default_factory=Counter)  # What paired reducers return.


def histogram(counts: np.ndarray) -> Counter[int]:
    values = np.flatnonzero(counts)
    return Counter(dict(zip(values.tolist(), counts[values].tolist(), strict=True)))


def chances_counted(groups: Sequence[Key], sums: np.ndarray) -> Counts:
    counts: Counts = Counter()
    for group, both in zip(groups, sums.tolist(), strict=True):
        counts[group, WINS], counts[group, PLAYERS] = divmod(both, 1 << layout.PLAYER_BITS)
    return counts


def _by(keys: Sequence[Key], sums: np.ndarray) -> Counter[Key]:
    return Counter(dict(zip(keys, sums.tolist(), strict=True)))


class Tallier:
    """Adds up blocks of rows in arrays. Making a Tally of each would take longer than playing its games."""

    def __init__(self, row: RowLayout) -> None:
        self._row, self._total = row, Tally()
        self._lengths, self._winners = np.zeros(row.max_turns + 1, np.int64), np.zeros(1 << row.players, np.int64)
        self._start()

    def _start(self) -> None:
        row = self._row
        self._games, self._sums = 0, np.zeros((2, len(row.keys)), np.int64)
        self._summed = [(reducer, reducer.zeros()) for reducer in row.reducers if isinstance(reducer, Summer)]

    def add(self, rows: np.ndarray) -> None:
        if self._games + len(rows) > MOST_ROWS:
            self._carry_over()
        (games, width), row = rows.shape, self._row
        sums, stripes = np.zeros((2, width), np.int64), np.zeros((2, _STRIPE, width), np.int64)
        call = calls.AddUp(rows, games, width, sums, self._lengths, self._winners, _STRIPE, stripes)
        if native.drive(call) >= _EXACT_BELOW:
            self._total.squares.update(_by(row.keys, (rows.astype(object) ** 2).sum(axis=0)))
            sums[1] = 0
        self._games += games
        self._sums += sums
        for summer, summed in self._summed:
            self._total.counts.update(summer.add(rows, row, summed))
        for reducer in row.reducers:
            if not isinstance(reducer, Summer):
                self._total.counts.update(reducer(rows, row))

    def _carry_over(self) -> None:
        """The sums that more games might overflow."""
        keys, (sums, squares) = self._row.keys, self._sums
        self._lengths[0] -= self._games - sums[layout.FINISHED]
        self._total.merge(Tally(self._games, _by(keys, sums), _by(keys, squares)))
        for summer, summed in self._summed:
            self._total.counts.update(summer.counts(summed))
        self._start()

    def total(self) -> Tally:
        self._carry_over()
        self._total.lengths, self._total.winners = histogram(self._lengths), histogram(self._winners)
        return self._total


def pair_tally(base: np.ndarray, base_row: RowLayout, changed: np.ndarray, changed_row: RowLayout) -> PairTally:
    both, counts = (base[:, layout.FINISHED] & changed[:, layout.FINISHED]).astype(bool), Counts()
    for reducer in base_row.reducers:
        if isinstance(reducer, PairedReducer) and reducer in changed_row.reducers and both.any():
            counts.update(reducer.of_pair(RowBlock(base[both], base_row), RowBlock(changed[both], changed_row)))
    keys = [key for key in base_row.keys if key in changed_row.keys]
    if base_row.keys != changed_row.keys:
        base, changed = (
            np.ascontiguousarray(rows[:, [row.keys.index(key) for key in keys]])
            for rows, row in ((base, base_row), (changed, changed_row))
        )
    sums: np.ndarray = np.zeros((3, len(keys)), np.int64)
    if native.drive(calls.AddUpPairs(base, changed, len(base), len(keys), sums)) >= _EXACT_BELOW:
        sums = np.array([(base.astype(object) * changed).sum(axis=0), sums[1], sums[2]])
    shift = changed_row.players
    joint = (base[:, layout.WINNERS] << shift | changed[:, layout.WINNERS])[both]
    winners = Counter({divmod(pair, 1 << shift): games for pair, games in histogram(np.bincount(joint)).items()})
    return PairTally(_by(keys, sums[0]), _by(keys, sums[1]), _by(keys, sums[2]), winners, counts)
