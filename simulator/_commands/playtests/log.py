"""Reads a playtest log: a row for each game, or a row for each player."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

from simulator._commands.playtests.columns import Column, Header, header_in
from simulator._commands.playtests.durations import Durations, minute_of_the_day
from simulator._errors import FairdiceError, suggest
from simulator._model.cells import SWITCH_WORDS, BadCell, Number
from simulator._model.design import Design
from simulator._sheets.names import names_of, plain_key
from simulator._sheets.reading import read_sheets
from simulator._sheets.sheet import NOTHING, SheetLine, rows_note, unused_note
from simulator._sheets.totals import is_a_summary

T = TypeVar("T")
MOST_GAMES, _MOST_NAMED, _MOST_MINUTES = 5000, 5, 24 * 60
_YES = {*SWITCH_WORDS, "won", "win", "w", "winner", "victory", "team", "players", "we"}
_NO = {*filter(None, SWITCH_WORDS.values()), "lost", "loss", "lose", "l", "defeat", "game"}
_TIES, _NOBODY = {"tie", "tied", "draw", "shared"}, {"nobody", "no_one", "none", "no_winner"}
_ABANDONED = {"abandoned", "unfinished", "aborted", "dnf", "not_finished", "stopped"}
_LIST = re.compile(r"\s*(?:[,;/&+|\n]| and | vs\.? )\s*")
_NUMBERS = re.compile(r"\s*(?:[,;/|:]|(?<=\d)\s*[-–]\s*(?=\d)|\s)\s*")


@dataclass(frozen=True)
class LoggedGame:
    """What is not known is None or empty. Its lists are in one order, which may not be that of play."""

    row: int
    players: int
    minutes: float | None = None
    turns: int | None = None
    rounds: int | None = None
    scores: tuple[int, ...] = ()
    top_score: int | None = None
    roles: tuple[int, ...] = ()
    is_in_order: bool = False
    first: int | None = None  # The player who began.
    winner_count: int | None = None  # For a tie, at least 2.
    winners: frozenset[int] | None = None
    winning_role: int | None = None
    winning_team: int | None = None


@dataclass(frozen=True)
class Log:
    source: str
    games: list[LoggedGame]
    notes: list[str]


class _BadRow(Exception):
    pass


def read_log(given: object, design: Design) -> Log:
    """`design` has the number of players for a log that does not say."""
    header = header_in(read_sheets(given, "playtest log"), design.game._features_.role)
    sheet, body = header.sheet, header.sheet.lines[header.at + 1 :]
    totals = [line for line in body if is_a_summary(line.filled[0]) or line.cells == header.line.cells]
    reader = _Reader(header, design, [line for line in body if line not in totals] if totals else body)
    games, faults, left_out = [], [], []
    for lines in reader.groups():
        try:
            game = reader.game(lines)
        except _BadRow as fault:
            faults.append(str(fault))
        else:
            games += [game] if game else []
            left_out += [] if game else lines[:1]
    if faults:
        more = f" And {len(faults) - _MOST_NAMED:,} more games have faults." if faults[_MOST_NAMED:] else ""
        raise FairdiceError(f"{sheet.place}, {' Also '.join(faults[:_MOST_NAMED])}{more}")
    if not 0 < len(games) <= MOST_GAMES:
        raise FairdiceError(
            f"{sheet.place} has {len(games):,} finished games below its header. A log takes 1 to {MOST_GAMES:,}."
        )
    notes = [
        *sheet.notes,
        *unused_note(sheet.place, header.unused),
        *rows_note("Left out as totals or titles", totals),
        *rows_note("Left out as unfinished or empty", left_out),
    ]
    return Log(sheet.source, games, notes)


def _whole(text: str) -> int:
    return int(Number(is_whole=True).from_text(text))


def _items(text: str) -> list[str]:
    return [item for item in _LIST.split(text) if item]


class _Reader:
    def __init__(self, header: Header, design: Design, lines: list[SheetLine]) -> None:
        self._header, self._design, self._lines, has = header, design, lines, header.places
        title = header.title(Column.MINUTES) if (Column.MINUTES, 0) in has else ""
        self._durations = Durations(title, [header.cell(line, Column.MINUTES) for line in lines])
        self._roles, self._teams = names_of(tuple(design.role_names)), names_of(tuple(map(str, design.game._teams_)))
        ids = [(header.cell(line, Column.DATE), header.cell(line, Column.GAME)) for line in lines]
        repeats = (Column.GAME, 0) in has and any(not b[1] or a == b for a, b in pairwise(ids))
        of_one = any((column, 0) in has for column in (Column.NAME, Column.ROLE, Column.SCORE, Column.PLACE))
        self._by_player = design.game._seats._most > 1 and ((Column.SEAT, 0) in has or (repeats and of_one))

    def groups(self) -> Iterator[list[SheetLine]]:
        """Each game's rows."""
        header, groups, key = self._header, dict[object, list[SheetLine]](), ("", "")
        for line in self._lines:
            date, game, seat = (header.cell(line, column) for column in (Column.DATE, Column.GAME, Column.SEAT))
            if not self._by_player:
                key = (str(line.number), "")
            elif (Column.GAME, 0) in header.places:
                key = (date or key[0], game or key[1])
            elif key not in groups or seat in (header.cell(each, Column.SEAT) for each in groups[key]):
                key = (str(line.number), "")
            groups.setdefault(key, []).append(line)
        yield from groups.values()

    def _read(self, line: SheetLine, column: Column, read: Callable[[str], T], seat: int = 0) -> T | None:
        text = re.sub(r"^(\d+)[.,]0$", r"\1", self._header.cell(line, column, seat))  # As pandas writes a seat.
        if (
            text.lower() in NOTHING - {"none"}
            or text == "?"
            or (text.lower() == "none" and column is not Column.WINNER)
        ):
            return None
        try:
            return read(text)
        except BadCell as error:
            raise self._bad(line, column, str(error) or "Write a whole number.", seat) from None

    def _bad(self, line: SheetLine, column: Column, fix: str, seat: int = 0) -> _BadRow:
        title, text = self._header.title(column, seat), self._header.cell(line, column, seat)
        return _BadRow(f"row {line.number}: “{title}” is {text[:60]!r}. {fix}")

    def _shared(self, lines: Sequence[SheetLine], column: Column, read: Callable[[str], T]) -> T | None:
        """What is of the whole game stands in one of its rows, or alike in several."""
        found = [(line, value) for line in lines if (value := self._read(line, column, read)) is not None]
        for line, value in found:
            if value != found[0][1]:
                raise self._bad(
                    line, column, f"Row {found[0][0].number} of the same game says otherwise. Give the whole game's."
                )
        return found[0][1] if found else None

    def _each(
        self,
        lines: Sequence[SheetLine],
        column: Column,
        read: Callable[[str], T],
        split: Callable[[str], list[str]] = _items,
    ) -> list[T | None]:
        """One for each player: from their rows, from numbered columns, or from a list in one cell."""
        if self._by_player:
            found = [self._read(line, column, read) for line in lines]
        elif seats := self._header.seats(column):
            found = [self._read(lines[0], column, read, seat) for seat in seats]
        else:
            found = self._read(lines[0], column, lambda text: [read(item) for item in split(text)]) or []
        while found and found[-1] is None:
            found.pop()
        return found

    def _count(self, text: str) -> int:
        if (count := _whole(text)) < 1:
            raise BadCell("It must be at least 1.")
        return count

    def _minutes(self, lines: Sequence[SheetLine]) -> float | None:
        def minutes(text: str) -> float:
            if not 0 < (found := self._durations.minutes(text)) <= _MOST_MINUTES:
                raise BadCell(f"A game takes over 0 and up to {_MOST_MINUTES:,} minutes.")
            return found

        if (given := self._shared(lines, Column.MINUTES, minutes)) is not None or (
            Column.END,
            0,
        ) not in self._header.places:
            return given
        start, end = (self._shared(lines, column, minute_of_the_day) for column in (Column.START, Column.END))
        return None if start is None or end is None else (end - start) % _MOST_MINUTES or None

    def _role(self, text: str) -> int:
        if (place := self._roles.meant(text)) is None:
            raise BadCell(f"The game has no such role. {suggest(text, self._roles.names)}")
        return place

    def game(self, lines: list[SheetLine]) -> LoggedGame | None:
        header, game = self._header, self._design.game
        if any(plain_key(header.cell(line, Column.WINNER)) in _ABANDONED for line in lines):
            return None
        seats = (
            self._each(lines, Column.SEAT, lambda text: self._count(re.sub(r"^\D+|(st|nd|rd|th|\.)$", "", text)))
            if self._by_player
            else []
        )
        if seats and sorted(seat or 0 for seat in seats) != list(range(1, len(lines) + 1)):
            raise self._bad(
                lines[-1],
                Column.SEAT,
                f"The seats of one game run from 1 up, each once. This one starts in row {lines[0].number}.",
            )
        lines = (
            [line for _, line in sorted(zip(seats, lines, strict=True), key=lambda pair: pair[0] or 0)]
            if seats
            else lines
        )
        listed = self._shared(
            lines,
            Column.PLAYERS,
            lambda text: _items(text) if not re.match(r"\d", text) else _whole(text.rstrip("pP ")),
        )
        names = listed if isinstance(listed, list) else self._each(lines, Column.NAME, str)
        roles = self._each(lines, Column.ROLE, self._role) if self._design.role_names else []
        scores = (
            self._each(
                lines,
                Column.SCORE,
                _whole,
                lambda text: [text] if re.fullmatch(r"\d{1,3}(,\d{3})+", text) else _NUMBERS.split(text),
            )
            if game._has_score
            else []
        )
        counts = [listed] if isinstance(listed, int) else []
        counts += [len(lines)] if self._by_player else [len(each) for each in (names, roles, scores) if len(each) > 1]
        players = counts[0] if counts else self._design.players
        if len(set(counts)) > 1 and (self._by_player or max(counts) > players):
            raise _BadRow(
                f"row {lines[0].number}: this game has {players} players, but also {max(set(counts) - {players})} "
                "rows, names, roles or scores. Make them agree."
            )
        if not game._seats._fewest <= players <= game._seats._most:
            raise _BadRow(
                f"row {lines[0].number}: this game has {players} players, and {game.title} is for "
                f"{game._seats._fewest} to {game._seats._most}."
            )
        top = self._shared(lines, Column.TOP_SCORE, _whole) if game._has_score else None
        if len(scores) == 1 < players and not self._by_player and not header.seats(Column.SCORE):
            if not game.cooperative:
                raise self._bad(
                    lines[0], Column.SCORE, "Whose is that? List all the scores, or call the column “winning score”."
                )
            top = scores[0]
        is_in_order = bool(seats) or any(header.seats(column) for column in (Column.NAME, Column.ROLE, Column.SCORE))
        keys = [plain_key(name or "") for name in names]
        first = (
            self._shared(lines, Column.FIRST, lambda text: self._player(text, keys, roles, players))
            if not self._by_player
            else None
        )
        logged = LoggedGame(
            lines[0].number, players, self._minutes(lines), self._shared(lines, Column.TURNS, self._count),
            self._shared(lines, Column.ROUNDS, self._count), _if_whole(scores, players), top, _if_whole(roles, players),
            is_in_order and first in (None, 0), 0 if first is None and is_in_order else first,
        )  # fmt: skip
        logged = self._with_winners(logged, lines, keys, roles)
        return (
            None
            if logged
            == LoggedGame(logged.row, players, roles=logged.roles, is_in_order=logged.is_in_order, first=logged.first)
            else logged
        )

    def _player(self, text: str, names: Sequence[str], roles: Sequence[int | None], players: int) -> int | None:
        """By their name, role or seat. None for a name, in a log that lists none."""
        role = self._roles.meant(text)
        if plain_key(text) in names:
            return names.index(plain_key(text))
        if role is not None and role in roles:
            return roles.index(role)
        if seat := re.fullmatch(r"(?:(?:player|seat|p)_?)?(\d+)(?:st|nd|rd|th)?(?:_player)?", plain_key(text)):
            if not 1 <= int(seat[1]) <= players:
                raise BadCell(f"This game has the seats 1 to {players}.")
            return int(seat[1]) - 1
        if any(names) or (roles and role is not None):
            raise BadCell("That is none of this game's players.")
        return None

    def _with_winners(
        self, game: LoggedGame, lines: Sequence[SheetLine], names: Sequence[str], roles: Sequence[int | None]
    ) -> LoggedGame:
        texts = [plain_key(text or "") for line in lines for text in [self._read(line, Column.WINNER, str)]]
        is_alone = game.players == 1 or self._design.game.cooperative
        if not any(texts):
            places = (
                self._each(lines, Column.PLACE, lambda text: self._count(re.sub(r"(st|nd|rd|th|\.)$", "", text)))
                if self._by_player
                else []
            )
            return (
                _won_by(game, {at for at, place in enumerate(places) if place == 1})
                if 1 in places and not is_alone
                else game
            )
        if is_alone:
            if bad := [
                line for line, text in zip(lines, texts, strict=True) if text and text not in _YES | _NO | _NOBODY
            ]:
                raise self._bad(bad[0], Column.WINNER, "Write won or lost.")
            return _won_by(game, range(game.players if _YES & set(texts) else 0))
        is_by_row = (
            self._by_player
            and set(texts) <= {"", *_YES, *_NO, *_TIES}
            and (len(set(texts)) > 1 or texts[0] != "1")
            and (texts.count("1") != 1 or "0" in texts or self._has_only_marks)
        )
        if is_by_row:
            game = _won_by(game, {at for at, text in enumerate(texts) if text in _YES | _TIES})
            teams = {self._teams.meant(self._header.cell(lines[at], Column.TEAM)) for at in game.winners or ()}
            return replace(game, winning_team=teams.pop() if len(teams) == 1 else None)
        return self._shared(lines, Column.WINNER, lambda text: self._won_as_told(game, text, names, roles)) or game

    @cached_property
    def _has_only_marks(self) -> bool:
        """Then a 1 marks the winner's row, and is no seat."""
        return not any(self._header.cell(line, Column.WINNER) in map(str, range(2, 13)) for line in self._lines)

    def _won_as_told(
        self, game: LoggedGame, text: str, names: Sequence[str], roles: Sequence[int | None]
    ) -> LoggedGame:
        if plain_key(text) in _TIES | _NOBODY:
            return replace(game, winner_count=2 if plain_key(text) in _TIES else 0)
        if (team := self._teams.meant(text)) is not None:
            return replace(game, winning_team=team)
        told = [text] if plain_key(text) in names or self._roles.meant(text) is not None else _items(text)
        winners = {self._player(each, names, roles, game.players) for each in told}
        if None in winners:
            return replace(game, winner_count=len(told), winning_role=self._roles.meant(text))
        is_by_seat = not any(plain_key(each) in names or self._roles.meant(each) is not None for each in told)
        first = 0 if is_by_seat and game.first is None else game.first
        return _won_by(
            replace(game, first=first, is_in_order=game.is_in_order or (is_by_seat and first == 0)),
            {each for each in winners if each is not None},
        )


def _won_by(game: LoggedGame, winners: Iterable[int]) -> LoggedGame:
    return replace(game, winners=(found := frozenset(winners)), winner_count=len(found))


def _if_whole(values: Sequence[int | None], players: int) -> tuple[int, ...]:
    known = tuple(value for value in values if value is not None)
    return known if len(known) == len(values) == players else ()
