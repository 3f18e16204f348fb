"""Features of cards as a player thinks of them: whose they are, what their numbers add up to, and which are left."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, is_dataclass
from functools import cached_property

from simulator._compiler.program import NUMBERS, Stepper
from simulator._machine.structs import in_strides
from simulator._model.design import Design
from simulator._model.labels import fields_of
from simulator._model.rows import Row
from simulator._model.schema import ITEM, Leaf, Owner
from simulator._model.state import Labelled
from simulator._position.columns import columns_of
from simulator._position.feature import UNMASKED, Counts, Feature, ListSummary, Mask, Printed, Total
from simulator._position.layout import KINDS_OF_ITEM, FamilyRow, PrintedRow

_MOST_KINDS = 2048
_KINDS_A_COLUMN = 2  # With fewer, a pile's sums are no shorter to learn than its counts, and only slow a bot down.
Room = Callable[[int], int]  # Sets so many words aside, and returns the first one's place.


@dataclass(frozen=True)
class Cards:
    """Some cards of one family, as counts of each kind, with their signs."""

    name: str
    parts: Sequence[tuple[Counts, int]]
    mask: Mask = UNMASKED
    is_face_down: bool = False
    is_a_deck: bool = False  # All that a player has in several piles, where the mix of cards counts.


class CardFeatures:
    """It is first told of the state's own features. A family is the cards whose kinds are numbered alike."""

    def __init__(self, design: Design, stepper: Stepper, room: Room, room_in_sight: Room) -> None:
        self._design, self._stepper, self._room, self._seats = design, stepper, room_in_sight, range(design.players)
        fields = (leaf.number for leaf in design.layout.schema.leaves if isinstance(leaf.number, Labelled))
        self._labels: dict[str, Sequence[object]] = {field._family: field._among(design.rules) for field in fields}
        self._labels |= design.tables
        self.shuffled: dict[str, FamilyRow] = {}
        self.kinds = 0  # Of all shuffled families.
        for family in stepper.seeing.families:
            self.shuffled[family] = FamilyRow(self.kinds, self._kinds_of(family))
            self.kinds += self._kinds_of(family)
        self.unseen, self.turned_up = (room(design.players * (design.players + 1) * self.kinds) for _ in range(2))
        self.cells: list[int] = []
        self._first_cells: dict[str, int] = {}
        self._held: dict[tuple[str, int], list[Cards]] = defaultdict(list)  # By family and seat.
        self._others: list[tuple[str, Cards]] = []
        self._singles: list[tuple[str, Feature]] = []
        self._known: dict[tuple[int, ...], Counts] = {}  # Of the position, by their places.

    def _kinds_of(self, family: str) -> int:
        return min(max(len(self._labels[family]), 1), _MOST_KINDS) if family in self._labels else KINDS_OF_ITEM

    def _in_position(self, name: str, places: Sequence[int], family: str) -> Cards:
        if (key := tuple(places)) not in self._known:
            self._known[key] = Counts(places, kinds := self._kinds_of(family), self._room(kinds))
        return Cards(name, [(self._known[key], 1)])

    def note_pile(self, leaf: Leaf, outer: Sequence[int], name: str, summary: ListSummary) -> None:
        family = leaf.number._family if isinstance(leaf.number, Labelled) else NUMBERS
        followed, kinds = self._stepper.seeing.followed.get(leaf.path), self._kinds_of(family)
        counts = Counts([row.counts for row in summary.rows], kinds, self._room(kinds), summary)
        cards = Cards(name, [(counts, 1)], summary.mask, bool(followed and followed.is_face_down))
        if leaf.owner is Owner.SEAT and leaf.in_pile:
            self._held[family, outer[0]].append(cards)
        else:
            self._others.append((family, cards))

    def note_number(self, leaf: Leaf, indices: Sequence[int], feature: Feature) -> None:
        """It may be one card, or the start of a list with a count for each row of a table."""
        table = leaf.sizes[-1] if leaf.path[-1] == ITEM else None
        if isinstance(leaf.number, Labelled):
            self._singles += [] if table else [(leaf.number._family, feature)]
        elif table in self._design.tables and not (indices[-1] or feature.seen_places or feature.mask.by_view):
            name = f"{'.'.join(leaf.path)} {list(indices[:-1])}"
            self._others.append((str(table), self._in_position(name, feature.places, str(table))))

    def features(self) -> Iterator[Feature]:
        totals: dict[tuple[str, int], Cards] = {}
        for (family, seat), piles in self._held.items():
            parts = [*piles, *([self._stock("unseen", self.unseen, family, seat)] if family in self.shuffled else [])]
            is_deck = family in self.shuffled or family in self._labels
            owned = _together(f"cards {family} [{seat}]", parts, True) if len(piles) > 1 and is_deck else None
            yield from self._counts(owned, family) if owned else ()
            yield from self._sums(owned, family, has_means=True) if owned else ()
            for pile in () if owned and seat else piles:
                yield from self._sums(pile, family)
            totals[family, seat] = owned or piles[0]
        for (family, seat), theirs in totals.items():
            if seat and (family, 0) in totals and self._columns.get(family):
                more = _together(f"cards {family} [0] less [{seat}]", [totals[family, 0]], theirs.is_a_deck, [theirs])
                yield from self._sums(more, family)
        for family, cards in self._others:
            yield from self._sums(cards, family)
        for family in self.shuffled:
            for owner in (*self._seats, None):
                unseen = self._stock("unseen", self.unseen, family, owner)
                yield from () if owner else (*self._counts(unseen, family), *self._sums(unseen, family))
                turned_up = self._stock("turned up", self.turned_up, family, owner)
                yield from (*self._counts(turned_up, family), *self._sums(turned_up, family))
        for family, feature in self._singles:
            yield from self._printed_on(feature, family)

    def _stock(self, name: str, first_word: int, family: str, owner: int | None) -> Cards:
        """Of a seat, or of the table."""
        players, first = self._design.players, first_word + self.shuffled[family].first_kind
        owners = (players if owner is None else (viewer + owner) % players for viewer in self._seats)
        places = [first + (viewer * (players + 1) + each) * self.kinds for viewer, each in enumerate(owners)]
        return self._in_position(f"{name} {family} {[] if owner is None else [owner]}", places, family)

    def _counts(self, cards: Cards, family: str) -> Iterator[Feature]:
        kinds, places, total = self._kinds_of(family), cards.parts[0][0].places, None
        if len(cards.parts) > 1:
            total = Total(cards.parts, self._room(kinds))
            places = [total.target] * len(self._seats)
        for kind in range(kinds):
            yield Feature(f"{cards.name} count {kind}", [at + kind for at in places], working=total)

    @cached_property
    def _columns(self) -> dict[str, dict[str, list[int]]]:
        return {
            family: columns_of([self._fields(family, label) for label in labels[:_MOST_KINDS]])
            for family, labels in self._labels.items()
        }

    def _fields(self, family: str, label: object) -> Mapping[str, object]:
        """Of a row, only what the rules read."""
        if isinstance(label, Row):
            cells = label._form_.values(label).items()
            return {field: cell for field, cell in cells if (family, field) in self._stepper.read_columns}
        if isinstance(label, tuple):
            return dict(zip(getattr(label, "_fields", map(str, range(len(label)))), label, strict=True))
        return fields_of(label) if is_dataclass(label) else {}

    def _first_cell(self, family: str) -> int:
        if family not in self._first_cells:
            self._first_cells[family], columns = len(self.cells), self._columns[family]
            padding = [0] * (in_strides(1 + len(columns)) - 1 - len(columns))
            self.cells += [cell for row in zip(*columns.values(), strict=True) for cell in (1, *row, *padding)]
        return self._first_cells[family]

    def _sums(self, cards: Cards, family: str, has_means: bool = False) -> Iterator[Feature]:
        if (columns := self._columns.get(family)) and not cards.is_face_down:
            width = in_strides(1 + len(columns))
            target = self._room(width * (1 + has_means))
            total = Total(cards.parts, target, self._first_cell(family), width, has_means)
            places = {"size": target} | {f"sum {name}": place for place, name in enumerate(columns, target + 1)}
            places |= {f"mean {name}": place for place, name in enumerate(columns, target + width + 1) if has_means}
            is_minor = not cards.is_a_deck and self._kinds_of(family) < _KINDS_A_COLUMN * len(columns)
            for name, place in places.items():
                title, by_viewer = f"{cards.name} {name}", [place] * len(self._seats)
                yield Feature(title, by_viewer, cards.mask, False, total, is_sum=True, is_minor=is_minor)

    def _printed_on(self, card: Feature, family: str) -> Iterator[Feature]:
        if columns := self._columns.get(family):
            width, kinds = in_strides(1 + len(columns)), self._kinds_of(family)
            target, first = self._room(width), self._first_cell(family)
            printed = Printed([PrintedRow(place, target, kinds, first, width) for place in card.places])
            for place, name in enumerate(columns, target + 1):
                places = [place] * len(self._seats)
                yield Feature(f"{card.name} {name}", places, card.mask, False, printed, card.seen_places)


def _together(name: str, more: Sequence[Cards], is_a_deck: bool, less: Sequence[Cards] = ()) -> Cards:
    signed = [*((cards, 1) for cards in more), *((cards, -1) for cards in less)]
    parts = [(counts, sign * factor) for cards, sign in signed for counts, factor in cards.parts]
    return Cards(name, parts, is_a_deck=is_a_deck)
