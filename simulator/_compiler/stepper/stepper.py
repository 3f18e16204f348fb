"""A stepper, with what a learner may see wherever it stops. Only data, so that it can travel to a cluster."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simulator._compiler.ir.builder import Check
from simulator._machine.learner.words import Stop
from simulator._model.schema import Path


@dataclass(frozen=True)
class Site:
    """A place to stop. A veil is some bits: a player to whom one of them is barred may not know the thing."""

    kind: Stop
    choice: int  # Of a question.
    veil: int  # Of being here, rather than at another question of the same choice.
    numbers: dict[str, int]  # The local numbers that are still needed, with their veils,
    lists: dict[str, int]  # and the local lists.
    stale: frozenset[int]  # Words of the state that will be overwritten before they are read.
    carries: frozenset[int]  # The choices whose answers are still at work in the locals.


@dataclass(frozen=True)
class LocalArray:
    word: int  # In the work buffer.
    length_slot: int  # In a frame.
    capacity: int
    is_whole: bool  # Or else it holds floats.


@dataclass(frozen=True)
class Question:
    name: str
    is_subset: bool
    has_rows: bool  # Its options are rows of a table, whose numbers have no order.
    is_sealed: bool  # Somebody may have to guess the answer.


@dataclass(frozen=True, eq=False)
class Stepper:
    text: str
    data: np.ndarray
    checks: list[Check]
    state_words: int
    frame: int  # The work buffer ends with two frames: the locals to go on from, and those of a look ahead.
    slots: dict[str, int]  # In a frame.
    arrays: dict[str, LocalArray]
    sites: list[Site]
    questions: list[Question]
    has_standing: bool  # Whether it can tell how far ahead a player is.
    read_events: frozenset[Path]
    dealt: frozenset[Path]  # Leaves that are given rolls or cards as they come.

    @property
    def work_words(self) -> int:
        return self.frame + 2 * len(self.slots)

    @cached_property
    def code(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:32]
