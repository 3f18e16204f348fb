"""What a bot is to learn, and how far it has come."""

import math
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from simulator._bots.bot import Bot
from simulator._bots.config import EXAMS, SCHEDULE, SELF_PLAY, WORK_AN_EFFORT, Cycle
from simulator._bots.self_play import seed_of
from simulator._bots.trained import Measured
from simulator._position.game import CompiledGame


class Purpose(IntEnum):
    """Each has dice of its own."""

    SURVEY = 0
    TRAIN = 1
    TEST = 2
    CHALLENGE = 3
    EXAM = 4
    TRIAL = 5
    BAN = 6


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
    summed_weights: bytes = b""  # Doubles: the means of the present cycle's parts, where the bot may get their mean.

    def is_probed(self, game: CompiledGame) -> bool:
        return game.has_private_secrets and self.decisions <= SELF_PLAY.short_game and not self.bot.is_decisive

    def opening(self, game: CompiledGame) -> int:
        """The most random answers that a game starts with."""
        return 0 if game.has_dice or game.has_secrets else int(SELF_PLAY.opening * self.decisions * game.players)

    def suited(self, cycle: Cycle, game: CompiledGame) -> Cycle:
        """To this kind of game."""
        if game.families and cycle.trace_with_cards:
            cycle = cycle._replace(trace=cycle.trace_with_cards, forgives=False)
        if game.has_private_secrets and game.stepper.has_hidden and self.decisions > SELF_PLAY.short_game:
            return cycle._replace(trace=max(cycle.trace, SCHEDULE.trace_with_secrets), forgives=False)
        if self.opening(game):
            trace, exploring = min(cycle.trace, SCHEDULE.trace_without_luck), SCHEDULE.exploring_without_luck
            return cycle._replace(trace=trace, exploring=min(cycle.exploring, exploring), forgives=True)
        return cycle


class TrainingPlan(NamedTuple):
    effort: float
    seed: int
    cycles: tuple[Cycle, ...] = SCHEDULE.cycles
    parent: Bot | None = None  # To adapt, rather than to start anew.
    lesson: int = 0  # How many have come before, for these rules.

    @property
    def works(self) -> list[float]:
        """By cycle."""
        return [cycle.work * self.effort * WORK_AN_EFFORT for cycle in self.cycles]

    @property
    def work(self) -> int:
        """With its tests."""
        tests = SCHEDULE.challenger.work + 6 * SCHEDULE.tests + 2 * EXAMS.work
        return int(sum(self.works) * (1 + (SCHEDULE.test_of_a_lesson if self.parent else tests))) + 1

    def seed_for(self, *purpose: int) -> int:
        return seed_of(self.seed, (self.parent is not None) + self.lesson, *map(int, purpose))


def rate_for(work: float) -> float:
    """A longer last cycle gets as far with smaller steps, and is then less noisy."""
    return min(math.sqrt(math.sqrt(SCHEDULE.full_rate_work / work)), 1)
