"""The order of play. Like the referee, it runs as plain Python and is compiled along with the game.

A kernel visits the seats in rotation, for all its lanes together. In a game with a custom order, it skips each seat
that is not due to move.
"""

from collections.abc import Iterable
from typing import Any

FIRST_SEAT = 0
NOBODY = -1


def closes_round(seat: int, players: int) -> bool:
    return seat == players - 1


def following(seat: int, extra_turns: int, again: bool, players: int) -> tuple[int, int]:
    """Who moves next, and how many extra turns that seat has then had in a row."""
    if again:
        return seat, extra_turns + 1
    return FIRST_SEAT if closes_round(seat, players) else seat + 1, 0


def turns_had(game: Any) -> int:
    """How many turns the moving seat has had in this round. Each of them gets different dice."""
    return game._own_order_.turns_had[game.me.index]


def copy_of(seats: Iterable[int]) -> list[int]:
    """A copy to assign to the state. It compiles to nothing, since a kernel copies on assignment anyway."""
    return list(seats)


def start_round(order: Any) -> None:
    order.now = copy_of(order.coming if order.coming else range(len(order.turns_had)))
    order.turns_had = [0] * len(order.turns_had)
    order.place = order.places_used = 0
    order.due = order.now[0]
    _take_pass(order)


def has_closed_round(order: Any) -> bool:
    """Advances after a turn, and says if the round is over: at its last place, or after one turn per place."""
    order.places_used += 1
    if order.passed_to != NOBODY:
        if order.places_used >= len(order.now):
            return True
        _take_pass(order)
        return False
    if order.place + 1 == len(order.now):
        return True
    order.place += 1
    order.due = order.now[order.place]
    return False


def _take_pass(order: Any) -> None:
    if order.passed_to != NOBODY:
        order.due, order.passed_to = order.passed_to, NOBODY
        for place, seat in enumerate(order.now):
            if seat == order.due:
                order.place = place
