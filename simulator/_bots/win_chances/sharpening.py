"""A network that learns from its own guesses stays too near the middle. This pulls its chances apart again."""

from typing import NamedTuple, Self

import numpy as np

_LEAST, _STEPS = 0.002, 1000  # A network's chances are not exact below the first.
_PRIOR = 30  # How much it takes to move it from no change at all, in games.


def _terms(chances: np.ndarray) -> list[np.ndarray]:
    clipped = chances.clip(_LEAST, 1 - _LEAST)
    odds = np.log(clipped / (1 - clipped))
    return [odds, np.ones_like(odds), odds * odds.clip(min=0), -odds * odds.clip(max=0)]


class Sharpening(NamedTuple):
    """Of the log-odds: a straight line, which bends above and below one half."""

    slope: float = 1
    shift: float = 0
    upper_bend: float = 0
    lower_bend: float = 0

    def __call__(self, chances: np.ndarray) -> np.ndarray:
        return 1 / (1 + np.exp(-sum(weight * term for weight, term in zip(self, _terms(chances), strict=True))))

    def before(self, chance: float) -> float:
        """The least chance of the network's that becomes this one."""
        grid = np.arange(1, _STEPS) / _STEPS
        return float(grid[np.argmax(self(grid) >= chance)])

    @classmethod
    def fitted(cls, chances: np.ndarray, outcomes: np.ndarray, games: int) -> Self:
        """By logistic regression. It is rounded, so that no last digit depends on the processor."""
        steps = np.rint(chances.clip(_LEAST, 1 - _LEAST) * _STEPS).astype(int).ravel()
        wins, counts = (
            np.bincount(steps, weights, _STEPS) * games / len(steps) for weights in (outcomes.ravel(), None)
        )
        terms, unchanged = np.array(_terms(np.arange(_STEPS) / _STEPS)), np.array(cls(), float)
        weights = unchanged.copy()
        for _ in range(20):
            told = 1 / (1 + np.exp(-weights @ terms))
            slope = terms @ (wins - counts * told) - _PRIOR * (weights - unchanged)
            weights += np.linalg.solve(terms * counts * told * (1 - told) @ terms.T + _PRIOR * np.eye(4), slope) / 2
        return cls(*weights.round(2).tolist())
