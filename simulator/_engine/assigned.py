"""Lists and dicts that the rules have assigned to the state of a match.

The state holds the very object, as Python would. Such an object checks nothing, so it is checked after each line
instead. When the turn is over no other name for it is left, and one that checks itself takes its place.
"""

import copy
import operator
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

from simulator._errors import FairdiceError, Line, authors_line, place
from simulator._model.design import Design
from simulator._model.fingerprint import containers
from simulator._model.schema import ITEM, Part, Path
from simulator._model.state import Keyed, Record, other_order_message

_FEW = 16
Given = list[object] | dict[object, object]


class State(Protocol):
    def reached(self, path: Path) -> Iterator[Any]: ...

    def checked(self, part: Part, new: object, kept: list[object] | None = None) -> list[object]: ...

    def holding(self, part: Part, items: list[object]) -> Given: ...

    def allow_change(self) -> None: ...


class Misplaced(FairdiceError):
    """Its message has its place already."""


@dataclass
class _Assigned:
    given: Given
    part: Part
    line: Line
    as_assigned: list[object]
    as_checked: list[object]
    is_copied: bool = False


class _Place(NamedTuple):
    part: Part
    holder: Any
    key: object

    @property
    def held(self) -> Given:
        held: Given = self.holder[self.key]
        return held


class AssignedLists:
    def __init__(self, state: State, design: Design) -> None:
        self._state, self._design = state, design
        self._assigned: dict[int, _Assigned] = {}
        self._most = _FEW
        self._parts: dict[Path, Part] = {}  # Where they may lie.
        self._originals: dict[int, tuple[Given, Given]] = {}
        self._for_constants: dict[int, Given] = {}

    def taken(self, part: Part, given: Given, items: list[object], lender: Part | None) -> Given:
        """What the state is to hold, for something with these checked items. `lender` is where it lies already."""
        of_code, of_rules = _constants(self._design, len(vars(self._design.rules)))
        if id(given) in of_rules:  # Python would make a property's list anew.
            return self._state.holding(part, items)
        if isinstance(part.field, Keyed) and list(given) != list(part.field._declared):
            self._note(part, given, lender).is_copied = True
            return self._state.holding(part, items)
        if id(given) in of_code:  # All games share it.
            if id(given) in self._for_constants:
                items = _items(self._for_constants[id(given)])
            given = self._for_constants.setdefault(id(given), copy.copy(given))
        self._originals.setdefault(id(given), (given, copy.copy(given)))
        _refill(given, items)
        self._note(part, given, lender)
        return given

    def _note(self, part: Part, given: Given, lender: Part | None) -> _Assigned:
        self._parts |= {own.path: own for own in (part, lender) if own}
        self._assigned[id(given)] = _Assigned(given, part, authors_line(), _items(given), _items(given))
        return self._assigned[id(given)]

    def check(self, line: Line | None) -> None:
        """After a line has run."""
        if len(self._assigned) > self._most:  # Or a turn with many assignments would check ever more lists.
            held = {id(own.held) for own in self._places()}
            self._assigned = {key: own for key, own in self._assigned.items() if key in held}
            self._most = _FEW + 2 * len(self._assigned)
        for own in [own for own in self._assigned.values() if _differs(own.given, own.as_checked)]:
            try:
                self._check(own)
            except (FairdiceError, TypeError) as error:
                raise Misplaced(f"{place(*(line or own.line))}: {error}") from None

    def _check(self, own: _Assigned) -> None:
        if own.is_copied:
            raise FairdiceError(other_order_message(own.part.name))
        for part in {found.part for found in self._places() if found.held is own.given}:
            self._state.allow_change()
            _refill(own.given, self._state.checked(part, own.given, own.as_checked))
        own.as_checked = _items(own.given)

    def _places(self) -> Iterator[_Place]:
        """Inner lists come first."""
        for path in sorted(self._parts, key=len, reverse=True):
            for holder in self._state.reached(path[:-1]):
                keys = (
                    [path[-1]] if path[-1] != ITEM else list(holder) if isinstance(holder, dict) else range(len(holder))
                )
                own = vars(holder) if isinstance(holder, Record) else holder
                yield from (_Place(self._parts[path], own, key) for key in keys)

    def settle(self) -> None:
        """After a turn. One list may stay in two places for as long as it is not changed."""
        if not self._assigned:
            return
        self.check(None)
        places = [own for own in self._places() if id(own.held) in self._assigned]
        counts, twice = Counter(id(own.held) for own in places), dict[int, _Assigned]()
        for key, own in self._assigned.items():
            if counts[key] > 1 and _differs(own.given, own.as_assigned):
                raise Misplaced(_one_list_message(own, [found.part for found in places if found.held is own.given]))
        for found, own in [(found, self._assigned[id(found.held)]) for found in places]:
            if counts[id(own.given)] == 1:
                _put(found, self._state.holding(found.part, _items(own.given)))
                continue
            if id(own.given) not in twice:
                kept = copy.copy(own.given)
                twice[id(own.given)] = _Assigned(kept, own.part, own.line, _items(kept), _items(kept))
            _put(found, twice[id(own.given)].given)
        for given, original in self._originals.values():  # One that a cache has kept must stay as it was.
            _restore(given, original)
        self._assigned, self._originals, self._for_constants = {id(own.given): own for own in twice.values()}, {}, {}
        if not twice:
            self._parts = {}


def _one_list_message(own: _Assigned, parts: list[Part]) -> str:
    names, kind = sorted({part.name for part in parts}), "dict" if isinstance(own.given, dict) else "list"
    where = f"'{names[0]}' and '{names[1]}'" if names[1:] else f"'{names[0]}' more than once"
    return (
        f"{place(*own.line)}: After this, one {kind} is in {where}. It is then changed, which would change both. "
        f"Assign a copy: {kind}(...)."
    )


@lru_cache(maxsize=4)
def _constants(design: Design, rule_values: int) -> tuple[dict[int, object], dict[int, object]]:
    """Of the code, and of the rules. Those have more values once a property has been read."""
    return containers(design.game, design.prepared), containers(dict(vars(design.rules)))


def _items(given: Given) -> list[object]:
    return list(given.values() if isinstance(given, dict) else given)


def _differs(given: Given, items: list[object]) -> bool:
    return len(given) != len(items) or any(
        map(operator.is_not, given.values() if isinstance(given, dict) else given, items)
    )


def _refill(given: Given, items: list[object]) -> None:
    if isinstance(given, dict):
        dict.update(given, zip(list(given), items, strict=True))
    else:
        given[:] = items


def _restore(given: Given, original: Given) -> None:
    if isinstance(given, dict):
        dict.update(given, zip(original, _items(original), strict=True))
    else:
        given[:] = original


def _put(found: _Place, held: Given) -> None:
    """Past the checks of the list around it."""
    kind = dict if isinstance(found.holder, dict) else list
    kind.__setitem__(found.holder, found.key, held)  # type: ignore[call-overload]
