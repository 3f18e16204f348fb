"""The highest value in a game of each amount that it declares."""

from collections import Counter
from functools import partial

import numpy as np

from simulator._measures.measure import Column, Measure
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
        return [partial(_games_by_peak, peak_key(name)) for name in self.design.game.peaks]


def _peak(at: int, game: Game) -> int:
    return game._peaks[at]


def _games_by_peak(key: Key, rows: np.ndarray, layout: RowLayout) -> Counts:
    counts = histogram(np.bincount(rows[:, layout.keys.index(key)]))
    return Counter({(key, peak): games for peak, games in counts.items()})
