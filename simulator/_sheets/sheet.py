"""A worksheet, a text file or a DataFrame, as lines of text."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from simulator._sheets.workbook import Workbook

NOTHING = {"", "-", "–", "—", "n/a", "nan", "none", "null"}
_MOST_NAMED = 8
_JOINERS = "\u200c\u200d"  # They shape emoji and the letters of some scripts, and mean nothing beside Latin ones.
_STRAY_JOINER = re.compile(f"(?<![^\0-\u024f])[{_JOINERS}]|[{_JOINERS}](?![^\0-\u024f])")


def text_of(value: object) -> str:
    """A cell's value as text, without invisible characters and stray spaces, but with its line breaks."""
    if isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) == 1:
        return ", ".join(map(text_of, value))  # type: ignore[call-overload]
    text = str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
    if not text.isprintable() or not text.isascii():
        shown = (
            letter
            for letter in text
            if letter.isspace() or letter in _JOINERS or unicodedata.category(letter) not in ("Cf", "Cc")
        )
        text = unicodedata.normalize("NFC", _STRAY_JOINER.sub("", "".join(shown)))
    text = "\n".join(filter(None, (" ".join(line.split()) for line in text.splitlines())))
    return text[1:] if text.startswith(("'=", "'+", "'-", "'@")) else text


@dataclass(frozen=True)
class SheetLine:
    number: int  # From 1, as an editor or a spreadsheet counts.
    texts: list[str]  # The cells, with their line breaks.

    @cached_property
    def cells(self) -> list[str]:
        return [text.replace("\n", " ") for text in self.texts]

    def cell(self, place: int) -> str:
        return self.text(place).replace("\n", " ")

    def text(self, place: int) -> str:
        return self.texts[place] if place < len(self.texts) else ""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


def lines_of(rows: Iterable[tuple[int, Iterable[object]]]) -> list[SheetLine]:
    """The lines for some numbered rows, without the empty ones."""
    lines = (SheetLine(number, list(map(text_of, row))) for number, row in rows)
    return [line for line in lines if any(line.texts)]


@dataclass(frozen=True)
class Sheet:
    source: str
    lines: list[SheetLine]
    has_header: bool = False  # The first line is known to be the header.
    path: str = ""
    name: str = ""  # The worksheet's name, in a workbook.
    is_hidden: bool = False
    workbook: Workbook | None = None
    notes: list[str] = field(default_factory=list)  # Notes on how it was read.

    @property
    def place(self) -> str:
        return f"{self.source}, sheet '{self.name}'" if self.name else self.source


def some_of(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if names[_MOST_NAMED:] else ""
    return ", ".join(names[:_MOST_NAMED]) + more


def unused_note(source: str, titles: Sequence[str]) -> list[str]:
    names = some_of([f"“{title}”" for title in titles])
    return [f"Not used from {source}: the column{'s' if titles[1:] else ''} {names}."] if titles else []


def rows_note(opening: str, lines: Sequence[SheetLine], closing: str = "") -> list[str]:
    """Names some rows by their numbers and first cells."""
    rows = some_of([f"{line.number} (“{line.filled[0][:40]}”)" for line in lines])
    return [f"{opening}: row{'s' if lines[1:] else ''} {rows}. {closing}".strip()] if lines else []
