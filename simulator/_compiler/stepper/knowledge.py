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
from simulator._compiler.stepper.code import StepCode
from simulator._compiler.stepper.face_down import FaceDown, SeeingFacts, names_of
from simulator._compiler.stepper.sources import HIDDEN, ORDER, UNSEEN, Sources
from simulator._model.game import MOST_SEATS
from simulator._model.schema import HEIGHT, Leaf, Owner
from simulator._model.state import Count

SEATS, _IS_MOVING, _CARD = (1 << MOST_SEATS) - 1, 1 << MOST_SEATS, 2 << MOST_SEATS  # The parts of a word.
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
        self.is_shuffling = False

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
            return word if self.face_down.may_be(holder) else ar.bitwise("or", word, self._viewers_of(holder, place))

    def put_word(self, holder: Storage, place: Sequence[Whole], word: Whole) -> None:
        if not isinstance(holder, ListStorage):
            self.column(holder).put(self._address(holder, place), word)
        elif holder.notes:
            holder.notes.store(place, word)

    def _viewers_of(self, holder: Storage, place: Sequence[Whole]) -> Whole:
        if not (isinstance(holder, Node) and holder.part.hidden):
            return self.everyone
        return self.bit_of(place[0]) if holder.part.owner is Owner.SEAT else 0

    def bit_of(self, seat: Whole) -> Whole:
        return maths.shift_left(self.code, 1, ar.within(seat, 0, self._board.design.players - 1))

    def new_card(self) -> Whole:
        """A word that no seat has seen."""
        cards = self._board.beside(self._board.schema.root, "cards", Count(max=_LARGEST_WORD // _CARD))
        with self.code.privately():
            cards.put(NOWHERE, number := ar.add(cards.load(NOWHERE), 1))
            return ar.multiply(number, _CARD)

    # Trails.

    def trail_of(self, value: Value) -> Trail | None:
        refs = self._sources.refs(value) if self._trails else ()
        trails = [self._trails.get(ref) for ref in refs]
        return trails[0] if trails and all(trail is trails[0] for trail in trails) else None

    def with_trail(self, value: Value, trail: Trail) -> Value:
        """Of a value whose numbers have just been made."""
        self._trails |= dict.fromkeys(self._sources.refs(value), trail)
        return value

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
                is_moving = ar.nonzero(ar.bitwise("and", word, _IS_MOVING))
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
        if not (face_down.is_hidden(holder) or self._is_followed(holder)):
            return
        word = self._word_for(holder, place, value)
        given = (*refs, *(index.ref for index in place if isinstance(index, Num)))
        source = self._sources.number(("write", t.code.where, holder.key), HIDDEN)
        t.code.lines.append(markers.Hide(VOID, (as_word(t.code, word), *given), source, face_down.is_hidden(holder)))
        if self.has_words(holder):
            self.put_word(holder, place, word)

    def _noted_word(self, trail: Trail) -> Whole:
        with self.code.privately():
            word = ar.bitwise("and", trail.word, _LARGEST_WORD - 1 - _IS_MOVING)
            return ar.bitwise("or", word, ar.select(trail.is_moving, _IS_MOVING, 0))

    def _word_for(self, holder: Storage, place: Sequence[Whole], value: Value) -> Whole:
        if not self.has_words(holder):
            return self._viewers_of(holder, place)
        trail = self.note_move(value, WATCHED)
        is_shifted = trail is not None and trail.holder is holder and not trail.is_removed and self._is_within_a_list
        with self.code.privately():
            old = ar.select(trail.is_moving, trail.word, 0) if trail else 0
            card = ar.bitwise("and", old, _LARGEST_WORD - _CARD)
            card = ar.select(ar.nonzero(card), card, self.new_card()) if not is_shifted else card
            word = ar.bitwise("or", card, ar.bitwise("and", old, SEATS))
            if is_shifted or self.face_down.keeps_down(holder, self.code.where):
                return word
            return ar.bitwise("or", word, self._viewers_of(holder, place))

    @property
    def _is_within_a_list(self) -> bool:
        """Whether one of a list's own methods is closing a gap, or making one."""
        return not self._t.frame.is_authors and self._t.frame.function.__name__ in ("pop", "insert", "delete_slice")

    # Showing.

    def show_at(self, holder: Storage, place: Sequence[Whole], seats: Whole) -> None:
        with self.code.privately():
            self.put_word(holder, place, ar.bitwise("or", self.word_at(holder, place), seats))

    def show_card(self, word: Whole, seats: Whole, heaps: Sequence[ListHeap]) -> None:
        """Wherever it lies by now."""
        with self.code.privately():
            card = ar.bitwise("and", word, _LARGEST_WORD - _CARD)

            def show_if_it_is(holder: Storage, place: Sequence[Whole]) -> None:
                with self.code.when(
                    ar.equal(ar.bitwise("and", self.word_at(holder, place), _LARGEST_WORD - _CARD), card)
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

        def each_in_pile(indices: tuple[Whole, ...]) -> None:
            assert leaf.parent
            height = board.column(cast(Leaf, leaf.parent.parts[HEIGHT])).load(StateAddress(indices, snapshots))
            repeat(self.code, height, lambda at: step([*indices, at, *snapshots]))

        if leaf.in_pile:
            board.for_each(sizes[:-1], each_in_pile)
        else:
            board.for_each(sizes, lambda indices: step([*indices, *snapshots]))

    def _each_item(self, heap: ListHeap, step: Callable[[Sequence[Whole]], None]) -> None:
        def each_in_list(place: Whole) -> None:
            repeat(self.code, heap.lengths.load(StateAddress((place,))), lambda at: step([place, at]))

        repeat(self.code, heap.places_used.load(NOWHERE), each_in_list)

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
