"""Lays out the tables by which machine code observes some features of a position."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_

import numpy as np

from simulator._engine.chunks import aligned_copy
from simulator._machine.stepper_layout import ALWAYS_BARRED, OPTION_NUMBERS, SECTIONS, Stop
from simulator._machine.structs import STRIDE, in_strides
from simulator._position.feature import Counts, Feature, ListSummary, Mask, Printed, Total, Working
from simulator._position.game import CompiledGame, Traits
from simulator._position.layout import (
    ANSWER_BITS,
    ANY_LOOK,
    ANY_STEP,
    FIRST_ANSWER_BIT,
    NEW_VIEW,
    SUBSET_WORDS,
    BlockRow,
    CountsRow,
    GateRow,
    Observer,
    PartRow,
    SummaryRow,
    TotalRow,
)

Block = tuple[int, list[int]]  # Its first word, and each word's feature or -1.
_NO_BLOCK: Block = (0, [-1] * STRIDE)  # So that all seats have as many.


def observer_of(game: CompiledGame, features: Sequence[Feature], traits: Traits, notes_ranges: bool) -> Observer:
    observer = _Tables(game, features, traits).observer()
    if notes_ranges:
        observer.ranges = np.tile(np.array([2**62, -(2**62), 0], np.int64), (len(features), 1))
    return observer


def _blocks(places: Iterable[tuple[int, int]]) -> list[Block]:
    """As few as hold these features, each given after its place."""
    blocks: list[Block] = []
    for place, feature in sorted(places):
        if not blocks or not 0 <= place - blocks[-1][0] < STRIDE or blocks[-1][1][place - blocks[-1][0]] >= 0:
            blocks.append((place, [-1] * STRIDE))
        blocks[-1][1][place - blocks[-1][0]] = feature
    return blocks


def _table(rows: Sequence[object] | np.ndarray) -> np.ndarray:
    """It starts at a cache line, as strides should."""
    return aligned_copy(np.array(rows, np.int64), np.int64)


class _Tables:
    def __init__(self, game: CompiledGame, features: Sequence[Feature], traits: Traits) -> None:
        self._game, self._features, self._seats = game, features, range(game.players)
        self._end = game.worked_words  # Of a sight, so far.
        self._masks = self._feature_masks(traits)
        self._marks = {
            at: marks
            for at, feature in enumerate(features)
            if not feature.working and (marks := traits.marks.get(feature.name.partition(" ")[0]))
        }
        self._gated = [at for at, feature in enumerate(features) if feature.seen_places]
        self._targets = dict(enumerate([*self._marks, *self._gated], self._room(len(self._marks) + len(self._gated))))
        self._of: dict[Working | None, list[int]] = defaultdict(list)  # The other features, by their working.
        for at, feature in enumerate(features):
            self._of[feature.working] += [] if feature.seen_places or at in self._marks else [at]
        self._totals = [working for working in self._of if isinstance(working, Total)]
        self._printed = [working for working in self._of if isinstance(working, Printed)]
        self._summaries = list(dict.fromkeys(summary for feature in features for summary in feature.summaries))
        counts = dict.fromkeys(counts for total in self._totals for counts, _ in total.parts)
        self._counts = sorted(counts, key=lambda counts: counts.summary is not None)
        self._worked: list[Block] = []

    def _room(self, words: int) -> int:
        self._end += in_strides(words)
        return self._end - in_strides(words)

    def _by_view(self, mask: Mask) -> np.ndarray:
        bits = np.full(2 * self._game.site_count, mask.usual, np.int64)
        bits[list(mask.by_view)] = list(mask.by_view.values())
        return bits

    def _feature_masks(self, traits: Traits) -> np.ndarray:
        """By feature and view. The last row is for a word that is no feature."""
        masks = _table([*(self._by_view(each.mask) for each in self._features), self._by_view(Mask(ALWAYS_BARRED))])
        rows = {feature.name: row for row, feature in enumerate(self._features)}
        for by_site, bits in ((traits.unseen, ALWAYS_BARRED), (traits.thrown, 0)):
            for site, names in by_site.items():
                masks[[rows[name] for name in names if name in rows], self._game.site_count + site] = bits
        return masks

    def _causes(self, first: int, size: int = 1) -> int:
        """The bits of what could change these words of the position."""
        game, stepper = self._game, self._game.stepper
        if 0 <= (word := first - game.state_word) < stepper.state_words:
            low, high = (min(8 * at >> stepper.section_shift, SECTIONS) for at in (word, word + size - 1))
            return (2 << high) - (1 << low) | ANY_STEP
        for choice, (answer, compiled) in enumerate(zip(game.answer_words, stepper.choices, strict=True)):
            if 0 <= first - answer < (SUBSET_WORDS if compiled.is_subset else OPTION_NUMBERS):
                return 1 << FIRST_ANSWER_BIT + choice % ANSWER_BITS | ANY_STEP
        is_noted = game.unseen_word <= first < game.thrown_word or first >= game.recent_word
        return ANY_STEP if is_noted else ANY_STEP | ANY_LOOK

    def _if_masked(self, features: Sequence[int]) -> int:
        return NEW_VIEW if self._masks[list(features)].any() else 0

    def _block_causes(self, block: Block) -> np.ndarray:
        """By view."""
        places, features = zip(*((block[0] + lane, at) for lane, at in enumerate(block[1]) if at >= 0), strict=True)
        causes = reduce(or_, map(self._causes, places), self._if_masked(features))
        return np.where((self._masks[list(features)] == ALWAYS_BARRED).all(0), 0, causes)

    def _summary_causes(self, row: SummaryRow, masks: np.ndarray) -> np.ndarray:
        """By view."""
        arrays = [(row.first_word, row.capacity), (row.seen_word, row.capacity), (row.length_word, 1)]
        causes = reduce(or_, (self._causes(first, size) for first, size in arrays if first >= 0), row.causes)
        return np.where(masks == ALWAYS_BARRED, 0, causes | (NEW_VIEW if masks.any() else 0))

    def _add_blocks(self, working: Working) -> tuple[int, int]:
        """Returns the first one's index, and that after the last."""
        first = len(self._worked)
        self._worked += _blocks((self._features[at].places[0], at) for at in self._of[working])
        return first, len(self._worked)

    def _summary_rows(self) -> tuple[list[list[SummaryRow]], list[np.ndarray]]:
        """By seat; and their masks. A list is not read where none of its features is shown."""
        readers: dict[ListSummary, list[int]] = defaultdict(list)
        for at, feature in enumerate(self._features):
            for summary in feature.summaries:
                readers[summary].append(at)
        counts_rows = {counts.summary: at for at, counts in enumerate(self._counts)}
        rows, masks = [list[SummaryRow]() for _ in self._seats], list[np.ndarray]()
        for summary in self._summaries:
            is_unused, (first, last) = (
                (self._masks[readers[summary]] == ALWAYS_BARRED).all(0),
                self._add_blocks(summary),
            )
            items, mask = self._room(summary.room), len(masks) * len(is_unused)
            masks.append(np.where(is_unused, ALWAYS_BARRED, self._by_view(summary.mask)))
            causes = self._if_masked(self._of[summary])
            for seat, row in enumerate(summary.rows):
                row = row._replace(items=items, mask=mask, counts_row=counts_rows.get(summary, -1))
                rows[seat].append(row._replace(first_block=first, last_block=last, causes=causes))
        return rows, masks

    def _total_row(self, total: Total) -> TotalRow:
        causes = self._if_masked(self._of[total])
        return TotalRow(total.target, total.width * total.has_means, causes, *self._add_blocks(total))

    def _counts_rows(self) -> tuple[list[list[CountsRow]], list[PartRow]]:
        """By seat; and their parts."""
        goes_into: dict[Counts, list[tuple[int, Total, int]]] = defaultdict(list)
        for at, total in sorted(enumerate(self._totals), key=lambda each: each[1].width):
            for counts, sign in total.parts:
                goes_into[counts].append((at, total, sign))
        rows, parts = [list[CountsRow]() for _ in self._seats], list[PartRow]()
        for counts in self._counts:
            into, first = goes_into[counts], len(parts)
            for _, total, sign in into:
                parts += [PartRow(total.target + at, sign, at) for at in range(0, total.width or 1, STRIDE)]
            bits = int(np.bitwise_or.reduce(np.left_shift(1, [at % 64 for at, _, _ in into])))
            by_column, last = first + sum(not total.width for _, total, _ in into), into[-1][1]
            for seat, place in enumerate(counts.places):
                span, cells = (first, by_column, len(parts)), (last.first_cell, last.width)
                causes = 0 if counts.summary else self._causes(place, counts.kinds)
                rows[seat].append(CountsRow(place, counts.kinds, counts.added, bits, *span, *cells, causes))
        return rows, parts

    def _of_answers(self) -> np.ndarray:
        game, at_place = self._game, {self._features[at].places[0]: at for at in self._of[None]}
        found = np.full((game.site_count, SUBSET_WORDS), -1, np.int32)
        for number, site in enumerate(game.stepper.sites):
            if site.kind is Stop.QUESTION and game.stepper.choices[site.choice].is_subset:
                features = [at_place.get(game.answer_words[site.choice] + word, -1) for word in range(SUBSET_WORDS)]
                found[number] = np.where(self._masks[features, game.site_count + number], -1, features)
        return found

    def _gate_rows(self, seat: int) -> list[GateRow]:
        gated = ((target, self._features[at]) for target, at in self._targets.items() if at not in self._marks)
        return [
            GateRow(each.places[seat], bool(each.working), each.seen_places[seat], target) for target, each in gated
        ]

    def _block_rows(self, blocks: Sequence[Block], slots: int) -> tuple[list[BlockRow], list[np.ndarray]]:
        """With their masks, which like blocks share."""
        first_with: dict[bytes, int] = {}
        alike = [first_with.setdefault(row.tobytes(), at) for at, row in enumerate(self._masks)]
        numbers: dict[tuple[int, ...], int] = {}
        rows = []
        for index, (first_word, features) in enumerate(blocks):
            number = numbers.setdefault(tuple(alike[at] for at in features), len(numbers))
            rows.append(BlockRow(first_word, number * STRIDE * self._masks.shape[1], STRIDE * index % slots))
        return rows, [self._masks[list(features)].T for features in numbers]

    def observer(self) -> Observer:
        features, seats = self._features, self._seats
        (summary_rows, summary_masks), (counts_rows, parts) = self._summary_rows(), self._counts_rows()
        total_rows, first_fresh = list(map(self._total_row, self._totals)), len(self._worked)
        for printed in self._printed:
            self._add_blocks(printed)
        self._worked += _blocks(self._targets.items())
        direct = [_blocks((features[at].places[seat], at) for at in self._of[None]) for seat in seats]
        most, views = max(map(len, direct)), self._masks.shape[1]
        causes = np.zeros((len(seats), len(summary_masks) + most, views), np.int64)
        for seat in seats:
            of_lists = map(self._summary_causes, summary_rows[seat], summary_masks)
            for at, by_view in enumerate([*of_lists, *map(self._block_causes, direct[seat])]):
                causes[seat, at] = by_view
        blocks = [block for each in direct for block in (*self._worked, *each, *[_NO_BLOCK] * (most - len(each)))]
        feature_of = np.array([lanes for _, lanes in blocks], np.int32).reshape(len(seats), -1 if blocks else 0)
        slots = feature_of.shape[1]
        block_rows, masks = self._block_rows(blocks, slots)
        marked = ((target, at) for target, at in self._targets.items() if at in self._marks)
        return Observer(
            features=len(features), shown=self._room(slots), slots=slots, feature_of=feature_of,
            of_answers=self._of_answers(),
            slot_of=np.argsort(feature_of)[:, slots - len(features) :].astype(np.int32, order="C"),
            block_count=slots // STRIDE, views=views, causes=np.append(causes.swapaxes(1, 2), [0] * STRIDE),
            blocks=_table(block_rows), first_fresh=first_fresh, first_direct=len(self._worked), masks=_table(masks),
            summaries=len(self._summaries), summary_rows=_table(summary_rows), summary_masks=_table(summary_masks),
            counts=len(self._counts), direct_counts=sum(not counts.summary for counts in self._counts),
            counts_rows=_table(counts_rows), parts=_table(parts), totals=len(total_rows), total_rows=_table(total_rows),
            printed=len(self._printed), cells=_table(self._game.cells),
            printed_rows=_table([[printed.rows[seat] for printed in self._printed] for seat in seats]),
            squares=len(self._marks), gates=len(self._gated), gate_rows=_table(list(map(self._gate_rows, seats))),
            marks=_table([[features[at].places[0], target, *self._marks[at]] for target, at in marked]),
        )  # fmt: skip
