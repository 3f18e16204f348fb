"""Keeps a large number's knots in line with their neighbours.

A knot that is seldom lit wanders, and a bot would take its bumps for good answers. A real step holds, since the
games keep pushing for it.
"""

import numpy as np

from simulator._bots.bot import Bot
from simulator._machine.learner import words as w

_MOST_PULL = 0.5


class Smoother:
    def __init__(self, bot: Bot) -> None:
        rows, parts = [], []
        for own in bot.inputs:
            knots = own.knots
            for at in range(1, len(knots) - 1) if not own.is_label and len(knots) > w.EXACT_KNOTS else ():
                if knots[at]:
                    rows.append(bot.rows[own.name].start + at)
                    parts.append((knots[at] - knots[at - 1]) / (knots[at + 1] - knots[at - 1]))
        self._rows, self._parts = np.array(rows, np.int64), np.array(parts, np.float32).reshape(-1, 1)

    def pull(self, weights: np.ndarray, strength: float) -> None:
        below, above = weights[self._rows - 1], weights[self._rows + 1]
        between = below + self._parts * (above - below)
        weights[self._rows] += np.float32(min(strength, _MOST_PULL)) * (between - weights[self._rows])
