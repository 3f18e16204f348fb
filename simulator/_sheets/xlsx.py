"""Reads an xlsx file. Calamine gives the values; formulas, errors and tables are in the XML."""

import io
import posixpath
import re
import zipfile
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from simulator._sheets.addresses import Address, Area, column_name, column_number, place_of
from simulator._sheets.archive import opened, with_parts
from simulator._sheets.workbook import MOST_CELLS, NO_VALUE, Formula, MarkedTable, Unreadable, Workbook, is_error

WORKBOOK = "xl/workbook.xml"
_POSITION = re.compile(rb"""(<(?:\w+:)?(?:c|row)\s(?:[^>]*?\s)?r=["'])([A-Z]*)(\d+)""")


def _links(archive: zipfile.ZipFile, part: str, kind: str) -> dict[str | None, str]:
    """The parts of one kind that a part refers to, by their ids."""
    folder, name = posixpath.split(part)
    if (file := f"{folder}/_rels/{name}.rels") not in archive.namelist():
        return {}
    links = (link for link in ElementTree.fromstring(archive.read(file)) if link.get("Type", "").endswith(f"/{kind}"))
    return {
        link.get("Id"): posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/") for link in links
    }


def worksheet_files(archive: zipfile.ZipFile) -> dict[str, str]:
    """The file in the archive for each worksheet's name."""
    files, found = _links(archive, WORKBOOK, "worksheet"), {}
    for sheet in ElementTree.fromstring(archive.read(WORKBOOK)).iterfind(".//{*}sheet"):
        if (link := next((value for name, value in sheet.items() if name.endswith("}id")), None)) in files:
            found[sheet.get("name", "")] = files[link]
    return found


def read(archive: zipfile.ZipFile, content: bytes) -> Workbook:
    root, files = ElementTree.fromstring(archive.read(WORKBOOK)), worksheet_files(archive)
    states = {sheet.get("name", ""): sheet.get("state", "visible") for sheet in root.iterfind(".//{*}sheet")}
    book = Workbook({name: states[name] != "visible" for name in files})
    book.is_stale = any(element.get("fullCalcOnLoad") in ("1", "true") for element in root.iterfind("{*}calcPr"))
    for defined in root.iterfind(".//{*}definedName"):
        scope = list(states)[int(defined.attrib["localSheetId"])] if "localSheetId" in defined.attrib else ""
        book.names[scope, defined.get("name", "").casefold()] = defined.text or ""
    filled = {name: _scan(book, name, archive.read(file)) for name, file in files.items()}
    for name, file in files.items():
        book.tables += [_table(name, archive.read(part)) for part in _links(archive, file, "table").values()]
    _add_values(book, content, files, filled)
    if book.is_stale:
        book.unset |= {cell for cell in book.formulas if book.values.get(cell) == 0}
    return book


def _table(sheet: str, part: bytes) -> MarkedTable:
    table = ElementTree.fromstring(part)
    columns = [column.get("name", "") for column in table.iterfind(".//{*}tableColumn")]
    rows = int(table.get("headerRowCount", 1)), int(table.get("totalsRowCount", 0))
    return MarkedTable(table.get("displayName", ""), Area.of(sheet, table.attrib["ref"]), columns, *rows)


def _cells(book: Workbook, sheet: str, part: bytes) -> Iterator[tuple[Address, Element]]:
    """Yields the cells, and records merged ranges. A row or cell without a position follows the one before."""
    row = 0
    for _, element in ElementTree.iterparse(io.BytesIO(part)):
        if element.tag.endswith("}mergeCell"):
            book.merged.append(Area.of(sheet, element.attrib["ref"]))
        elif element.tag.endswith("}row"):
            row, column = int(element.get("r") or row + 1), -1
            for cell in element:
                row, column = place_of(cell.get("r", "")) or (row, column + 1)
                yield Address(sheet, row, column), cell
            element.clear()


def _scan(book: Workbook, sheet: str, part: bytes) -> set[Address]:
    """Notes the formulas and errors, and returns the cells that hold anything."""
    filled, filled_down = set[Address](), dict[str | None, Formula]()
    for at, cell in _cells(book, sheet, part):
        if not len(cell):
            continue
        filled.add(at)
        if len(filled) > MOST_CELLS:
            raise Unreadable(f"its sheet '{sheet}' has more than {MOST_CELLS:,} cells")
        formula, saved = cell.find("{*}f"), cell.findtext("{*}v")
        if cell.get("t") == "e":
            book.values[at] = saved if saved and is_error(saved) else NO_VALUE
        if formula is None:
            continue
        if not saved and cell.get("t") not in ("str", "inlineStr"):
            book.unset.add(at)
        if formula.get("t") in ("array", "dataTable"):
            area = Area.of(sheet, formula.get("ref", at.name))
            whole = Formula(formula.text, at, area, spills="cm" in cell.attrib)
            book.formulas |= dict.fromkeys(area.cells() if area.size <= MOST_CELLS else [at], whole)
        elif formula.get("t") == "shared":
            book.formulas[at] = filled_down.setdefault(formula.get("si"), Formula(formula.text, at))
        elif formula.text or at not in book.formulas:
            book.formulas[at] = Formula(formula.text, at)
    return filled


def _add_values(book: Workbook, content: bytes, files: dict[str, str], filled: dict[str, set[Address]]) -> None:
    """Reads the values. Calamine allocates every cell up to the farthest, so a sparse sheet is compacted first."""
    import python_calamine as calamine

    lines: dict[str, tuple[Sequence[int], Sequence[int]]] = {}
    archive, parts = opened(content), {}
    for name, cells in filled.items():
        rows, columns = sorted({cell.row for cell in cells}), sorted({cell.column for cell in cells})
        if len(rows) * len(columns) > 5 * MOST_CELLS:
            raise Unreadable(f"its sheet '{name}' spreads over more than {5 * MOST_CELLS:,} cells")
        if cells and rows[-1] * (columns[-1] + 1) > max(len(rows) * len(columns), MOST_CELLS // 10):
            lines[name], parts[files[name]] = (rows, columns), _closed_up(archive.read(files[name]), rows, columns)
    keywords = {"load_merged_cells": False} if hasattr(calamine, "MergedCellsNotLoaded") else {}  # From 0.12 on.
    try:
        source = calamine.CalamineWorkbook.from_filelike(io.BytesIO(with_parts(archive, parts) if parts else content))
        grids = {name: source.get_sheet_by_name(name, **keywords).to_python(skip_empty_area=False) for name in files}
    except calamine.CalamineError as error:
        raise Unreadable(str(error)) from None
    for name, grid in grids.items():
        numbers, places = lines.get(name) or (range(1, len(grid) + 1), range(len(grid[0]) if grid else 0))
        for row, values in zip(numbers, grid, strict=False):
            for column, value in zip(places, values, strict=False):
                if value != "":
                    book.values.setdefault(Address(name, row, column), value)


def _closed_up(part: bytes, rows: Sequence[int], columns: Sequence[int]) -> bytes:
    def moved(position: re.Match[bytes]) -> bytes:
        column = column_name(bisect_left(columns, column_number(position[2].decode()))) if position[2] else ""
        return position[1] + f"{column}{bisect_left(rows, int(position[3])) + 1}".encode()

    return _POSITION.sub(moved, re.sub(rb"<(\w+:)?dimension\s[^>]*/>", b"", part))
