"""`Table`: an option that holds rows. Each number in them, and all dice, can be set as an option too."""

import codecs
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from simulator import _inputs
from simulator._errors import FairdiceError, authors_line, unknown
from simulator._model.cells import BadCell, CellKind, FreeText, OneWord, Optional, without_none
from simulator._model.options import Option
from simulator._model.origin import Origin
from simulator._model.rows import MOST_ROWS, Row, RowForm, Rows
from simulator._model.table_reader import TableSpec, read_rows
from simulator._sheets.reading import SHEET_ROLE


class Table(Option[Rows]):
    """Rows of a frozen dataclass or a NamedTuple: from a sheet beside the game's file, a DataFrame or a list."""

    _is_file = True

    def __init__(
        self,
        row: type,
        source: Any,
        doc: str = "",
        *,
        sheet: str | Sequence[str] | None = None,
        encoding: str | None = None,
    ) -> None:
        self.doc, self.choices, self.reading, self._readings, self._words = doc, (), False, [], {}
        self._form, self._name = RowForm(row), "table"
        self._sheets, self._encoding = _sheet_names(sheet), _known_encoding(encoding)
        self._file: _Named | None = None
        if isinstance(source, str | os.PathLike):
            code_file = Path(authors_line()[0])
            folder = code_file.parent if code_file.is_file() and "ipykernel" not in str(code_file) else Path.cwd()
            self._file = _Named(folder / Path(source).expanduser(), Path(source).name)
        else:
            self._given = self._parse(self._name, source)

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    @property
    def _wanted(self) -> TableSpec:
        return TableSpec(self._form, self._name, self._sheets, self._encoding)

    @property
    def default(self) -> Rows:  # type: ignore[override]
        """The declared rows. A file is read on first use, and again when it has changed."""
        return self._parse(self._name, self._file) if self._file else self._given

    def _check_default(self, name: str) -> None:
        pass

    def _is_default(self, value: object) -> bool:
        with suppress(FairdiceError):  # A saved result has its own rows, and needs no file.
            return value == self.default
        return False

    def _parse(self, name: str, value: Any) -> Rows:
        if isinstance(value, Rows) and value.form is self._form:
            return value
        if isinstance(value, str | os.PathLike):
            _inputs.note(value, SHEET_ROLE)
            with suppress(OSError):
                path = Path(value).expanduser()
                status = path.stat()
                return _read(self, _Named(path.resolve(), str(value)), status.st_mtime_ns, status.st_size)
        if isinstance(value, Mapping) and isinstance(value.get("rows"), list):  # From a saved result.
            rows = self._from_json(name, value["rows"], str(value.get("source")))
            rows.origin = _stored_origin(name, value["origin"], len(rows)) if "origin" in value else None
            return rows
        if isinstance(value, list | tuple):
            return self._from_objects(name, value)
        return read_rows(self._wanted, value)

    def _from_objects(self, name: str, rows: Sequence[object]) -> Rows:
        for row in rows:
            if not all(hasattr(row, field) for field in self._form.kinds):
                raise FairdiceError(f"Each row of {name} must be a {self._form.cls.__name__}, not {row!r}.")
        try:
            return self._from_json(name, [self._as_json(row) for row in rows], "the list of rows")
        except (TypeError, AttributeError):
            raise FairdiceError(f"A row of {name} has a value that is not of its field's type. Check each.") from None

    def _from_json(self, name: str, stored: Sequence[Any], source: str) -> Rows:
        if not 0 < len(stored) <= MOST_ROWS:
            raise FairdiceError(f"{name} has {len(stored):,} rows. A table takes 1 to {MOST_ROWS:,}.")
        rows = []
        for number, cells in enumerate(stored, 1):
            values = {}
            try:
                for field, kind in self._form.kinds.items():
                    if field in cells:
                        values[field] = kind.from_json(cells[field])
                rows.append(self._form.row(values))
            except BadCell as error:
                advice = str(error) or kind.advice(str(cells[field]))
                cause = f"{field} must be {kind.expected}, not {cells[field]!r}. {advice}"
                raise FairdiceError(f"Row {number} of {name}: {cause}".strip()) from None
            except (ValueError, TypeError) as error:
                raise FairdiceError(f"Row {number} of {name}: {error}") from None
        return Rows.of(self._form, rows, source)

    def _as_json(self, row: object) -> dict[str, object]:
        return {field: kind.to_json(getattr(row, field)) for field, kind in self._form.kinds.items()}

    def _stored(self, value: Rows) -> Any:
        origin = {"origin": value.origin.as_json()} if value.origin else {}
        return {"source": value.source, "rows": [self._as_json(row) for row in value], **origin}

    def _typed(self, value: Rows) -> Any:
        return value.path or self._stored(value)

    def _table(self, value: Rows) -> list[list[Any]]:
        def cell(kind: CellKind, content: object) -> object:
            if isinstance(content, range):
                return f"{content[0]} to {content[-1]}" if content else ""
            stored = kind.to_json(content)
            return ", ".join(map(str, stored)) if isinstance(stored, list) else "" if stored is None else stored

        kinds = self._form.kinds
        return [list(kinds), *([cell(kind, getattr(row, name)) for name, kind in kinds.items()] for row in value)]


def _sheet_names(sheet: object) -> tuple[str, ...]:
    names = [sheet] if isinstance(sheet, str) else [] if sheet is None else sheet
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        raise FairdiceError(
            f'sheet takes the name of a worksheet, or a list such as ["Ships", "Bases"], not {sheet!r}.'
        )
    if len(set(names)) < len(names):
        raise FairdiceError(f"sheet names a worksheet twice, in {sheet!r}. Name each once.")
    return tuple(filter(None, names))


def _known_encoding(encoding: str | None) -> str | None:
    try:
        "a".encode(encoding or "utf-8")
    except (LookupError, TypeError):
        raise FairdiceError(f'There is no encoding {encoding!r}. Name one such as "cp1252" or "cp1250".') from None
    return encoding and codecs.lookup(encoding).name


def _stored_origin(name: str, stored: Any, rows: int) -> Origin:
    with suppress(LookupError, TypeError, ValueError, AttributeError):
        if len((origin := Origin.from_json(stored)).rows) == rows:
            return origin
    raise FairdiceError(f"The formulas that are stored for {name} do not fit its rows. Remove its key 'origin'.")


@dataclass(frozen=True)
class _Named(os.PathLike[str]):
    """A resolved path that prints as the user typed it."""

    path: Path
    typed: str

    def __fspath__(self) -> str:
        return os.fspath(self.path)

    def __str__(self) -> str:
        return self.typed


@lru_cache(maxsize=32)
def _read(table: Table, file: _Named, changed_at: int, size: int) -> Rows:
    return read_rows(table._wanted, file)


class CellOption(Option[Any]):
    """One cell of a table, as in cards.wheat_field.cost. Its default is what the sheet says."""

    def __init__(self, table: str, row: Row, key: str, field: str, origin: Origin | None) -> None:
        super().__init__(getattr(row, field), f"{field.replace('_', ' ')} of {row._name_}", min=None)
        self.table, self.place, self.name = table, (row._index_, field), f"{table}.{key}.{field}"
        self._kind = row._form_.kinds[field]
        at = origin.address(self.place) if origin else None
        self.formula_at = at if origin and at in origin.formula_cells else None

    def _is_default(self, value: object) -> bool:
        """Replacing a formula by a number is always a change, since the cell no longer follows others."""
        return value == self.default and not self.formula_at

    def _parse(self, name: str, value: Any) -> Any:
        if isinstance(self._kind, Optional) and str(value).lower() == "none":
            return None
        try:
            return self._kind.from_json(value)
        except BadCell as error:
            advice = str(error) or self._kind.advice(str(value))
            raise FairdiceError(f"{name} must be {self._kind.expected}, not '{value}'. {advice}".strip()) from None

    def _stored(self, value: Any) -> Any:
        return self._kind.to_json(value)

    def _typed(self, value: Any) -> Any:
        return "none" if value is None else self._stored(value)  # TOML has no null.


def settable_columns(rows: Rows) -> list[str]:
    """Those of numbers, dice, switches and words, but for the rows' names."""
    return [
        column
        for column, kind in rows.form.kinds.items()
        if kind.is_settable or (isinstance(without_none(kind), OneWord | FreeText) and column != rows.form.name_field)
    ]


def cells_named(name: str, rows: Rows) -> list[CellOption]:
    """The cell named table.row.column; with * for the row, that cell of every row."""
    table, _, rest = name.partition(".")
    row, _, field = rest.rpartition(".")
    numbers = [column for column, kind in rows.form.kinds.items() if kind.is_settable]
    if not row:
        raise FairdiceError(
            "A cell is named by its table, row and column, "
            f"as in {table}.{next(iter(rows.keys))}.{next(iter(numbers), 'cost')}."
        )
    settable = settable_columns(rows)
    if field in rows.form.kinds and field not in settable:
        raise FairdiceError(
            f"{name} is a name or a list, so it cannot be set. Edit a copy of the sheet, and use --set {table}=FILE."
        )
    if field not in settable:
        raise unknown(f"column of {table}", field, settable)
    keys = list(rows.keys)
    places = range(len(rows)) if row == "*" else [rows.place_of(row)]
    return [CellOption(table, rows[place], keys[place], field, rows.origin) for place in places]
