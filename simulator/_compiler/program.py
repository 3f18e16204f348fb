"""What a trace gives. It can be read from the disk and played without loading the tracers, in `tracing.py`."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from simulator._compiler.game.board import Room
from simulator._compiler.game.facts import GameFacts
from simulator._compiler.game.inputs import Data, Misfit
from simulator._compiler.game.recipe import Recipe, Strategies
from simulator._compiler.ir.builder import Place, RuntimeCheck
from simulator._compiler.ir.regions import NO_ADVICE, Advice, Region, advice
from simulator._compiler.ir.widths import Profile, SlotName, widths_of
from simulator._compiler.python.narration import HAS_EFFECT
from simulator._compiler.stepper.stepper import NUMBERS, Followed, Local, Seeing, Site, Stepper
from simulator._errors import FairdiceError, place
from simulator._machine import layout
from simulator._model.design import Design
from simulator._model.schema import Path

__all__ = [
    "HAS_EFFECT",
    "NO_ADVICE",
    "NUMBERS",
    "Advice",
    "Followed",
    "GameFacts",
    "Local",
    "Misfit",
    "NotCompiled",
    "Place",
    "Profile",
    "Program",
    "Recipe",
    "Seeing",
    "Site",
    "SlotName",
    "Stepper",
    "advice",
    "widths_of",
]


class NotCompiled(FairdiceError):
    """Carries the file, the line and a plain reason."""


@dataclass(frozen=True, eq=False)
class Program:
    text: str
    marking_text: str  # It also notes where its games come by, for the pilot and the audit.
    lanes: int
    size: int  # Instructions.
    work_bytes: int
    checks: list[RuntimeCheck]
    slots: dict[SlotName, int]
    marks: list[Place]  # What the marking kernel sets a byte for when a game comes by.
    regions: list[Region]
    copies: Counter[Place]
    writers: dict[Path, set[Place]]
    sources: dict[str, str]
    _warnings: list[tuple[Place, str]]
    _data: Data
    _room: Room

    @property
    def warnings(self) -> list[str]:
        return [f"{place(where.file, where.line)}: {message}" for where, message in self._warnings]

    @property
    def marking_bytes(self) -> int:
        return self.work_bytes + layout.padded(len(self.marks)) + 8 * len(self.regions)

    def marks_in(self, work: np.ndarray) -> np.ndarray:
        return work.view(np.uint8)[self.work_bytes :][: len(self.marks)]

    def entries_in(self, work: np.ndarray) -> np.ndarray:
        return work[self.marking_bytes // 8 - len(self.regions) : self.marking_bytes // 8]

    def data(self, design: Design, strategies: Strategies) -> np.ndarray:
        """Raises Misfit if the design needs another program."""
        return self._data.pack(design, strategies)

    def state_bytes(self, design: Design) -> int:
        return self._room.offset(None, design)
