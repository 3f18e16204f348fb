"""Finds, once a trace is complete, the assignments after which a copy of a list could be told from the list itself."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, cast

from simulator._compiler.game.board import StateBoard
from simulator._compiler.game.history import earliest
from simulator._compiler.ir.builder import Place, Refusal
from simulator._compiler.python.aliases import ListEvent
from simulator._compiler.python.constant_arrays import ConstantArray
from simulator._compiler.python.lists import LocalList
from simulator._compiler.python.shared_lists import FrozenSharedList
from simulator._compiler.python.values import CONSTANT, INSIDE, Instance, Items, Located, Site, Value, cases_of, is_a
from simulator._model.schema import Part, Path

_ANY_TIME, _BEFORE_THE_GAME = 0, -1
_CHANGES_A_CONSTANT = (
    "This puts a constant into '{}', which the rules go on to change. That would change the constant too, and it is "
    "used again. Assign a copy: {}(...)."
)


class ListAssignment(NamedTuple):
    event: ListEvent
    target: Part
    where: Place
    is_move: bool  # The list's old place is given another at once.


class Name(NamedTuple):
    """A local list, by the site that makes it and the time at which it does."""

    site: Site
    made_at: int

    def may_be(self, other: "Name") -> bool:
        times = self.made_at, other.made_at
        return self.site == other.site and (_ANY_TIME in times or times[0] == times[1])


class ListSighting(NamedTuple):
    """An event, with the time since which its list has had this name."""

    event: ListEvent
    born: int


class Review:
    def __init__(
        self,
        board: StateBoard,
        assignments: Sequence[ListAssignment],
        turn_starts: Sequence[int],
        parts: Mapping[int, Part],
    ) -> None:
        """`parts` has the part of the schema for the id of each storage in the state."""
        self._board, self._facts, self._aliases = board, board.facts, board.t.aliases
        self._assignments, self._turn_starts, self._parts = assignments, turn_starts, parts
        self._groups = {assignment.target.path: frozenset([assignment.target.path]) for assignment in assignments}
        self._changes = [*self._aliases.changes, *self._aliases.comparisons]
        self._state_changes, self._state_uses = self._by_path(self._changes), self._by_path(self._aliases.uses)
        self._local_changes, self._local_uses = _by_name(self._changes), _by_name(self._aliases.uses)
        self._copies = [
            (old, new) for pair in self._aliases.copies for old, _ in _names(pair[0]) for new, _ in _names(pair[1])
        ]
        self._has_learned = False

    def learns_something(self) -> bool:
        shaped = set(self._facts.followed), dict(self._facts.shared)
        kin = [self._kin(assignment) for assignment in self._assignments]
        repeated = set()
        for at, assignment in enumerate(self._assignments):
            for path in self._lenders(assignment):
                self._join(assignment.target.path, path)
            for other in self._assignments if kin[at] else ():
                if self._is_assigned_again(assignment, kin[at], other):
                    self._join(assignment.target.path, other.target.path)
                    repeated.add(at)
        for at, assignment in enumerate(self._assignments):
            self._review(assignment, kin[at], at in repeated)
        for path, group in self._groups.items():
            if not group.isdisjoint(self._facts.sharing):
                self._watch(path, is_followed=not group.isdisjoint(self._facts.followed))
        if shaped != (self._facts.followed, self._facts.shared):
            self._facts.forget_shapes()
        if self._board.is_checked and not self._has_learned:
            self._check_constants()
        return self._has_learned

    def _review(self, assignment: ListAssignment, kin: set[Name], is_repeated: bool) -> None:
        path, group = assignment.target.path, self._groups[assignment.target.path]
        changes = self._changes_in(group, assignment)
        if self._lenders(assignment):
            old_changes, old_uses = (
                self._held(events, assignment) for events in (self._state_changes, self._state_uses)
            )
            if _is_noticed(assignment.event, old_changes, changes, old_uses):
                self._watch(path, is_followed=True)
            elif self._can_be_twice(assignment) and not (assignment.is_move and self._board.is_checked):
                self._watch(path, is_followed=False)
        old_changes, old_uses = (
            self._seen(events, kin, assignment) for events in (self._local_changes, self._local_uses)
        )
        is_followed = _is_noticed(assignment.event, old_changes, changes, old_uses)
        is_known = any(name.site in self._facts.shared for name in kin)
        if is_followed or is_known or (is_repeated and self._can_be_twice(assignment)):
            self._watch(path, is_followed)
            for site in {name.site for name in kin} - {INSIDE}:
                self._has_learned |= self._facts.shared.get(site) != self._facts.sharing[path]
                self._facts.shared[site] = self._facts.sharing[path]
                self._facts.changed.add(site)

    def _can_be_twice(self, assignment: ListAssignment) -> bool:
        """Whether one list could lie in two pieces of state, and be told from two lists."""
        group = self._groups[assignment.target.path]
        events = self._changes if self._board.is_checked else self._aliases.comparisons
        return (len(group) > 1 or bool(assignment.target.lists)) and any(
            self._path(event.items) in group for event in events
        )

    def _join(self, *paths: Path) -> None:
        group = frozenset(member for path in paths for member in self._groups.get(path, [path]))
        self._groups |= dict.fromkeys(group, group)

    def _watch(self, path: Path, is_followed: bool) -> None:
        facts = self._facts
        group = self._groups[path].union(*(facts.sharing.get(member, ()) for member in self._groups[path]))
        self._has_learned |= any(facts.sharing.get(member) != group for member in group)
        facts.sharing |= dict.fromkeys(group, group)
        facts.shared = {site: facts.sharing[min(cast(frozenset[Path], key))] for site, key in facts.shared.items()}
        if is_followed or not group.isdisjoint(facts.followed):
            self._has_learned |= not group <= facts.followed
            facts.followed |= group
            facts.outlived |= group

    def _is_in_turn_of(self, assignment: ListAssignment, event: ListEvent) -> bool:
        return bisect_left(self._turn_starts, event.time) == bisect_left(self._turn_starts, assignment.event.time)

    # Lists of the state.

    def _path(self, items: Value) -> Path | None:
        part = self._parts.get(id(items.storage)) if isinstance(items, Located) else None
        return part.path if part else None

    def _by_path(self, events: Iterable[ListEvent]) -> dict[Path | None, list[ListEvent]]:
        found = defaultdict(list)
        for event in events:
            found[self._path(event.items)].append(event)
        return found

    def _lenders(self, assignment: ListAssignment) -> list[Path]:
        return [path for case in _lists(assignment.event.items) if (path := self._path(case))]

    def _changes_in(self, group: frozenset[Path], assignment: ListAssignment | None = None) -> list[ListEvent]:
        events = (event for path in group for event in self._state_changes[path])
        return [event for event in events if assignment is None or self._is_in_turn_of(assignment, event)]

    def _held(self, events: Mapping[Path | None, list[ListEvent]], assignment: ListAssignment) -> list[ListSighting]:
        """By names that outlast their list's place, and were taken before the assigned list left its old one."""
        lenders, found = self._lenders(assignment), []
        later = (other.event for other in self._assignments if other.target.path in lenders)
        times = (
            event.time
            for event in later
            if event.time > assignment.event.time and self._is_in_turn_of(assignment, event)
        )
        left_at = assignment.event.time if assignment.target.path in lenders else next(times, assignment.event.time)
        for event in (event for path in self._groups[assignment.target.path] for event in events[path]):
            births = cast(Located, event.items).births
            is_held = any(site in self._facts.holders for site, _ in births)
            if is_held and earliest(births) < left_at and self._is_in_turn_of(assignment, event):
                found.append(ListSighting(event, earliest(births)))
        return found

    # Local lists.

    def _kin(self, assignment: ListAssignment) -> set[Name]:
        """All that may stand for the assigned list."""
        kin = {name for name, _ in _names(assignment.event.items)}
        is_copy = any(name.site is INSIDE for name in kin) or any(
            isinstance(case, LocalList) and case.storage.is_shared for case in _lists(assignment.event.items)
        )
        pairs = [*self._copies, *([(new, old) for old, new in self._copies] if is_copy else [])]
        while more := {new for old, new in pairs if new not in kin and any(map(old.may_be, kin))}:
            kin |= more
        return kin

    def _is_assigned_again(self, assignment: ListAssignment, kin: set[Name], other: ListAssignment) -> bool:
        return self._is_in_turn_of(assignment, other.event) and any(
            other.event.time > assignment.event.earliest(born) and any(map(name.may_be, kin))
            for name, born in _names(other.event.items)
        )

    def _seen(
        self, events: Mapping[Site, list[tuple[Name, ListSighting]]], kin: set[Name], assignment: ListAssignment
    ) -> list[ListSighting]:
        return [
            sighting
            for known in kin
            for name, sighting in events[known.site]
            if name.may_be(known) and self._is_in_turn_of(assignment, sighting.event)
        ]

    # Constants, which all games share. The state takes a copy, so they must not be told from one.

    def _check_constants(self) -> None:
        assigned = [
            (assignment, case) for assignment in self._assignments for case in _constants(assignment.event.items)
        ]
        assigned = [
            (assignment, case)
            for assignment, case in assigned
            if self._changes_in(self._groups[assignment.target.path])
        ]
        for assignment, case in assigned:
            uses = [event for event in self._aliases.uses if any(case is used for used in _constants(event.items))]
            renewals = [event.time for event in self._aliases.renewals if _holds(event.items, case)]
            born = self._birth(case, assignment.event, renewals, uses)

            def are_of_it(
                events: Iterable[ListEvent], born: int = born, renewals: list[int] = renewals
            ) -> list[ListEvent]:
                count = bisect_right(renewals, born)
                return [self._in_turns(event) for event in events if bisect_right(renewals, event.time) == count]

            event = self._in_turns(assignment.event)
            changes = list(map(self._in_turns, self._changes_in(self._groups[assignment.target.path])))
            again = are_of_it(other.event for other, same in assigned if same is case)
            is_twice = any(other.time > event.earliest(born) for other in again)
            if is_twice or _is_noticed(event, [], changes, [ListSighting(use, born) for use in are_of_it(uses)]):
                self._board.code.where = assignment.where
                raise Refusal(
                    _CHANGES_A_CONSTANT.format(assignment.target.name, "dict" if is_a(case, dict) else "list")
                )

    def _birth(self, constant: Value, assigned: ListEvent, renewals: Sequence[int], uses: Sequence[ListEvent]) -> int:
        if earlier := [time for time in renewals if time < assigned.time]:
            return earlier[-1]
        if isinstance(constant, list | dict):
            return _BEFORE_THE_GAME
        return min(event.time for event in (assigned, *uses))

    def _in_turns(self, event: ListEvent) -> ListEvent:
        """Turns come round again, as a loop does."""
        starts = self._turn_starts[: bisect_left(self._turn_starts, event.time)]
        return event._replace(loops=(starts[-1], *event.loops)) if len(starts) > 1 else event


def _is_noticed(
    assigned: ListEvent,
    old_changes: Sequence[ListSighting],
    changes: Sequence[ListEvent],
    old_uses: Sequence[ListSighting],
) -> bool:
    """Whether the list is then changed by an old name, or used by one after the state has changed it."""
    if any(event.time > assigned.earliest(born) for event, born in old_changes):
        return True
    last_uses: dict[int, int] = {}
    for event, born in old_uses:
        last_uses[born] = max(event.time, last_uses.get(born, 0))
    return any(
        change.time > assigned.earliest(born) and last > change.earliest(born)
        for born, last in last_uses.items()
        for change in changes
    )


def _lists(value: Value) -> Iterator[Value]:
    """A dict goes by the list of its values."""
    for case in cases_of(value):
        if isinstance(case, Instance) and is_a(case, dict):
            yield from _lists(case.fields["_values"])
        elif is_a(case, list, dict):
            yield case.items if isinstance(case, FrozenSharedList) else case


def _names(value: Value) -> Iterator[tuple[Name, int]]:
    """Each with the time of its birth."""
    for case in _lists(value):
        if isinstance(case, LocalList):
            yield Name(case.storage.origin, case.storage.made_at), case.storage.born
        elif isinstance(case, Items):
            for site in case.origins - {CONSTANT}:
                yield from ((Name(site, time), time) for time in ([_ANY_TIME] if site is INSIDE else case.born))


def _by_name(events: Iterable[ListEvent]) -> dict[Site, list[tuple[Name, ListSighting]]]:
    found = defaultdict(list)
    for event in events:
        for name, born in _names(event.items):
            found[name.site].append((name, ListSighting(event, born)))
    return found


def _constants(value: Value) -> Iterator[Value]:
    for case in _lists(value):
        if isinstance(case, list | dict | ConstantArray) or (isinstance(case, Items) and CONSTANT in case.origins):
            yield case


def _holds(value: Value, constant: Value) -> bool:
    if isinstance(value, list | tuple | dict) and value is not constant:
        return any(_holds(item, constant) for item in (value.values() if isinstance(value, dict) else value))
    return any(case is constant or (case is not value and _holds(case, constant)) for case in cases_of(value))
