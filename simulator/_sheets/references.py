"""Rewrites a formula for the formula engine, with every name and table reference replaced by its cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from simulator._sheets.addresses import LAST_COLUMN, LAST_ROW, Address, Area, column_name, column_number
from simulator._sheets.workbook import Formula, MarkedTable, Workbook

_LONGEST, _DEEPEST = 20_000, 10  # The most characters once names are expanded, and the deepest nesting of names.
_CELL = r"(\$?)([A-Za-z]{1,3})(\$?)(\d{1,7})|(\$?)([A-Za-z]{1,3})|(\$?)(\d{1,7})"
_SHEET = re.compile(r"(?:'(?P<quoted>(?:[^']|'')+)'|(?P<plain>[^'!\[\]]+))!(?P<rest>.+)", re.DOTALL)
_IN_TABLE = re.compile(r"(?P<table>[^\[\]!]*)\[(?P<parts>.*)\]", re.DOTALL)
_PART = re.compile(r"(?:'.|[^\[\]'])+", re.DOTALL)
_PREFIXES = re.compile(r"^(_xlfn\.|_xlws\.)+", re.IGNORECASE)
_CHANCE = ("RAND", "RANDBETWEEN", "RANDARRAY", "NOW", "TODAY")
_FIND_THEIR_CELLS = ("INDIRECT", "OFFSET", "ANCHORARRAY")
_LOCAL_NAMES = ("LET", "LAMBDA")


@dataclass(frozen=True)
class Expression:
    text: str
    areas: tuple[Area, ...]  # The cells that it reads.
    reads_anything: bool = False  # It may read cells that its text does not show.
    obstacle: str = ""  # Why the engine cannot work it out.


class _Unsupported(Exception):
    """A formula cannot be rewritten. The message says why."""


def expression_of(book: Workbook, cell: Address) -> Expression:
    formula = book.formulas[cell]
    if formula.text is None:
        return Expression("", (), True, "this kind of file does not show its formula")
    writer = _FormulaRewriter(book, formula.written_at if formula.array else cell)
    try:
        text = writer.written(formula.text, formula.written_at)
    except _Unsupported as reason:
        return Expression("", (), True, str(reason))
    areas = tuple(dict.fromkeys(writer.areas))
    return Expression(_of_array(text, formula, cell), areas, writer.reads_anything, writer.obstacle)


def _of_array(text: str, formula: Formula, cell: Address) -> str:
    """Makes each cell of an array formula pick its own item, since the engine would spill over the others."""
    if not (array := formula.array):
        return text
    item = f"INDEX({text},{cell.row - array.top + 1},{cell.column - array.left + 1})"
    is_same_size = f"ROWS({text})*COLUMNS({text})={array.size}"
    return f"IF({is_same_size},{item},NA())" if formula.spills and array.size > 1 else item


class _Token(NamedTuple):
    text: str
    is_reference: bool
    is_call: bool


def _tokens(formula: str) -> list[_Token]:
    import formualizer

    try:
        tokens = [token for token in formualizer.tokenize(f"={formula}") if token]
    except formualizer.TokenizerError:
        raise _Unsupported("its formula cannot be read") from None
    kinds = ((token.value, str(token.token_type), str(token.subtype)) for token in tokens)
    return [_Token(text, subtype == "Range", (kind, subtype) == ("Func", "Open")) for text, kind, subtype in kinds]


def filled_down(formula: Formula, cell: Address) -> str:
    """The formula's text as it would read if it were copied to another cell."""

    def moved(operand: str) -> str:
        sheet, mark, cells = operand.rpartition("!")
        ends = [_moved(end, formula.written_at, cell) for end in cells.split(":")]
        return sheet + mark + ":".join(end[0] for end in ends if end) if _are_cells(ends) else operand

    return "".join(moved(token.text) if token.is_reference else token.text for token in _tokens(formula.text or ""))


_End = tuple[str, int | None, int | None]  # One end of a range: its text, its row and its column.


def _are_cells(ends: list[_End | None]) -> bool:
    """Whether the ends form a cell or a range. Letters alone are a name."""
    return all(ends) and (len(ends) == 2 or (len(ends) == 1 and None not in (ends[0] or [None])))


def _moved(end: str, origin: Address, cell: Address) -> _End | None:
    if not (match := re.fullmatch(_CELL, end)):
        return None
    column_lock, letters = match[1] or match[5] or "", match[2] or match[6]
    row_lock, digits = match[3] or match[7] or "", match[4] or match[8]
    if letters and column_number(letters) > LAST_COLUMN:
        return None
    text, row, column = "", None, None
    if letters:
        column = (column_number(letters) + (0 if column_lock else cell.column - origin.column)) % (LAST_COLUMN + 1)
        text += column_lock + column_name(column)
    if digits:
        row = (int(digits) - 1 + (0 if row_lock else cell.row - origin.row)) % LAST_ROW + 1
        text += f"{row_lock}{row}"
    return text, row, column


@cache
def _is_known(function: str) -> bool:
    import formualizer

    engine = formualizer.Workbook()
    engine.add_sheet("A")
    engine.set_formula("A", 1, 1, f"={function}(1)")
    result = engine.evaluate_cell("A", 1, 1)
    return not (isinstance(result, dict) and result.get("kind") in ("Name", "NImpl"))


class _FormulaRewriter:
    def __init__(self, book: Workbook, cell: Address) -> None:
        self._book, self._cell = book, cell
        self._sheets = {name.casefold(): name for name in book.is_hidden}
        self._depth, self._has_local_names = 0, False
        self.areas: list[Area] = []
        self.reads_anything, self.obstacle = False, ""

    def written(self, text: str, origin: Address) -> str:
        parts = []
        for token in _tokens(text):
            if token.is_reference:
                parts.append(self._operand(token.text, origin))
            elif token.is_call:
                parts.append(self._function(token.text.removesuffix("("), text))
            else:
                parts.append(token.text)
                if token.text in (":", "#"):  # A range between two results, or all of another cell's array.
                    self._reads_unseen(text)
        if len(written := "".join(parts)) > _LONGEST:
            raise _Unsupported("its formula is too long")
        return written

    def _reads_unseen(self, text: str) -> None:
        self.reads_anything = True
        named = (name for folded, name in self._sheets.items() if folded in text.casefold())
        self.areas += [Area(sheet) for sheet in (self._cell.sheet, *named)]

    def _function(self, name: str, text: str) -> str:
        name = _PREFIXES.sub("", name).upper()
        if "DUMMYFUNCTION" in name:
            raise _Unsupported("only Google Sheets has its function")
        self._has_local_names |= name in _LOCAL_NAMES
        if name in _FIND_THEIR_CELLS:
            self._reads_unseen(text)
        if name in _CHANCE:
            self.obstacle = f"{name} gives another value each time"
        elif not re.fullmatch(r"[A-Z][A-Z0-9.]*", name) or not _is_known(name):
            self.obstacle = f"the function {name[:40]} is not supported"
            self.reads_anything |= ("", name.casefold()) in self._book.names
        return f"{name}("

    def _operand(self, text: str, origin: Address) -> str:
        if text.endswith("#REF!"):
            return "#REF!"
        sheet, rest = self._cell.sheet, text
        if re.match(r"'?\[\d+\]|'file:", text):
            self.obstacle = "it reads another file"
            return "#REF!"
        if match := _SHEET.fullmatch(text):
            name, rest = (match["plain"] or match["quoted"].replace("''", "'")).casefold(), match["rest"]
            if name not in self._sheets:
                raise _Unsupported(f"its reference {text[:40]} is not supported")
            sheet = self._sheets[name]
        ends = [_moved(end, origin, self._cell) for end in rest.split(":")]
        if _are_cells(ends):
            return self._read(_spanning(sheet, [end for end in ends if end]))
        for scope in (sheet, ""):
            if (scope, rest.casefold()) in self._book.names:
                return self._named(self._book.names[scope, rest.casefold()])
        table, parts = match.groups() if (match := _IN_TABLE.fullmatch(rest)) else (rest, "")
        for marked in self._book.tables:
            if marked.name.casefold() == table.casefold() or (not table and marked.area.holds(self._cell)):
                return self._read(self._in_table(marked, parts))
        if not self._has_local_names:
            raise _Unsupported(f"its reference {text[:40]} is not supported")
        return text.replace("_xlpm.", "")

    def _read(self, area: Area) -> str:
        self.areas.append(area)
        return str(area)

    def _named(self, definition: str) -> str:
        """Expands a defined name. Its relative references count from A1."""
        self._depth += 1
        if self._depth > _DEEPEST or len(self.areas) > _LONGEST:
            raise _Unsupported("its names refer to each other in a circle")
        text = self.written(definition, Address(self._cell.sheet, 1, 0))
        self._depth -= 1
        return text if self.areas and text == str(self.areas[-1]) else f"({text})"

    def _in_table(self, table: MarkedTable, text: str) -> Area:
        """Resolves a structured reference, such as Cards[[#This Row],[Cost]]."""
        if text.startswith("@"):
            text = f"[#This Row],{text[1:]}"
        parts = [part.strip() for part in _PART.findall(text) if part.strip(" ,:")]
        area, titles = table.area, [title.strip().casefold() for title in table.columns]
        first, last = area.top + table.header_rows, area.bottom - table.totals_rows
        spans = {
            "#all": (area.top, area.bottom), "#data": (first, last), "#headers": (area.top, first - 1),
            "#totals": (last + 1, area.bottom), "#this row": (self._cell.row, self._cell.row),
        }  # fmt: skip
        rows = [row for part in parts for row in spans.get(part.casefold(), ())] or [first, last]
        names = [re.sub("'(.)", r"\1", part).casefold() for part in parts if part.casefold() not in spans]
        if not set(names) <= set(titles):
            raise _Unsupported(f"its reference [{text[:40]}] is not supported")
        columns = [area.left + titles.index(name) for name in names] or [area.left, area.right]
        return Area(area.sheet, min(rows), min(columns), max(rows), max(columns))


def _spanning(sheet: str, ends: Sequence[_End]) -> Area:
    rows = [row for _, row, _ in ends if row is not None] or [1, LAST_ROW]
    columns = [column for _, _, column in ends if column is not None] or [0, LAST_COLUMN]
    return Area(sheet, min(rows), min(columns), max(rows), max(columns))
