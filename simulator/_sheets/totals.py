"""Tells a table's rows from the comments and totals among them. Each guess is reported in a note."""

import math
import re
import statistics
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from itertools import product
from typing import NamedTuple

from simulator._errors import FairdiceError
from simulator._sheets.addresses import Address, Place, column_name
from simulator._sheets.names import plain_key
from simulator._sheets.sheet import Sheet, SheetLine, rows_note

_TOTALS = {
    "total", "totals", "subtotal", "grand_total", "totale", "totaal", "gesamt", "insgesamt", "gesamtsumme",
    "gesamtergebnis", "zwischensumme", "razem", "ogółem", "łącznie", "celkem", "итого", "всего", "合計", "合计",
}  # fmt: skip
_AVERAGES = {"average", "avg", "mean", "durchschnitt", "mittelwert", "średnia", "moyenne", "promedio"}
_MAYBE_TOTALS = {"sum", "summe", "suma", "somme", "soma", "summa", "ergebnis", "result"}  # Cards have such names too.
_NUMBER = re.compile(r"([-+]?\d{1,12}(?:[.,]\d+)?) ?(?:(%)|[x×])?")
_ROUNDED = 0.051  # How far off a mean with one decimal may be.


class _Verdict(Enum):
    ROW = auto()
    LIKE_A_TOTAL = auto()
    TOTAL = auto()


class _Sums:
    """Running sums and counts of each column."""

    def __init__(self) -> None:
        self.lines, self._sums, self._counts = 0, dict[int, float](), Counter[int]()

    def add(self, numbers: dict[int, float]) -> None:
        self.lines += 1
        self._counts.update(numbers.keys())
        for column, number in numbers.items():
            self._sums[column] = self._sums.get(column, 0) + number

    def matching(self, numbers: dict[int, float], are_means: bool) -> int:
        """How many of these numbers equal the sum, or the mean, of their column. A sum of 0 does not count."""
        sums = {at: total / (self._counts[at] if are_means else 1) for at, total in self._sums.items() if total}
        tolerance = _ROUNDED if are_means else 1e-6
        return sum(at in sums and math.isclose(number, sums[at], abs_tol=tolerance) for at, number in numbers.items())


class Sorted(NamedTuple):
    rows: list[SheetLine]
    totals: list[SheetLine]
    notes: list[str]


def is_a_summary(label: str) -> bool:
    """Whether it is a word for a total or an average, in a table whose rows cannot be called so."""
    return plain_key(label) in {*_TOTALS, *_AVERAGES, *_MAYBE_TOTALS, "averages", "median"}


def sorted_out(sheet: Sheet, lines: Sequence[SheetLine], can_be_row: Callable[[SheetLine], bool]) -> Sorted:
    """Splits the lines below the header into rows and totals, and drops comments."""
    if sheet.has_header:  # A DataFrame, or a table that was read before.
        return Sorted(list(lines), [], [])
    comments = [line for line in lines if len(line.filled) == 1 and re.match("# |//", line.cell(0))]
    if len(comments) == len(lines) or all(len(line.filled) == 1 for line in lines):
        comments = []
    rest = [line for line in lines if line not in comments]
    by_verdict: dict[_Verdict, list[SheetLine]] = {verdict: [] for verdict in _Verdict}
    rows, section, whole = list[SheetLine](), _Sums(), _Sums()
    for line in rest:
        numbers = _numbers(line)
        verdict = _verdict(sheet, line, numbers, (section, whole), line is rest[-1], can_be_row)
        by_verdict[verdict].append(line)
        if verdict is _Verdict.TOTAL:
            section = _Sums()
        else:
            rows.append(line)
            section.add(numbers)
            whole.add(numbers)
    notes = [
        *rows_note(f"Not played from {sheet.place}, as a comment", comments),
        *rows_note(f"Not played from {sheet.place}, as a total of the rows above", by_verdict[_Verdict.TOTAL]),
        *rows_note(
            f"Played from {sheet.place}, though it looks like a total",
            by_verdict[_Verdict.LIKE_A_TOTAL],
            "If it is one, call it Total.",
        ),
    ]
    return Sorted(rows, by_verdict[_Verdict.TOTAL], notes)


def new_totals(
    rows: Sequence[SheetLine], totals: Sequence[SheetLine], changed: Mapping[Place, float]
) -> dict[Place, float]:
    """The new value of each total or mean whose rows above have changed."""
    found: dict[Place, float] = {}
    start, numbers = 0, {line.number: _numbers(line) for line in rows}
    for total in totals:
        for column, figure in _numbers(total).items():
            for first, is_mean in product((start, 0), (False, True)):
                above = [row for row in numbers if first < row < total.number]
                old = [numbers[row][column] for row in above if column in numbers[row]]
                new = [
                    number
                    for row in above
                    if (number := changed.get((row, column), numbers[row].get(column))) is not None
                ]
                combined = statistics.fmean if is_mean else math.fsum
                if old and new and math.isclose(combined(old), figure, abs_tol=_ROUNDED if is_mean else 1e-6):
                    found |= {(total.number, column): round(combined(new), 9)} if new != old else {}
                    break
        start = total.number
    return found


def _numbers(line: SheetLine) -> dict[int, float]:
    matches = ((at, _NUMBER.fullmatch(cell)) for at, cell in enumerate(line.cells) if cell)
    return {at: float(match[1].replace(",", ".")) / (100 if match[2] else 1) for at, match in matches if match}


def _verdict(
    sheet: Sheet,
    line: SheetLine,
    numbers: dict[int, float],
    above: Sequence[_Sums],
    is_last: bool,
    can_be_row: Callable[[SheetLine], bool],
) -> _Verdict:
    if sheet.workbook and sheet.workbook.is_totals_row(sheet.name, line.number):
        return _Verdict.TOTAL
    label = plain_key(next((cell for at, cell in enumerate(line.cells) if cell and at not in numbers), ""))
    rows_above, is_called_so = above[-1].lines, label in _TOTALS | _AVERAGES
    has_the_word = label in _MAYBE_TOTALS or not _TOTALS.isdisjoint(label.split("_"))
    if not rows_above or not (is_called_so or has_the_word or is_last):
        return _Verdict.ROW
    matching = max(sums.matching(numbers, label in _AVERAGES) for sums in above)
    all_add_up = rows_above > 1 and 0 < matching == sum(map(bool, numbers.values()))
    is_summed = bool(numbers) and all(_sums_its_column(sheet, line, column) for column in numbers)
    if is_summed or (is_called_so and matching):
        return _Verdict.TOTAL
    if (is_called_so or has_the_word or all_add_up) and is_last and not can_be_row(line):
        return _Verdict.TOTAL if is_called_so or matching else _Verdict.ROW
    if is_called_so and is_last:
        raise FairdiceError(
            f"{sheet.place}, row {line.number}: is “{line.filled[0]}” a row to play, or a total? Its figures are not "
            "those of the rows above. Delete it if it is a total; otherwise move it up."
        )
    is_no_coincidence = all_add_up and (matching > 1 or rows_above > 2)
    if has_the_word and is_no_coincidence:
        return _Verdict.TOTAL
    return _Verdict.LIKE_A_TOTAL if is_called_so or is_no_coincidence or (has_the_word and matching) else _Verdict.ROW


def _sums_its_column(sheet: Sheet, line: SheetLine, column: int) -> bool:
    formula = sheet.workbook and sheet.workbook.formulas.get(Address(sheet.name, line.number, column))
    if not (formula and formula.text):
        return False
    reference = rf"\$?{column_name(formula.written_at.column)}\$?\d+"
    return bool(re.fullmatch(rf"(SUM\(|SUBTOTAL\(\d+,){reference}:{reference}\)", formula.text.replace(" ", "")))
