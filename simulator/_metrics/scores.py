"""Each seat's final score."""

from functools import partial

from simulator._metrics.definitions import Quantity, define
from simulator._metrics.estimators import SignedMean
from simulator._metrics.measure import Measure, Metric, RowColumn
from simulator._model.game import Game

SCORE_MEAN = define("score_mean", Quantity.NUMBER, "average score", "average score")

SCORE = ".score"


class Scores(Measure):
    def columns(self) -> list[RowColumn]:
        return [RowColumn((SCORE, seat + 1), partial(_score, seat)) for seat in range(self.design.players)]

    def metrics(self) -> list[Metric]:
        return [Metric(SCORE_MEAN, SignedMean((SCORE, seat)), seat) for seat in range(1, self.design.players + 1)]


def _score(seat: int, game: Game) -> int:
    return game.players[seat]._score
