"""Cells and arrays of numbers, one for each lane or shared by all, and the plain loops that work on them."""

import copy
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, cast

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir import maths
from simulator._compiler.ir.code import Code
from simulator._compiler.ir.emitter import word_of
from simulator._compiler.ir.instructions import F64, I1, I8, I64, CastOp, Constant, Operand, Type, Zero
from simulator._compiler.ir.number import (
    BOOL,
    INT,
    Num,
    Number,
    Span,
    Truth,
    Whole,
    as_word,
    bounds,
    convert,
    in_bytes,
    is_varying,
    scalar_type,
)
from simulator._machine import shortcuts

Indices = Sequence[Whole]
# Up to this many cells, trying each in all lanes at once beats visiting the lanes one by one.
_FEW_CELLS = 16
_GROUP = 8  # Cells of a long array that are picked from in one go.
_BITS_A_VISIT = 12  # Bits of cells that a loop tries in the time of a visit to one lane.
MOST_LOOKED_UP, _PART = 256, 32  # Bytes of a table, and of one step through it.


class StackCell:
    """One number on the stack, which LLVM keeps in a register."""

    def __init__(self, code: Code, span: Span) -> None:
        self.code, self.span = code, span
        self.varying = span.varying and code.lanes > 1
        self.scalar = scalar_type(span.kind, span.low, span.high, self.varying)
        self.type = code.type(self.scalar, self.varying)
        self.pointer: Operand = code.alloca(self.type)
        self._is_aligned = True

    def elsewhere(self, pointer: Operand) -> "StackCell":
        """One of the same kind, in memory that outlasts the kernel's call."""
        twin = copy.copy(self)
        twin.pointer, twin._is_aligned = pointer, False
        return twin

    def load(self) -> Num:
        ref = self.code.load(self.type, self.pointer, self._is_aligned)
        number = Num(self.code, ref, self.span.kind, self.span.low, self.span.high, self.varying)
        number.members = self.span.members
        return number

    def store(self, value: Number, where: Truth = True) -> None:
        code = self.code
        ref = convert(code, in_bytes(value) if self.scalar == I8 else value, self.scalar, self.varying)
        if where is False:
            return
        if isinstance(where, Num):
            ref = code.select(where.ref, ref, self.load().ref)
        code.store(ref, self.pointer, self._is_aligned)


def repeat(code: Code, count: Whole, step: Callable[[Whole], None], unrolled: int = _FEW_CELLS) -> None:
    """Calls `step` for each index below a count that all lanes share."""
    if isinstance(count, int) and count <= unrolled:
        for known in range(count):
            step(known)
        return
    counter = StackCell(code, Span(INT, 0, bounds(count)[1]))
    head, done = code.label(), code.label()
    counter.store(0)
    code.place(head)
    index = counter.load()
    code.jump_if(code.compare("slt", index.ref, as_word(code, count)), done, wanted=False)
    step(ar.within(index, 0, index.high - 1))
    counter.store(ar.add(index, 1))
    code.jump(head)
    code.place(done)


@contextmanager
def each_lane(code: Code, lanes: Truth) -> Iterator[Operand]:
    """A loop over those lanes, which gives the lane's number."""
    code.loops += 1
    left, head, done = code.alloca(I64), code.label(), code.label()
    code.store(code.lane_bits(convert(code, lanes, I1, True)), left)
    code.place(head)
    bits = code.load(I64, left)
    code.jump_if(code.compare("eq", bits, 0), done)
    yield code.intrinsic("cttz", I64, bits, Constant(I1, True))
    code.store(code.binary("and", bits, code.binary("add", bits, -1)), left)
    code.jump(head)
    code.place(done)


def by_lane(code: Code, count: Whole) -> Callable[[Operand], Whole]:
    """Puts a number that is never negative where each lane's own can be read."""
    if not is_varying(count):
        return lambda lane: count
    cell = StackCell(code, Span(INT, 0, max(count.high, 1), True))
    cell.store(count)

    def in_lane(lane: Operand) -> Whole:
        ref = code.load(cell.scalar, code.offset(cell.pointer, cell.scalar, lane))
        return Num(code, ref if cell.scalar == I64 else code.cast("zext", ref, I64), INT, 0, 2**32)

    return in_lane


class Array:
    """Numbers in memory. With `stored`, it is a table that all lanes share and `stored` is its items' type.

    `extents` bound the indices in use, where that is less than the dimensions.
    """

    def __init__(self, code: Code, base: Operand, dimensions: Indices, span: Span, stored: Type | None = None) -> None:
        self.code, self.base, self.dimensions, self.span = code, base, tuple(dimensions), span
        self.in_lanes = not stored and code.lanes > 1
        self.stored = stored or stored_type(code, span)
        self.tag = code.alias_tag()
        self.is_also_transposed = False  # A table of rows is followed by its columns.

    def load(self, indices: Indices, extents: Indices = ()) -> Num:
        if not any(map(is_varying, indices)):
            return self._decoded(self.read(self.pointer(indices)), self.in_lanes)
        return self._decoded(self._from_fixed(indices, extents) or self._from_any(indices, extents), True)

    def _from_fixed(self, indices: Indices, extents: Indices) -> Operand | None:
        """The quick ways, for sizes that are known while compiling."""
        code, size = self.code, product(self.dimensions)
        if not self.in_lanes and self.stored == I8 and isinstance(size, int) and size:
            rows = cast(int, self.dimensions[0])
            if self.is_also_transposed and not is_varying(indices[1]):
                column = ar.within(ar.smaller(ar.larger(indices[1], 0), size // rows - 1), 0, size)
                start = code.offset(self.base, I8, as_word(code, ar.add(size, ar.multiply(column, rows))))
                return self._look_up(start, rows, convert(code, indices[0], I8, True))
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
            and span * int(self.stored == I8) in range(_FEW_CELLS, code.lanes * 3 // 2)
        ):
            return self._by_groups(indices, first, span)
        return None

    def _look_up(self, table: Operand, size: int, places: Operand) -> Operand:
        parts = -(-size // shortcuts.PART)
        return self.code.shortcut(f"look_up{parts * shortcuts.PART}", table, places)

    def _cell(self, pointer: Operand) -> Operand:
        found = self.read(pointer)
        return found if self.in_lanes else self.code.broadcast(found, self.code.lanes)

    def _by_halves(self, indices: Indices, counts: Indices) -> Operand:
        at = next((at for at, index in enumerate(indices) if is_varying(index)), None)
        if at is None:
            return self._cell(self.pointer(indices))
        places = range(cast(int, counts[at]))
        cells = [self._by_halves([*indices[:at], place, *indices[at + 1 :]], counts) for place in places]
        return self._picked(cells, convert(self.code, indices[at], I8, True))

    def _picked(self, cells: list[Operand], index: Operand) -> Operand:
        """Each bit of the index halves the cells, which takes fewer masks than comparing it with every place."""
        code, bit = self.code, 1
        while len(cells) > 1:
            is_set = Num(code, code.compare("ne", code.binary("and", index, bit), Zero(index.type)), BOOL, varying=True)
            pairs = (cells[at : at + 2] for at in range(0, len(cells), 2))
            cells, bit = [self.blend(is_set, *reversed(pair)) if pair[1:] else pair[0] for pair in pairs], 2 * bit
        return cells[0]

    def _by_groups(self, indices: Indices, first: int, span: int) -> Operand:
        """Of the `span` cells that lie under the shared indices, those between the lowest lane's and the highest's."""
        code, vector = self.code, self.code.type(I8)
        start = self.pointer([*indices[:first], *[0] * (len(indices) - first)], span)
        flat, result = self._flat_bytes([*[0] * first, *indices[first:]]), code.alloca(vector)
        code.store(Zero(vector), result)
        size, lowest, groups = _FEW_CELLS, cast(Whole, 0), cast(Whole, -(-span // _FEW_CELLS))
        if span > 2 * _FEW_CELLS:
            own = Num(code, flat, INT, 0, span - 1, varying=True)
            size, lowest = _GROUP, code.least(own)
            groups = maths.floor_divide(code, ar.larger(ar.subtract(ar.add(code.greatest(own), size), lowest), 0), size)

        def try_group(group: Whole) -> None:
            """The last may overlap the one before."""
            begin = ar.smaller(ar.add(lowest, ar.multiply(group, size)), span - size)
            first_cell = code.offset(start, vector, as_word(code, begin))
            cells = [self.read(code.offset(first_cell, vector, at)) for at in range(size)]
            place = code.binary("sub", flat, convert(code, begin, I8, True))
            is_reached = Num(code, code.compare("sge", place, Zero(vector)), BOOL, varying=True)
            old = code.load(vector, result)
            code.store(self.blend(is_reached, self._picked(cells, place), old), result)

        code.loops += 1
        repeat(code, groups, try_group, unrolled=1)
        return code.load(vector, result)

    def _from_any(self, indices: Indices, extents: Indices) -> Operand:
        code, vector = self.code, self.code.type(self.stored)
        result, buffer = code.alloca(vector), code.alloca(vector)
        code.store(Zero(vector), result)

        def try_cell(pointer: Operand, hit: Truth) -> None:
            code.store(self.blend(hit, self._cell(pointer), code.load(vector, result)), result)

        def gather() -> None:
            code.store(Zero(vector), buffer)
            with self._each_lane(indices) as (lane, pointer):
                code.store(self.read(pointer, self.stored), code.offset(buffer, self.stored, lane))
            code.store(code.load(vector, buffer), result)

        def look_up_bytes(start: Whole) -> None:
            """The part of a small table that fills one register."""
            flat = code.binary("sub", self._flat_bytes(indices), convert(code, start, I8, True))
            part = code.offset(self.base, I8, as_word(code, start))
            is_inside = Num(code, code.compare("ult", flat, _PART), BOOL, varying=True)
            code.store(self.blend(is_inside, self._look_up(part, _PART, flat), code.load(vector, result)), result)

        size = product(self.dimensions)
        is_small = not self.in_lanes and self.stored == I8 and ar.less(size, MOST_LOOKED_UP, or_equal=True)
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
        return code.load(vector, result)

    def store(self, indices: Indices, value: Number, extents: Indices = ()) -> Operand | None:
        """Stores in the active lanes. With shared indices, returns what the cell then holds."""
        code, vector = self.code, self.code.type(self.stored)
        if self.span.kind == BOOL:
            new: Operand = code.cast("sext" if code.lanes > 1 else "zext", convert(code, value, I1, True), vector)
        else:
            new = convert(code, in_bytes(value) if self.stored == I8 else value, self.stored, True)

        def try_cell(pointer: Operand, hit: Truth) -> Operand:
            merged = new if hit is True else self.merged(hit, new, self.read(pointer))
            self.write(merged, pointer)
            return merged

        def scatter() -> None:
            buffer = code.alloca(vector)
            code.store(new, buffer)
            with self._each_lane(indices) as (lane, pointer):
                self.write(code.load(self.stored, code.offset(buffer, self.stored, lane)), pointer)

        if not any(map(is_varying, indices)):
            return try_cell(self.pointer(indices), code.mask)
        self._by_cells_or_lanes(indices, extents, code.mask, try_cell, scatter)
        return None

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
        try_cell: Callable[[Operand, Truth], object],
        visit_lanes: Callable[[], None],
    ) -> None:
        code = self.code
        reaches = [
            self._reach(index, count, is_narrowed=bool(extents))
            for index, count in zip(indices, self._counts(indices, extents), strict=True)
        ]

        def try_cells(fixed: list[Whole], hit: Truth) -> None:
            if len(fixed) == len(indices):
                if hit is not False:
                    try_cell(self.pointer(fixed), hit)
                return
            index, (first, count) = indices[len(fixed)], reaches[len(fixed)]

            def try_place(step: Whole) -> None:
                place = ar.within(ar.add(first, step), 0, bounds(index)[1])
                try_cells([*fixed, place], ar.all_of(hit, ar.equal(index, place)))

            if is_varying(index):
                repeat(code, count, try_place)
            else:
                try_cells([*fixed, index], hit)

        cells = product([count for _, count in reaches])
        most = _FEW_CELLS if isinstance(cells, int) else max(_FEW_CELLS, _BITS_A_VISIT * code.lanes // self.stored.bits)
        few = ar.less(cells, most, or_equal=True)
        if few is not False:
            with code.when(few):
                *shared, last = indices
                is_simple = is_varying(last) and not any(map(is_varying, shared)) and bounds(last)[1] <= 127
                if is_simple and isinstance(cells, int) and is_varying(mask) and cells > 2:
                    indices = [*shared, _or_nowhere(mask, cast(Num, last))]
                    try_cells([], True)
                elif isinstance(cells, int) or not (is_simple and self.in_lanes):
                    try_cells([], mask)
                else:
                    self._scan(shared, last, *reaches[-1], mask, try_cell)
        if few is not True:
            with code.when(ar.negate(few)):
                visit_lanes()

    def _scan(
        self, shared: Indices, index: Whole, first: Whole, count: Whole, mask: Truth,
        try_cell: Callable[[Operand, Truth], object],
    ) -> None:  # fmt: skip
        """Tries cells that lie side by side. Each lane counts down to its own, and an idle one starts past it."""
        code, vector = self.code, self.code.type(I8)
        count = ar.smaller(count, ar.larger(ar.subtract(self.dimensions[-1], first), 0))  # Lanes in trouble go further.
        start, left = self.pointer([*shared, first], count), code.alloca(vector)
        distance = code.binary("sub", convert(code, index, I8, True), convert(code, first, I8, True))
        code.store(self.blend(mask, distance, Constant(vector, -1)), left)

        def try_place(step: Whole) -> None:
            distance = code.load(vector, left)
            code.store(code.binary("add", distance, -1), left)
            hit = Num(code, code.compare("eq", distance, Zero(vector)), BOOL, varying=True)
            try_cell(code.offset(start, code.type(self.stored), as_word(code, step)), hit)

        repeat(code, count, try_place, unrolled=0)

    def _reach(self, index: Whole, count: Whole, is_narrowed: bool) -> tuple[Whole, Whole]:
        """The first place that an active lane may have, and how many places there are to the last."""
        if not is_varying(index):
            return index, 1
        is_short = isinstance(count, int) and count <= _FEW_CELLS
        if is_short or not self.in_lanes:
            return 0, count
        if is_narrowed and not isinstance(count, int):
            skipped = StackCell(self.code, Span(INT, 0, index.high))
            skipped.store(0)
            with self.code.when(ar.less(_FEW_CELLS, count)):
                skipped.store(self.code.least(ar.within(index, 0, index.high)))
            return skipped.load(), ar.larger(ar.subtract(count, skipped.load()), 0)
        first = self.code.least(ar.within(index, 0, index.high))
        return first, ar.larger(ar.add(ar.subtract(self.code.greatest(ar.within(index, 0, index.high)), first), 1), 0)

    @contextmanager
    def _each_lane(self, indices: Indices) -> Iterator[tuple[Operand, Operand]]:
        """A loop over the active lanes, which gives the lane and a pointer to its item."""
        own = [by_lane(self.code, index) for index in indices]
        with each_lane(self.code, self.code.mask) as lane:
            pointer = self.pointer([index(lane) for index in own])
            yield lane, self.code.offset(pointer, self.stored, lane) if self.in_lanes else pointer

    def pointer(self, indices: Indices, cells: Whole = 1) -> Operand:
        """To the cell at shared indices, with room for so many cells from there on."""
        code, item = self.code, self.code.type(self.stored, self.in_lanes)
        fixed, inner = ([n for n in numbers if isinstance(n, int)] for numbers in (indices, self.dimensions[1:]))
        is_bounded = code.lanes == 1 or all(isinstance(size, int) for size in self.dimensions[:1])
        if len(fixed) == len(indices) and len(inner) == len(self.dimensions[1:]) and is_bounded:
            return code.offset(self.base, item, sum(index * math.prod(inner[at:]) for at, index in enumerate(fixed)))
        flat = word_of(0)
        # A lane in trouble plays on with any numbers at all, and must stay inside the array. Where each index is kept
        # within its own dimension, LLVM can often tell that a loop's is.
        by_index = (
            code.lanes > 1
            and isinstance(cells, int)
            and cells == 1
            and all(isinstance(n, int) and n for n in self.dimensions)
        )
        for pair in zip(indices, self.dimensions, strict=True):
            index, dimension = (as_word(code, number) for number in pair)
            if by_index:
                index = code.intrinsic("umin", I64, index, code.binary("sub", dimension, 1))
            flat = code.binary("add", code.binary("mul", flat, dimension), index)
        if code.lanes > 1 and not by_index:
            last = ar.larger(ar.subtract(product(self.dimensions), cells), 0)
            if isinstance(last, int) and (last + 1).bit_count() == 1:
                flat = code.binary("and", flat, last)
            else:
                flat = code.intrinsic("umin", I64, flat, as_word(code, last))
        return code.offset(self.base, item, flat)

    def _flat_bytes(self, indices: Indices) -> Operand:
        code = self.code
        flat: Operand = Zero(code.type(I8))
        for pair in zip(indices, self.dimensions, strict=True):
            index, dimension = (convert(code, number, I8, True) for number in pair)
            flat = code.binary("add", code.binary("mul", flat, dimension), index)
        return flat

    def read(self, pointer: Operand, type_: Type | None = None) -> Operand:
        return self.code.load(type_ or self.code.type(self.stored, self.in_lanes), pointer, False, self.tag)

    def write(self, value: Operand, pointer: Operand) -> None:
        self.code.store(value, pointer, False, self.tag)

    def blend(self, hit: Truth, new: Operand, old: Operand) -> Operand:
        if not isinstance(hit, Num):
            return new if hit else old
        return self.code.select(hit.ref, new, old)

    def merged(self, hit: Truth, new: Operand, old: Operand) -> Operand:
        """A blend that is to be stored. Unfenced, LLVM would make it a masked store, which is slower."""
        blended = self.blend(hit, new, old)
        return blended if self.stored == F64 else self.code.fence(blended)

    def _decoded(self, ref: Operand, varying: bool) -> Num:
        code, span = self.code, self.span
        result = Num(code, ref, span.kind, span.low, span.high, varying)
        if span.kind == BOOL:
            result.ref = code.compare("slt" if code.lanes > 1 else "ne", ref, Zero(ref.type))
        elif result.scalar != self.stored:
            step: CastOp = "trunc" if result.scalar.bits < self.stored.bits else "sext"
            result.ref = code.cast(step, ref, code.type(result.scalar, varying))
        return result


class Row(NamedTuple):
    """The cells of an array under all its indices but the last."""

    array: Array
    indices: Indices = ()


def _or_nowhere(lanes: Num, index: Num) -> Num:
    """Other lanes get an index that no cell has. That saves masking the comparison with each."""
    found = cast(Num, ar.select(lanes, index, -1))
    found.ref = index.builder.fence(found.ref)
    return found


def stored_type(code: Code, span: Span) -> Type:
    """In lanes True is stored as -1, which is what comparisons yield. Without lanes everything takes 8 bytes."""
    if span.kind == BOOL:
        return I8 if code.lanes > 1 else I64
    return scalar_type(span.kind, span.low, span.high, code.lanes > 1)


def cell_bytes(code: Code, span: Span) -> int:
    return code.lanes * stored_type(code, span).bits // 8


def product(sizes: Indices) -> Whole:
    result: Whole = 1
    for size in sizes:  # No array is larger, so this needs no overflow check.
        result = ar.within(ar.multiply(result, size), 0, 2**31)
    return result
