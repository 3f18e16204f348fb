"""A game's state in play, as one seat may see it."""

from collections import Counter
from typing import Any, NamedTuple

from simulator._engine.match import Match
from simulator._errors import FairdiceError
from simulator._model.parsing import spell
from simulator._model.referee import show
from simulator._model.rows import Row, Rows
from simulator._model.schema import ITEM, Leaf, Owner, Part
from simulator._model.state import Keyed, List, Pile, Purpose

HIDDEN = "hidden"
_MOST_ITEMS = 200


class Spot(NamedTuple):
    group: str  # As in "seat 2" or "piles 1"; empty for the game as a whole.
    name: str


class VisibleState:
    """Seats count from 0. Without one, nothing is hidden."""

    def __init__(self, match: Match, seat: int | None) -> None:
        self.open: dict[Spot, str] = {}
        self.has_secrets = False
        self.has_only_hidden_piles = True  # Those of the table, such as a deck.
        self._match, self._seat = match, seat
        self._secrets: dict[Spot, str] = {}
        self._hidden_items, self._open_items = Counter[str](), Counter[str]()  # In piles.
        self._look_inside(match.design.layout.schema.root, match.game, "", None)

    def has_new_secret(self, earlier: "VisibleState") -> bool:
        """A pile may lose items, or gain those that lay open, and hold nothing new."""
        gained, known = self._hidden_items - earlier._hidden_items, earlier._open_items - self._open_items
        return self._secrets != earlier._secrets or bool(gained - known)

    def _look_inside(self, part: Part, record: object, group: str, owner: int | None) -> None:
        for name, inner in part.parts.items():
            if inner.purpose is Purpose.POSITION:
                self._look(inner, vars(record)[name], Spot(group, name), owner)

    def _look(self, part: Part, value: Any, spot: Spot, owner: int | None) -> None:
        item = part.parts.get(ITEM)
        if item and not isinstance(item, Leaf):
            for at, member in enumerate(value):
                if item.owner is Owner.SEAT and part.owner is Owner.GAME:
                    self._look_inside(item, member, f"seat {at + 1}", at)
                else:
                    self._look(item, member, spot._replace(name=f"{spot.name} {at + 1}"), owner)
        elif not isinstance(part, Leaf) and not isinstance(part.field, List):
            before = dict(self.open)
            self._look_inside(part, value, f"{spot.group} {spot.name}".strip(), owner)  # It notes the secrets too.
            if (text := self._own_text(part, value)) is not None:
                self.open = before | {spot: text}
        else:
            self._note(part, value, spot, owner)

    def _own_text(self, part: Part, record: object) -> str | None:
        """What a record's `__str__` says. None if it has none, or if it reads what the seat may not see."""
        if type(record).__str__ is object.__str__ or any(step.startswith("_") for step in part.path):
            return None
        match, asked = self._match, self._match.asked
        match.asked = None if self._seat is None else match.game.players[self._seat]
        try:
            return None if part.hidden and self._seat is not None else str(record)
        except FairdiceError:
            return None
        finally:
            match.asked = asked

    def _note(self, part: Part, value: Any, spot: Spot, owner: int | None) -> None:
        is_pile = isinstance(part.field, Pile)
        is_secret = (part.parts.get(ITEM) or part).hidden and self._seat not in (None, owner)
        self.has_secrets |= is_secret
        if is_pile:
            (self._hidden_items if is_secret else self._open_items).update(map(show, value))
        if is_secret and not (is_pile and owner is None):
            self._secrets[spot], self.has_only_hidden_piles = repr(value), False
        is_private = any(step.startswith("_") for step in part.path)
        if not is_private and (spot.name != "sits_out" or value):
            self.open[spot] = HIDDEN if is_secret else self._told(part, value)

    def _told(self, part: Part, value: Any) -> str:
        if not isinstance(part.field, List):
            is_role = part.path[-1] == self._match.design.game._features_.role and cells_told(value)
            return f"{_word(value)} ({cells_told(value)})" if is_role else _word(value)
        size = part.field._size
        named = getattr(self._match.rules, size) if isinstance(size, str) else None
        rows = named if isinstance(named, Rows | list | tuple) else None
        if isinstance(part.field, Keyed):
            items = [f"{_word(key)} {_word(held)}" for key, held in value.items()]
        elif rows and not isinstance(part.field, Pile):
            items = [
                f"{row}" if held is True else f"{row} {_word(held)}"
                for row, held in zip(rows, value, strict=True)
                if held
            ]
        else:
            items = list(map(_word, value))
        more = f" and {len(items) - _MOST_ITEMS:,} more" if len(items) > _MOST_ITEMS else ""
        return ", ".join(items[:_MOST_ITEMS]) + more or "none"


def cells_told(thing: object) -> str:
    """The cells of a table's row in words. Empty for anything else."""
    if not isinstance(thing, Row):
        return ""
    form = thing._form_
    cells = ((name, kind.to_json(getattr(thing, name))) for name, kind in form.kinds.items())
    return "; ".join(
        f"{name.replace('_', ' ')} {spell(cell)}" for name, cell in cells if cell and name != form.name_field
    )


def _word(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value if type(value) is str else show(value)
