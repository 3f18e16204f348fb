"""How much there is to learn: a ladder from random play to the bot. Each rung slips less than the one below."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from simulator._bots.bot import Goal
from simulator._bots.machine import policy_of
from simulator._bots.native.layout import PARTS, SHARE, WINNERS, BotPolicy
from simulator._bots.rewards import figure_of
from simulator._bots.self_play import GameSeries, SelfPlay, seed_of
from simulator._bots.trained import Measured, TrainedBot
from simulator._machine.layout import WHOLE_WIN
from simulator._position.layout import Sides

_STEP, _LONGEST_RUNG = math.log(3), math.log(4)  # In log-odds. A step is to win 3 games of 4.
_MOST_RUNGS, _FEWEST_GAMES, _WORK_A_CONTEST = 24, 120, 6e8
_Z = 1.96


class _LogOdds(NamedTuple):
    value: float
    variance: float

    @classmethod
    def of(cls, shares: np.ndarray) -> "_LogOdds":
        games = len(shares)
        rate = (shares.sum() + 0.5) / (games + 1)
        return cls(math.log(rate / (1 - rate)), (shares.var() + 0.25 / games) / games / (rate * (1 - rate)) ** 2)


class Ladder:
    def __init__(self, self_play: SelfPlay, trained: TrainedBot, seed: int, most_games: int) -> None:
        self._self_play, self._game, self._bot = self_play, self_play.game, trained.bot
        self._seed, self._contests, players = seed, 0, self_play.game.players
        games = max(min(_WORK_A_CONTEST / trained.record.work_a_game, most_games), _FEWEST_GAMES)
        self._games = int(games) // players * players

    def steps(self) -> Measured:
        """The rungs are found on other games than they are measured on."""
        slips, at = [1.0, 0.0], 0
        while at < len(slips) - 1:
            if (
                len(slips) <= _MOST_RUNGS
                and self._lead(slips[at + 1], slips[at], self._games // 2).value > _LONGEST_RUNG
            ):
                slips.insert(at + 1, (math.sqrt(slips[at]) + math.sqrt(slips[at + 1])) ** 2 / 4)
            else:
                at += 1
        leads = [self._lead(better, worse, self._games) for worse, better in pairwise(slips)]
        total, variance = map(math.fsum, zip(*leads, strict=True))
        return Measured(total / _STEP, _Z * math.sqrt(variance) / _STEP, self._games * len(leads))

    def _player(self, slips: float) -> BotPolicy:
        policy = policy_of(self._bot, self._game)
        policy.slips = int(slips * PARTS)
        return policy

    def _outcomes(self, slips: float, others: float, games: int) -> np.ndarray:
        self._contests += 1
        rivals = None if self._game.sides is Sides.TOGETHER else self._player(others)
        last_turn = min(self._bot.patience, self._game.most_turns)
        series = GameSeries(seed_of(self._seed, self._contests), last_turn, rivals)
        return self._self_play.play(self._player(slips), series, games)

    def _lead(self, better: float, worse: float, games: int) -> _LogOdds:
        """One player's at a table of the other, over one of those. A tie counts half."""
        goal, sides, players = self._bot.goal, self._game.sides, self._game.players
        ours = self._outcomes(better, worse, games)
        if goal is Goal.WIN and sides is Sides.RIVALS:
            odds = _LogOdds.of(ours[:, SHARE] / WHOLE_WIN + (ours[:, WINNERS] == 0) / players)
            return odds._replace(value=odds.value + math.log(players - 1))
        theirs = self._outcomes(worse, worse, games)
        if goal is Goal.WIN and sides is Sides.TEAMS:
            odds, usual = (
                _LogOdds.of(each[:, SHARE] / WHOLE_WIN + (each[:, WINNERS] == 0) / 2) for each in (ours, theirs)
            )
            return _LogOdds(odds.value - usual.value, odds.variance + usual.variance)
        figures = figure_of(goal, np.concatenate([ours, theirs]))
        return _LogOdds.of((np.sign(figures[:games] - figures[games:]) + 1) / 2)
