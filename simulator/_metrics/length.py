"""How long games last, and how many do not end."""

import math
from dataclasses import dataclass

from simulator._metrics import intervals
from simulator._metrics.estimators import ColumnMean, Estimate, Estimator
from simulator._metrics.measure import Column, Measure, Metric
from simulator._metrics.sample import Sample
from simulator._metrics.tally import FINISHED, ROUNDS, TURNS


class Length(Measure):
    """Both columns are 0 for an unfinished game."""

    def columns(self) -> list[Column]:
        return [
            Column(TURNS, lambda game: game._turns if game._over else 0),
            Column(ROUNDS, lambda game: game._round if game._over else 0),
        ]

    def metrics(self) -> list[Metric]:
        return [
            Metric("turns_mean", MeanLength(TURNS)),
            Metric("turns_median", TurnsQuantile(0.5)),
            Metric("turns_p95", TurnsQuantile(0.95)),
            Metric("rounds_mean", MeanLength(ROUNDS)),
            Metric("minutes_mean", MeanMinutes(TURNS)),
            Metric("minutes_p95", MinutesQuantile(0.95)),
            Metric("unfinished_rate", UnfinishedRate(FINISHED, of_finished=False)),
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
