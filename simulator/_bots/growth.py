"""Gives a bot the inputs that have been seen to vary, and keeps what it has learned of those that it had."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from simulator._bots.bot import Bot, Input, knot_at
from simulator._bots.course import Course
from simulator._bots.senses import LOCAL
from simulator._machine.learner import words as w
from simulator._model import chance

_MOST_ROWS = 16_000
MOST_LABELS, MOST_KNOTS = 2048, w.EXACT_KNOTS + 20 * w.KNOTS_AN_OCTAVE
_IDLE = 1e-4
_SPREAD, _OUTPUT_SPREAD = 0.15, 0.05


def _noise(seed: int, stream: int, shape: tuple[int, ...]) -> np.ndarray:
    """From -1 to 1. By our own dice, which no release of NumPy changes."""
    draws = np.arange(int(np.prod(shape)), dtype=np.uint64)
    words = chance.word(np.uint64(chance.game_key(seed, stream)), 0, 0, 0, draws)
    return (words / 2 ** (chance.WORD_BITS - 1) - 1).reshape(shape).astype(np.float32)


def first_weights(seed: int) -> np.ndarray:
    weights = _noise(seed, 0, (w.FIRST_KNOT_ROW, w.WIDE)) * _SPREAD
    weights[w.OUTPUT_ROW] *= _OUTPUT_SPREAD / _SPREAD
    return weights.astype(np.float16)


def revive(weights: np.ndarray, squares: np.ndarray, seed: int) -> None:
    """A unit that nothing lights can never learn again. It starts anew, at first without a say in the output.

    `squares` are the weights' recent mean squared gradients.
    """
    of_wide, of_narrow = squares[w.BIAS_ROW], squares[w.OUTPUT_ROW, : w.NARROW]
    wide, narrow = (own <= max(own.max() * _IDLE, 1e-20) for own in (of_wide, of_narrow))
    second, output = weights[: w.NARROW].reshape(w.WIDE, w.NARROW), weights[w.OUTPUT_ROW].reshape(-1, w.NARROW)
    second[:, narrow] = _noise(seed, 0, second.shape)[:, narrow] * _SPREAD
    output[0, narrow], output[1, narrow] = _SPREAD, 0
    first = weights[w.BIAS_ROW :]
    is_used = first.any(axis=1, keepdims=True)  # A knot for 0 has no weights.
    first[:, wide] = (_noise(seed, 1, first.shape) * is_used)[:, wide] * _SPREAD / 3
    first[0, wide], second[wide] = _SPREAD / 3, 0


def _reach(size: int, is_label: bool) -> int:
    """How many knots it takes to get to a number."""
    if is_label:
        return min(max(size, 0), MOST_LABELS)
    return next((at for at in range(MOST_KNOTS) if knot_at(at) >= size), MOST_KNOTS)


def _wanted(course: Course, survey: np.ndarray, old: Mapping[str, Input]) -> Iterator[Input]:
    """Not what is constant, nor what has always been equal to an earlier sense."""
    histories, rows = set(), sum(own.last - own.first + 1 for own in old.values())
    for sense, (least, most, history) in zip(course.senses, survey.tolist(), strict=True):
        had, is_news = old.get(sense.name), least < most and (history, sense.is_label) not in histories
        if had or is_news:
            histories.add((history, sense.is_label))
            first, last = -_reach(-least, sense.is_label), _reach(most, sense.is_label)
            if had:
                first, last = min(first, had.first), max(last, had.last)
            growth = last - first - (had.last - had.first if had else -1)
            if rows + growth <= _MOST_ROWS:
                rows += growth
                yield Input(sense.name, sense.is_label, first, last)
            elif had:
                yield had


def with_inputs(bot: Bot, inputs: Sequence[Input], seed: int) -> Bot:
    """A bot's first inputs start at random. Later ones start at 0, and a new knot as its neighbour."""
    old, blocks = {own.name: own for own in bot.inputs}, [bot.weights[: w.FIRST_KNOT_ROW]]
    for stream, own in enumerate(inputs, 1):
        knots = np.arange(own.first, own.last + 1)
        block = np.zeros((len(knots), w.WIDE), np.float32)
        if had := old.get(own.name):
            nearest = knots.clip(had.first, had.last)
            block[:] = bot.weights[bot.rows[own.name]][nearest - had.first]
            block[(knots != nearest) & own.is_label] = 0
        elif not old:
            noise = _noise(seed, stream, (len(knots) + 1, w.WIDE)) * _SPREAD
            block[:] = noise[1:] if own.is_label else own.slopes[:, None] * noise[0] + noise[1:] / len(knots)
        block[knots == 0] = 0
        blocks.append(block)
    return replace(bot, inputs=inputs, weights=np.concatenate(blocks).astype(np.float16))


def grown(bot: Bot, course: Course, survey: np.ndarray, seed: int) -> Bot:
    return with_inputs(bot, list(_wanted(course, survey, {own.name: own for own in bot.inputs})), seed)


def moved(bot: Bot, course: Course) -> Bot:
    """To other rules, with the inputs that mean the same there."""
    is_same_code = bot.code == course.stepper.code
    kept = [
        own for own in bot.inputs if own.name in course.by_name and (is_same_code or not own.name.startswith(LOCAL))
    ]
    return replace(with_inputs(bot, kept, 0), code=course.stepper.code)
