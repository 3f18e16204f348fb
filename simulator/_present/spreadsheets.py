"""Cells as the bytes of a .csv, .tsv or .xlsx file. Text stays text."""

import csv
import io
from collections.abc import Collection, Mapping, Sequence

from simulator._errors import FairdiceError

Grid = Sequence[Sequence[object]]
_MOST_SHEET_ROWS = 1_048_575


def csv_bytes(cells: Grid, delimiter: str = ",") -> bytes:
    """A spreadsheet would take text that starts like a formula for one, unless an apostrophe comes first."""
    text = io.StringIO()
    guarded = (
        [f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@")) else cell for cell in row]
        for row in cells
    )
    csv.writer(text, delimiter=delimiter).writerows(guarded)
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig")  # Excel needs the mark.


def xlsx_bytes(sheets: Mapping[str, Grid], hidden: Collection[str] = ()) -> bytes:
    import xlsxwriter

    content = io.BytesIO()
    with xlsxwriter.Workbook(
        content, {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    ) as book:
        for name, cells in sheets.items():
            if len(cells) > _MOST_SHEET_ROWS:
                raise FairdiceError(f"{len(cells):,} rows are too many for a spreadsheet. Write .parquet or .csv.")
            sheet = book.add_worksheet(name)
            for at, row in enumerate(cells):
                for column, cell in enumerate(row):
                    write = sheet.write_string if isinstance(cell, str) and cell else sheet.write
                    write(at, column, cell, book.add_format({"bold": True}) if at == 0 else None)
            sheet.freeze_panes(1, 0)
            sheet.autofit()
            if name in hidden:
                sheet.hide()
        for shown in [sheet for sheet in book.worksheets() if sheet.name not in hidden][:1]:
            shown.activate()
    return content.getvalue()
