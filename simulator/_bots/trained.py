"""A finished bot, with what it was trained for and how that went. A saved bot has these fields."""

import hashlib
import math
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import msgspec
import numpy as np

from simulator._bots.bot import Bot
from simulator._bots.rewards import Moments

_Z = 1.96


class Measured(NamedTuple):
    """In the goal's units, signed so that more is better; with the margin of its 95% interval."""

    value: float
    margin: float
    games: int

    @classmethod
    def of(cls, figures: np.ndarray) -> "Measured":
        mean, deviation = Moments.of(figures)
        return cls(mean, _Z * deviation / math.sqrt(max(len(figures) - 1, 1)), len(figures))


class Examiner(StrEnum):
    DEEPER = "deeper"  # The bot itself, looking further ahead.
    PLAYOUTS = "playouts"  # Tries each option in random games.
    RANKING = "ranking"  # Takes the first option of a fixed list.


@dataclass(frozen=True)
class TrainingRecord:
    games: int
    work_a_game: float
    is_partly_blind: bool
    unfinished: Measured  # Of its own games.
    standoffs: Measured  # Of its own games, those that it had to be made to go on with.
    stopped_early: bool = False
    # These four only of a new bot. By games learned from: the bot as it was then, against the finished one.
    curve: tuple[tuple[int, Measured], ...] = ()
    last_gain: Measured | None = None
    challenger_gain: Measured | None = None
    exams: dict[Examiner, Measured] = field(default_factory=dict)  # What each gains at a table of the bot.
    lesson_gain: Measured | None = None  # Of an adapted bot, in its last lesson.


@dataclass(frozen=True)
class Behaviour:
    """Of the rules and the bot in some stored games. A history is a hash of all that one thing was in them, or 0."""

    answers: list[list[int | list[int]]]  # By game: an option's index, or the indices of a subset's items.
    rules: str  # A hash of who was asked among how many options, and of how the games ended.
    inputs: dict[str, int]  # Their histories,
    views: dict[str, int]  # and those of the places where a look ahead stops, in the order of their numbers.
    values: list[float]  # Of the answers.


@dataclass(frozen=True, eq=False)
class TrainedBot:
    taught_for: str  # The game, the players and the changed rules.
    effort: float
    seed: int
    is_adapted: bool
    rules_hash: str  # Of the compiled game that it fits as it is.
    names_hash: str
    record: TrainingRecord
    bot: Bot
    behaviour: Behaviour | None  # Format 1 has none.

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(msgspec.msgpack.encode([self.rules_hash, self.bot])).hexdigest()[:32]
