"""Who has seen which card.

Beside each item that may be unseen lies a word with a bit for each seat that has seen it, and a number that tells it
from every other card. The word moves with the card. Where a card's way is lost, it counts as seen only by those who
can see the place that it comes to.
"""

import ast
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

from simulator._compiler.game.board import StateAddress, StateBoard, StateColumn
from simulator._compiler.game.heaps import NOWHERE
from simulator._compiler.game.lasting_lists import ListHeap
from simulator._compiler.game.state import Node
from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir import maths
from simulator._compiler.ir.instructions import VOID, Freeze, Operand
from simulator._compiler.ir.memory import repeat
from simulator._compiler.ir.number import Num, Truth, Whole, as_word
from simulator._compiler.python.lists import ListStorage
from simulator._compiler.python.prelude import lists
from simulator._compiler.python.source import Comprehension
from simulator._compiler.python.values import Items, Storage, Value
from simulator._compiler.stepper import face_down, markers
from simulator._compiler.stepper.card_log import CardLog
from simulator._compiler.stepper.code import StepCode
from simulator._compiler.stepper.face_down import FaceDown, SeeingFacts, names_of
from simulator._compiler.stepper.sources import HIDDEN, ORDER, UNSEEN, Sources
from simulator._machine.stepper_layout import CARD, SEATS
from simulator._model.game import MOST_SEATS
from simulator._model.schema import HEIGHT, Leaf, Owner, Part
from simulator._model.state import Count

# The parts of a word: the seats that know the card; those that would, if they knew which has just left its pile;
# a flag; and the card's number.
_IN_DOUBT, IS_MOVING = 1 << MOST_SEATS, 1 << 2 * MOST_SEATS
_LARGEST_WORD = 2**60
WATCHED = "where it matters who has seen an item"  # The name of all such holders, among the facts' moves.


@dataclass(frozen=True)
class Trail:
    """Where a value was read, and its word there."""

    holder: Storage
    word: Whole
    # It is being moved, for all to see. Otherwise the rules may have picked it by a secret, to make a copy.
    is_moving: Truth
    is_removed: bool = False
    shown_to: Whole = 0  # The seats that know which card this value is, and not only the card.
    doubted_at: Sequence[Whole] | None = None  # Its old place, if some seat may not know which card has left.


class Knowledge:
    def __init__(self, board: StateBoard, sources: Sources, nodes: Sequence[Node]) -> None:
        self._board, self._t, self._sources = board, board.t, sources
        self.code, self.facts = cast(StepCode, board.code), cast(SeeingFacts, board.facts)
        self.face_down, self.everyone = FaceDown(self.facts), (1 << board.design.players) - 1
        self._has_reveals = bool(self.facts.revealing_lines)
        self.followed = [node for node in nodes if isinstance(node.part, Leaf) and self._is_followed(node)]
        for node in self.followed:
            board.columns_beside[node.part.path].append(partial(lambda node: [self.column(node)], node))
        self.is_needed = bool(self.followed or self.facts.shuffled or self._has_reveals)
        self._noted = {WATCHED}
        while more := {source for source, target in self.facts.moves if target in self._noted} - self._noted:
            self._noted |= more  # type: ignore[arg-type]
        self._trails: dict[Operand, Trail] = {}
        self._sizes: dict[Operand, int] = {}  # Of how many numbers the card is made that this is one of.
        self.log = CardLog(self.code, sources, bool(self.facts.shuffled))
        self.is_shuffling = False
        self.last_word: Whole = 0  # Of the latest item that was put into the state.

    # Words.

    def _is_followed(self, holder: Storage) -> bool:
        if face_down.is_hidden(holder):
            return face_down.is_list(holder) or self._has_reveals
        return not isinstance(holder, ListStorage) and self.face_down.may_be(holder)

    def has_words(self, holder: Storage) -> bool:
        return bool(holder.notes) if isinstance(holder, ListStorage) else self._is_followed(holder)

    def column(self, holder: Storage) -> StateColumn:
        part = holder.item_part if isinstance(holder, ListHeap) else cast(Node, holder).part
        return self._board.beside(part, "seen", Count(max=_LARGEST_WORD))

    def _address(self, holder: Storage, place: Sequence[Whole]) -> StateAddress:
        indices = len(holder.part.lists) if isinstance(holder, Node) else len(place)
        return StateAddress(tuple(place[:indices]), tuple(place[indices:]))

    def word_at(self, holder: Storage, place: Sequence[Whole]) -> Whole:
        """With the bits of those who see the place itself, if nothing can lie face down there."""
        with self.code.privately():
            if isinstance(holder, ListStorage):
                return ar.within(holder.notes.load(place), 0, _LARGEST_WORD) if holder.notes else 0
            word = self.column(holder).load(self._address(holder, place)) if self.has_words(holder) else 0
            return word if self.face_down.may_be(holder) else ar.bitwise("or", word, self.viewers_of(holder, place))

    def put_word(self, holder: Storage, place: Sequence[Whole], word: Whole) -> None:
        if not isinstance(holder, ListStorage):
            self.column(holder).put(self._address(holder, place), word)
        elif holder.notes:
            holder.notes.store(place, word)

    def stored_number(self, holder: Node, place: Sequence[Whole]) -> Whole:
        return self._board.column(cast(Leaf, holder.part)).load(self._address(holder, place))

    def viewers_of(self, holder: Storage, place: Sequence[Whole]) -> Whole:
        if not (isinstance(holder, Node) and holder.part.hidden):
            return self.everyone
        return self.bit_of(place[0]) if holder.part.owner is Owner.SEAT else 0

    def bit_of(self, seat: Whole) -> Whole:
        return maths.shift_left(self.code, 1, ar.within(seat, 0, self._board.design.players - 1))

    def new_card(self) -> Whole:
        """A word that no seat has seen."""
        cards = self._board.beside(self._board.schema.root, "cards", Count(max=_LARGEST_WORD // CARD))
        with self.code.privately():
            cards.put(NOWHERE, number := ar.add(cards.load(NOWHERE), 1))
            return ar.multiply(number, CARD)

    def swap_numbers_if(self, meant: Whole, holder: Storage, place: Sequence[Whole], other: Sequence[Whole]) -> None:
        """If the card at a place is the one that is meant, an equal one takes its number."""
        with self.code.privately():
            ours, theirs = self.word_at(holder, place), self.word_at(holder, other)
            is_meant = ar.all_of(ar.less(ar.bitwise("xor", ours, meant), CARD), ar.less(CARD, meant, or_equal=True))
            change = ar.select(is_meant, ar.bitwise("and", ar.bitwise("xor", ours, theirs), _LARGEST_WORD - CARD), 0)
            self.put_word(holder, place, ar.bitwise("xor", ours, change))
            self.put_word(holder, other, ar.bitwise("xor", theirs, change))

    # Trails.

    def trail_of(self, value: Value) -> Trail | None:
        refs = self._sources.refs(value) if self._trails else ()
        trails = [self._trails.get(ref) for ref in refs]
        return trails[0] if trails and all(trail is trails[0] for trail in trails) else None

    def with_trail(self, value: Value, trail: Trail) -> Value:
        """Of a value whose numbers have just been made."""
        refs = self._sources.refs(value)
        self._trails |= dict.fromkeys(refs, trail)
        for ref in refs:
            self._sizes.setdefault(ref, len(set(refs)))
        return value

    def note_seen(self, value: Value, seats: Whole) -> None:
        """A part of a card, such as its suit, does not tell which it is."""
        refs, trail = self._sources.refs(value), self.trail_of(value)
        if trail and len(set(refs)) == self._sizes[refs[0]]:
            self.log.seen(trail.word, seats)

    def copy_with_trail(self, value: Value, trail: Trail) -> Value:
        return self.with_trail(self._sources.copied(value, lambda ref: Freeze(ref.type, (ref,))), trail)

    def note_name(self, value: Value) -> None:
        """Once the rules have a name for an item that still lies where it was read, they may pick it by any test."""
        if (trail := self.trail_of(value)) and not trail.is_removed and trail.is_moving is not False:
            self.with_trail(value, replace(trail, is_moving=False))

    def note_move(self, value: Value, target: Hashable) -> Trail | None:
        if trail := self.trail_of(value):
            self.facts.moves.update((name, target) for name in names_of(trail.holder))
        return trail

    # What the tracer calls.

    def note_list(self, storage: ListStorage) -> None:
        if self.is_needed and not storage.notes and (storage.origin in self._noted):
            storage.add_notes()
            self.code.private.add(cast(Operand, storage.notes and storage.notes.base))

    def read(self, holder: Storage, place: Sequence[Whole], value: Value) -> Value:
        is_secret = face_down.is_hidden(holder) or self._is_followed(holder)
        if not (is_secret or (self.is_needed and face_down.is_list(holder))):
            return value
        t, word = self._t, self.word_at(holder, place)
        if self.face_down.may_be(holder) and self._is_of_one_card:
            value = self.as_one_card(holder, value, word, Items(list(place)))
        elif is_secret:
            source = ORDER if self.face_down.may_be(holder) else HIDDEN
            value = self._sources.derived(value, self._sources.number((t.code.where, holder.key), source), word)
        is_moving: Truth = not (t.frames and t.frame.is_authors) or isinstance(place[-1] if place else 0, int)
        if is_moving and isinstance(holder, ListStorage):
            with self.code.privately():
                is_moving = ar.nonzero(ar.bitwise("and", word, IS_MOVING))
        return self.with_trail(value, Trail(holder, word, is_moving))

    @property
    def _is_of_one_card(self) -> bool:
        """Whether the rules are reading one item by its index, as in deck[-1], and not going through the list."""
        node, frame = self._t.node, self._t.frames[-1] if self._t.frames else None
        is_index = isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Slice)
        return is_index and frame is not None and frame.is_authors and not isinstance(frame.scope, Comprehension)

    def as_one_card(self, holder: Storage, value: Value, word: Whole, found_by: Value) -> Value:
        """Alone, it tells nothing of the order of the others."""
        source = self._sources.number((self.code.where, holder.key), UNSEEN)
        return self._sources.renewed(value, source, word, *self._sources.refs(found_by))

    def before_putting(self, holder: Storage, place: Sequence[Whole], value: Value) -> None:
        if self.is_shuffling or not (self.is_needed or face_down.is_hidden(holder)):
            return
        if isinstance(holder, ListStorage):
            trail = self.note_move(value, holder.origin)
            if holder.notes:
                self.put_word(holder, place, self._noted_word(trail) if trail else 0)
            return
        t, refs = self._t, self._sources.refs(value)
        is_laid_out = t.frame.function.__module__ == lists.__name__ or self.trail_of(value)  # And not worked out.
        if self.facts.shuffled and face_down.is_list(holder) and is_laid_out:
            t.code.lines.append(markers.Put(VOID, refs, (names_of(holder)[0], t.code.where)))
        is_secret = face_down.is_hidden(holder) or self._is_followed(holder)
        self.last_word = word = self._word_for(holder, place, value) if is_secret else self.everyone
        self.end_doubt(value, word)
        if self.facts.shuffled:
            self.note_move(value, WATCHED)
            with self.code.privately():
                seats = ar.bitwise("and", word, SEATS)
            self.note_seen(value, seats)
        if not is_secret:
            return
        given = (*refs, *(index.ref for index in place if isinstance(index, Num)))
        source = self._sources.number(("write", t.code.where, holder.key), HIDDEN)
        t.code.lines.append(markers.Hide(VOID, (as_word(t.code, word), *given), source, face_down.is_hidden(holder)))
        if self.has_words(holder):
            self.put_word(holder, place, word)

    def _noted_word(self, trail: Trail) -> Whole:
        with self.code.privately():
            word = ar.bitwise("and", trail.word, _LARGEST_WORD - CARD + SEATS)
            return ar.bitwise("or", word, ar.select(trail.is_moving, IS_MOVING, 0))

    def _word_for(self, holder: Storage, place: Sequence[Whole], value: Value) -> Whole:
        if not self.has_words(holder):
            return self.viewers_of(holder, place)
        trail = self.note_move(value, WATCHED)
        is_shifted = trail is not None and trail.holder is holder and not trail.is_removed and self._is_within_a_list
        with self.code.privately():
            old = ar.select(trail.is_moving, trail.word, 0) if trail else 0
            card = ar.bitwise("and", old, _LARGEST_WORD - CARD)
            card = ar.select(ar.nonzero(card), card, self.new_card()) if not is_shifted else card
            word = ar.bitwise("or", card, ar.bitwise("and", old, SEATS))
            if is_shifted or self.face_down.keeps_down(holder, self.code.where):
                return word
            return ar.bitwise("or", word, self.viewers_of(holder, place))

    @property
    def _is_within_a_list(self) -> bool:
        """Whether one of a list's own methods is closing a gap, or making one."""
        return not self._t.frame.is_authors and self._t.frame.function.__name__ in ("pop", "insert", "delete_slice")

    # Doubt.

    def doubt(self, trail: Trail, place: Sequence[Whole], others_left: Whole) -> Trail:
        """After a card was picked out of a pile. Who does not know which it was, knows none of the pile any more."""
        holder = trail.holder

        def put_in_doubt(other: Sequence[Whole]) -> None:
            word = self.column(holder).load(self._address(holder, other))
            lost = ar.bitwise("and", word, doubters)
            kept = ar.bitwise("and", ar.bitwise("xor", word, lost), _LARGEST_WORD - 1 - SEATS * _IN_DOUBT)
            self.put_word(holder, other, ar.bitwise("or", kept, ar.multiply(lost, _IN_DOUBT)))

        with self.code.privately():
            owner = self.viewers_of(holder, place) if face_down.is_hidden(holder) else 0
            unaware = ar.bitwise("xor", ar.bitwise("and", ar.bitwise("or", owner, trail.shown_to), SEATS), SEATS)
            doubters = ar.select(ar.nonzero(others_left), unaware, 0)
            self._each_beside(holder, place, put_in_doubt)
            word = ar.bitwise("xor", ar.bitwise("or", trail.word, doubters), doubters)
        return replace(trail, word=word, doubted_at=place)

    def end_doubt(self, value: Value, seats: Whole) -> None:
        """For the seats that now see the card that was picked."""
        trail = self.trail_of(value)
        if not (trail and trail.doubted_at is not None):
            return

        def know_again(place: Sequence[Whole]) -> None:
            in_doubt = maths.floor_divide(self.code, self.word_at(trail.holder, place), _IN_DOUBT)
            self.show_at(trail.holder, place, ar.bitwise("and", ar.bitwise("and", in_doubt, seats), SEATS))

        with self.code.privately():
            self._each_beside(trail.holder, trail.doubted_at, know_again)

    def _each_beside(self, holder: Storage, place: Sequence[Whole], step: Callable[[Sequence[Whole]], None]) -> None:
        """For each item of the pile that this place is in."""
        (*outer, _), snapshots = self._address(holder, place)
        if isinstance(holder, ListHeap):
            heights = holder.lengths
        else:
            heights = self._board.column(cast(Leaf, cast(Part, cast(Node, holder).part.parent).parts[HEIGHT]))
        repeat(
            self.code, heights.load(StateAddress(tuple(outer), snapshots)), lambda at: step([*outer, at, *snapshots])
        )

    # Showing.

    def show_at(self, holder: Storage, place: Sequence[Whole], seats: Whole) -> None:
        with self.code.privately():
            self.put_word(holder, place, ar.bitwise("or", self.word_at(holder, place), seats))

    def show_card(self, word: Whole, seats: Whole, heaps: Sequence[ListHeap]) -> None:
        """Wherever it lies by now."""
        with self.code.privately():
            card = ar.bitwise("and", word, _LARGEST_WORD - CARD)

            def show_if_it_is(holder: Storage, place: Sequence[Whole]) -> None:
                with self.code.when(
                    ar.equal(ar.bitwise("and", self.word_at(holder, place), _LARGEST_WORD - CARD), card)
                ):
                    self.show_at(holder, place, seats)

            with self.code.when(ar.nonzero(card)):
                for node in self.followed:
                    self._each_place(node, partial(show_if_it_is, node))
                for heap in filter(self._is_followed, heaps):
                    self._each_item(heap, partial(show_if_it_is, heap))

    def _each_place(self, node: Node, step: Callable[[Sequence[Whole]], None]) -> None:
        board, leaf = self._board, cast(Leaf, node.part)
        sizes, snapshots = list(map(board.size, leaf.sizes)), (0,) * len(board.outlived_around(leaf))

        if leaf.in_pile:
            board.for_each(sizes[:-1], lambda indices: self._each_beside(node, [*indices, 0, *snapshots], step))
        else:
            board.for_each(sizes, lambda indices: step([*indices, *snapshots]))

    def _each_item(self, heap: ListHeap, step: Callable[[Sequence[Whole]], None]) -> None:
        repeat(self.code, heap.places_used.load(NOWHERE), lambda place: self._each_beside(heap, [place, 0], step))

    def mark_shown(self, value: Value) -> None:
        """A look ahead stops here, unless its seat knows the value."""
        self.code.lines.append(markers.Show(VOID, self._sources.refs(Items([value]))))

    @contextmanager
    def shuffling(self) -> Iterator[None]:
        self.is_shuffling = True
        try:
            yield
        finally:
            self.is_shuffling = False
