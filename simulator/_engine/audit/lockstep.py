"""Plays one game in lockstep, in the scalar kernel and in plain Python."""

import io
import time
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass
from types import FrameType
from typing import NamedTuple

import numpy as np

from simulator._engine.chunks import Kernel
from simulator._engine.match import Match, TraceFunction
from simulator._engine.stepping import SteppedGame
from simulator._errors import Line, authors_line
from simulator._metrics.selection import Selection
from simulator._model.design import Design
from simulator._model.game import Player
from simulator._model.schema import FIRST_LEAF, HEIGHT, Layout

# The budget is counted in lines of Python, not in seconds, so that the same run always audits the same.
_LINES, _LINES_A_TURN, _WORDS_A_LINE = 150_000, 40, 25
_MOST_SECONDS = 4  # A backstop for slow lines, such as one that sorts a huge list.
_MOST_WORDS_EACH_TURN = 20_000  # A larger state is compared only at the end of the game.


class OutOfTime(BaseException):
    """Not an Exception, so that the rules cannot swallow it."""


class Budget:
    """The work that an audit may do: about a second of Python."""

    def __init__(self, times: int = 1) -> None:
        self._lines, self._deadline = times * _LINES, time.monotonic() + times * _MOST_SECONDS

    def spend(self, lines: int) -> None:
        self._lines -= lines
        if self._lines < 0 or time.monotonic() > self._deadline:
            raise OutOfTime


class AuditCase(NamedTuple):
    """One game to audit."""

    design: Design
    selection: Selection
    kernel: Kernel  # The kernel that sets coverage marks.
    seed: int
    number: int


@dataclass(frozen=True)
class Mismatch:
    steps: int  # The step after which it showed.
    word: int | None  # The word of the state that differs. None if only the result rows do.
    compiled: int
    python: int


class AuditedMatch(Match):
    def __init__(self, case: AuditCase, budget: Budget) -> None:
        budget.spend(case.design.layout.words // _WORDS_A_LINE)
        self._budget, self._has_begun = budget, False
        self.chances: dict[Line, float] = {}  # The least probability that each line has given to `chance`.
        self.row: list[int] | None = None
        self.is_compared = False  # Whether the state has been compared since the last step.
        super().__init__(case.design, case.seed, case.number, case.selection)

    def step(self) -> None:
        """Plays as far as one step of the kernel goes."""
        self._budget.spend(_LINES_A_TURN)
        self.is_compared = False
        with redirect_stdout(io.StringIO()), self.supervised():
            if not self._has_begun:
                self._has_begun = True
                self.begin()
            if not self.game._stopped:
                self.take_turn()
            if self.game._stopped:
                self.row = self.conclude()

    def on_line(self, frame: FrameType, event: str, argument: object) -> TraceFunction:
        self._budget.spend(1)
        return super().on_line(frame, event, argument)

    def note(self, what: str, value: object, player: Player | None) -> None:
        if what == "chance" and player is None and isinstance(value, int | float):
            line = authors_line()
            self.chances[line] = min(self.chances.get(line, value), value)

    def difference_to(self, compiled: SteppedGame, steps: int) -> Mismatch | None:
        self._budget.spend(self.design.layout.words // _WORDS_A_LINE)
        self.is_compared = True
        ours, theirs = self.words(), _without_leftovers(self.design.layout, compiled.state)
        if len(words := np.flatnonzero(ours[FIRST_LEAF:] != theirs[FIRST_LEAF:]) + FIRST_LEAF):
            word = _most_telling(self.design.layout, words)
            return Mismatch(steps, word, int(theirs[word]), int(ours[word]))
        for python, row in zip(self.row or (), compiled.row(len(self.selection.columns)), strict=False):
            if python != row:
                return Mismatch(steps, None, row, python)
        return None


def _without_leftovers(layout: Layout, state: np.ndarray) -> np.ndarray:
    """The state with zeros above each pile's top, where a kernel leaves old items."""
    words = state[: layout.words].copy()
    for leaf, shape in layout.shapes.items():
        if leaf.in_pile and shape[-1]:
            heights = words[layout.span(layout.schema.leaf(*leaf.path[:-1], HEIGHT))]
            words[layout.span(leaf)].reshape(-1, shape[-1])[np.arange(shape[-1]) >= heights[:, None]] = 0
    return words


def _most_telling(layout: Layout, words: np.ndarray) -> int:
    """Picks the word to report: state that the author declared, rather than the referee's bookkeeping."""
    shown = (int(word) for word in words[:100] if not any(step[0] == "_" for step in layout.cell_at(word).leaf.path))
    return next(shown, int(words[0]))


def in_lockstep(case: AuditCase, python: AuditedMatch, each_turn: bool = False) -> Iterator[Mismatch | None]:
    """Yields the difference, or None, after each step. A large state is not compared at every step."""
    compiled, steps = SteppedGame(case.kernel, case.seed, case.number), 0
    each_turn = each_turn or case.design.layout.words <= _MOST_WORDS_EACH_TURN
    while not compiled.has_stopped:
        compiled.step()
        python.step()
        steps += 1
        has_stopped = compiled.has_stopped or python.row is not None
        yield python.difference_to(compiled, steps) if each_turn or has_stopped else None
