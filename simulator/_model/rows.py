"""A table's rows, as they are in play: objects of the author's class that know their place and their name."""

import dataclasses
import typing
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Self

from simulator._errors import FairdiceError, blame, suggest
from simulator._model.cells import BadCell, CellKind, FreeText, is_amount, kind_of
from simulator._model.dice import Dice
from simulator._model.dice_layout import DiceLayout
from simulator._model.origin import Origin
from simulator._sheets.names import Names, key_of, names_of
from simulator._sheets.workbook import is_error

MOST_ROWS = 2000
REQUIRED = dataclasses.MISSING
OWN_ROWS_ONLY = 'A row cannot be compared with an object made elsewhere. Compare a field, as in card.name == "Mine".'


class Row:
    """Mixed into the author's row class. Its names have the form `_name_`, so they cannot clash with fields."""

    _form_: "RowForm"
    _index_: int
    _name_: str

    def __index__(self) -> int:
        return self._index_

    def __eq__(self, other: object) -> bool:
        """Rows are equal if they have the same table, index and cells. Within one set of rules that is identity."""
        if not isinstance(other, Row):
            if isinstance(other, self._form_.cls):
                raise FairdiceError(OWN_ROWS_ONLY)
            return False
        form = self._form_
        return self is other or (
            other._form_ is form and other._index_ == self._index_ and form.values(other) == form.values(self)
        )

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return self._index_

    def __repr__(self) -> str:
        return self._name_

    def __getitem__(self, key: Any) -> Any:
        return getattr(self, key) if isinstance(key, str) else super().__getitem__(key)  # type: ignore[misc]


class RowForm:
    """The columns of one table: their cell types and defaults, and the class of its rows."""

    def __init__(self, cls: Any) -> None:
        self.cls: type = cls
        self.defaults = _defaults(cls)
        self.kinds: dict[str, CellKind] = {}
        hints = typing.get_type_hints(cls)
        for name in self.defaults:
            if not (kind := kind_of(hints.get(name))):
                raise FairdiceError(f"A cell cannot hold the type of {cls.__name__}.{name}. {_advice(hints.get(name))}")
            self.kinds[name] = kind
        self._dice_defaults = {name: self._as_dice(name) for name, kind in self.kinds.items() if kind.has_dice}
        self.defaults |= self._dice_defaults
        texts = [name for name, kind in self.kinds.items() if isinstance(kind, FreeText)]
        self.name_field = "name" if "name" in self.kinds else next(iter(texts), None)
        self.row_class: type = type(cls.__name__, (Row, cls), {"_form_": self, "__module__": cls.__module__})

    def _as_dice(self, field: str) -> object:
        """A field's default, which may be written "1d4" or 0."""
        default, kind = self.defaults[field], self.kinds[field]
        try:
            return default if default is None or default is REQUIRED else kind.from_json(default)
        except BadCell:
            raise FairdiceError(
                f"The default of {self.cls.__name__}.{field} must be {kind.expected}, not {default!r}. "
                "For no dice, write Dice(0)."
            ) from None

    def values(self, row: object) -> dict[str, object]:
        return {name: getattr(row, name) for name in self.kinds}

    def value(self, field: str, text: str) -> object:
        """Parses one cell. Raises ValueError, with what was expected and what was found."""
        kind = self.kinds[field]
        try:
            if is_error(text):
                raise BadCell("Mend the formula, or open the workbook and save it, which works it out.")
            if not kind.is_blank(text):
                return kind.from_text(text)
            return kind.blank() if self.defaults[field] is REQUIRED else self.defaults[field]
        except BadCell as error:
            found = "a formula without a value" if is_error(text) else repr(text[:60]) if text else "nothing"
            advice = str(error) or kind.advice(text)
            raise ValueError(f"expected {kind.expected}, and found {found}. {advice}".strip()) from None

    def row(self, values: Mapping[str, object]) -> Row:
        """Makes a row. Raises ValueError, with the reason, if the author's class refuses the values."""
        defaults = {name: dice for name, dice in self._dice_defaults.items() if dice is not REQUIRED}
        try:
            return self.row_class(**{**defaults, **values})
        except Exception as error:
            raise ValueError(blame(error)) from error


def _advice(hint: object) -> str:
    if {int, Dice} <= set(typing.get_args(hint)):
        return "Use Dice alone, which takes a plain number too."
    return (
        "Use int, float, bool, str, a Literal, an enum, range, a tuple or list of one of those, as in tuple[int, ...], "
        'Dice, a number or a word, as in int | Literal["X"], or one of those or None.'
    )


def _defaults(cls: Any) -> dict[str, object]:
    """The default of each field of a row class, or REQUIRED."""
    if isinstance(cls, type) and issubclass(cls, tuple) and hasattr(cls, "_fields"):
        return {name: cls._field_defaults.get(name, REQUIRED) for name in cls._fields}  # type: ignore[attr-defined]
    if not (isinstance(cls, type) and dataclasses.is_dataclass(cls) and cls.__dataclass_params__.frozen):  # type: ignore[attr-defined]
        raise FairdiceError("Table takes the class of its rows first: a NamedTuple, or a @dataclass(frozen=True).")
    if any(not field.init for field in dataclasses.fields(cls)):
        raise FairdiceError(f"Each field of {cls.__name__} must come from a cell. Work out others in a @property.")
    return {
        field.name: field.default if field.default_factory is REQUIRED else field.default_factory()
        for field in dataclasses.fields(cls)
    }


class Rows(tuple[Any, ...]):
    """A table under one set of rules. `rows["Wheat Field"]` finds one by its name."""

    form: RowForm
    keys: dict[str, int]  # Each row's index by its key, such as wheat_field, which options and columns use.
    source: str
    path: str
    notes: list[str]
    origin: Origin | None  # Only where a workbook has formulas.
    names: Names

    @classmethod
    def of(
        cls,
        form: RowForm,
        rows: Sequence[Row],
        source: str,
        path: str = "",
        notes: Sequence[str] = (),
        origin: Origin | None = None,
    ) -> Self:
        """Makes a table of new rows, and gives each row its index and name."""
        made, seen, field = cls(rows), set[str](), form.name_field
        made.form, made.source, made.path, made.notes, made.origin = form, source, path, list(notes), origin
        given = (field and form.kinds[field].to_json(getattr(row, field)) for row in rows)
        made.names = names_of(tuple(str(name or f"row {index + 1}") for index, name in enumerate(given)))
        made.keys = {key: index for index, key in enumerate(made.names.keys)}
        for (key, index), name in zip(made.keys.items(), made.names.names, strict=True):
            vars(rows[index]).update(_index_=index, _name_=f"{name} {key.rpartition('_')[2]}" if name in seen else name)
            seen.add(name)
        return made

    def __str__(self) -> str:
        return self.source

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(self.place_of(key) if isinstance(key, str) else key)

    def place_of(self, name: str) -> int:
        if (place := self.names.meant(name)) is None:
            raise FairdiceError(f"{self.source} has no row called '{name}'. {suggest(key_of(name), self.keys)}")
        return place

    def with_cells(self, cells: Mapping[tuple[int, str], object], notes: Sequence[str] = ()) -> "Rows":
        """A copy with some cells changed. Raises ValueError if the author's class refuses a row."""
        values = [self.form.values(row) for row in self]
        for (index, field), value in cells.items():
            values[index][field] = value
        rows = [self.form.row(fields) for fields in values]
        return Rows.of(self.form, rows, self.source, self.path, [*self.notes, *notes], self.origin)

    @cached_property
    def fixed_part(self) -> str:
        """Everything but the numbers and dice, as text. Tables for which this is equal share a kernel."""

        def fixed(kind: CellKind, value: object) -> object:
            return 0 if kind.is_settable and is_amount(value) else value is None or [kind.to_json(value)]

        cells = ([fixed(kind, getattr(row, name)) for name, kind in self.form.kinds.items()] for row in self)
        dice = (name for name, kind in self.form.kinds.items() if kind.has_dice)
        layouts = (DiceLayout.of(getattr(row, name) for row in self) for name in dice)
        return repr([list(self.keys), *cells, *layouts])
