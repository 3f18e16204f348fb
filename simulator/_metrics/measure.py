"""What a measure provides."""

from collections.abc import Callable
from dataclasses import dataclass

from simulator._metrics.estimators import Estimator
from simulator._metrics.figures import Figure
from simulator._metrics.sample import Sample
from simulator._metrics.tally import Key, Reducer
from simulator._model.design import Design
from simulator._model.game import Game


@dataclass(frozen=True)
class RowColumn:
    """One number of a game's row. `read` is compiled along with the game, and runs when that has stopped."""

    key: Key
    read: Callable[[Game], int]


@dataclass(frozen=True)
class Metric:
    """What a figure is called, and how it is estimated. Equal metrics of two designs can be compared."""

    name: str
    estimator: Estimator
    seat: int | None = None
    who: str | None = None
    is_event: bool = False
    needs_games: bool = False  # Then it is left out where no game tells.
    is_curve_point: bool = False  # Then it is left out where no game reaches it, and out of comparisons.

    def figure(self, sample: Sample) -> Figure:
        games = self.estimator.games(sample)
        if not games:
            return Figure(self.name, self.seat, None, None, None, 0, who=self.who, is_event=self.is_event)
        scale = self.estimator.scale(sample)
        value, low, high = (
            None if number is None else float(number * scale) for number in self.estimator.estimate(sample, games)
        )
        return Figure(self.name, self.seat, value, low, high, games, who=self.who, is_event=self.is_event)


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

    def columns(self) -> list[RowColumn]:
        return []

    def reducers(self) -> list[Reducer]:
        """For what the sums and squares of its columns do not tell."""
        return []

    def metrics(self) -> list[Metric]:
        return []
