"""A menu gives each option of a choice an entry, under which it is counted, banned or forced.

`entry_of` is compiled along with the game, so it keeps to what the compiler takes.
"""

import math
from collections.abc import Sequence
from enum import Enum
from itertools import pairwise
from typing import Any, NamedTuple

from simulator._model.fingerprint import is_authors_class
from simulator._model.game import Player, snake_case
from simulator._model.labels import Identity, contents, has_own_text, told
from simulator._model.rows import Row, Rows
from simulator._model.state import Record

OTHER = "anything else"
_MOST_PLAIN, _MOST_NAMED, _MOST_RANGES = 24, 300, 10
_ONESELF = "oneself"
_PASSES = ("none", "pass", "skip", "nothing")


class Entry(NamedTuple):
    choice: str
    name: str
    first: int  # The number of its choice's first entry.
    table: str = ""  # If it is a row.
    is_declared: bool = False  # A row or an enum's member, which is worth a line even if it is never offered.

    @property
    def is_a_pass(self) -> bool:
        return not self.table and self.name.lower() in _PASSES

    @property
    def is_named(self) -> bool:
        """Like a card or an action, and unlike a number, a seat or a yes."""
        return self.is_declared or (self.name.isidentifier() and self.name not in ("True", "False", "None", _ONESELF))


def is_compound(option: object) -> bool:
    return isinstance(option, (tuple, list)) and not isinstance(option, Row)


def _is_plain_number(option: object) -> bool:
    return isinstance(option, (int, float)) and not isinstance(option, (bool, Enum))


def _has_a_place(option: Any) -> bool:
    return any(map(_has_a_place, option)) if is_compound(option) else isinstance(option, Row | Record)


def _can_change(option: object) -> bool:
    """Whether it is an object whose fields may change in play, and so cannot tell it from others."""
    if isinstance(option, Record):
        return "_part_" not in vars(option)
    return isinstance(contents(option), Identity) and is_authors_class(type(option))


def name_of(option: Any) -> str:
    if is_compound(option):
        return f"({', '.join(map(name_of, option))})"
    name = getattr(option, "name", None)
    return name if isinstance(name, str) else str(option) if has_own_text(option) else told(option)


def _distinct(options: Sequence[Any]) -> list[Any]:
    return list({(type(option), repr(option)): option for option in options}.values())


def _steps(numbers: Sequence[float]) -> list[float]:
    """Round numbers that cut their span into a few ranges."""
    low, high = min(numbers), max(numbers)
    power = 10 ** math.floor(math.log10((high - low) / _MOST_RANGES))
    step = next(size * power for size in (1, 2, 5, 10) if (high - low) / (size * power) <= _MOST_RANGES)
    return [round(at * step, 12) for at in range(math.floor(low / step) + 1, math.ceil(high / step))]


def _range_names(steps: Sequence[float], are_whole: bool) -> list[str]:
    def upper(step: float) -> str:
        return f"{step - 1:.12g}" if are_whole else f"under {step:.12g}"

    inner = (f"{low:.12g} to {upper(high)}" for low, high in pairwise(steps))
    return [f"under {steps[0]:.12g}", *inner, f"{steps[-1]:.12g} or more"]


class Menu:
    """Of the options that have been `seen`. Many numbers share ranges, and many tuples are told by their parts."""

    def __init__(self, choice: str, seen: Sequence[Any], tables: dict[str, Rows], seats: int, first: int) -> None:
        self.choice, self.first, self.seats = choice, first, seats
        self.entries: list[Entry] = []
        compounds = _distinct([option for option in seen if is_compound(option)])
        self.by_parts = len(compounds) > _MOST_PLAIN or any(map(_has_a_place, compounds))
        if self.by_parts:
            seen = [part for option in seen for part in (option if is_compound(option) else [option])]
        self.tables = tuple(
            (rows.form.row_class, self._add([row._name_ for row in rows], name, True))
            for name, rows in tables.items()
            if any(isinstance(option, rows.form.row_class) for option in seen)
        )
        has_players = any(isinstance(option, Player) for option in seen)
        others = [f"the player {steps} seats on" for steps in range(2, seats)]
        self.oneself = self._add([_ONESELF, "the next player", *others][:seats]) if has_players else -1
        self.records = self._records(seen)
        self.objects = self._objects([option for option in seen if _can_change(option)])
        seen = [option for option in seen if not _can_change(option)]
        rest = _distinct([option for option in seen if not _has_a_place(option)])
        numbers = sorted(set(filter(_is_plain_number, rest)))
        self.steps = tuple(_steps(numbers)) if len(numbers) > _MOST_PLAIN else ()
        are_whole = all(isinstance(number, int) for number in numbers)
        self.lowest = self._add(_range_names(self.steps, are_whole)) if self.steps else -1
        by_name = self._rows_by_name([option for option in rest if isinstance(option, str)], tables)
        rest = [option for option in rest if not (isinstance(option, str) and option in dict(by_name))]
        self.constants = (*by_name, *self._constants([] if self.steps else numbers, rest))
        self.other = self._add([OTHER])

    def _add(self, names: Sequence[str], table: str = "", is_declared: bool = False) -> int:
        """Returns the first one's number."""
        first, taken = self.first + len(self.entries), {entry.name for entry in self.entries}
        for name in names:
            while name in taken:
                name += f" ({table})" if table else "'"
            taken.add(name)
            self.entries.append(Entry(self.choice, name, self.first, table, is_declared))
        return first

    def _records(self, seen: Sequence[Any]) -> tuple[tuple[type, int, int], ...]:
        counts: dict[type, int] = {}
        for option in seen:
            if isinstance(option, Record) and not isinstance(option, Player) and "_index_" in vars(option):
                counts[type(option)] = max(counts.get(type(option), 0), option.index + 1)
        names = {cls: snake_case(cls.__name__).strip("_").replace("_", " ") for cls in counts}
        return tuple(
            (cls, self._add([f"{names[cls]} {at + 1}" for at in range(count)]), count) for cls, count in counts.items()
        )

    def _objects(self, seen: Sequence[object]) -> tuple[tuple[type, tuple[tuple[str | None, int], ...]], ...]:
        """By class, and within that by the field `name`, if they have one."""
        names: dict[type, dict[str | None, None]] = {}
        for option in seen:
            name = getattr(option, "name", None)
            names.setdefault(type(option), {})[name if isinstance(name, str) else None] = None
        return tuple(
            (cls, tuple((name, self._add([name or cls.__name__])) for name in list(known)[:_MOST_NAMED]))
            for cls, known in names.items()
        )

    def _rows_by_name(self, words: Sequence[str], tables: dict[str, Rows]) -> list[tuple[Any, int]]:
        """Some games offer a card's name rather than the card."""
        for table, rows in tables.items():
            names = [row._name_ for row in rows]
            if 2 * sum(word in names for word in words) > len(words):
                return [(name, entry) for entry, name in enumerate(names, self._add(names, table, True))]
        return []

    def _constants(self, numbers: Sequence[float], seen: Sequence[Any]) -> tuple[tuple[Any, int], ...]:
        enums = dict.fromkeys(type(option) for option in seen if isinstance(option, Enum))
        named = [option for option in seen if not (_is_plain_number(option) or isinstance(option, Enum))]
        found: list[tuple[Any, int]] = []
        for option in [*(member for cls in enums for member in cls), *numbers, *named][:_MOST_NAMED]:
            if all(option != known for known, _ in found):
                found.append((option, self._add([name_of(option)], is_declared=isinstance(option, Enum))))
        return tuple(found)

    def entry_of(self, option: Any, chooser: int) -> int:
        if isinstance(option, Row):
            for cls, first in self.tables:
                if isinstance(option, cls):
                    return first + option._index_
            return self.other
        for cls, entries in self.objects:
            if type(option) is cls:
                found = self.other
                for name, entry in entries:
                    found = entry if name is None or getattr(option, "name", None) == name else found
                return found
        if isinstance(option, Player):
            return self.other if self.oneself < 0 else self.oneself + (option.index - chooser) % self.seats
        if isinstance(option, Record):
            for cls, first, count in self.records:
                if type(option) is cls and option.index < count:
                    return first + option.index
            return self.other
        if self.steps and _is_plain_number(option):
            return self.lowest + sum([option >= step for step in self.steps])
        found = self.other
        for known, entry in self.constants:
            found = entry if option == known else found
        return found

    def entries_of(self, game: Any, option: Any, player: Any) -> list[int]:
        if self.by_parts and is_compound(option):
            return [game._entry_(self, part, player.index) for part in option]
        return [game._entry_(self, option, player.index)]
