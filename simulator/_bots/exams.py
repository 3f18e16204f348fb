"""Sets rivals of other kinds on a finished bot. A challenger that learns as it does could miss the same idea."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from simulator._bots.bot import Bot
from simulator._bots.config import EXAMS, SCHEDULE, SEARCH
from simulator._bots.contests import Contests, Player
from simulator._bots.machine import policy_of
from simulator._bots.native.layout import DECISIONS, FINAL_LEAD, RANKS, BotPolicy
from simulator._bots.rewards import Moments, figure_of
from simulator._bots.self_play import GameSeries, SelfPlay, seed_of
from simulator._bots.trained import Examiner, Measured
from simulator._bots.weights import noise
from simulator._errors import FairdiceError
from simulator._position.layout import Sides

_GAMES_TIMED = 2


class Exams:
    """Each examiner may take `work`, and is left out if that is too little for it."""

    def __init__(self, self_play: SelfPlay, bot: Bot, series: GameSeries, work: float) -> None:
        self._self_play, self._game, self._bot, self._series, self._work = self_play, self_play.game, bot, series, work
        self._contests = Contests(self_play, bot.goal, series)

    def gains(self) -> dict[Examiner, Measured]:
        found, makers = {}, (self._deeper, self._playouts, self._ranking)
        for examiner, make in zip(Examiner, makers, strict=True):
            with suppress(FairdiceError):  # A fault that only such a player meets must not cost the user the bot.
                if (rival := make()) and (gain := self._gain(rival)):
                    found[examiner] = gain
        return found

    def _gain(self, rival: Player) -> Measured | None:
        work = sum(self._contests.work_a_game(each, self._bot, _GAMES_TIMED) for each in (rival, self._bot))
        if work * SCHEDULE.fewest_test_games > self._work:
            return None
        return self._contests.gain(rival, self._bot, self._work, work / 2)

    def _deeper(self) -> Player | None:
        if self._game.has_secrets:
            return None
        deeper = replace(self._bot, depth=self._bot.depth + SEARCH.deeper_in_an_exam)
        ours, its = (self._contests.work_a_game(each, self._bot, _GAMES_TIMED) for each in (self._bot, deeper))
        return deeper if its > EXAMS.least_growth * ours else None

    def _playouts(self) -> Player | None:
        if self._game.has_dice or self._game.has_secrets:
            return None
        shallow = replace(self._bot, depth=1)
        decisions = int(self._contests.outcomes(shallow, shallow, _GAMES_TIMED)[:, DECISIONS].max())
        work_a_playout = max(self._contests.work_a_game(shallow, shallow, _GAMES_TIMED) * decisions / 8, 1)
        policy = policy_of(shallow, self._game)
        policy.playouts = min(int(self._work / EXAMS.games_of_playouts / work_a_playout), EXAMS.most_playouts)
        return policy if policy.playouts else None

    def _ranking(self) -> Player:
        """It is bred against itself: in each game it tries other ranks, and then moves toward those that did best."""
        mean, start, count = np.zeros(RANKS), self._self_play.work, EXAMS.games_a_generation
        usual, trying = self._ranker(mean), self._ranker(mean)
        trying.has_rankings_by_game, others = 1, None if self._game.sides is Sides.TOGETHER else usual
        games = 0
        for generation in range(EXAMS.most_generations):
            seed, spent = seed_of(self._series.seed, generation), self._self_play.work - start
            if games and spent * (games + count) / games > self._work:
                break
            changes = noise(seed, 0, (count if games else count // 16, RANKS)).astype(float)
            games += len(changes)
            trying.rankings = mean + changes
            outcomes = self._self_play.play(trying, GameSeries(seed, self._series.last_turn, others), len(changes))
            leads = outcomes[:, FINAL_LEAD] / max(Moments.of(outcomes[:, FINAL_LEAD]).deviation, 1)
            best = np.lexsort((leads, figure_of(self._bot.goal, outcomes)))[-len(changes) // 4 :]
            mean += EXAMS.step * sum(changes[best]) / len(best)
        return usual

    def _ranker(self, ranks: np.ndarray) -> BotPolicy:
        policy = policy_of(self._bot, self._game)
        policy.rankings = ranks
        return policy
