"""Loads the bots' machine code, and lays out what it works on."""

import math
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from simulator._bots.bot import Bot, Input
from simulator._bots.config import SEARCH
from simulator._bots.native import layout
from simulator._bots.native.layout import BotPolicy, Search
from simulator._engine.chunks import aligned, aligned_copy
from simulator._machine import native
from simulator._machine.stepper_layout import MOST_ITEMS
from simulator._machine.structs import NULL, STRIDE, in_strides
from simulator._position.compiled import CompiledPosition, OptionKey
from simulator._position.game import CompiledGame
from simulator._position.layout import KINDS_OF_ITEM
from simulator._position.observer import observer_of

_HERE = Path(__file__).parent
SOURCES = [_HERE / "config.py", *sorted(_HERE.glob("native/*.py")), *sorted(_HERE.parent.glob("_position/*.py"))]
LEARNER = native.Library("simulator._bots.native.drivers", SOURCES)
_MOST, _NO_KNOTS = 2**31 - 1, (0,) * layout.KNOT_NUMBERS
Ban = tuple[OptionKey, ...]  # Options that one seat may not take.


class Level(NamedTuple):
    """How a player falls short of the expert. `BotPolicy` has the same fields."""

    blur: float
    greed: float


def policy_of(bot: Bot, game: CompiledGame, surveys: bool = False) -> BotPolicy:
    """With `surveys`, it observes all features and notes their ranges. Only its inputs reach the network."""
    features = game.features if surveys else [game.by_name[given.name] for given in bot.inputs]
    observer = observer_of(game, features, bot.traits, notes_ranges=surveys)
    by_name = {given.name: _knots_of(given, bot.rows[given.name].start) for given in bot.inputs}
    knots = np.array([*(by_name.get(feature.name, _NO_KNOTS) for feature in features), _NO_KNOTS], np.int32)
    by_block = knots[observer.feature_of].reshape(-1, STRIDE, layout.KNOT_NUMBERS).swapaxes(1, 2)
    policy = BotPolicy(
        observer=observer,
        knots=aligned_copy(by_block, np.int32),
        answer_inputs=NULL if surveys else _answer_inputs(knots[observer.of_answers]),
        traits=np.array([bot.traits.bits.get(site, 0) for site in range(game.site_count)], np.int64),
        weights=aligned(layout.BIAS_ROW * layout.WIDE).reshape(-1, layout.WIDE),
        first_layer=aligned(2 * bot.weights.size, np.int16).reshape(-1, 2, layout.WIDE),
        first_rows=np.array([layout.BIAS_ROW, *(rows.start for rows in bot.rows.values())]) - layout.BIAS_ROW,
        second_layer=aligned(layout.WIDE * layout.NARROW, np.int16).reshape(-1, layout.NARROW, 2),
        reward=np.array(bot.reward, float),
        patience=bot.patience,
        depth=1 if game.has_secrets else bot.depth,
        branches=layout.MOST_BRANCHES if bot.is_thorough else SEARCH.branches,
    )
    set_weights(policy, bot.weights.astype(np.float32))
    return policy


def _knots_of(given: Input, first_row: int) -> tuple[int, ...]:
    """The factor is rounded up, so that a number at a knot does not fall short of it."""
    knots, parts = given.knots, layout.BETWEEN_KNOTS / (given.step or 1)
    factor = np.float32(parts)
    factor_bits = int(factor.view(np.int32)) + (float(factor) < parts)
    even_up_to = _MOST if given.is_label or given.step else layout.EXACT_KNOTS
    zero = (first_row - given.first) * layout.BETWEEN_KNOTS
    return max(knots[0], -_MOST), min(knots[-1], _MOST), even_up_to, factor_bits, zero


def _answer_inputs(knots: np.ndarray) -> np.ndarray:
    """None, unless they all have a knot for each small number."""
    highest, factors = knots[..., layout.HIGHEST], knots[..., layout.PARTS_A_UNIT].view(np.float32)
    if (factors[highest > 0] != layout.BETWEEN_KNOTS).any():
        return NULL
    return np.stack([2 * knots[..., layout.ENTRY_OF_ZERO], highest], axis=-1).astype(np.int64)


def set_weights(policy: BotPolicy, weights: np.ndarray) -> None:
    """Both layers' are rounded to 16 bits, each as finely as its sums allow."""
    first, second = weights[layout.BIAS_ROW :], weights[: layout.NARROW].reshape(layout.WIDE, -1)
    first_scale = _scale_for(max(float(np.abs(first).max()), float(np.abs(first[1:] - first[:-1]).max(initial=0))))
    rounded = np.rint(first * np.float32(first_scale)).astype(np.int16)
    largest_sum = float(np.abs(second.astype(float)).reshape(2, -1, layout.NARROW).sum(axis=1).max())
    second_scale = _scale_for(max(largest_sum / 2, float(np.abs(second).max())))
    policy.weights[:] = weights[: layout.BIAS_ROW]
    policy.first_layer[layout.BIAS_ROW :, 0] = rounded
    policy.first_layer[layout.BIAS_ROW : -1, 1] = rounded[1:] - rounded[:-1]
    policy.second_layer[:] = np.rint(second * np.float32(second_scale)).reshape(-1, 2, layout.NARROW).swapaxes(1, 2)
    highest = np.maximum.reduceat(rounded, policy.first_rows).clip(0).sum(axis=0, dtype=np.int64).max()
    policy.shift = max((int(highest) * layout.BETWEEN_KNOTS).bit_length() - 15, 0)
    policy.unit = 2**policy.shift / (first_scale * layout.BETWEEN_KNOTS * second_scale)


def _scale_for(largest: float) -> float:
    """The power of two by which it stays within 15 bits."""
    return 2.0 ** (15 - math.frexp(max(largest, 1) * 1.01)[1])


def at_level(policy: BotPolicy, level: Level | None) -> BotPolicy:
    if level:
        policy.blur, policy.greed, policy.depth = level.blur, level.greed, 1
    return policy


def forbid(policy: BotPolicy, ban: Ban) -> None:
    policy.bans, policy.ban_count = np.array(ban, np.int64), len(ban)


def search_in(position: CompiledPosition) -> Search:
    game = position.game
    inputs, saved_words = in_strides(len(game.features)) + STRIDE, game.saved_words + game.stepper.frame_words
    width = STRIDE * inputs  # At worst each has a block to itself.
    changes = layout.MOST_WAITING * inputs
    rows = 4 * (changes + SEARCH.most_subsets)
    return Search(
        position=position.native,
        traits=np.zeros(game.site_count, np.int64),
        saved=np.zeros(saved_words * (1 if game.has_secrets else layout.MOST_DEPTH), np.int64),
        saved_words=saved_words,
        nodes=np.zeros(layout.MOST_DEPTH * layout.NODE_WORDS),
        policies=np.zeros(game.players, np.int64),
        entries=aligned(game.players * width, np.int32),
        width=width,
        sums=aligned(game.players * layout.WIDE, np.int32),
        best_entries=aligned(width, np.int32),
        old_entries=aligned(changes, np.int32),
        new_entries=aligned(changes, np.int32),
        rows=np.zeros(rows, np.int32),
        factors=np.zeros(rows, np.int16),
        changes_up_to=np.zeros(layout.MOST_WAITING + 1, np.int64)[1:],
        pairs_up_to=np.zeros(SEARCH.most_subsets, np.int64),
        second_sums=aligned(SEARCH.most_subsets * layout.NARROW),
        candidates=np.zeros(SEARCH.most_subsets * layout.CANDIDATE_WORDS, np.int64),
        certain=np.zeros(SEARCH.most_subsets),
        waiting_entries=aligned(layout.MOST_WAITING * width, np.int32),
        outputs=np.zeros(SEARCH.most_subsets),
        units=aligned(SEARCH.most_subsets * layout.WIDE, np.int16),
        subsets=np.zeros(SEARCH.most_subsets, np.int64),
        of_kind=np.zeros(KINDS_OF_ITEM, np.int64),
        untried=np.zeros(layout.MOST_BRANCHES, np.int64),
        noise=_gumbel_quantiles(),
        values=np.zeros(layout.MOST_CANDIDATES),
        leads=np.zeros(layout.MOST_CANDIDATES),
        appeals=np.zeros(layout.MOST_CANDIDATES),
        best_flags=np.zeros(MOST_ITEMS, np.int64),
    )


@cache
def _gumbel_quantiles() -> np.ndarray:
    """Rounded, since the last digits of a logarithm differ between systems."""
    return np.array([round(-math.log(-math.log((at + 0.5) / layout.NOISES)), 4) for at in range(layout.NOISES)])
