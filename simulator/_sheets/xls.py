"""Reads an xls file, with xlrd: unlike Calamine it tells an error from an empty cell, and is sparing with memory."""

import io
import struct
from bisect import bisect_right
from collections.abc import Iterator

from simulator._sheets.addresses import Address, Area
from simulator._sheets.workbook import NO_VALUE, Formula, Unreadable, Workbook

_FORMULA, _SHEET = 0x0006, 0x0085  # Kinds of record.


def read(content: bytes) -> Workbook:
    import xlrd

    try:
        source = xlrd.open_workbook(
            file_contents=content, logfile=io.StringIO(), formatting_info=True, on_demand=True, ragged_rows=True
        )
        book = Workbook({sheet.name: bool(sheet.visibility) for sheet in source.sheets()})
        for sheet in source.sheets():
            book.merged += [Area(sheet.name, top + 1, left, low, end - 1) for top, low, left, end in sheet.merged_cells]
            for row, cells in enumerate(sheet.get_rows(), 1):
                for column, cell in enumerate(cells):
                    value = bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
                    if cell.ctype == xlrd.XL_CELL_DATE:
                        value = xlrd.xldate_as_datetime(value, source.datemode)
                    if value != "":
                        is_error = cell.ctype == xlrd.XL_CELL_ERROR
                        book.values[Address(sheet.name, row, column)] = NO_VALUE if is_error else value
    except Exception as error:  # What a damaged file makes it raise is not documented.
        raise Unreadable(str(error) or type(error).__name__) from None
    cells = _formula_cells(source.mem[source.base : source.base + source.stream_len], list(book.is_hidden))
    book.formulas = {at: Formula(None, at) for at in cells}
    return book


def _formula_cells(stream: bytes, sheets: list[str]) -> Iterator[Address]:
    """The cells that hold formulas. No library gives their text, but this is enough to refuse a change."""
    at, starts = 0, list[int]()
    while at + 10 <= len(stream):
        kind, length = struct.unpack_from("<HH", stream, at)
        if kind == _SHEET and stream[at + 9] == 0:  # A worksheet, and no chart.
            starts.append(struct.unpack_from("<I", stream, at + 4)[0])
        elif kind == _FORMULA:
            row, column = struct.unpack_from("<HH", stream, at + 4)
            yield Address(sheets[bisect_right(starts, at) - 1], row + 1, column)
        at += 4 + length
