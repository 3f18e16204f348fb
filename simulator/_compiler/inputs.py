"""Rule values, strategy parameters and tables. They are run-time data, so that one kernel serves a whole sweep."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from simulator._compiler import arithmetic as ar
from simulator._compiler import shapes
from simulator._compiler.code import Code, Refusal
from simulator._compiler.memory import Array
from simulator._compiler.shapes import Span
from simulator._compiler.values import Indexable, Items, Located
from simulator._compiler.widths import used_bits, width_class
from simulator._model.design import Design

ABSENT = object()  # The value for a seat that has none.
MOST_TABLE_ITEMS = 50_000_000
_KINDS = {"b": ar.BOOL, "i": ar.INT, "u": ar.INT, "f": ar.FLOAT}
_SHORT_ROW = 8

Getter = Callable[[Design], Sequence[Any]]  # One value, or one a seat.


def plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def as_table(value: Any) -> np.ndarray | None:
    """The value as an array, if it is a rectangular table of numbers."""
    if not isinstance(value, np.ndarray | list | tuple) or hasattr(value, "_fields"):
        return None
    first = value
    while isinstance(first, list | tuple) and first:
        if hasattr(first := first[0], "_fields"):
            return None
    try:
        table = np.asarray(value)
    except ValueError:
        return None
    if table.size > MOST_TABLE_ITEMS:
        raise Refusal(f"This table has {table.size:,} items, and the limit is {MOST_TABLE_ITEMS:,}.")
    return table if table.dtype.kind in _KINDS and table.ndim else None


class Table(Located, Indexable):
    """A table, or a row of one. Its numbers are the indices given so far."""

    home: Array

    def length(self) -> Any:
        return self.home.dimensions[len(self.numbers)]

    def get(self, index: Any) -> Any:
        part = self.part(index)
        if isinstance(part, Table) and isinstance(part.length(), int) and part.length() <= _SHORT_ROW:
            return Items([part.get(at) for at in range(part.length())], is_row=True)  # So that it merges with tuples.
        return part

    def part(self, index: Any) -> Any:
        indices = [*self.numbers, index]
        return self.home.load(indices) if len(indices) == len(self.home.dimensions) else Table(self.home, indices)


class Misfit(Exception):
    """A design has a value that the kernel was not compiled for."""


@dataclass
class _Input:
    getter: Getter
    start: int
    width: int  # Words a seat.
    encode: Callable[[Any, "_Tables"], Sequence[int]]
    decode: Callable[[Any], Any]  # From its first word's place.


class _Tables:
    def __init__(self, start: int) -> None:
        self.end = start
        self.parts: list[np.ndarray] = []
        self._places: dict[int, tuple[int, Any]] = {}

    def add(self, original: Any, table: np.ndarray, dtype: type) -> int:
        if id(original) not in self._places:
            words = np.zeros(
                table.size * np.dtype(dtype).itemsize // 8 + 8, np.int64
            )  # A vector may be read past the end.
            words.view(dtype)[: table.size] = -table.ravel().astype(dtype) if table.dtype == bool else table.ravel()
            self._places[id(original)] = self.end, original
            self.parts.append(words)
            self.end += len(words)
        return self._places[id(original)][0]


class Inputs:
    def __init__(self, code: Code, designs: Sequence[Design]) -> None:
        self.code, self.designs = code, designs
        self._inputs: dict[Hashable, _Input] = {}
        self._shared: dict[Hashable, Any] = {}
        self._words = 0
        self.strategies: list[type] = []

    def shared(self, key: Hashable, getter: Callable[[Design], Any]) -> Any:
        if key not in self._shared:
            found = self._register(key, lambda design: [getter(design)], fixed=False)
            with self.code.at(self.code.entry):
                self._shared[key] = found.decode(found.start)
        return self._shared[key]

    def by_seat(self, key: Hashable, getter: Getter, seat: Any) -> Any:
        found = self._inputs.get(key) or self._register(key, getter, fixed=False)
        return found.decode(ar.add(found.start, ar.multiply(seat, found.width)))

    def address(self, key: Hashable, getter: Callable[[Design], int]) -> Any:
        """A number that can be worked out only once the kernel is complete."""
        self._inputs[key] = _Input(
            lambda design: [getter(design)], self._words, 1, lambda value, _: [value], self._word
        )
        self._words += 1
        return self._word(self._words - 1)

    def constant(self, table: Any) -> Table:
        key = ("constant", id(table))
        if key not in self._shared:
            found = self._register(key, lambda design: [table], fixed=True)
            with self.code.at(self.code.entry):
                self._shared[key] = found.decode(found.start)
        return self._shared[key]

    def pack(self, design: Design, strategies: Sequence[type]) -> np.ndarray:
        self.strategies = list(strategies)
        words, tables = np.zeros(self._words + 1, np.int64), _Tables(self._words + 1)
        for found in self._inputs.values():
            values = found.getter(design)
            present = [value for value in values if value is not ABSENT]
            for seat, value in enumerate(values if present else ()):
                at = found.start + seat * found.width
                words[at : at + found.width] = found.encode(plain(present[0] if value is ABSENT else value), tables)
        return np.concatenate([words, *tables.parts])

    def _register(self, key: Hashable, getter: Getter, fixed: bool) -> _Input:
        seats = [getter(design) for design in self.designs[: 1 if fixed else None]]
        values = list({id(v): plain(v) for values in seats for v in values if v is not ABSENT}.values())
        tables = [as_table(value) for value in values]
        if all(isinstance(value, int | float) for value in values):
            form = self._number(values)
        elif all(table is not None and table.ndim == tables[0].ndim for table in tables):  # type: ignore[union-attr]
            form = self._table(tables, fixed)
        else:
            form = self._one_of(values, key)
        self._inputs[key] = _Input(getter, self._words, *form)
        self._words += form[0] * len(seats[0])
        return self._inputs[key]

    def _range(self, low: int, high: int) -> tuple[int, int]:
        if low < ar.LOWEST or high > ar.HIGHEST:
            raise Refusal("This number is too large: compiled games count up to about 9e18.")
        if self.code.lanes > 1:
            return width_class(used_bits(low) | used_bits(high))
        return (-(2**31), 2**31 - 1) if low >= -(2**31) and high < 2**31 else (ar.LOWEST, ar.HIGHEST)

    def _word(self, place: Any, kind: int = ar.INT, low: int = 0, high: int = 2**31) -> Any:
        code = self.code
        pointer = code.emit(f"getelementptr inbounds i64, ptr %data, i64 {ar.convert(code, place, 'i64', False)}")
        ref = code.emit(f"load {'double' if kind == ar.FLOAT else 'i64'}, ptr {pointer}")
        if kind == ar.BOOL:
            return ar.Num(code, code.emit(f"icmp ne i64 {ref}, 0"), kind)
        return ar.Num(code, ref, kind, low, high)

    def _number(self, values: list[Any]) -> tuple[Any, ...]:
        kind = max(map(ar.kind_of, values))
        low, high = self._range(min(values), max(values)) if kind == ar.INT else (0, 1)

        def encode(value: Any, tables: _Tables) -> list[int]:
            if not isinstance(value, int | float) or ar.kind_of(value) > kind:
                raise Misfit
            if kind != ar.FLOAT and not low <= value <= high:
                raise Misfit
            return [int(np.float64(value).view(np.int64) if kind == ar.FLOAT else value)]

        return 1, encode, lambda place: self._word(place, kind, low, high)

    def _table(self, tables: list[Any], fixed: bool) -> tuple[Any, ...]:
        code, rank = self.code, tables[0].ndim
        kind = max((_KINDS[table.dtype.kind] for table in tables if table.size), default=ar.INT)
        low, high = 0, 1
        if kind == ar.INT:
            low, high = min(int(t.min(initial=0)) for t in tables), max(int(t.max(initial=1)) for t in tables)
            low, high = (low, high) if fixed and -(2**31) <= low <= high < 2**31 else self._range(low, high)
        bits = 8 if -128 <= low <= high < 128 else 32 if high < 2**31 else 64
        stored, dtype = ("double", np.float64) if kind == ar.FLOAT else (f"i{bits}", np.dtype(f"i{bits // 8}").type)
        longest = [self._range(0, max(table.shape[axis] for table in tables))[1] for axis in range(rank)]

        def encode(value: Any, packed: _Tables) -> list[int]:
            table = as_table(value)
            if table is None or table.ndim != rank or any(np.greater(table.shape, longest)):
                raise Misfit
            if table.size and _KINDS[table.dtype.kind] > kind:
                raise Misfit
            if table.size and kind == ar.INT and not low <= table.min() <= table.max() <= high:
                raise Misfit
            return [packed.add(value, table if kind == ar.BOOL else table.astype(dtype), dtype), *table.shape]

        def decode(place: Any) -> Table:
            base = code.emit(f"getelementptr inbounds i64, ptr %data, i64 {self._word(place).ref}")
            sizes = [self._word(place + 1 + axis, high=most) for axis, most in enumerate(longest)]
            return Table(Array(code, base, tables[0].shape if fixed else sizes, Span(kind, low, high), stored))

        return 1 + rank, encode, decode

    def _one_of(self, values: list[Any], key: Hashable) -> tuple[Any, ...]:
        """Anything else is compiled in as a constant, one for each value that occurs."""
        option = self.designs[0].rules._options.get(key[1]) if isinstance(key, tuple) and key[0] == "rules" else None
        known: list[Any] = []
        for value in [*(option.choices if option else ()), *values]:
            if _position(known, value) is None:
                known.append(value)

        def encode(value: Any, tables: _Tables) -> list[int]:
            if (position := _position(known, value)) is None:
                raise Misfit
            return [position]

        def decode(place: Any) -> Any:
            if len(known) == 1:
                return known[0]
            position = self._word(place, high=len(known) - 1)
            return shapes.choose(self.code, [ar.equal(position, at) for at in range(len(known))], known)

        return 1, encode, decode


def _position(known: list[Any], value: Any) -> int | None:
    for position, other in enumerate(known):
        try:
            if other is value or (type(other) is type(value) and other == value):
                return position
        except ValueError:  # Holds arrays, which have no single truth.
            continue
    return None
