"""Chooses how far a finished bot looks ahead."""

import math
from dataclasses import replace

from simulator._bots.bot import Bot
from simulator._bots.config import SEARCH, WORK_AN_EFFORT
from simulator._bots.contests import Contests
from simulator._bots.native.layout import MOST_DEPTH
from simulator._position.game import CompiledGame

_GAMES_TIMED, _LEAST_GROWTH, _USUAL_GROWTH = 16, 1.02, 2
_CHEAP, _WORK_A_TEST = 0.25, 0.02  # As parts of what it can afford, and of the effort.


def deepened(bot: Bot, game: CompiledGame, contests: Contests, effort: float) -> Bot:
    """With dice it looks further only if that surely gains something. Without, it does unless that surely does not.

    There it ends on an even depth, so that it sees a rival's reply to its last move, and a cheap step needs no test.
    """
    if game.has_secrets:
        return bot
    affordable, work = SEARCH.deep_game * math.sqrt(effort), contests.work_a_game(bot, bot, _GAMES_TIMED)
    while bot.depth + 2 < MOST_DEPTH - SEARCH.deeper_in_an_exam and _USUAL_GROWTH * work < affordable:
        deeper = replace(bot, depth=bot.depth + (1 if game.has_dice or bot.depth == 1 else 2))
        more = contests.work_a_game(deeper, deeper, _GAMES_TIMED)
        if not _LEAST_GROWTH * work < more <= affordable:
            break
        if game.has_dice or (bot.depth > 1 and more > _CHEAP * affordable):
            gain = contests.gain(deeper, bot, _WORK_A_TEST * effort * WORK_AN_EFFORT, more)
            if gain.value + (-gain.margin if game.has_dice else gain.margin) < SEARCH.least_gain * bot.reward.scale:
                break
        bot, work = deeper, more
        if bot.depth == SEARCH.thorough_depth and work <= _CHEAP * affordable:
            thorough = replace(bot, is_thorough=True)
            if (more := contests.work_a_game(thorough, thorough, _GAMES_TIMED)) <= affordable:
                bot, work = thorough, more
    return bot
