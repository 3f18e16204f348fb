"""Tables with some cells changed, and with the formulas that read those worked out again."""

from collections.abc import Mapping

from simulator._errors import FairdiceError
from simulator._model.origin import CellAt, as_in_sheet
from simulator._model.rows import Rows
from simulator._sheets.addresses import Address
from simulator._sheets.formulas import Unknown
from simulator._sheets.sheet import some_of, text_of
from simulator._sheets.workbook import Value, is_error

Cells = Mapping[str, Mapping[CellAt, object]]  # By table.


def with_cells(tables: Mapping[str, Rows], cells: Cells) -> dict[str, Rows]:
    """The tables that change. Raises ValueError if a row refuses its new values."""
    changed = {}
    for name, rows in tables.items():
        followed = _followed(rows, _changes_in(rows.origin.workbook, tables, cells)) if rows.origin else {}
        if fields := [f"“{field}”" for field in dict.fromkeys(field for _, field in followed)]:
            note = f"Formulas in {rows.source} follow the changed cells, in the column{'s' * (len(fields) > 1)}"
            changed[name] = rows.with_cells({**followed, **cells.get(name, {})}, [f"{note} {some_of(fields)}."])
        elif name in cells:
            changed[name] = rows.with_cells(cells[name])
    return changed


def _changes_in(workbook: str, tables: Mapping[str, Rows], cells: Cells) -> dict[Address, Value]:
    """A formula that is set stays at that value, even if it is the one that it had."""
    changes = {}
    for name, of_all_seats in cells.items():
        rows, origin = tables[name], tables[name].origin
        for (index, field), value in of_all_seats.items() if origin and origin.workbook == workbook else ():
            assert origin
            at = origin.address((index, field))
            if at and (value != getattr(rows[index], field) or at in origin.formula_cells):
                changes[at] = as_in_sheet(value, origin.switches.get(field), str(origin.formulas.values.get(at, "")))
    return changes


def _followed(rows: Rows, changes: Mapping[Address, Value]) -> dict[CellAt, object]:
    assert rows.origin
    found = {}
    for at, result in sorted(rows.origin.formulas.after(changes).items()):
        if (cell := rows.origin.formula_cells.get(at)) is None:
            continue
        if isinstance(result, Unknown):
            whose = "" if result.cause == at else f"it reads {result.cause}, where "
            raise FairdiceError(
                f"{rows.source}, {at}: this formula may depend on a changed cell, and cannot be worked out: "
                f"{whose}{result.reason}. Write it more plainly, paste its value, or save the workbook again as .xlsx."
            )
        try:
            found[cell] = rows.form.value(cell[1], text_of(result))
        except ValueError as error:
            cause = f"it gives {result}." if is_error(result) else error
            raise ValueError(f"in {rows.source}, {at} follows the changed cells, and then: {cause}") from None
    return found
