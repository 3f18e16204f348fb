"""Heaps: room for the objects of related classes, or for lists that are kept in objects. Each field is an array.

An object is its place. Places are taken as objects are made, and given back between turns (`collector.py`).
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import cast

from simulator._compiler.game.board import StateAddress, StateBoard, StateColumn
from simulator._compiler.game.stored import StoredValue
from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.builder import Refusal
from simulator._compiler.ir.number import Whole
from simulator._compiler.ir.widths import Places
from simulator._compiler.python.shapes import Shape
from simulator._compiler.python.values import Storage
from simulator._model.schema import ITEM, Part
from simulator._model.state import Count, Flag, Pile
from simulator._model.state_messages import READ_ONLY

MOST_KEPT = 500  # So many may be in the state, and as many again may be made in a turn.
NOWHERE = StateAddress(())


class Heap(Storage):
    def __init__(
        self, board: StateBoard, name: str, title: str, is_of_strategy: bool, on_widening: Callable[[Shape], None]
    ) -> None:
        """`name` is the same in every trace, and `title` tells what it holds."""
        self.board, self.t, self.name, self._title = board, board.t, name, title
        self.key: Hashable = name
        self.is_of_strategy, self._on_widening = is_of_strategy, on_widening
        self.capacity = board.t.widths.room(Places(name), 2 * MOST_KEPT)
        self.part = Part(Pile(self.capacity), (f".{name}",), None).parts[ITEM]
        self.places_used = self._number("places used")
        self.free_count, self.free_places = self._number("free count"), self.beside("free place", Count())
        self.collect_at = self._number("collect at")  # When so many are in use.
        self.last_made = 0  # When the trace last made one.

    def _number(self, name: str) -> StateColumn:
        return self.board.beside(self.board.schema.root, f"{self.name}: {name}", Count(max=2 * MOST_KEPT))

    def beside(self, name: str, number: Count | Flag) -> StateColumn:
        return self.board.beside(self.part, name, number)

    def stored_at(self, part: Part, name: str, keys: Sequence[Hashable]) -> StoredValue:
        return StoredValue(self.board, part, name, keys, self._on_widening)

    def contents(self) -> Iterable[StoredValue]:
        raise NotImplementedError

    def place(self, number: Whole) -> Whole:
        return ar.within(number, 0, self.capacity - 1)

    def take_place(self) -> Whole:
        t, used, free = self.t, self.places_used.load(NOWHERE), self.free_count.load(NOWHERE)
        is_new, top = ar.equal(free, 0), ar.larger(ar.subtract(free, 1), 0)
        t.code.check(ar.all_of(is_new, ar.less(self.capacity, used, or_equal=True)), self._too_many, is_limit=True)
        place = ar.select(is_new, used, self.free_places.load(StateAddress((self.place(top),))))
        t.widths.note(place := cast(Whole, self.place(place)), Places(self.name))
        self.free_count.store(NOWHERE, top)
        self.places_used.store(NOWHERE, ar.add(used, is_new))
        self.last_made = t.effects.now()
        return place

    @property
    def _too_many(self) -> str:
        return (
            f"There are too many {self._title}: the state can keep {MOST_KEPT}, and a turn can make {MOST_KEPT} more. "
            "Remove those that have left play, or keep a number in place of many that are alike."
        )

    def allow_change(self, by_strategy: bool) -> None:
        if by_strategy and not self.is_of_strategy:
            raise Refusal(READ_ONLY)
