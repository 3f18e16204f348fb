"""What a bot plays for, and in which units, from the outcomes of its latest games."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from simulator._bots.bot import Bot, Goal
from simulator._bots.course import Course
from simulator._machine.layout import WHOLE_WIN
from simulator._machine.learner import words as w

NO_AIMS = w.Aims(win=1, par=0, lead=0, turn=0, decision=0, unfinished=0, temperature=0, scale=1)
_HASTE = 0.005  # What a whole game's turns cost, in wins. Or else a bot that is sure to win would dawdle.
_TEMPERATURE = 0.03  # In wins, where one choice decides a game.
_AMONG_RIVALS = 0.09  # The same where it picks on others. Or else each seed's bot would favour other roles.
_PRIDE = 0.01  # What a usual lead is worth, in wins. Or else its choices in a decided game would be arbitrary.
_STALL = 0.04  # What a round of a standoff costs, in wins.
_LOSS_IN_GAMES = 4  # Where only speed counts, a loss is as bad as so many games' turns.


class Moments(NamedTuple):
    mean: float
    deviation: float

    @classmethod
    def of(cls, numbers: np.ndarray) -> "Moments":
        """Summed exactly, to be the same on any processor."""
        values = numbers.astype(float).tolist()
        mean = math.fsum(values) / len(values)
        return cls(mean, math.sqrt(math.fsum((value - mean) * (value - mean) for value in values) / len(values)))


def goal_of(course: Course, outcomes: np.ndarray) -> Goal:
    """From games played at random."""
    finished = outcomes[outcomes[:, w.FINISHED] == 1]
    if course.sides is not w.Sides.TOGETHER:
        return Goal.WIN
    if course.has_score and not (course.is_cooperative and finished[:, w.DECIDED].any()):
        return Goal.SCORE
    return Goal.SOON if finished[:, w.SHARE].all() else Goal.WIN


def figure_of(goal: Goal, outcomes: np.ndarray) -> np.ndarray:
    """For each game, in wins, points or turns, and signed so that more is better."""
    if goal is Goal.WIN:
        return outcomes[:, w.SHARE] / WHOLE_WIN
    if goal is Goal.SCORE:
        return np.where(outcomes[:, w.FINISHED], outcomes[:, w.FINAL_LEAD], outcomes[:, w.FINAL_LEAD].clip(max=0))
    is_lost = (outcomes[:, w.FINISHED] == 1) & (outcomes[:, w.SHARE] == 0)
    return -outcomes[:, w.TURNS] - is_lost * _LOSS_IN_GAMES * Moments.of(outcomes[:, w.TURNS]).mean


def expected_outcome(bot: Bot, worth: float) -> float:
    """A position's worth as a chance to win, a final score or a game's turns; without what haste costs in a game."""
    haste = _HASTE * bot.aims.scale
    if bot.goal is Goal.SOON:
        return -worth - haste
    return worth + 3 * haste if bot.goal is Goal.SCORE else min(max(worth + bot.aims.par + 3 * haste, 0), 1)


def long_game(outcomes: np.ndarray, column: int = w.TURNS) -> int:
    """What nine games in ten stay within."""
    return int(np.sort(outcomes[:, column])[len(outcomes) * 9 // 10])


def aimed(bot: Bot, course: Course, outcomes: np.ndarray, bearing: int, is_guided: bool) -> Bot:
    """A guided bot plays much for the lead, which tells it something before it can win.

    `bearing` is 0 in a game without standoffs.
    """
    turns, decisions = (max(Moments.of(outcomes[:, column]).mean, 1) for column in (w.TURNS, w.CHOICES_MADE))
    figure, lead = Moments.of(figure_of(bot.goal, outcomes)), Moments.of(outcomes[:, w.FINAL_LEAD])
    unit = 0.5 if bot.goal is Goal.WIN else max(figure.deviation, abs(figure.mean) / 6, 0.5)
    haste = 2 * _HASTE * unit
    aims = NO_AIMS._replace(turn=haste / turns, decision=haste / decisions / 2, unfinished=unit / 2, scale=unit)
    if bot.goal is Goal.WIN:
        temperature = _AMONG_RIVALS if bot.picks_rivals else _TEMPERATURE
        aims = aims._replace(par=0.5, temperature=temperature / math.sqrt(max(decisions / course.players, 1)))
    elif bot.goal is Goal.SCORE:
        aims = aims._replace(win=0, lead=1, unfinished=4 * unit + abs(figure.mean))
    else:
        aims = aims._replace(win=_LOSS_IN_GAMES * turns, par=1, turn=1, unfinished=_LOSS_IN_GAMES * turns)
    if bearing:
        aims = aims._replace(stall=_STALL / course.players, bearing=bearing)
    usual_lead = max(lead.deviation, abs(lead.mean) / 4, 1)
    if is_guided and bot.goal is not Goal.SCORE:
        aims = aims._replace(lead=unit / 2 / usual_lead)
    elif bot.goal is Goal.WIN:
        aims = aims._replace(lead=_PRIDE / usual_lead)
    is_all_about_wins = bot.goal is Goal.WIN and not (is_guided or aims.stall) and outcomes[:, w.FINISHED].mean() > 0.98
    aims = aims._replace(squash=is_all_about_wins)
    weights = bot.weights.astype(np.float32)
    if bot.inputs:
        weights.reshape(-1)[w.THIRD : w.THIRD_BIAS + 1] *= min(bot.aims.scale / aims.scale, 100)
    return replace(
        bot,
        aims=w.Aims(*map(float, aims)),
        weights=weights.astype(np.float16),
        patience=max(10 * long_game(outcomes), 200),
    )
