"""Gives a bot the features that have been seen to vary, and keeps what it has learned of those that it had."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from simulator._bots.bot import MOST_KNOTS, MOST_LABELS, MOST_STEP, Bot, Input, knot_at
from simulator._bots.config import NETWORK
from simulator._bots.native.layout import FIRST_KNOT_ROW, WIDE
from simulator._bots.weights import noise
from simulator._position.feature import Feature
from simulator._position.features import LOCAL
from simulator._position.game import CompiledGame


def _reach(size: int, is_label: bool, step: int) -> int:
    """How many knots it takes to get to a number."""
    if step:
        return min(max(-(-size // step), 0), MOST_KNOTS)
    if is_label:
        return min(max(size, 0), MOST_LABELS)
    return next((at for at in range(MOST_KNOTS) if knot_at(at) >= size), MOST_KNOTS)


def _step_for(feature: Feature, largest: int) -> int:
    """A sum over many cards needs few knots. They are quicker to learn, and to add up."""
    return (
        min(-(-largest // NETWORK.knots_of_a_sum), MOST_STEP) if feature.is_sum and largest > NETWORK.small_sum else 0
    )


def _wanted(game: CompiledGame, ranges: np.ndarray, old: Mapping[str, Input]) -> Iterator[Input]:
    """Not what is constant, nor what has always been equal to an earlier feature."""
    histories, rows = set(), sum(had.size for had in old.values())
    for feature, (least, most, history) in zip(game.features, ranges.tolist(), strict=True):
        had, is_news = old.get(feature.name), least < most and (history, feature.is_label) not in histories
        if had or (is_news and not feature.is_minor):
            histories.add((history, feature.is_label))
            step = had.step if had else _step_for(feature, max(most, -least))
            first, last = -_reach(-least, feature.is_label, step), _reach(most, feature.is_label, step)
            if had:
                first, last = min(first, had.first), max(last, had.last)
            wanted = Input(feature.name, feature.is_label, first, last, step)
            growth = wanted.size - (had.size if had else 0)
            if rows + growth <= NETWORK.most_rows:
                rows += growth
                yield wanted
            elif had:
                yield had


def with_inputs(bot: Bot, inputs: list[Input], seed: int = 0) -> Bot:
    """A bot's first inputs start at random. Later ones start at 0, and a new knot as its neighbour."""
    old, blocks = {had.name: had for had in bot.inputs}, [bot.weights[:FIRST_KNOT_ROW]]
    for stream, new in enumerate(inputs, 1):
        knots = np.arange(new.first, new.last + 1)
        block = np.zeros((len(knots), WIDE), np.float32)
        if had := old.get(new.name):
            nearest = knots.clip(had.first, had.last)
            block[:] = bot.weights[bot.rows[new.name]][nearest - had.first]
            block[(knots != nearest) & new.is_label] = 0
        elif not old:
            drawn = (
                noise(seed, stream, (len(knots) + 1, WIDE))
                * NETWORK.spread
                * min(math.sqrt(NETWORK.usual_inputs / len(inputs)), 1)
            )
            block[:] = drawn[1:] if new.is_label else new.slopes[:, None] * drawn[0] + drawn[1:] / len(knots)
        block[knots == 0] = 0
        blocks.append(block)
    return replace(bot, inputs=inputs).with_weights(np.concatenate(blocks))


def grown(bot: Bot, game: CompiledGame, ranges: np.ndarray, seed: int) -> Bot:
    return with_inputs(bot, list(_wanted(game, ranges, {had.name: had for had in bot.inputs})), seed)


def moved(bot: Bot, game: CompiledGame) -> Bot:
    """To other rules, with the inputs that mean the same there."""
    is_same_code = bot.code_hash == game.code_hash
    kept = [had for had in bot.inputs if had.name in game.by_name and (is_same_code or not had.name.startswith(LOCAL))]
    return replace(with_inputs(bot, kept), code_hash=game.code_hash)


def is_head_start(bot: Bot, game: CompiledGame) -> bool:
    """Whether the game still has most of the state that the bot knows, with however many players."""
    known, present = ({name.split()[0] for name in names if "[" in name} for names in (bot.rows, game.by_name))
    return 2 * len(known & present) > len(known)
