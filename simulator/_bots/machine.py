"""Loads the bots' machine code, and lays out what it works on."""

import math
from functools import cache
from pathlib import Path

import numpy as np

from simulator._bots.bot import Bot
from simulator._bots.config import SEARCH
from simulator._bots.native import layout
from simulator._bots.native.layout import BotPolicy, Knots, Search
from simulator._engine.chunks import aligned
from simulator._machine import native
from simulator._machine.stepper_layout import MOST_ITEMS
from simulator._position.compiled import CompiledPosition, OptionKey
from simulator._position.game import CompiledGame

_HERE = Path(__file__).parent
SOURCES = [_HERE / "config.py", *sorted(_HERE.glob("native/*.py")), *sorted(_HERE.parent.glob("_position/*.py"))]
LEARNER = native.Library("simulator._bots.native.drivers", SOURCES)
Ban = tuple[OptionKey, ...]  # Options that one seat may not take.


def policy_of(bot: Bot, game: CompiledGame, surveys: bool = False) -> BotPolicy:
    """With `surveys`, it observes all features and notes their ranges. Only its inputs reach the network."""
    features = game.features if surveys else [game.by_name[given.name] for given in bot.inputs]
    knots = {
        given.name: Knots(
            bot.rows[given.name].start - given.first, given.knots[0], given.knots[-1], given.is_label, given.step
        )
        for given in bot.inputs
    }
    weights = aligned(bot.weights.size + layout.WIDE)[: bot.weights.size].reshape(bot.weights.shape)
    weights[:] = bot.weights
    return BotPolicy(
        observer=game.observer(features, bot.traits, notes_ranges=surveys),
        knots=np.array([knots.get(feature.name, (0, 0, 0, 0, 0)) for feature in features], np.int64),
        traits=np.array([bot.traits.bits.get(site, 0) for site in range(game.site_count)], np.int64),
        weights=weights,
        reward=np.array(bot.reward, float),
        patience=bot.patience,
        depth=1 if game.has_secrets else bot.depth,
        branches=layout.MOST_BRANCHES if bot.is_thorough else SEARCH.branches,
    )


def forbid(policy: BotPolicy, ban: Ban) -> None:
    policy.bans, policy.ban_count = np.array(ban, np.int64), len(ban)


def search_in(position: CompiledPosition) -> Search:
    game = position.game
    width, saved_words = len(game.features) + 1, game.saved_words + game.stepper.frame_words
    return Search(
        position=position.native,
        traits=np.zeros(game.site_count, np.int64),
        saved=np.zeros(saved_words * (1 if game.has_secrets else layout.MOST_DEPTH), np.int64),
        saved_words=saved_words,
        nodes=np.zeros(layout.MOST_DEPTH * layout.NODE_WORDS),
        seen=np.zeros(3 * width, np.int64),
        width=width,
        first_seen=np.zeros(width, np.int64),
        changed=np.zeros(width, np.int64),
        pairs=np.zeros(8 * width + 4, np.int32),
        layers=aligned(4 * layout.WIDE),
        groups=np.zeros(4 * layout.MOST_GROUPED, np.int64),
        noise=_gumbel_quantiles(),
        values=np.zeros(layout.MOST_CANDIDATES),
        best_flags=np.zeros(MOST_ITEMS, np.int64),
    )


@cache
def _gumbel_quantiles() -> np.ndarray:
    """Rounded, since the last digits of a logarithm differ between systems."""
    return np.array([round(-math.log(-math.log((at + 0.5) / layout.NOISES)), 4) for at in range(layout.NOISES)])
