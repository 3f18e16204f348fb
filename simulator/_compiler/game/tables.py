"""A table's rows in compiled code. A row is its index; numbers and dice are run-time data, and the rest constants."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from operator import attrgetter
from typing import Any, cast

from simulator._compiler.game import dice_values
from simulator._compiler.game.inputs import KernelInputs
from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.builder import Refusal
from simulator._compiler.ir.number import Whole
from simulator._compiler.python import classes
from simulator._compiler.python.tracer import Thing, Tracer
from simulator._compiler.python.values import (
    Indexable,
    Located,
    Storage,
    TaggedUnion,
    Value,
    alternatives,
    cases_of,
    described,
)
from simulator._errors import FairdiceError
from simulator._model.cells import is_amount
from simulator._model.design import Design
from simulator._model.dice import Dice
from simulator._model.dice_layout import DiceLayout
from simulator._model.rows import Row, RowForm, Rows


class TableOfRows(Storage):
    def __init__(self, t: Tracer, inputs: KernelInputs, design: Design, name: str) -> None:
        self.t, self._inputs, self.name, self.key = t, inputs, name, ("rows", name)
        self.rows: Rows = getattr(design.rules, name)
        inputs.shared(self.key, attrgetter(f"rules.{name}.fixed_part"))  # So that others misfit.
        t.shapes.storages[self.key] = self

    def row(self, index: Whole) -> "RowAt":
        kind = TupleRowAt if issubclass(self.rows.form.cls, tuple) else RowAt
        return kind(self, [ar.within(index, 0, len(self.rows) - 1)])

    def cell(self, field: str, index: Whole) -> Value:
        self._inputs.read_columns.add((self.name, field))
        kind, values = self.rows.form.kinds[field], [getattr(row, field) for row in self.rows]
        if not (kind.is_settable and any(map(is_amount, values))):
            is_all_blank = all(value is None for value in values)
            return None if is_all_blank else self._inputs.looked_up((self.key, field), values, index)
        amount = self._dice(field, DiceLayout.of(values), index) if kind.has_dice else self._number(field, index)
        if all(map(is_amount, values)):
            return amount
        some = next(value for value in values if not is_amount(value))
        words = [some if is_amount(value) else value for value in values]
        has_amount = self._inputs.looked_up((self.key, field, "has amount"), list(map(is_amount, values)), index)
        word = self._inputs.looked_up((self.key, field, "word"), words, index)
        return self.t.shapes.choose([(self.t.truth(has_amount), amount), (True, word)])

    def _number(self, field: str, index: Whole) -> Value:
        numbers = self._inputs.shared((self.key, field), partial(_amounts, self.name, field), is_sized=True)
        return cast(Indexable, numbers).get(index)

    def _dice(self, field: str, layout: DiceLayout, index: Whole) -> Value:
        places = range(len(layout.numbers(Dice(0))))
        columns = [
            self._inputs.shared(
                (self.key, field, at), partial(_dice_column, self.name, field, layout, at), is_sized=True
            )
            for at in places
        ]
        return dice_values.from_numbers(layout, [cast(Whole, cast(Indexable, each).get(index)) for each in columns])

    def index_of(self, value: Value, reason: str) -> Whole:
        """`reason` has {} for what the value is instead of a row of this table."""
        value = self.t.lifted(value)
        if isinstance(value, TaggedUnion):
            return cast(Whole, self.t.by_cases(value, lambda case: self.index_of(case, reason)))
        if not (isinstance(value, RowAt) and value.storage is self):
            self.t.wrong(reason.format(described(value)))
        return value.numbers[0]


def _amounts(table: str, field: str, design: Design) -> list[Any]:
    """A column's numbers or dice. A cell with a word or with nothing is filled from another."""
    values = [getattr(row, field) for row in getattr(design.rules, table)]
    some = next(filter(is_amount, values))
    return [value if is_amount(value) else some for value in values]


def _dice_column(table: str, field: str, layout: DiceLayout, at: int, design: Design) -> list[int]:
    return [layout.numbers(dice)[at] for dice in _amounts(table, field, design)]


def _indices(getter: Callable[[Design], Value], design: Design) -> list[int] | None:
    rows = getter(design)
    are_rows = isinstance(rows, list | tuple) and all(isinstance(row, Row) for row in rows)
    return [row._index_ for row in cast(list[Row], rows)] if are_rows else None


class RowAt(Thing):
    storage: TableOfRows

    @property
    def cls(self) -> type:
        return self.storage.rows.form.row_class

    @property
    def as_index(self) -> Whole:
        return self.numbers[0]

    def may_be_called(self, word: str) -> bool:
        return self.storage.rows.names.meant(word) is not None

    def has(self, name: str) -> bool:
        return name in self.storage.rows.form.kinds or hasattr(self.cls, name)

    def read(self, name: str, updating: bool) -> Value:
        storage = self.storage
        if name == "_index_":
            return self.numbers[0]
        if name in storage.rows.form.kinds:
            return storage.cell(name, self.numbers[0])
        if not self.has(name):
            storage.t.wrong(classes.missing(self.cls.__name__, name, [*storage.rows.form.kinds, *dir(self.cls)]))
        return classes.member(storage.t, self, name, self.cls.__mro__)

    def write(self, name: str, value: Value, updating: bool) -> None:
        raise Refusal(f'A row cannot change. Keep a count for each, as in {name} = List("{self.storage.name}").')


class TupleRowAt(RowAt, Indexable):
    @cached_property
    def _fields(self) -> list[str]:
        return list(self.storage.rows.form.kinds)

    def length(self) -> Whole:
        return len(self._fields)

    def get(self, index: Whole) -> Value:
        if isinstance(index, int):
            return self.read(self._fields[index], False)
        cells = [(ar.equal(index, at), self.read(name, False)) for at, name in enumerate(self._fields)]
        return self.storage.t.shapes.choose(cells)


class AllRows(Located, Indexable):
    storage: TableOfRows

    @property
    def cls(self) -> type:
        return tuple

    def length(self) -> Whole:
        return len(self.storage.rows)

    def get(self, index: Whole) -> Value:
        return self.storage.row(index)

    def place_of(self, key: Value) -> Value:
        if not any(isinstance(case, str) for case in cases_of(key)):
            return key
        t, places = self.storage.t, []
        for holds, word in alternatives(key):
            try:
                places.append((holds, self.storage.rows.place_of(word) if isinstance(word, str) else word))
            except FairdiceError as error:
                if holds is True:
                    t.wrong(str(error))
                t.code.check(holds, str(error))
        return t.shapes.choose(places or [(True, 0)])


class SomeRows(Located, Indexable):
    """A list of rows that the rules have worked out, such as a deck."""

    storage: "Selected"

    @property
    def cls(self) -> type:
        return self.storage.holder

    def length(self) -> Whole:
        return self.storage.indices.length()

    def get(self, index: Whole) -> Value:
        return self.storage.table.row(cast(Whole, self.storage.indices.get(index)))


@dataclass(eq=False)
class Selected(Storage):
    key: Hashable
    table: TableOfRows
    indices: Indexable
    holder: type


class Tables:
    def __init__(self, t: Tracer, inputs: KernelInputs, designs: Sequence[Design]) -> None:
        self._t, self._inputs, self._designs = t, inputs, designs
        self._names = {rows.form: name for name, rows in designs[0].tables.items()}
        self._made: dict[str, TableOfRows] = {}

    def __getitem__(self, name: str) -> TableOfRows:
        if name not in self._made:
            self._made[name] = TableOfRows(self._t, self._inputs, self._designs[0], name)
        return self._made[name]

    def lifted(self, value: Value) -> Value:
        """A row that is a constant, as the row at its index."""
        if isinstance(value, Row) and value._form_ in self._names:
            return self[self._names[value._form_]].row(value._index_)
        return value

    def selected(self, key: Hashable, getter: Callable[[Design], Value]) -> Value | None:
        """A rule value that is a list of one table's rows, as run-time data. None for any other."""
        values = [getter(design) for design in self._designs] if self._names else []
        holders = set(map(type, values))
        if len(holders) != 1 or not holders <= {list, tuple}:
            return None
        forms = {getattr(item, "_form_", None) for value in values for item in cast(list[Value], value)}
        if len(forms) != 1 or not forms <= self._names.keys():
            return None

        if key not in self._t.shapes.storages:
            table, found = (
                self[self._names[cast(RowForm, forms.pop())]],
                cast(Indexable, self._inputs.shared((key, "rows"), partial(_indices, getter))),
            )
            self._t.shapes.storages[key] = Selected(key, table, found, holders.pop())
        return SomeRows(self._t.shapes.storages[key])
