"""State as things on a table: cards face up or down, dice and tokens."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import groupby
from typing import Literal

from simulator._model.parsing import spell
from simulator._model.rows import Row

Kind = Literal["card", "back", "die", "token"]
_SPREAD_OUT, _MOST_PIECES = 8, 60


@dataclass(frozen=True)
class Piece:
    kind: Kind
    text: str
    count: int = 1


def is_named_as_dice(name: str) -> bool:
    return bool(re.search(r"(^|[_ ])(dice|die)($|[_ ])", name))


def laid_out(kind: Kind, faces: Sequence[str | None]) -> list[Piece]:
    """None lies face down. Of many cards, equal ones are stacked, and the top card's stack comes last."""
    if kind == "card" and len(faces) > _SPREAD_OUT and None not in faces:
        stacks = list(Counter(reversed(faces)).items())[::-1]
    else:
        runs = ((face, len(list(run))) for face, run in groupby(faces))
        stacks = [each for face, count in runs for each in ([(face, count)] if face is None else [(face, 1)] * count)]
    pieces = [Piece("back", "", count) if face is None else Piece(kind, face, count) for face, count in stacks]
    below = sum(piece.count for piece in pieces[:-_MOST_PIECES])
    return [*([Piece("token", f"{below:,} more")] if below else []), *pieces[-_MOST_PIECES:]]


def cells_of(thing: object) -> list[str]:
    """The cells of a table's row in words. Empty for anything else."""
    if not isinstance(thing, Row):
        return []
    form = thing._form_
    held = {name: getattr(thing, name) for name in form.kinds}
    cells = (
        (name, value.name.lower() if isinstance(value, Enum) else form.kinds[name].to_json(value))
        for name, value in held.items()
    )
    return [
        name.replace("_", " ") + ("" if cell is True else f" {spell(cell)}")
        for name, cell in cells
        if cell and name != form.name_field
    ]


def face_of(thing: object, text: str) -> list[str]:
    """A card's title, and then its lines. Other things than rows have those in brackets, or after a colon."""
    if isinstance(thing, Row):
        return [text, *cells_of(thing)]
    found = re.fullmatch(r"([^(:]+) \(([^()]*)\)|([^(:]+): ([^()]*)", text)
    return [found[1] or found[3], *(found[2] or found[4] or "").split(", ")] if found else [text]
