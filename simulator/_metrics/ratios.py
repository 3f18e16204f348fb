"""A mean over things that come several to a game, such as turns or questions. Its interval goes by the games."""

import math
from typing import Self

import numpy as np

from simulator._metrics import intervals
from simulator._metrics.figures import Figure


class Ratio:
    def __init__(self) -> None:
        self.games = 0  # That had any.
        self._products = np.zeros((3, 3))  # Of each game's amount, its count, and 1.

    @classmethod
    def of(cls, amounts: np.ndarray, counts: np.ndarray | None = None) -> Self:
        """Without counts, it is the plain mean over the games."""
        ratio = cls()
        ratio.add(amounts, np.ones(len(amounts)) if counts is None else counts)
        return ratio

    def add(self, amounts: np.ndarray, counts: np.ndarray) -> None:
        """One of each for each game."""
        columns = np.array([amounts, counts, np.ones(len(counts))], float)
        self._products += (columns[:, None] * columns).sum(axis=2)
        self.games += int(np.count_nonzero(counts))

    @property
    def count(self) -> float:
        return float(self._products[1, 2])

    def figure(self, metric: str, least: float = 0, most: float = 1) -> Figure:
        """`least` and `most` are what it can be at all."""
        if not self.games:
            return Figure(metric, None, None, None, None, 0)
        (squares, products, total), count = self._products[0].tolist(), self.count
        value = total / count
        if self.games < 2:
            return Figure(metric, None, value, None, None, 1)
        spread = squares - 2 * value * products + value * value * self._products[1, 1]
        squared_error = spread / count**2 * self.games / (self.games - 1)
        half = intervals.half_width(squared_error, self.games, unit=1 if math.isinf(most) else self.games / count)
        return Figure(metric, None, value, max(value - half, least), min(value + half, most), self.games)
