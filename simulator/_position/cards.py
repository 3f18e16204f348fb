"""Features of cards as a player thinks of them: whose they are, what their numbers add up to, and which are left."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, is_dataclass, replace
from functools import cached_property

from simulator._compiler.program import NUMBERS, Stepper
from simulator._machine.structs import STRIDE
from simulator._model.design import Design
from simulator._model.labels import fields_of
from simulator._model.rows import Row
from simulator._model.schema import ITEM, Leaf, Owner
from simulator._model.state import Labelled
from simulator._position.columns import columns_of
from simulator._position.feature import UNMASKED, Addition, ColumnSums, Feature, Mask, Working
from simulator._position.layout import KINDS_OF_ITEM, AddRow, ColumnsRow, FamilyRow

_MOST_KINDS = 2048


@dataclass(frozen=True)
class Cards:
    """Some cards of one family, as a count of each kind."""

    name: str
    places: Sequence[int]  # Of the first count, by viewer.
    workings: Sequence[Working] = ()
    mask: Mask = UNMASKED
    is_face_down: bool = False


class CardFeatures:
    """It is first told of the state's own features. A family is the cards whose kinds are numbered alike."""

    def __init__(self, design: Design, stepper: Stepper, room: Callable[[int], int]) -> None:
        self._design, self._stepper, self._room, self._seats = design, stepper, room, range(design.players)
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

    def _kinds_of(self, family: str) -> int:
        return min(max(len(self._labels[family]), 1), _MOST_KINDS) if family in self._labels else KINDS_OF_ITEM

    def note_pile(self, leaf: Leaf, outer: Sequence[int], cards: Cards) -> None:
        family = leaf.number._family if isinstance(leaf.number, Labelled) else NUMBERS
        followed = self._stepper.seeing.followed.get(leaf.path)
        cards = replace(cards, is_face_down=bool(followed and followed.is_face_down))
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
            self._others.append((str(table), Cards(name, feature.places)))

    def features(self) -> Iterator[Feature]:
        totals: dict[tuple[str, int], Cards] = {}
        for (family, seat), piles in self._held.items():
            parts = [*piles, *([self._stock("unseen", self.unseen, family, seat)] if family in self.shuffled else [])]
            is_deck = family in self.shuffled or family in self._labels
            owned = self._added(f"cards {family} [{seat}]", parts, family) if len(piles) > 1 and is_deck else None
            yield from self._counts(owned, family) if owned else ()
            yield from self._sums(owned, family, has_means=True) if owned else ()
            for pile in () if owned and seat else piles:
                yield from self._sums(pile, family)
            totals[family, seat] = owned or piles[0]
        for (family, seat), theirs in totals.items():
            if seat and (family, 0) in totals and self._columns.get(family):
                more = self._added(f"cards {family} [0] less [{seat}]", [totals[family, 0]], family, less=theirs)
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
        return Cards(f"{name} {family} {[] if owner is None else [owner]}", places)

    def _added(self, name: str, parts: Sequence[Cards], family: str, less: Cards | None = None) -> Cards:
        kinds, signed = self._kinds_of(family), [*((part, 1) for part in parts), *([(less, -1)] if less else [])]
        target, workings = self._room(kinds), [working for part, _ in signed for working in part.workings]
        for part, factor in signed:
            workings.append(Addition([AddRow(place, target, kinds, part is parts[0], factor) for place in part.places]))
        return Cards(name, [target] * len(self._seats), workings)

    def _counts(self, cards: Cards, family: str) -> Iterator[Feature]:
        for kind in range(self._kinds_of(family)):
            yield Feature(f"{cards.name} count {kind}", [at + kind for at in cards.places], workings=cards.workings)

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

    def _summed(
        self, places: Sequence[int], family: str, kinds: int, has_means: bool = False
    ) -> tuple[int, ColumnSums]:
        columns = self._columns[family]
        if family not in self._first_cells:
            self._first_cells[family] = len(self.cells)
            padding = [0] * (-len(columns) % STRIDE)
            self.cells += [cell for row in zip(*columns.values(), strict=True) for cell in (*row, *padding)]
        target, first = self._room(STRIDE + 2 * len(columns) + max(kinds, 0)), self._first_cells[family]
        rows = [ColumnsRow(place, target, kinds, first, len(columns), has_means) for place in places]
        return target, ColumnSums(rows)

    def _sums(self, cards: Cards, family: str, has_means: bool = False) -> Iterator[Feature]:
        if (columns := self._columns.get(family)) and not cards.is_face_down:
            target, sums = self._summed(cards.places, family, self._kinds_of(family), has_means)
            names = ["size", *(f"sum {name}" for name in columns), *(f"mean {name}" for name in columns if has_means)]
            for place, name in enumerate(names, target):
                places = [place] * len(self._seats)
                yield Feature(f"{cards.name} {name}", places, cards.mask, workings=[*cards.workings, sums], is_sum=True)

    def _printed_on(self, card: Feature, family: str) -> Iterator[Feature]:
        if columns := self._columns.get(family):
            target, sums = self._summed(card.places, family, -self._kinds_of(family))
            for place, name in enumerate(columns, target + 1):
                yield Feature(
                    f"{card.name} {name}", [place] * len(self._seats), card.mask, False, [sums], card.seen_places
                )
