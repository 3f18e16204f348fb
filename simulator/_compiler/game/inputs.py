"""Rule values, strategy parameters and tables. They are run-time data, so that one kernel serves a whole sweep."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import cast

import numpy as np

from simulator._compiler.game import dice_values
from simulator._compiler.game.recipe import Recipe, Strategies
from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.builder import Refusal
from simulator._compiler.ir.code import Code
from simulator._compiler.ir.emitter import DATA
from simulator._compiler.ir.instructions import F64, I64, integer
from simulator._compiler.ir.memory import MOST_LOOKED_UP, Array
from simulator._compiler.ir.number import (
    BOOL,
    FLOAT,
    HIGHEST,
    INT,
    LOWEST,
    USUAL_TYPES,
    Kind,
    Num,
    Span,
    Whole,
    as_word,
    kind_of,
)
from simulator._compiler.ir.widths import used_bits, width_class
from simulator._compiler.python.constant_arrays import ArrayData, ArrayStorage, ConstantArray, as_grid
from simulator._compiler.python.shapes import Shape
from simulator._compiler.python.trace import Trace
from simulator._compiler.python.tracer import plain
from simulator._compiler.python.values import Value
from simulator._model.design import Design
from simulator._model.dice import Dice
from simulator._model.dice_layout import DiceLayout

ABSENT = object()  # The value for a seat that has none.
_MOST_SIZED = 1024  # Lanes read a small table much faster if its shape is compiled in.
Getter = Callable[[Design, Strategies], Sequence[Value]]  # One value, or one a seat. It is stored: no closure.


class Misfit(Exception):
    """A design has a value that the kernel was not compiled for."""


class _Tables:
    """Those of one design, which follow its other words."""

    def __init__(self, start: int) -> None:
        self.end = start
        self.parts: list[np.ndarray] = []
        self._places: dict[Hashable, tuple[int, Value]] = {}

    def add(self, original: Value, numbers: np.ndarray) -> int:
        if (key := (id(original), numbers.dtype, numbers.size)) not in self._places:
            words = np.zeros(numbers.nbytes // 8 + 8, np.int64)  # A vector may be read past the end.
            words.view(numbers.dtype)[: numbers.size] = numbers.ravel()
            self._places[key] = self.end, original
            self.parts.append(words)
            self.end += len(words)
        return self._places[key][0]


def _word(code: Code, place: Whole, kind: Kind = INT, low: int = 0, high: int = 2**31) -> Num:
    ref = code.load(F64 if kind == FLOAT else I64, code.offset(DATA, I64, as_word(code, place)))
    return Num(code, code.compare("ne", ref, 0) if kind == BOOL else ref, kind, low, high)


def _roomy(code: Code, low: int, high: int) -> tuple[int, int]:
    """A range that serves other values too."""
    if low < LOWEST or high > HIGHEST:
        raise Refusal("This number is too large: compiled games count up to about 9e18.")
    if code.lanes > 1:
        return width_class(used_bits(low) | used_bits(high))
    return (-(2**31), 2**31 - 1) if low >= -(2**31) and high < 2**31 else (LOWEST, HIGHEST)


class _Form(ABC):
    """How the values of one input become words, and back."""

    width = 1  # Words a value.

    @abstractmethod
    def encode(self, value: Value, tables: _Tables) -> Sequence[int]: ...

    @abstractmethod
    def decode(self, trace: Trace, place: Whole) -> Value: ...


class _Number(_Form):
    def __init__(self, code: Code, values: Sequence[float]) -> None:
        self.kind, self.types = max(map(kind_of, values)), frozenset(map(type, values))
        self.low, self.high = _roomy(code, int(min(values)), int(max(values))) if self.kind == INT else (0, 1)

    def encode(self, value: Value, tables: _Tables) -> Sequence[int]:
        if type(value) not in self.types or not isinstance(value, int | float):
            raise Misfit
        if self.kind == FLOAT:
            return [int(np.float64(value).view(np.int64))]
        if not self.low <= value <= self.high:
            raise Misfit
        return [int(value)]

    def decode(self, trace: Trace, place: Whole) -> Value:
        return _word(trace.code, place, self.kind, self.low, self.high).typed(self.types)


class _Dice(_Form):
    def __init__(self, code: Code, values: Sequence[Dice]) -> None:
        self.layout = DiceLayout.of(values)
        self.parts = [_Number(code, part) for part in zip(*map(self.layout.numbers, values), strict=True)]
        self.width = len(self.parts)

    def encode(self, value: Value, tables: _Tables) -> Sequence[int]:
        if not (isinstance(value, Dice) and self.layout.holds(value)):
            raise Misfit
        pairs = zip(self.parts, self.layout.numbers(value), strict=True)
        return [word for part, number in pairs for word in part.encode(number, tables)]

    def decode(self, trace: Trace, place: Whole) -> Value:
        numbers = [cast(Whole, part.decode(trace, ar.add(place, at))) for at, part in enumerate(self.parts)]
        return dice_values.from_numbers(self.layout, numbers)


class _Table(_Form):
    """A constant's shape and range are compiled in. `is_sized` says that the shape is the same in every design."""

    def __init__(
        self, code: Code, grids: Sequence[ArrayData], key: Hashable, is_constant: bool, is_sized: bool = False
    ) -> None:
        self.key, self.containers = key, grids[0].containers
        self.width = 1 + len(self.containers)
        self.kind = max((grid.kind for grid in grids if grid.numbers.size), default=INT)
        self.types = frozenset(cls for grid in grids if grid.numbers.size for cls in grid.types) or USUAL_TYPES[INT]
        self.low, self.high = 0, 1
        if self.kind == INT:
            low = min(int(grid.numbers.min(initial=0)) for grid in grids)
            high = max(int(grid.numbers.max(initial=1)) for grid in grids)
            self.low, self.high = (
                (low, high) if is_constant and -(2**31) <= low <= high < 2**31 else _roomy(code, low, high)
            )
        self.bits = 8 if -128 <= self.low <= self.high < 128 else 32 if self.high < 2**31 else 64
        self.longest = [_roomy(code, 0, max(sizes))[1] for sizes in zip(*(g.numbers.shape for g in grids), strict=True)]
        self.shape = grids[0].numbers.shape if is_constant or is_sized else None
        is_small = (
            self.kind != FLOAT and self.bits == 8 and all(0 < size <= MOST_LOOKED_UP for size in self.shape or [0])
        )
        self.is_also_transposed = code.lanes > 1 and is_small and len(self.containers) == 2

    def encode(self, value: Value, tables: _Tables) -> Sequence[int]:
        grid = as_grid(value)
        if grid is None or grid.containers != self.containers or any(np.greater(grid.numbers.shape, self.longest)):
            raise Misfit
        numbers = grid.numbers
        if self.shape is not None and numbers.shape != self.shape:
            raise Misfit
        if numbers.size and not grid.types <= self.types:
            raise Misfit
        if numbers.size and self.kind == INT and not self.low <= numbers.min() <= numbers.max() <= self.high:
            raise Misfit
        stored = numbers.astype(np.float64 if self.kind == FLOAT else f"i{self.bits // 8}")
        if self.is_also_transposed:
            stored = np.concatenate([stored.ravel(), stored.T.ravel()])
        return [tables.add(value, -stored if self.kind == BOOL else stored), *numbers.shape]

    def decode(self, trace: Trace, place: Whole) -> Value:
        code = trace.code
        base = code.offset(DATA, I64, _word(code, place).ref)
        sizes = self.shape or [
            _word(code, ar.add(place, 1 + axis), high=most) for axis, most in enumerate(self.longest)
        ]
        stored = F64 if self.kind == FLOAT else integer(self.bits)
        array = Array(code, base, sizes, Span(self.kind, self.low, self.high), stored)
        array.is_also_transposed = self.is_also_transposed
        return ConstantArray(ArrayStorage(self.key, array, self.containers, self.types))


class _Listed(_Form):
    """Anything else is compiled in as a constant, one for each value that occurs."""

    def __init__(self, values: Sequence[Value]) -> None:
        self.known: list[Value] = []
        for value in values:
            if self._position(value) is None:
                self.known.append(value)

    def _position(self, value: Value) -> int | None:
        for position, other in enumerate(self.known):
            try:
                if other is value or (type(other) is type(value) and other == value):
                    return position
            except ValueError:  # Holds arrays, which have no single truth.
                continue
        return None

    def encode(self, value: Value, tables: _Tables) -> Sequence[int]:
        if (position := self._position(value)) is None:
            raise Misfit
        return [position]

    def decode(self, trace: Trace, place: Whole) -> Value:
        if len(self.known) == 1:
            return self.known[0]
        position = _word(trace.code, place, high=len(self.known) - 1)
        return trace.shapes.choose([(ar.equal(position, at), value) for at, value in enumerate(self.known)])


class _Address(_Form):
    def encode(self, value: Value, tables: _Tables) -> Sequence[int]:
        assert isinstance(value, int)
        return [value]

    def decode(self, trace: Trace, place: Whole) -> Num:
        return _word(trace.code, place)


@dataclass
class _Input:
    getter: Getter
    start: int
    form: _Form


class Data:
    """The words that a kernel reads, for any design that fits it."""

    def __init__(self) -> None:
        self.inputs: dict[Hashable, _Input] = {}
        self.words = 0

    def add(self, key: Hashable, getter: Getter, form: _Form, values: int = 1) -> _Input:
        self.inputs[key] = _Input(getter, self.words, form)
        self.words += form.width * values
        return self.inputs[key]

    def pack(self, design: Design, strategies: Strategies) -> np.ndarray:
        words, tables = np.zeros(self.words + 1, np.int64), _Tables(self.words + 1)
        for found in self.inputs.values():
            values = found.getter(design, strategies)
            present = [value for value in values if value is not ABSENT]
            for seat, value in enumerate(values if present else ()):
                at = found.start + seat * found.form.width
                words[at : at + found.form.width] = found.form.encode(
                    plain(present[0] if value is ABSENT else value), tables
                )
        return np.concatenate([words, *tables.parts])

    @property
    def places_of_addresses(self) -> list[int]:
        return [found.start for found in self.inputs.values() if isinstance(found.form, _Address)]


def _for_all_seats(getter: Callable[[Design], Value], design: Design, strategies: Strategies) -> list[Value]:
    return [getter(design)]


def _constant(value: Value, design: Design, strategies: Strategies) -> list[Value]:
    return [value]


class KernelInputs:
    def __init__(self, trace: Trace, recipe: Recipe) -> None:
        self._trace, self._code, self._recipe = trace, trace.code, recipe
        self.data = Data()
        self.read_columns: set[tuple[str, str]] = set()  # By table and field.
        self._shared: dict[Hashable, Value] = {}
        self._columns: dict[Hashable, ConstantArray] = {}
        self._looked_up: dict[Hashable, tuple[Shape, list[ConstantArray | int]]] = {}  # Or added to the index.

    def shared(
        self, key: Hashable, getter: Callable[[Design], Value], also: Sequence[Value] = (), is_sized: bool = False
    ) -> Value:
        """`also` are further values that it may have, if it is no number."""
        if key not in self._shared:
            self._decode_once(key, self._register(key, partial(_for_all_seats, getter), also, is_sized))
        return self._shared[key]

    def by_seat(self, key: Hashable, getter: Getter, seat: Whole) -> Value:
        found = self.data.inputs.get(key) or self._register(key, getter)
        return found.form.decode(self._trace, ar.add(found.start, ar.multiply(seat, found.form.width)))

    def address(self, key: Hashable, getter: Callable[[Design], int]) -> Num:
        """A number that can be worked out only once the kernel is complete."""
        return _word(self._code, self.data.add(key, partial(_for_all_seats, getter), _Address()).start)

    def constant(self, value: Value, grid: ArrayData) -> ConstantArray:
        key = "constant", id(value)
        self._decode_once(key, self.data.add(key, partial(_constant, value), _Table(self._code, [grid], key, True)))
        table = self._shared[key]
        assert isinstance(table, ConstantArray)
        return table

    def looked_up(self, key: Hashable, constants: Sequence[Value], index: Whole) -> Value:
        """One of many constants of any kind. The numbers that each is made of come from a table apiece."""
        if isinstance(index, int):
            return constants[index]
        shapes = self._trace.shapes
        if key not in self._looked_up:
            distinct = {repr(constant): constant for constant in constants}
            shape = shapes.of_all(list(distinct.values()))
            numbers = {name: shapes.flatten(constant, shape) for name, constant in distinct.items()}
            columns: list[ConstantArray | int] = []
            for at, span in enumerate(shapes.spans(shape)):
                cast_to = {BOOL: bool, INT: int, FLOAT: float}[span.kind]
                column = [cast_to(numbers[repr(constant)][at] or 0) for constant in constants]
                is_index = (
                    self._code.lanes > 1
                    and span.kind == INT
                    and column == list(range(column[0], column[0] + len(column)))
                )
                columns.append(column[0] if is_index else self.constant(column, cast(ArrayData, as_grid(column))))
            self._looked_up[key] = shape, columns
        shape, columns = self._looked_up[key]
        place = ar.within(index, 0, len(constants) - 1)
        found = (ar.add(place, column) if isinstance(column, int) else column.get(index) for column in columns)
        return shapes.rebuild(shape, (cast(Num, number) for number in found))

    def picked(self, constants: Sequence[Value], index: Whole) -> Value:
        """Like `looked_up`, for constants that only their identity tells apart."""
        if isinstance(index, int):
            return constants[index]
        shapes = self._trace.shapes
        shape, numbers = shapes.of_all(constants), []
        rows = [shapes.flatten(constant, shape) for constant in constants]
        for at, span in enumerate(shapes.spans(shape)):
            column = tuple({BOOL: bool, INT: int, FLOAT: float}[span.kind](row[at] or 0) for row in rows)
            if (span.kind, column) not in self._columns:
                self._columns[span.kind, column] = self.constant(column, cast(ArrayData, as_grid(column)))
            numbers.append(cast(Num, self._columns[span.kind, column].get(index)))
        return shapes.rebuild(shape, iter(numbers))

    def _decode_once(self, key: Hashable, found: _Input) -> None:
        with self._code.at(self._code.entry):
            self._shared[key] = value = found.form.decode(self._trace, found.start)
        if isinstance(value, ConstantArray):
            self._trace.shapes.storages[key] = value.storage

    def _register(self, key: Hashable, getter: Getter, also: Sequence[Value] = (), is_sized: bool = False) -> _Input:
        seats = [getter(design, self._recipe.strategies) for design in self._recipe.designs]
        values = list(
            {id(value): plain(value) for of_seat in seats for value in of_seat if value is not ABSENT}.values()
        )
        numbers = [value for value in values if isinstance(value, int | float)]
        grids = [grid for grid in map(as_grid, values) if grid]
        form: _Form
        if len(numbers) == len(values):
            form = _Number(self._code, numbers)
        elif all(isinstance(value, Dice) for value in values):
            form = _Dice(self._code, cast(list[Dice], values))
        elif len(grids) == len(values) and len({grid.containers for grid in grids}) == 1:
            is_steady = self._recipe.is_as_printed and len({grid.numbers.shape for grid in grids}) == 1
            is_sized |= self._code.lanes > 1 and is_steady and grids[0].numbers.size <= _MOST_SIZED
            form = _Table(self._code, grids, key, is_constant=False, is_sized=is_sized)
        else:
            form = _Listed([*also, *values])
        return self.data.add(key, getter, form, len(seats[0]))
