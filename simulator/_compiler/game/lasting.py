"""All heaps of a trace, and what it takes for a value to last beyond the turn that made it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from types import MethodType
from typing import cast

from simulator._compiler.game.board import StateBoard
from simulator._compiler.game.heaps import Heap
from simulator._compiler.game.lasting_lists import LastingList, ListHeap, ListKind
from simulator._compiler.game.objects import ObjectHeap
from simulator._compiler.game.stored import StoredValue
from simulator._compiler.game.tables import AllRows
from simulator._compiler.ir.builder import Refusal
from simulator._compiler.python import classes, sequences
from simulator._compiler.python.facts import Retrace
from simulator._compiler.python.frames import Closure, detached
from simulator._compiler.python.lists import LocalList, make_lasting, origins_of
from simulator._compiler.python.shapes import Location, Shape, Union, shapes_within
from simulator._compiler.python.shared_lists import FrozenSharedList
from simulator._compiler.python.tracer import HeapObject, Thing
from simulator._compiler.python.values import (
    CONSTANT,
    INSIDE,
    Bound,
    Changeable,
    Composite,
    Dynamic,
    Indexable,
    Instance,
    Items,
    Site,
    TaggedUnion,
    Value,
    described,
    is_a,
    is_static,
    reached_from,
)
from simulator._model.schema import Part

_STATE_IN_AN_OBJECT = (
    "This list is a piece of the state, and cannot lie in an object or a pile too. Keep a copy there, made with "
    "list(...), or keep the player or game that has the list."
)


class Heaps:
    def __init__(self, board: StateBoard) -> None:
        self._board, self._t, self._facts = board, board.t, board.facts
        self._objects: dict[tuple[type, bool], ObjectHeap] = {}
        self._lists: dict[Site, ListHeap] = {}
        # A shape from an earlier trace finds only what is there.
        for name in board.design.tables if self._facts.stored_shapes else ():
            _ = board.tables[name]
        for key in list(self._facts.objects):
            self._object_heap(key)
        for site in list(self._facts.list_sites):
            self._list_heap(site)

    @property
    def all(self) -> list[Heap]:
        return [*self._objects.values(), *dict.fromkeys(self._lists.values())]

    def stored_in_state(self, part: Part) -> StoredValue:
        return StoredValue(self._board, part, part.name, [part.path], self._share_heaps)

    @property
    def _is_in_strategy(self) -> bool:
        return self._t.read_only_before is not None

    # Objects.

    def _object_heap(self, key: tuple[type, bool]) -> ObjectHeap:
        if key not in self._objects:
            self._objects[key] = ObjectHeap(self._board, key, self.lasting, self._share_heaps)
        return self._objects[key]

    def new_object(self, cls: type, initialise: Callable[[HeapObject], object]) -> HeapObject:
        return self._object_heap((classes.root_of(cls), self._is_in_strategy)).new(cls, initialise)

    # Lists.

    def _leader(self, site: Site) -> Site:
        """One site stands for all that share a heap."""
        while self._facts.lasting.get(site, site) != site:
            site = self._facts.lasting[site]
        return site

    def _list_heap(self, site: Site) -> ListHeap:
        if site not in self._lists:
            known = self._facts.list_sites
            known.setdefault(site, self._is_in_strategy)
            sites = [other for other in known if self._leader(other) == self._leader(site)]
            self._lists |= dict.fromkeys(sites, ListHeap(self._board, sites, self.lasting, self._share_heaps))
        return self._lists[site]

    def new_list(self, origin: Site, kind: type) -> LastingList:
        return self._list_heap(origin).new(kind)

    def _share_heaps(self, shape: Shape) -> None:
        """Lists that may lie in one place get one heap, or each use of that place would be written for each."""
        for union in (part for part in shapes_within(shape) if isinstance(part, Union)):
            kinds = [case.storage for case in union.parts if isinstance(case, Location)]
            leaders = [self._leader(kind.lists.sites[0]) for kind in kinds if isinstance(kind, ListKind)]
            for leader in set(leaders[1:]) - set(leaders[:1]):
                self._facts.lasting[leader], self._t.is_outdated = leaders[0], True

    # Values.

    def lasting(self, value: Value) -> Value:
        """The same value, in a form that needs nothing of this turn's."""
        t = self._t
        if isinstance(value, TaggedUnion):
            return t.by_cases(value, self.lasting) if any(map(_needs_the_turn, reached_from(value))) else value
        if isinstance(value, MethodType):
            return Bound(value.__func__, (value.__self__,))
        if not isinstance(value, Dynamic) or isinstance(value, Thing | LastingList | AllRows):
            return value
        if isinstance(value, FrozenSharedList):
            return self._moved(value.items)
        if isinstance(value, Items) and (is_a(value, tuple, frozenset) or value.origins <= {CONSTANT}):
            return replace(value, items=list(map(self.lasting, value.items)))
        if isinstance(value, Items | LocalList):
            return self._moved(value)
        if isinstance(value, Composite):
            return self._of_composite(detached(value) if isinstance(value, Closure) else value)
        if isinstance(value, Changeable) and not value.is_permanent:
            raise Refusal(_STATE_IN_AN_OBJECT)
        if isinstance(value, Changeable):
            return value
        return self._copied(cast(Indexable, value))

    def _of_composite(self, value: Composite) -> Value:
        if not value.outlasts_trace:
            raise Refusal(f"This is {described(value)}, which cannot be kept. Make it a list.")
        keys = value.fields["_keys"] if isinstance(value, Instance) and is_a(value, Mapping) else None
        # A dict whose keys never change is read much faster if they are compiled in.
        has_fixed_keys = isinstance(keys, Items) and bool(keys.items) and all(map(is_static, keys.items))
        is_new = has_fixed_keys and INSIDE not in cast(Items, keys).origins
        return value.with_inner([part if part is keys and is_new else self.lasting(part) for part in value.inner()])

    def _moved(self, items: Items | LocalList) -> Value:
        """From the next trace on, it is made in a heap. Until then a copy stands for it, to learn more."""
        origins = origins_of(items)
        make_lasting(self._t, origins)
        self._t.is_outdated = True
        site = items.storage.origin if isinstance(items, LocalList) else next(iter(items.origins - {CONSTANT}))
        if len(origins) > 1 or site is INSIDE:
            raise Retrace
        copy = self.new_list(site, items.cls)
        copy.become(items)
        return copy

    def _copied(self, items: Indexable) -> Value:
        """Of a list that the rules have worked out. Each read of it counts as a new list."""
        site = self._t.here(), "a copy"
        self._facts.make_lasting(site)
        copy = self.new_list(site, items.cls if items.cls in (list, tuple) else tuple)
        copy.become(sequences.view(self._t, items))
        return copy


def _needs_the_turn(part: Value) -> bool:
    if isinstance(part, Items):
        return not (is_a(part, tuple, frozenset) or part.origins <= {CONSTANT})
    return isinstance(part, Closure | MethodType) or (
        isinstance(part, Dynamic)
        and not isinstance(part, TaggedUnion | Thing | LastingList | AllRows | Instance | Bound)
    )
