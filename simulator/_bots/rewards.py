"""What a bot plays for, and in which units, from the outcomes of its latest games."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from simulator._bots.bot import Bot, Goal
from simulator._bots.config import REWARD
from simulator._bots.native.layout import (
    DECIDED,
    DECISIONS,
    FINAL_LEAD,
    FINISHED,
    SHARE,
    THIRD,
    THIRD_BIAS,
    TURNS,
    Reward,
)
from simulator._machine.layout import WHOLE_WIN
from simulator._position.game import CompiledGame
from simulator._position.layout import Sides, Trait


class Moments(NamedTuple):
    mean: float
    deviation: float

    @classmethod
    def of(cls, numbers: np.ndarray) -> "Moments":
        """Summed exactly, to be the same on any processor."""
        values = numbers.astype(float).tolist()
        mean = math.fsum(values) / len(values)
        return cls(mean, math.sqrt(math.fsum((value - mean) * (value - mean) for value in values) / len(values)))


def goal_of(game: CompiledGame, outcomes: np.ndarray) -> Goal:
    """From games played at random."""
    finished = outcomes[outcomes[:, FINISHED] == 1]
    if game.plays_for_score:
        return Goal.SCORE
    if game.sides is not Sides.TOGETHER:
        return Goal.WIN
    if game.has_score and not (game.is_cooperative and finished[:, DECIDED].any()):
        return Goal.SCORE
    return Goal.SOON if finished[:, SHARE].all() else Goal.WIN


def figure_of(goal: Goal, outcomes: np.ndarray) -> np.ndarray:
    """For each game, in wins, points or turns, and signed so that more is better."""
    if goal is Goal.WIN:
        return outcomes[:, SHARE] / WHOLE_WIN
    if goal is Goal.SCORE:
        return np.where(outcomes[:, FINISHED], outcomes[:, FINAL_LEAD], outcomes[:, FINAL_LEAD].clip(max=0))
    is_lost = (outcomes[:, FINISHED] == 1) & (outcomes[:, SHARE] == 0)
    return -outcomes[:, TURNS] - is_lost * REWARD.loss_in_games * Moments.of(outcomes[:, TURNS]).mean


def expected_outcome(bot: Bot, value: float) -> float:
    """A position's value as a chance to win, a final score or a game's turns; without what haste costs in a game."""
    haste = REWARD.haste * bot.reward.scale
    if bot.goal is Goal.SOON:
        return -value - haste
    return value + 3 * haste if bot.goal is Goal.SCORE else min(max(value + bot.reward.par + 3 * haste, 0), 1)


def long_game(outcomes: np.ndarray, column: int = TURNS) -> int:
    """What nine games in ten stay within."""
    return int(np.sort(outcomes[:, column])[len(outcomes) * 9 // 10])


def with_reward(
    bot: Bot, game: CompiledGame, outcomes: np.ndarray, quiet_turns: int, guidance: float, is_probed: bool = False
) -> Bot:
    """A guided bot plays much for the lead, which tells it something before it can win.

    It tolerates so many `quiet_turns`, or with 0 any number.
    """
    turns, decisions = (max(Moments.of(outcomes[:, column]).mean, 1) for column in (TURNS, DECISIONS))
    figure, lead = Moments.of(figure_of(bot.goal, outcomes)), Moments.of(outcomes[:, FINAL_LEAD])
    unit = 0.5 if bot.goal is Goal.WIN else max(figure.deviation, abs(figure.mean) / 6, 0.5)
    haste = 2 * REWARD.haste * unit
    reward = Reward(turn=haste / turns, decision=haste / decisions / 2, unfinished=unit / 2, scale=unit)
    one_win = 2 * unit  # The settings are in wins.
    temperature = REWARD.temperature * (REWARD.decisive if bot.is_decisive else REWARD.bluffing if is_probed else 1)
    temperature = one_win * (
        REWARD.temperature_among_rivals if bot.traits.include(Trait.PICKS_A_RIVAL) else temperature
    )
    temperature /= math.sqrt(max(decisions / game.players - 2, 1))
    if bot.goal is Goal.WIN:
        reward = reward._replace(par=0.5, temperature=temperature)
    elif bot.goal is Goal.SCORE:
        reward = reward._replace(win=0, lead=1, unfinished=4 * unit + abs(figure.mean))
        reward = reward if game.sides is Sides.TOGETHER else reward._replace(temperature=temperature)
    else:
        loss = REWARD.loss_in_games * turns
        reward = reward._replace(win=loss, par=1, turn=1, unfinished=loss)
    if quiet_turns:
        reward = reward._replace(standoff=one_win * REWARD.standoff / game.players, quiet_turns=quiet_turns)
    usual_lead = max(lead.deviation, abs(lead.mean) / 4, 1)
    is_guided = guidance > 0 and game.stepper.has_standing
    if is_guided and bot.goal is not Goal.SCORE:
        reward = reward._replace(lead=guidance * unit / 2 / usual_lead)
    elif bot.goal is Goal.WIN:
        reward = reward._replace(lead=REWARD.lead / usual_lead)
    is_only_for_wins = bot.goal is Goal.WIN and not (is_guided or reward.standoff)
    reward = reward._replace(squash=is_only_for_wins and outcomes[:, FINISHED].mean() > 0.98)
    weights = bot.weights.astype(np.float32)
    if bot.inputs:
        weights.reshape(-1)[THIRD : THIRD_BIAS + 1] *= min(bot.reward.scale / reward.scale, 100)
    patience = max(10 * long_game(outcomes), 200)
    return replace(bot, reward=Reward(*map(float, reward)), patience=patience).with_weights(weights)
