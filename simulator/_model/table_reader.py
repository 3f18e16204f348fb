"""Makes rows of a sheet: finds the worksheet, the header and each field's column, and checks every cell."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from simulator._errors import FairdiceError, suggest
from simulator._model.cells import BadCell, Text
from simulator._model.rows import MOST_ROWS, REQUIRED, Form, Row, Rows
from simulator._sheets import (
    NO_VALUE,
    NOTHING,
    Line,
    Sheet,
    column_name,
    key_of,
    read_sheets,
    unused_note,
    without_total,
)

_HEADER_WITHIN = 30  # Rows. What stands above it is a title.


@dataclass(frozen=True)
class _Header:
    sheet: Sheet
    at: int  # Among the sheet's lines.
    columns: dict[str, list[int]]  # By field.

    @property
    def line(self) -> Line:
        return self.sheet.lines[self.at]


@dataclass(frozen=True)
class Located:
    """Where a table is."""

    sheet: Sheet
    header: Line
    columns: dict[str, int]  # By field.
    lines: list[Line]  # One a row.


def _bare(title: str) -> str:
    return key_of(title).replace("_", "")


def _header(form: Form, sheet: Sheet) -> _Header | None:
    """The first line that names the most fields."""
    fields, best = {_bare(name): name for name in form.kinds}, None
    for at, line in enumerate(sheet.lines[:_HEADER_WITHIN]):
        columns: dict[str, list[int]] = {}
        for place, title in enumerate(line.cells):
            if title and (name := fields.get(_bare(title))):
                columns.setdefault(name, []).append(place)
        if len(columns) > (len(best.columns) if best else 0):
            best = _Header(sheet, at, columns)
    return best


def _lacking(form: Form, header: _Header | None) -> list[str]:
    required = [name for name, default in form.defaults.items() if default is REQUIRED] or list(form.kinds)[
        : not header
    ]
    return [name for name in required if not header or name not in header.columns]


def _chosen(form: Form, sheets: Sequence[Sheet], option: str, wanted: str | None) -> _Header:
    named = [sheet for sheet in sheets if wanted and _bare(sheet.name) == _bare(wanted)]
    if wanted and not named and len(sheets) > 1:
        raise FairdiceError(
            f"'{sheets[0].source}' has no sheet '{wanted}'. {suggest(wanted, (own.name for own in sheets))}"
        )
    candidates = named or [sheet for sheet in sheets if not sheet.is_hidden] or sheets
    headers = [_header(form, sheet) for sheet in candidates]
    fitting = [header for header in headers if header and not _lacking(form, header)]
    fitting = [header for header in fitting if _bare(header.sheet.name) == _bare(option)] or fitting
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        names = ", ".join(header.sheet.name for header in fitting)
        raise FairdiceError(
            f"'{sheets[0].source}' has such a table on several sheets ({names}). "
            f'Name one in the game, as in Table(..., sheet="{fitting[0].sheet.name}").'
        )
    nearest = max(filter(None, headers), key=lambda header: len(header.columns), default=None)
    lacking, sheet = _lacking(form, nearest), nearest.sheet if nearest else candidates[0]
    titles = [
        title for title in (nearest.line.cells if nearest else sheet.lines[0].cells if sheet.lines else []) if title
    ]
    found = f"Its header has {', '.join(titles[:12])}." if titles else "It is empty."
    raise FairdiceError(
        f"{sheet.place} has no column {' or '.join(repr(name) for name in lacking)}. {found} "
        f"Rename a column, or give the field a default in {form.cls.__name__}."
    )


def located(form: Form, sheets: Sequence[Sheet], option: str, sheet: str | None) -> Located:
    header = _chosen(form, sheets, option, sheet)
    own, titles = header.sheet, header.line.cells
    for name, places in header.columns.items():
        if len(places) > 1:
            letters = " and ".join(map(column_name, places))
            raise FairdiceError(
                f"{own.place}, row {header.line.number}: columns {letters} are both '{name}'. Rename one."
            )
    columns = {name: places[0] for name, places in header.columns.items()}
    lines = [
        line
        for line in without_total(own.lines[header.at + 1 :])
        if line.cells != titles and any(line.cell(place) for place in columns.values())
    ]
    if not 0 < len(lines) <= MOST_ROWS:
        raise FairdiceError(f"{own.place} has {len(lines):,} rows below its header. A table takes 1 to {MOST_ROWS:,}.")
    return Located(own, header.line, columns, lines)


def read_rows(form: Form, given: object, option: str, sheet: str | None) -> Rows:
    table = located(form, read_sheets(given, f"table {option}"), option, sheet)
    own, titles, columns, lines = table.sheet, table.header.cells, table.columns, table.lines
    rows = [_row(form, table, line) for line in lines]
    notes = unused_note(own.source, [title for at, title in enumerate(titles) if title and at not in columns.values()])
    lone = [line for line in lines if sum(map(bool, line.cells)) == 1]
    if lone and len(lone) < len(lines) / 2:
        first = next(filter(None, lone[0].cells))
        notes.append(f"Row {lone[0].number} of {own.source} has only “{first}”, and is played. Delete any headings.")
    if absent := [name for name in form.kinds if name not in columns]:
        notes.append(f"{own.source} has no column for {', '.join(absent)}, so every row has the default.")
    return Rows.of(form, rows, own.source, own.path, notes)


def _row(form: Form, table: Located, line: Line) -> Row:
    values, where = {}, f"{table.sheet.place}, row {line.number}"
    if any(line.cells[len(table.header.cells) :]):
        raise FairdiceError(f'{where} has more cells than the header. Put a list in quotes, as in "1, 5".')
    for name, place in table.columns.items():
        kind, text = form.kinds[name], line.cell(place)
        try:
            if text == NO_VALUE:
                raise BadCell("Mend the formula, or open the workbook and save it, which works it out.")
            if text and (isinstance(kind, Text) or text.casefold() not in NOTHING or _is_valid(kind.from_text, text)):
                values[name] = kind.from_text(text)
            elif form.defaults[name] is REQUIRED:
                values[name] = kind.blank()
        except BadCell as error:
            found = "a formula without a value" if text == NO_VALUE else f"'{text[:60]}'" if text else "nothing"
            raise FairdiceError(
                f"{where}, column {column_name(place)} ({table.header.cells[place]}): "
                f"expected {kind.expected}, and found {found}. {error}".strip()
            ) from None
    try:
        return form.row(values)
    except ValueError as error:
        raise FairdiceError(f"{where}: {error}") from None


def _is_valid(parse: Callable[[str], object], text: str) -> bool:
    """A word such as "none" may be a value of its own."""
    try:
        return bool(parse(text))
    except BadCell:
        return False
