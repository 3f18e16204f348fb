"""Teaches a bot that one seat may not take some options, so that it no longer saves up for them or builds on them."""

import json
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from simulator._bots.bot import Bot
from simulator._bots.config import BANS, SCHEDULE, WORK_AN_EFFORT
from simulator._bots.jobs import learner_version
from simulator._bots.machine import Ban
from simulator._bots.rewards import figure_of
from simulator._bots.schedule import Purpose
from simulator._bots.self_play import GameSeries, SelfPlay, Stretch, seed_of
from simulator._bots.trained import Measured, TrainedBot
from simulator._cache import Cache
from simulator._errors import FairdiceError
from simulator._position.game import CompiledGame


@dataclass(frozen=True)
class _Outcome:
    bot: Bot | None  # None if no lesson was needed, or none helped.


_OUTCOMES = Cache("bans", _Outcome, 4000)


class BanLessons:
    """The other seats keep playing as they did. Lessons and tests are of the network alone, with no deeper search."""

    def __init__(self, trained: TrainedBot, game: CompiledGame, pool: Executor | None, stop: np.ndarray) -> None:
        self._trained, self._game, self._pool, self._stop = trained, game, pool, stop
        self._usual = replace(trained.bot, depth=1)
        self._work = WORK_AN_EFFORT * min(SCHEDULE.short_lesson, trained.effort / 10)
        self._little = BANS.little * trained.bot.reward.scale

    def bot_for(self, ban: Ban) -> Bot | None:
        """None if it does as well by just taking its next best option. A deeper search always has to know of a ban."""
        key = json.dumps([learner_version(), self._trained.digest, self._game.rules_hash, ban])
        if not (outcome := _OUTCOMES.get(key)):
            outcome = _Outcome(None)
            with suppress(FairdiceError):  # If the ban itself brings that fault, the experiment will tell of it.
                outcome = _Outcome(self._best_for(ban))
            _OUTCOMES.put(key, outcome)
        depth = self._trained.bot.depth
        return replace(outcome.bot or self._usual, depth=depth) if outcome.bot or depth > 1 else None

    def _best_for(self, ban: Ban) -> Bot | None:
        best, figures = None, self._figures(self._usual, ban)
        for number, size in enumerate(BANS.lessons):
            loss = Measured.of(self._usual_figures - figures)
            if loss.value - loss.margin <= self._little:
                break
            taught = self._taught(best or self._usual, ban, size, number)
            after = self._figures(taught, ban)
            gain = Measured.of(after - figures)
            if gain.value <= gain.margin or gain.value - gain.margin <= size * self._gain_without_a_ban:
                break
            best, figures = taught, after
            if gain.value - gain.margin <= self._little:
                break
        return best

    @cached_property
    def _gain_without_a_ban(self) -> float:
        """A weak bot gains from any lesson, and that must not pass for a plan."""
        taught = self._taught(self._usual, (), BANS.lessons[0], 0)
        return Measured.of(self._figures(taught, ()) - self._usual_figures).value

    @cached_property
    def _self_play(self) -> SelfPlay:
        return SelfPlay(self._game, self._pool, self._stop)

    @cached_property
    def _usual_figures(self) -> np.ndarray:
        return self._figures(self._usual, ())

    def _series(self, ban: Ban, *purpose: int) -> GameSeries:
        last_turn = min(self._usual.patience, self._game.most_turns)
        return GameSeries(seed_of(self._trained.seed, Purpose.BAN, *purpose), last_turn, self._usual, ban=ban)

    def _figures(self, bot: Bot, ban: Ban) -> np.ndarray:
        affordable = SCHEDULE.test_of_a_lesson * self._work / self._trained.record.work_a_game
        games, players = min(max(int(affordable), BANS.fewest_test_games), BANS.most_test_games), self._game.players
        return figure_of(bot.goal, self._self_play.play(bot, self._series(ban), games // players * players))

    def _taught(self, bot: Bot, ban: Ban, size: float, number: int) -> Bot:
        for at, cycle in enumerate(BANS.cycles):
            is_last = at == len(BANS.cycles) - 1
            work, rate = int(self._work * size * cycle.work) + 1, BANS.last_rate if is_last else 1
            stretch = Stretch(work, cycle, rate=rate, revives=not is_last)
            bot = self._self_play.train(bot, self._series(ban, number, at), stretch)
        return bot
