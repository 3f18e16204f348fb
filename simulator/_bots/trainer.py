"""Trains a bot in cycles, each some times longer than the last, and measures what it has learned.

Effort is counted in work, never in seconds, so that it gives the same bot on any machine.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from simulator._bots import inputs
from simulator._bots.bot import Bot, Goal
from simulator._bots.config import EXAMS, REWARD, SCHEDULE, SELF_PLAY, WORK_AN_EFFORT, Cycle
from simulator._bots.contests import Contests
from simulator._bots.depth import deepened
from simulator._bots.exams import Exams
from simulator._bots.native.layout import DECISIONS, FINISHED, QUIET, SHARE, Reward
from simulator._bots.rewards import goal_of, long_game, with_reward
from simulator._bots.self_play import GameSeries, SelfPlay, Stretch, seed_of
from simulator._bots.trained import Measured, TrainingRecord
from simulator._bots.weights import first_weights
from simulator._position.game import CompiledGame
from simulator._position.layout import Sides, Trait
from simulator._position.traits import find_traits

_SURVEY, _TRAIN, _TEST, _CHALLENGE, _EXAM, _TRIAL = range(6)  # Each has dice of its own.


class Milestone(NamedTuple):
    games: int  # Learned from.
    bot: Bot
    gain: Measured | None  # Over the one before.


@dataclass(frozen=True)
class TrainingCheckpoint:
    """How far the learning has come. It can be stored, and taken up again to the same end."""

    bot: Bot
    last_turn: int  # Of the games that it learns from.
    quiet: int  # For so many turns on end, no standing changes in games that are no standoffs.
    games: int = 0
    part: int = 0  # Of the present cycle.
    milestones: tuple[Milestone, ...] = ()
    seldom_wins: bool = False
    decisions: int = 1  # Of one seat in a long game.


class TrainingPlan(NamedTuple):
    effort: float
    seed: int
    cycles: tuple[Cycle, ...] = SCHEDULE.cycles
    parent: Bot | None = None  # To adapt, rather than to start anew.
    lesson: int = 0  # How many have come before, for these rules.

    @property
    def work(self) -> int:
        extra = (
            0.3 * sum(cycle.work for cycle in self.cycles)
            if self.parent
            else SCHEDULE.challenger.work + 6 * SCHEDULE.tests + 2 * EXAMS.work
        )
        return int((sum(cycle.work for cycle in self.cycles) + extra) * self.effort * WORK_AN_EFFORT)


def _rate_for(work: float) -> float:
    """A longer last cycle gets as far with smaller steps, and is then less noisy."""
    return min(math.sqrt(math.sqrt(SCHEDULE.full_rate_work / work)), 1)


def _limit_for(outcomes: np.ndarray, game: CompiledGame) -> int:
    return min(max(4 * long_game(outcomes), SCHEDULE.least_turn_limit), game.most_turns)


class Trainer:
    def __init__(self, self_play: SelfPlay, plan: TrainingPlan) -> None:
        self._self_play, self._game, self._plan = self_play, self_play.game, plan
        self._cycles = [cycle.work * plan.effort * WORK_AN_EFFORT for cycle in plan.cycles]

    def train(
        self, so_far: TrainingCheckpoint | None, keep: Callable[[TrainingCheckpoint], None]
    ) -> tuple[Bot, TrainingRecord]:
        so_far = so_far or self._start()
        while len(so_far.milestones) < len(self._cycles) and not self._is_flat(so_far):
            so_far = self._next_part(so_far)
            keep(so_far)
        if parent := self._plan.parent:
            return self._adapted(so_far, parent)
        bot = deepened(so_far.bot, self._game, self._contests(so_far), self._plan.effort)
        return bot, self._examined(so_far, bot)

    def _seed(self, *purpose: int) -> int:
        return seed_of(self._plan.seed, (self._plan.parent is not None) + self._plan.lesson, *purpose)

    def _start(self) -> TrainingCheckpoint:
        """Watches random play, for longer if that does not finish."""
        game, parent, limit = self._game, self._plan.parent, SCHEDULE.first_turn_limit
        bot = Bot(game.code_hash, Goal.WIN, Reward(), game.most_turns, find_traits(game), [])
        bot = bot.with_weights(first_weights(self._seed()))
        while True:
            series = GameSeries(self._seed(_SURVEY), limit)
            outcomes, ranges = self._self_play.survey(bot, series, int(self._cycles[0] / 4), exploring=1)
            if limit == game.most_turns or 2 * outcomes[:, FINISHED].sum() > len(outcomes):
                break
            limit = min(5 * limit, game.most_turns)
        bot, quiet = replace(bot, goal=goal_of(game, outcomes)), long_game(outcomes, QUIET)
        limit = _limit_for(outcomes, game)
        if parent and parent.goal is bot.goal:
            return TrainingCheckpoint(replace(inputs.moved(parent, game), traits=bot.traits, depth=1), limit, quiet)
        bot = inputs.grown(with_reward(bot, game, outcomes, 0, guidance=1), game, ranges, self._seed())
        return TrainingCheckpoint(bot, limit, quiet)

    def _reviewed(self, so_far: TrainingCheckpoint) -> TrainingCheckpoint:
        """Better play meets other positions, and has other outcomes."""
        cycle, game, had_standoffs = len(so_far.milestones), self._game, so_far.bot.reward.standoff > 0
        series, work = GameSeries(self._seed(_SURVEY, cycle), so_far.last_turn), int(self._cycles[cycle] / 40)
        is_new = not (cycle or self._plan.parent)
        outcomes, ranges = self._self_play.survey(so_far.bot, series, work, 1 if is_new else SCHEDULE.survey_exploring)
        seldom_wins = 20 * np.count_nonzero(outcomes[:, SHARE]) < len(outcomes) and cycle < len(self._cycles) - 1
        guidance = 1 if seldom_wins else self._plan.cycles[cycle].guidance
        quiet, limit = long_game(outcomes, QUIET), _limit_for(outcomes, game)
        tolerated = max(so_far.quiet, SCHEDULE.least_quiet_rounds * game.players)
        stands_off = game.sides is not Sides.TOGETHER and (had_standoffs or quiet > SCHEDULE.standoff_after * tolerated)
        so_far = replace(so_far, decisions=max(math.ceil(long_game(outcomes, DECISIONS) / game.players), 1))
        bot = with_reward(so_far.bot, game, outcomes, tolerated if stands_off else 0, guidance, self._probes(so_far))
        if stands_off:
            limit = min(limit, so_far.last_turn)
            if not had_standoffs:  # The survey has not seen the feature that this brings.
                _, ranges = self._self_play.survey(bot, series, work, SCHEDULE.survey_exploring)
        quiet = so_far.quiet if stands_off else min(quiet, so_far.quiet)
        bot = inputs.grown(bot, game, ranges, self._seed())
        so_far = replace(so_far, bot=bot, last_turn=limit, quiet=quiet, seldom_wins=bool(seldom_wins))
        is_last = cycle == len(self._cycles) - 1 and not self._plan.parent
        return replace(so_far, bot=self._as_decisive_as_pays(so_far)) if is_last else so_far

    def _suited(self, so_far: TrainingCheckpoint) -> Cycle:
        """The present cycle, for this kind of game."""
        cycle, game = self._plan.cycles[len(so_far.milestones)], self._game
        if game.has_private_secrets and so_far.decisions > SELF_PLAY.short_game:
            return cycle._replace(trace=max(cycle.trace, SCHEDULE.trace_with_secrets), forgives=False)
        if self._opening(so_far):
            most = SCHEDULE.without_luck
            return cycle._replace(
                trace=min(cycle.trace, most.trace), exploring=min(cycle.exploring, most.exploring), forgives=True
            )
        return cycle

    def _probes(self, so_far: TrainingCheckpoint) -> bool:
        is_short = so_far.decisions <= SELF_PLAY.short_game
        return self._game.has_private_secrets and is_short and not so_far.bot.is_decisive

    def _opening(self, so_far: TrainingCheckpoint) -> int:
        game = self._game
        return 0 if game.has_dice or game.has_secrets else int(SELF_PLAY.opening * so_far.decisions * game.players)

    def _as_decisive_as_pays(self, so_far: TrainingCheckpoint) -> Bot:
        """Mixing costs something at every choice. In poker that is repaid, and in many other card games it is not.

        Where the trial is too close to call, it mixes in a short game, and not in a long one.
        """
        bot, last_turn = so_far.bot, so_far.last_turn
        if not self._game.has_private_secrets or bot.traits.include(Trait.PICKS_A_RIVAL):
            return bot
        cooling = REWARD.decisive / (REWARD.bluffing if self._probes(so_far) else 1)
        reward = bot.reward._replace(temperature=bot.reward.temperature * cooling)
        decisive, work = replace(bot, reward=reward, is_decisive=True), SCHEDULE.trial_of_mixing * sum(self._cycles)
        contests = Contests(self._self_play, bot.goal, GameSeries(self._seed(_TRIAL), last_turn))
        usual, other = (
            contests.gain(self._challenger(each, last_turn, work), each, work / 2) for each in (bot, decisive)
        )
        doubt = other.margin if self._probes(so_far) else -other.margin - usual.margin
        return decisive if other.value + doubt < min(usual.value, SCHEDULE.much * bot.reward.scale) else bot

    def _challenger(self, bot: Bot, last_turn: int, work: float) -> Bot:
        series = GameSeries(self._seed(_CHALLENGE), last_turn, None if self._game.sides is Sides.TOGETHER else bot)
        stretch = Stretch(int(work) + 1, SCHEDULE.challenger, rate=_rate_for(work / SCHEDULE.challenger.work))
        return self._self_play.train(replace(bot, reward=bot.reward._replace(temperature=0.0)), series, stretch)

    def _next_part(self, so_far: TrainingCheckpoint) -> TrainingCheckpoint:
        cycle, part, before = len(so_far.milestones), so_far.part, self._self_play.games
        work, is_adapting = self._cycles[cycle], self._plan.parent is not None
        parts, so_far = math.ceil(work / SCHEDULE.checkpoint_work), so_far if part else self._reviewed(so_far)
        stretch = Stretch(int(work / parts) + 1, self._suited(so_far), part / parts, (part + 1) / parts)
        stretch = stretch._replace(probes=so_far.decisions if self._probes(so_far) else 0)
        if cycle < len(self._cycles) - 1:
            stretch = stretch._replace(revives=True)
        else:
            stretch = stretch._replace(rate=_rate_for(work) / (1 + is_adapting), revives=2 * part < parts - 1)
        bot = self._self_play.train(
            so_far.bot,
            GameSeries(self._seed(_TRAIN, cycle, part), so_far.last_turn, None, self._opening(so_far)),
            stretch,
        )
        so_far = replace(so_far, bot=bot, games=so_far.games + self._self_play.games - before, part=(part + 1) % parts)
        if so_far.part:
            return so_far
        gain = None
        if cycle and not is_adapting:
            gain = self._contests(so_far).gain(bot, so_far.milestones[-1].bot, 2 * SCHEDULE.tests * work)
        return replace(so_far, milestones=(*so_far.milestones, Milestone(so_far.games, bot, gain)))

    def _is_flat(self, so_far: TrainingCheckpoint) -> bool:
        """Two cycles running have surely gained next to nothing, and it is not for want of ever winning."""
        cycles, reward = len(so_far.milestones), so_far.bot.reward
        is_early = cycles < SCHEDULE.fewest_cycles or sum(self._cycles[:cycles]) < SCHEDULE.least_work
        if so_far.part or is_early or (so_far.seldom_wins and reward.win):
            return False
        gains = [milestone.gain for milestone in so_far.milestones[-2:]]
        return all(gain and abs(gain.value) + gain.margin < SCHEDULE.flat * reward.scale for gain in gains)

    def _contests(self, so_far: TrainingCheckpoint) -> Contests:
        series = GameSeries(self._seed(_TEST), so_far.last_turn, opening=self._opening(so_far))
        return Contests(self._self_play, so_far.bot.goal, series)

    def _record(self, so_far: TrainingCheckpoint, bot: Bot) -> TrainingRecord:
        """Of its own games, as they will be played."""
        work, game = sum(self._cycles[: len(so_far.milestones)]), self._game
        contests = Contests(self._self_play, bot.goal, GameSeries(self._seed(_TEST), game.most_turns))
        games = contests.games_for(SCHEDULE.tests * work / 3, contests.work_a_game(bot, bot))
        before, outcomes = self._self_play.work, contests.outcomes(bot, bot, games)
        unfinished = Measured.of(1 - outcomes[:, FINISHED])
        standoffs = Measured.of((outcomes[:, QUIET] >= bot.reward.quiet_turns) & bool(bot.reward.standoff))
        work_a_game = max((self._self_play.work - before) / games, 1)
        return TrainingRecord(so_far.games, work_a_game, game.is_partly_seen, unfinished, standoffs)

    def _adapted(self, so_far: TrainingCheckpoint, parent: Bot) -> tuple[Bot, TrainingRecord]:
        gain, bot = None, replace(so_far.bot, depth=parent.depth)
        if parent.goal is bot.goal:
            before = replace(inputs.moved(parent, self._game), traits=bot.traits, depth=1)
            gain = self._contests(so_far).gain(so_far.bot, before, 0.3 * sum(self._cycles))
        return bot, replace(self._record(so_far, bot), lesson_gain=gain)

    def _examined(self, so_far: TrainingCheckpoint, bot: Bot) -> TrainingRecord:
        """The challenger learns against the bot's network alone, and then looks as far ahead as the bot."""
        shallow, self_play, limit = so_far.bot, self._self_play, so_far.last_turn
        work, contests = sum(self._cycles[: len(so_far.milestones)]), self._contests(so_far)
        games = contests.games_for(SCHEDULE.tests * work / 3, contests.work_a_game(shallow, shallow))
        curve = [(past.games, Measured.of(contests.figures(past.bot, shallow, games))) for past in so_far.milestones]
        challenger = self._challenger(shallow, limit, SCHEDULE.challenger.work * work)
        contests = Contests(self_play, bot.goal, GameSeries(self._seed(_TEST), limit))
        return replace(
            self._record(so_far, bot),
            stopped_early=len(so_far.milestones) < len(self._cycles),
            curve=tuple(curve),
            last_gain=so_far.milestones[-1].gain,
            challenger_gain=contests.gain(replace(challenger, depth=bot.depth), bot, 2 * SCHEDULE.tests * work),
            exams=Exams(self_play, bot, GameSeries(self._seed(_EXAM), limit), EXAMS.work * work).gains(),
        )
