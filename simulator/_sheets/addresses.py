"""Cells and areas, as spreadsheets name them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

LAST_ROW, LAST_COLUMN = 1_048_576, 16_383
Place = tuple[int, int]  # A row from 1, and a column from 0.


def column_name(column: int) -> str:
    """The letters of a column: A for 0."""
    return (column_name(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(letters.upper()[::-1])) - 1


def place_of(reference: str) -> Place | None:
    """The row and column of a reference such as B3."""
    at = re.fullmatch(r"([A-Z]{1,3})(\d+)", reference)
    return (int(at[2]), column_number(at[1])) if at else None


class Address(NamedTuple):
    sheet: str
    row: int
    column: int

    @property
    def place(self) -> Place:
        return self.row, self.column

    @property
    def name(self) -> str:
        return f"{column_name(self.column)}{self.row}"

    def __str__(self) -> str:
        return f"sheet '{self.sheet}', cell {self.name}"


class Area(NamedTuple):
    """A rectangle of cells, including its edges."""

    sheet: str
    top: int = 1
    left: int = 0
    bottom: int = LAST_ROW
    right: int = LAST_COLUMN

    @classmethod
    def of(cls, sheet: str, reference: str) -> "Area":
        """Parses B3 or B3:C9. Raises ValueError for anything else."""
        first, _, last = reference.replace("$", "").partition(":")
        if not ((start := place_of(first)) and (end := place_of(last or first))):
            raise ValueError(f"{reference!r} is no range of cells")
        return cls(sheet, *start, *end)

    @property
    def size(self) -> int:
        return (self.bottom - self.top + 1) * (self.right - self.left + 1)

    def holds(self, cell: Address) -> bool:
        return self.top <= cell.row <= self.bottom and self.left <= cell.column <= self.right and cell[0] == self.sheet

    def cells(self) -> Iterator[Address]:
        for row in range(self.top, self.bottom + 1):
            yield from (Address(self.sheet, row, column) for column in range(self.left, self.right + 1))

    def __str__(self) -> str:
        """The reference as it is written in a formula."""
        first, last = (f"{column_name(at[1])}{at[0]}" for at in ((self.top, self.left), (self.bottom, self.right)))
        if (self.top, self.bottom) == (1, LAST_ROW):
            first, last = column_name(self.left), column_name(self.right)
        elif (self.left, self.right) == (0, LAST_COLUMN):
            first, last = str(self.top), str(self.bottom)
        quoted = self.sheet.replace("'", "''")
        return f"'{quoted}'!{first}" + (f":{last}" if self.size > 1 else "")
