"""Dice as a rulebook writes them, such as 2d6+3."""

from typing import Protocol


class Roller(Protocol):
    def roll(self, die: int) -> int: ...


class Dice:
    pass


def rolled(game: Roller, dice: "Dice | str") -> int:
    """The dice's sum. It is compiled along with the game."""
    raise NotImplementedError
