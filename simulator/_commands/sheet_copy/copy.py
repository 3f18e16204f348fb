"""Which kind of copy a file's name asks for, and what the designer should know of it."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path

from simulator._commands.sheet_copy.converting import converted
from simulator._commands.sheet_copy.original import Original
from simulator._commands.sheet_copy.patching import patched
from simulator._errors import FairdiceError
from simulator._model.design import Plan, is_cell
from simulator._model.dice import Dice
from simulator._model.tables import CellOption
from simulator._sheets.addresses import Address
from simulator._sheets.formulas import Unknown
from simulator._sheets.reading import Format, format_of
from simulator._sheets.sheet import some_of

_FORMATS: dict[str, Format] = {".xlsx": "xlsx", ".xlsm": "xlsx", ".ods": "ods", ".csv": "text", ".tsv": "text"}
ENDINGS = tuple(_FORMATS)


@dataclass(frozen=True)
class Copied:
    content: bytes
    warnings: list[str]


class SheetCopy:
    """It reads the sheet and tries the copy at once, so that nothing can go wrong after a long search."""

    def __init__(self, plan: Plan, varied: Collection[str], path: Path) -> None:
        self.path, self._ending = path, path.suffix.lower()
        cells = (plan.cells(name)[0] for name in varied if is_cell(plan.game.rules, name))
        self.cells = list({cell.name: cell for cell in cells}.values())  # Several parts of one cell's dice may vary.
        self.tables = list(dict.fromkeys(cell.table for cell in self.cells))
        files = {plan.options[name].path or name for name in self.tables}
        if len(files) > 1:
            raise FairdiceError(
                f"The tables {' and '.join(self.tables)} are not in one file, so '{path}' cannot be their copy. "
                "Tune one at a time, or write a study with --out FILE.toml."
            )
        self.original = original = Original(plan, self.tables)
        ending = original.path.suffix.lower().replace(".txt", ".tsv") if original.path else ".csv"
        self.is_patched = ending == self._ending and format_of(original.content) == _FORMATS[ending]
        if self.is_patched or self._ending == ".xlsx":
            self.tables = list(original.tables)
        elif _FORMATS[self._ending] != "text":
            raise FairdiceError(f"Cannot write '{path}' from a sheet of another kind. Write an .xlsx file.")
        elif (count := sum(len(original.parts[name]) for name in self.tables)) > 1:
            raise FairdiceError(f"'{path}' can hold one sheet, and {count} are varied. Write an .xlsx file.")
        self._copied(self._set_cells(plan) | {cell: _another(cell.default) for cell in self.cells})

    def of(self, plan: Plan) -> Copied:
        """With all of the plan's cells that differ from the sheet's."""
        return self._copied(self._set_cells(plan))

    def _set_cells(self, plan: Plan) -> dict[CellOption, object]:
        cells = (plan.cells(name)[0] for name in plan.options if is_cell(plan.game.rules, name))
        values = ((cell, plan.rule(cell.name)) for cell in cells if cell.table in self.original.tables)
        return {cell: value for cell, value in values if not cell._is_default(value)}

    def _copied(self, values: Mapping[CellOption, object]) -> Copied:
        original, warnings = self.original, []
        changes = original.changes(values)
        changes |= original.typed_totals({**original.results(changes), **changes})
        results = original.results(changes)
        if unknown := _named(at for at, result in results.items() if isinstance(result, Unknown)):
            warnings.append(
                f"'{self.path}' has no values for these formulas, which only a spreadsheet knows: {unknown}."
            )
        if not self.is_patched:
            if original.workbook:
                warnings.append(f"'{self.path}' is another kind of file than your sheet, so it has only the values.")
            return Copied(converted(original, changes, results, self.tables[0], self._ending), warnings)
        if replaced := _named(at for at in changes if original.workbook and at in original.workbook.formulas):
            warnings.append(f"In '{self.path}', the number that you set has replaced the formula of {replaced}.")
        return Copied(patched(original, changes, results), warnings)


def _another(value: object) -> object:
    if isinstance(value, Dice):
        return replace(value, bonus=int(not value.bonus))
    if isinstance(value, str | Enum):
        return value
    return not value if isinstance(value, bool) else value + 1 if isinstance(value, int | float) else 1


def _named(cells: Iterable[Address]) -> str:
    return some_of([f"{at.sheet}!{at.name}" for at in sorted(cells)])
