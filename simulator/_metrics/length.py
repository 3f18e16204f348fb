"""How long games last, and how many do not end."""

import math
from dataclasses import dataclass

from simulator._metrics import intervals
from simulator._metrics.definitions import Quantity, define
from simulator._metrics.estimators import ColumnMean, Estimate, Estimator
from simulator._metrics.measure import Measure, Metric, RowColumn
from simulator._metrics.sample import Sample
from simulator._metrics.tally import FINISHED, ROUNDS, TURNS

TURNS_MEAN = define("turns_mean", Quantity.NUMBER, "average length in turns", "turns")
TURNS_MEDIAN = define(
    "turns_median",
    Quantity.NUMBER,
    "number of turns that half the games stay within",
    "turns in a middling game",
    decimals=0,
)
TURNS_P95 = define(
    "turns_p95", Quantity.NUMBER, "number of turns that 19 games in 20 stay within", "turns in a long game", decimals=0
)
ROUNDS_MEAN = define("rounds_mean", Quantity.NUMBER, "average length in rounds", "rounds")
MINUTES_MEAN = define("minutes_mean", Quantity.MINUTES, "average length in minutes", "minutes")
MINUTES_P95 = define(
    "minutes_p95", Quantity.MINUTES, "number of minutes that 19 games in 20 stay within", "minutes in a long game"
)
UNFINISHED_RATE = define("unfinished_rate", Quantity.SHARE, "share of unfinished games", "unfinished")


class Length(Measure):
    """Both columns are 0 for an unfinished game."""

    def columns(self) -> list[RowColumn]:
        return [
            RowColumn(TURNS, lambda game: game._turns if game._over else 0),
            RowColumn(ROUNDS, lambda game: game._round if game._over else 0),
        ]

    def metrics(self) -> list[Metric]:
        return [
            Metric(TURNS_MEAN, MeanLength(TURNS)),
            Metric(TURNS_MEDIAN, TurnsQuantile(0.5)),
            Metric(TURNS_P95, TurnsQuantile(0.95)),
            Metric(ROUNDS_MEAN, MeanLength(ROUNDS)),
            Metric(MINUTES_MEAN, MeanMinutes(TURNS)),
            Metric(MINUTES_P95, MinutesQuantile(0.95)),
            Metric(UNFINISHED_RATE, UnfinishedRate(FINISHED, of_finished=False)),
        ]


class MeanLength(ColumnMean):
    def estimate(self, sample: Sample, games: int) -> Estimate:
        mean, variance = self.mean_and_variance(sample, games)
        half = intervals.half_width(variance / games, games, sample.looks) if games > 1 else math.inf
        return Estimate(mean, max(mean - half, min(mean, 1)), min(mean + half, sample.design.max_turns))


class MeanMinutes(MeanLength):
    def scale(self, sample: Sample) -> float:
        return sample.seconds_per_turn / 60


@dataclass(frozen=True)
class TurnsQuantile(Estimator):
    share: float

    def estimate(self, sample: Sample, games: int) -> Estimate:
        turns, low, high = intervals.quantile(sample.tally.lengths, self.share, sample.looks)
        return Estimate(turns, min(turns, 1) if low is None else low, sample.design.max_turns if high is None else high)


class MinutesQuantile(TurnsQuantile):
    def scale(self, sample: Sample) -> float:
        return sample.seconds_per_turn / 60


class UnfinishedRate(ColumnMean):
    def estimate(self, sample: Sample, games: int) -> Estimate:
        rate = (games - sample.tally.finished) / games
        return Estimate(rate, *intervals.rate(rate, games, comparisons=sample.looks))
