"""Recalculates a workbook's formulas when some cells change.

The engine, formualizer, gets values and formulas from us and never a file. It runs no code and reaches nothing outside.
It is trusted for a cell only if it gives the value that the spreadsheet saved.
"""

import datetime
import math
import threading
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from simulator._sheets.addresses import Address, Area
from simulator._sheets.references import Expression, expression_of
from simulator._sheets.workbook import NO_VALUE, Saved, Value, Workbook, is_error

Changes = Mapping[Address, Value]  # An empty text empties the cell.
_DAY_0 = datetime.datetime(1899, 12, 30)
_MOST_MILLISECONDS, _MOST_ROUNDS = 10_000, 8
_ERRORS = {"Div": "#DIV/0!", "Na": "#N/A", "Ref": "#REF!", "Num": "#NUM!", "Name": "#NAME?", "Null": "#NULL!"}


class Unknown(NamedTuple):
    """Stands for a value that cannot be calculated."""

    cause: Address  # The formula itself, or one that it reads.
    reason: str


class _Unvisited:
    """A workbook's filled cells. Each is handed out once, however many ranges hold it."""

    def __init__(self, book: Workbook) -> None:
        self._rows: dict[str, dict[int, list[int]]] = {}
        for cell in sorted(book.values.keys() | book.formulas.keys()):
            self._rows.setdefault(cell.sheet, {}).setdefault(cell.column, []).append(cell.row)

    def take(self, area: Area) -> list[Address]:
        found = []
        for column, rows in self._rows.get(area.sheet, {}).items():
            if area.left <= column <= area.right:
                inside = slice(bisect_left(rows, area.top), bisect_right(rows, area.bottom))
                found += [Address(area.sheet, row, column) for row in rows[inside]]
                del rows[inside]
        return found


@dataclass(frozen=True, eq=False)
class Formulas:
    """Some of a workbook's formulas, with all that they read."""

    expressions: dict[Address, Expression]
    values: dict[Address, Value]  # Includes the values saved for the formulas.

    @classmethod
    def behind(cls, book: Workbook, cells: Iterable[Address]) -> "Formulas":
        expressions, values = dict[Address, Expression](), dict[Address, Value]()
        pending, unvisited = [cell for cell in cells if cell in book.formulas], _Unvisited(book)
        while pending:
            cell = pending.pop()
            if cell in book.values:
                values[cell] = _as_value(book.values[cell])
            if cell in book.formulas and cell not in expressions:
                expressions[cell] = _for_engine(book, cell)
                for area in expressions[cell].areas:
                    pending += unvisited.take(area)
        return cls(expressions, values)

    def as_json(self) -> dict[str, object]:
        expressions = sorted(self.expressions.items())
        return {
            "formulas": [
                [*at, formula.text, list(map(list, formula.areas)), formula.reads_anything, formula.obstacle]
                for at, formula in expressions
            ],
            "values": [[*at, value] for at, value in sorted(self.values.items())],
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Formulas":
        """Data of another shape raises a LookupError, TypeError or ValueError."""
        expressions = {
            Address(sheet, row, column): Expression(text, tuple(Area(*area) for area in areas), *rest)
            for sheet, row, column, text, areas, *rest in stored["formulas"]
        }
        return cls(expressions, {Address(sheet, row, column): value for sheet, row, column, value in stored["values"]})

    @cached_property
    def _readers(self) -> tuple[dict[Address, list[Address]], dict[Area, list[Address]]]:
        """The formulas that read each single cell, and each range."""
        of_cells, of_ranges = dict[Address, list[Address]](), dict[Area, list[Address]]()
        for cell, expression in self.expressions.items():
            for area in expression.areas:
                if area.size == 1:
                    of_cells.setdefault(Address(*area[:3]), []).append(cell)
                else:
                    of_ranges.setdefault(area, []).append(cell)
        return of_cells, of_ranges

    def dependents(self, cells: Collection[Address], kept: Collection[Address] = ()) -> dict[Address, Address]:
        """Maps each formula that depends on these cells to one cell that it depends on. Those in `kept` are skipped."""
        of_cells, of_ranges = self._readers
        unseen = [cell for cell, formula in self.expressions.items() if formula.reads_anything]
        found, ranges = dict[Address, Address](), dict(of_ranges)
        pending = [(cell, cell) for cell in cells]
        while pending:
            cell, first = pending.pop()
            in_ranges = [
                reader for area in [area for area in ranges if area.holds(cell)] for reader in ranges.pop(area)
            ]
            for reader in (*of_cells.get(cell, ()), *in_ranges, *unseen):
                if reader not in found and reader not in kept:
                    found[reader] = first
                    pending.append((reader, first))
            unseen = []
        return found

    def after(self, changes: Changes) -> dict[Address, Value | Unknown]:
        """The new value of each formula that depends on a changed cell. A changed formula is overwritten."""
        if not (affected := self.dependents(changes, kept=changes)):
            return {}
        engine = _engine_for(self)
        doubts = {cell: Unknown(cell, engine.obstacles[cell]) for cell in affected if cell in engine.obstacles}
        unknown = {cell: doubts[cause] for cell, cause in self.dependents(doubts, kept=changes).items()} | doubts
        return engine.values_after(changes, affected.keys() - unknown.keys()) | unknown


def _for_engine(book: Workbook, cell: Address) -> Expression:
    expression = expression_of(book, cell)
    if isinstance(book.values.get(cell), datetime.date | datetime.time | datetime.timedelta):
        return Expression("", expression.areas, expression.reads_anything, "it gives a date or a time")
    return expression


def _as_value(saved: Saved) -> Value:
    """A date or a time as the number that it is to a spreadsheet."""
    if isinstance(saved, datetime.time):
        saved = datetime.datetime.combine(_DAY_0, saved)
    elif isinstance(saved, datetime.date) and not isinstance(saved, datetime.datetime):
        saved = datetime.datetime.combine(saved, datetime.time())
    if isinstance(saved, datetime.datetime):
        saved = saved - _DAY_0
    return saved / datetime.timedelta(days=1) if isinstance(saved, datetime.timedelta) else saved


def are_same(one: Value, other: Value) -> bool:
    if is_error(one) or is_error(other):
        return is_error(one) and is_error(other)
    try:
        return one == other or math.isclose(float(one), float(other), rel_tol=1e-9, abs_tol=1e-12)
    except ValueError:
        return False


def _confirms(result: Value | Unknown, saved: Value) -> bool:
    return not isinstance(result, Unknown) and are_same(result, saved)


class _Engine:
    """A formualizer workbook with the formulas that it can be trusted with, and the saved values of all other cells."""

    def __init__(self, formulas: Formulas, unset: Collection[Address] = ()) -> None:
        """`unset` are formulas that have no saved value to check against."""
        import formualizer

        settings = formualizer.EvaluationConfig()
        settings.enable_parallel, settings.max_eval_time_ms = False, _MOST_MILLISECONDS
        self._book = formualizer.Workbook(
            config=formualizer.WorkbookConfig(eval_config=settings, enable_changelog=False)
        )
        self._book.set_temporal_egress("serial")
        self._formulas, self._lock = formulas, threading.Lock()
        self.obstacles = {cell: formula.obstacle for cell, formula in formulas.expressions.items() if formula.obstacle}
        self.disputed: dict[Address, Value] = {}
        areas = (area for formula in formulas.expressions.values() for area in formula.areas)
        cells = formulas.values.keys() | formulas.expressions.keys()
        for sheet in sorted({cell.sheet for cell in cells} | {area.sheet for area in areas}):
            self._book.add_sheet(sheet)
        self._restore(cells)
        self._drop_the_disputed(formulas.expressions.keys() - unset)

    def _drop_the_disputed(self, checked: set[Address]) -> None:
        """Replaces formulas that do not give their saved value by that value. Those that read them are tried again."""
        saved = self._formulas.values
        for round_ in range(_MOST_ROUNDS, -1, -1):
            found = self._evaluated(checked - self.obstacles.keys())
            wrong = {cell for cell, value in found.items() if not _confirms(value, saved.get(cell, ""))}
            if not wrong:
                return
            for cell in (wrong - self._formulas.dependents(wrong).keys() if round_ else wrong) or wrong:
                if isinstance(value := found[cell], Unknown):
                    self.obstacles[cell] = value.reason
                else:
                    self.disputed[cell] = value
                    old = _shown(saved.get(cell, ""))
                    self.obstacles[cell] = f"it gives {_shown(value)} here, and was saved as {old}"
                self._restore([cell])

    def _restore(self, cells: Iterable[Address]) -> None:
        for cell in cells:
            if cell in self._formulas.expressions and cell not in self.obstacles:
                text = self._formulas.expressions[cell].text
                self._book.set_formula(cell.sheet, cell.row, cell.column + 1, f"={text}")
            else:
                self._set(cell, self._formulas.values.get(cell, ""))

    def _set(self, cell: Address, value: Value) -> None:
        import formualizer

        given: object = value if value != "" or cell in self._formulas.expressions else None
        if is_error(value):
            kind = next((kind for kind, text in _ERRORS.items() if text == value), "Value")
            given = formualizer.LiteralValue.error(kind, None)
        self._book.set_value(cell.sheet, cell.row, cell.column + 1, given)

    def _evaluated(self, cells: Iterable[Address]) -> dict[Address, Value | Unknown]:
        try:
            self._book.evaluate_all()
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # A panic in its Rust is no Exception.
            return {cell: Unknown(cell, f"the formula engine gave up ({error})") for cell in cells}
        return {cell: _result(cell, self._book.get_value(cell.sheet, cell.row, cell.column + 1)) for cell in cells}

    def values_after(self, changes: Changes, wanted: Iterable[Address]) -> dict[Address, Value | Unknown]:
        known = [cell for cell in changes if cell.sheet in self._book.sheet_names]
        with self._lock:
            try:
                for cell in known:
                    self._set(cell, changes[cell])
                return self._evaluated(wanted)
            finally:
                self._restore(known)


_engine_for = lru_cache(maxsize=8)(_Engine)


def _result(cell: Address, found: object) -> Value | Unknown:
    if isinstance(found, dict) and found.get("kind") in (*_ERRORS, "Value"):
        return _ERRORS.get(found["kind"], NO_VALUE)
    if isinstance(found, str | bool):
        return found
    if found is None or (isinstance(found, int | float) and math.isfinite(found)):
        return float(f"{found or 0:.15g}")  # As many digits as a spreadsheet keeps.
    is_circular = isinstance(found, dict) and found.get("kind") == "Circ"
    return Unknown(cell, "it refers to itself" if is_circular else "its kind of formula is not supported")


def _shown(value: Value) -> str:
    return f"{value:g}" if isinstance(value, float) else repr(value)


def fill_in(book: Workbook) -> None:
    """Calculates the formulas that a program has written without their values, as a spreadsheet does on opening."""
    if not book.formulas or not (book.unset or book.is_stale):
        return
    has_real_values = any(book.values.get(cell) for cell in book.formulas)  # Then a 0 may be real too.
    book.values |= {cell: NO_VALUE for cell in book.unset if not has_real_values or cell not in book.values}
    formulas = Formulas.behind(book, book.formulas if book.is_stale else book.unset)
    engine = _Engine(formulas, book.unset)
    lacking = {cell for cell in book.unset & engine.obstacles.keys() if book.values[cell] == NO_VALUE}
    lacking |= formulas.dependents(lacking, kept=book.formulas.keys() - book.unset).keys()
    found = engine.values_after({}, book.unset - lacking - engine.obstacles.keys())
    book.values |= dict.fromkeys(lacking, NO_VALUE)
    book.values |= {cell: NO_VALUE if isinstance(value, Unknown) else value for cell, value in found.items()}
    book.disputed = engine.disputed if book.is_stale else {}
