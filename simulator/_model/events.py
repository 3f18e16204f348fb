"""The events of a design, by the names that results give them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from simulator._errors import FairdiceError, place
from simulator._model.game import METRIC_NAMES, Game
from simulator._model.schema import ITEM, PLAYER, Cell, Layout
from simulator._model.state import Event, Keyed


@dataclass(frozen=True)
class NamedEvent:
    """One event counter in the state. Its methods are compiled along with the game."""

    name: str
    doc: str
    by_seat: bool
    # The names, indices and keys that lead to it, from a player if `by_seat`, else from the game.
    steps: tuple[object, ...]
    may_be_negative: bool

    def of(self, owner: Any) -> int:
        for step in self.steps:
            owner = owner[step]
        return owner

    def total(self, game: Game) -> int:
        if not self.by_seat:
            return self.of(game)
        if len(self.steps) == 1:
            return game._total(self.name)
        return sum(self.of(player) for player in game.players)


@lru_cache(maxsize=16)
def events_in(layout: Layout) -> Mapping[str, NamedEvent]:
    events: dict[str, NamedEvent] = {}
    for cell in layout.event_cells():
        field = cell.leaf.field
        if cell.seat in (None, 1) and isinstance(field, Event):
            if cell.name in events or cell.name in METRIC_NAMES:
                raise FairdiceError(
                    f"{place(*field._declared_at_)}: Two figures would be called '{cell.name}'. Rename this one."
                )
            events[cell.name] = NamedEvent(cell.name, field._doc, cell.seat is not None, _steps(cell), field._min < 0)
    return events


def _steps(cell: Cell) -> tuple[object, ...]:
    keys = (
        list(around._declared)[index] if isinstance(around, Keyed) else index
        for around, index in zip(cell.leaf.lists, cell.indices, strict=True)
    )
    steps = tuple(next(keys) if step == ITEM else step for step in cell.leaf.path)
    return steps[len(PLAYER) :] if cell.seat else steps
