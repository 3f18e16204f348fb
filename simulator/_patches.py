"""Changes some cells of a CSV or xlsx file, and leaves all else as it is.

A library that loads and saves a workbook drops what it does not know, such as charts, and the values of all formulas.
"""

import csv
import io
import re
import zipfile
from collections.abc import Iterator, Mapping
from xml.dom import minidom
from xml.dom.minidom import Element

from simulator._sheets import column_name, delimiter_of, encoding_of, place_of, worksheet_files

Place = tuple[int, int]  # A line's number, from 1; and a column, from 0.
Edits = Mapping[Place, str | float]
_WORKBOOK = "xl/workbook.xml"
_AFTER_CALCULATION = (
    *("oleSize", "customWorkbookViews", "pivotCaches", "smartTagPr", "smartTagTypes", "webPublishing"),
    *("fileRecoveryPr", "webPublishObjects", "extLst"),
)


def patched_text(content: bytes, edits: Edits) -> bytes:
    encoding = encoding_of(content)
    errors = "surrogatepass" if encoding.startswith("utf-16") else "surrogateescape"
    text = content.decode(encoding, errors)
    mark, text = ("\ufeff", text[1:]) if text.startswith("\ufeff") else ("", text)
    delimiter, lines = delimiter_of(text), re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)
    reader, records, start = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), [], 0
    for _ in reader:
        own = {column: value for (line, column), value in edits.items() if line == reader.line_num}
        record, start = "".join(lines[start : reader.line_num]), reader.line_num
        records.append(_patched_record(record, delimiter, own) if own else record)
    return "".join([mark, *records]).encode(encoding, errors)


def _patched_record(record: str, delimiter: str, values: Mapping[int, str | float]) -> str:
    body = record.rstrip("\r\n\x1a")
    stop = re.escape(delimiter)
    fields = re.findall(rf'( *(?:"(?:[^"]|"")*")?[^{stop}]*){stop}', body + delimiter)
    fields += [""] * (max(values) + 1 - len(fields))
    for column, value in values.items():
        old, new = fields[column], str(value).upper() if isinstance(value, bool) else str(value)
        if isinstance(value, float) and delimiter == ";" and "." not in old and not re.search(r"\.\d{3}$", new):
            new = new.replace(".", ",")
        new = f'"{new}"' if old.lstrip().startswith('"') else new
        fields[column] = old.replace(old.strip(), new) if old.strip() else new
    return delimiter.join(fields) + record[len(body) :]


def _children(parent: Element, name: str) -> list[Element]:
    return [own for own in parent.childNodes if isinstance(own, Element) and own.localName == name]


def _new(beside: Element, name: str, text: str = "") -> Element:
    document = beside.ownerDocument
    assert document
    element = document.createElementNS(beside.namespaceURI, f"{beside.prefix}:{name}" if beside.prefix else name)
    if text:
        element.appendChild(document.createTextNode(text))
    return element


def _rows(sheet: minidom.Document) -> Iterator[tuple[int, Element]]:
    """A row or a cell that does not say where it is follows the one before."""
    number = 0
    for row in sheet.getElementsByTagNameNS("*", "row"):
        if row.parentNode and row.parentNode.localName == "sheetData":
            number = int(row.getAttribute("r") or number + 1)
            yield number, row


def _cells(row: Element) -> dict[int, Element]:
    found, column = {}, -1
    for cell in _children(row, "c"):
        place = place_of(cell.getAttribute("r"))
        column = place[1] if place else column + 1
        found[column] = cell
    return found


def formulas_in(content: bytes, name: str) -> set[Place]:
    with zipfile.ZipFile(io.BytesIO(content)) as book:
        sheet = minidom.parseString(book.read(worksheet_files(book)[name]))
    return {(line, at) for line, row in _rows(sheet) for at, cell in _cells(row).items() if _children(cell, "f")}


def has_formulas(content: bytes) -> bool:
    """In any worksheet. It only scans, since those that hold no table may be too large to parse quickly."""
    with zipfile.ZipFile(io.BytesIO(content)) as book:
        sheets = (book.read(file) for file in worksheet_files(book).values() if file in book.namelist())
        return any(re.search(rb"<(\w+:)?f[ />]", sheet) for sheet in sheets)


def patched_workbook(content: bytes, edits: Mapping[str, Edits]) -> bytes:
    """`edits` are by worksheet."""
    patched = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as book, zipfile.ZipFile(patched, "w") as copy:
        by_file = {worksheet_files(book)[name]: own for name, own in edits.items() if own}
        for entry in book.infolist():
            part = book.read(entry)
            if entry.filename in by_file:
                part = _patched_sheet(part, by_file[entry.filename])
            elif entry.filename == _WORKBOOK and by_file:
                part = _recalculating(part)
            copy.writestr(entry, part)
    return patched.getvalue()


def _patched_sheet(part: bytes, edits: Edits) -> bytes:
    sheet = minidom.parseString(part)
    rows = dict(_rows(sheet))
    for (line, column), value in edits.items():
        row, cells = rows[line], _cells(rows[line])
        if column not in cells:
            cells[column] = _new(row, "c")
            cells[column].setAttribute("r", f"{column_name(column)}{line}")
            row.insertBefore(cells[column], next((cells[at] for at in sorted(cells) if at > column), None))
            if row.hasAttribute("spans"):
                row.removeAttribute("spans")
            for extent in sheet.getElementsByTagNameNS("*", "dimension"):
                first, _, last = extent.getAttribute("ref").partition(":")
                if (end := place_of(last or first)) and end[1] < column:
                    extent.setAttribute("ref", f"{first}:{column_name(column)}{end[0] + 1}")
        _fill(cells[column], value)
    return sheet.toxml("UTF-8", standalone=True)


def _fill(cell: Element, value: str | float) -> None:
    for child in list(cell.childNodes):
        cell.removeChild(child)
    cell.setAttribute("t", "inlineStr" if isinstance(value, str) else "b" if isinstance(value, bool) else "n")
    if isinstance(value, str):
        cell.appendChild(_new(cell, "is")).appendChild(_new(cell, "t", value))
    else:
        cell.appendChild(_new(cell, "v", str(int(value) if isinstance(value, bool) else value)))


def _recalculating(part: bytes) -> bytes:
    """Formulas keep their old values in the file, so it asks to have them worked out. LibreOffice ignores that."""
    workbook = minidom.parseString(part)
    root = workbook.documentElement
    assert root
    settings = next(iter(_children(root, "calcPr")), None) or _new(root, "calcPr")
    if not settings.parentNode:
        root.insertBefore(settings, next((own for name in _AFTER_CALCULATION for own in _children(root, name)), None))
    settings.setAttribute("fullCalcOnLoad", "1")
    return workbook.toxml("UTF-8", standalone=True)
