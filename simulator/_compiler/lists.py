"""Local lists that are changed, or whose length is known only at run time, and so live in memory."""

from collections.abc import Hashable
from typing import Any

from simulator._compiler import arithmetic as ar
from simulator._compiler import shapes
from simulator._compiler.code import Code, Refusal
from simulator._compiler.memory import Array, Cell, any_lane, cell_bytes, repeat, stored_type, when
from simulator._compiler.shapes import Span
from simulator._compiler.values import UNSET, Indexable, Items, Located
from simulator._compiler.widths import admit, slot_span

MOST_ITEMS, MOST_ITEMS_IN_LANES = 4096, 127
_FITS_THE_STACK = 16


class Storage:
    """The memory of the lists that one expression makes. Its items' shape is that of the first one stored."""

    def __init__(self, code: Code, origin: Hashable, length: Any) -> None:
        self.code, self.origin = code, origin
        self.grows = ("grows", origin) in code.facts or length is None
        most = MOST_ITEMS if code.lanes == 1 else MOST_ITEMS_IN_LANES
        self.capacity = length if isinstance(length, int) and not self.grows else most
        if self.capacity > 100_000 // code.lanes:
            raise Refusal(f"A local list of {self.capacity:,} items is too long.")
        self.count = Cell(code, Span(ar.INT, 0, self.capacity, varying=True))
        self.longest = Cell(code, Span(ar.INT, 0, self.capacity))  # In any lane, so far.
        with code.at(code.entry):
            self.count.store(0)
            self.longest.store(0)
        self.shape = code.facts.get(("items", origin))
        self.is_shared = False
        self.maker: Any = None  # The choice that was being made when it was created, if any.
        self._guessed = False
        self._arrays: list[Array] | None = None

    def arrays(self) -> list[Array]:
        if self._arrays is None:
            if self.shape is None:
                self.shape, self._guessed = Span(ar.INT), True
            self._arrays = [self._array(*numbered) for numbered in enumerate(shapes.spans(self.code, self.shape))]
        return self._arrays

    def _array(self, number: int, span: Span) -> Array:
        code = self.code
        span = slot_span(code, (self.origin, number), span.kind)
        if self.capacity <= _FITS_THE_STACK:
            base = code.alloca(f"[{max(self.capacity, 1)} x {code.type(stored_type(code, span))}]")
        else:
            with code.at(code.entry):
                offset = code.work_space(self.capacity * cell_bytes(code, span))
                base = code.emit(f"getelementptr inbounds i8, ptr %work, i64 {offset}")
        return Array(code, base, [self.capacity], span)

    def expect(self, value: Any) -> None:
        if isinstance(value, LocalList):
            raise Refusal("A local list can hold numbers, players and tuples, but not lists that change.")
        shape = shapes.loosened(shapes.shape_of(value))
        if self.shape is None:
            self.shape = shape
        elif self._guessed and not isinstance(shape, Span):
            raise self.code.learn(("items", self.origin), shape)
        elif not shapes.covers(self.shape, shape):
            raise self.code.learn(("items", self.origin), shapes.loosened(shapes.join(self.shape, shape)))


class LocalList(Located, Indexable):
    """Its one number is its length, unless it grows."""

    is_list = True
    home: Storage

    @classmethod
    def blank(cls, code: Code, origin: Hashable, length: Any = None) -> "LocalList":
        """A list whose items are yet to be set. Without a length it is empty, and can grow."""
        storage = Storage(code, origin, length)
        length = 0 if length is None else ar.extreme("max", length, 0)
        _check_room(code, ar.less(storage.capacity, length))
        length = ar.within(length, 0, storage.capacity)
        made = cls(storage, [] if storage.grows else [length])
        if storage.grows or ar.is_varying(length):
            made.resize(length)
        return made

    def length(self) -> Any:
        return self.numbers[0] if self.numbers else self.home.count.load()

    def extent(self) -> Any:
        """A bound on the length that all lanes share."""
        length = self.length()
        return self.home.longest.load() if ar.is_varying(length) else length

    def resize(self, length: Any) -> None:
        home, code = self.home, self.home.code
        _check_room(code, ar.less(home.capacity, length))
        home.count.store(length, code.mask)
        if code.lanes > 1:
            head, done = code.label(), code.label()
            code.place(head)
            longest = home.longest.load()
            longer = any_lane(code.mask & ar.less(longest, length)) & (longest < home.capacity)
            code.jump_if(ar.convert(code, longer, "i1", False), done, wanted=False)
            home.longest.store(longest + 1)
            code.jump(head)
            code.place(done)

    def get(self, index: Any) -> Any:
        extents = [self.extent()]
        numbers = [array.load([index], extents) for array in self.home.arrays()]
        return shapes.rebuild(self.home.shape, iter(numbers))

    def set(self, index: Any, value: Any) -> None:
        home, code, extents = self.home, self.home.code, [self.extent()]
        home.expect(value)
        for at, (array, number) in enumerate(zip(home.arrays(), shapes.flatten(code, value, home.shape), strict=True)):
            if number is not UNSET:
                array.store([index], admit(code, number, array.span, (home.origin, at)), extents)

    def append(self, value: Any) -> None:
        length = self.length()
        self.resize(length + 1)
        self.set(ar.within(length, 0, self.home.capacity - 1), value)

    def become(self, source: Any) -> None:
        """Takes the length and items of another sequence."""
        code = self.home.code
        if isinstance(source, Items) and not source.is_dense:
            self.resize(0)
            for item, guard in zip(source.items, source.guards, strict=True):
                with when(code, guard):
                    self.append(item)
            return
        length = len(source.items) if isinstance(source, Items) else source.length()
        if self.home.grows:
            self.resize(length)
        if isinstance(source, Items):
            for index, item in enumerate(source.items):
                self.set(index, item)
            return

        def copy_item(index: Any) -> None:
            with when(code, ar.less(index, length)):
                self.set(index, source.get(index))

        repeat(code, self.extent() if ar.is_varying(length) else length, copy_item)


def _check_room(code: Code, too_long: Any) -> None:
    code.check(too_long, f"A local list overflows: it can hold {MOST_ITEMS:,} items.", is_limit=True)
