"""Changes some cells of an xlsx file, and leaves all else as it is.

A library that loads and saves a workbook drops what it does not know, such as charts.
"""

import re
from collections.abc import Iterator, Mapping
from xml.dom import minidom
from xml.dom.minidom import Element

from simulator._sheets.addresses import Address, Place, column_name, place_of
from simulator._sheets.archive import children, opened, remove_attributes, with_parts
from simulator._sheets.formulas import Changes, Unknown
from simulator._sheets.references import filled_down
from simulator._sheets.workbook import Value, Workbook, is_error
from simulator._sheets.xlsx import WORKBOOK, worksheet_files

_CHAIN = "xl/calcChain.xml"  # Lists the formula cells. Excel rejects a file if one is gone, but can rebuild the list.
_NAME_THE_CHAIN = ("[Content_Types].xml", "xl/_rels/workbook.xml.rels")
_AFTER_CALCULATION = (
    *("oleSize", "customWorkbookViews", "pivotCaches", "smartTagPr", "smartTagTypes", "webPublishing"),
    *("fileRecoveryPr", "webPublishObjects", "extLst"),
)


def patched(content: bytes, book: Workbook, changes: Changes, results: Mapping[Address, Value | Unknown]) -> bytes:
    """`results` are the new values of formulas."""
    archive, parts = opened(content), dict[str, bytes | None]()
    for name, file in worksheet_files(archive).items():
        if any(cell.sheet == name for cell in (*changes, *results)):
            sheet = _Worksheet(archive.read(file))
            for cell in (cell for cell in changes if cell.sheet == name):
                _write_out_filled(sheet, book, cell)
                _overwrite(sheet.cell(cell.place), changes[cell])
            for cell in (cell for cell in results if cell.sheet == name):
                _save_result(sheet.cell(cell.place), results[cell])
            parts[file] = sheet.document.toxml("UTF-8", standalone=True)
    if any(isinstance(result, Unknown) for result in results.values()):
        parts[WORKBOOK] = _recalculating(archive.read(WORKBOOK))
    if not book.formulas.keys().isdisjoint(changes) and _CHAIN in archive.namelist():
        parts[_CHAIN] = None
        parts |= {part: re.sub(rb"<[^<>]*calcChain[^<>]*/>", b"", archive.read(part)) for part in _NAME_THE_CHAIN}
    return with_parts(archive, parts)


def _new(beside: Element, name: str, text: str = "") -> Element:
    document = beside.ownerDocument
    assert document
    element = document.createElementNS(beside.namespaceURI, f"{beside.prefix}:{name}" if beside.prefix else name)
    if text:
        element.appendChild(document.createTextNode(text))
    return element


class _Worksheet:
    def __init__(self, part: bytes) -> None:
        self.document = minidom.parseString(part)
        self._data = self.document.getElementsByTagNameNS("*", "sheetData")[0]
        self._rows = dict(self._numbered_rows())

    def _numbered_rows(self) -> Iterator[tuple[int, Element]]:
        """A row or a cell that does not say where it is follows the one before."""
        number = 0
        for row in children(self._data, "row"):
            number = int(row.getAttribute("r") or number + 1)
            yield number, row

    def cell(self, place: Place) -> Element:
        """The cell's element, which is created if it is missing."""
        line, column = place
        if line not in self._rows:
            self._rows[line] = _inserted(self._data, "row", str(line), self._rows, line)
        row, cells, at = self._rows[line], {}, -1
        for cell in children(row, "c"):
            at = (place_of(cell.getAttribute("r")) or (line, at + 1))[1]
            cells[at] = cell
        if column in cells:
            return cells[column]
        remove_attributes(row, "spans")
        for extent in self.document.getElementsByTagNameNS("*", "dimension"):
            first, _, last = extent.getAttribute("ref").partition(":")
            if end := place_of(last or first):
                extent.setAttribute("ref", f"{first}:{column_name(max(column, end[1]))}{max(line, end[0])}")
        return _inserted(row, "c", f"{column_name(column)}{line}", cells, column)


def _inserted(parent: Element, name: str, position: str, siblings: Mapping[int, Element], at: int) -> Element:
    element = _new(parent, name)
    element.setAttribute("r", position)
    parent.insertBefore(element, next((siblings[other] for other in sorted(siblings) if other > at), None))
    return element


def _write_out_filled(sheet: _Worksheet, book: Workbook, overwritten: Address) -> None:
    """Gives each cell of a shared formula its own text, since only the first one stores it and may be overwritten."""
    if shared := book.formulas.get(overwritten):
        for cell in (cell for cell, formula in book.formulas.items() if formula is shared):
            for old in children(element := sheet.cell(cell.place), "f"):
                element.replaceChild(_new(element, "f", filled_down(shared, cell)), old)


def _overwrite(cell: Element, value: Value) -> None:
    for child in list(cell.childNodes):
        cell.removeChild(child)
    remove_attributes(cell, "t", "cm", "vm")
    if isinstance(value, str) and value:
        cell.setAttribute("t", "inlineStr")
        cell.appendChild(_new(cell, "is")).appendChild(_new(cell, "t", value))
    elif value != "":
        _save_result(cell, value)


def _save_result(cell: Element, value: Value | Unknown) -> None:
    """Writes a formula's value. An unknown one is left out, so that the spreadsheet calculates it on opening."""
    for old in children(cell, "v", "is"):
        cell.removeChild(old)
    remove_attributes(cell, "t", "vm")
    if isinstance(value, Unknown):
        return
    if isinstance(value, str):
        cell.setAttribute("t", "e" if is_error(value) else "str")
    elif isinstance(value, bool):
        cell.setAttribute("t", "b")
    text = value if isinstance(value, str) else f"{value:.15g}"
    cell.insertBefore(_new(cell, "v", text), next(iter(children(cell, "extLst")), None))


def _recalculating(part: bytes) -> bytes:
    workbook = minidom.parseString(part)
    root = workbook.documentElement
    assert root
    settings = next(iter(children(root, "calcPr")), None) or _new(root, "calcPr")
    if not settings.parentNode:
        root.insertBefore(settings, next(iter(children(root, *_AFTER_CALCULATION)), None))
    settings.setAttribute("fullCalcOnLoad", "1")
    return workbook.toxml("UTF-8", standalone=True)
