"""The game's declared state in memory: each Count or Flag is an array, with one dimension for each list around it."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from simulator._compiler import arithmetic as ar
from simulator._compiler.code import Refusal
from simulator._compiler.inputs import Inputs
from simulator._compiler.memory import Array, cell_bytes
from simulator._compiler.recipe import Recipe
from simulator._compiler.shapes import Span
from simulator._compiler.values import Indexable, Located
from simulator._compiler.widths import admit, note, slot_span, used_bits
from simulator._machine import layout
from simulator._model.design import Design
from simulator._model.state import Count, Event, Field, Flag, List, Pile, Record, Size, size_under

# These depend so much on the rules that starting wide saves compiling again.
_LONG_COUNTS = (("_turns",), ("_round",))


class Board:
    def __init__(self, inputs: Inputs, variant: Recipe) -> None:
        self.code, self.inputs, self.events_by_seat = inputs.code, inputs, inputs.code.lanes == 1
        inputs.strategies = list(variant.strategies)
        self.players = inputs.designs[0].players
        self.known_sizes: dict[Any, int] = {"players": self.players, **variant.sizes}
        self.leaves: list[Node] = []
        self.fixed_bytes = 64
        self.root = Node(self, object.__new__(inputs.designs[0].game), (), (), hidden=False)

    def number(self, size: Size) -> Any:
        if not isinstance(size, str) or size in self.known_sizes:
            return self.known_sizes.get(size, size)
        return self.inputs.shared(("size", size), lambda design: size_under(design.rules, size))

    def reset(self) -> None:
        for leaf in self.leaves:
            if not leaf.in_pile:
                leaf.array.fill(admit(self.code, leaf.start, leaf.array.span, leaf.path))

    def offset(self, leaf: "Node | None", design: Design) -> int:
        """Where a leaf lies, or with None where the state ends. Those sized by the rules follow the others."""
        if self.code.lanes == 1:
            return 8 * (design.layout.offsets[design.layout.schema.leaf(*leaf.path)] if leaf else design.layout.words)
        if leaf and leaf.fixed_offset is not None:
            return leaf.fixed_offset
        sized = [other for other in self.leaves if other.fixed_offset is None]
        before = sized[: sized.index(leaf)] if leaf else sized
        return self.fixed_bytes + sum(layout.padded(other.bytes * math.prod(other.shape(design))) for other in before)


class Node:
    """A declared field, at one place in the tree of records and lists."""

    def __init__(self, board: Board, field: Any, path: tuple[str, ...], sizes: tuple[Size, ...], hidden: bool) -> None:
        self.board, self.field, self.path, self.hidden = board, field, path, hidden or field._hidden
        self.is_event = isinstance(field, Event) and len(path) == 3 and path[0] == "players"
        self.is_pooled = self.is_event and not board.events_by_seat and ("read", path) not in board.code.facts
        self.sizes = () if self.is_pooled else sizes
        self.in_pile = False
        self.fixed_offset: int | None = None
        self._children: dict[str, Node] = {}

    def child(self, name: str) -> "Node":
        """A record's field by its name, a list's items as "[]", or a pile's height as "#"."""
        if name not in self._children:
            field: Field = self.field._item if name == "[]" else Count() if name == "#" else self.field._fields[name]
            sizes = (*self.sizes, self.field._size) if name == "[]" else self.sizes
            self._children[name] = Node(self.board, field, (*self.path, name), sizes, self.hidden)
            self._children[name].in_pile = name == "[]" and isinstance(self.field, Pile)
        return self._children[name]

    def public_leaves(self) -> Iterator["Node"]:
        if isinstance(self.field, Count | Flag):
            yield self
            return
        names = (
            self.field._fields if isinstance(self.field, Record) else ["#" if isinstance(self.field, Pile) else "[]"]
        )
        for name in names:
            if not name.startswith("_"):
                yield from self.child(name).public_leaves()

    def shape(self, design: Design) -> list[int]:
        return [max(size_under(design.rules, size), 0) for size in self.sizes]

    @property
    def start(self) -> Any:
        return self.board.number(self.field._start)

    @cached_property
    def array(self) -> Array:
        board, code = self.board, self.board.code
        if self.path in _LONG_COUNTS:
            code.profile[self.path] = code.profile.get(self.path, 0) | used_bits(1000)
        if isinstance(self.field, Flag):
            span = Span(ar.BOOL, varying=True)
        else:
            span = slot_span(code, self.path, ar.INT, self.field._min, self.field._max)
        self.bytes = cell_bytes(code, span)
        dimensions = [board.number(size) for size in self.sizes]
        board.leaves.append(self)
        with code.at(code.entry):
            if code.lanes == 1 and all(size == "players" or isinstance(size, int) for size in self.sizes):
                offset = board.offset(self, board.inputs.designs[0])
            elif code.lanes > 1 and all(isinstance(size, int) for size in dimensions):
                offset = self.fixed_offset = board.fixed_bytes
                board.fixed_bytes += layout.padded(self.bytes * math.prod(dimensions) - 1)
            else:
                offset = board.inputs.address(self.path, lambda design: board.offset(self, design))
            base = code.emit(f"getelementptr inbounds i8, ptr %state, i64 {ar.convert(code, offset, 'i64', False)}")
        return Array(code, base, dimensions, span)

    def value(self, indices: Sequence[Any], updating: bool = False) -> Any:
        if isinstance(self.field, List):
            return StateList(self, indices)
        if isinstance(self.field, Record):
            return StateRecord(self, indices)
        if self.board.code.lanes > 1 and ("written", self.path) not in self.board.code.facts:
            return self.start  # The plain kernel, traced before, has shown that it never changes.
        return self.array.load(self._own(indices, updating))

    def store(self, indices: Sequence[Any], value: Any, updating: bool = False) -> None:
        code = self.board.code
        if not (isinstance(value, int) and isinstance(self.start, int) and value == self.start) or self.in_pile:
            if code.lanes > 1 and ("written", self.path) not in code.facts:
                code.is_outdated = True
            code.facts["written", self.path] = True
        elif code.lanes > 1 and ("written", self.path) not in code.facts:
            return
        array, indices = self.array, self._own(indices, updating)
        span, (low, high) = array.span, ar.bounds(value)
        if span.kind == ar.BOOL:
            array.store(indices, value)
            return
        if ar.kind_of(value) == ar.FLOAT:
            raise Refusal(f"'{self.name}' holds whole numbers, and this may be a fraction. Use // or round().")
        half = 1 << ar.bits_for(span.low, span.high) - 1
        if code.lanes == 1:
            code.check(ar.less(value, span.low) | ar.less(span.high, value), f"'{self.name}' is out of its range.")
            note(code, value, self.path)
        elif (
            (span.low, span.high) == (0, half - 1)
            and -half <= low
            and high < 2 * half
            and not any(map(ar.is_varying, indices))
        ):
            # Out of range means that the top bit is set, which one OR can collect.
            held = array.store(indices, value)
            if held and (low < 0 or high >= half):
                code.accumulate(code.overflow_cell(array.stored), code.type(array.stored), held)
            return
        else:
            admit(code, value, span, self.path)
        array.store(indices, value)

    def _own(self, indices: Sequence[Any], updating: bool) -> Sequence[Any]:
        """All seats add to one cell of an event, until the rules turn out to read it."""
        if self.is_event and not updating and not self.is_pooled:
            self.board.code.facts["read", self.path] = True
        if self.is_pooled and not updating:
            raise self.board.code.learn(("read", self.path))
        return () if self.is_pooled else indices

    @property
    def name(self) -> str:
        return next(part for part in reversed(self.path) if part not in ("[]", "#")).lstrip("_")


class StateRecord(Located):
    home: Node

    def described(self) -> str:
        return f"a {type(self.home.field).__name__}"


class StateList(Located, Indexable):
    home: Node
    is_list = True

    @property
    def is_pile(self) -> bool:
        return isinstance(self.home.field, Pile)

    def capacity(self) -> Any:
        return self.home.board.number(self.home.field._size)

    def length(self) -> Any:
        if not self.is_pile:
            return ar.within(self.capacity(), 0, ar.HIGHEST)
        return ar.within(self.home.child("#").value(self.numbers), 0, ar.bounds(self.capacity())[1])

    def get(self, index: Any) -> Any:
        return self.home.child("[]").value([*self.numbers, index])

    def resize(self, length: Any) -> None:
        self.home.board.code.check(ar.less(self.capacity(), length), f"'{self.home.name}' overflows.")
        self.home.child("#").store(self.numbers, length)
