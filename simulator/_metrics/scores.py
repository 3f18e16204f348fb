"""Each seat's final score."""

from functools import partial

from simulator._metrics import intervals
from simulator._metrics.definitions import Quantity, define
from simulator._metrics.estimators import ColumnMean, Estimate
from simulator._metrics.measure import Measure, Metric, RowColumn
from simulator._metrics.sample import Sample
from simulator._model.game import Game

SCORE_MEAN = define("score_mean", Quantity.NUMBER, "average score", "average score")

SCORE = ".score"


class Scores(Measure):
    def columns(self) -> list[RowColumn]:
        return [RowColumn((SCORE, seat + 1), partial(_score, seat)) for seat in range(self.design.players)]

    def metrics(self) -> list[Metric]:
        return [Metric(SCORE_MEAN, MeanScore((SCORE, seat)), seat) for seat in range(1, self.design.players + 1)]


def _score(seat: int, game: Game) -> int:
    return game.players[seat]._score


class MeanScore(ColumnMean):
    def estimate(self, sample: Sample, games: int) -> Estimate:
        mean, variance = self.mean_and_variance(sample, games)
        if games < 2:
            return Estimate(mean, None, None)
        half = intervals.half_width(variance / games, games, sample.looks)
        return Estimate(mean, mean - half, mean + half)
