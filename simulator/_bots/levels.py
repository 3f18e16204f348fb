"""Players as people are. They see one step ahead, overrate what scores at once, and misjudge options that are close.

How much they misjudge is fitted to each game, so that their answers cost a set part of what random ones would.
"""

import itertools
from functools import lru_cache

import numpy as np

from simulator._bots.config import LEVELS
from simulator._bots.machine import Level, at_level, policy_of
from simulator._bots.playing import PolicyPlayer
from simulator._bots.self_play import seed_of
from simulator._bots.trained import TrainedBot
from simulator._model import chance
from simulator._model.learned import CASUAL, NOVICE
from simulator._position.game import CompiledGame

_COSTS = {NOVICE: LEVELS.novice, CASUAL: LEVELS.casual}
_BLURS = [float(f"{2 ** (step / 8):.3g}") for step in range(-120, 17)]  # So that no last digit of exp decides.
_SEED, _LAST_TURN, _MOST_GAMES = seed_of(2**33), 1000, 2000


def level_of(trained: TrainedBot, game: CompiledGame, name: str) -> Level:
    return _levels(trained, game)[name]


@lru_cache(maxsize=8)
def _levels(trained: TrainedBot, game: CompiledGame) -> dict[str, Level]:
    questions = _weighed(trained, game)
    if not questions:
        return dict.fromkeys(_COSTS, Level(_BLURS[0], 0))
    starts = np.cumsum([0, *(answers.shape[1] for answers in questions[:-1])])
    question = np.repeat(range(len(questions)), [answers.shape[1] for answers in questions])
    values, leads, appeals = np.concatenate(questions, axis=1)
    losses = np.maximum.reduceat(values, starts)[question] - values
    gains = np.maximum.reduceat(leads, starts) - np.minimum.reduceat(leads, starts)
    usual_gain = gains[gains > 0].mean() if gains.any() else np.inf

    def cost(logits: np.ndarray) -> float:
        odds = np.exp(logits - np.maximum.reduceat(logits, starts)[question])
        return float((np.add.reduceat(odds * losses, starts) / np.add.reduceat(odds, starts)).mean())

    costs = [cost(appeals / blur + LEVELS.greed * leads / usual_gain) for blur in _BLURS]
    at_random, levels = cost(np.zeros_like(values)), {}
    for name, part in _COSTS.items():
        blur = next((blur for blur, each in zip(_BLURS, costs, strict=True) if each >= part * at_random), _BLURS[-1])
        levels[name] = Level(blur, float(f"{LEVELS.greed * blur / usual_gain:.3g}"))
    return levels


def _weighed(trained: TrainedBot, game: CompiledGame) -> list[np.ndarray]:
    """For each question of some games: the answers' values, the leads after them, and their appeal without noise."""
    bot = trained.bot
    policy = at_level(policy_of(bot, game), Level(1e-12, 0))
    policy.reward[:] = bot.reward._replace(temperature=0)
    player, found = PolicyPlayer(game, [policy] * game.players, _LAST_TURN), list[np.ndarray]()
    search = player.search
    for number in itertools.takewhile(lambda _: len(found) < LEVELS.questions, range(_MOST_GAMES)):
        player.start(chance.game_key(_SEED, number))
        player.catch_up()
        while not player.position.has_stopped and len(found) < LEVELS.questions:
            answer = player.think(player.position.registers.options)
            tried = np.flatnonzero(np.abs(search.values) < 1e100)
            if len(tried) > 1:
                found.append(np.array([search.values[tried], search.leads[tried], search.appeals[tried]]))
            player.hear(answer)
            player.catch_up()
    return found
