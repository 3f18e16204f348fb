"""Measures one player against another, in as many games as some work allows."""

from dataclasses import replace

import numpy as np

from simulator._bots.bot import Bot, Goal
from simulator._bots.config import SCHEDULE
from simulator._bots.native.layout import BotPolicy
from simulator._bots.rewards import figure_of
from simulator._bots.self_play import GameSeries, SelfPlay
from simulator._bots.trained import Measured
from simulator._position.layout import Sides

Player = Bot | BotPolicy


class Contests:
    """All are on the same dice."""

    def __init__(self, self_play: SelfPlay, goal: Goal, series: GameSeries) -> None:
        self._self_play, self._goal, self._series, self._game = self_play, goal, series, self_play.game

    def outcomes(self, player: Player, others: Player, games: int) -> np.ndarray:
        is_alone = self._game.sides is Sides.TOGETHER or player is others
        return self._self_play.play(player, replace(self._series, others=None if is_alone else others), games)

    def figures(self, player: Player, others: Player, games: int) -> np.ndarray:
        return figure_of(self._goal, self.outcomes(player, others, games))

    def work_a_game(self, player: Player, others: Player, games: int = SCHEDULE.fewest_test_games) -> float:
        before = self._self_play.work
        self.outcomes(player, others, games)
        return max((self._self_play.work - before) / games, 1)

    def games_for(self, work: float, work_a_game: float) -> int:
        games, players = (
            min(max(work / work_a_game, SCHEDULE.fewest_test_games), SCHEDULE.most_test_games),
            self._game.players,
        )
        return int(games) // players * players

    def gain(self, player: Player, old: Bot, work: float, work_a_game: float | None = None) -> Measured:
        """At a table of the old one, over what that gets there itself."""
        games = self.games_for(work / 2, work_a_game or self.work_a_game(old, old))
        return Measured.of(self.figures(player, old, games) - self.figures(old, old, games))
