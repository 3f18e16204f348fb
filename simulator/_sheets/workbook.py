"""What a workbook holds, whatever its format."""

import datetime
import re
from dataclasses import dataclass, field

from simulator._sheets.addresses import Address, Area

Value = str | float | bool  # An error is its text, such as #DIV/0!.
Saved = Value | datetime.date | datetime.time | datetime.timedelta
NO_VALUE = "#VALUE!"  # Also for a formula that was saved without a value.
MOST_CELLS = 2_000_000
_ERROR = re.compile(r"#(N/A|(DIV/0|VALUE|REF|NUM|NULL|SPILL|CALC|ERROR|WERT|BEZUG|ZAHL)!|NAME\?)|Err:\d{3}")


def is_error(value: object) -> bool:
    return isinstance(value, str) and bool(_ERROR.fullmatch(value))


class Unreadable(ValueError):
    """A workbook cannot be read. The message says why."""


@dataclass(frozen=True)
class Formula:
    text: str | None  # As Excel writes it, without the =. None if the format does not reveal it.
    written_at: Address  # Another cell, if it is filled down from there or is part of an array.
    array: Area | None = None
    spills: bool = False  # A dynamic array, whose size follows its values.


@dataclass(frozen=True)
class MarkedTable:
    """A range that is formatted as a table."""

    name: str
    area: Area
    columns: list[str]
    header_rows: int
    totals_rows: int


@dataclass(eq=False)
class Workbook:
    is_hidden: dict[str, bool] = field(default_factory=dict)  # By worksheet, in their order.
    values: dict[Address, Saved] = field(default_factory=dict)
    formulas: dict[Address, Formula] = field(default_factory=dict)
    merged: list[Area] = field(default_factory=list)
    tables: list[MarkedTable] = field(default_factory=list)
    names: dict[tuple[str, str], str] = field(default_factory=dict)  # By worksheet or "", and name in lower case.
    # Formulas whose saved value is missing or a program's placeholder.
    unset: set[Address] = field(default_factory=set)
    is_stale: bool = False
    # If stale: formulas that give another value than saved.
    disputed: dict[Address, Value] = field(default_factory=dict)
    digest: str = ""

    def is_totals_row(self, sheet: str, row: int) -> bool:
        areas = ((table.area, table.totals_rows) for table in self.tables if table.area.sheet == sheet)
        return any(area.bottom - rows < row <= area.bottom for area, rows in areas)
