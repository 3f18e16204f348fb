"""Makes a deck of a sheet's rows, and checks each tile."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches

from simulator import FairdiceError
from simulator._sheets.lists import items_in
from simulator._sheets.reading import read_sheets
from simulator._sheets.sheet import NOTHING, Sheet, SheetLine, rows_note, unused_note
from simulator._sheets.totals import sorted_out
from simulator._sheets.workbook import is_error
from simulator.games.tierarzt._deck import MEDICINES, Deck, Tile
from simulator.games.tierarzt._deck_columns import (
    MARKS,
    MOST_DOSES,
    BadDeck,
    chosen_sheet,
    columns_of,
    fault,
    is_known_title,
    spelling,
    split,
)

MOST_TILES = 2000


def read_deck(given: object) -> Deck:
    sheet = chosen_sheet(read_sheets(given, "deck"))
    try:
        reader = _Reader(sheet)
        return Deck(tuple(reader.tiles()), sheet.source, path=sheet.path, notes=tuple(reader.notes(sheet.source)))
    except BadDeck as error:
        raise FairdiceError(f"{sheet.place}{error}") from None


def _has_two_words(line: SheetLine) -> bool:
    """Whether the line could be a tile, which has at least an animal and a medicine."""
    return sum(not cell[0].isdigit() or not cell[-1].isdigit() for cell in line.filled) > 1


class _Reader:
    def __init__(self, sheet: Sheet) -> None:
        header, lines = split(sheet.lines, sheet.has_header)
        self.lines, _, self._guesses = sorted_out(sheet, lines, _has_two_words)
        if not self.lines:
            raise BadDeck(" holds no tiles. Each row needs an animal and its medicines, in separate columns.")
        self.columns = columns_of(header.cells if header else [], self.lines)
        first = (header or lines[0]).number
        above = [line for line in sheet.lines if line.number < first and len(line.filled) > 1]
        self._guesses += rows_note(f"Not played from {sheet.place}, as above the header", above)
        if header and not sheet.has_header and not any(map(is_known_title, header.filled)):
            self._guesses += rows_note(f"Not played from {sheet.place}, as the header", [header])
        self._guesses += sheet.notes
        self._spellings: dict[tuple[str, str], str] = {}

    def notes(self, source: str) -> list[str]:
        titles, roles, count = self.columns.titles, self.columns.roles, self.columns.guessed_count
        filled = [any(line.cell(at) for line in self.lines) for at in range(len(titles))]
        unused = [
            title or self.columns.named(at) for at, title in enumerate(titles) if roles[at] == "ignored" and filled[at]
        ]
        notes = unused_note(source, unused)
        if doses := [title for title, role in zip(titles, roles, strict=True) if role == "doses"]:
            notes.append(f"In {source}, these columns are read as medicines: {', '.join(doses)}.")
        if count is not None:
            notes.append(f"In {source}, {self.columns.named(count)} is read as the number of such tiles.")
        return notes + self._guesses

    def _name(self, kind: str, cell: str) -> str:
        return self._spellings.setdefault((kind, spelling(cell)), cell)

    def _cell(self, line: SheetLine, role: str) -> str:
        return line.cell(self.columns.roles.index(role)) if role in self.columns.roles else ""

    def _medicines(self, line: SheetLine) -> Iterator[tuple[str, int]]:
        """Yields each dose's medicine, with the column that it came from."""
        for at, (role, cell) in enumerate(zip(self.columns.roles, line.texts, strict=False)):
            if is_error(cell) and role != "ignored":
                raise fault(
                    line, f"the formula in {self.columns.named(at)} has no value. Mend it, and save the file again."
                )
            names = items_in(cell, MOST_DOSES + 1) if role == "medicine" else []
            if role == "doses" and cell.casefold() not in NOTHING:
                title = self.columns.titles[at]
                names = [title] * min(self._count(line, cell, f"amount of {title}"), MOST_DOSES + 1)
            yield from ((self._name("medicine", name), at) for name in names)

    def tiles(self) -> list[Tile]:
        tiles: list[Tile] = []
        first_seen: dict[str, tuple[SheetLine, int]] = {}
        for line in self.lines:
            animal, medicines = self._cell(line, "animal"), list(self._medicines(line))
            if not animal:
                raise fault(line, "the animal is missing. Name it on every row.")
            if not 1 <= len(medicines) <= MOST_DOSES:
                many = "too many" if medicines else "no"
                raise fault(
                    line, f"'{animal}' has {many} medicines. A tile needs 1 to {MOST_DOSES}; remove other rows."
                )
            count = self._count(line, self._cell(line, "count") or "1", "count")
            if len(tiles) + count > MOST_TILES:
                raise fault(line, f"this brings the deck above the limit of {MOST_TILES:,} tiles. Check the count.")
            tiles += [(self._name("animal", animal), tuple(name for name, _ in medicines))] * count
            first_seen = {name: (line, at) for name, at in medicines if count} | first_seen
        if not tiles:
            raise BadDeck(" holds no tiles: every count is 0.")
        self._check_medicines(Counter(medicine for _, medicines in tiles for medicine in medicines), first_seen)
        return tiles

    def _count(self, line: SheetLine, cell: str, what: str) -> int:
        match = re.fullmatch(r"(\d{1,9})([.,]00?)?\s?[x×]?", "1" if cell.casefold() in MARKS else cell)
        if not match:
            raise fault(line, f"the {what} '{cell}' is not a whole number. Write 0, 1, 2 and so on.")
        return int(match[1])

    def _check_medicines(self, uses: Counter[str], first_seen: dict[str, tuple[SheetLine, int]]) -> None:
        if len(uses) <= MEDICINES:
            return
        ranked = [name for name, _ in uses.most_common()]
        # Of two names that are alike, the rarer is the typo.
        alike = ((name, get_close_matches(name, ranked[: ranked.index(name)], 1, 0.75)) for name in reversed(ranked))
        odd, near = next((pair for pair in alike if pair[1]), (ranked[-1], []))
        line, place = first_seen[odd]
        hint = f"Did you mean '{near[0]}'?" if near else f"The others are {', '.join(ranked[:MEDICINES])}."
        raise fault(
            line,
            f"'{odd}' is a sixth medicine, and a die has only five. {hint} "
            f"If {self.columns.named(place)} holds no medicines, call it 'notes'.",
        )
