"""The pilot: games played before a run, to profile it. They are always the same, so a design gets the same kernels."""

import time
from dataclasses import dataclass

import numpy as np

from simulator._compiler.program import Program, Recipe
from simulator._engine.chunks import Fault, Kernel
from simulator._machine import layout
from simulator._model.design import Design

MOST_GAMES, BATCH = 256, 16
_MOST_TURNS, _MOST_INSTRUCTIONS = 200_000, 200_000_000
_INSTRUCTIONS_A_WORD = 10  # The estimated cost of setting one word of state at the start of a game.


@dataclass(frozen=True)
class Pilot:
    games: int
    turns: int
    seconds_per_game: float  # On the unoptimised scalar kernel.
    seen: np.ndarray  # For each stored number, the bits that its values used.
    marks: frozenset[int]
    entries: np.ndarray  # How often each region of the program was entered.
    has_fault: bool  # A fault is reported only if the run itself meets it.


def kernel_of(program: Program, design: Design, recipe: Recipe, is_unoptimised: bool) -> Kernel:
    """Binds a design's data. The unoptimised scalar kernel also sets coverage marks, for the pilot and the audit."""
    is_marking = is_unoptimised and program.lanes == 1
    text = program.marking_text if is_marking else program.text
    work_bytes = program.marking_bytes if is_marking else program.work_bytes
    data, state_bytes = program.data(design, recipe.strategies), program.state_bytes(design)
    return Kernel(
        text, program.lanes, state_bytes, work_bytes, data, is_unoptimised=is_unoptimised, bots=design.bot_slot.bots
    )


def play_pilot(program: Program, design: Design, recipe: Recipe, games: int, stop: np.ndarray) -> Pilot:
    """Plays up to `games` pilot games, and fewer if they are long."""
    kernel, columns = kernel_of(program, design, recipe, is_unoptimised=True), len(recipe.selection.columns)
    kernel.entries()
    sizes = np.array([region.instructions.total() for region in program.regions], np.int64)
    seen, entries, marks = np.zeros(layout.MOST_SLOTS, np.int64), np.zeros_like(sizes), frozenset[int]()
    played, turns, instructions, has_fault, start = 0, 0, 0, False, time.perf_counter()
    while played < games and turns < _MOST_TURNS and instructions < _MOST_INSTRUCTIONS:
        rows = np.empty((BATCH if played else 1, columns), np.int32)
        played += len(rows)
        try:
            _, work = kernel.play(0, played - len(rows), None, rows, stop)
        except Fault:
            has_fault = True
            break
        seen |= work[layout.SEEN : layout.SEEN + layout.MOST_SLOTS]
        entries += program.entries_in(work)
        marks |= frozenset(np.flatnonzero(program.marks_in(work)).tolist())
        turns += int(np.where(rows[:, layout.FINISHED], rows[:, layout.TURNS], design.max_turns).sum())
        instructions = int(entries @ sizes) + played * design.layout.words * _INSTRUCTIONS_A_WORD
    return Pilot(played, turns, (time.perf_counter() - start) / played, seen, marks, entries, has_fault)
