"""Trains a bot once. Finished bots are kept in the cache, and so is the checkpoint of one that was interrupted."""

import json
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path

import numpy as np

from simulator._bots import machine
from simulator._bots.behaviour import behaviour_of, fitted
from simulator._bots.config import SCHEDULE
from simulator._bots.self_play import SelfPlay
from simulator._bots.trained import TrainedBot
from simulator._bots.trainer import Trainer, TrainingCheckpoint, TrainingPlan
from simulator._cache import Cache
from simulator._machine.native import hash_of
from simulator._position.game import CompiledGame

_BOTS, _CHECKPOINTS = Cache("bots", TrainedBot, 1000), Cache("bots", TrainingCheckpoint, 1000)


@cache
def _learner_version() -> str:
    return hash_of([*sorted(Path(__file__).parent.glob("*.py")), *machine.SOURCES])


@dataclass(frozen=True, eq=False)
class TrainingJob:
    """Only data, so that a cluster can carry it out."""

    game: CompiledGame
    taught_for: str
    effort: float
    seed: int
    parent: TrainedBot | None = None  # To adapt,
    restores: bool = False  # or to bring back to its strength.

    @cached_property
    def key(self) -> str:
        game, parent = self.game, self.parent and [self.parent.digest, self.restores]
        return json.dumps([_learner_version(), game.rules_hash, game.most_turns, float(self.effort), self.seed, parent])

    @property
    def plan(self) -> TrainingPlan:
        if not self.parent:
            return TrainingPlan(self.effort, self.seed)
        cycles = SCHEDULE.to_new_values if self.parent.bot.code_hash == self.game.code_hash else SCHEDULE.to_new_code
        return TrainingPlan(self.effort, self.seed, SCHEDULE.to_restore if self.restores else cycles, self.parent.bot)

    def cached(self) -> TrainedBot | None:
        """Also if the rules' variables have been renamed since."""
        kept = _BOTS.get(self.key)
        found = kept and fitted(kept, self.game)
        return replace(found, taught_for=self.taught_for) if isinstance(found, TrainedBot) else None

    def keep(self, trained: TrainedBot) -> None:
        _BOTS.put(self.key, trained)

    def run(
        self, pool: Executor | None = None, stop: np.ndarray | None = None, on_work: Callable[[int], None] | None = None
    ) -> TrainedBot:
        game, unfinished = self.game, self.key + self.game.names_hash
        trainer = Trainer(SelfPlay(game, pool, np.zeros(1, np.int64) if stop is None else stop, on_work), self.plan)
        bot, record = trainer.train(_CHECKPOINTS.get(unfinished), partial(_CHECKPOINTS.put, unfinished))
        trained = TrainedBot(
            self.taught_for, self.effort, self.seed, bool(self.parent), game.rules_hash, game.names_hash, record, bot,
            behaviour_of(bot, game),
        )  # fmt: skip
        self.keep(trained)
        _CHECKPOINTS.remove(unfinished)
        return trained
