"""Finds a log's header, and what each of its columns holds, by the titles that designers give them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

from simulator._errors import FairdiceError
from simulator._sheets.names import plain_key
from simulator._sheets.sheet import Sheet, SheetLine

_HEADER_WITHIN = 30


class Column(StrEnum):
    GAME = auto()
    DATE = auto()
    PLAYERS = auto()
    MINUTES = auto()
    START = auto()
    END = auto()
    TURNS = auto()
    ROUNDS = auto()
    WINNER = auto()
    PLACE = auto()
    FIRST = auto()
    SEAT = auto()
    NAME = auto()
    ROLE = auto()
    TEAM = auto()
    SCORE = auto()
    TOP_SCORE = auto()


_TITLES = {
    Column.GAME: "(game|match|play|playtest|test|session)( (no|nr|num|number|id))?|no|nr|id|#",
    Column.DATE: "date|day|evening",
    Column.PLAYERS: "((no|nr|num|number|n)( of)? )?players|player count|count of players",
    Column.MINUTES: (
        "((game|play|playing|total) )?(duration|length|time|playtime)( in)?( (min|mins|minutes|h|hrs|hours|s|sec|"
        "seconds|h mm|hh mm|m ss|mm ss))?|min|mins|minutes|hours|seconds"
    ),
    Column.START: "start|started|start time|begin",
    Column.END: "end|ended|end time",
    Column.TURNS: (
        "((no|nr|num|number|total)( of)? )?turns( (played|taken|total|in all))?|turn count|length( in)? turns"
    ),
    Column.ROUNDS: "((no|nr|num|number|total)( of)? )?rounds( played)?|round count|length( in)? rounds",
    Column.WINNER: (
        "winners?( (seat|name|role|team))?|winning (seat|player|role|team|side|character|faction)|won( by)?|who won|"
        "win|result|outcome"
    ),
    Column.PLACE: "place|rank|placing",
    Column.FIRST: "(first|start|starting) player|(who )?(went first|started first)|who started",
    Column.SEAT: "seat( (no|number))?|(turn|play|player) order|order",
    Column.NAME: "player|name|player name|tester",
    Column.ROLE: "roles?|characters?|factions?|heroes|hero|class|fighters?",
    Column.TEAM: "team|side",
    Column.SCORE: "(final )?(scores?|points|pts|vps?|victory points)",
    Column.TOP_SCORE: "(winning|winners?|top|best|high|highest) (score|points|vp)",
}
_BY_SEAT = re.compile(r"(?:(\D*?) ?(?:player|seat|p)? ?(\d\d?)|(?:player|seat|p) ?(\d\d?) (\D+))")
_MEASURED = (
    Column.MINUTES,
    Column.END,
    Column.TURNS,
    Column.ROUNDS,
    Column.WINNER,
    Column.PLACE,
    Column.SCORE,
    Column.TOP_SCORE,
)


@dataclass(frozen=True)
class Header:
    sheet: Sheet
    at: int  # Among the sheet's lines.
    places: dict[tuple[Column, int], list[int]]  # By what it holds and its seat, or 0.

    @property
    def line(self) -> SheetLine:
        return self.sheet.lines[self.at]

    @property
    def is_of_a_log(self) -> bool:
        return any(column in _MEASURED for column, _ in self.places)

    @property
    def unused(self) -> list[str]:
        used = {place for places in self.places.values() for place in places}
        return [title for place, title in enumerate(self.line.cells) if title and place not in used]

    def title(self, column: Column, seat: int = 0) -> str:
        return self.line.cell(self.places[column, seat][0])

    def cell(self, line: SheetLine, column: Column, seat: int = 0) -> str:
        return line.cell(self.places[column, seat][0]) if (column, seat) in self.places else ""

    def seats(self, column: Column) -> list[int]:
        return sorted(seat for each, seat in self.places if each is column and seat)


def _meaning(title: str, role: str) -> tuple[Column, int] | None:
    words = title if title == "#" else plain_key(title.replace("#", " no ")).replace("_", " ")
    titles = _TITLES | {
        Column.ROLE: f"{_TITLES[Column.ROLE]}|{re.escape(role.replace('_', ' '))}s?" if role else _TITLES[Column.ROLE]
    }
    if column := next((column for column, pattern in titles.items() if re.fullmatch(pattern, words)), None):
        return column, 0
    if not words.isdigit() and (numbered := _BY_SEAT.fullmatch(words)):
        what, seat = (numbered[1] or numbered[4] or "name").strip(), int(numbered[2] or numbered[3])
        for column in (Column.NAME, Column.ROLE, Column.SCORE):
            if seat and re.fullmatch(titles[column], what):
                return column, seat
    return None


def _header_of(sheet: Sheet, role: str) -> Header:
    """The first line with the most titles that we know."""
    headers = [Header(sheet, at, {}) for at in range(min(len(sheet.lines), _HEADER_WITHIN) or 1)]
    for header, line in zip(headers, sheet.lines, strict=False):
        for place, title in enumerate(line.cells):
            if title and (meaning := _meaning(title, role)):
                header.places.setdefault(meaning, []).append(place)
    return max(headers, key=lambda header: (header.is_of_a_log, len(header.places)))


def header_in(sheets: Sequence[Sheet], role: str) -> Header:
    """`role` is the game's own word for one."""
    headers = [_header_of(sheet, role) for sheet in [each for each in sheets if not each.is_hidden] or sheets]
    logs = [header for header in headers if header.is_of_a_log]
    if not logs:
        nearest = max(headers, key=lambda header: len(header.places))
        found = f"Its header has {', '.join(nearest.line.filled[:12])}." if nearest.sheet.lines else "It is empty."
        raise FairdiceError(
            f"{nearest.sheet.place} has no column that a simulation can be held against. {found} "
            "Call one minutes, turns, rounds, winner or score."
        )
    best, *others = sorted(logs, key=lambda header: -len(header.places))
    if others and len(others[0].places) == len(best.places):
        names = f"'{best.sheet.name}' and '{others[0].sheet.name}'"
        raise FairdiceError(
            f"'{best.sheet.source}' has a log on both {names}. Put all games on one sheet, or hide the other."
        )
    for (column, _), (first, *more) in best.places.items():
        if more and column not in (Column.GAME, Column.DATE):
            titles = f"“{best.line.cell(first)}” and “{best.line.cell(more[0])}”"
            raise FairdiceError(
                f"{best.sheet.place}, row {best.line.number}: {titles} both look like the "
                f"{column.replace('_', ' ')}. Rename one."
            )
    return best
