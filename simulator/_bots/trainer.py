"""Trains a bot in cycles, each some times longer than the last.

Effort is counted in work, never in seconds, so that it gives the same bot on any machine.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from simulator._bots import inputs
from simulator._bots.assessor import Assessor
from simulator._bots.bot import Bot, Goal
from simulator._bots.config import SCHEDULE
from simulator._bots.depth import deepened
from simulator._bots.native.layout import DECISIONS, FINISHED, QUIET, SHARE, Reward
from simulator._bots.rewards import goal_of, long_game, with_reward
from simulator._bots.schedule import Milestone, Purpose, TrainingCheckpoint, TrainingPlan, rate_for
from simulator._bots.self_play import GameSeries, SelfPlay, Stretch
from simulator._bots.trained import TrainingRecord
from simulator._bots.weights import first_weights
from simulator._position.game import CompiledGame
from simulator._position.layout import Sides
from simulator._position.traits import find_traits


def _limit_for(outcomes: np.ndarray, game: CompiledGame) -> int:
    return min(max(4 * long_game(outcomes), SCHEDULE.least_turn_limit), game.most_turns)


class Trainer:
    def __init__(self, self_play: SelfPlay, plan: TrainingPlan) -> None:
        self._self_play, self._game, self._plan = self_play, self_play.game, plan
        self._cycles, self._assessor = plan.works, Assessor(self_play, plan)

    def train(
        self, so_far: TrainingCheckpoint | None, keep: Callable[[TrainingCheckpoint], None]
    ) -> tuple[Bot, TrainingRecord]:
        so_far = so_far or self._start()
        while len(so_far.milestones) < len(self._cycles) and not self._is_flat(so_far):
            so_far = self._next_part(so_far)
            keep(so_far)
        if parent := self._plan.parent:
            return self._assessor.adapted(so_far, parent)
        bot = deepened(so_far.bot, self._game, self._assessor.contests(so_far), self._plan.effort)
        return bot, self._assessor.examined(so_far, bot)

    def _start(self) -> TrainingCheckpoint:
        """Watches random play, for longer if that does not finish."""
        game, parent, limit = self._game, self._plan.parent, SCHEDULE.first_turn_limit
        bot = Bot(game.code_hash, Goal.WIN, Reward(), game.most_turns, find_traits(game), [])
        bot = bot.with_weights(first_weights(self._plan.seed_for()))
        while True:
            series = GameSeries(self._plan.seed_for(Purpose.SURVEY), limit)
            outcomes, ranges = self._self_play.survey(bot, series, int(self._cycles[0] / 4), exploring=1)
            if limit == game.most_turns or 2 * outcomes[:, FINISHED].sum() > len(outcomes):
                break
            limit = min(5 * limit, game.most_turns)
        bot, quiet = replace(bot, goal=goal_of(game, outcomes)), long_game(outcomes, QUIET)
        limit = _limit_for(outcomes, game)
        if parent and parent.goal is bot.goal:
            return TrainingCheckpoint(replace(inputs.moved(parent, game), traits=bot.traits, depth=1), limit, quiet)
        bot = inputs.grown(with_reward(bot, game, outcomes, 0, guidance=1), game, ranges, self._plan.seed_for())
        return TrainingCheckpoint(bot, limit, quiet)

    def _reviewed(self, so_far: TrainingCheckpoint) -> TrainingCheckpoint:
        """Better play meets other positions, and has other outcomes."""
        cycle, game, had_standoffs = len(so_far.milestones), self._game, so_far.bot.reward.standoff > 0
        series, work = (
            GameSeries(self._plan.seed_for(Purpose.SURVEY, cycle), so_far.last_turn),
            int(self._cycles[cycle] / 40),
        )
        is_new = not (cycle or self._plan.parent)
        outcomes, ranges = self._self_play.survey(so_far.bot, series, work, 1 if is_new else SCHEDULE.survey_exploring)
        seldom_wins = 20 * np.count_nonzero(outcomes[:, SHARE]) < len(outcomes) and cycle < len(self._cycles) - 1
        guidance = 1 if seldom_wins else self._plan.cycles[cycle].guidance
        quiet, limit = long_game(outcomes, QUIET), _limit_for(outcomes, game)
        tolerated = max(so_far.quiet, SCHEDULE.least_quiet_rounds * game.players)
        stands_off = game.sides is not Sides.TOGETHER and (had_standoffs or quiet > SCHEDULE.standoff_after * tolerated)
        so_far = replace(so_far, decisions=max(math.ceil(long_game(outcomes, DECISIONS) / game.players), 1))
        bot = with_reward(
            so_far.bot, game, outcomes, tolerated if stands_off else 0, guidance, so_far.is_probed(self._game)
        )
        if stands_off:
            limit = min(limit, so_far.last_turn)
            if not had_standoffs:  # The survey has not seen the feature that this brings.
                _, ranges = self._self_play.survey(bot, series, work, SCHEDULE.survey_exploring)
        quiet = so_far.quiet if stands_off else min(quiet, so_far.quiet)
        bot = inputs.grown(bot, game, ranges, self._plan.seed_for())
        so_far = replace(so_far, bot=bot, last_turn=limit, quiet=quiet, seldom_wins=bool(seldom_wins))
        is_last = cycle == len(self._cycles) - 1 and not self._plan.parent
        return replace(so_far, bot=self._assessor.as_decisive_as_pays(so_far)) if is_last else so_far

    def _next_part(self, so_far: TrainingCheckpoint) -> TrainingCheckpoint:
        cycle, part, before = len(so_far.milestones), so_far.part, self._self_play.games
        work, is_adapting = self._cycles[cycle], self._plan.parent is not None
        parts, so_far = math.ceil(work / SCHEDULE.checkpoint_work), so_far if part else self._reviewed(so_far)
        stretch = Stretch(
            int(work / parts) + 1, so_far.suited(self._plan.cycles[cycle], self._game), part / parts, (part + 1) / parts
        )
        stretch = stretch._replace(probes=so_far.decisions if so_far.is_probed(self._game) else 0)
        if cycle < len(self._cycles) - 1:
            stretch = stretch._replace(revives=True)
        else:
            stretch = stretch._replace(rate=rate_for(work) / (1 + is_adapting), revives=2 * part < parts - 1)
        is_averaged = stretch.probes and cycle == len(self._cycles) - 1 and not is_adapting
        mean = np.zeros(so_far.bot.weights.shape) if is_averaged else None
        bot = self._self_play.train(
            so_far.bot,
            GameSeries(
                self._plan.seed_for(Purpose.TRAIN, cycle, part), so_far.last_turn, None, so_far.opening(self._game)
            ),
            stretch,
            mean,
        )
        if mean is not None:
            summed = mean + (np.frombuffer(so_far.summed_weights).reshape(mean.shape) if part else 0)
            so_far = replace(so_far, summed_weights=summed.tobytes())
            bot = self._sounder(bot, summed / parts, so_far.last_turn) if part == parts - 1 else bot
        so_far = replace(so_far, bot=bot, games=so_far.games + self._self_play.games - before, part=(part + 1) % parts)
        if so_far.part:
            return so_far
        gain = None
        if cycle and not is_adapting:
            gain = self._assessor.contests(so_far).gain(bot, so_far.milestones[-1].bot, 2 * SCHEDULE.tests * work)
        return replace(so_far, milestones=(*so_far.milestones, Milestone(so_far.games, bot, gain)))

    def _sounder(self, last: Bot, mean: np.ndarray, last_turn: int) -> Bot:
        """Bluffing may go round in circles, whose middle is harder to exploit than where it happens to stop."""
        bots = last, last.with_weights(mean)
        return min(bots, key=lambda bot: self._assessor.exploited(bot, last_turn).value)

    def _is_flat(self, so_far: TrainingCheckpoint) -> bool:
        """Two cycles running have surely gained next to nothing, and it is not for want of ever winning.

        Where it bluffs, that says little: it can be even with its former self, and yet be much harder to exploit.
        """
        cycles, reward = len(so_far.milestones), so_far.bot.reward
        is_early = cycles < SCHEDULE.fewest_cycles or sum(self._cycles[:cycles]) < SCHEDULE.least_work
        if so_far.part or is_early or (so_far.seldom_wins and reward.win) or so_far.is_probed(self._game):
            return False
        gains = [milestone.gain for milestone in so_far.milestones[-2:]]
        return all(gain and abs(gain.value) + gain.margin < SCHEDULE.flat * reward.scale for gain in gains)
