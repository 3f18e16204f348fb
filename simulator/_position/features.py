"""All that a seat could be shown of a compiled position, from the game's state and the rules' local variables."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from simulator._compiler.program import Local, Stepper
from simulator._machine.stepper_layout import ALWAYS_BARRED, OPTION_NUMBERS, SEEN_STANDINGS, Registers
from simulator._machine.structs import in_strides
from simulator._model.design import Design
from simulator._model.features import reads_round
from simulator._model.schema import HEIGHT, ITEM, Leaf, Owner
from simulator._model.state import Labelled, Purpose
from simulator._position.cards import CardFeatures
from simulator._position.feature import UNMASKED, Feature, ListSummary, Mask
from simulator._position.layout import (
    FIRST_ITEMS,
    KINDS_OF_ITEM,
    RECENT_ANSWERS,
    RECENT_NUMBERS,
    SUBSET_WORDS,
    SUMMARY_WORDS,
    SummaryRow,
)

_MOST_OF_STATE, _MOST_OF_LOCALS, _MOST_KINDS = 4000, 4000, 2048
_MOST_THROWN = 500
_MOST_IN_ORDER = 4 * FIRST_ITEMS  # In a pile with room for more, only the top has a place that matters.
_OUTCOME = {"_won", "_over", "_again"}  # A look may stop between a win and the end of its turn.
_SEAT_LISTS = {("_own_order_", "now"), ("_own_order_", "coming"), ("_own_order_", "passed_to")}
LOCAL = "local "  # Starts the name of a feature that depends on how the rules are written and compiled.
THROWN = "thrown "  # And of one that reads the state after a throw of loaded dice.
VIEW = f"{LOCAL}site"


class FeatureList:
    """Also lays out the words that they need: in the position from `end` on, and in each seat's sight."""

    def __init__(self, design: Design, stepper: Stepper, state: int, end: int) -> None:
        self._design, self._stepper, self._state, self.end = design, stepper, state, end
        self._seats, self.worked_words = range(design.players), 0
        self.answer_words = [self._room(SUBSET_WORDS if c.is_subset else OPTION_NUMBERS) for c in stepper.choices]
        self.cards = CardFeatures(design, stepper, self._room, self._room_in_sight)
        leaves = [leaf for leaf in design.layout.schema.leaves if self._is_seen(leaf)]
        leaves.sort(key=lambda leaf: np.prod(design.layout.shapes[leaf]) > _MOST_OF_STATE // 8)
        of_leaves = itertools.chain.from_iterable(map(self._of_leaf, leaves))
        of_state = list(itertools.islice(of_leaves, _MOST_OF_STATE + 1))
        self.is_partial = len(of_state) > _MOST_OF_STATE
        of_locals = itertools.islice(self._of_locals(), _MOST_OF_LOCALS)
        self.all = [*of_state[:_MOST_OF_STATE], *self._of_the_seats(), *self._of_answers(), *of_locals]
        self.all += self._of_objects_and_reveals()
        self.thrown = self._room(design.layout.words)
        for feature in of_state[:_MOST_THROWN] if any(choice.is_subset for choice in stepper.choices) else ():
            if not (feature.working or feature.seen_places):
                places = [place - state + self.thrown for place in feature.places]
                self.all.append(Feature(THROWN + feature.name, places, Mask(ALWAYS_BARRED), feature.is_label))
        self.recent_words = RECENT_NUMBERS * len(stepper.choices)
        self.recent = self._room(design.players * RECENT_ANSWERS * self.recent_words)
        self.all += [*itertools.islice(self.cards.features(), _MOST_OF_STATE), *self._of_recent_answers()]

    def _room(self, words: int) -> int:
        """Machine code may write to the end of the last stride, and read one further."""
        start = in_strides(self.end)
        self.end = start + in_strides(words)
        return start

    def _room_in_sight(self, words: int) -> int:
        self.worked_words += in_strides(words)
        return self.worked_words - in_strides(words)

    def _for_all(self, name: str, place: int, mask: Mask = UNMASKED, is_label: bool = False) -> Feature:
        return Feature(name, [place] * len(self._seats), mask, is_label)

    def _is_seen(self, leaf: Leaf) -> bool:
        is_never_seen = leaf.hidden and leaf.owner is Owner.GAME and leaf.path not in self._stepper.seeing.followed
        if is_never_seen or leaf.path == ("_own_order_", "due"):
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

    def _unless_dead(self, words: Sequence[int]) -> Mask:
        sites = self._stepper.sites
        dead = (at for at, site in enumerate(sites) if site.dead_words and site.dead_words.issuperset(words))
        return Mask(0, {view: ALWAYS_BARRED for at in dead for view in (at, len(sites) + at)})

    def _of_leaf(self, leaf: Leaf) -> Iterator[Feature]:
        layout, name, is_label = self._design.layout, ".".join(leaf.path), isinstance(leaf.number, Labelled)
        shape, is_of_seats = layout.shapes[leaf], leaf.path[:2] in _SEAT_LISTS and leaf.path[-1] != HEIGHT
        followed = self._stepper.seeing.followed.get(leaf.path)
        ranges = [range(1 if leaf.hidden and not (at or followed) else size) for at, size in enumerate(shape)]

        def seen_places(indices: Sequence[int], words: Sequence[int]) -> list[int]:
            is_owned = leaf.owner is Owner.SEAT and not indices[0]
            if not followed or (is_owned and not followed.is_face_down):
                return []
            return [self._state + followed.first_word + word - layout.offsets[leaf] for word in words]

        if is_of_seats and not shape:
            yield from self._of_list(name, [self._state + layout.offsets[leaf]] * len(self._seats), None, 1, Mask(), 0)
            return
        for indices in () if leaf.in_pile else itertools.product(*ranges):
            words = self._words(leaf, indices)
            places = [self._state + word for word in words]
            mask, seen = self._unless_dead(words), seen_places(indices, words)
            yield (feature := Feature(f"{name} {list(indices)}", places, mask, is_label, None, seen))
            self.cards.note_number(leaf, indices, feature)
        is_list = bool(shape) and shape[-1] > 1 and leaf.sizes[-1] != "players" and leaf.path[-1] == ITEM
        is_hand = is_list and not leaf.is_flag and (is_label or leaf.path in self._stepper.dealt)
        for outer in itertools.product(*ranges[:-1]) if (leaf.in_pile and shape[-1]) or is_hand else ():
            firsts, lengths = self._words(leaf, (*outer, 0)), None
            if leaf.in_pile:
                firsts = [word - (word - layout.offsets[leaf]) % shape[-1] for word in firsts]
                height = layout.schema.leaf(*leaf.path[:-1], HEIGHT)
                lengths = [self._state + word for word in self._words(height, outer)]
            mask = self._unless_dead([first + at for first in set(firsts) for at in range(shape[-1])])
            labels = len(leaf.number._among(self._design.rules)) if isinstance(leaf.number, Labelled) else None
            places, kinds = [self._state + word for word in firsts], 0 if is_of_seats else labels
            title, seen = f"{name} {list(outer)}", seen_places((*outer, 0), firsts)
            found = list(self._of_list(title, places, lengths, shape[-1], mask, kinds, seen))
            counts = [feature for feature in found if " count " in feature.name]
            if counts:
                self.cards.note_pile(leaf, outer, title, *counts[0].summaries)
            if shape[-1] > _MOST_IN_ORDER:
                found = [replace(feature, is_minor=" item " in feature.name) for feature in found]
            is_anothers = leaf.hidden and leaf.owner is Owner.SEAT and outer[0]  # Nobody sees the order of that hand.
            yield from counts if is_anothers else found

    def _of_list(
        self,
        name: str,
        firsts: Sequence[int],
        lengths: Sequence[int] | None,
        capacity: int,
        mask: Mask,
        kinds: int | None,
        seen: Sequence[int] = (),
    ) -> Iterator[Feature]:
        """`kinds` is how many labels the items can be: None for numbers, and 0 for seats."""
        is_label, is_of_seats = kinds is not None, kinds == 0
        counted = 1 << (min(kinds or (len(self._seats) if is_label else KINDS_OF_ITEM), _MOST_KINDS) - 1).bit_length()
        target, counts = self._room_in_sight(SUMMARY_WORDS), self._room_in_sight(counted)
        rows = [
            SummaryRow(
                first,
                lengths[seat] if lengths else -1,
                capacity,
                target,
                counts,
                counted,
                is_of_seats,
                seen[seat] if seen else -1,
            )
            for seat, first in enumerate(firsts)
        ]
        summary, items = ListSummary(rows, mask), min(capacity, FIRST_ITEMS) if lengths or is_of_seats else 0
        parts = [(f"item {at}", target + 1 + at, is_label) for at in range(items)]
        parts += [("top", target, is_label)] if items else []
        parts += [(f"count {at}", counts + at, False) for at in range(0 if is_of_seats else counted)]
        for part, place, part_is_label in parts:
            yield Feature(f"{name} {part}", [place] * len(firsts), mask, part_is_label, summary)

    def _of_the_seats(self) -> Iterator[Feature]:
        r = Registers
        labels = {"seat": r.seen_seat, "mover": r.seen_mover, "asked": r.seen_asked, VIEW: r.seen_view}
        yield from (self._for_all(name, place, is_label=True) for name, place in labels.items())
        yield from (self._for_all(f"standing {seat}", SEEN_STANDINGS + seat) for seat in self._seats)
        yield self._for_all("lead", r.seen_lead)
        yield self._for_all("quiet", r.seen_quiet)

    def _of_answers(self) -> Iterator[Feature]:
        yield self._for_all("choice", Registers.seen_choice, is_label=True)
        for choice, first in zip(self._stepper.choices, self.answer_words, strict=True):
            for at in range(SUBSET_WORDS if choice.is_subset else OPTION_NUMBERS):
                yield self._for_all(f"answer {choice.name} {at}", first + at, is_label=choice.has_rows)

    def _of_recent_answers(self) -> Iterator[Feature]:
        """Where nobody keeps a secret, they tell no more than the state."""
        choices, players = self._stepper.choices, len(self._seats)
        others = self._seats[1:] if self._stepper.has_hidden and any(choice.is_sealed for choice in choices) else ()
        for other, age, at in itertools.product(others, range(RECENT_ANSWERS), range(self.recent_words)):
            choice, number = choices[at // RECENT_NUMBERS], at % RECENT_NUMBERS
            ages = (((viewer + other) % players) * RECENT_ANSWERS + age for viewer in self._seats)
            places = [self.recent + row * self.recent_words + at for row in ages]
            yield Feature(f"recent {choice.name} {[other, age, number]}", places, is_label=choice.has_rows)

    def _of_objects_and_reveals(self) -> Iterator[Feature]:
        for fields in (self._stepper.object_fields, self._stepper.option_fields):
            for word, (name, is_label) in enumerate(fields.names.items(), fields.first_word):
                yield self._for_all(name, word, is_label=is_label)
        for shown in self._stepper.seeing.shown:
            places = [self._state + shown.first_word + seat for seat in self._seats]
            yield Feature(shown.name, places, is_label=shown.is_label)

    def _of_locals(self) -> Iterator[Feature]:
        stepper = self._stepper
        shown = stepper.frame + stepper.frame_words
        masks: dict[Local, dict[int, int]] = {local: {} for local in stepper.locals if local.is_whole}
        for at, site in enumerate(stepper.sites):
            for local in site.live.keys() & masks.keys():
                masks[local] |= dict.fromkeys((at, len(stepper.sites) + at), site.live[local])
        for local, by_view in masks.items():
            name, mask = LOCAL + local.name, Mask(ALWAYS_BARRED, by_view)
            if local.first_word is None:
                yield self._for_all(name, shown + local.slot, mask)
            else:
                firsts, lengths = ([place] * len(self._seats) for place in (local.first_word, shown + local.slot))
                yield from self._of_list(name, firsts, lengths, local.capacity, mask, None)
