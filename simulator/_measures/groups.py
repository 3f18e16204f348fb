"""Estimators for groups of players that a reducer has counted, such as those with one role."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from simulator._measures import intervals
from simulator._measures.estimators import Estimate, Estimator
from simulator._measures.sample import Sample
from simulator._measures.tally import FINISHED, PLAYERS, Counts, Key, RowLayout

GAMES, SUM, SQUARES, PRODUCTS, SIZES_SQUARED = "games", "sum", "squares", "products", "sizes squared"


def by_seat(rows: np.ndarray, layout: RowLayout, name: str, whole_table: bool = False) -> np.ndarray:
    """The columns of each seat, or the table's one, for the finished games."""
    first, count = (
        (layout.keys.index((name, None)), 1) if whole_table else (layout.keys.index((name, 1)), layout.players)
    )
    finished = rows[:, layout.keys.index(FINISHED)]
    columns = rows[:, first : first + count]
    return columns if finished.all() else columns[finished != 0]


def has_repeats(roles: np.ndarray) -> bool:
    return any((one == other).any() for one, other in combinations(roles.T, 2))


def counted(name: str, groups: np.ndarray, amounts: np.ndarray, may_repeat: bool = False) -> Counts:
    """The sums of an amount for each group, from one line a game. Those of one block are exact as floats.

    Players of one group in one game are not independent, so their amounts are added up before they are squared.
    """
    own, amounts = groups.ravel(), amounts.ravel().astype(float)
    if may_repeat:
        span = int(own.max()) + 1
        in_game = (np.arange(len(groups))[:, None] * span + groups).ravel()
        found, places, sizes = np.unique(in_game, return_inverse=True, return_counts=True)
        own, amounts = found % span, np.bincount(places, amounts)
    games, sums, squares = (np.bincount(own, weights) for weights in (None, amounts, amounts * amounts))
    parts = {GAMES: games, SUM: sums, SQUARES: squares, PLAYERS: games, PRODUCTS: sums, SIZES_SQUARED: games}
    if may_repeat:
        for part, weights in ((PLAYERS, sizes), (PRODUCTS, sizes * amounts), (SIZES_SQUARED, sizes * sizes)):
            parts[part] = np.bincount(own, weights)
    present = np.flatnonzero(games).tolist()
    return Counter({((name, group), part): int(values[group]) for group in present for part, values in parts.items()})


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
        half = intervals.half_width(variance / (games - 1), games)
        return Estimate(mean, max(mean - half, 0), mean + half)


class GroupRate(GroupMean):
    def estimate(self, sample: Sample, games: int) -> Estimate:
        rate, variance = self.mean_and_variance(sample, games)
        return Estimate(rate, *intervals.rate(rate, games, variance))


@dataclass(frozen=True)
class Gap(Estimator):
    """The highest of some rates minus the lowest. One's wins are another's losses, so two errors may add up."""

    rates: Sequence[GroupRate]

    def games(self, sample: Sample) -> int:
        return sample.tally.finished if sum(bool(rate.games(sample)) for rate in self.rates) > 1 else 0

    def estimate(self, sample: Sample, games: int) -> Estimate:
        found = [(rate.estimate(sample, own), own) for rate in self.rates if (own := rate.games(sample))]
        gap = max(own.value for own, _ in found) - min(own.value for own, _ in found)
        pairs, lows, highs = math.comb(len(found), 2), [], []
        for (value, low, high), size in found:
            assert low is not None and high is not None
            stretch = intervals.critical(max(size, 2), pairs) / intervals.critical(max(size, 2))
            lows.append((low, value - (value - low) * stretch))
            highs.append((high, value + (high - value) * stretch))
        least = max(cautious for _, cautious in lows) - min(cautious for _, cautious in highs)
        most = max(high for high, _ in highs) - min(low for low, _ in lows)
        return Estimate(gap, min(max(least, 0), gap), min(most, 1))
