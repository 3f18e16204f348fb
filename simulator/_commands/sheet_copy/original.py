"""The file that some tables come from, and where a changed cell lies in it."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import count
from pathlib import Path

from simulator._errors import FairdiceError
from simulator._model.design import Plan, tables_of
from simulator._model.dice_notation import has_dice
from simulator._model.origin import as_in_sheet
from simulator._model.rows import Rows
from simulator._model.table_reader import TablePart, located, switches_in
from simulator._model.tables import CellOption
from simulator._present.spreadsheets import csv_bytes
from simulator._sheets.addresses import Address
from simulator._sheets.formulas import Changes, Formulas, Unknown
from simulator._sheets.reading import sheets_in
from simulator._sheets.sheet import Sheet, SheetLine
from simulator._sheets.totals import new_totals
from simulator._sheets.workbook import NO_VALUE, Value

Results = Mapping[Address, Value | Unknown]  # What formulas come to.


class Original:
    """A table that is no file counts as a CSV file of its rows."""

    def __init__(self, plan: Plan, tables: Sequence[str]) -> None:
        declared, first = tables_of(plan.game.rules), plan.options[tables[0]]
        self.path, self.source = Path(first.path) if first.path else None, first.source
        self.tables: dict[str, Rows] = {
            name: plan.options[name]
            for name in declared
            if name in tables or "" != first.path == plan.options[name].path
        }
        self.encoding = declared[tables[0]]._encoding
        self.content = self._read() if self.path else csv_bytes(declared[tables[0]]._table(first))
        if self.path and declared[tables[0]]._parse(tables[0], self.path) != first:
            raise FairdiceError(f"'{self.source}' has been saved anew since it was read. Try again.")
        self.sheets = sheets_in(self.content, self.source, encoding=self.encoding)
        self.parts = {name: located(declared[name]._wanted, self.sheets) for name in self.tables}
        self.workbook = self.sheets[0].workbook

    def _read(self) -> bytes:
        assert self.path
        try:
            return self.path.read_bytes()
        except OSError as error:
            raise FairdiceError(f"Cannot read '{self.source}' to copy it: {error.strerror}.") from None

    def lines(self, table: str) -> list[tuple[TablePart, SheetLine]]:
        """One for each row."""
        return [(part, line) for part in self.parts[table] for line in part.lines]

    def changes(self, values: Mapping[CellOption, object]) -> dict[Address, Value]:
        """A column that the sheet lacks is added."""
        changes, added = dict[Address, Value](), dict[tuple[str, str, str], int]()
        for table, rows in self.tables.items():
            lines, switches = self.lines(table), switches_in(rows.form, self.parts[table])
            for cell in (each for each in values if each.table == table):
                (part, line), field = lines[cell.place[0]], cell.place[1]
                sheet, key = part.sheet.name, (part.sheet.name, table, field)
                if field not in part.columns and key not in added:
                    added[key] = _free_column(part, {column for place, column in added.items() if place[0] == sheet})
                    changes[Address(sheet, part.header.number, added[key])] = field
                column = part.columns[field] if field in part.columns else added[key]
                like = _dice_like(line.cell(column), lines, field) if rows.form.kinds[field].has_dice else ""
                changes[Address(sheet, line.number, column)] = as_in_sheet(values[cell], switches.get(field), like)
        return changes

    def typed_totals(self, changed: Results) -> dict[Address, Value]:
        """Totals that are no formulas are kept right too, or they could not be told from a row any more."""
        found: dict[Address, Value] = {}
        for part in (part for parts in self.parts.values() for part in parts if part.totals):
            sheet = part.sheet.name
            numbers = {
                at.place: value for at, value in changed.items() if at.sheet == sheet and isinstance(value, int | float)
            }
            found |= {Address(sheet, *at): value for at, value in new_totals(part.lines, part.totals, numbers).items()}
        return {at: value for at, value in found.items() if not (self.workbook and at in self.workbook.formulas)}

    @cached_property
    def _formulas(self) -> Formulas:
        return Formulas.behind(self.workbook, self.workbook.formulas) if self.workbook else Formulas({}, {})

    def results(self, changes: Changes) -> Results:
        """The values of the formulas that follow these changes, and of those that the file has no values for."""
        unset = self.workbook.unset - changes.keys() if self.workbook else set()
        worked_out = {at: value for at in unset if (value := self._formulas.values.get(at, NO_VALUE)) != NO_VALUE}
        return {**worked_out, **self._formulas.after(changes)}


def _dice_like(old: str, lines: Sequence[tuple[TablePart, SheetLine]], field: str) -> str:
    """The text whose style a cell's new dice get: its own, or else the first dice in its column."""
    column = (line.cell(part.columns[field]) for part, line in lines if field in part.columns)
    return old if has_dice(old) else next(filter(has_dice, column), "")


def _free_column(part: TablePart, taken: set[int]) -> int:
    used = taken | {at for line in part.sheet.lines for at, text in enumerate(line.texts) if text}
    return next(at for at in count(len(part.header.texts)) if at not in used)


def texts_in(sheets: Sequence[Sheet]) -> dict[Address, str]:
    lines = ((sheet.name, line) for sheet in sheets for line in sheet.lines)
    return {Address(name, line.number, at): text for name, line in lines for at, text in enumerate(line.texts) if text}
