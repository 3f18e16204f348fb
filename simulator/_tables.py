"""Reads a table as people save one: CSV, TSV or xlsx, in any common encoding, or a DataFrame. Cells become text."""

import codecs
import csv
import io
import os
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simulator._errors import FairdiceError

MOST_BYTES = 10_000_000
_DELIMITERS = "\t;,|"
_WESTERN_ONLY = b"\xe0\xe8\xe5\xf8"  # àèåø in Windows-1252; letters that Polish and German lack in Windows-1250.


@dataclass(frozen=True)
class Line:
    number: int  # As an editor or a spreadsheet counts.
    cells: list[str]


@dataclass(frozen=True)
class TableFile:
    source: str
    lines: list[Line]  # Without the empty ones.
    has_header: bool = False  # For certain.
    path: str = ""


def read_table(given: Any, what: str) -> TableFile:
    if isinstance(given, Mapping) and isinstance(given.get("table"), list):  # From a saved result.
        return TableFile(str(given.get("source")), _lines(enumerate(given["table"], 1)), True)
    if hasattr(given, "columns") and hasattr(given, "itertuples"):
        frame = given.reset_index() if given.index.name else given
        named = not all(isinstance(name, int) for name in frame.columns)
        rows = frame.astype(object).where(frame.notna(), "").itertuples(index=False)
        header = [(0, frame.columns)] if named else []
        return TableFile("the DataFrame", _lines([*header, *enumerate(rows, 1)]), named)
    if not isinstance(given, str | os.PathLike):
        raise FairdiceError(f"{what} must be a .csv, .tsv or .xlsx file, or a DataFrame, not {given!r}.")
    path = Path(given).expanduser()
    try:
        if path.stat().st_size > MOST_BYTES:
            raise FairdiceError(
                f"'{given}' is larger than {MOST_BYTES // 10**6} MB, too large for a {what}. Check the path."
            )
        content = path.read_bytes()
    except OSError as error:
        raise FairdiceError(
            f"Cannot read the {what} '{given}': {error.strerror}. Name a .csv, .tsv or .xlsx file."
        ) from None
    is_workbook = content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))
    lines = _from_workbook(content, str(given)) if is_workbook else _from_text(decoded(content), str(given))
    return TableFile(str(given), lines, path=str(path.resolve()))


def _cell(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_cell, value))
    text = str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
    visible = "".join(letter for letter in text if unicodedata.category(letter) != "Cf")
    text = " ".join(unicodedata.normalize("NFC", visible).split())
    return text[1:] if text.startswith(("'=", "'+", "'-", "'@")) else text


def _lines(rows: Iterable[tuple[int, Iterable[object]]]) -> list[Line]:
    lines = [Line(number, [_cell(value) for value in row]) for number, row in rows]
    return [line for line in lines if any(line.cells)]


def decoded(content: bytes) -> str:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", "replace")
    if content.count(0) > len(content) / 3:
        return content.decode("utf-16-be" if content[0] == 0 else "utf-16-le", "replace")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        if b"\r" in content and b"\n" not in content:
            return content.decode("mac_roman")
        if any(letter in content for letter in b"\xb1\xb6"):  # ą and ś, where Windows has signs.
            return content.decode("iso8859_2")
        return content.decode("cp1252" if any(letter in content for letter in _WESTERN_ONLY) else "cp1250", "replace")


def _from_text(text: str, source: str) -> list[Line]:
    if "\0" in text:
        raise FairdiceError(f"'{source}' is not a table. Save it as .csv or .xlsx.")

    def split(delimiter: str) -> list[Line]:
        reader = csv.reader(io.StringIO(text.rstrip("\x1a"), newline=None), delimiter=delimiter, skipinitialspace=True)
        rows = [(reader.line_num, row) for row in reader]
        return _lines((number, row) for number, row in rows if row and not row[0].lower().startswith(("sep=", "# ")))

    try:
        return max(map(split, _DELIMITERS), key=lambda lines: sum(len(line.cells) > 1 for line in lines))
    except csv.Error as error:
        raise FairdiceError(f"'{source}' cannot be read as a table ({error}). Check for an unclosed quote.") from None


def _from_workbook(content: bytes, source: str) -> list[Line]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = {
            name: _lines(enumerate(book.get_sheet_by_name(name).to_python(skip_empty_area=False), 1))
            for name in book.sheet_names
        }
    except CalamineError as error:
        raise FairdiceError(
            f"'{source}' cannot be read as a spreadsheet ({error}). Save it again as .xlsx or .csv."
        ) from None
    tables = {
        name: lines for name, lines in sheets.items() if sum(sum(map(bool, line.cells)) > 1 for line in lines) > 1
    }
    if len(tables) > 1:
        raise FairdiceError(f"'{source}' has tables on several sheets ({', '.join(tables)}). Keep only one.")
    return next(iter(tables.values()), next(iter(sheets.values()), []))
