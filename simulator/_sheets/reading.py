"""Reads a table as people save one: CSV, TSV, xlsx, ods or xls, or a DataFrame."""

import os
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal
from xml.etree import ElementTree

from simulator import _inputs
from simulator._errors import FairdiceError
from simulator._sheets import archive, ods, xls, xlsx
from simulator._sheets.addresses import Address
from simulator._sheets.formulas import fill_in
from simulator._sheets.sheet import Sheet, lines_of
from simulator._sheets.text import TextFile, is_unicode
from simulator._sheets.workbook import Saved, Unreadable, Workbook

MOST_BYTES = 10_000_000
KINDS_OF_FILE = "a .csv, .tsv, .xlsx or .ods file"
SHEET_ROLE = "a sheet that the game reads"
Format = Literal["text", "xlsx", "ods", "xls"]


def read_sheets(given: Any, what: str, encoding: str | None = None) -> list[Sheet]:
    """The sheets of a file, a DataFrame or a saved result. There is always at least one."""
    if isinstance(given, Mapping) and isinstance(given.get("table"), list):  # From a saved result.
        return [Sheet(str(given.get("source")), lines_of(enumerate(given["table"], 1)), True)]
    if hasattr(given, "columns") and hasattr(given, "itertuples"):
        frame = given.reset_index() if given.index.name else given
        named = not all(isinstance(name, int) for name in frame.columns)
        rows = frame.astype(object).where(frame.notna(), "").itertuples(index=False)
        header = [(0, frame.columns)] if named else []
        return [Sheet("the DataFrame", lines_of([*header, *enumerate(rows, 1)]), named)]
    if not isinstance(given, str | os.PathLike):
        raise FairdiceError(f"The {what} must be {KINDS_OF_FILE}, or a DataFrame, not {given!r}.")
    path = Path(given).expanduser()
    _inputs.note(path, SHEET_ROLE)
    try:
        if path.stat().st_size > MOST_BYTES:
            raise FairdiceError(
                f"'{given}' is larger than {MOST_BYTES // 10**6} MB, too large for the {what}. Check the path."
            )
        content = path.read_bytes()
    except OSError as error:
        raise FairdiceError(f"Cannot read the {what} '{given}': {error.strerror}. Name {KINDS_OF_FILE}.") from None
    return sheets_in(content, str(given), str(path.resolve()), encoding)


def format_of(content: bytes) -> Format:
    """The format by the file's first bytes, whatever its name says."""
    if content.startswith(b"PK\x03\x04"):
        return "xlsx" if xlsx.WORKBOOK.encode() in content else "ods"
    return "xls" if content.startswith(b"\xd0\xcf\x11\xe0") else "text"


def sheets_in(content: bytes, source: str, path: str = "", encoding: str | None = None) -> list[Sheet]:
    whole = Sheet(source, [], path=path)
    if format_of(content) != "text":
        return worksheets(_workbook(content, source), whole) or [whole]
    file = TextFile.of(content, source, encoding)
    lines, notes = lines_of((record.line, record.fields) for record in file.records), []
    if not is_unicode(file.encoding):
        example = next((cell for line in lines for cell in line.cells if not cell.isascii()), "")[:40]
        fix = "" if encoding else " If that is wrong, save it as UTF-8."
        notes.append(f"{source} is read in the encoding {file.encoding}, which gives “{example}”.{fix}")
    return [replace(whole, lines=lines, notes=notes)]


def _workbook(content: bytes, source: str) -> Workbook:
    try:
        if (kind := format_of(content)) == "xls":
            book = xls.read(content)
        else:
            parts = archive.opened(content)
            if kind == "ods" and ods.CONTENT not in parts.namelist():
                raise Unreadable("it is of another format")
            book = xlsx.read(parts, content) if kind == "xlsx" else ods.read(parts)
    except (ValueError, LookupError, RuntimeError, zipfile.BadZipFile, zlib.error, ElementTree.ParseError) as error:
        raise FairdiceError(
            f"'{source}' cannot be read as a spreadsheet ({error}). Save the table again as .xlsx or .csv, without a "
            "password."
        ) from None
    book.digest = _inputs.digest(content)
    fill_in(book)
    return book


def worksheets(book: Workbook, whole: Sheet) -> list[Sheet]:
    grids: dict[str, dict[int, dict[int, Saved]]] = {name: {} for name in book.is_hidden}
    for cell, value in book.values.items():
        grids[cell.sheet].setdefault(cell.row, {})[cell.column] = value
    for area in book.merged:  # A cell merged downward applies to each of its rows that is not empty.
        rows, top = grids[area.sheet], book.values.get(Address(area.sheet, area.top, area.left))
        for row in range(area.top + 1, area.bottom + 1) if top is not None else ():
            if row in rows:
                rows[row][area.left] = book.values[Address(area.sheet, area.top, area.left)]
    sheets = []
    for name, rows in grids.items():
        dense = ((row, [cells.get(at, "") for at in range(max(cells) + 1)]) for row, cells in sorted(rows.items()))
        sheets.append(replace(whole, lines=lines_of(dense), name=name, is_hidden=book.is_hidden[name], workbook=book))
    return sheets
