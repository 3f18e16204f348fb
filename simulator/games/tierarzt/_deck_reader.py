"""Makes a deck of a table's rows: finds the header and the columns, and checks each tile."""

import re
import unicodedata
from collections import Counter
from difflib import get_close_matches

from simulator import FairdiceError
from simulator._tables import Line, read_table
from simulator.games.tierarzt._deck import MEDICINES, Deck, Tile

MOST_TILES, MOST_DOSES = 2000, 50
# Header words in English, German, Polish and some neighbours, without accents.
_HEADERS = {
    "medicine": r"(medi[ckz]\w*|med|meds|lek|leki|lekarstw\w*|arznei\w*|(heil)?mittel"
    r"|drugs?|needs?|symbole?|farmac\w*|lijek|liek)",
    "animal": r"(animals?|animale|tier\w*|zwierz\w*|pa[tc][ij]ent\w*|dier|dieren|zvire|djur|dyr|species|name|nazwa)",
    "count": r"(count|anzahl|menge|stuck\w*|liczba|ilosc|sztuk\w*|szt|copies"
    r"|quantit\w*|qty|amount|nombre|aantal|pocet|cantidad|antal|n)",
    "ignored": r"(id|nr|no|lp|l p|index|unnamed|notes?|notiz\w*|comments?"
    r"|kommentar\w*|bemerkung\w*|anmerkung\w*|remarks?|uwagi|komentarz)",
}
_NOTHING = {"", "-", "–", "—", "n/a", "nan", "none", "null"}
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?\s?[x×]?")


def read_deck(given: object) -> Deck:
    table = read_table(given, "deck")
    try:
        tiles = _Reader(table.lines, table.has_header).tiles()
    except FairdiceError as error:
        raise FairdiceError(f"{table.source}{error}") from None
    return Deck(tuple(tiles), table.source, path=table.path)


def _key(name: str) -> str:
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


def _fault(line: Line, cause: str) -> FairdiceError:
    return FairdiceError(f", row {line.number}: {cause}")


class _Reader:
    def __init__(self, lines: list[Line], has_header: bool) -> None:
        self.header, self.lines = self._split(lines, has_header)
        if not self.lines:
            raise FairdiceError(" holds no tiles. Each row needs an animal and its medicines, in separate columns.")
        self.roles = self._roles()
        self._spellings: dict[tuple[str, str], str] = {}

    def _split(self, lines: list[Line], has_header: bool) -> tuple[list[str], list[Line]]:
        """The header, if there is one, and the rows below it. What stands above is a title."""
        wide = [at for at, line in enumerate(lines) if sum(map(bool, line.cells)) > 1]
        if not wide:
            return [], []

        def is_known_header(at: int) -> bool:
            roles = [_role(cell) for cell in lines[at].cells if cell]
            return ("animal" in roles and any(role and role != "animal" for role in roles)) or (
                roles.count("medicine") + roles.count("animal") > 0 and self._is_strange(lines[at], lines[at + 1 :])
            )

        top = 0 if has_header else next(filter(is_known_header, wide[:10]), None)
        if top is None:
            strange = [at for at in wide[:10] if self._is_strange(lines[at], lines[at + 1 :])]
            leading = [at for at, first in zip(strange, wide, strict=False) if at == first]
            if not leading or not self._must_be_header(lines[leading[-1]], lines[leading[-1] + 1 :]):
                animals = {_key(cell) for line in lines[wide[0] :] for cell in line.cells}
                return [], [
                    line
                    for at, line in enumerate(lines)
                    if at >= wide[0] or any(_key(c) in animals for c in line.cells if c)
                ]
            top = leading[-1]
        return lines[top].cells, [line for line in lines[top + 1 :] if line.cells != lines[top].cells]

    def _is_strange(self, line: Line, below: list[Line]) -> bool:
        """None of its words comes up again, as a medicine or an animal would."""
        later = {_key(cell) for other in below if other.cells != line.cells for cell in other.cells}
        return len(below) > 0 and not any(_key(cell) in later for cell in line.cells if cell)

    def _must_be_header(self, line: Line, below: list[Line]) -> bool:
        """For a first row in a language that we do not know."""
        cells = [cell for cell in line.cells if cell]
        words = [
            {_key(cell) for cell in [c for c in other.cells if c][1:] if not _NUMBER.fullmatch(cell)} for other in below
        ]
        if any(_NUMBER.fullmatch(cell) for cell in cells):
            return False
        if len(set().union(*words)) + len(cells) - 1 > MEDICINES or sum(cell[-1].isdigit() for cell in cells) > 1:
            return True
        if len(below) > 4:
            raise _fault(
                line, "is this a header or a tile? Call the first column 'animal', in a header row above all tiles."
            )
        return False

    def _roles(self) -> list[str]:
        width = max(len(line.cells) for line in self.lines)
        titles = [*self.header, *[""] * width][:width]
        columns = [[cell for line in self.lines if (cell := [*line.cells, *[""] * width][at])] for at in range(width)]
        roles = [_role(title) if column else "ignored" for title, column in zip(titles, columns, strict=True)]
        for at, column in enumerate(columns):
            if roles[at] is None and sum(bool(_NUMBER.fullmatch(cell)) for cell in column) > len(column) / 2:
                numbering = len(column) > 1 and column in (
                    [str(start + n) for n in range(len(column))] for start in (0, 1)
                )
                is_first = all(role == "ignored" for role in roles[:at])
                roles[at] = "ignored" if numbering and is_first else "count"
        if "animal" not in roles and None in roles:
            roles[roles.index(None)] = "animal"
        for role in ("animal", "count"):
            if roles.count(role) > 1 or role == "animal" not in roles:
                names = ", ".join(
                    f"'{title}'" if title else str(at + 1) for at, title in enumerate(titles) if roles[at] == role
                )
                raise FairdiceError(
                    f": cannot tell which column holds the {role}{f' (columns {names})' if names else ''}. "
                    "Use the header animal, medicine_1, medicine_2, ... and at most one count, with medicines by name."
                )
        return [role or "medicine" for role in roles]

    def _name(self, kind: str, cell: str) -> str:
        return self._spellings.setdefault((kind, _key(cell)), cell)

    def tiles(self) -> list[Tile]:
        tiles: list[Tile] = []
        first_seen: dict[str, Line] = {}
        for line in self.lines:
            cells = list(zip(self.roles, line.cells, strict=False))
            animal = next((cell for role, cell in cells if role == "animal"), "")
            parts = [part.strip() for role, cell in cells if role == "medicine" for part in re.split("[,;+]", cell)]
            medicines = tuple(self._name("medicine", part) for part in parts if _key(part) not in _NOTHING)
            if not animal:
                raise _fault(line, "the animal is missing. Name it on every row.")
            if not 1 <= len(medicines) <= MOST_DOSES:
                raise _fault(
                    line,
                    f"'{animal}' has {len(medicines) or 'no'} medicines. "
                    f"A tile needs 1 to {MOST_DOSES}; remove other rows.",
                )
            count = self._count(line, next((cell for role, cell in cells if role == "count"), ""))
            if len(tiles) + count > MOST_TILES:
                raise _fault(line, f"this brings the deck above the limit of {MOST_TILES:,} tiles. Check the count.")
            tiles += [(self._name("animal", animal), medicines)] * count
            first_seen |= {medicine: line for medicine in medicines if count and medicine not in first_seen}
        if not tiles:
            raise FairdiceError(" holds no tiles: every count is 0.")
        self._check_medicines(Counter(medicine for _, medicines in tiles for medicine in medicines), first_seen)
        return tiles

    def _count(self, line: Line, cell: str) -> int:
        match = re.fullmatch(r"(\d{1,9})([.,]00?)?\s?[x×]?", cell or "1")
        if not match:
            raise _fault(line, f"the count '{cell}' is not a whole number of tiles. Write 0, 1, 2 and so on.")
        return int(match[1])

    def _check_medicines(self, uses: Counter[str], first_seen: dict[str, Line]) -> None:
        if len(uses) > MEDICINES:
            ranked = [name for name, _ in uses.most_common()]
            usual, odd = ranked[:MEDICINES], ranked[-1]
            for name in reversed(ranked):  # Of two names that are alike, the rarer is the typo.
                if near := get_close_matches(name, ranked[: ranked.index(name)], n=1, cutoff=0.75):
                    raise _fault(
                        first_seen[name],
                        f"'{name}' is a sixth medicine, and a die has only five. Did you mean '{near[0]}'?",
                    )
            raise _fault(
                first_seen[odd],
                f"'{odd}' is a sixth medicine, and a die has only five. The others are {', '.join(usual)}.",
            )
