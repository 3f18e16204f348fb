"""Trains a bot once. Finished bots are kept in the cache, and so is the checkpoint of one that was interrupted."""

import json
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from functools import cache, cached_property, partial
from pathlib import Path

import numpy as np

from simulator._bots import machine
from simulator._bots.behaviour import behaviour_of, fitted
from simulator._bots.bot import Bot
from simulator._bots.config import SCHEDULE
from simulator._bots.schedule import TrainingCheckpoint, TrainingPlan
from simulator._bots.self_play import SelfPlay
from simulator._bots.trained import TrainedBot, TrainingRecord
from simulator._bots.trainer import Trainer
from simulator._cache import Cache
from simulator._machine.native import hash_of
from simulator._position.game import CompiledGame

_BOTS, _CHECKPOINTS = Cache("bots", TrainedBot, 1000), Cache("bots", TrainingCheckpoint, 1000)


class Aim(StrEnum):
    ADAPT = auto()  # With no more lessons than it needs.
    RELEARN = auto()  # With the long lesson, in which it also tries what it had given up.
    RESTORE = auto()  # Back to its strength, after it has lost inputs.


@cache
def learner_version() -> str:
    return hash_of([*sorted(Path(__file__).parent.glob("*.py")), *machine.SOURCES])


def has_gained_much(bot: Bot, record: TrainingRecord, is_sure: bool = True) -> bool:
    """In its last lesson. Without `is_sure`, whether it seems to have, or the test was too short to tell."""
    gain, much = record.lesson_gain, SCHEDULE.much * bot.reward.scale
    if gain is None:
        return False
    return gain.value - gain.margin > much if is_sure else gain.value > much or gain.margin > 2 * much


def _tell_share(tell: Callable[[float], None], start: int, planned: int, work: int) -> None:
    tell((work - start) / planned)


@dataclass(frozen=True, eq=False)
class TrainingJob:
    """Only data, so that a cluster can carry it out."""

    game: CompiledGame
    taught_for: str
    effort: float
    seed: int
    parent: TrainedBot | None = None
    aim: Aim = Aim.ADAPT  # For the parent.

    @cached_property
    def key(self) -> str:
        game, parent = self.game, self.parent and [self.parent.digest, self.aim]
        return json.dumps([learner_version(), game.rules_hash, game.most_turns, float(self.effort), self.seed, parent])

    @property
    def lessons(self) -> list[TrainingPlan]:
        if not self.parent:
            return [TrainingPlan(self.effort, self.seed)]
        usual = TrainingPlan(self.effort, self.seed, SCHEDULE.to_new_values, self.parent.bot)
        if self.aim is Aim.RESTORE:
            return [usual._replace(cycles=SCHEDULE.to_restore)]
        long = usual._replace(cycles=SCHEDULE.to_new_code)
        if self.aim is Aim.RELEARN or self.parent.bot.code_hash != self.game.code_hash:
            return [long]
        short = SCHEDULE.short_lesson / sum(cycle.work for cycle in usual.cycles)
        return [*([usual._replace(effort=short)] if short < self.effort else []), usual, long]

    def cached(self) -> TrainedBot | None:
        """Also if the rules' variables have been renamed since."""
        kept = _BOTS.get(self.key)
        found = kept and fitted(kept, self.game)
        return replace(found, taught_for=self.taught_for) if isinstance(found, TrainedBot) else None

    def keep(self, trained: TrainedBot) -> None:
        _BOTS.put(self.key, trained)

    def run(
        self,
        pool: Executor | None = None,
        stop: np.ndarray | None = None,
        on_share: Callable[[float], None] | None = None,
    ) -> TrainedBot:
        game, unfinished = self.game, self.key + self.game.names_hash
        self_play = SelfPlay(game, pool, np.zeros(1, np.int64) if stop is None else stop)
        lessons, bot = self.lessons, self.parent.bot if self.parent else None
        for number, plan in enumerate(lessons):
            self_play.on_work = on_share and partial(_tell_share, on_share, self_play.work, plan.work)
            trainer, key = Trainer(self_play, plan._replace(parent=bot, lesson=number)), f"{unfinished} {number}"
            bot, record = trainer.train(_CHECKPOINTS.get(key), partial(_CHECKPOINTS.put, key))
            if record.lesson_gain and not has_gained_much(bot, record, is_sure=plan.effort == self.effort):
                break
        assert bot
        trained = TrainedBot(
            self.taught_for, self.effort, self.seed, bool(self.parent), game.rules_hash, game.names_hash, record, bot,
            behaviour_of(bot, game),
        )  # fmt: skip
        self.keep(trained)
        for number in range(len(lessons)):
            _CHECKPOINTS.remove(f"{unfinished} {number}")
        return trained
