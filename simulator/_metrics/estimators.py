"""How a tally gives a value and an interval. These estimators serve several measures; others are beside their own."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from simulator._machine.layout import WHOLE_WIN
from simulator._metrics import intervals
from simulator._metrics.figures import Figure
from simulator._metrics.intervals import Interval
from simulator._metrics.sample import PairedSamples, Sample, Sums, mean_and_variance
from simulator._metrics.tally import PLAYERS, WINS, Key


class Estimate(NamedTuple):
    value: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Estimator(ABC):
    def games(self, sample: Sample) -> int:
        """The number behind the figure."""
        return sample.tally.finished

    def scale(self, sample: Sample) -> float:
        """What the estimate is multiplied by."""
        return 1

    @abstractmethod
    def estimate(self, sample: Sample, games: int) -> Estimate:
        """From at least one game."""

    def difference_interval(self, pair: PairedSamples, old: Figure, new: Figure, games: int) -> Interval:
        """From at least two games."""
        return unpaired_interval(old, new)


def unpaired_interval(old: Figure, new: Figure) -> Interval:
    """The interval of `new` minus `old`. On the same dice one's luck may be the other's bad luck, so
    their errors are added up in full.
    """
    if old.margin is None or new.margin is None:
        return None, None
    return new.lowest - old.highest, new.highest - old.lowest


def around_difference(old: Figure, new: Figure, half_width: float) -> Interval:
    value = new.known_value - old.known_value
    return value - half_width, value + half_width


@dataclass(frozen=True)
class ColumnMean(Estimator):
    """The mean of a column. Its differences are paired game by game."""

    key: Key
    of_finished: bool = True

    def games(self, sample: Sample) -> int:
        return sample.games(self.of_finished)

    def mean_and_variance(self, sample: Sample, games: int) -> tuple[float, float]:
        mean, variance = mean_and_variance(sample.tally.sums[self.key], sample.tally.squares[self.key], games)
        return mean, variance * (games / max(games - 1, 1))

    def difference_interval(self, pair: PairedSamples, old: Figure, new: Figure, games: int) -> Interval:
        key, old_scale, new_scale = self.key, Fraction(self.scale(pair.base)), Fraction(self.scale(pair.changed))

        def sums(sample: Sample, scale: Fraction, where_both_finished: int) -> Sums:
            total = sample.tally.sums[key]
            shared = where_both_finished if self.of_finished else total
            return Sums(scale * total, scale * scale * sample.tally.squares[key], scale * shared)

        error = pair.squared_error(
            sums(pair.base, old_scale, pair.tally.base_sums[key]),
            sums(pair.changed, new_scale, pair.tally.changed_sums[key]),
            old_scale * new_scale * pair.tally.products[key],
            self.of_finished,
        )
        return around_difference(old, new, intervals.half_width(error, games, pair.looks, self.scale(pair.base)))


class MeanCount(ColumnMean):
    def estimate(self, sample: Sample, games: int) -> Estimate:
        mean, variance = self.mean_and_variance(sample, games)
        return Estimate(mean, *intervals.count(mean, variance, games, sample.looks))


class SignedMean(ColumnMean):
    """The mean of a column that may be negative."""

    def estimate(self, sample: Sample, games: int) -> Estimate:
        mean, variance = self.mean_and_variance(sample, games)
        if games < 2:
            return Estimate(mean, None, None)
        half = intervals.half_width(variance / games, games, sample.looks)
        return Estimate(mean, mean - half, mean + half)


class ColumnRate(ColumnMean):
    """The mean of a column that is 0 or 1."""

    def estimate(self, sample: Sample, games: int) -> Estimate:
        rate = sample.tally.sums[self.key] / games
        return Estimate(rate, *intervals.rate(rate, games, comparisons=sample.looks))


@dataclass(frozen=True)
class GroupWinRate(Estimator):
    """The win rate of the players whom a reducer has counted in one group."""

    group: Key

    def games(self, sample: Sample) -> int:
        return sample.tally.counts[self.group, PLAYERS]

    def estimate(self, sample: Sample, games: int) -> Estimate:
        rate = sample.tally.counts[self.group, WINS] / (games * WHOLE_WIN)
        return Estimate(rate, *intervals.rate(rate, games, comparisons=sample.looks))
