"""A copy in another format, which has only the values."""

import re
from collections.abc import Mapping

from simulator._commands.sheet_copy.original import Original, Results, texts_in
from simulator._model.cells import Number, is_amount
from simulator._model.table_reader import fields_of
from simulator._present.spreadsheets import Grid, csv_bytes, xlsx_bytes
from simulator._sheets.addresses import Address
from simulator._sheets.formulas import Changes, Unknown
from simulator._sheets.workbook import Value

_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d*[1-9])?")
_MOST_CELLS = 1_000_000  # With more, empty rows and columns are left out.


def converted(original: Original, changes: Changes, results: Results, table: str, ending: str) -> bytes:
    """A text file gets only the worksheet of `table`."""
    known = {at: "" if isinstance(result, Unknown) else result for at, result in results.items()}
    cells = {**_values(original), **known, **changes}
    if ending != ".xlsx":
        return csv_bytes(_grid(cells, original.parts[table][0].sheet.name), "\t" if ending == ".tsv" else ",")
    grids = {sheet.name or table[:31]: _grid(cells, sheet.name) for sheet in original.sheets}
    return xlsx_bytes(grids, hidden=[sheet.name for sheet in original.sheets if sheet.is_hidden])


def _values(original: Original) -> dict[Address, Value]:
    """A table's numbers are as the game reads them, whatever their decimal mark."""
    values: dict[Address, Value] = {
        at: float(text) if _NUMBER.fullmatch(text) else text for at, text in texts_in(original.sheets).items()
    }
    for table, rows in original.tables.items():
        numbers = fields_of(rows.form, Number)
        for row, (part, line) in zip(rows, original.lines(table), strict=True):
            for field in (name for name in numbers if name in part.columns):
                is_blank = rows.form.kinds[field].is_blank(line.cell(part.columns[field]))
                if not is_blank and is_amount(getattr(row, field)):
                    values[part.address(line, field)] = getattr(row, field)
    return values


def _grid(cells: Mapping[Address, Value], sheet: str) -> Grid:
    values = {at.place: value for at, value in cells.items() if at.sheet == sheet}
    values |= {at: int(value) for at, value in values.items() if isinstance(value, float) and value.is_integer()}
    rows, columns = sorted({row for row, _ in values}), sorted({column for _, column in values})
    if values and rows[-1] * columns[-1] < _MOST_CELLS:
        rows, columns = list(range(1, rows[-1] + 1)), list(range(columns[-1] + 1))
    return [[values.get((row, column), "") for column in columns] for row in rows]
