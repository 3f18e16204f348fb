"""What else changes who has seen a card: shuffling, drawing, removing, offering and revealing."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import cast

from simulator._compiler.game.board import StateAddress, StateColumn
from simulator._compiler.game.lasting_lists import LastingList, ListHeap
from simulator._compiler.game.state import Node, State, StateList, StateRecord
from simulator._compiler.game.tables import RowAt
from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.memory import repeat
from simulator._compiler.ir.number import FLOAT, Num, Whole, kind_of
from simulator._compiler.python import comparisons, flow, sequences
from simulator._compiler.python.lists import LocalList
from simulator._compiler.python.prelude import lists
from simulator._compiler.python.values import (
    Indexable,
    Instance,
    Items,
    Storage,
    TaggedUnion,
    Value,
    is_a,
    reached_from,
)
from simulator._compiler.stepper import face_down, markers
from simulator._compiler.stepper.card_log import labelled_leaf
from simulator._compiler.stepper.face_down import names_of
from simulator._compiler.stepper.knowledge import IS_MOVING, WATCHED, Knowledge, Trail
from simulator._compiler.stepper.sources import HIDDEN, NOBODY, ORDER, UNSEEN, Sources
from simulator._machine.stepper_layout import SEATS, CardEvent
from simulator._model.game import Game
from simulator._model.schema import ITEM, PLAYER, Leaf, Owner
from simulator._model.state import Count, Purpose

_REMEMBERED = 6  # Numbers, of what one line has last shown to a seat.


@dataclass(frozen=True)
class ShownNumber:
    name: str
    column: StateColumn  # By seat: the number plus 1, or 0 before anything was shown.
    is_label: bool


def _items_of(value: Value) -> Value:
    return value.fields["_values"] if isinstance(value, Instance) and is_a(value, deque, Mapping) else value


def _holder_of(items: Value) -> Storage | None:
    if isinstance(items, StateList):
        return node if isinstance((node := items.storage.inner[ITEM]).part, Leaf) else None
    return (
        items.storage.lists
        if isinstance(items, LastingList)
        else items.storage
        if isinstance(items, LocalList)
        else None
    )


def _place_in(items: Value, index: Whole) -> Sequence[Whole]:
    if not isinstance(items, StateList | LastingList):
        return [index]
    address = items.address(index)
    return [*address.indices, *address.snapshots]


class Showing:
    def __init__(self, state: State, sources: Sources, knowledge: Knowledge) -> None:
        self._state, self._t, self._code = state, state.t, knowledge.code
        self._sources, self._knowledge, self._facts = sources, knowledge, knowledge.facts
        self.remembered: dict[str, ShownNumber] = {}
        self._lines: dict[object, int] = {}
        self._family: str | None = None  # Of the cards that are being shuffled.

    def _each_case(self, value: Value, act: Callable[[Value], Value]) -> Value:
        """An old name for a list is followed to where the list is now."""

        def where_it_is(case: Value) -> Value:
            items = _items_of(case)
            return items.where_it_is(act) if hasattr(items, "where_it_is") else act(items)

        return self._t.by_cases(value, where_it_is)

    def shuffle(self, game: Value, items: Value) -> None:
        self._each_case(items, lambda case: self._shuffle(game, case))

    def _shuffle(self, game: Value, items: Value) -> None:
        knowledge, holder = self._knowledge, _holder_of(items)
        if not holder or face_down.is_face_up(holder):
            self._t.run(Game.shuffle, game, items)
            return
        self._facts.shuffled.update(names_of(holder))
        if not knowledge.has_words(holder):
            with knowledge.shuffling():
                self._t.run(Game.shuffle, game, items)
            return
        is_local, count = isinstance(items, LocalList), sequences.length(self._t, items)

        def log_before(at: Whole) -> None:
            with self._code.privately():
                word = knowledge.word_at(holder, _place_in(items, at))
                if is_local:  # A copy may have been picked by a secret.
                    word = ar.select(ar.nonzero(ar.bitwise("and", word, IS_MOVING)), word, 0)
            self._log(CardEvent.BEFORE, word, items, at)

        def number_anew(at: Whole) -> None:
            with self._code.privately():
                word = ar.bitwise("or", knowledge.new_card(), IS_MOVING if is_local else 0)
            knowledge.put_word(holder, _place_in(items, at), word)
            self._log(CardEvent.AFTER, word, items, at)

        self._family, start = None, self._code.reserve()
        repeat(self._code, count, log_before, unrolled=1)
        with self._code.at(start):
            is_owned = isinstance(holder, Node) and holder.part.owner is Owner.SEAT
            owner = _place_in(items, 0)[0] if is_owned else -1
            knowledge.log.add(CardEvent.SHUFFLE, owner, knowledge.log.number_of(self._family or ""))
        with knowledge.shuffling():
            self._t.run(Game.shuffle, game, items)
        repeat(self._code, count, number_anew, unrolled=1)

    def _log(self, event: CardEvent, word: Whole, items: Value, at: Whole) -> None:
        knowledge, holder = self._knowledge, cast(Storage, _holder_of(items))
        with self._code.privately():
            if labelled := labelled_leaf(holder):
                self._family = labelled._family
                kind = knowledge.stored_number(cast(Node, holder), _place_in(items, at))
            else:
                card = cast(Indexable, items).get(at)
                self._family, kind = knowledge.log.family_of(card), knowledge.log.kind_of(card)
        knowledge.log.add(event, word, kind)

    def drawn(self, outcome: Whole) -> Whole:
        if not self._knowledge.is_shuffling:
            return outcome
        return cast(Whole, self._sources.derived(outcome, self._sources.number(self._code.where, ORDER), NOBODY))

    def unseen(self, outcome: Value) -> Value:
        return self._sources.derived(outcome, self._sources.number(self._code.where, UNSEEN), NOBODY)

    def pop(self, items: Value, index: Value = None) -> Value:
        knowledge, holder = self._knowledge, _holder_of(items)
        value = self._t.run(lists.pop, items, index)
        if not (holder and knowledge.is_needed):
            return value
        if index is None or isinstance(index, int):
            self._facts.drawn_from.update(names_of(holder))
        trail = knowledge.trail_of(value) or Trail(holder, 0, False)
        if knowledge.face_down.may_be(holder):
            value = knowledge.as_one_card(holder, value, trail.word, Items([index, items]))
        is_moving = trail.is_moving if isinstance(items, LocalList) else True
        trail = replace(trail, is_moving=is_moving, is_removed=True)
        if isinstance(index, Num) and not isinstance(items, LocalList) and knowledge.has_words(holder):
            trail = knowledge.doubt(trail, _place_in(items, 0), sequences.length(self._t, items))
        return knowledge.copy_with_trail(value, trail)

    def append(self, items: Value, value: Value) -> None:
        """A card may be laid down first, and only then removed from its hand."""
        knowledge, holder = self._knowledge, _holder_of(items)
        if holder and not isinstance(items, LocalList) and knowledge.is_needed:
            knowledge.mark_shown(value)  # Before the pile grows by a card that is not there yet.
        self._t.run(lists.append, items, value)
        if holder and not isinstance(items, LocalList) and self._t.frame.is_authors and knowledge.is_needed:
            trail = knowledge.trail_of(value) or Trail(holder, 0, is_moving=False)
            with self._code.privately():
                shown_to = ar.bitwise("or", trail.shown_to, knowledge.last_word)
            self._rename(value, knowledge.copy_with_trail(value, replace(trail, shown_to=shown_to)))

    def remove(self, items: Value, value: Value) -> None:
        t, knowledge, holder = self._t, self._knowledge, _holder_of(items)
        if not (holder and knowledge.is_needed and isinstance(items, StateList | LastingList)):
            t.run(lists.remove, items, value)
            return
        self._facts.chosen_from.update(names_of(holder))
        index = cast(Whole, t.run(lists.index_of, items, value))
        if knowledge.has_words(holder):
            self._take_known_first(holder, items, index, value)
        place, shown_to = _place_in(items, index), known.shown_to if (known := knowledge.trail_of(value)) else 0
        trail = Trail(holder, knowledge.word_at(holder, place), is_moving=True, is_removed=True, shown_to=shown_to)
        t.run(lists.pop, items, index)
        if knowledge.has_words(holder):
            trail = knowledge.doubt(trail, place, items.length())
        self._rename(value, knowledge.copy_with_trail(value, trail))

    def _take_known_first(self, holder: Storage, items: Indexable, index: Whole, value: Value) -> None:
        """Nobody can tell equal cards apart. So a seat that knew one of them takes it for the one that goes."""
        knowledge, code, first = self._knowledge, self._code, _place_in(items, index)
        meant = trail.word if (trail := knowledge.trail_of(value)) else 0

        def compare(other: Whole) -> None:
            place = _place_in(items, other)
            with code.privately():
                ours, theirs = knowledge.word_at(holder, first), knowledge.word_at(holder, place)
                seats = ar.bitwise("and", ar.bitwise("xor", ar.bitwise("or", ours, theirs), ours), SEATS)
            with code.when(ar.nonzero(seats)), code.when(comparisons.equals(self._t, items.get(other), value)):
                knowledge.show_at(holder, first, seats)
                with code.privately():
                    knowledge.put_word(holder, place, ar.bitwise("xor", theirs, seats))
            if not isinstance(meant, int):
                knowledge.swap_numbers_if(meant, holder, place, first)

        repeat(code, items.length(), compare, unrolled=1)

    def _rename(self, old: Value, new: Value) -> None:
        """The variables of the calling function that hold the value hold its copy from now on."""
        variables = self._t.frame.variables
        variables |= {name: new for name, value in variables.items() if flow.known(value) is old}

    def offer(self, options: Value, seat: Whole) -> None:
        """Before a question, whose options its seat sees."""
        if self._knowledge.is_needed:
            with self._code.privately():
                seats = self._knowledge.bit_of(seat)
            self._each_case(options, lambda case: self._offer(case, seats))

    def _offer(self, options: Value, seats: Whole) -> None:
        if isinstance(options, StateList | LastingList) and (holder := _holder_of(options)):
            self._facts.chosen_from.update(names_of(holder))
        self._show_items(options, seats)

    def chosen(self, option: Value, answer: Value, seat: Whole) -> Value:
        """The answer is the same card as the option, and its chooser has seen it."""
        if not (trail := self._knowledge.trail_of(option)):
            return answer
        with self._code.privately():
            chooser = self._knowledge.bit_of(seat)
            word = ar.bitwise("or", trail.word, chooser)
        return self._knowledge.with_trail(answer, Trail(trail.holder, word, is_moving=False, shown_to=chooser))

    def _show_items(self, items: Value, seats: Whole) -> None:
        knowledge, code, holder = self._knowledge, self._code, _holder_of(items)

        def show_item(index: Whole) -> None:
            assert holder
            place = _place_in(items, index)
            with code.privately():
                word = knowledge.word_at(holder, place)
                is_news = ar.negate(ar.equal(ar.bitwise("and", word, seats), seats))
            with code.when(is_news):
                knowledge.mark_shown(cast(Indexable, items).get(index))
                knowledge.log.seen(word, seats)
                knowledge.show_at(holder, place, seats)
                if isinstance(items, LocalList):
                    knowledge.show_card(word, seats, self._list_heaps)

        if isinstance(items, LocalList):
            self._facts.moves.add((items.storage.origin, WATCHED))
        if holder and knowledge.has_words(holder):
            repeat(code, cast(Indexable, items).length(), show_item, unrolled=1)
        for item, guard in zip(items.items, items.guards, strict=True) if isinstance(items, Items) else ():
            with code.when(guard):
                self._show_value(item, seats)

    def _show_value(self, value: Value, seats: Whole) -> None:
        knowledge = self._knowledge
        knowledge.end_doubt(value, seats)
        if (trail := knowledge.note_move(value, WATCHED)) and isinstance(trail.word, Num):
            with self._code.privately():
                is_news = ar.negate(ar.equal(ar.bitwise("and", trail.word, seats), seats))
            with self._code.when(is_news):
                knowledge.mark_shown(value)
                knowledge.note_seen(value, seats)
                knowledge.show_card(trail.word, seats, self._list_heaps)

    @property
    def _list_heaps(self) -> list[ListHeap]:
        return [heap for heap in self._state.heaps.all if isinstance(heap, ListHeap)]

    def reveal(self, game: Value, shown: Value, to: Value = None) -> None:
        self._facts.revealing_lines.add(self._code.where._replace(column=0))
        self._t.run(Game.reveal, game, shown, to)
        seats = self._seats
        if not (isinstance(shown, Num | TaggedUnion | RowAt) or is_a(shown, tuple)) or not self._sources.parts(shown):
            return
        trail = self._knowledge.trail_of(shown)
        with self._code.privately():
            word = ar.bitwise("or", trail.word if trail else 0, seats)
            shown_to = ar.bitwise("or", trail.shown_to if trail else 0, seats)
        if trail or (isinstance(seats, int) and seats == self._knowledge.everyone) or self._is_of_nobody(shown):
            known = self._sources.renewed(shown, self._sources.number(("shown", self._code.where), HIDDEN), word)
            self._rename(
                shown,
                self._knowledge.with_trail(known, replace(trail, word=word, shown_to=shown_to)) if trail else known,
            )

    def _is_of_nobody(self, shown: Value) -> bool:
        """Whether it is a hidden roll as it fell, so that no other seat can know it."""
        refs = self._sources.refs(shown)
        return all(isinstance(ref, markers.Derived) and self._sources.all[ref.source] is UNSEEN for ref in refs)

    def show(self, shown: Value, seats: Whole) -> None:
        self._seats = seats
        if isinstance(shown, TaggedUnion) and not any(map(sequences.is_iterable, shown.inner())):
            self._show(shown, seats)
        else:
            self._each_case(shown, lambda case: self._show(case, seats))

    def _show(self, shown: Value, seats: Whole) -> None:
        t, holder = self._t, _holder_of(shown)
        if isinstance(shown, StateRecord):
            for name, node in shown.storage.inner.items():
                if node.part.purpose is Purpose.POSITION and any(part.hidden for part in node.part.parts_within()):
                    self.show(shown.read(name, False), seats)
        elif isinstance(shown, StateList) and not holder:
            repeat(self._code, shown.length(), lambda at: self.show(shown.get(at), seats), unrolled=1)
        elif isinstance(shown, StateList | LastingList):
            self._show_items(shown, seats)
            self._remember_items(shown, seats)
        elif isinstance(shown, Items | LocalList) and not self._knowledge.trail_of(shown):
            self._show_items(shown, seats)
            self._remember_items(sequences.as_sequence(shown), seats)
        else:
            self._show_value(shown, seats)
            self._remember(shown, seats, range(_REMEMBERED))
        t.effects.change("what is known")

    def _remember_items(self, items: Items | Indexable, seats: Whole) -> None:
        t, count = self._t, sequences.length(self._t, items)
        for at in range(_REMEMBERED):
            self._write(at, seats, 0, is_label=False)
            with self._code.when(ar.less(at, count)):
                if not isinstance(count, int) or at < count:
                    self._remember(sequences.item(t, items, at), seats, range(at, at + 1))

    def _remember(self, value: Value, seats: Whole, places: range) -> None:
        self._knowledge.mark_shown(value)
        is_label = any(isinstance(part, TaggedUnion | RowAt) for part in reached_from(value))
        numbers = [value] if isinstance(value, int) else self._sources.parts(value)
        for at, number in zip(places, (number for number in numbers if kind_of(number) != FLOAT), strict=False):
            self._write(at, seats, ar.add(ar.within(ar.as_count(number), -(2**61), 2**61), 1), is_label)

    def _write(self, at: int, seats: Whole, number: Whole, is_label: bool) -> None:
        board, line = self._state.board, self._lines.setdefault(self._code.where[:2], len(self._lines) + 1)
        name = f"shown {line} {at}"
        column = board.beside(self._state.nodes[PLAYER].part, name, Count(min=None))
        was_label = name in self.remembered and self.remembered[name].is_label
        self.remembered[name] = ShownNumber(name, column, is_label or was_label)
        for seat in range(board.design.players):
            with self._code.when(ar.nonzero(ar.bitwise("and", seats, 1 << seat))):
                column.put(StateAddress((seat,)), number)
