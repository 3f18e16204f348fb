"""The game's state in memory: an array for each leaf of its schema.

A scalar kernel lays them out as a position does. In lanes only those in use take room, each as narrow as it may be.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, partial
from typing import NamedTuple, cast

from simulator._compiler.game.facts import GameFacts
from simulator._compiler.game.inputs import KernelInputs
from simulator._compiler.game.recipe import Recipe
from simulator._compiler.game.tables import Tables
from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir import maths
from simulator._compiler.ir.builder import Place
from simulator._compiler.ir.emitter import STATE
from simulator._compiler.ir.instructions import I8
from simulator._compiler.ir.memory import Array, Row, cell_bytes, repeat
from simulator._compiler.ir.number import (
    BOOL,
    FLOAT,
    HIGHEST,
    INT,
    LOWEST,
    Kind,
    Span,
    Truth,
    Whole,
    as_word,
    bits_for,
    bounds,
    is_varying,
)
from simulator._compiler.python.lists import MOST_IDENTITIES
from simulator._compiler.python.tracer import Tracer
from simulator._compiler.python.values import Indexable
from simulator._machine import layout
from simulator._model.design import Design
from simulator._model.schema import PLAYER, Leaf, Part, Path, start_of
from simulator._model.state import Count, Flag, Purpose, Size, size_under

SNAPSHOTS = 6  # How many of a list's former selves can be in use at once.
_LONG_COUNTS = (("_turns",), ("_round",))  # These depend so much on the rules that starting wide saves compiling again.
_CURSOR_BYTES = 64


class ListStatus(IntEnum):
    """Of a list that may be kept in several places."""

    ALONE = 0
    SHARED = 1
    STALE = 2  # It was changed in another place.


class Fraction(Count):
    """Declares a float, which only the compiler's own leaves hold."""


def any_number(kind: Kind) -> Count | Flag:
    return Flag() if kind == BOOL else (Fraction if kind == FLOAT else Count)(min=LOWEST, max=HIGHEST)


class StateAddress(NamedTuple):
    indices: tuple[Whole, ...]
    # For each list around that is outlived: 0 for the list itself, or the snapshot on which a former self is kept.
    snapshots: tuple[Whole, ...] = ()


@dataclass(frozen=True, eq=False)
class _Block:
    cell_bytes: int
    sizes: tuple[Size, ...]
    path: Path = ()  # Of its leaf, unless it holds snapshots.

    def bytes(self, design: Design) -> int:
        return layout.padded(self.cell_bytes * math.prod(max(size_under(design.rules, s), 0) for s in self.sizes))


class Room:
    """What a kernel's state buffer holds beyond a position. Blocks whose size is not compiled in come last."""

    def __init__(self, has_position: bool) -> None:
        self._has_position = has_position
        self.fixed_bytes = _CURSOR_BYTES
        self.sized: list[_Block] = []

    def offset(self, block: _Block | None, design: Design) -> int:
        """With None, where the buffer ends."""
        before = self.sized[: self.sized.index(block)] if block else self.sized
        start = 8 * design.layout.words if self._has_position else self.fixed_bytes
        return start + sum(other.bytes(design) for other in before)

    def words(self, design: Design) -> dict[Path, int]:
        """In a scalar kernel: the first word of each leaf that lies here."""
        return {block.path: self.offset(block, design) // 8 for block in self.sized}


class StateBoard:
    is_checked = True  # Whether it looks for state that would behave otherwise than in Python.

    def __init__(self, t: Tracer, facts: GameFacts, inputs: KernelInputs, recipe: Recipe) -> None:
        self.t, self.code, self.facts, self.inputs = t, t.code, facts, inputs
        self.design = recipe.designs[0]
        self.designs, self.schema = recipe.designs, self.design.layout.schema
        self.known_sizes = {"players": self.design.players, **recipe.sizes}
        self.tables = Tables(t, inputs, recipe.designs)
        self.room = Room(has_position=self.code.lanes == 1)
        self.writers: dict[Path, set[Place]] = {}
        self._columns: dict[Path, StateColumn] = {}
        self.memories = [cls._memory_ for cls in recipe.strategies if cls._memory_]
        self.parts = [part for root in (self.schema.root, *self.memories) for part in root.parts_within()]
        # What a leaf has beside its number, and is copied with it.
        self.columns_beside: dict[Path, list[Callable[[], Sequence[StateColumn]]]] = defaultdict(list)

    def size(self, size: Size) -> Whole:
        if not isinstance(size, str):
            return max(int(size), 0)
        if size in self.known_sizes:
            return max(self.known_sizes[size], 0)
        given = self.inputs.shared(("size", size), partial(_size, size))
        return ar.within(cast(Whole, given), 0, 2**31)

    def outlived_around(self, part: Part | None) -> list[Part]:
        """The outermost first, and the part itself too if it is one."""
        if part is None:
            return []
        return self.outlived_around(part.parent) + ([part] if part.path in self.facts.outlived else [])

    def column(self, leaf: Leaf, levels: int | None = None) -> "StateColumn":
        if leaf.path not in self._columns:
            self._columns[leaf.path] = self._column(leaf, len(self.outlived_around(leaf)) if levels is None else levels)
        return self._columns[leaf.path]

    def _column(self, leaf: Leaf, levels: int) -> "StateColumn":
        return StateColumn(self, leaf, levels)

    def beside(self, part: Part, name: str, number: Count | Flag, levels: int | None = None) -> "StateColumn":
        """A number of the compiler's own for each such part."""
        leaf = Leaf(number, (*part.path, f".{name}"), part)
        self.facts.written.add(leaf.path)
        return self.column(leaf, levels)

    def identities(self, part: Part, name: str = "identity") -> "StateColumn":
        self.t.widths.expect((*part.path, f".{name}"), MOST_IDENTITIES)
        return self.beside(part, name, Count(max=2 * MOST_IDENTITIES - 1))

    def statuses(self, part: Part) -> "StateColumn":
        return self.beside(part, "status", Count(max=max(ListStatus)))

    def for_each(
        self, sizes: Sequence[Whole], step: Callable[[tuple[Whole, ...]], None], counters: tuple[Whole, ...] = ()
    ) -> None:
        if not sizes:
            step(counters)
        else:
            repeat(self.code, sizes[0], lambda at: self.for_each(sizes[1:], step, (*counters, at)), unrolled=1)

    def reset(self) -> None:
        """Gives all that is in use its start value, in the active lanes."""
        for leaf in self.schema.leaves if self.code.lanes == 1 else ():
            _ = self.column(leaf).array
        for column in self._columns.values():
            if "array" in vars(column) and not column.leaf.in_pile:
                column.reset()

    def array(self, leaf: Leaf, span: Span, snapshots: int = 0) -> Array:
        code, sizes = self.code, (*[SNAPSHOTS + 1] * snapshots, *leaf.sizes)
        dimensions = [self.size(size) for size in sizes]
        is_fixed = all(isinstance(size, int) for size in dimensions)
        with code.at(code.entry):
            offset: Whole
            if code.lanes == 1 and not snapshots and leaf in self.design.layout.offsets:
                offset = self._in_position(leaf, is_fixed)
            elif code.lanes > 1 and is_fixed:
                offset = self.room.fixed_bytes
                self.room.fixed_bytes += layout.padded(
                    cell_bytes(code, span) * math.prod(cast(list[int], dimensions)) - 1
                )
            else:
                room, block = self.room, _Block(cell_bytes(code, span), sizes, () if snapshots else leaf.path)
                room.sized.append(block)
                offset = self.inputs.address(block, partial(room.offset, block))
            base = code.offset(STATE, I8, as_word(code, offset))
        return Array(code, base, dimensions, span)

    def after_position(self, words: int) -> Array:
        """In a scalar kernel, and before any other block is made."""
        self.room.sized.append(_Block(8, (words,)))
        with self.code.at(self.code.entry):
            offset = self.inputs.address("after the position", _position_bytes)
            base = self.code.offset(STATE, I8, offset.ref)
        return Array(self.code, base, [words], Span(INT, 0, 2**40))

    def _in_position(self, leaf: Leaf, is_fixed: bool) -> Whole:
        offset = partial(_offset_in_position, leaf.path)
        return offset(self.design) if is_fixed else self.inputs.address(leaf.path, offset)


class StateColumn:
    """One leaf. `levels` is the number of outlived lists around it."""

    def __init__(self, board: StateBoard, leaf: Leaf, levels: int) -> None:
        self.board, self.code, self.leaf, self.levels = board, board.code, leaf, levels
        self._is_own_event = leaf.is_event and leaf.path[:-1] == PLAYER
        # All seats add to one cell of an event, until the rules turn out to read it.
        self.is_pooled = self._is_own_event and self.code.lanes > 1 and leaf.path not in board.facts.read_events

    @cached_property
    def span(self) -> Span:
        widths, leaf = self.board.t.widths, self.leaf
        if leaf.path in _LONG_COUNTS:
            widths.expect(leaf.path, 1000)
        return widths.span(
            leaf.path, BOOL if leaf.is_flag else FLOAT if isinstance(leaf.number, Fraction) else INT, *leaf.range
        )

    @cached_property
    def array(self) -> Array:
        if self.is_pooled:
            return self.board.array(Leaf(self.leaf.number, self.leaf.path, self.board.schema.root), self.span)
        return self.board.array(self.leaf, self.span)

    @cached_property
    def _in_snapshot(self) -> Array:
        _ = self.array
        return self.board.array(self.leaf, self.span, self.levels)

    @cached_property
    def _start(self) -> Whole | Indexable:
        """A table, if it differs by the leaf's last index."""
        board, declared, path = self.board, self.leaf.number._start, self.leaf.path
        if isinstance(declared, int) or (isinstance(declared, str) and declared in board.known_sizes):
            start = board.known_sizes[declared] if isinstance(declared, str) else declared
            return bool(start) if self.leaf.is_flag else int(start)
        given = partial(_start_in_memory, self.leaf) if self.leaf.purpose is Purpose.MEMORY else partial(_start, path)
        return cast(Whole | Indexable, board.inputs.shared(("start", path), given))

    @property
    def _keeps_start(self) -> bool:
        """The scalar kernel, traced before, has shown that it never changes."""
        is_written = self.leaf.path in self.board.facts.written or self.levels or isinstance(self._start, Indexable)
        return self.code.lanes > 1 and not is_written

    def reset(self) -> None:
        start, array = self._start, self.array

        def start_at(flat: Whole) -> Whole:
            if isinstance(start, Indexable):
                value = start.get(maths.modulo(self.code, flat, array.dimensions[-1]))
            else:
                value = start
            return cast(Whole, self.board.t.widths.admit(cast(Whole, value), array.span, self.leaf.path))

        if isinstance(start, Indexable):
            array.fill(start_at)
        else:
            first = start_at(0)
            array.fill(lambda flat: first)

    def load(self, address: StateAddress, updating: bool = False) -> Whole:
        self.board.t.effects.read(self.leaf.path)
        indices = self._stored_indices(address.indices, updating)
        if self._keeps_start:
            return cast(Whole, self._start)
        has_snapshots = _has_snapshots(address)
        if has_snapshots is False:
            return self.array.load(indices)
        return ar.select(
            has_snapshots, self._in_snapshot.load([*address.snapshots, *indices]), self.array.load(indices)
        )

    def store(self, address: StateAddress, value: Whole, updating: bool = False) -> None:
        board, code, path = self.board, self.code, self.leaf.path
        board.t.effects.change(path)
        board.writers.setdefault(path, set()).add(code.where)
        indices = self._stored_indices(address.indices, updating)
        if isinstance(value, int) and isinstance(self._start, int) and value == self._start and not self.leaf.in_pile:
            if self._keeps_start:
                return
        else:
            board.t.is_outdated |= self._keeps_start
            board.facts.written.add(path)
        if self.span.kind == INT and not self.levels and self._stored_with_top_bit_checked(indices, value):
            return
        if code.lanes == 1 and self.span.kind == INT:
            code.check(ar.outside(value, self.span.low, self.span.high), f"'{self.leaf.name}' is out of its range.")
        board.t.widths.admit(value, self.span, path)
        self.put(StateAddress(indices, address.snapshots), value)

    def put(self, address: StateAddress, value: Whole) -> None:
        """Of a number that is known to fit."""
        has_snapshots = _has_snapshots(address)
        if has_snapshots is False:
            self.array.store(address.indices, value)
            return
        with self.code.when(has_snapshots):
            self._in_snapshot.store([*address.snapshots, *address.indices], value)
        with self.code.when(ar.negate(has_snapshots)):
            self.array.store(address.indices, value)

    def row_to_reorder(self, address: StateAddress) -> Row:
        self.board.t.effects.change(self.leaf.path)
        return Row(self.array, address.indices)

    def _stored_with_top_bit_checked(self, indices: Sequence[Whole], value: Whole) -> bool:
        span, (low, high) = self.span, bounds(value)
        half = 1 << bits_for(span.low, span.high) - 1
        is_top_bit = (span.low, span.high) == (0, half - 1) and -half <= low and high < 2 * half
        if self.code.lanes == 1 or not is_top_bit or any(map(is_varying, indices)):
            return False
        held = self.array.store(indices, value)
        if held and (low < 0 or high >= half):
            self.code.check_top_bit(self.array.stored, held)
        return True

    def _stored_indices(self, indices: tuple[Whole, ...], updating: bool) -> tuple[Whole, ...]:
        if self._is_own_event and not updating:
            if self.is_pooled:
                raise self.board.facts.read_events.learn(self.leaf.path)
            self.board.facts.read_events.add(self.leaf.path)
        return () if self.is_pooled else indices


def _has_snapshots(address: StateAddress) -> Truth:
    return ar.any_of(*map(ar.nonzero, address.snapshots))


def _size(size: Size, design: Design) -> int:
    return max(size_under(design.rules, size), 0)


def _position_bytes(design: Design) -> int:
    return 8 * design.layout.words


def _offset_in_position(path: Path, design: Design) -> int:
    return 8 * design.layout.offsets[design.layout.schema.leaf(*path)]


def _start(path: Path, design: Design) -> int | list[int]:
    return design.layout.starts[design.layout.schema.leaf(*path)]


def _start_in_memory(leaf: Leaf, design: Design) -> int | list[int]:
    return start_of(leaf, design.rules)
