"""Lists and dicts that the rules assign to the state, when a game is played as plain Python.

The state holds the same object, as Python would. A plain list does not check its changes, so it is checked after each
line. At the end of the turn no other name refers to it, and it is replaced by a list that checks itself.
"""

import copy
import operator
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

from simulator._errors import FairdiceError, Line, PlacedError, authors_line, place
from simulator._model.design import Design
from simulator._model.fingerprint import containers
from simulator._model.schema import ITEM, Part, Path
from simulator._model.state import Keyed, Record
from simulator._model.state_messages import other_order_message

_FEW = 16
Given = list[object] | dict[object, object]


class CheckedState(Protocol):
    def reached(self, path: Path) -> Iterator[Any]: ...

    def checked(self, part: Part, new: object, kept: list[object] | None = None) -> list[object]: ...

    def holding(self, part: Part, items: list[object]) -> Given: ...

    def allow_change(self, part: Part) -> None: ...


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
    def __init__(self, state: CheckedState, design: Design) -> None:
        self._state, self._design = state, design
        self._assigned: dict[int, _Assigned] = {}
        self._most = _FEW
        self._parts: dict[Path, Part] = {}  # The places in the state that may hold assigned lists.
        self._originals: dict[int, tuple[Given, Given]] = {}
        self._for_constants: dict[int, Given] = {}
        self._under_way = 0

    @contextmanager
    def assigning(self) -> Iterator[None]:
        """Meanwhile no list is forgotten: an inner one is noted before the list around it is in the state."""
        self._under_way += 1
        try:
            yield
        finally:
            self._under_way -= 1

    def taken(self, part: Part, given: Given, items: list[object], lender: Part | None) -> Given:
        """Returns the object for the state to hold. `lender` is the part of the state that holds `given` already."""
        of_code, of_rules = _constants(self._design, len(vars(self._design.rules)))
        if id(given) in of_rules:  # In plain Python a property would make a new list each time.
            return self._state.holding(part, items)
        if isinstance(part.field, Keyed) and list(given) != list(part.field._declared):
            self._note(part, given, lender).is_copied = True
            return self._state.holding(part, items)
        if id(given) in of_code:  # A constant is shared by all games, so use a copy.
            if id(given) in self._for_constants:
                items = _items(self._for_constants[id(given)])
            given = self._for_constants.setdefault(id(given), copy.copy(given))
        self._originals.setdefault(id(given), (given, copy.copy(given)))
        _refill(given, items)
        self._note(part, given, lender)
        return given

    def _note(self, part: Part, given: Given, lender: Part | None) -> _Assigned:
        self._parts |= {changed.path: changed for changed in (part, lender) if changed}
        self._assigned[id(given)] = _Assigned(given, part, authors_line(), _items(given), _items(given))
        return self._assigned[id(given)]

    def check(self, line: Line | None) -> None:
        """Checks the lists that the line just run has changed."""
        # Forgets replaced lists, or a long turn would check ever more of them.
        if len(self._assigned) > self._most and not self._under_way:
            held = {id(slot.held) for slot in self._places()}
            self._assigned = {key: entry for key, entry in self._assigned.items() if key in held}
            self._most = _FEW + 2 * len(self._assigned)
        for entry in [entry for entry in self._assigned.values() if _differs(entry.given, entry.as_checked)]:
            try:
                self._check(entry)
            except (FairdiceError, TypeError) as error:
                raise PlacedError(f"{place(*(line or entry.line))}: {error}") from None

    def _check(self, entry: _Assigned) -> None:
        if entry.is_copied:
            raise FairdiceError(other_order_message(entry.part.name))
        for part in {found.part for found in self._places() if found.held is entry.given}:
            self._state.allow_change(part)
            _refill(entry.given, self._state.checked(part, entry.given, entry.as_checked))
        entry.as_checked = _items(entry.given)

    def _places(self) -> Iterator[_Place]:
        """Every place in the state that may hold an assigned list, inner lists first."""
        for path in sorted(self._parts, key=len, reverse=True):
            for holder in self._state.reached(path[:-1]):
                keys = _keys(holder) if path[-1] == ITEM else [path[-1]]
                container = vars(holder) if isinstance(holder, Record) else holder
                yield from (_Place(self._parts[path], container, key) for key in keys)

    def settle(self) -> None:
        """Ends a turn. A list may stay in two places, as long as it is not changed."""
        if not self._assigned:
            return
        self.check(None)
        places = [slot for slot in self._places() if id(slot.held) in self._assigned]
        counts, twice = Counter(id(slot.held) for slot in places), dict[int, _Assigned]()
        for key, entry in self._assigned.items():
            if counts[key] > 1 and _differs(entry.given, entry.as_assigned):
                raise PlacedError(
                    _one_list_message(entry, [found.part for found in places if found.held is entry.given])
                )
        for found, entry in [(found, self._assigned[id(found.held)]) for found in places]:
            if counts[id(entry.given)] == 1:
                _put(found, self._state.holding(found.part, _items(entry.given)))
                continue
            if id(entry.given) not in twice:
                kept = copy.copy(entry.given)
                twice[id(entry.given)] = _Assigned(kept, entry.part, entry.line, _items(kept), _items(kept))
            _put(found, twice[id(entry.given)].given)
        # The author's code may have cached the list, so undo our changes.
        for given, original in self._originals.values():
            _restore(given, original)
        self._assigned, self._originals, self._for_constants = (
            {id(entry.given): entry for entry in twice.values()},
            {},
            {},
        )
        if not twice:
            self._parts = {}


def _one_list_message(entry: _Assigned, parts: list[Part]) -> str:
    names, kind = sorted({part.name for part in parts}), "dict" if isinstance(entry.given, dict) else "list"
    where = f"'{names[0]}' and '{names[1]}'" if names[1:] else f"'{names[0]}' more than once"
    return (
        f"{place(*entry.line)}: After this, one {kind} is in {where}. It is then changed, which would change both. "
        f"Assign a copy: {kind}(...)."
    )


@lru_cache(maxsize=4)
def _constants(design: Design, rule_values: int) -> tuple[dict[int, object], dict[int, object]]:
    """The containers in the code's constants, and in the rules. `rule_values` grows as properties get cached."""
    return containers(design.game, design.prepared), containers(dict(vars(design.rules)))


def _keys(given: Given) -> Iterable[object]:
    return list(given) if isinstance(given, dict) else range(len(given))


def _items(given: Given) -> list[object]:
    return list(given.values() if isinstance(given, dict) else given)


def _differs(given: Given, items: list[object]) -> bool:
    return len(given) != len(items) or any(map(operator.is_not, _items(given), items))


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
    """Stores a list in its place, bypassing the checks of the list around it."""
    kind = dict if isinstance(found.holder, dict) else list
    kind.__setitem__(found.holder, found.key, held)  # type: ignore[call-overload]
