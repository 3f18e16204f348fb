"""The designer's own sheet, with the cells that `tune` has changed."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from simulator._errors import FairdiceError
from simulator._model.design import Plan, is_cell, tables_of
from simulator._model.table_reader import Located, located
from simulator._model.tables import CellOption
from simulator._patches import Edits, formulas_in, has_formulas, patched_text, patched_workbook
from simulator._present.spreadsheets import Grid, csv_bytes, xlsx_bytes
from simulator._sheets import Sheet, column_name, is_workbook, sheets_in

WORKBOOKS = (".xlsx", ".xlsm")
ENDINGS = (*WORKBOOKS, ".csv", ".tsv")
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d*[1-9])?")


@dataclass(frozen=True)
class _Original:
    content: bytes
    ending: str
    sheets: list[Sheet]


class SheetCopy:
    """It reads the sheet and tries the copy at once, so that nothing can go wrong after a long search."""

    def __init__(self, plan: Plan, varied: Collection[str], path: Path) -> None:
        self.path, self._plan, self._ending = path, plan, path.suffix.lower()
        cells = [plan.cells(name)[0] for name in varied if is_cell(plan.game.rules, name)]
        self.tables = list(dict.fromkeys(cell.table for cell in cells))
        self._original = original = self._read()
        declared = tables_of(plan.game.rules)
        self._places: dict[str, Located] = {
            name: located(declared[name]._form, original.sheets, name, declared[name]._sheet) for name in self.tables
        }
        self._is_patched = original.ending == self._ending or {original.ending, self._ending} == {".txt", ".tsv"}
        self._is_patched &= (
            _is_xlsx(original.content) if self._ending in WORKBOOKS else not is_workbook(original.content)
        )
        if len(self.tables) > 1 and self._ending not in WORKBOOKS:
            raise FairdiceError(f"'{path}' can hold one table, and {len(self.tables)} are varied. Write an .xlsx file.")
        if self._ending == ".xlsm" and not self._is_patched:
            raise FairdiceError(f"Cannot write '{path}' from a sheet of another kind. Write an .xlsx file.")
        self.warnings = self._about_formulas(cells)
        if not self._is_patched and is_workbook(original.content):
            self.warnings.append(f"'{path}' is another kind of file than your sheet, so it has only the values.")
        self._checked(self._edits({cell: 7001 + at for at, cell in enumerate(cells)}))

    def _read(self) -> _Original:
        rows = [self._plan.options[name] for name in self.tables]
        if len(rows) > 1 and (len({own.path for own in rows}) > 1 or not rows[0].path):
            raise FairdiceError(
                f"The tables {' and '.join(self.tables)} are not in one file, so '{self.path}' cannot be their copy. "
                "Tune one at a time, or write a study with --out FILE.toml."
            )
        if not rows[0].path:
            content = csv_bytes(tables_of(self._plan.game.rules)[self.tables[0]]._table(rows[0]))
            return _Original(content, ".csv", sheets_in(content, rows[0].source))
        try:
            content = Path(rows[0].path).read_bytes()
        except OSError as error:
            raise FairdiceError(f"Cannot read '{rows[0].source}' to copy it: {error.strerror}.") from None
        return _Original(content, Path(rows[0].path).suffix.lower(), sheets_in(content, rows[0].source))

    def _about_formulas(self, cells: Collection[CellOption]) -> list[str]:
        if not (self._is_patched and self._ending in WORKBOOKS):
            return []
        warnings = []
        if has_formulas(self._original.content):
            warnings.append(
                f"The formulas in '{self.path}' show their old values until your spreadsheet works them out. "
                "In LibreOffice choose Data > Calculate > Recalculate Hard."
            )
        for table, place in self._places.items():
            formulas = formulas_in(self._original.content, place.sheet.name)
            for cell in (own for own in cells if own.table == table):
                line, column = place.lines[cell.place[0]].number, place.columns.get(cell.place[1], -1)
                if (line, column) in formulas:
                    raise FairdiceError(
                        f"{place.sheet.place}, cell {column_name(column)}{line}: the {cell.doc} is a formula, which "
                        "tune would overwrite. Paste its value there, leave it out of --vary, or write a .csv file."
                    )
            used = [
                name for name, at in place.columns.items() if any((own.number, at) in formulas for own in place.lines)
            ]
            if used:
                warnings.append(
                    f"The column “{used[0]}” has formulas, which were played at their present values. If they use a "
                    f"cell that was changed, have them worked out, save '{self.path}', and check it again."
                )
        return warnings

    def _edits(self, values: Mapping[CellOption, str | float]) -> dict[str, Edits]:
        """By worksheet. A column that the sheet lacks is added."""
        edits: dict[str, Edits] = {}
        for table, place in self._places.items():
            columns, own = dict(place.columns), dict(edits.get(place.sheet.name, {}))
            width = max(len(line.cells) for line in place.sheet.lines)
            for cell, value in values.items():
                row, field = cell.place
                if cell.table == table:
                    if field not in columns:
                        columns[field], width = width, width + 1
                        own[place.header.number, columns[field]] = field
                    own[place.lines[row].number, columns[field]] = value
            edits[place.sheet.name] = own
        return edits

    def content(self, plan: Plan) -> bytes:
        """With all of the plan's cells that differ from the sheet's."""
        cells = [plan.cells(name)[0] for name in plan.options if is_cell(plan.game.rules, name)]
        values = {cell: value for cell in cells if (value := plan.rule(cell.name)) != cell.default}
        return self._checked(self._edits({cell: "" if value is None else value for cell, value in values.items()}))

    def _checked(self, edits: dict[str, Edits]) -> bytes:
        """A copy that keeps the formats is read back."""
        original = self._original
        if not self._is_patched:
            return self._converted(edits)
        is_book = is_workbook(original.content)
        content = patched_workbook(original.content, edits) if is_book else patched_text(original.content, edits[""])
        for old, new in zip(original.sheets, sheets_in(content, str(self.path)), strict=True):
            before, after, own = _by_place(old), _by_place(new), edits.get(old.name, {})
            for place in sorted({*before, *after, *own}):
                expected = _text(own[place]) if place in own else before.get(place, "")
                found = after.get(place, "")
                if expected.casefold() not in (found.casefold(), found.replace(",", ".")):
                    raise FairdiceError(
                        f"{old.place}, cell {column_name(place[1])}{place[0]} cannot be changed on its own. If it is "
                        "merged with others, unmerge it. Or write another kind of file."
                    )
        return content

    def _converted(self, edits: dict[str, Edits]) -> bytes:
        grids = {own.name: _grid({**_by_place(own), **edits.get(own.name, {})}) for own in self._original.sheets}
        if self._ending in WORKBOOKS:
            return xlsx_bytes({name or self.tables[0][:31]: grid for name, grid in grids.items()})
        return csv_bytes(grids[next(iter(edits))], "\t" if self._ending == ".tsv" else ",")


def _is_xlsx(content: bytes) -> bool:
    """Whatever the file's name says."""
    return content.startswith(b"PK") and b"xl/workbook.xml" in content


def _text(value: str | float) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def _by_place(sheet: Sheet) -> dict[tuple[int, int], str]:
    return {(line.number, at): cell for line in sheet.lines for at, cell in enumerate(line.cells) if cell}


def _grid(cells: Edits) -> Grid:
    def typed(cell: str | float) -> str | float:
        if isinstance(cell, str) and _NUMBER.fullmatch(cell):
            return float(cell) if "." in cell else int(cell)
        return cell

    lines, columns = (max((place[at] for place in cells), default=0) for at in (0, 1))
    return [[typed(cells.get((line, at), "")) for at in range(columns + 1)] for line in range(1, lines + 1)]
