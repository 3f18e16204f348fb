"""Gives back the places of the objects and lists that the state no longer leads to: mark and sweep.

It runs between turns, when no local variable is left, and only once a heap has grown by half.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import cast

from simulator._compiler.game.board import StateAddress, StateBoard, StateColumn
from simulator._compiler.game.heaps import MOST_KEPT, NOWHERE, Heap
from simulator._compiler.game.lasting_lists import ListHeap, ListKind
from simulator._compiler.game.objects import ClassInHeap, MadeObject, ObjectHeap
from simulator._compiler.game.stored import StoredValue
from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir import maths
from simulator._compiler.ir.memory import StackCell, repeat
from simulator._compiler.ir.number import BOOL, Span, Truth, Whole
from simulator._compiler.python.shapes import Location, shapes_within
from simulator._compiler.python.values import Composite, Items, Located, Storage, Value, alternatives
from simulator._model.schema import HEIGHT, Leaf, Part
from simulator._model.state import Count

_UNSEEN, _TO_VISIT, _VISITED = range(3)


def _heap_of(storage: Storage) -> Heap | None:
    return (
        storage.heap if isinstance(storage, ClassInHeap) else storage.lists if isinstance(storage, ListKind) else None
    )


def _heaps_in(contents: Iterable[StoredValue]) -> Iterator[Heap]:
    for stored in contents:
        storages = (part.storage for part in shapes_within(stored.shape) if isinstance(part, Location))
        yield from filter(None, map(_heap_of, storages))


class Collector:
    def __init__(self, board: StateBoard, roots: Sequence[tuple[Leaf, StoredValue]]) -> None:
        self._board, self._code = board, board.code
        self._roots = [(leaf, stored) for leaf, stored in roots if any(_heaps_in([stored]))]
        self._reached = list(dict.fromkeys(_heaps_in(stored for _, stored in self._roots)))
        for heap in self._reached:
            self._reached += [
                inner for inner in dict.fromkeys(_heaps_in(heap.contents())) if inner not in self._reached
            ]

    def collect(self, grown: Sequence[Heap]) -> None:
        """`grown` are the heaps in which a turn makes something."""
        code, swept = self._code, [heap for heap in grown if heap in self._reached]
        for heap in grown:
            if heap not in swept:
                heap.places_used.store(NOWHERE, 0)
        if not swept:
            return
        is_due = ar.any_of(*(ar.less(heap.collect_at.load(NOWHERE), self._in_use(heap)) for heap in swept))
        with code.rarely(is_due):
            self._mark_all()
            for heap in swept:
                self._sweep(heap)

    def _in_use(self, heap: Heap) -> Whole:
        return ar.subtract(heap.places_used.load(NOWHERE), heap.free_count.load(NOWHERE))

    def _marks(self, heap: Heap) -> StateColumn:
        return heap.beside("mark", Count(max=_VISITED))

    def _each_below(self, count: Whole, most: int, step: Callable[[Whole], None]) -> None:
        def if_below(index: Whole) -> None:
            with self._code.when(ar.less(index, count)):
                step(index)

        repeat(self._code, self._code.greatest(ar.within(count, 0, most)), if_below, unrolled=0)

    def _each_place(self, heap: Heap, step: Callable[[Heap, StateAddress], None]) -> None:
        self._each_below(heap.places_used.load(NOWHERE), heap.capacity, lambda at: step(heap, StateAddress((at,))))

    def _mark_all(self) -> None:
        code = self._code
        self._has_more = StackCell(code, Span(BOOL, varying=True))
        for heap in self._reached:
            self._each_place(heap, lambda heap, address: self._marks(heap).store(address, _UNSEEN))
        self._has_more.store(False)
        for leaf, stored in self._roots:
            self._mark_root(leaf, stored)
        again = code.label()
        code.place(again)
        self._has_more.store(False)
        for heap in filter(self._leads_on, self._reached):
            self._each_place(heap, self._visit)
        code.jump_if(code.shared(self._has_more.load()), again)

    def _leads_on(self, heap: Heap) -> bool:
        return any(_heaps_in(heap.contents()))

    def _mark_root(self, leaf: Leaf, stored: StoredValue) -> None:
        board = self._board
        sizes, snapshots = list(map(board.size, leaf.sizes)), (0,) * len(board.outlived_around(leaf))

        def mark_at(indices: tuple[Whole, ...]) -> None:
            self._mark(stored.get(StateAddress(indices, snapshots)))

        def mark_pile(indices: tuple[Whole, ...]) -> None:
            heights = cast(Leaf, cast(Part, leaf.parent).parts[HEIGHT])
            height = board.column(heights).load(StateAddress(indices, snapshots))
            self._each_below(height, 2**31, lambda at: mark_at((*indices, at)))

        board.for_each(sizes[:-1], mark_pile) if leaf.in_pile else board.for_each(sizes, mark_at)

    def _visit(self, heap: Heap, address: StateAddress) -> None:
        code, marks = self._code, self._marks(heap)
        is_due = ar.equal(marks.load(address), _TO_VISIT)
        with code.rarely(is_due):
            marks.store(address, _VISITED)
            if isinstance(heap, ListHeap):
                length, items = heap.lengths.load(address), heap.items
                self._each_below(
                    length, heap.most_items, lambda at: self._mark(items.get(StateAddress((*address.indices, at))))
                )
            elif isinstance(heap, ObjectHeap):
                made = MadeObject(next(iter(heap.classes.values())), address.indices)
                for name in (name for name in heap.known.fields if any(_heaps_in([heap.field(name)]))):
                    with code.when(heap.has(made, name)):
                        self._mark(heap.field(name).get(address))

    def _mark(self, value: Value) -> None:
        places: dict[tuple[Heap, int], tuple[Whole, list[Truth]]] = {}
        for holds, case in alternatives(value):
            if isinstance(case, Located) and (heap := _heap_of(case.storage)):
                places.setdefault((heap, id(case.numbers[0])), (case.numbers[0], []))[1].append(holds)
            elif isinstance(case, Items | Composite):
                guards = case.guards if isinstance(case, Items) else [True] * len(case.inner())
                for guard, part in zip(guards, case.inner(), strict=True):
                    with self._code.when(ar.all_of(holds, guard)):
                        self._mark(part)
        for (heap, _), (place, conditions) in places.items():
            with self._code.when(ar.any_of(*conditions)):
                self._mark_place(heap, StateAddress((heap.place(place),)))

    def _mark_place(self, heap: Heap, address: StateAddress) -> None:
        marks = self._marks(heap)
        if not self._leads_on(heap):
            marks.store(address, _VISITED)
            return
        with self._code.when(ar.equal(marks.load(address), _UNSEEN)):
            marks.store(address, _TO_VISIT)
            self._has_more.store(True, self._code.mask)

    def _sweep(self, heap: Heap) -> None:
        def give_back(heap: Heap, address: StateAddress) -> None:
            with self._code.when(ar.equal(self._marks(heap).load(address), _UNSEEN)):
                free = heap.free_count.load(NOWHERE)
                heap.free_places.store(StateAddress((heap.place(free),)), address.indices[0])
                heap.free_count.store(NOWHERE, ar.add(free, 1))

        heap.free_count.store(NOWHERE, 0)
        self._each_place(heap, give_back)
        kept = ar.larger(self._in_use(heap), 0)
        heap.collect_at.store(NOWHERE, ar.smaller(ar.add(kept, maths.floor_divide(self._code, kept, 2)), MOST_KEPT))
