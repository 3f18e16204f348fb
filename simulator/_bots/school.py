"""Teaches a bot in cycles, each some times longer than the last, and measures what it has learned.

Effort is counted in work, never in seconds, so that it gives the same bot on any machine.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from simulator._bots import growth
from simulator._bots.aims import NO_AIMS, Moments, aimed, figure_of, goal_of, long_game
from simulator._bots.bot import Bot, Goal
from simulator._bots.course import Course
from simulator._bots.gym import Gym, Setting, Stretch, seed_of
from simulator._bots.habits import find_habits
from simulator._machine.learner import words as w

WORK_AN_EFFORT = 100e9  # A unit of work is about two nanoseconds of one core.
_CYCLES = (0.003, 0.01, 0.03, 0.08, 0.22, 0.66)
_ADAPTING, _ADAPTING_TO_NEW_CODE = (0.02, 0.08), (0.02, 0.08, 0.22)
_GUIDED_CYCLES, _FEWEST_CYCLES = 2, 3
_CHALLENGER, _TESTS = 0.12, 0.03  # Parts of the work that the bot was given.
_LEAST_WORK = 0.04 * WORK_AN_EFFORT  # Before that, a bot that does not change may just be slow to start.
_BOLD_WORK = 0.03 * WORK_AN_EFFORT
_CURIOUS, _LONG_TRACE = 6, 0.55
_SAVED_EVERY = 0.06 * WORK_AN_EFFORT
_SURVEY_GAMES, _FEWEST_GAMES, _MOST_GAMES = 2000, 48, 400_000
_FIRST_LIMIT, _LEAST_LIMIT = 400, 60
_LEAST_BEARING, _STANDOFF = 2, 5  # Rounds; and so many times its bearing makes a standoff.
_FLAT = 0.003  # Of the network's scale.
_Z = 1.96
_SURVEY, _TRAIN, _TEST, _CHALLENGE = range(4)  # Each has dice of its own.


class Measured(NamedTuple):
    """In the goal's units, signed so that more is better; with the margin of its 95% interval."""

    value: float
    margin: float
    games: int

    @classmethod
    def of(cls, figures: np.ndarray) -> "Measured":
        mean, deviation = Moments.of(figures)
        return cls(mean, _Z * deviation / math.sqrt(max(len(figures) - 1, 1)), len(figures))


class Milestone(NamedTuple):
    games: int  # Learned from.
    bot: Bot
    gain: Measured | None  # Over the one before.


@dataclass(frozen=True)
class Schooling:
    """How far the learning has come. It can be stored, and taken up again to the same end."""

    bot: Bot
    last_turn: int  # Of the games that it learns from.
    quiet: int  # For so many turns on end, no standing changes in games that are no standoffs.
    games: int = 0
    part: int = 0  # Of the present cycle.
    milestones: tuple[Milestone, ...] = ()
    is_guided: bool = False


@dataclass(frozen=True)
class Record:
    games: int
    work_a_game: float
    is_partly_blind: bool
    unfinished: Measured  # Of its own games.
    standoffs: Measured  # Of its own games, those that it had to be made to go on with.
    stopped_early: bool = False
    # By games learned from: the bot as it was then, at a table of finished ones. These three only of a new bot.
    curve: tuple[tuple[int, Measured], ...] = ()
    last_gain: Measured | None = None
    challenger_gain: Measured | None = None


class Syllabus(NamedTuple):
    effort: float
    seed: int
    parent: Bot | None = None  # To adapt, rather than to start anew.


def planned_work(syllabus: Syllabus, code: str) -> int:
    extra = 0 if syllabus.parent else _CHALLENGER + 6 * _TESTS
    return int((sum(_cycles(syllabus, code)) + extra) * syllabus.effort * WORK_AN_EFFORT)


def _cycles(syllabus: Syllabus, code: str) -> Sequence[float]:
    if not syllabus.parent:
        return _CYCLES
    return _ADAPTING if syllabus.parent.code == code else _ADAPTING_TO_NEW_CODE


def _boldness(work: float) -> float:
    """A longer last cycle gets as far with smaller steps, and is then less noisy."""
    return min(math.sqrt(math.sqrt(_BOLD_WORK / work)), 1)


def _limit_for(outcomes: np.ndarray, course: Course) -> int:
    return min(max(4 * long_game(outcomes), _LEAST_LIMIT), course.longest)


class School:
    def __init__(self, gym: Gym, syllabus: Syllabus) -> None:
        self._gym, self._course, self._syllabus = gym, gym.course, syllabus
        self._cycles = [
            share * syllabus.effort * WORK_AN_EFFORT for share in _cycles(syllabus, gym.course.stepper.code)
        ]

    def teach(self, so_far: Schooling | None, keep: Callable[[Schooling], None]) -> tuple[Bot, Record]:
        so_far = so_far or self._enrolled()
        while len(so_far.milestones) < len(self._cycles) and not self._is_flat(so_far):
            so_far = self._next_part(so_far)
            keep(so_far)
        return so_far.bot, self._record(so_far)

    def _seed(self, *purpose: int) -> int:
        return seed_of(self._syllabus.seed, self._syllabus.parent is not None, *purpose)

    def _enrolled(self) -> Schooling:
        """Watches random play, for longer if that does not finish."""
        course, parent, limit = self._course, self._syllabus.parent, _FIRST_LIMIT
        weights = growth.first_weights(self._seed())
        bot = Bot(course.stepper.code, Goal.WIN, NO_AIMS, course.longest, find_habits(course), [], weights)
        while True:
            setting = Setting(self._seed(_SURVEY), limit)
            outcomes, survey = self._gym.survey(bot, setting, _SURVEY_GAMES, int(self._cycles[0] / 4), explore=1)
            if limit == course.longest or 2 * outcomes[:, w.FINISHED].sum() > len(outcomes):
                break
            limit = min(5 * limit, course.longest)
        bot, quiet = replace(bot, goal=goal_of(course, outcomes)), long_game(outcomes, w.QUIET)
        limit = _limit_for(outcomes, course)
        if parent and parent.goal is bot.goal:
            return Schooling(replace(growth.moved(parent, course), habits=bot.habits), limit, quiet)
        bot = growth.grown(aimed(bot, course, outcomes, 0, is_guided=True), course, survey, self._seed())
        return Schooling(bot, limit, quiet)

    def _reviewed(self, so_far: Schooling) -> Schooling:
        """Better play meets other positions, and has other outcomes."""
        cycle, course = len(so_far.milestones), self._course
        setting, work = Setting(self._seed(_SURVEY, cycle), so_far.last_turn), int(self._cycles[cycle] / 40)
        is_new = not (cycle or self._syllabus.parent)
        outcomes, survey = self._gym.survey(so_far.bot, setting, _SURVEY_GAMES, work, 1 if is_new else 0.02)
        is_lost = 20 * np.count_nonzero(outcomes[:, w.SHARE]) < len(outcomes) and cycle < len(self._cycles) - 1
        is_guided = is_lost or (cycle < _GUIDED_CYCLES and not self._syllabus.parent)
        quiet, limit = long_game(outcomes, w.QUIET), _limit_for(outcomes, course)
        bearing = max(so_far.quiet, _LEAST_BEARING * course.players)
        stands_off = course.sides is not w.Sides.TOGETHER and (so_far.bot.aims.stall > 0 or quiet > _STANDOFF * bearing)
        bot = aimed(so_far.bot, course, outcomes, bearing if stands_off else 0, is_guided)
        if stands_off:
            limit = min(limit, so_far.last_turn)
            if not so_far.bot.aims.stall:  # The survey has not seen the input that this brings.
                _, survey = self._gym.survey(bot, setting, _SURVEY_GAMES, work, 0.02)
        quiet = so_far.quiet if stands_off else min(quiet, so_far.quiet)
        bot = growth.grown(bot, course, survey, self._seed())
        return replace(so_far, bot=bot, last_turn=limit, quiet=quiet, is_guided=is_guided)

    def _next_part(self, so_far: Schooling) -> Schooling:
        cycle, part, before = len(so_far.milestones), so_far.part, self._gym.games
        work = self._cycles[cycle]
        parts, so_far = math.ceil(work / _SAVED_EVERY), so_far if part else self._reviewed(so_far)
        stretch = Stretch(int(work / parts) + 1, part / parts, (part + 1) / parts)
        is_adapting = self._syllabus.parent is not None
        if cycle < len(self._cycles) - 1:  # These are to discover things, also what an adapting bot had given up.
            curiosity = _CURIOUS if is_adapting and not cycle else 2
            stretch = stretch._replace(curiosity=curiosity, trace=_LONG_TRACE, revives=True)
        else:
            stretch = stretch._replace(boldness=_boldness(work) / (1 + is_adapting), revives=2 * part < parts - 1)
        bot = self._gym.train(so_far.bot, Setting(self._seed(_TRAIN, cycle, part), so_far.last_turn), stretch)
        so_far = replace(so_far, bot=bot, games=so_far.games + self._gym.games - before, part=(part + 1) % parts)
        if so_far.part:
            return so_far
        gain = None
        if cycle and not self._syllabus.parent:
            gain = self._gain(bot, so_far.milestones[-1].bot, so_far.last_turn, 2 * _TESTS * work)
        return replace(so_far, milestones=(*so_far.milestones, Milestone(so_far.games, bot, gain)))

    def _is_flat(self, so_far: Schooling) -> bool:
        """Two cycles running have surely gained next to nothing, and it is not for want of ever winning."""
        gains = [own.gain for own in so_far.milestones[-2:]]
        is_early = len(so_far.milestones) < _FEWEST_CYCLES or sum(self._cycles[: len(so_far.milestones)]) < _LEAST_WORK
        if so_far.part or is_early or (so_far.is_guided and so_far.bot.aims.win):
            return False
        return all(gain and abs(gain.value) + gain.margin < _FLAT * so_far.bot.aims.scale for gain in gains)

    def _games_for(self, bot: Bot, last_turn: int, work: float) -> int:
        before, players = self._gym.work, self._course.players
        self._gym.play(bot, Setting(self._seed(_TEST), last_turn), _FEWEST_GAMES)
        games = work * _FEWEST_GAMES / (self._gym.work - before)
        return int(min(max(games, _FEWEST_GAMES), _MOST_GAMES)) // players * players

    def _figures(self, bot: Bot, others: Bot, last_turn: int, games: int) -> np.ndarray:
        is_alone = self._course.sides is not w.Sides.TOGETHER
        setting = Setting(self._seed(_TEST), last_turn, others if is_alone else None)
        return figure_of(bot.goal, self._gym.play(bot, setting, games))

    def _gain(self, bot: Bot, old: Bot, last_turn: int, work: float) -> Measured:
        """On the same dice, at a table of the old one."""
        games = self._games_for(old, last_turn, work / 2)
        return Measured.of(self._figures(bot, old, last_turn, games) - self._figures(old, old, last_turn, games))

    def _record(self, so_far: Schooling) -> Record:
        bot, gym, limit, longest = so_far.bot, self._gym, so_far.last_turn, self._course.longest
        work = sum(self._cycles[: len(so_far.milestones)])
        games, before = self._games_for(bot, longest, _TESTS * work / 3), gym.work
        outcomes = gym.play(bot, Setting(self._seed(_TEST), longest), games)
        unfinished = Measured.of(1 - outcomes[:, w.FINISHED])
        standoffs = Measured.of((outcomes[:, w.QUIET] >= bot.aims.bearing) & bool(bot.aims.stall))
        record = Record(so_far.games, (gym.work - before) / games, self._course.is_partial, unfinished, standoffs)
        if self._syllabus.parent:
            return record
        curve = tuple((own.games, Measured.of(self._figures(own.bot, bot, limit, games))) for own in so_far.milestones)
        others = None if self._course.sides is w.Sides.TOGETHER else bot
        challenger = replace(bot, aims=bot.aims._replace(temperature=0))
        stretch = Stretch(int(_CHALLENGER * work) + 1, boldness=_boldness(work), curiosity=_CURIOUS / 2)
        challenger = gym.train(challenger, Setting(self._seed(_CHALLENGE), limit, others), stretch)
        return replace(
            record,
            stopped_early=len(so_far.milestones) < len(self._cycles),
            curve=curve,
            last_gain=so_far.milestones[-1].gain,
            challenger_gain=self._gain(challenger, bot, limit, 2 * _TESTS * work),
        )
