"""The highest value in a game of each amount that it declares."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from simulator._machine import calls, native
from simulator._metrics import intervals
from simulator._metrics.definitions import Family, Quantity
from simulator._metrics.estimators import Estimate, Estimator, MeanCount
from simulator._metrics.measure import Measure, Metric, RowColumn
from simulator._metrics.sample import Sample
from simulator._metrics.tally import Counts, Key, Reducer, RowLayout, Summer, histogram
from simulator._model.game import Game

_USUAL_LIMIT = 512
PEAK_MEAN = Family("{peak}_peak_mean", Quantity.NUMBER, "most {peak} in an average game", peak=".+")
PEAK_P99 = Family("{peak}_peak_p99", Quantity.NUMBER, "most {peak} in 99 games of 100", decimals=0, peak=".+")


def peak_key(name: str) -> Key:
    return f".peak.{name}", None


class Peaks(Measure):
    def after_turn(self, game: Game) -> None:
        for index, peak in enumerate(game.peaks.values()):
            game._peaks[index] = max(game._peaks[index], peak.amount(game))

    after_setup = after_turn

    def columns(self) -> list[RowColumn]:
        return [RowColumn(peak_key(name), partial(_peak, at)) for at, name in enumerate(self.design.game.peaks)]

    def reducers(self) -> list[Reducer]:
        return [_PeakCounts(tuple(map(peak_key, self.design.game.peaks)))] if self.design.game.peaks else []

    def metrics(self) -> list[Metric]:
        metrics = []
        for name in self.design.game.peaks:
            metrics.append(Metric(PEAK_MEAN.name(peak=name), MeanCount(peak_key(name), of_finished=False)))
            metrics.append(Metric(PEAK_P99.name(peak=name), PeakQuantile(peak_key(name), 0.99)))
        return metrics


def _peak(at: int, game: Game) -> int:
    return game._peaks[at]


@dataclass(frozen=True)
class _PeakCounts(Summer):
    keys: tuple[Key, ...]

    def zeros(self) -> np.ndarray:
        return np.zeros((len(self.keys), _USUAL_LIMIT), np.int64)

    def add(self, rows: np.ndarray, layout: RowLayout, sums: np.ndarray) -> Counts | None:
        first = layout.keys.index(self.keys[0])
        if not native.drive(calls.CountValues(rows, len(rows), len(layout.keys), first, len(sums), _USUAL_LIMIT, sums)):
            return None
        peaks = rows[:, first : first + len(self.keys)].T
        return self.counts(np.bincount(column[column >= _USUAL_LIMIT]) for column in peaks)

    def counts(self, sums: Iterable[np.ndarray]) -> Counts:
        pairs = zip(self.keys, map(histogram, sums), strict=True)
        return Counter({(key, peak): games for key, by_peak in pairs for peak, games in by_peak.items()})


def games_by_peak(sample: Sample, key: Key) -> Counter[int]:
    return Counter({int(peak): count for (group, peak), count in sample.tally.counts.items() if group == key})


@dataclass(frozen=True)
class PeakQuantile(Estimator):
    key: Key
    share: float

    def games(self, sample: Sample) -> int:
        return sample.tally.games

    def estimate(self, sample: Sample, games: int) -> Estimate:
        peak, low, high = intervals.quantile(games_by_peak(sample, self.key), self.share, sample.looks)
        return Estimate(peak, low or 0, high)
