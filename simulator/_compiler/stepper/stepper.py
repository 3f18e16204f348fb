"""A stepper, with what a seat may see wherever it stops. Only data, so that it can travel to a cluster."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simulator._compiler.ir.builder import RuntimeCheck
from simulator._machine.stepper_layout import Stop
from simulator._model.schema import Path


@dataclass(frozen=True)
class Local:
    """A variable of the rules, or a value that they are in the middle of using."""

    name: str  # As in "turn: die".
    number: int  # Of the instruction that makes it.
    slot: int  # In a frame. For a list, that of its length.
    is_whole: bool  # Or else it holds floats, or is an address.
    is_address: bool = False
    first_word: int | None = None  # Of a list, in the work buffer.
    capacity: int = 0


@dataclass(frozen=True)
class Site:
    """A place to stop. A mask is some bits: a seat to which one of them is barred may not know the thing."""

    name: str  # As in "question roll_again in turn".
    kind: Stop
    choice: int  # Of a question.
    mask: int  # Of being here, rather than at another question of the same choice.
    live: dict[Local, int]  # The locals that are still needed, with their masks.
    dead_words: frozenset[int]  # Of the state. They will be overwritten before they are read.
    carries: frozenset[int]  # The choices whose answers are still at work in the locals.

    @property
    def lists(self) -> list[Local]:
        return [local for local in self.live if local.first_word is not None]


@dataclass(frozen=True)
class CompiledChoice:
    name: str
    is_subset: bool
    has_rows: bool  # Its options are rows of a table, whose numbers have no order.
    is_sealed: bool  # Somebody may have to guess the answer.


@dataclass(frozen=True, eq=False)
class Stepper:
    text: str
    data: np.ndarray
    checks: list[RuntimeCheck]
    state_words: int
    frame: int  # The work buffer ends with two frames: the locals to go on from, and those of a look ahead.
    frame_words: int
    address_slots: list[int]
    sites: list[Site]
    choices: list[CompiledChoice]
    has_standing: bool  # Whether it can tell how far ahead a player is.
    read_events: frozenset[Path]
    dealt: frozenset[Path]  # Leaves that are given rolls or cards as they come.

    @property
    def work_words(self) -> int:
        return self.frame + 2 * self.frame_words

    @cached_property
    def locals(self) -> list[Local]:
        """The numbers first, and then the lists."""
        found = {local for site in self.sites for local in site.live}
        return sorted(found, key=lambda local: (local.first_word is not None, local.number))

    @cached_property
    def code(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:32]
