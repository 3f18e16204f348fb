"""Code coverage of the pilot games, measured by a kernel that sets a mark at each place in the code."""

import time
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from simulator._compiler.program import Program
from simulator._engine.audit.lockstep import Specimen
from simulator._engine.chunks import Fault
from simulator._engine.stepping import SteppedGame
from simulator._machine import layout

Marks = frozenset[int]
_BATCH = 16
_MOST_SECONDS = 2


class MarkedGame:
    def __init__(self, specimen: Specimen, program: Program) -> None:
        self._game = SteppedGame(specimen.kernel, specimen.seed, specimen.number)
        self._marks = program.marks_in(self._game.work)

    def step(self) -> Marks:
        self._marks[:] = 0
        self._game.step()
        return frozenset(np.flatnonzero(self._marks).tolist())


@dataclass(frozen=True)
class Reach:
    """The marks that one game reaches."""

    specimen: Specimen
    marks: Marks
    turns: int


def reaches(
    program: Program, pilots: Iterable[tuple[Specimen, int]], known: Marks, stop: np.ndarray
) -> tuple[list[Reach], bool]:
    """Plays so many games of each design. Returns those in batches that reach a new mark, and if all were played."""
    found: list[Reach] = []
    deadline = None
    for specimen, games in pilots:
        deadline = deadline or time.monotonic() + _MOST_SECONDS
        for first in range(0, games, _BATCH):
            numbers = range(first, min(first + _BATCH, games))
            batch = _played(program, specimen, numbers, stop)
            if batch is None or batch.marks - known:
                each = (_played(program, specimen, range(number, number + 1), stop) for number in numbers)
                found += filter(None, each)
                known = known.union(*(reach.marks for reach in found))
            if time.monotonic() > deadline:
                return found, False
    return found, True


def _played(program: Program, specimen: Specimen, numbers: range, stop: np.ndarray) -> Reach | None:
    """The marks that these games reach. None if one has a fault, which the run itself reports."""
    rows = np.empty((len(numbers), len(specimen.selection.columns)), np.int32)
    try:
        _, work = specimen.kernel.play(specimen.seed, numbers.start, None, rows, stop)
    except Fault:
        return None
    turns = int(rows[0, layout.TURNS]) if rows[0, layout.FINISHED] else specimen.design.max_turns
    marks = frozenset(np.flatnonzero(program.marks_in(work)).tolist())
    return Reach(specimen._replace(number=numbers.start), marks, turns)
