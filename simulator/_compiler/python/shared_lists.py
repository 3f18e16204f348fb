"""Local names for a list that may have been assigned to the state. Each use looks up where the list is now."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self, cast

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.number import Truth, Whole
from simulator._compiler.python import sequences
from simulator._compiler.python.lists import LocalList
from simulator._compiler.python.tracer import Tracer
from simulator._compiler.python.values import (
    Changeable,
    Composite,
    Family,
    Indexable,
    Items,
    Located,
    Storage,
    Value,
    View,
)

_FIXED_SIZE = "This list is also a List of the state, whose length is fixed. Declare a Pile, or assign a copy."


class Finder(Storage, ABC):
    """Finds the list in the state that a local list has been assigned to."""

    t: Tracer

    @abstractmethod
    def new_identity(self) -> Whole: ...

    @abstractmethod
    def found(self, identity: Whole, otherwise: View) -> Value: ...


class _FinderAt(Located):
    @property
    def cls(self) -> type:
        return Finder


class OldName(Indexable):
    @property
    def lies_in_place(self) -> bool:
        return False

    @abstractmethod
    def where_it_is(self, use: Callable[[View], Value]) -> Value: ...

    def length(self) -> Whole:
        return cast(Whole, self.where_it_is(lambda items: sequences.length(self._tracer, items)))

    def get(self, index: Whole) -> Value:
        return self.where_it_is(lambda items: sequences.item(self._tracer, items, index))

    @property
    @abstractmethod
    def _tracer(self) -> Tracer: ...


class ChangeableOldName(OldName, Changeable):
    def set(self, index: Whole, value: Value) -> None:
        self.where_it_is(lambda items: sequences.changeable(self._tracer, items).set(index, value))

    def resize(self, length: Whole) -> None:
        def resize(items: View) -> None:
            if cast(Changeable, items).can_resize:
                sequences.changeable(self._tracer, items, grows=True).resize(length)
            else:
                differs = ar.negate(ar.equal(length, sequences.length(self._tracer, items)))
                self._tracer.code.check(differs, _FIXED_SIZE)

        self.where_it_is(resize)

    def rows_to_reorder(self) -> None:
        return None


class SharedList(ChangeableOldName, LocalList):
    """A local list that may be assigned to the state. Until then, its own memory holds the items."""

    @property
    def _finder(self) -> Finder:
        trace = self.storage.trace
        return cast(Finder, trace.shapes.storages[trace.facts.shared[self.storage.origin]])

    @property
    def _tracer(self) -> Tracer:
        return self._finder.t

    def unshared(self) -> LocalList:
        return LocalList(self.storage, self.numbers)

    def identity(self) -> Whole:
        return self.storage.identity.load()

    def identify(self, identity: Whole = 0) -> None:
        is_new = isinstance(identity, int)
        self.storage.identity.store(self._finder.new_identity() if is_new else identity, self._tracer.code.mask)

    def where_it_is(self, use: Callable[[View], Value]) -> Value:
        self._tracer.aliases.note_use(self)
        found = self._finder.found(self.identity(), self.unshared())
        return self._tracer.by_cases(found, lambda items: use(cast(View, items)))

    def append(self, value: Value) -> None:
        """Only called while the list is being built."""
        self.unshared().append(value)

    def become(self, source: View) -> None:
        self.unshared().become(source)
        self.identify(source.identity() if isinstance(source, Indexable) else 0)

    def frozen(self) -> Value:
        return FrozenSharedList(_FinderAt(self._finder), cast(Items, self.unshared().frozen()), self.identity())

    def is_same(self, other: Changeable) -> Truth:
        return not isinstance(other, SharedList) and self.unshared().is_same(other)


@dataclass(eq=False)
class FrozenSharedList(OldName, Composite):
    """A shared list that is stored inside another local list."""

    finder: Located  # Located, so that a shape from an earlier trace resolves to this trace's Finder.
    items: Items
    number: Whole

    @property
    def cls(self) -> type:
        return self.items.cls

    @property
    def family(self) -> Family:
        return FrozenSharedList, self.finder.storage.key

    @property
    def _tracer(self) -> Tracer:
        return cast(Finder, self.finder.storage).t

    def inner(self) -> Sequence[Value]:
        return self.finder, self.items, self.number

    def with_inner(self, values: Sequence[Value]) -> Self:
        return type(self)(cast(Located, values[0]), cast(Items, values[1]), cast(Whole, values[2]))

    def identity(self) -> Whole:
        return self.number

    def where_it_is(self, use: Callable[[View], Value]) -> Value:
        self._tracer.aliases.note_use(self.items)
        found = cast(Finder, self.finder.storage).found(self.number, self.items)
        return self._tracer.by_cases(found, lambda items: use(cast(View, items)))
