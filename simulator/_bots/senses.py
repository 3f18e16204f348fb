"""All that a player could be shown of a position, worked out from the game's state and its stepper's locals."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from simulator._compiler.program import Stepper
from simulator._machine.learner import words as w
from simulator._model.design import Design
from simulator._model.features import reads_round
from simulator._model.schema import HEIGHT, Leaf, Owner
from simulator._model.state import Labelled, Purpose

_MOST_OF_STATE, _MOST_OF_LOCALS, _MOST_KINDS = 4000, 4000, 2048
_MOST_THROWN = 500
_OUTCOME = {"_won", "_over", "_again"}  # A look may stop between a win and the end of its turn.
_SEAT_LISTS = {("_own_order_", "now"), ("_own_order_", "coming"), ("_own_order_", "passed_to")}
LOCAL = "local "  # Starts the name of a sense that means nothing under another stepper.
THROWN = "thrown "  # And of one that reads the state after a made-up throw.


@dataclass(frozen=True)
class Veil:
    """Which barred sources hide something, by view."""

    usual: int = 0
    by_view: Mapping[int, int] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Tally:
    rows: Sequence[w.TallyRow]  # By viewer.
    veil: Veil


@dataclass(frozen=True, eq=False)
class Sense:
    """One possible input. Seats in its name are counted from the viewer."""

    name: str
    places: Sequence[int]  # By viewer.
    veil: Veil = Veil()
    is_label: bool = False
    tally: Tally | None = None  # Which works it out.


class Senses:
    """Also lays out the words that are worked out for them, from `free` on."""

    def __init__(self, design: Design, stepper: Stepper, state: int, free: int) -> None:
        self._design, self._stepper, self._state, self.free = design, stepper, state, free
        self._seats = range(design.players)
        self.areas = [self._room(w.SUBSET_WORDS if own.is_subset else w.OPTION_NUMBERS) for own in stepper.questions]
        leaves = [leaf for leaf in design.layout.schema.leaves if self._is_seen(leaf)]
        leaves.sort(key=lambda leaf: np.prod(design.layout.shapes[leaf]) > _MOST_OF_STATE // 8)
        of_state = list(itertools.islice((own for leaf in leaves for own in self._of_leaf(leaf)), _MOST_OF_STATE + 1))
        self.is_partial = len(of_state) > _MOST_OF_STATE
        of_locals = itertools.islice(self._of_locals(), _MOST_OF_LOCALS)
        self.all = [*of_state[:_MOST_OF_STATE], *self._of_the_table(), *self._of_answers(), *of_locals]
        self.thrown = self._room(design.layout.words)
        for own in of_state[:_MOST_THROWN] if any(question.is_subset for question in stepper.questions) else ():
            places = [place - state + self.thrown for place in own.places]
            self.all += [] if own.tally else [Sense(THROWN + own.name, places, Veil(w.ALWAYS), own.is_label)]

    def _room(self, words: int) -> int:
        self.free += words
        return self.free - words

    def _shared(self, name: str, place: int, veil: Veil = Veil(), is_label: bool = False) -> Sense:
        return Sense(name, [place] * len(self._seats), veil, is_label)

    def _is_seen(self, leaf: Leaf) -> bool:
        if (leaf.hidden and leaf.owner is Owner.TABLE) or leaf.path == ("_own_order_", "due"):
            return False
        if leaf.path == ("_round",):
            return reads_round(self._design.game, self._design.game._seats._player)
        return leaf.purpose is Purpose.POSITION or leaf.path in self._stepper.read_events or leaf.path[-1] in _OUTCOME

    def _words(self, leaf: Leaf, indices: Sequence[int]) -> list[int]:
        """By viewer."""
        layout, found = self._design.layout, []
        for viewer in self._seats:
            word = 0
            for index, size, declared in zip(indices, layout.shapes[leaf], leaf.sizes, strict=True):
                is_by_seat = declared == "players" and leaf.path[:2] not in _SEAT_LISTS
                word = word * size + ((index + viewer) % size if is_by_seat else index)
            found.append(layout.offsets[leaf] + word)
        return found

    def _unless_stale(self, words: Sequence[int]) -> Veil:
        sites = self._stepper.sites
        stale = (at for at, site in enumerate(sites) if site.stale and site.stale.issuperset(words))
        return Veil(0, {view: w.ALWAYS for at in stale for view in (at, len(sites) + at)})

    def _of_leaf(self, leaf: Leaf) -> Iterator[Sense]:
        layout, name, is_label = self._design.layout, ".".join(leaf.path), isinstance(leaf.number, Labelled)
        shape, is_of_seats = layout.shapes[leaf], leaf.path[:2] in _SEAT_LISTS and leaf.path[-1] != HEIGHT
        ranges = [range(1 if leaf.hidden and not at else size) for at, size in enumerate(shape)]
        if is_of_seats and not shape:
            yield from self._tallied(name, [self._state + layout.offsets[leaf]] * len(self._seats), None, 1, Veil(), 0)
            return
        for indices in () if leaf.in_pile else itertools.product(*ranges):
            words = self._words(leaf, indices)
            places = [self._state + word for word in words]
            yield Sense(f"{name} {list(indices)}", places, self._unless_stale(words), is_label)
        is_list = bool(shape) and shape[-1] > 1 and leaf.sizes[-1] != "players" and leaf.path[-1] == "[]"
        is_hand = is_list and not leaf.is_flag and (is_label or leaf.path in self._stepper.dealt)
        for outer in itertools.product(*ranges[:-1]) if (leaf.in_pile and shape[-1]) or is_hand else ():
            firsts, lengths = self._words(leaf, (*outer, 0)), None
            if leaf.in_pile:
                firsts = [word - (word - layout.offsets[leaf]) % shape[-1] for word in firsts]
                height = layout.schema.leaf(*leaf.path[:-1], HEIGHT)
                lengths = [self._state + word for word in self._words(height, outer)]
            veil = self._unless_stale([first + at for first in set(firsts) for at in range(shape[-1])])
            kinds = len(leaf.number._among(self._design.rules)) if isinstance(leaf.number, Labelled) else None
            places = [self._state + word for word in firsts]
            yield from self._tallied(
                f"{name} {list(outer)}", places, lengths, shape[-1], veil, 0 if is_of_seats else kinds
            )

    def _tallied(
        self,
        name: str,
        firsts: Sequence[int],
        lengths: Sequence[int] | None,
        capacity: int,
        veil: Veil,
        kinds: int | None,
    ) -> Iterator[Sense]:
        """`kinds` is how many labels the items can be: None for numbers, and 0 for seats."""
        is_label, is_of_seats = kinds is not None, kinds == 0
        counted = 1 << (min(kinds or (len(self._seats) if is_label else w.KINDS_OF_ITEM), _MOST_KINDS) - 1).bit_length()
        target = self._room(1 + w.FIRST_ITEMS + counted)
        rows = [
            w.TallyRow(first, lengths[seat] if lengths else -1, capacity, target, counted, is_of_seats)
            for seat, first in enumerate(firsts)
        ]
        tally, items = Tally(rows, veil), min(capacity, w.FIRST_ITEMS) if lengths or is_of_seats else 0
        parts = [(f"item {at}", 1 + at, is_label) for at in range(items)] + ([("top", 0, is_label)] if items else [])
        parts += [(f"count {at}", 1 + w.FIRST_ITEMS + at, False) for at in range(0 if is_of_seats else counted)]
        for part, offset, is_own_label in parts:
            yield Sense(f"{name} {part}", [target + offset] * len(firsts), veil, is_own_label, tally)

    def _of_the_table(self) -> Iterator[Sense]:
        labels = {"seat": w.SEEN_SEAT, "mover": w.SEEN_MOVER, "asked": w.SEEN_ASKED, f"{LOCAL}site": w.SEEN_SITE}
        yield from (self._shared(name, place, is_label=True) for name, place in labels.items())
        yield from (self._shared(f"standing {seat}", w.SEEN_STANDINGS + seat) for seat in self._seats)
        yield self._shared("lead", w.SEEN_LEAD)
        yield self._shared("quiet", w.SEEN_QUIET)

    def _of_answers(self) -> Iterator[Sense]:
        yield self._shared("choice", w.SEEN_CHOICE, is_label=True)
        for question, area in zip(self._stepper.questions, self.areas, strict=True):
            for at in range(w.SUBSET_WORDS if question.is_subset else w.OPTION_NUMBERS):
                yield self._shared(f"answer {question.name} {at}", area + at, is_label=question.has_rows)

    def _of_locals(self) -> Iterator[Sense]:
        stepper = self._stepper
        shown = stepper.frame + len(stepper.slots)
        veils: dict[str, dict[int, int]] = {}
        for at, site in enumerate(stepper.sites):
            for name, bits in (site.numbers | site.lists).items():
                veils.setdefault(name, {}).update({at: bits, len(stepper.sites) + at: bits})
        for name in sorted(veils, key=lambda name: (name in stepper.arrays, int(name[2:]))):
            veil, array = Veil(w.ALWAYS, veils[name]), stepper.arrays.get(name)
            if not array:
                yield self._shared(LOCAL + name, shown + stepper.slots[name], veil)
            elif array.is_whole:
                firsts, lengths = ([place] * len(self._seats) for place in (array.word, shown + array.length_slot))
                yield from self._tallied(LOCAL + name, firsts, lengths, array.capacity, veil, None)
