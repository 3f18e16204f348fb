"""The care of a network's weights beside its training: their start, idle units, and the knots of large numbers."""

import numpy as np

from simulator._bots.bot import Bot
from simulator._bots.config import NETWORK
from simulator._bots.native.layout import BIAS_ROW, EXACT_KNOTS, FIRST_KNOT_ROW, NARROW, OUTPUT_ROW, WIDE
from simulator._model import chance


def noise(seed: int, stream: int, shape: tuple[int, ...]) -> np.ndarray:
    """From -1 to 1. By our own dice, which no release of NumPy changes."""
    draws = np.arange(int(np.prod(shape)), dtype=np.uint64)
    words = chance.word(np.uint64(chance.game_key(seed, stream)), 0, 0, 0, draws)
    return (words / 2 ** (chance.WORD_BITS - 1) - 1).reshape(shape).astype(np.float32)


def first_weights(seed: int) -> np.ndarray:
    weights = noise(seed, 0, (FIRST_KNOT_ROW, WIDE)) * NETWORK.spread
    weights[OUTPUT_ROW] *= NETWORK.output_spread / NETWORK.spread
    return weights


def revive(weights: np.ndarray, squares: np.ndarray, seed: int) -> None:
    """A unit that is never active can never learn again. It starts anew, at first without a say in the output.

    `squares` are the weights' recent mean squared gradients.
    """
    spread, layers = NETWORK.spread, (squares[BIAS_ROW], squares[OUTPUT_ROW, :NARROW])
    wide, narrow = (layer <= max(layer.max() * NETWORK.idle, 1e-20) for layer in layers)
    second, output = weights[:NARROW].reshape(WIDE, NARROW), weights[OUTPUT_ROW].reshape(-1, NARROW)
    second[:, narrow] = noise(seed, 0, second.shape)[:, narrow] * spread
    output[0, narrow], output[1, narrow] = spread, 0
    first = weights[BIAS_ROW:]
    is_used = first.any(axis=1, keepdims=True)  # A knot for 0 has no weights.
    first[:, wide] = (noise(seed, 1, first.shape) * is_used)[:, wide] * spread / 3
    first[0, wide], second[wide] = spread / 3, 0


class Smoother:
    """Keeps a large number's knots in line with their neighbours.

    A knot that is seldom active wanders, and a bot would take its bumps for good answers. A real step holds, since the
    games keep pushing for it.
    """

    def __init__(self, bot: Bot) -> None:
        rows, parts = [], []
        for given in bot.inputs:
            knots = given.knots
            for at in range(1, len(knots) - 1) if not given.is_label and len(knots) > EXACT_KNOTS else ():
                if knots[at]:
                    rows.append(bot.rows[given.name].start + at)
                    parts.append((knots[at] - knots[at - 1]) / (knots[at + 1] - knots[at - 1]))
        self._rows, self._parts = np.array(rows, np.int64), np.array(parts, np.float32).reshape(-1, 1)

    def pull(self, weights: np.ndarray, strength: float) -> None:
        below, above = weights[self._rows - 1], weights[self._rows + 1]
        between = below + self._parts * (above - below)
        weights[self._rows] += np.float32(min(strength, NETWORK.most_smoothing)) * (between - weights[self._rows])
