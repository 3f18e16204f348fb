"""Lists that are kept in an object, or are changed inside another list. Such a list is its place in a heap."""

from collections.abc import Callable, Iterable, Sequence
from typing import cast

from simulator._compiler.game.board import StateAddress, StateBoard
from simulator._compiler.game.heaps import Heap
from simulator._compiler.game.stored import StoredValue
from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.memory import Row
from simulator._compiler.ir.number import Truth, Whole
from simulator._compiler.ir.widths import Places
from simulator._compiler.python import sequences
from simulator._compiler.python.prelude import lists
from simulator._compiler.python.shapes import Shape
from simulator._compiler.python.values import Changeable, Located, Made, Site, Storage, Value, View
from simulator._model.schema import ITEM, Part
from simulator._model.state import Count, Pile

MOST_ITEMS = 500
_TOO_LONG = f"A list that lies in an object or in another list holds up to {MOST_ITEMS} items. Keep more in a Pile."


class ListHeap(Heap):
    """For the lists of all sites that may end up in one place."""

    def __init__(
        self,
        board: StateBoard,
        sites: Sequence[Site],
        lasting: Callable[[Value], Value],
        on_widening: Callable[[Shape], None],
    ) -> None:
        known = board.facts.list_sites
        name, is_of_strategy = f"lists {list(known).index(sites[0])}", all(known[site] for site in sites)
        super().__init__(board, name, "lists in objects", is_of_strategy, on_widening)
        self.sites, self.lasting, self._longest = sites, lasting, Places(f"{name}: items")
        self.most_items = board.t.widths.room(self._longest, MOST_ITEMS)
        self.lengths = self.beside("length", Count(max=MOST_ITEMS))
        self.item_part = Part(Pile(self.most_items), (*self.part.path, ".items"), self.part).parts[ITEM]
        self.items = self.stored_at(self.item_part, "a list", [("items", site) for site in sites])
        self._kinds: dict[type, ListKind] = {}
        for kind in board.facts.list_kinds:
            self.of_kind(kind)

    def contents(self) -> Iterable[StoredValue]:
        return [self.items]

    def of_kind(self, kind: type) -> "ListKind":
        if kind not in self._kinds:
            facts, self._kinds[kind] = self.board.facts, ListKind(self, kind)
            facts.list_kinds.add(kind)
            if kind is set and not facts.sets_last:
                facts.sets_last = self.t.is_outdated = True
            self.t.shapes.storages |= {("lists", site, kind): self._kinds[kind] for site in self.sites}
        return self._kinds[kind]

    def new(self, kind: type) -> "LastingList":
        place = self.take_place()
        self.lengths.store(StateAddress((place,)), 0)
        return LastingList(self.of_kind(kind), [place])

    def resize(self, address: StateAddress, length: Whole) -> None:
        self.t.code.check(ar.less(self.most_items, length), _TOO_LONG, is_limit=True)
        self.t.widths.note(ar.larger(ar.subtract(length, 1), 0), self._longest)
        self.lengths.store(address, length)


class ListKind(Storage):
    """The lists of a heap that are of one class, such as its sets."""

    def __init__(self, lists: ListHeap, kind: type) -> None:
        self.lists, self.kind, self.key = lists, kind, ("lists", lists.sites[0], kind)


class LastingList(Located, Made):
    storage: ListKind

    @property
    def cls(self) -> type:
        return self.storage.kind

    def address(self, *index: Whole) -> StateAddress:
        return StateAddress((self.storage.lists.place(self.numbers[0]), *index))

    def length(self) -> Whole:
        heap = self.storage.lists
        return ar.within(heap.lengths.load(self.address()), 0, heap.most_items)

    def get(self, index: Whole) -> Value:
        heap, address = self.storage.lists, self.address(index)
        return heap.t.item_read(heap, address.indices, heap.items.get(address))

    def allow_change(self, grows: bool) -> None:
        self.storage.lists.allow_change(by_strategy=self.storage.lists.t.read_only_before is not None)

    def set(self, index: Whole, value: Value) -> None:
        heap, address, lasting = self.storage.lists, self.address(index), self.storage.lists.lasting(value)
        heap.t.before_putting(heap, address.indices, value)
        heap.items.set(address, lasting)

    def resize(self, length: Whole) -> None:
        self.storage.lists.resize(self.address(), length)

    def append(self, value: Value) -> None:
        length = self.length()
        self.resize(ar.add(length, 1))
        self.set(ar.within(length, 0, self.storage.lists.most_items - 1), value)

    def become(self, source: View) -> None:
        self.storage.lists.t.run(lists.refill, self.recast(list), sequences.as_sequence(source))

    def recast(self, kind: type) -> "LastingList":
        return LastingList(self.storage.lists.of_kind(kind), self.numbers)

    def rows_to_reorder(self) -> list[Row]:
        return [column.row_to_reorder(self.address()) for column in self.storage.lists.items.columns()]

    def is_same(self, other: Changeable) -> Truth:
        is_near = isinstance(other, LastingList) and other.storage is self.storage
        return is_near and ar.all_equal(self.numbers, cast(LastingList, other).numbers)
