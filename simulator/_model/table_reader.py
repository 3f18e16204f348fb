"""Reads a table's rows from a sheet: finds the worksheet, the header and each field's column, and checks every cell."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

from simulator._errors import FairdiceError, suggest
from simulator._model.cells import SWITCH_WORDS, AmountOrWord, Number, Switch, without_none
from simulator._model.dice import Dice
from simulator._model.dice_notation import average_in
from simulator._model.origin import Origin
from simulator._model.rows import MOST_ROWS, REQUIRED, Row, RowForm, Rows
from simulator._sheets.addresses import Address, column_name
from simulator._sheets.formulas import Formulas
from simulator._sheets.names import Names, key_of, plain_key
from simulator._sheets.reading import read_sheets
from simulator._sheets.sheet import Sheet, SheetLine, rows_note, text_of, unused_note
from simulator._sheets.totals import sorted_out
from simulator._sheets.workbook import Value

_HEADER_WITHIN = 30  # The header is among this many first rows. What stands above it is a title.


@dataclass(frozen=True)
class TableSpec:
    """What a game declares about the table to read."""

    form: RowForm
    option: str
    sheets: Sequence[str] = ()
    encoding: str | None = None


@dataclass(frozen=True)
class _Header:
    sheet: Sheet
    at: int  # The header's index among the sheet's lines.
    columns: dict[str, list[int]]  # The columns whose title matches each field.

    @property
    def line(self) -> SheetLine:
        return self.sheet.lines[self.at]


@dataclass(frozen=True)
class TablePart:
    """The part of a table that is on one worksheet."""

    sheet: Sheet
    header: SheetLine
    columns: dict[str, int]  # By field.
    lines: list[SheetLine]  # One for each row of the table.
    totals: list[SheetLine]
    notes: list[str]

    def address(self, line: SheetLine, field: str) -> Address:
        return Address(self.sheet.name, line.number, self.columns[field])


def _bare(title: str) -> str:
    return plain_key(title).replace("_", "")


def _header(form: RowForm, sheet: Sheet) -> _Header | None:
    """The header: the first line that names the most fields."""
    fields, best = {_bare(name): name for name in form.kinds}, None
    for at, line in enumerate(sheet.lines[:_HEADER_WITHIN]):
        columns: dict[str, list[int]] = {}
        for place, title in enumerate(line.cells):
            if title and (name := fields.get(_bare(title))):
                columns.setdefault(name, []).append(place)
        if len(columns) > (len(best.columns) if best else 0):
            best = _Header(sheet, at, {name: _closest(places, line) for name, places in columns.items()})
    return best


def _closest(places: list[int], header: SheetLine) -> list[int]:
    """Prefers exact titles: a column Attack+ is used for `attack` only if none is called Attack."""
    return [at for at in places if key_of(header.cells[at]) == plain_key(header.cells[at])] or places


def _lacking(form: RowForm, header: _Header | None) -> list[str]:
    required = [name for name, default in form.defaults.items() if default is REQUIRED]
    if not header:
        return required or list(form.kinds)[:1]
    return [name for name in required if name not in header.columns]


def _named(sheets: Sequence[Sheet], name: str) -> Sheet:
    found = Names([sheet.name for sheet in sheets]).meant(name)
    alike = [sheet for sheet in sheets if key_of(sheet.name).replace("_", "") == key_of(name).replace("_", "")]
    if found is None and len(alike) != 1:
        raise FairdiceError(
            f"'{sheets[0].source}' has no sheet '{name}'. {suggest(name, (sheet.name for sheet in sheets))}"
        )
    return alike[0] if found is None else sheets[found]


def _chosen(wanted: TableSpec, candidates: Sequence[Sheet]) -> tuple[_Header, list[str]]:
    """Picks the worksheet that holds the table. Returns its header, and a note if others would fit too."""
    form = wanted.form
    headers = [_header(form, sheet) for sheet in candidates]
    fitting = [header for header in headers if header and not _lacking(form, header)]
    best = [header for header in fitting if _bare(header.sheet.name) == _bare(wanted.option)] or fitting
    others = ", ".join(header.sheet.name for header in fitting if header is not best[0])
    if len(best) == 1:
        return best[0], [f"Only {best[0].sheet.place} is played, and not {others}."] if others else []
    if fitting:
        names = [header.sheet.name for header in fitting]
        raise FairdiceError(
            f"'{candidates[0].source}' has such a table on several sheets ({', '.join(names)}). Name one in the game, "
            f'as in Table(..., sheet="{names[0]}"), or a list of those that make up the table.'
        )
    nearest = max(filter(None, headers), key=lambda header: len(header.columns), default=None)
    lacking, sheet = _lacking(form, nearest), nearest.sheet if nearest else candidates[0]
    titles = nearest.line.filled if nearest else sheet.lines[0].filled if sheet.lines else []
    found = f"Its header has {', '.join(titles[:12])}." if titles else "It is empty."
    raise FairdiceError(
        f"{sheet.place} has no column {' or '.join(repr(name) for name in lacking)}. {found} "
        f"Rename a column, or give the field a default in {form.cls.__name__}."
    )


def located(wanted: TableSpec, sheets: Sequence[Sheet]) -> list[TablePart]:
    """Finds the table's parts. A file with a single sheet is used whatever worksheets the game names."""
    groups = [[sheet for sheet in sheets if not sheet.is_hidden] or list(sheets)]
    if wanted.sheets and len(sheets) > 1:
        groups = [[_named(sheets, name)] for name in wanted.sheets]
    parts = [_below(wanted.form, *_chosen(wanted, candidates)) for candidates in groups]
    if not 0 < (count := sum(len(part.lines) for part in parts)) <= MOST_ROWS:
        place = parts[0].sheet.source if parts[1:] else parts[0].sheet.place
        raise FairdiceError(f"{place} has {count:,} rows below its header. A table takes 1 to {MOST_ROWS:,}.")
    return parts


def _below(form: RowForm, header: _Header, notes: list[str]) -> TablePart:
    sheet, titles = header.sheet, header.line.cells
    for name, places in header.columns.items():
        if len(places) > 1:
            letters = " and ".join(map(column_name, places))
            raise FairdiceError(
                f"{sheet.place}, row {header.line.number}: columns {letters} are both '{name}'. Rename one."
            )
    columns = {name: places[0] for name, places in header.columns.items()}

    def is_repeated_header(line: SheetLine) -> bool:
        return all(line.cell(place) == titles[place] for place in columns.values()) and (
            len(columns) > 1 or line.filled == header.line.filled
        )

    def can_be_row(line: SheetLine) -> bool:
        try:
            for name, place in columns.items():
                form.value(name, line.text(place))
        except ValueError:
            return False
        return True

    below = [line for line in sheet.lines[header.at + 1 :] if not is_repeated_header(line)]
    lines, totals, guesses = sorted_out(sheet, below, can_be_row)
    is_used = [any(line.cell(place) for place in columns.values()) for line in lines]
    empty = [line for line, used in zip(lines, is_used, strict=True) if not used and any(line.texts[: len(titles)])]
    above = [line for line in sheet.lines[: header.at] if len(line.filled) > 1]
    notes = [*notes, *rows_note(f"Not played from {sheet.place}, as above the header", above), *guesses]
    notes += rows_note(f"Not played from {sheet.place}, as empty in the game's columns", empty)
    return TablePart(sheet, header.line, columns, list(compress(lines, is_used)), totals, notes)


def read_rows(wanted: TableSpec, given: object) -> Rows:
    form, parts = wanted.form, located(wanted, read_sheets(given, f"table {wanted.option}", wanted.encoding))
    rows = [_row(form, part, line) for part in parts for line in part.lines]
    first = parts[0].sheet
    notes = [note for part in parts for note in _notes(form, part, part.sheet.place if parts[1:] else first.source)]
    for part in parts:
        _check_points(form, part)
    return Rows.of(form, rows, first.source, first.path, [*notes, *first.notes], _origin(form, parts))


def _notes(form: RowForm, part: TablePart, source: str) -> list[str]:
    unused = [title for at, title in enumerate(part.header.cells) if title and at not in part.columns.values()]
    notes = [*unused_note(source, unused), *part.notes]
    lone = [line for line in part.lines if len(line.filled) == 1]
    if len(lone) < len(part.lines):
        notes += rows_note(f"Played from {source}, though only one cell is filled", lone, "Delete any headings.")
    if absent := [name for name in form.kinds if name not in part.columns]:
        notes.append(f"{source} has no column for {', '.join(absent)}, so every row has the default.")
    wrong = [line for line in part.lines if _has_wrong_average(form, part, line)]
    notes += rows_note(f"Played from {source} by the dice, though the average beside them differs", wrong)
    disputed = part.sheet.workbook.disputed if part.sheet.workbook else {}
    cells = (part.address(line, name) for line in part.lines for name in part.columns) if disputed else ()
    if at := next((cell for cell in cells if cell in disputed), None):
        notes.append(
            f"{part.sheet.source}, {at} is played as it was saved, but its formula seems to give "
            f"{text_of(disputed[at])}. Have your spreadsheet work out all formulas, and save it."
        )
    return notes


def _has_wrong_average(form: RowForm, part: TablePart, line: SheetLine) -> bool:
    """As in 15 (2d8+4). It may be rounded either way."""
    for name in (name for name in part.columns if form.kinds[name].has_dice):
        text = line.text(part.columns[name])
        average, dice = average_in(text), form.value(name, text)
        if average is not None and isinstance(dice, Dice) and abs(average - dice.mean) >= 1:
            return True
    return False


def _row(form: RowForm, part: TablePart, line: SheetLine) -> Row:
    values, where = {}, f"{part.sheet.place}, row {line.number}"
    if not part.sheet.workbook and any(line.texts[len(part.header.texts) :]):
        raise FairdiceError(f'{where} has more cells than the header. Put a list in quotes, as in "1, 5".')
    for name, place in part.columns.items():
        try:
            values[name] = form.value(name, line.text(place))
        except ValueError as error:
            raise FairdiceError(f"{where}, column {column_name(place)} ({part.header.cells[place]}): {error}") from None
    try:
        return form.row(values)
    except ValueError as error:
        raise FairdiceError(f"{where}: {error}") from None


def fields_of(form: RowForm, kind: type) -> list[str]:
    """The fields with this cell type, including those that may also hold a word or nothing."""
    inner = {name: without_none(cell_type) for name, cell_type in form.kinds.items()}
    inner |= {name: cell_type.amount for name, cell_type in inner.items() if isinstance(cell_type, AmountOrWord)}
    return [name for name, cell_type in inner.items() if isinstance(cell_type, kind)]


def _check_points(form: RowForm, part: TablePart) -> None:
    """Refuses 1.500 in a column with decimal commas, where it may mean fifteen hundred."""
    for place in (part.columns[name] for name in fields_of(form, Number) if name in part.columns):
        if not part.sheet.workbook and any(re.fullmatch(r"-?\d+,\d+ ?%?", line.cell(place)) for line in part.lines):
            for line in (line for line in part.lines if re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", line.cell(place))):
                raise FairdiceError(
                    f"{part.sheet.place}, row {line.number}, column {column_name(place)}: {line.cell(place)} could "
                    "have thousands or decimals, since the column has decimal commas. Write it without the point."
                )


def switches_in(form: RowForm, parts: Sequence[TablePart]) -> dict[str, tuple[Value, Value]]:
    """For each yes/no field, the values that its column uses for no and for yes."""
    found = {}
    for name in fields_of(form, Switch):
        said: dict[bool, Value] = {}
        for part in (part for part in parts if name in part.columns):
            saved = part.sheet.workbook.values if part.sheet.workbook else {}
            for line in part.lines:
                text = line.cell(part.columns[name])
                if text and isinstance(value := form.value(name, text), bool) and not form.kinds[name].is_blank(text):
                    typed = saved.get(part.address(line, name), text)
                    said.setdefault(value, typed if isinstance(typed, str | float | bool) else text)
        if said:
            found[name] = _both_words(said, is_blank_no=form.value(name, "") is False)
    return found


def _both_words(said: dict[bool, Value], is_blank_no: bool) -> tuple[Value, Value]:
    meaning, word = next(iter(said.items()))
    other: Value = not word if isinstance(word, bool) else float(not meaning)
    if isinstance(word, str):
        opposites = SWITCH_WORDS if meaning else {no: yes for yes, no in SWITCH_WORDS.items()}
        text = opposites.get(word.casefold(), "") or ("" if is_blank_no else "no")
        other = text.upper() if word.isupper() else text.title() if word.istitle() else text
    return said.get(False, other), said.get(True, other)


def _origin(form: RowForm, parts: Sequence[TablePart]) -> Origin | None:
    book = parts[0].sheet.workbook
    if not (book and book.formulas):
        return None
    cells = (part.address(line, name) for part in parts for line in part.lines for name in part.columns)
    rows = [(part.sheet.name, line.number) for part in parts for line in part.lines]
    columns = {part.sheet.name: part.columns for part in parts}
    return Origin(book.digest, rows, columns, switches_in(form, parts), Formulas.behind(book, cells))
