"""A copy in the sheet's own format, which differs only in the changed cells and the formulas' values."""

import re
from decimal import Decimal

from simulator._commands.sheet_copy.original import Original, Results, texts_in
from simulator._errors import FairdiceError
from simulator._model.cells import Number
from simulator._model.table_reader import fields_of
from simulator._sheets import ods_patch, xlsx_patch
from simulator._sheets.addresses import Address
from simulator._sheets.formulas import Changes
from simulator._sheets.reading import format_of, sheets_in
from simulator._sheets.sheet import text_of
from simulator._sheets.text import TextFile
from simulator._sheets.workbook import Value, Workbook

_WITH_DECIMALS = re.compile(r"[-+]?\d*([.,])\d+ ?%?")


def patched(original: Original, changes: Changes, results: Results) -> bytes:
    """The copy is read back."""
    before, book = texts_in(original.sheets), original.workbook
    if book:
        _check_that_each_is_alone(original, book, changes)
        if format_of(original.content) == "ods":
            content = ods_patch.patched(original.content, changes, results)
        else:
            content = xlsx_patch.patched(original.content, book, changes, results)
    else:
        file, marks = TextFile.of(original.content, original.source, original.encoding), _decimal_marks(original)
        texts = {
            at: _typed(value, _mark_for(at, marks, file.separator), before.get(at, "")) for at, value in changes.items()
        }
        content, changes = file.patched({at.place: text for at, text in texts.items()}), texts
    after = texts_in(sheets_in(content, original.source, encoding=original.encoding))
    expected = before | {at: text_of(value) for at, value in changes.items()}
    for at in sorted({*expected, *after} - results.keys()):
        if after.get(at, "") != expected.get(at, "") and not (book and any(area.holds(at) for area in book.merged)):
            raise FairdiceError(
                f"A copy of {original.source} would be wrong in cell {at.name}. Write another kind of file."
            )
    return content


def _check_that_each_is_alone(original: Original, book: Workbook, changes: Changes) -> None:
    for at in changes:
        array = book.formulas[at].array if at in book.formulas else None
        is_merged = any(area.holds(at) and area.bottom > area.top for area in book.merged)
        if is_merged or (array and array.size > 1):
            why, fix = (
                ("merged with others", "Unmerge it") if is_merged else ("part of an array formula", "Paste its values")
            )
            raise FairdiceError(
                f"{original.source}, {at} is {why}, so it cannot be changed on its own. {fix}, or write a .csv file."
            )


def _decimal_marks(original: Original) -> list[tuple[int, str]]:
    """The decimal marks in the sheet, each with its column. A list such as 1,5 shows none."""
    marks = []
    for table, rows in original.tables.items():
        numbers = fields_of(rows.form, Number)
        for part, line in original.lines(table):
            others = {at for name, at in part.columns.items() if name not in numbers}
            matches = ((at, _WITH_DECIMALS.fullmatch(cell)) for at, cell in enumerate(line.cells) if at not in others)
            marks += [(at, match[1]) for at, match in matches if match]
    return marks


def _mark_for(cell: Address, marks: list[tuple[int, str]], separator: str) -> str:
    """The mark in the cell's column, or else in the file. Spreadsheets save semicolons where the comma is taken."""
    near = [mark for column, mark in marks if column == cell.column] or [mark for _, mark in marks]
    return max(",.", key=near.count) if near else "," if separator == ";" else "."


def _typed(value: Value, mark: str, old: str) -> str:
    if isinstance(value, str | bool):
        return str(value).upper() if isinstance(value, bool) else value
    percent = old[len(old.rstrip(" %")) :] if old.endswith("%") else ""
    text = f"{(Decimal(repr(value)) * (100 if percent else 1)).normalize():f}"
    if mark == "," and re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text):
        text += "0"  # 1,125 could be taken for thousands.
    return text.replace(".", mark) + percent
