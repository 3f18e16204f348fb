"""What a seat sees change in a turn whose own story is secret."""

from collections import Counter
from collections.abc import Iterator, Sequence

from simulator._commands.replay.pieces import Piece
from simulator._commands.replay.visible_state import Spot, VisibleState
from simulator._present import words
from simulator._present.terms import spaced

_MOST_CHANGES, _MOST_CARDS, _SHORT = 4, 5, 12


def open_changes(before: VisibleState, after: VisibleState, mover: int | None) -> list[str]:
    """Cards that come to lie face up or leave the table, and the players' numbers. `mover` is a seat from 1."""
    return list(_changes(before, after, f"seat {mover}"))[:_MOST_CHANGES]


def _changes(before: VisibleState, after: VisibleState, mover: str) -> Iterator[str]:
    for spot in sorted(after.open.keys() & before.open.keys(), key=lambda spot: (spot not in after.pieces, spot)):
        old, new = before.open[spot], after.open[spot]
        if spot in after.pieces:
            earlier, now = (_face_up(state.pieces.get(spot, [])) for state in (before, after))
            if now - earlier:
                yield f"{_place(spot, mover)} gets {_listed(now - earlier)}"
            elif earlier - now and not spot.group:
                yield f"{_place(spot, mover)} loses {_listed(earlier - now)}"
        elif old != new and spot.group and max(len(old), len(new)) < _SHORT:
            yield f"{_place(spot, mover)}: {new}, was {old}"


def _face_up(pieces: Sequence[Piece]) -> Counter[str]:
    return sum((Counter({piece.text: piece.count}) for piece in pieces if piece.kind != "back"), Counter())


def _place(spot: Spot, mover: str) -> str:
    owner = "their" if spot.group == mover else f"{spaced(spot.group)}'s" if spot.group else "the"
    return f"{owner} {spaced(spot.name)}"


def _listed(cards: Counter[str]) -> str:
    return words.short_listing(
        [card if count == 1 else f"{card} ×{count}" for card, count in cards.items()], _MOST_CARDS
    )
