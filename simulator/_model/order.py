"""The order of play. Like the referee, it runs as plain Python and is compiled along with the game.

A kernel passes the seats round the table, for all its lanes together. In a game with an order of its own, a seat is
then passed over unless it is the one that is due.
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
    """By the seat that moves, in this round. Each such turn has dice of its own."""
    return game._own_order_.turns_had[game.me.index]


def copy_of(seats: Iterable[int]) -> list[int]:
    """To be assigned at once. Unlike list(...) it compiles to nothing, since a kernel copies as it assigns."""
    return list(seats)


def start_round(order: Any) -> None:
    order.now = copy_of(order.coming if order.coming else range(len(order.turns_had)))
    order.turns_had = [0] * len(order.turns_had)
    order.place = order.places_used = 0
    order.due = order.now[0]
    _take_pass(order)


def has_closed_round(order: Any) -> bool:
    """Moves on after a turn. A round ends with its last place, or with as many turns as it has places."""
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
