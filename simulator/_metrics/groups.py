"""Estimators for groups of players that a reducer has counted, such as those with one role."""

import math
from abc import abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

import numpy as np

from simulator._machine import calls, native
from simulator._metrics import intervals
from simulator._metrics.estimators import Estimate, Estimator, around_difference, unpaired_interval
from simulator._metrics.figures import Figure
from simulator._metrics.intervals import Interval
from simulator._metrics.sample import PairedSamples, Sample
from simulator._metrics.tally import FINISHED, PLAYERS, Counts, Key, PairedReducer, RowBlock, RowLayout

GAMES, SUM, SQUARES, PRODUCTS, SIZES_SQUARED = "games", "sum", "squares", "products", "sizes squared"
BASE_SUM, CHANGED_SUM = "base sum", "changed sum"
_PARTS = GAMES, SUM, SQUARES, PLAYERS, PRODUCTS, SIZES_SQUARED  # As AddUpGroups has them.


def by_seat(rows: np.ndarray, layout: RowLayout, name: str, whole_table: bool = False) -> np.ndarray:
    """The columns of each seat, or the table's one, for the finished games.

    Each column lies in one piece, on which NumPy is many times faster than on rows of a few seats.
    """
    first = layout.keys.index((name, None if whole_table else 1))
    count = 1 if whole_table else layout.players
    finished = rows[:, layout.keys.index(FINISHED)]
    columns = rows[:, first : first + count]
    return np.asfortranarray(columns if np.count_nonzero(finished) == len(rows) else columns[finished != 0])


def as_flags(bits: np.ndarray, seats: int) -> np.ndarray:
    """By game and seat, from a column with a bit for each seat."""
    return (bits.T >> np.arange(seats, dtype=np.int32)[:, None] & 1).T


def has_repeats(roles: np.ndarray) -> bool:
    return any((one == other).any() for one, other in combinations(roles.T, 2))


class Grouped(NamedTuple):
    """With a line for each game: the group that each of its players counts for, and the amount."""

    groups: np.ndarray
    amounts: np.ndarray
    may_repeat: bool = False  # Whether a game can have a group twice.


def by_column(amounts: np.ndarray) -> Grouped:
    """Each column is a group, such as a seat."""
    return Grouped(np.broadcast_to(np.arange(amounts.shape[1]), amounts.shape), amounts)


def counted(name: str, grouped: Grouped) -> Counts:
    """The sums of the amount for each group.

    Players of one group in one game are not independent, so their amounts are added up before they are squared.
    """
    (games, members), amounts = grouped.amounts.shape, np.asfortranarray(grouped.amounts, np.int32)
    is_by_column = grouped.groups.strides[0] == 0
    groups = np.asfortranarray(grouped.groups[:1] if is_by_column else grouped.groups, np.int32)
    sums = np.zeros((int(groups.max(initial=0)) + 1, len(_PARTS)), np.int64)
    native.drive(calls.AddUpGroups(groups.T, amounts.T, games, members, is_by_column, grouped.may_repeat, sums))
    parts = dict(zip(_PARTS, sums.T, strict=True))
    if not grouped.may_repeat:
        parts |= {PLAYERS: parts[GAMES], PRODUCTS: parts[SUM], SIZES_SQUARED: parts[GAMES]}
    return _as_counts(name, parts)


def _counted_in_pairs(name: str, base: Grouped, changed: Grouped) -> Counts:
    """Sums over each two players, one under either design, who are of one group in one game."""
    game, old_place, new_place = np.nonzero(base.groups[:, :, None] == changed.groups[:, None, :])
    old, new = base.amounts[game, old_place].astype(float), changed.amounts[game, new_place].astype(float)
    groups = base.groups[game, old_place]
    weights = {PLAYERS: None, BASE_SUM: old, CHANGED_SUM: new, PRODUCTS: old * new}
    return _as_counts(name, {part: np.bincount(groups, amounts) for part, amounts in weights.items()})


def _as_counts(name: str, parts: Mapping[str, np.ndarray]) -> Counts:
    present = np.flatnonzero(parts[PLAYERS]).tolist()
    return Counter({((name, group), part): int(values[group]) for group in present for part, values in parts.items()})


class GroupReducer(PairedReducer):
    @abstractmethod
    def grouped(self, rows: np.ndarray, layout: RowLayout) -> Mapping[str, Grouped]:
        """The groups in the finished games, by the name that their counts get."""

    def __call__(self, rows: np.ndarray, layout: RowLayout) -> Counts:
        counts = Counts()
        for name, grouped in self.grouped(rows, layout).items():
            counts.update(counted(name, grouped))
        return counts

    def of_pair(self, base: RowBlock, changed: RowBlock) -> Counts:
        counts, olds, news = Counts(), self.grouped(*base), self.grouped(*changed)
        for name in olds.keys() & news.keys():
            counts.update(_counted_in_pairs(name, olds[name], news[name]))
        return counts


@dataclass(frozen=True)
class GroupMean(Estimator):
    group: Key
    unit: int = 1  # What stands for 1 in the sums.

    def games(self, sample: Sample) -> int:
        return sample.tally.counts[self.group, GAMES]

    def mean_and_variance(self, sample: Sample, games: int) -> tuple[float, float]:
        """The mean is for each player, and the variance, which is that of a ratio, for each game."""
        players, total, squares, products, sizes_squared = (
            sample.tally.counts[self.group, part] for part in (PLAYERS, SUM, SQUARES, PRODUCTS, SIZES_SQUARED)
        )
        residuals = squares * players**2 - 2 * total * products * players + total**2 * sizes_squared
        return total / (players * self.unit), residuals * games / (players**4 * self.unit**2)

    def estimate(self, sample: Sample, games: int) -> Estimate:
        mean, variance = self.mean_and_variance(sample, games)
        if games < 2:
            return Estimate(mean, None, None)
        half = intervals.half_width(variance / (games - 1), games, sample.looks)
        return Estimate(mean, max(mean - half, 0), mean + half)

    def squared_error(self, sample: Sample) -> float:
        games = self.games(sample)
        return self.mean_and_variance(sample, games)[1] / games * self.scale(sample) ** 2

    def paired_squared_error(self, pair: PairedSamples) -> float:
        """The difference's squared error. Negative covariance, as when two teams change seats, makes it larger."""
        old, new = (sample.tally.counts for sample in (pair.base, pair.changed))
        old_mean, new_mean = (Fraction(counts[self.group, SUM], counts[self.group, PLAYERS]) for counts in (old, new))
        both, old_sum, new_sum, products = (
            pair.tally.counts[self.group, part] for part in (PLAYERS, BASE_SUM, CHANGED_SUM, PRODUCTS)
        )
        together = products - new_mean * old_sum - old_mean * new_sum + old_mean * new_mean * both
        covariance = float(together / (old[self.group, PLAYERS] * new[self.group, PLAYERS] * self.unit**2))
        covariance *= self.scale(pair.base) * self.scale(pair.changed)
        return max(self.squared_error(pair.base) + self.squared_error(pair.changed) - 2 * covariance, 0)

    def difference_interval(self, pair: PairedSamples, old: Figure, new: Figure, games: int) -> Interval:
        error = self.paired_squared_error(pair) * games / (games - 1)
        return around_difference(old, new, intervals.half_width(error, games, pair.looks, self.scale(pair.base)))


class GroupRate(GroupMean):
    def estimate(self, sample: Sample, games: int) -> Estimate:
        rate, variance = self.mean_and_variance(sample, games)
        return Estimate(rate, *intervals.rate(rate, games, variance, sample.looks))


@dataclass(frozen=True)
class Gap(Estimator):
    """The highest of some rates minus the lowest. One's wins are another's losses, so two errors may add up."""

    rates: Sequence[GroupRate]

    def games(self, sample: Sample) -> int:
        return sample.tally.finished if sum(bool(rate.games(sample)) for rate in self.rates) > 1 else 0

    def _estimates(self, sample: Sample) -> dict[GroupRate, Estimate]:
        return {rate: rate.estimate(sample, games) for rate in self.rates if (games := rate.games(sample))}

    def estimate(self, sample: Sample, games: int) -> Estimate:
        found = self._estimates(sample)
        gap = max(estimate.value for estimate in found.values()) - min(estimate.value for estimate in found.values())
        pairs, lows, highs = math.comb(len(found), 2), [], []
        for rate, (value, low, high) in found.items():
            assert low is not None and high is not None
            size = max(rate.games(sample), 2)
            stretch = intervals.critical(size, pairs * sample.looks) / intervals.critical(size, sample.looks)
            lows.append((low, value - (value - low) * stretch))
            highs.append((high, value + (high - value) * stretch))
        least = max(cautious for _, cautious in lows) - min(cautious for _, cautious in highs)
        most = max(high for high, _ in highs) - min(low for low, _ in lows)
        return Estimate(gap, min(max(least, 0), gap), min(most, 1))

    def difference_interval(self, pair: PairedSamples, old: Figure, new: Figure, games: int) -> Interval:
        """By the paired changes of the rates at its two ends, unless other rates have come to be there."""
        before, after = self._estimates(pair.base), self._estimates(pair.changed)
        low, high = unpaired_interval(old, new)
        if before.keys() != after.keys() or low is None or high is None:
            return low, high

        def change(rate: GroupRate, sign: int) -> float:
            size = max(min(rate.games(pair.base), rate.games(pair.changed)), 2)
            half = intervals.half_width(rate.paired_squared_error(pair) * size / (size - 1), size, pair.looks)
            return after[rate].value - before[rate].value + sign * half

        # The gap grows by no less than that between its old ends does, and by no more than that between its new ones.
        (old_top, old_bottom), (new_top, new_bottom) = _may_be_ends(before), _may_be_ends(after)
        least = min(change(rate, -1) for rate in old_top) - max(change(rate, 1) for rate in old_bottom)
        most = max(change(rate, 1) for rate in new_top) - min(change(rate, -1) for rate in new_bottom)
        return (least, most) if most - least < high - low else (low, high)


def _may_be_ends(estimates: Mapping[GroupRate, Estimate]) -> tuple[list[GroupRate], list[GroupRate]]:
    """The rates that may truly be the highest, and those that may be the lowest."""
    ends = {rate: (estimate.low or 0, estimate.high or 0) for rate, estimate in estimates.items()}
    top, bottom = max(low for low, _ in ends.values()), min(high for _, high in ends.values())
    highest = [rate for rate, (_, high) in ends.items() if high >= top]
    return highest, [rate for rate, (low, _) in ends.items() if low <= bottom]
