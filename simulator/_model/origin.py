"""Where a table's cells lie in a workbook that has formulas, so that those can follow a change."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Any

from simulator._model.dice import Dice, in_style_of
from simulator._sheets.addresses import Address
from simulator._sheets.formulas import Formulas
from simulator._sheets.workbook import Value

CellAt = tuple[int, str]  # A row's index, and a field.


@dataclass(frozen=True, eq=False)
class Origin:
    workbook: str  # A hash of its content. Tables that share it may follow each other.
    rows: list[tuple[str, int]]  # Each one's worksheet and number.
    columns: dict[str, dict[str, int]]  # By worksheet and field.
    switches: dict[str, tuple[Value, Value]]  # By field: how the sheet says no and yes.
    formulas: Formulas  # Those in the table's cells, and all that they read.

    def address(self, cell: CellAt) -> Address | None:
        """None where the sheet lacks the column."""
        (sheet, row), field = self.rows[cell[0]], cell[1]
        return Address(sheet, row, self.columns[sheet][field]) if field in self.columns[sheet] else None

    @cached_property
    def formula_cells(self) -> dict[Address, CellAt]:
        cells = ((index, field) for index, (sheet, _) in enumerate(self.rows) for field in self.columns[sheet])
        return {at: cell for cell in cells if (at := self.address(cell)) and at in self.formulas.expressions}

    def as_json(self) -> dict[str, object]:
        switches = {field: list(words) for field, words in self.switches.items()}
        places = {"workbook": self.workbook, "rows": list(map(list, self.rows)), "columns": self.columns}
        return {**places, "switches": switches, **self.formulas.as_json()}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Origin":
        """Data of another shape raises a LookupError, TypeError, ValueError or AttributeError."""
        rows = [(sheet, int(row)) for sheet, row in stored["rows"]]
        columns = {sheet: dict(stored["columns"][sheet]) for sheet, _ in rows}
        switches = {field: (no, yes) for field, (no, yes) in stored["switches"].items()}
        return cls(stored["workbook"], rows, columns, switches, Formulas.from_json(stored))


def as_in_sheet(value: object, switch: tuple[Value, Value] | None, like: str) -> Value:
    """What a designer would type for a cell's value. Dice are written in the style of the text `like`."""
    if isinstance(value, Dice):
        return in_style_of(value, like) if value.sides else value.bonus
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, bool):
        return switch[value] if switch else value
    return value if isinstance(value, int | float | str) else ""
