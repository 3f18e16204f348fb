"""A stepper, with what a seat may see wherever it stops. Only data, so that it can travel to a cluster."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from simulator._compiler.ir.builder import RuntimeCheck
from simulator._machine.stepper_layout import Stop
from simulator._model.schema import Path

NUMBERS, THINGS = "numbers", "things"  # The families of cards that are no labels.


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
    is_ours: bool = False  # It tells who has seen the items of another list.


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
    # The author's variables that hold something rolled or drawn, with whether nobody has seen it.
    chance_locals: dict[str, bool] = field(default_factory=dict)
    answer_mask: int = 0  # The bit of a question's answer, unless other secrets share it.
    is_asked_in_secret: bool = False  # Hidden state decides whether this question is put, or to whom.

    @property
    def lists(self) -> list[Local]:
        return [local for local in self.live if local.first_word is not None]


@dataclass(frozen=True)
class CompiledChoice:
    name: str
    is_subset: bool
    has_rows: bool  # Its options are rows of a table, whose numbers have no order.
    is_sealed: bool  # Somebody may have to guess the answer.


class HeapColumn(NamedTuple):
    """An array of a heap, by words of the state. Only some of it is in use."""

    first_word: int
    count_word: int  # Holds how many places have been used.
    lengths_word: int = -1  # Of the items of lists: the array of their lengths,
    stride: int = 1  # and the room for each list.


class Followed(NamedTuple):
    """A leaf whose items may be unseen. From `first_word` on, each has a word with a bit for each who knows it."""

    first_word: int
    is_face_down: bool  # Or else it is only hidden, and its owner knows all.


class ShownWord(NamedTuple):
    """For each seat, a number of what a line has last revealed to it."""

    name: str
    first_word: int
    is_label: bool


class Seeing(NamedTuple):
    followed: dict[Path, Followed]
    shown: list[ShownWord]
    revealing_lines: list[tuple[str, int]]
    face_down_fields: list[tuple[str, str]]  # Lists in objects, by class and field. State has no class.
    card_log: int  # Its first word in the work buffer, or -1.
    families: list[str]  # Of the cards that are shuffled.


class Fields(NamedTuple):
    """Numbers that the stepper lists in the work buffer, with whether each is a label."""

    first_word: int
    names: dict[str, bool]


@dataclass(frozen=True, eq=False)
class Stepper:
    text: str
    code: str  # A hash of that before it was tuned. Bots of format 1 fit while it stays the same.
    data: np.ndarray
    checks: list[RuntimeCheck]
    section_shift: int  # A section of the state has 2 to this power bytes: at least a stride, and all cover it.
    state_words: int  # Without the heaps,
    state_end: int  # and with them.
    heaps: list[HeapColumn]
    frame: int  # The work buffer ends with two frames: the locals to go on from, and those of a look ahead.
    frame_words: int
    address_slots: list[int]
    sites: list[Site]
    choices: list[CompiledChoice]
    has_standing: bool  # Whether it can tell how far ahead a player is.
    has_hidden: bool  # State, cards or rolls.
    read_columns: frozenset[tuple[str, str]]  # By table and field.
    read_events: frozenset[Path]
    dealt: frozenset[Path]  # Leaves that are given rolls or cards as they come.
    seeing: Seeing
    object_fields: Fields  # Of the state's objects, once it is entered at OBJECTS_ENTRY.
    option_fields: Fields  # Of the object that a look ahead has chosen.

    @property
    def work_words(self) -> int:
        return self.frame + 2 * self.frame_words

    @property
    def section_words(self) -> int:
        return 1 << self.section_shift - 3

    @property
    def sections_end(self) -> int:
        """Where the last section ends that holds more than heaps."""
        return -(-self.state_words // self.section_words) * self.section_words

    @cached_property
    def locals(self) -> list[Local]:
        """The numbers first, and then the lists."""
        found = {local for site in self.sites for local in site.live}
        return sorted(found, key=lambda local: (local.first_word is not None, local.number))
