"""Reads a table as people save one: CSV, TSV or xlsx, in any common encoding, or a DataFrame. Cells become text."""

import codecs
import csv
import io
import os
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from simulator._errors import FairdiceError

MOST_BYTES = 10_000_000
NOTHING = {"", "-", "–", "—", "n/a", "nan", "none", "null"}
NO_VALUE = "#VALUE!"
_AMOUNT_FIRST = re.compile(r"(?P<amount>\d{1,9})(?: ?[x×] | ?×| )(?P<item>\D.*)")
_AMOUNT_LAST = re.compile(r"(?P<item>.*\D) (?:[x×] ?|\()(?P<amount>\d{1,9})\)?")
_NEXT_AMOUNT = re.compile(r"(?<=[^\W\d]) (?=\d+ ?[x×]? [^\W\d])")  # As in "2 wood 1 ore".
_TOTALS = ("total", "totals", "sum", "summe", "gesamt", "suma", "razem")
_DELIMITERS = "\t;,|"
_WESTERN_ONLY = b"\xe0\xe8\xe5\xf8"  # àèåø in Windows-1252; letters that Polish and German lack in Windows-1250.


@dataclass(frozen=True)
class Line:
    number: int  # As an editor or a spreadsheet counts.
    cells: list[str]

    def cell(self, place: int) -> str:
        return self.cells[place] if place < len(self.cells) else ""


@dataclass(frozen=True)
class Sheet:
    source: str
    lines: list[Line]  # Without the empty ones.
    has_header: bool = False  # For certain.
    path: str = ""
    name: str = ""  # In a workbook.
    is_hidden: bool = False

    @property
    def place(self) -> str:
        return f"{self.source}, sheet '{self.name}'" if self.name else self.source


def key_of(text: str) -> str:
    """Names that differ only in case, spacing or punctuation are one name, as in wheat_field."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return "_".join(re.findall(r"[^\W_]+", re.sub("['’]", "", folded))) or folded


def column_name(place: int) -> str:
    """As a spreadsheet has it: A for 0."""
    return (column_name(place // 26 - 1) if place >= 26 else "") + chr(ord("A") + place % 26)


def items_in(cell: str, most: int) -> list[str]:
    """Of a list in one cell. "2 pill", "2x pill" and "pill x2" are two of it, up to `most`."""
    items = []
    listed = _NEXT_AMOUNT.sub(",", cell) if cell[:1].isdigit() else cell
    for part in (part.strip() for part in re.split("[,;+]", listed)):
        match = _AMOUNT_FIRST.fullmatch(part) or _AMOUNT_LAST.fullmatch(part)
        items += [match["item"]] * min(int(match["amount"]), most) if match else [part]
    return [item for item in items if item.casefold() not in NOTHING]


def without_total(lines: list[Line]) -> list[Line]:
    """A last row that adds the others up is no row of the table."""
    is_total = len(lines) > 1 and key_of(next(filter(None, lines[-1].cells))) in _TOTALS
    return lines[:-1] if is_total else lines


def unused_note(source: str, titles: Sequence[str]) -> list[str]:
    names = ", ".join(f"“{title}”" for title in titles[:8]) + (f" and {len(titles) - 8} more" if titles[8:] else "")
    return [f"Not used from {source}: the column{'s' if titles[1:] else ''} {names}."] if titles else []


def read_sheets(given: Any, what: str) -> list[Sheet]:
    """At least one."""
    if isinstance(given, Mapping) and isinstance(given.get("table"), list):  # From a saved result.
        return [Sheet(str(given.get("source")), _lines(enumerate(given["table"], 1)), True)]
    if hasattr(given, "columns") and hasattr(given, "itertuples"):
        frame = given.reset_index() if given.index.name else given
        named = not all(isinstance(name, int) for name in frame.columns)
        rows = frame.astype(object).where(frame.notna(), "").itertuples(index=False)
        header = [(0, frame.columns)] if named else []
        return [Sheet("the DataFrame", _lines([*header, *enumerate(rows, 1)]), named)]
    if not isinstance(given, str | os.PathLike):
        raise FairdiceError(f"The {what} must be a .csv, .tsv or .xlsx file, or a DataFrame, not {given!r}.")
    path = Path(given).expanduser()
    try:
        if path.stat().st_size > MOST_BYTES:
            raise FairdiceError(
                f"'{given}' is larger than {MOST_BYTES // 10**6} MB, too large for the {what}. Check the path."
            )
        content = path.read_bytes()
    except OSError as error:
        raise FairdiceError(
            f"Cannot read the {what} '{given}': {error.strerror}. Name a .csv, .tsv or .xlsx file."
        ) from None
    return sheets_in(content, str(given), str(path.resolve()))


def is_workbook(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def sheets_in(content: bytes, source: str, path: str = "") -> list[Sheet]:
    whole = Sheet(source, [], path=path)
    if is_workbook(content):
        return _from_workbook(content, whole) or [whole]
    return [replace(whole, lines=_from_text(decoded(content), source))]


def _cell(value: object) -> str:
    if isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) == 1:
        return ", ".join(map(_cell, value))  # type: ignore[call-overload]
    text = str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
    visible = "".join(letter for letter in text if letter.isspace() or unicodedata.category(letter) not in ("Cf", "Cc"))
    text = " ".join(unicodedata.normalize("NFC", visible).split())
    return text[1:] if text.startswith(("'=", "'+", "'-", "'@")) else text


def _lines(rows: Iterable[tuple[int, Iterable[object]]]) -> list[Line]:
    lines = [Line(number, [_cell(value) for value in row]) for number, row in rows]
    return [line for line in lines if any(line.cells)]


def encoding_of(content: bytes) -> str:
    """One that leaves a byte order mark in the text."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16-le" if content.startswith(codecs.BOM_UTF16_LE) else "utf-16-be"
    if content.count(0) > len(content) / 3:
        return "utf-16-be" if content[0] == 0 else "utf-16-le"
    with suppress(UnicodeDecodeError):
        content.decode()
        return "utf-8"
    if b"\r" in content and b"\n" not in content:
        return "mac_roman"
    if any(letter in content for letter in b"\xb1\xb6"):  # ą and ś, where Windows has signs.
        return "iso8859_2"
    return "cp1252" if any(letter in content for letter in _WESTERN_ONLY) else "cp1250"


def decoded(content: bytes) -> str:
    return content.decode(encoding_of(content), "replace").removeprefix("\ufeff")


def _split(text: str, delimiter: str) -> list[Line]:
    reader = csv.reader(io.StringIO(text.rstrip("\x1a"), newline=None), delimiter=delimiter, skipinitialspace=True)
    rows = [(reader.line_num, row) for row in reader]
    return _lines((number, row) for number, row in rows if row and not row[0].lower().startswith(("sep=", "# ")))


def delimiter_of(text: str) -> str:
    return max(_DELIMITERS, key=lambda own: sum(len(line.cells) > 1 for line in _split(text, own)))


def _from_text(text: str, source: str) -> list[Line]:
    if "\0" in text:
        raise FairdiceError(f"'{source}' is not a table. Save it as .csv or .xlsx.")
    try:
        return _split(text, delimiter_of(text))
    except csv.Error as error:
        raise FairdiceError(f"'{source}' cannot be read as a table ({error}). Check for an unclosed quote.") from None


def _from_workbook(content: bytes, whole: Sheet) -> list[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        book, sheets, valueless = CalamineWorkbook.from_filelike(io.BytesIO(content)), [], _valueless_cells(content)
        for about in book.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet:
                sheet = book.get_sheet_by_name(about.name)
                rows = [list(row) for row in sheet.to_python(skip_empty_area=False)]
                _fill_merged(rows, sheet.merged_cell_ranges or ())
                for row, column in valueless.get(about.name, ()):
                    if row < len(rows):
                        rows[row] += [""] * (column + 1 - len(rows[row]))
                        rows[row][column] = NO_VALUE
                is_hidden = about.visible != SheetVisibleEnum.Visible
                sheets.append(replace(whole, lines=_lines(enumerate(rows, 1)), name=about.name, is_hidden=is_hidden))
    except CalamineError as error:
        raise FairdiceError(
            f"'{whole.source}' cannot be read as a spreadsheet ({error}). Save it again as .xlsx or .csv."
        ) from None
    return sheets


def _fill_merged(rows: Sequence[list[Any]], ranges: Iterable[tuple[tuple[int, int], tuple[int, int]]]) -> None:
    """A cell that is merged down several rows holds for each of them that has something of its own."""
    for (top, column), (bottom, _) in ranges:
        for row in rows[top + 1 : bottom + 1]:
            if column < len(row) and any(cell != "" for cell in row):
                row[column] = rows[top][column]


def _valueless_cells(content: bytes) -> dict[str, list[tuple[int, int]]]:
    """By sheet, the row and column of each formula that failed or was never worked out. Those would read as blank."""
    found: dict[str, list[tuple[int, int]]] = {}
    with suppress(zipfile.BadZipFile, KeyError, ElementTree.ParseError), zipfile.ZipFile(io.BytesIO(content)) as book:
        for name, file in worksheet_files(book).items():
            for cell in ElementTree.fromstring(book.read(file)).iterfind(".//{*}c"):
                is_blank = cell.find("{*}f") is not None and not cell.findtext("{*}v") and cell.get("t") != "str"
                if (is_blank or cell.get("t") == "e") and (place := place_of(cell.get("r", ""))):
                    found.setdefault(name, []).append(place)
    return found


def worksheet_files(book: zipfile.ZipFile) -> dict[str, str]:
    """By the worksheets' names."""
    links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
    files = {link.get("Id"): f"xl/{link.get('Target', '').lstrip('/').removeprefix('xl/')}" for link in links}
    return {
        sheet.get("name", ""): files[next((value for name, value in sheet.items() if name.endswith("}id")), None)]
        for sheet in ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    }


def place_of(reference: str) -> tuple[int, int] | None:
    """The row and the column of a cell such as B3, from 0."""
    if not (at := re.fullmatch(r"([A-Z]{1,3})(\d+)", reference)):
        return None
    return int(at[2]) - 1, sum((ord(own) - ord("A") + 1) * 26**power for power, own in enumerate(at[1][::-1])) - 1
