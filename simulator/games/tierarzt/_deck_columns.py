"""Finds a deck's header in a sheet, and what each column holds."""

import re
import unicodedata
from dataclasses import dataclass

from simulator import FairdiceError
from simulator._sheets.addresses import column_name
from simulator._sheets.lists import items_in
from simulator._sheets.sheet import NOTHING, Sheet, SheetLine
from simulator.games.tierarzt._deck import MEDICINES

MOST_DOSES = 50
# Header words in English, German, Polish and some neighbours, without accents.
_HEADERS = {
    "medicine": r"(medi[ckz]\w*|med|meds|lek|leki|lekarstw\w*|arznei\w*|(heil)?mittel"
    r"|drugs?|needs?|symbole?|farmac\w*|lijek|liek)",
    "animal": r"(animals?|animale|tier\w*|zwierz\w*|pa[tc][ij]ent\w*|dier|dieren|zvire|djur|dyr|species)",
    "name": r"(name|nazwa)",  # The animal, unless another column is.
    "count": r"(count|anzahl|menge|stuck\w*|liczba|ilosc|sztuk\w*|szt|copies"
    r"|quantit\w*|qty|amount|nombre|aantal|pocet|cantidad|antal|n|number|num|maara|kpl)",
    "ignored": r"(id|nr|no|lp|l p|index|unnamed|notes?|notiz\w*|comments?"
    r"|kommentar\w*|bemerkung\w*|anmerkung\w*|remarks?|uwagi|komentarz)",
}
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?\s?[x×]?")
MARKS = ("x", "✓", "✔")


def spelling(name: str) -> str:
    """Names that differ only in case are one name."""
    return unicodedata.normalize("NFKC", name).casefold()


def _role(cell: str) -> str | None:
    plain = unicodedata.normalize("NFKD", cell.casefold().replace("ł", "l")).encode("ascii", "ignore").decode()
    words = re.findall("[a-z]+", plain)
    if cell == "#":
        return "ignored"
    for candidate in (" ".join(words), *words[:2]):
        for role, pattern in _HEADERS.items():
            if re.fullmatch(pattern, candidate):
                return role
    return None


def is_known_title(cell: str) -> bool:
    return _role(cell) is not None


class BadDeck(FairdiceError):
    """Its message is to follow the name of the sheet."""


def fault(line: SheetLine, cause: str) -> BadDeck:
    return BadDeck(f", row {line.number}: {cause}")


def split(lines: list[SheetLine], has_header: bool) -> tuple[SheetLine | None, list[SheetLine]]:
    """The header, if there is one, and the rows below it. What stands above is a title."""
    wide = [at for at, line in enumerate(lines) if len(line.filled) > 1]
    if not wide:
        return None, []

    def is_known_header(at: int) -> bool:
        roles = ["animal" if role == "name" else role for role in map(_role, lines[at].filled)]
        if "animal" in roles and any(role and role != "animal" for role in roles):
            return True
        return ("medicine" in roles or "animal" in roles) and _is_strange(lines[at], lines[at + 1 :])

    top = 0 if has_header else next(filter(is_known_header, wide[:10]), None)
    if top is None:
        strange = [at for at in wide[:10] if _is_strange(lines[at], lines[at + 1 :])]
        leading = [at for at, first in zip(strange, wide, strict=False) if at == first]
        if not leading or not _must_be_header(lines[leading[-1]], lines[leading[-1] + 1 :]):
            words = {spelling(cell) for line in lines[wide[0] :] for cell in line.filled}
            above = [line for line in lines[: wide[0]] if any(spelling(cell) in words for cell in line.filled)]
            return None, above + lines[wide[0] :]
        top = leading[-1]
    return lines[top], [line for line in lines[top + 1 :] if line.cells != lines[top].cells]


def _is_strange(line: SheetLine, below: list[SheetLine]) -> bool:
    """Whether none of the line's words comes up again below, as a medicine or an animal would."""
    later = {spelling(cell) for other in below if other.cells != line.cells for cell in other.cells}
    return len(below) > 0 and not any(spelling(cell) in later for cell in line.cells if cell)


def _must_be_header(line: SheetLine, below: list[SheetLine]) -> bool:
    """Whether a first row in a language that we do not know can only be a header."""
    cells = line.filled
    words = {spelling(cell) for other in below for cell in other.filled[1:] if not _NUMBER.fullmatch(cell)}
    if any(_NUMBER.fullmatch(cell) for cell in cells):
        return False
    if len(words) + len(cells) - 1 > MEDICINES or sum(cell[-1].isdigit() for cell in cells) > 1:
        return True
    if len(below) > 4:
        raise fault(
            line, "is this a header or a tile? Call the first column 'animal', in a header row above all tiles."
        )
    return False


def chosen_sheet(sheets: list[Sheet]) -> Sheet:
    """The one visible table; of several, the one whose header names animals."""
    shown = [sheet for sheet in sheets if not sheet.is_hidden] or sheets
    tables = [sheet for sheet in shown if sum(len(line.filled) > 1 for line in sheet.lines) > 1]
    decks = [sheet for sheet in tables if any("animal" in map(_role, line.cells) for line in sheet.lines[:10])]
    if len(found := decks or tables) > 1:
        names = ", ".join(sheet.name for sheet in found)
        raise FairdiceError(
            f"'{sheets[0].source}' has tables on several sheets ({names}). Keep only one, or hide the others."
        )
    return (found or shown)[0]


@dataclass(frozen=True)
class Columns:
    titles: list[str]
    roles: list[str]  # "animal", "medicine", "count", "ignored", or "doses" of the medicine that the title names.
    guessed_count: int | None  # The column that is taken for the count although no title says so.

    def named(self, place: int) -> str:
        return f"column {column_name(place)}" + (f" ({self.titles[place]})" if self.titles[place] else "")


def columns_of(header: list[str], lines: list[SheetLine]) -> Columns:
    width = max(len(line.cells) for line in lines)
    titles = [*header, *[""] * width][: max(width, len(header))]
    cells = [[text for line in lines if (text := line.text(at)).casefold() not in NOTHING] for at in range(len(titles))]
    known = [_role(title) for title in titles]
    roles = [("ignored" if "animal" in known else "animal") if role == "name" else role for role in known]
    roles = [role if column else "ignored" for role, column in zip(roles, cells, strict=True)]
    numeric = [at for at, column in enumerate(cells) if roles[at] is None and _are_numbers(column)]
    if numeric and _is_numbering(cells[numeric[0]]) and set(roles[: numeric[0]]) <= {"ignored"}:
        roles[numeric.pop(0)] = "ignored"
    worded = [at for at, role in enumerate(roles) if role is None and at not in numeric]
    if "animal" not in roles and worded:
        roles[worded.pop(0)] = "animal"
    guessed_count = None
    if "medicine" not in roles and all(titles[at] for at in numeric) and (len(numeric) > 1 or not worded):
        found = dict.fromkeys(numeric, "doses")
    else:
        found = dict.fromkeys(_medicine_columns(cells, roles, worded), "medicine")
        if not any(known):  # Only then may a title that we do not know mean a count.
            found |= dict.fromkeys(numeric, "count")
            guessed_count = next(iter(numeric), None)
    columns = Columns(titles, [role or found.get(at, "ignored") for at, role in enumerate(roles)], guessed_count)
    _check(columns)
    return columns


def _are_numbers(cells: list[str]) -> bool:
    return sum(bool(_NUMBER.fullmatch(cell)) or cell.casefold() in MARKS for cell in cells) > len(cells) / 2


def _is_numbering(cells: list[str]) -> bool:
    return len(cells) > 1 and cells in ([str(start + n) for n in range(len(cells))] for start in (0, 1))


def _medicine_columns(cells: list[list[str]], roles: list[str | None], untitled: list[int]) -> list[int]:
    """Beside columns that are called medicines, another is one only if it mostly holds the same words."""

    def words(at: int) -> list[str]:
        return [spelling(item) for cell in cells[at] for item in items_in(cell, MOST_DOSES)]

    medicines = {word for at, role in enumerate(roles) if role == "medicine" for word in words(at)}
    return [at for at in untitled if not medicines or sum(word in medicines for word in words(at)) > len(words(at)) / 2]


def _check(columns: Columns) -> None:
    def named(role: str) -> str:
        return ", ".join(columns.named(at) for at, found in enumerate(columns.roles) if found == role)

    for role in ("animal", "count"):
        if columns.roles.count(role) > 1 or role == "animal" not in columns.roles:
            raise BadDeck(
                f": cannot tell which column holds the {role}{f' ({named(role)})' if named(role) else ''}. "
                "Use the header animal, medicine_1, medicine_2, ... and at most one count, with medicines by name."
            )
    if columns.roles.count("doses") > MEDICINES:
        raise BadDeck(
            f": a die has only five medicines, and these all hold amounts: {named('doses')}. "
            "Remove those that are no medicine, or call them 'notes'."
        )
