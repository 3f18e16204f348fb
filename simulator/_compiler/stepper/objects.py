"""Lists the fields of objects as numbers in fixed places, for bots: those of the state, and those of an option.

A list shows its length, its first items, and sums over all its items. What a seat has not seen is left out.
"""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from simulator._compiler.game.board import StateAddress
from simulator._compiler.game.lasting_lists import LastingList
from simulator._compiler.game.objects import MadeObject
from simulator._compiler.game.state import Node, State, StateRecord
from simulator._compiler.game.stored import StoredValue
from simulator._compiler.game.tables import RowAt
from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir import maths
from simulator._compiler.ir.memory import Array, repeat
from simulator._compiler.ir.number import FLOAT, INT, Num, Span, Truth, Whole, kind_of
from simulator._compiler.python import constants
from simulator._compiler.python.values import Instance, Items, Storage, TaggedUnion, Value, heap_of, is_a, is_static
from simulator._compiler.stepper.knowledge import Knowledge
from simulator._model.labels import fields_of, told
from simulator._model.schema import HEIGHT, PLAYER, Leaf, Owner

_DEPTH, _FIRST_ITEMS, _MOST_KINDS, _STEPS_OF_A_FRACTION = 4, (8, 3), 64, 16


@dataclass(frozen=True)
class _Spot:
    name: str
    depth: int = _DEPTH
    lists: int = 0  # How many are around it.
    is_summed: bool = False

    def inner(self, name: object) -> "_Spot":
        return _Spot(f"{self.name}.{name}", self.depth - 1, self.lists, self.is_summed)


class FieldList:
    """`names` has the name of each word from `first_word` on, with whether it is a label."""

    def __init__(self, state: State, knowledge: Knowledge, most: int) -> None:
        self._state, self._t, self._code, self._knowledge = state, state.t, state.t.code, knowledge
        self._most, self.first_word = most, self._code.work_space(8 * most) // 8
        self.names: dict[str, bool] = {}
        self._viewer: Whole = 0

    @property
    def _words(self) -> Array:
        return Array(self._code, self._code.word(self.first_word), [self._most], Span(INT, -(2**50), 2**50))

    def list_state(self, viewer: Whole) -> None:
        self._viewer, start = viewer, self._code.reserve()
        for leaf, stored in self._state.stored:
            self._list_leaf(leaf, stored)
        with self._code.at(start):
            repeat(self._code, len(self.names), self._clear, unrolled=1)

    def _clear(self, at: Whole) -> None:
        self._words.store([at], 0)

    def list_option(self, choice: str, option: Value, viewer: Whole) -> None:
        """The caller clears the words."""
        self._viewer = viewer
        self._list(option, _Spot(f"answer {choice}", depth=2, lists=len(_FIRST_ITEMS)))

    def _list_leaf(self, leaf: Leaf, stored: StoredValue) -> None:
        board, node = self._state.board, self._state.nodes[leaf.path]
        shape, snapshots = board.design.layout.shapes[leaf], (0,) * len(board.outlived_around(leaf))
        for outer in np.ndindex(*(shape[:-1] if leaf.in_pile else shape)):
            indices: list[Whole] = list(outer)
            if leaf.owner is Owner.SEAT:
                indices[0] = maths.modulo(self._code, ar.add(self._viewer, outer[0]), board.design.players)
            spot = _Spot(f"{'.'.join(leaf.path)} {list(outer)}")
            if leaf.in_pile and leaf.hidden and leaf.owner is Owner.SEAT and outer[0]:
                spot = _Spot(spot.name, lists=len(_FIRST_ITEMS))  # Nobody sees the order of another's hand.
            if leaf.in_pile:
                heights = cast(Node, self._state.nodes[(*leaf.path[:-1], HEIGHT)]).column
                height = heights.load(StateAddress(tuple(indices), snapshots))
                self._list_items(node, stored, indices, snapshots, height, spot)
            else:
                with self._code.when(self._is_seen(node, [*indices, *snapshots])):
                    self._list(stored.get(StateAddress(tuple(indices), snapshots)), spot)

    def _is_seen(self, holder: Storage, place: Sequence[Whole]) -> Truth:
        return ar.nonzero(
            ar.bitwise("and", self._knowledge.word_at(holder, place), self._knowledge.bit_of(self._viewer))
        )

    def _list_items(
        self,
        holder: Storage,
        stored: StoredValue,
        outer: Sequence[Whole],
        snapshots: tuple[int, ...],
        count: Whole,
        spot: _Spot,
    ) -> None:
        def list_item(index: Whole, at: _Spot) -> None:
            with self._code.when(self._is_seen(holder, [*outer, index, *snapshots])):
                self._list(stored.get(StateAddress((*outer, index), snapshots)), at)

        summed = _Spot(f"{spot.name} all", spot.depth, spot.lists + 1, is_summed=True)
        repeat(self._code, count, lambda index: list_item(index, summed), unrolled=0)
        for at in range(0 if spot.is_summed or spot.lists >= len(_FIRST_ITEMS) else _FIRST_ITEMS[spot.lists]):
            with self._code.when(ar.less(at, count)):
                list_item(at, _Spot(f"{spot.name} item {at}", spot.depth, spot.lists + 1))

    def _list(self, value: Value, spot: _Spot) -> None:
        if spot.depth < 0 or len(self.names) >= self._most:
            return
        if isinstance(value, TaggedUnion):
            self._list_cases(value, spot)
        elif isinstance(value, Num):
            self._number(value, spot)
        elif isinstance(value, RowAt):
            self._label(value.numbers[0], range(len(value.storage.rows)), spot)
        elif isinstance(value, StateRecord) and value.storage.part.path == PLAYER:
            players = self._state.board.design.players
            seat = maths.modulo(self._code, ar.subtract(value.numbers[0], self._viewer), players)
            self._label(seat, range(players), spot)
        elif isinstance(value, MadeObject):
            self._list_fields(value, spot)
        elif isinstance(value, LastingList):
            heap = value.storage.lists
            self._number(count := value.length(), spot.inner("length"))
            self._list_items(heap, heap.items, value.address().indices, (), count, spot.inner("list"))
        elif isinstance(value, Instance):
            is_container = is_a(value, deque, Mapping)
            for name, field in value.fields.items():
                if not is_container or isinstance(field, LastingList):
                    self._list(field, _Spot(f"{spot.name}.{name}", spot.depth, spot.lists, spot.is_summed))
        elif isinstance(value, Items):
            for at, (item, guard) in enumerate(zip(value.items, value.guards, strict=True)):
                with self._code.when(guard):
                    self._list(item, spot.inner(at))

    def _list_fields(self, made: MadeObject, spot: _Spot) -> None:
        for name, is_there in made.fields().items():
            with self._code.when(is_there):
                self._list(made.storage.heap.field(name).get(made.address), spot.inner(name))

    def _list_cases(self, value: TaggedUnion, spot: _Spot) -> None:
        tags = sorted(value.cases)
        places = {id(value.cases[tag]): at for at, tag in enumerate(tags)}
        place = cast(Whole, constants.for_each_constant(self._t, value, lambda case: places[id(case)]))
        names = [
            told(case, 1) if is_static(case) else case.cls.__name__ if hasattr(case, "cls") else "number"
            for case in map(value.cases.get, tags)
        ]
        self._label(place, names, spot)
        groups: dict[object, list[int]] = {}
        for tag, case in value.cases.items():
            if not is_static(case):
                groups.setdefault(heap_of(case) or tag, []).append(tag)
        for group in groups.values():
            with self._code.when(ar.any_of(*(ar.equal(value.tag, tag) for tag in group))):
                self._list(value.cases[group[0]], spot)
        self._list_constants(value, spot)

    def _list_constants(self, value: TaggedUnion, spot: _Spot) -> None:
        """Cards that were made outside play, by their numbers."""
        fields = {id(case): fields_of(case) for case in value.inner() if is_static(case) and hasattr(case, "__dict__")}
        for name in dict.fromkeys(name for found in fields.values() for name in found if type(found[name]) is int):

            def number_of(case: Value, name: str = name) -> int:
                return number if type(number := fields.get(id(case), {}).get(name)) is int else 0

            self._number(cast(Whole, constants.for_each_constant(self._t, value, number_of)), spot.inner(name))

    def _label(self, place: Whole, names: Sequence[object], spot: _Spot) -> None:
        if not spot.is_summed:
            self._write(f"{spot.name} kind", ar.add(place, 1), is_label=True)
            return
        for at, name in enumerate(names[:_MOST_KINDS]):
            self._add(f"{spot.name} {name}", ar.as_count(ar.equal(place, at)))

    def _number(self, number: Whole, spot: _Spot) -> None:
        if kind_of(number) == FLOAT:
            limited = ar.smaller(ar.larger(cast(Num, number), -1e9), 1e9)
            number = maths.as_int(self._code, cast(Num, ar.multiply(limited, float(_STEPS_OF_A_FRACTION))), "rint")
        number = ar.smaller(ar.larger(ar.as_count(number), -(2**40)), 2**40)
        self._add(spot.name, number) if spot.is_summed else self._write(spot.name, number, is_label=False)

    def _place(self, name: str, is_label: bool) -> int | None:
        if name not in self.names and len(self.names) < self._most:
            self.names[name] = is_label
        return list(self.names).index(name) if name in self.names else None

    def _write(self, name: str, number: Whole, is_label: bool) -> None:
        if (at := self._place(name, is_label)) is not None:
            self._words.store([at], number)

    def _add(self, name: str, number: Whole) -> None:
        if (at := self._place(name, False)) is not None:
            self._words.store([at], ar.add(self._words.load([at]), number))
