"""Cells and arrays of numbers, one for each lane or shared by all, and the plain loops that work on them."""

import copy
import math
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import cast

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir import maths
from simulator._compiler.ir.code import Code
from simulator._compiler.ir.number import (
    BOOL,
    INT,
    Num,
    Number,
    Span,
    Truth,
    Whole,
    bounds,
    convert,
    is_varying,
    scalar_type,
)
from simulator._machine import shortcuts

Indices = Sequence[Whole]
# Up to this many cells, trying each in all lanes at once beats visiting the lanes one by one.
_FEW_CELLS = 16
MOST_LOOKED_UP, _PART = 256, 32  # Bytes of a table, and of one step through it.


class Cell:
    """One number on the stack, which LLVM keeps in a register."""

    def __init__(self, code: Code, span: Span) -> None:
        self.code, self.span = code, span
        self.varying = span.varying and code.lanes > 1
        self.scalar = scalar_type(span.kind, span.low, span.high, self.varying)
        self.type = code.type(self.scalar, self.varying)
        self.pointer, self._alignment = code.alloca(self.type), ""

    def elsewhere(self, pointer: str) -> "Cell":
        """One of the same kind, in memory that outlasts the kernel's call."""
        twin = copy.copy(self)
        twin.pointer, twin._alignment = pointer, ", align 1"
        return twin

    def load(self) -> Num:
        ref = self.code.emit(f"load {self.type}, ptr {self.pointer}{self._alignment}")
        number = Num(self.code, ref, self.span.kind, self.span.low, self.span.high, self.varying)
        number.members = self.span.members
        return number

    def store(self, value: Number, where: Truth = True) -> None:
        code, ref = self.code, convert(self.code, value, self.scalar, self.varying)
        if where is False:
            return
        if isinstance(where, Num):
            ref = code.emit(f"select {where.type} {where.ref}, {self.type} {ref}, {self.type} {self.load().ref}")
        code.do(f"store {self.type} {ref}, ptr {self.pointer}{self._alignment}")


def repeat(code: Code, count: Whole, step: Callable[[Whole], None], unrolled: int = _FEW_CELLS) -> None:
    """Calls `step` for each index below a count that all lanes share."""
    if isinstance(count, int) and count <= unrolled:
        for known in range(count):
            step(known)
        return
    counter = Cell(code, Span(INT, 0, bounds(count)[1]))
    head, done = code.label(), code.label()
    counter.store(0)
    code.place(head)
    index = counter.load()
    code.jump_if(code.emit(f"icmp slt i64 {index.ref}, {convert(code, count, 'i64', False)}"), done, wanted=False)
    step(ar.within(index, 0, index.high - 1))
    counter.store(ar.add(index, 1))
    code.jump(head)
    code.place(done)


class Array:
    """Numbers in memory. With `stored`, it is a table that all lanes share and `stored` is its items' type.

    `extents` bound the indices in use, where that is less than the dimensions.
    """

    def __init__(self, code: Code, base: str, dimensions: Indices, span: Span, stored: str = "") -> None:
        self.code, self.base, self.dimensions, self.span = code, base, tuple(dimensions), span
        self.in_lanes = not stored and code.lanes > 1
        self.stored = stored or stored_type(code, span)
        self.tag = code.alias_tag()
        self.is_also_transposed = False  # A table of rows is followed by its columns.

    def load(self, indices: Indices, extents: Indices = ()) -> Num:
        if not any(map(is_varying, indices)):
            return self._decoded(self._read(self._pointer(indices)), self.in_lanes)
        return self._decoded(self._from_fixed(indices, extents) or self._from_any(indices, extents), True)

    def _from_fixed(self, indices: Indices, extents: Indices) -> str | None:
        """The quick ways, for sizes that are known while compiling."""
        code, size = self.code, product(self.dimensions)
        if not self.in_lanes and self.stored == "i8" and isinstance(size, int) and size:
            rows = cast(int, self.dimensions[0])
            if self.is_also_transposed and not is_varying(indices[1]):
                column = ar.within(ar.smaller(ar.larger(indices[1], 0), size // rows - 1), 0, size)
                start = self._offset(
                    self.base, "i8", convert(code, ar.add(size, ar.multiply(column, rows)), "i64", False)
                )
                return self._look_up(start, rows, convert(code, indices[0], "i8", True))
            if size <= MOST_LOOKED_UP:
                return self._look_up(self.base, size, self._flat_bytes(indices))
        counts = self._counts(indices, extents)
        cells = product([count for count, index in zip(counts, indices, strict=True) if is_varying(index)])
        if not isinstance(cells, int) or not cells:
            return None
        if cells <= _FEW_CELLS:
            return self._by_halves(indices, counts)
        first = next(at for at, index in enumerate(indices) if is_varying(index))
        span = product(self.dimensions[first:])
        if (
            self.in_lanes
            and isinstance(span, int)
            and span * int(self.stored == "i8") in range(_FEW_CELLS, code.lanes * 3 // 2)
        ):
            return self._by_groups(indices, first, span)
        return None

    def _look_up(self, table: str, size: int, places: str) -> str:
        parts = -(-size // shortcuts.PART)
        return self.code.shortcut(f"look_up{parts * shortcuts.PART}", ("ptr", table), (self.code.type("i8"), places))

    def _cell(self, pointer: str) -> str:
        found = self._read(pointer)
        return found if self.in_lanes else convert(self.code, _raw(self.code, found, self.stored), self.stored, True)

    def _by_halves(self, indices: Indices, counts: Indices) -> str:
        at = next((at for at, index in enumerate(indices) if is_varying(index)), None)
        if at is None:
            return self._cell(self._pointer(indices))
        places = range(cast(int, counts[at]))
        cells = [self._by_halves([*indices[:at], place, *indices[at + 1 :]], counts) for place in places]
        return self._picked(cells, convert(self.code, indices[at], "i8", True))

    def _picked(self, cells: list[str], index: str) -> str:
        """Each bit of the index halves the cells, which takes fewer masks than comparing it with every place."""
        code, vector, bit = self.code, self.code.type("i8"), 1
        while len(cells) > 1:
            own = code.emit(f"and {vector} {index}, splat (i8 {bit})")
            is_set = Num(code, code.emit(f"icmp ne {vector} {own}, zeroinitializer"), BOOL, varying=True)
            pairs = (cells[at : at + 2] for at in range(0, len(cells), 2))
            cells, bit = [self._blend(is_set, *reversed(pair)) if pair[1:] else pair[0] for pair in pairs], 2 * bit
        return cells[0]

    def _by_groups(self, indices: Indices, first: int, span: int) -> str:
        """Of the `span` cells that lie under the shared indices. The last group overlaps the one before."""
        code, vector = self.code, self.code.type("i8")
        start = self._pointer([*indices[:first], *[0] * (len(indices) - first)], span)
        flat, result = self._flat_bytes([*[0] * first, *indices[first:]]), code.alloca(vector)
        code.do(f"store {vector} zeroinitializer, ptr {result}")

        def try_group(group: Whole) -> None:
            lowest = ar.smaller(ar.multiply(group, _FEW_CELLS), span - _FEW_CELLS)
            own = self._offset(start, vector, convert(code, lowest, "i64", False))
            cells = [self._read(self._offset(own, vector, str(at))) for at in range(_FEW_CELLS)]
            place = code.emit(f"sub {vector} {flat}, {convert(code, lowest, 'i8', True)}")
            is_reached = Num(code, code.emit(f"icmp sge {vector} {place}, zeroinitializer"), BOOL, varying=True)
            old = code.emit(f"load {vector}, ptr {result}")
            code.do(f"store {vector} {self._blend(is_reached, self._picked(cells, place), old)}, ptr {result}")

        code.loops += 1
        repeat(code, -(-span // _FEW_CELLS), try_group, unrolled=1)
        return code.emit(f"load {vector}, ptr {result}")

    def _from_any(self, indices: Indices, extents: Indices) -> str:
        code, vector = self.code, self.code.type(self.stored)
        result, buffer = code.alloca(vector), code.alloca(vector)
        code.do(f"store {vector} zeroinitializer, ptr {result}")

        def try_cell(pointer: str, hit: Truth) -> None:
            found, old = self._cell(pointer), code.emit(f"load {vector}, ptr {result}")
            code.do(f"store {vector} {self._blend(hit, found, old)}, ptr {result}")

        def gather() -> None:
            code.do(f"store {vector} zeroinitializer, ptr {buffer}")
            for lane, (pointer,) in self._each_lane(indices):
                item = code.emit(f"load {self.stored}, ptr {pointer}, align 1{self.tag}")
                code.do(f"store {self.stored} {item}, ptr {self._offset(buffer, self.stored, lane)}")
            code.do(f"store {vector} {code.emit(f'load {vector}, ptr {buffer}')}, ptr {result}")

        def look_up_bytes(start: Whole) -> None:
            """The part of a small table that fills one register."""
            flat = code.emit(f"sub {vector} {self._flat_bytes(indices)}, {convert(code, start, 'i8', True)}")
            part = self._offset(self.base, "i8", convert(code, start, "i64", False))
            inside = code.emit(f"icmp ult {vector} {flat}, splat (i8 {_PART})")
            found, old = self._look_up(part, _PART, flat), code.emit(f"load {vector}, ptr {result}")
            code.do(f"store {vector} {self._blend(Num(code, inside, BOOL, varying=True), found, old)}, ptr {result}")

        size = product(self.dimensions)
        is_small = not self.in_lanes and self.stored == "i8" and ar.less(size, MOST_LOOKED_UP, or_equal=True)
        if is_small is not False:
            with code.when(is_small):
                parts = maths.floor_divide(code, ar.add(size, _PART - 1), _PART)
                repeat(code, parts, lambda part: look_up_bytes(ar.multiply(part, _PART)))
        if is_small is not True:
            with code.when(ar.negate(is_small)):
                if is_small is False:
                    self._by_cells_or_lanes(indices, extents, True, try_cell, gather)
                else:
                    gather()
        return code.emit(f"load {vector}, ptr {result}")

    def store(self, indices: Indices, value: Number, extents: Indices = ()) -> str | None:
        """Stores in the active lanes. With shared indices, returns what the cell then holds."""
        code, vector = self.code, self.code.type(self.stored)
        if self.span.kind == BOOL:
            widen = "sext" if code.lanes > 1 else "zext"
            new = code.emit(f"{widen} {code.type('i1')} {convert(code, value, 'i1', True)} to {vector}")
        else:
            new = convert(code, value, self.stored, True)

        def try_cell(pointer: str, hit: Truth) -> str:
            merged = new if hit is True else self._blend(hit, new, self._read(pointer))
            if hit is not True and self.stored != "double":  # Or LLVM makes it a masked store, which is slower.
                merged = code.fence(vector, merged)
            code.do(f"store {vector} {merged}, ptr {pointer}, align 1{self.tag}")
            return merged

        def scatter() -> None:
            buffer = code.alloca(vector)
            code.do(f"store {vector} {new}, ptr {buffer}")
            for lane, (pointer,) in self._each_lane(indices):
                item = code.emit(f"load {self.stored}, ptr {self._offset(buffer, self.stored, lane)}")
                code.do(f"store {self.stored} {item}, ptr {pointer}, align 1{self.tag}")

        if not any(map(is_varying, indices)):
            return try_cell(self._pointer(indices), code.mask)
        self._by_cells_or_lanes(indices, extents, code.mask, try_cell, scatter)
        return None

    def swap(self, first: Indices, second: Indices) -> None:
        """In one visit to each lane, with no vector load that would have to wait for the single stores."""
        code = self.code
        for _, pointers in self._each_lane(first, second):
            items = [code.emit(f"load {self.stored}, ptr {pointer}, align 1{self.tag}") for pointer in pointers]
            for item, pointer in zip(items, reversed(pointers), strict=True):
                code.do(f"store {self.stored} {item}, ptr {pointer}, align 1{self.tag}")

    def fill(self, value_at: Callable[[Whole], Number]) -> None:
        """`value_at` gets each cell's place, counted through all dimensions."""
        flat = Array(self.code, self.base, [product(self.dimensions)], self.span)
        flat.tag = self.tag

        def fill_cell(index: Whole) -> None:
            flat.store([index], value_at(index))

        repeat(self.code, flat.dimensions[0], fill_cell)

    def _counts(self, indices: Indices, extents: Indices) -> Indices:
        return [
            min(extent, index.high + 1) if isinstance(extent, int) and is_varying(index) else extent
            for extent, index in zip(extents or self.dimensions, indices, strict=True)
        ]

    def _by_cells_or_lanes(
        self,
        indices: Indices,
        extents: Indices,
        mask: Truth,
        try_cell: Callable[[str, Truth], object],
        visit_lanes: Callable[[], None],
    ) -> None:
        extents = self._counts(indices, extents)

        def try_cells(fixed: list[Whole], hit: Truth) -> None:
            if len(fixed) == len(indices):
                if hit is not False:
                    try_cell(self._pointer(fixed), hit)
            elif is_varying(index := indices[len(fixed)]):
                extent = extents[len(fixed)]
                repeat(self.code, extent, lambda k: try_cells([*fixed, k], ar.all_of(hit, ar.equal(index, k))))
            else:
                try_cells([*fixed, index], hit)

        cells = product([extent for extent, index in zip(extents, indices, strict=True) if is_varying(index)])
        few = ar.less(cells, _FEW_CELLS, or_equal=True)
        if few is not False:
            with self.code.when(few):
                try_cells([], mask)
        if few is not True:
            with self.code.when(ar.negate(few)):
                visit_lanes()

    def _each_lane(self, *places: Indices) -> Iterator[tuple[str, list[str]]]:
        """Yields once, inside a loop over the active lanes: the lane, and a pointer to its item at each place."""
        code, spilled = self.code, {}
        for index in filter(is_varying, chain(*places)):
            spilled[id(index)] = Cell(code, Span(INT, 0, max(index.high, 1), True))
            spilled[id(index)].store(index)
        code.loops += 1
        left, head, done = code.alloca("i64"), code.label(), code.label()
        code.do(f"store i64 {code.lane_bits(convert(code, code.mask, 'i1', True))}, ptr {left}")
        code.place(head)
        bits = code.emit(f"load i64, ptr {left}")
        code.jump_if(code.emit(f"icmp eq i64 {bits}, 0"), done)
        lane = code.intrinsic("cttz", "i64", ("i64", bits), ("i1", "true"))

        def own(index: Whole) -> Whole:
            if not (cell := spilled.get(id(index))):
                return index
            ref = code.emit(f"load {cell.scalar}, ptr {self._offset(cell.pointer, cell.scalar, lane)}")
            return Num(code, ref if cell.scalar == "i64" else code.emit(f"zext {cell.scalar} {ref} to i64"), INT)

        pointers = [self._pointer([own(index) for index in place]) for place in places]
        yield lane, [self._offset(pointer, self.stored, lane) if self.in_lanes else pointer for pointer in pointers]
        others = code.emit(f"and i64 {bits}, {code.emit(f'add i64 {bits}, -1')}")
        code.do(f"store i64 {others}, ptr {left}")
        code.jump(head)
        code.place(done)

    def _pointer(self, indices: Indices, cells: int = 1) -> str:
        code = self.code
        fixed, inner = ([n for n in numbers if isinstance(n, int)] for numbers in (indices, self.dimensions[1:]))
        is_bounded = code.lanes == 1 or all(isinstance(size, int) for size in self.dimensions[:1])
        if len(fixed) == len(indices) and len(inner) == len(self.dimensions[1:]) and is_bounded:
            flat = str(sum(index * math.prod(inner[at:]) for at, index in enumerate(fixed)))
            return self._offset(self.base, code.type(self.stored, self.in_lanes), flat)
        flat = "0"
        for pair in zip(indices, self.dimensions, strict=True):
            index, dimension = (convert(code, number, "i64", False) for number in pair)
            flat = code.emit(f"add i64 {code.emit(f'mul i64 {flat}, {dimension}')}, {index}")
        if code.lanes > 1:  # A lane in trouble plays on with any numbers at all, and must stay inside the array.
            last = convert(code, ar.larger(ar.subtract(product(self.dimensions), cells), 0), "i64", False)
            is_mask = last.isdigit() and (int(last) + 1).bit_count() == 1
            bounded = code.emit(f"and i64 {flat}, {last}") if is_mask else None
            flat = bounded or code.intrinsic("umin", "i64", ("i64", flat), ("i64", last))
        return self._offset(self.base, code.type(self.stored, self.in_lanes), flat)

    def _flat_bytes(self, indices: Indices) -> str:
        code, vector, flat = self.code, self.code.type("i8"), "zeroinitializer"
        for pair in zip(indices, self.dimensions, strict=True):
            index, dimension = (convert(code, number, "i8", True) for number in pair)
            flat = code.emit(f"add {vector} {code.emit(f'mul {vector} {flat}, {dimension}')}, {index}")
        return flat

    def _offset(self, pointer: str, type_: str, count: str) -> str:
        return self.code.emit(f"getelementptr inbounds {type_}, ptr {pointer}, i64 {count}")

    def _read(self, pointer: str) -> str:
        return self.code.emit(f"load {self.code.type(self.stored, self.in_lanes)}, ptr {pointer}, align 1{self.tag}")

    def _blend(self, hit: Truth, new: str, old: str) -> str:
        vector = self.code.type(self.stored)
        if not isinstance(hit, Num):
            return new if hit else old
        return self.code.emit(f"select {hit.type} {hit.ref}, {vector} {new}, {vector} {old}")

    def _decoded(self, ref: str, varying: bool) -> Num:
        code, span, type_ = self.code, self.span, self.code.type(self.stored, varying)
        result = Num(code, ref, span.kind, span.low, span.high, varying)
        if span.kind == BOOL:
            result.ref = code.emit(f"icmp {'slt' if code.lanes > 1 else 'ne'} {type_} {ref}, zeroinitializer")
        elif result.scalar != self.stored:
            step = "trunc" if int(result.scalar[1:]) < int(self.stored[1:]) else "sext"
            result.ref = code.emit(f"{step} {type_} {ref} to {result.type}")
        return result


def _raw(code: Code, ref: str, scalar: str) -> Num:
    number = Num(code, ref, INT)
    number.scalar = scalar
    return number


def stored_type(code: Code, span: Span) -> str:
    """In lanes True is stored as -1, which is what comparisons yield. Without lanes everything takes 8 bytes."""
    if span.kind == BOOL:
        return "i8" if code.lanes > 1 else "i64"
    return scalar_type(span.kind, span.low, span.high, code.lanes > 1)


def cell_bytes(code: Code, span: Span) -> int:
    return code.lanes * int(stored_type(code, span).replace("double", "i64")[1:]) // 8


def product(sizes: Indices) -> Whole:
    result: Whole = 1
    for size in sizes:  # No array is larger, so this needs no overflow check.
        result = ar.within(ar.multiply(result, size), 0, 2**31)
    return result
