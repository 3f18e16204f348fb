"""Changes some cells of an ods file, and leaves all else as it is."""

from collections.abc import Mapping
from typing import cast
from xml.dom import minidom
from xml.dom.minidom import Element

from simulator._sheets.addresses import Address
from simulator._sheets.archive import children, opened, remove_attributes, with_parts
from simulator._sheets.formulas import Changes, Unknown
from simulator._sheets.ods import CELLS, CONTENT, ROW_GROUPS
from simulator._sheets.workbook import Value, is_error

_OF_A_VALUE = ("value", "boolean-value", "date-value", "time-value", "string-value", "value-type")
_KINDS_OF_NUMBER = ("float", "percentage", "currency")


def patched(content: bytes, changes: Changes, results: Mapping[Address, Value | Unknown]) -> bytes:
    """`results` are the new values of formulas."""
    archive = opened(content)
    document = minidom.parseString(archive.read(CONTENT))
    spreadsheet = document.getElementsByTagNameNS("*", "spreadsheet")[0]
    tables = {table.getAttribute("table:name"): table for table in children(spreadsheet, "table")}
    for at, value in {**results, **changes}.items():
        row = _single(_rows(tables[at.sheet]), at.row - 1, "table:number-rows-repeated")
        cell = _single(children(row, *CELLS), at.column, "table:number-columns-repeated")
        if at in changes:
            remove_attributes(cell, "table:formula")
        _fill(cell, value, is_result=at not in changes)
    return with_parts(archive, {CONTENT: document.toxml("UTF-8")})


def _rows(parent: Element) -> list[Element]:
    parts = children(parent, "table-row", *ROW_GROUPS)
    return [row for part in parts for row in ([part] if part.localName == "table-row" else _rows(part))]


def _single(elements: list[Element], index: int, repeats: str) -> Element:
    """The element for one row or cell. It is split off from a run of equal ones, or appended past the end."""
    document, parent = elements[-1].ownerDocument, elements[-1].parentNode
    assert document and parent
    counts = [int(element.getAttribute(repeats) or 1) for element in elements]
    if index >= sum(counts):
        name = elements[-1].tagName.replace("covered-", "")
        elements, counts = [*elements, document.createElement(name)], [*counts, index + 1 - sum(counts)]
        cast(Element, parent).appendChild(elements[-1])
    at = 0
    while index >= counts[at]:
        index, at = index - counts[at], at + 1
    element, holder = elements[at], cast(Element, elements[at].parentNode)
    for count, following in ((index, element), (counts[at] - index - 1, element.nextSibling)):
        if count:
            others = cast(Element, element.cloneNode(deep=True))
            others.setAttribute(repeats, str(count))
            holder.insertBefore(others, cast(Element | None, following))
    remove_attributes(element, repeats)
    return element


def _fill(cell: Element, value: Value | Unknown, is_result: bool) -> None:
    """Writes a cell's value. An unknown one is left out, so that the spreadsheet calculates it on opening."""
    document, old_kind = cell.ownerDocument, cell.getAttribute("office:value-type")
    assert document
    remove_attributes(cell, "calcext:value-type", *(f"office:{name}" for name in _OF_A_VALUE))
    for paragraph in children(cell, "p"):
        cell.removeChild(paragraph)
    if isinstance(value, Unknown) or (value == "" and not is_result) or is_error(value):
        return
    if isinstance(value, str):
        kind, name, text = "string", "string-value", value
    elif isinstance(value, bool):
        kind, name, text = "boolean", "boolean-value", str(value).lower()
    else:
        kind, name, text = old_kind if old_kind in _KINDS_OF_NUMBER else "float", "value", f"{value:.15g}"
    cell.setAttribute("office:value-type", kind)
    cell.setAttribute(f"office:{name}", text)
    cell.appendChild(document.createElement("text:p")).appendChild(document.createTextNode(text))
