"""The order of play. Like the referee, it runs as plain Python and is compiled along with the game."""

FIRST_SEAT = 0


def closes_round(seat: int, players: int) -> bool:
    return seat == players - 1


def following(seat: int, extra_turns: int, again: bool, players: int) -> tuple[int, int]:
    """Who moves next, and how many extra turns that seat has then had in a row."""
    if again:
        return seat, extra_turns + 1
    return FIRST_SEAT if closes_round(seat, players) else seat + 1, 0
