"""The highest value in a game of each amount that it declares."""

from collections import Counter
from dataclasses import dataclass
from functools import partial

import numpy as np

from simulator._measures import intervals
from simulator._measures.estimators import Estimate, Estimator, MeanCount
from simulator._measures.measure import Column, Measure, Metric
from simulator._measures.sample import Sample
from simulator._measures.tally import Counts, Key, Reducer, RowLayout, histogram
from simulator._model.game import Game


def peak_key(name: str) -> Key:
    return f".peak.{name}", None


class Peaks(Measure):
    def after_turn(self, game: Game) -> None:
        for index, peak in enumerate(game.peaks.values()):
            game._peaks[index] = max(game._peaks[index], peak.amount(game))

    after_setup = after_turn

    def columns(self) -> list[Column]:
        return [Column(peak_key(name), partial(_peak, at)) for at, name in enumerate(self.design.game.peaks)]

    def reducers(self) -> list[Reducer]:
        return [partial(_count_peaks, peak_key(name)) for name in self.design.game.peaks]

    def metrics(self) -> list[Metric]:
        metrics = []
        for name in self.design.game.peaks:
            metrics.append(Metric(f"{name}_peak_mean", MeanCount(peak_key(name), of_finished=False)))
            metrics.append(Metric(f"{name}_peak_p99", PeakQuantile(peak_key(name), 0.99)))
        return metrics


def _peak(at: int, game: Game) -> int:
    return game._peaks[at]


def _count_peaks(key: Key, rows: np.ndarray, layout: RowLayout) -> Counts:
    counts = histogram(np.bincount(rows[:, layout.keys.index(key)]))
    return Counter({(key, peak): games for peak, games in counts.items()})


def games_by_peak(sample: Sample, key: Key) -> Counter[int]:
    return Counter({int(peak): count for (own, peak), count in sample.tally.counts.items() if own == key})


@dataclass(frozen=True)
class PeakQuantile(Estimator):
    key: Key
    share: float

    def games(self, sample: Sample) -> int:
        return sample.tally.games

    def estimate(self, sample: Sample, games: int) -> Estimate:
        peak, low, high = intervals.quantile(games_by_peak(sample, self.key), self.share)
        return Estimate(peak, low or 0, high)
