"""A game's state in play, as one seat may see it."""

from collections import Counter, deque
from collections.abc import Sequence
from itertools import compress, groupby
from typing import Any, NamedTuple, cast

import numpy as np

from simulator._commands.replay.known_cards import SeenCards
from simulator._commands.replay.pieces import Kind, Piece, cells_of, face_of, is_named_as_dice, laid_out
from simulator._engine.match import Match
from simulator._errors import FairdiceError
from simulator._model.labels import told
from simulator._model.rows import Row, Rows
from simulator._model.schema import ITEM, Leaf, Owner, Part
from simulator._model.state import Keyed, List, Pile, Purpose

HIDDEN = "hidden"
_MOST_ITEMS, _DEPTH = 200, 3


class Spot(NamedTuple):
    group: str  # As in "seat 2" or "piles 1"; empty for the game as a whole.
    name: str


class VisibleState:
    """Seats count from 0. Without a seat and what it knows, nothing is hidden."""

    def __init__(self, match: Match, seat: int | None = None, known: SeenCards | None = None) -> None:
        self.open: dict[Spot, str] = {}
        self.pieces: dict[Spot, list[Piece]] = {}  # For those that are more than a number or a word.
        self.faces: dict[str, list[str]] = {}  # By a card's text: its title and its lines.
        self.roles: dict[int, str] = {}  # By seat.
        self.records: dict[int, str] = {}  # What each says of itself, by its id.
        self.has_secrets = bool(known and known.has_unseen_variables)  # Beside the table's cards that lie face down.
        self.has_only_hidden_piles = True  # Those of the table, such as a deck.
        self._match, self._seat, self._known = match, seat, known
        self._secrets: dict[Spot, str] = {}
        self._hidden_items, self._open_items = Counter[str](), Counter[str]()  # In piles.
        self._look_inside(match.design.layout.schema.root, match.game, "", ())

    def has_new_secret(self, earlier: "VisibleState") -> bool:
        """A pile may lose items, or gain those that lay open, and hold nothing new."""
        gained, known = self._hidden_items - earlier._hidden_items, earlier._open_items - self._open_items
        return self._secrets != earlier._secrets or bool(gained - known)

    def _look_inside(self, part: Part, record: object, group: str, indices: tuple[int, ...]) -> None:
        for name, inner in part.parts.items():
            if inner.purpose is Purpose.POSITION:
                self._look(inner, vars(record)[name], Spot(group, name), indices)

    def _look(self, part: Part, value: Any, spot: Spot, indices: tuple[int, ...]) -> None:
        item = part.parts.get(ITEM)
        if item and not isinstance(item, Leaf):
            for at, member in enumerate(value):
                if item.owner is Owner.SEAT and part.owner is Owner.GAME:
                    self._look_inside(item, member, f"seat {at + 1}", (at,))
                else:
                    self._look(item, member, spot._replace(name=f"{spot.name} {at + 1}"), (*indices, at))
        elif not isinstance(part, Leaf) and not isinstance(part.field, List):
            before, pieces = dict(self.open), dict(self.pieces)
            self._look_inside(part, value, f"{spot.group} {spot.name}".strip(), indices)  # It notes the secrets too.
            if (text := self._own_text(part, value)) is not None:
                self.open, self.pieces = before | {spot: text}, pieces | {spot: [Piece("card", text)]}
                self.faces[text], self.records[id(value)] = face_of(value, text), text
        else:
            self._note(part, value, spot, indices)

    def _own_text(self, part: Part, record: object) -> str | None:
        """What a record's `__str__` says. None if it has none, or if it could read what the seat may not see."""
        if type(record).__str__ is object.__str__ or any(step.startswith("_") for step in part.path):
            return None
        face_down = (inner for inner in part.parts_within() if self._known and inner.path in self._known.face_down)
        if any(inner.owner is Owner.SEAT or not inner.hidden for inner in face_down):
            return None
        match, asked = self._match, self._match.asked
        match.asked = None if self._seat is None else match.game.players[self._seat]
        try:
            return None if part.hidden and self._seat is not None else str(record)
        except FairdiceError:
            return None
        finally:
            match.asked = asked

    def _are_seen(self, leaf: Leaf, indices: tuple[int, ...], count: int) -> list[bool]:
        if not self._known:
            return [True] * count
        layout = self._match.design.layout
        return np.atleast_1d(self._known.words[layout.span(leaf)].reshape(layout.shapes[leaf])[indices])[
            :count
        ].tolist()

    def _note(self, part: Part, value: Any, spot: Spot, indices: tuple[int, ...]) -> None:
        leaf = part.parts.get(ITEM, part)
        assert isinstance(leaf, Leaf)
        items = [value] if leaf is part else list(value.values() if isinstance(value, dict) else value)
        are_seen, is_pile = self._are_seen(leaf, indices, len(items)), isinstance(part.field, Pile)
        is_anothers = leaf.hidden and self._seat is not None and (leaf.owner is Owner.GAME or indices[0] != self._seat)
        self.has_secrets |= is_anothers
        for item, is_seen in zip(items, are_seen, strict=True) if is_pile else ():
            (self._open_items if is_seen else self._hidden_items)[told(item)] += 1
        if is_anothers and not (is_pile and leaf.owner is Owner.GAME):
            self._secrets[spot], self.has_only_hidden_piles = told(value), False
        if any(step.startswith("_") for step in part.path) or (spot.name == "sits_out" and not value):
            return
        self._lay_out(part, value, spot, items, are_seen, is_in_order=not (is_anothers and indices))
        if part.path[-1] == self._match.design.game._features_.role and indices and all(are_seen):
            self.roles[indices[0]] = self._word(value)
        if all(are_seen):
            self.open[spot] = self._told(part, value)
        elif is_pile:
            self.open[spot] = self._partly_seen(items, are_seen, is_in_order=not (is_anothers and indices))
        else:
            each = (self._word(item) if is_seen else "?" for item, is_seen in zip(items, are_seen, strict=True))
            self.open[spot] = ", ".join(each) if any(are_seen) else HIDDEN

    def _lay_out(
        self, part: Part, value: object, spot: Spot, items: list[object], are_seen: list[bool], is_in_order: bool
    ) -> None:
        if isinstance(value, dict) or (not isinstance(part.field, List) and isinstance(value, list | deque)):
            return
        if (rows := self._rows_of(part)) and all(are_seen):
            held = [(row, count) for row, count in zip(rows, items, strict=True) if count]
            if all(isinstance(count, int) and count > 0 for _, count in held):
                kinds: list[Kind] = ["card" if isinstance(row, Row) else "token" for row, _ in held]
                self.pieces[spot] = [
                    Piece(kind, str(row), int(cast(int, count))) for kind, (row, count) in zip(kinds, held, strict=True)
                ]
                self.faces |= {str(row): face_of(row, str(row)) for row, _ in held}
            return
        faces = [self._word(item) if is_seen else None for item, is_seen in zip(items, are_seen, strict=True)]
        are_rows = any(isinstance(item, Row) for item in compress(items, are_seen))
        if is_named_as_dice(spot.name) and (isinstance(part.field, List) or spot.name == "die") and not are_rows:
            self.pieces[spot] = laid_out("die", faces)
        elif isinstance(part.field, Pile) or are_rows:
            self.faces |= {face: face_of(item, face) for item, face in zip(items, faces, strict=True) if face}
            self.pieces[spot] = laid_out("card", faces if is_in_order else sorted(faces, key=lambda face: face or ""))

    def _rows_of(self, part: Part) -> Sequence[object] | None:
        """Of a list with a place for each row of a table, or for each name."""
        if not isinstance(part.field, List) or isinstance(part.field, Pile | Keyed):
            return None
        named = getattr(self._match.rules, size) if isinstance(size := part.field._size, str) else None
        return named if isinstance(named, Rows | list | tuple) else None

    def _partly_seen(self, items: list[object], are_seen: list[bool], is_in_order: bool) -> str:
        """Nobody sees the order of another's hand."""
        each = [self._word(item) if is_seen else "" for item, is_seen in zip(items, are_seen, strict=True)]
        runs = groupby(each if is_in_order else sorted(each, key=lambda word: (not word, word)), bool)
        return ", ".join(", ".join(run) if is_seen else f"{len(list(run))} {HIDDEN}" for is_seen, run in runs)

    def _told(self, part: Part, value: Any) -> str:
        if not isinstance(part.field, List):
            if isinstance(value, list | deque) and self._known and ("", part.name) in self._known.face_down_fields:
                return f"{len(value)} {HIDDEN}"
            is_role = part.path[-1] == self._match.design.game._features_.role and cells_told(value)
            return f"{self._word(value)} ({cells_told(value)})" if is_role else self._word(value)
        if isinstance(part.field, Keyed):
            items = [f"{self._word(key)} {self._word(held)}" for key, held in value.items()]
        elif rows := self._rows_of(part):
            items = [
                f"{row}" if held is True else f"{row} {self._word(held)}"
                for row, held in zip(rows, value, strict=True)
                if held
            ]
        else:
            items = list(map(self._word, value))
        more = f" and {len(items) - _MOST_ITEMS:,} more" if len(items) > _MOST_ITEMS else ""
        return ", ".join(items[:_MOST_ITEMS]) + more or "none"

    def _word(self, value: object) -> str:
        if isinstance(value, bool | None):
            return {True: "yes", False: "no", None: "none"}[value]
        return told(value, _DEPTH, self._is_face_down)

    def _is_face_down(self, owner: object, field: str) -> bool:
        fields = self._known.face_down_fields if self._known else ()
        return any((cls.__name__, field) in fields for cls in type(owner).__mro__)


def cells_told(thing: object) -> str:
    return "; ".join(cells_of(thing))
