"""Local lists that are changed, or whose length is known only at run time, and so live in memory."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import NamedTuple, cast

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.builder import Refusal
from simulator._compiler.ir.emitter import WORK
from simulator._compiler.ir.instructions import I8
from simulator._compiler.ir.memory import Array, Row, StackCell, cell_bytes, repeat, stored_type
from simulator._compiler.ir.number import INT, USUAL_TYPES, Span, Truth, Whole, bounds, is_varying
from simulator._compiler.python.effects import Scratch
from simulator._compiler.python.facts import USUAL_REVISIONS, Retrace
from simulator._compiler.python.shapes import Shape, loosened, origins_within
from simulator._compiler.python.trace import Trace
from simulator._compiler.python.values import (
    CONSTANT,
    INSIDE,
    Changeable,
    Composite,
    Dynamic,
    Items,
    Located,
    Made,
    Site,
    Storage,
    TaggedUnion,
    Value,
    View,
    alternatives,
    reached_from,
)

MOST_ITEMS, MOST_ITEMS_IN_LANES, MOST_ITEMS_INSIDE = 4096, 127, 16
MOST_IDENTITIES = 2**30
OUT_OF_RANGE = "An index is out of range."
_FITS_THE_STACK = _SHORT = 16


class ListStorage(Storage, Scratch):
    """The memory of the lists that one expression makes. Its items' shape is that of the first one stored."""

    def __init__(self, trace: Trace, origin: Site, length: Whole | None, kind: type) -> None:
        code = trace.code
        self.trace, self.origin, self.kind, self.born = trace, origin, kind, trace.effects.now()
        self.made_at = self.born
        trace.lists_made[origin] += 1
        self.key = origin, trace.lists_made[origin]
        trace.shapes.storages[self.key] = self
        self.grows = origin in trace.facts.growing or length is None
        most = MOST_ITEMS if code.lanes == 1 else MOST_ITEMS_IN_LANES
        self.capacity = max(length, 0) if isinstance(length, int) and not self.grows else most
        if self.capacity > 100_000 // code.lanes:
            raise Refusal(f"A local list of {self.capacity:,} items is too long.")
        self.count = StackCell(code, Span(INT, 0, self.capacity, varying=True))
        self.longest = StackCell(code, Span(INT, 0, self.capacity))  # In any lane, so far.
        with code.at(code.entry):
            self.count.store(0)
            self.longest.store(0)
            if origin in trace.facts.shared:
                self.identity = StackCell(code, Span(INT, 0, 2 * MOST_IDENTITIES - 1, varying=True))
                self.identity.store(0)
        self.shape = trace.shapes.recalled(trace.facts.item_shapes.get(origin))
        self.is_shared = False  # It stands for a list that is also kept elsewhere, so neither may change.
        self.copies: list[ListStorage] = []
        self.last_change = 0
        self.most = 0  # The greatest length that any code so far may give it.
        self.is_unbuilt = False  # It has only a length, since it is a join whose items nobody needs.
        self.lanes: Truth | None = None  # Those that have made it, unless it stands for other lists.
        self._has_overwritten_others = False
        trace.latest_list = self.born
        self.notes: Array | None = None
        self._guessed = self._was_taken_for_empty = False
        self._arrays: list[Array] | None = None

    @property
    def bound(self) -> int | None:
        """In lanes: a short length that it cannot exceed here. A loop may grow it later, and come back."""
        is_in_later_loop = any(start >= self.born for start in self.trace.loop_starts)
        return None if self.trace.code.lanes == 1 or is_in_later_loop or self.most > _SHORT else self.most

    def belong_to(self, lanes: Truth) -> None:
        """Those that make it now. Unless others may still need what it held before, that is forgotten."""
        facts = self.trace.facts
        if self.origin not in facts.taken_from_loops and self.origin not in facts.shared:
            self.lanes, self._has_overwritten_others = lanes, is_varying(lanes)
            if self.trace.code.lanes > 1:
                self.longest.store(0)

    def lanes_to_write(self) -> Truth:
        """If all that have made it are active, the others may be written too, which saves a blend for each store."""
        return True if self.trace.code.mask is self.lanes else self.trace.code.mask

    def leave_loop(self) -> None:
        """Some lanes take it out of a loop, in whose next pass the others make it anew."""
        self.trace.facts.taken_from_loops.add(self.origin)
        if self._has_overwritten_others:
            raise Retrace

    def need_items(self) -> None:
        self.trace.facts.needed_lists.add(self.origin)
        if self.is_unbuilt:
            raise Retrace

    def stand_for_others(self, since: int) -> None:
        """It is filled where paths meet, and that code is written out of order."""
        self.born, self.most = since, MOST_ITEMS

    def is_taken_for_empty(self) -> bool:
        """If so, the trace is outdated by the first item."""
        is_empty = self.shape is None and not self.trace.facts.assumes_numbers
        self._was_taken_for_empty |= is_empty
        return is_empty

    def arrays(self) -> list[Array]:
        if self._arrays is None:
            if self.shape is None and not self.is_taken_for_empty():
                self.shape, self._guessed = Span(INT, types=USUAL_TYPES[INT]), True
                self.trace.has_assumed_numbers = True
            self._arrays = [self._array(*numbered) for numbered in enumerate(self.trace.shapes.spans(self.shape))]
        return self._arrays

    @property
    def arrays_in_use(self) -> list[Array]:
        return [*(self._arrays or []), *([self.notes] if self.notes else [])]

    def add_notes(self) -> None:
        """A number of the compiler's own beside each item."""
        self.notes = self._array(-1, Span(INT))

    def _array(self, number: int, span: Span) -> Array:
        code, span = self.trace.code, self.trace.widths.span((self.origin, number), span.kind)
        if self.capacity <= _FITS_THE_STACK:
            base = code.alloca(code.type(stored_type(code, span)), max(self.capacity, 1))
        else:
            with code.at(code.entry):
                base = code.offset(WORK, I8, code.work_space(self.capacity * cell_bytes(code, span)))
        return Array(code, base, [self.capacity], span)

    def expect(self, shape: Shape) -> None:
        shapes, known = self.trace.shapes, self.trace.facts.item_shapes
        if self.shape is None and not self._was_taken_for_empty:
            self.shape = loosened(shape)
        elif self._guessed and loosened(shape) != self.shape:
            raise known.learn(self.origin, loosened(shape))
        elif not shapes.covers(self.shape, shape):  # The trace goes on, since the next item may be new too.
            self.shape, self._arrays = loosened(shapes.join(self.shape, shape)), None
            if self.origin in self.trace.widened_lists:
                known[self.origin] = self.shape
            else:
                known.learn(self.origin, self.shape)
            if known.revisions[self.origin] > USUAL_REVISIONS and self.trace.facts.make_lasting(*origins_within(shape)):
                raise Retrace  # Its items keep growing, so they need memory of their own.
            self.trace.widened_lists.add(self.origin)
            self.trace.is_outdated = True
        self._guessed = False

    def share(self, since: int = 0) -> None:
        """From that time on neither it nor its copies may change."""
        if self.last_change > since:
            raise self.moved_to_heap()
        if not self.is_shared:
            self.is_shared = True
            for copy in self.copies:
                copy.share(since)

    def origins(self) -> set[Site]:
        """Its own, and those of the lists that it is a copy of."""
        found, pending = set[Site](), [self.origin]
        while pending:
            found.add(origin := pending.pop())
            pending += self.trace.facts.copied_from.get(origin, set()) - found
        return found

    def moved_to_heap(self) -> Exception:
        """It is changed while it has two names, or lies in another list. In a heap it is one list under all."""
        return move_to_heap(self.trace, self.origins())


class Pieces(NamedTuple):
    """What a list was joined from."""

    lists: list[View]
    read: frozenset[Hashable]  # All the memory that their lengths and items come from.
    are_alike: bool  # They are all in memory, with items of one shape.


class LocalList(Located, Made):
    """Its one number is its length, unless it grows."""

    storage: ListStorage
    pieces: Pieces | None = None
    is_walked = False  # It is read by a loop that could go through its pieces instead.

    @classmethod
    def blank(
        cls, trace: Trace, origin: Site, length: Whole | None = None, kind: type = list, lanes: Truth | None = None
    ) -> "LocalList":
        """A list whose items are yet to be set. Without a length it is empty, and can grow."""
        storage = ListStorage(trace, origin, length, kind)
        if lanes is not None:
            storage.belong_to(lanes)
        length = 0 if length is None else ar.larger(length, 0)
        _check_room(trace, ar.less(storage.capacity, length))
        length = ar.within(length, 0, storage.capacity)
        made = LocalList(storage, [] if storage.grows else [length])
        trace.note_list(storage, length)
        if storage.grows or is_varying(length):
            made.resize(length)
        return cast(LocalList, trace.with_identity(made)) if origin in trace.facts.shared else made

    @property
    def cls(self) -> type:
        return self.storage.kind

    def unshared(self) -> "LocalList":
        """What its own memory holds."""
        return self

    def length(self) -> Whole:
        self.storage.trace.effects.read(self.storage)
        self.storage.trace.aliases.note_use(self)
        if self.numbers:
            return self.numbers[0]
        count = self.storage.count.load()
        return count if (bound := self.storage.bound) is None else ar.within(count, 0, max(bound, 1))

    def extent(self) -> Whole:
        """A bound on the length that all lanes share."""
        length = self.length()
        return (self.storage.bound or self.storage.longest.load()) if is_varying(length) else length

    def allow_change(self, grows: bool) -> None:
        storage, trace = self.storage, self.storage.trace
        if trace.read_only_before is not None and storage.born < trace.read_only_before:
            raise Refusal("A strategy cannot change the options that it is given. Change a copy, made with list(...).")
        storage.need_items()
        if storage.is_shared:
            raise storage.moved_to_heap()
        if grows and not storage.grows:
            raise trace.facts.growing.learn(storage.origin)
        trace.effects.change(storage)
        trace.aliases.note_change(self)
        storage.last_change = trace.effects.now()

    def resize(self, length: Whole) -> None:
        self._set_length(length, is_one_more=False)

    def _set_length(self, length: Whole, is_one_more: bool) -> None:
        storage, code = self.storage, self.storage.trace.code
        _check_room(storage.trace, ar.less(storage.capacity, length))
        storage.count.store(length, storage.lanes_to_write())
        storage.most = max(storage.most, bounds(length)[1])
        if storage.bound is not None:
            storage.longest.store(ar.larger(storage.longest.load(), min(storage.bound, storage.capacity)))
        elif code.lanes > 1:
            longest = storage.longest.load()
            is_longer = code.anywhere(ar.all_of(code.mask, ar.less(longest, length)))
            if is_one_more:
                storage.longest.store(ar.smaller(ar.add(longest, is_longer), storage.capacity))
                return
            with code.when(is_longer):
                storage.longest.store(ar.smaller(code.greatest(length), storage.capacity))

    def get(self, index: Whole) -> Value:
        if not self.is_walked and not self.storage.trace.is_probing:
            self.storage.need_items()
        self.storage.trace.code.check(self.storage.is_taken_for_empty(), OUT_OF_RANGE)
        extents = [self.extent()]
        numbers = [array.load([index], extents) for array in self.storage.arrays()]
        trace = self.storage.trace
        return trace.item_read(self.storage, [index], trace.shapes.rebuild(self.storage.shape, iter(numbers)))

    def set(self, index: Whole, value: Value) -> None:
        storage, trace, extents = self.storage, self.storage.trace, [self.extent()]
        value = with_lists_replaced(trace, value, _kept_inside)
        storage.expect(trace.shapes.of(value))
        trace.before_putting(storage, [index], value)
        tries_all_cells = not is_varying(index) or storage.capacity <= _SHORT or storage.bound is not None
        for at, (array, number) in enumerate(
            zip(storage.arrays(), trace.shapes.flatten(value, storage.shape), strict=True)
        ):
            if (number := trace.filler if number is None else number) is not None:
                admitted = trace.widths.admit(number, array.span, (storage.origin, at))
                with trace.code.in_lanes(storage.lanes_to_write() if tries_all_cells else trace.code.mask):
                    array.store([index], admitted, extents)

    def append(self, value: Value) -> None:
        length = self.length()
        self._set_length(ar.add(length, 1), is_one_more=True)
        self.set(ar.within(length, 0, self.storage.capacity - 1), value)

    def rows_to_reorder(self) -> list[Row] | None:
        return list(map(Row, self.storage.arrays()))

    def is_same(self, other: Changeable) -> Truth:
        if not isinstance(other, LocalList):
            return False
        if self.storage is not other.storage and self.storage.is_shared and other.storage.is_shared:
            raise move_to_heap(self.storage.trace, self.storage.origins() | other.storage.origins())
        return self.storage is other.storage

    def recast(self, kind: type) -> "LocalList":
        self.storage.kind = kind
        return self

    def become(self, source: View) -> None:
        with self.storage.trace.aliases.ignoring_uses():  # A copy is made only once it is needed, and out of order.
            self._become(source)

    def _become(self, source: View) -> None:
        code = self.storage.trace.code
        self.storage.trace.aliases.copies.append((source, self))
        self.storage.trace.facts.copied_from.setdefault(self.storage.origin, set()).update(origins_of(source))
        if isinstance(source, LocalList):
            source.storage.copies.append(self.storage)
            source = source.unshared()
        if isinstance(source, Items) and not source.is_dense:
            self.resize(0)
            for item, guard in zip(source.items, source.guards, strict=True):
                with code.when(guard):
                    self.append(item)
            return
        length = len(source.items) if isinstance(source, Items) else source.length()
        if self.storage.grows:
            self.resize(length)
        if isinstance(source, Items):
            for index, item in enumerate(source.items):
                self.set(index, item)
            return
        if isinstance(source, LocalList) and source.storage.is_taken_for_empty():
            return

        def copy_item(index: Whole) -> None:
            with code.when(ar.less(index, length)):
                self.set(index, source.get(index))

        repeat(code, self.extent() if is_varying(length) else length, copy_item)

    def frozen(self) -> Value:
        """Its items as they are now."""
        length = self.length()
        self.storage.trace.facts.inner_lists.update(self.storage.origins())
        most = length if isinstance(length, int) else min(bounds(length)[1], MOST_ITEMS_INSIDE)
        most = 0 if self.storage.is_taken_for_empty() else most
        reason = f"A list of changing length can hold {most} items while it lies in another. Keep it in a Pile."
        self.storage.trace.code.check(ar.less(most, length), reason, is_limit=True)
        items = [self.get(index) for index in range(most)]
        frozen = Items(items, [ar.less(index, length) for index in range(most)], self.cls, frozenset([INSIDE]))
        self.storage.trace.aliases.copies.append((self, frozen))
        return frozen


def origins_of(items: Value) -> set[Site]:
    return items.storage.origins() if isinstance(items, LocalList) else set(getattr(items, "origins", ())) - {CONSTANT}


def make_lasting(trace: Trace, origins: set[Site]) -> bool:
    """Returns whether that is news. A list that was inside another may be any of those."""
    facts = trace.facts
    return facts.make_lasting(*(origins | facts.inner_lists if INSIDE in origins else origins) - {INSIDE})


def move_to_heap(trace: Trace, origins: set[Site]) -> Exception:
    if make_lasting(trace, origins):
        return Retrace()
    return Refusal("This list may have a second name, and cannot be changed here. Change a copy, made with list(...).")


def _check_room(trace: Trace, too_long: Truth) -> None:
    trace.code.check(too_long, f"A local list overflows: it can hold {MOST_ITEMS:,} items.", is_limit=True)


def _kept_inside(items: LocalList) -> Value:
    trace = items.storage.trace
    later_loops = (start for start in trace.loop_starts if start > items.storage.born)
    items.storage.share(since=next(later_loops, trace.effects.now()))
    return items.frozen()


def with_lists_replaced(trace: Trace, value: Value, replacement: Callable[[LocalList], Value]) -> Value:
    def changed(part: Value) -> Value:
        return with_lists_replaced(trace, part, replacement)

    if isinstance(value, LocalList):
        return replacement(value)
    if not isinstance(value, Dynamic) or not any(isinstance(part, LocalList) for part in reached_from(value)):
        return value
    if isinstance(value, TaggedUnion):
        return trace.shapes.choose([(holds, changed(case)) for holds, case in alternatives(value)])
    if isinstance(value, Items):
        return replace(value, items=list(map(changed, value.items)))
    return value.with_inner(list(map(changed, value.inner()))) if isinstance(value, Composite) else value


def common_length(lists: list[View]) -> int | None:
    lengths = {_fixed_length(items) for items in lists}
    return lengths.pop() if len(lengths) == 1 else None


def _fixed_length(items: View) -> int | None:
    if isinstance(items, Items):
        return len(items.items) if items.is_dense else None
    length = items.numbers[0] if isinstance(items, LocalList) and items.numbers else None
    return length if isinstance(length, int) else None
