"""Code coverage of the pilot games, measured by a kernel that sets a mark at each place in the code."""

import time
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from simulator._compiler.program import Program
from simulator._engine.audit.lockstep import AuditCase
from simulator._engine.chunks import Fault
from simulator._engine.stepping import SteppedGame
from simulator._machine import layout

Marks = frozenset[int]
_BATCH = 16
_MOST_SECONDS = 2


class MarkedGame:
    def __init__(self, case: AuditCase, program: Program) -> None:
        self._game = SteppedGame(case.kernel, case.seed, case.number)
        self._marks = program.marks_in(self._game.work)

    def step(self) -> Marks:
        self._marks[:] = 0
        self._game.step()
        return frozenset(np.flatnonzero(self._marks).tolist())


@dataclass(frozen=True)
class Coverage:
    """The marks that one game reaches."""

    case: AuditCase
    marks: Marks
    turns: int


def measure_coverage(
    program: Program, pilots: Iterable[tuple[AuditCase, int]], known: Marks, stop: np.ndarray
) -> tuple[list[Coverage], bool]:
    """Plays so many games of each design. Returns those in batches that reach a new mark, and if all were played."""
    found: list[Coverage] = []
    deadline = None
    for case, games in pilots:
        deadline = deadline or time.monotonic() + _MOST_SECONDS
        for first in range(0, games, _BATCH):
            numbers = range(first, min(first + _BATCH, games))
            batch = _played(program, case, numbers, stop)
            if batch is None or batch.marks - known:
                each = (_played(program, case, range(number, number + 1), stop) for number in numbers)
                found += filter(None, each)
                known = known.union(*(coverage.marks for coverage in found))
            if time.monotonic() > deadline:
                return found, False
    return found, True


def _played(program: Program, case: AuditCase, numbers: range, stop: np.ndarray) -> Coverage | None:
    """The marks that these games reach. None if one has a fault, which the run itself reports."""
    rows = np.empty((len(numbers), len(case.selection.columns)), np.int32)
    try:
        _, work = case.kernel.play(case.seed, numbers.start, None, rows, stop)
    except Fault:
        return None
    turns = int(rows[0, layout.TURNS]) if rows[0, layout.FINISHED] else case.design.max_turns
    marks = frozenset(np.flatnonzero(program.marks_in(work)).tolist())
    return Coverage(case._replace(number=numbers.start), marks, turns)
