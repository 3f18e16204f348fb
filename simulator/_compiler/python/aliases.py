"""A log of when each list is used, changed or copied. It shows whether two names for one list could be noticed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from simulator._compiler.python.effects import Effects
from simulator._compiler.python.values import Value


class ListEvent(NamedTuple):
    items: Value
    time: int
    loops: tuple[int, ...]  # When each enclosing run-time loop began, the outermost first.

    def earliest(self, born: int) -> int:
        """The earliest time that this event may precede: in a loop, it recurs for a list made before the loop."""
        return next((start for start in self.loops if start >= born), self.time)


class Aliases:
    def __init__(self, effects: Effects, loop_starts: Sequence[int]) -> None:
        self._effects, self._loop_starts = effects, loop_starts
        self.uses: list[ListEvent] = []
        self.changes: list[ListEvent] = []
        self.comparisons: list[ListEvent] = []  # Comparisons with `is`.
        self.renewals: list[ListEvent] = []  # Uses of a constant that Python would make anew each time.
        self.copies: list[tuple[Value, Value]] = []  # Pairs of a list and the copy that replaces it.

    def event(self, items: Value) -> ListEvent:
        return ListEvent(items, self._effects.now(), tuple(self._loop_starts))

    def note_use(self, items: Value) -> None:
        self.uses.append(self.event(items))

    def note_change(self, items: Value) -> None:
        self.changes.append(self.event(items))

    @contextmanager
    def ignoring_uses(self) -> Iterator[None]:
        count = len(self.uses)
        try:
            yield
        finally:
            del self.uses[count:]
