"""What a measure provides."""

from collections.abc import Callable
from dataclasses import dataclass

from simulator._measures.tally import Key, Reducer
from simulator._model.design import Design
from simulator._model.game import Game


@dataclass(frozen=True)
class Column:
    """One number of a game's row. `read` is compiled along with the game, and runs when that has stopped."""

    key: Key
    read: Callable[[Game], int]


class Measure:
    """The three `after_` methods are compiled along with the game, so they keep to what the compiler takes."""

    def __init__(self, design: Design) -> None:
        self.design = design

    def after_setup(self, game: Game) -> None:
        pass

    def after_turn(self, game: Game) -> None:
        pass

    def after_round(self, game: Game) -> None:
        pass

    def columns(self) -> list[Column]:
        return []

    def reducers(self) -> list[Reducer]:
        """For what the sums and squares of its columns do not tell."""
        return []
