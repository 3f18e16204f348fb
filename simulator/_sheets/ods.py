"""Reads an ods file from its XML, since Calamine tells nothing of its formulas, errors or merged cells."""

import datetime
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from simulator._sheets.addresses import Address, Area
from simulator._sheets.workbook import MOST_CELLS, NO_VALUE, Formula, Saved, Unreadable, Workbook, is_error

CONTENT = "content.xml"
ROW_GROUPS = ("table-header-rows", "table-rows", "table-row-group")
CELLS = ("table-cell", "covered-table-cell")
_TABLE, _OFFICE = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office"))
_SHEET = r"\$?('(?:[^']|'')*'|[^.:\]']*)"
_TOKEN = re.compile(
    rf'"(?:[^"]|"")*"|\[{_SHEET}\.([^:\]]*)(?::{_SHEET}\.([^\]]*))?\]|\{{[^}}]*\}}|;|\b(?:COM\.MICROSOFT|LEGACY)\.'
)


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _number(element: Element, attribute: str) -> int:
    return int(element.get(_TABLE + attribute, 1))


def read(archive: zipfile.ZipFile) -> Workbook:
    root, book = ElementTree.fromstring(archive.read(CONTENT)), Workbook()
    styles = (style for style in root.iterfind(".//{*}style") if style.find(f"*[@{_TABLE}display='false']") is not None)
    hidden = {value for style in styles for name, value in style.items() if name.endswith("}name")}
    if (spreadsheet := root.find(".//{*}spreadsheet")) is None:
        raise Unreadable("it is another kind of document")
    book.names = dict(_names(spreadsheet, ""))
    for table in spreadsheet.iterfind(f"{_TABLE}table"):
        sheet, row = table.get(f"{_TABLE}name", ""), 1
        book.is_hidden[sheet] = table.get(f"{_TABLE}style-name") in hidden
        book.names |= _names(table, sheet)
        for line in table.iter(f"{_TABLE}table-row"):
            height, column = _number(line, "number-rows-repeated"), 0
            for cell in (child for child in line if _name(child) in CELLS):
                width = _number(cell, "number-columns-repeated")
                _add(book, Area(sheet, row, column, row + height - 1, column + width - 1), cell)
                column += width
            row += height
    return book


def _names(parent: Element, scope: str) -> Iterator[tuple[tuple[str, str], str]]:
    for name in parent.iterfind(f"{_TABLE}named-expressions/*"):
        area = name.get(f"{_TABLE}cell-range-address")
        text = f"[{area}]" if area else name.get(f"{_TABLE}expression", "")
        yield (scope, name.get(f"{_TABLE}name", "").casefold()), _as_in_excel(text)


def _add(book: Workbook, area: Area, cell: Element) -> None:
    """Adds one cell element to the workbook. It may stand for a whole area of equal cells."""
    first, formula, value = Address(*area[:3]), cell.get(f"{_TABLE}formula"), _value(cell)

    def reaching(kind: str) -> Area:
        rows, columns = (_number(cell, f"number-{kind}{line}-spanned") for line in ("rows", "columns"))
        return Area(*first, first.row + rows - 1, first.column + columns - 1)

    if (merged := reaching("")).size > 1:
        book.merged.append(merged)
    if value is None and not formula:
        return
    if len(book.values) + max(area.size, reaching("matrix-").size) > MOST_CELLS:
        raise Unreadable(f"it has more than {MOST_CELLS:,} cells")
    if formula and f"{_TABLE}number-matrix-rows-spanned" in cell.attrib:
        array = reaching("matrix-")
        book.formulas |= dict.fromkeys(array.cells(), Formula(_as_in_excel(formula), first, array))
    elif formula:
        book.formulas |= {at: Formula(_as_in_excel(formula), at) for at in area.cells()}
    if value is None:
        book.unset.update(area.cells())
    elif value != "":
        book.values |= dict.fromkeys(area.cells(), value)


def _value(cell: Element) -> Saved | None:
    kind, paragraphs = cell.get(f"{_OFFICE}value-type"), cell.findall("{*}p")
    text = "\n".join(map(_text, paragraphs))
    if any(name.endswith("}value-type") and value == "error" for name, value in cell.items()):
        return text if is_error(text) else NO_VALUE
    if kind in ("float", "percentage", "currency"):
        return float(cell.get(f"{_OFFICE}value", "nan"))
    if kind == "boolean":
        return cell.get(f"{_OFFICE}boolean-value") == "true"
    if kind == "date":
        return datetime.date.fromisoformat(cell.get(f"{_OFFICE}date-value", "")[:10])
    return cell.get(f"{_OFFICE}string-value") or text if kind or paragraphs else None


def _text(element: Element) -> str:
    spaces = int(next((count for name, count in element.items() if name.endswith("}c")), 1))
    text = {"s": " " * min(spaces, 100), "tab": "\t", "line-break": "\n"}.get(_name(element), element.text or "")
    return text + "".join(_text(part) + (part.tail or "") for part in element)


def _as_in_excel(formula: str) -> str:
    """Translates OpenFormula, as in of:=SUM([$Cards.A1:.A9];2), to Excel's syntax."""

    def translated(token: re.Match[str]) -> str:
        sheet, first, other_sheet, last = token.groups()
        if first is None:
            inline_array = token[0].replace(";", ",").replace("|", ";")
            return {'"': token[0], "{": inline_array, ";": ","}.get(token[0][0], "")
        if other_sheet and other_sheet != sheet:
            sheet = f"{sheet}:{other_sheet}"
        return (f"{sheet}!" if sheet else "") + first + (f":{last}" if last else "")

    return _TOKEN.sub(translated, re.sub(r"^\w*:?=", "", formula))
