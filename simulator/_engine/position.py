"""A game at one moment, also in the middle of a turn: to look at, to keep, and to go on from in any way.

Rules keep local variables across choices. So a position is the state at the start of its turn and the steps taken
since, and going on plays the turn again from there. The dice have no state, so that brings the same rolls.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from simulator._engine.match import Match
from simulator._errors import FairdiceError
from simulator._model import referee
from simulator._model.declarations import Subset
from simulator._model.design import Design
from simulator._model.game import Player
from simulator._model.schema import HEIGHT, Cell, Owner
from simulator._model.state import Purpose

# An option's index, a flag for each item of a subset, or a draw's outcome from 0.
# None leaves it to the seat's strategy or to the dice.
Step = int | Sequence[bool] | None


@dataclass(frozen=True)
class Question:
    choice: str
    seat: int  # From 0.
    options: tuple[object, ...]
    is_subset: bool

    def allows(self, step: Step) -> bool:
        if self.is_subset:
            return isinstance(step, Sequence) and len(step) == len(self.options)
        return isinstance(step, int) and 0 <= step < len(self.options)


@dataclass(frozen=True)
class Draw:
    count: int

    def allows(self, step: Step) -> bool:
        return isinstance(step, int) and 0 <= step < self.count


@dataclass(frozen=True)
class End:
    row: tuple[int, ...]


@dataclass(frozen=True)
class _TurnSoFar:
    words: np.ndarray | None  # None for the setup.
    steps: tuple[Step, ...]


@dataclass(frozen=True, eq=False)
class Position:
    """It never changes, so keeping it is copying it."""

    design: Design
    seed: int
    number: int
    awaits: Question | Draw | End
    words: np.ndarray  # The state, as `design.layout` has it.
    _turn: _TurnSoFar

    @classmethod
    def start(cls, design: Design, seed: int = 0, number: int = 0) -> "Position":
        return _Replay(design, seed, number, _TurnSoFar(None, ()), stops_at_draws=True).next_position()

    def after(self, step: Step = None, *, stop_at_draws: bool = True) -> "Position":
        """Goes on to the next question, draw or end. A given answer is never replaced by a mistake."""
        if isinstance(self.awaits, End):
            raise FairdiceError("This game is over.")
        if step is not None and not self.awaits.allows(step):
            raise FairdiceError(f"{step!r} is no answer to {self.awaits}.")
        turn = _TurnSoFar(self._turn.words, (*self._turn.steps, tuple(step) if isinstance(step, Sequence) else step))
        return _Replay(self.design, self.seed, self.number, turn, stop_at_draws).next_position()

    def seen_by(self, seat: int) -> dict[Cell, int]:
        """What that seat's strategy could read, and the coming play can depend on. Seats count from 0."""
        layout = self.design.layout
        leaves = [leaf for leaf in layout.schema.leaves if leaf.purpose is Purpose.POSITION]
        return {
            cell: int(self.words[cell.word])
            for leaf in leaves
            for cell in layout.cells(leaf)
            if (not leaf.hidden or (leaf.owner is Owner.SEAT and cell.indices[0] == seat)) and self._is_there(cell)
        }

    def _is_there(self, cell: Cell) -> bool:
        if not cell.leaf.in_pile:
            return True
        layout = self.design.layout
        heights = self.words[layout.span(layout.schema.leaf(*cell.leaf.path[:-1], HEIGHT))]
        return bool(cell.indices[-1] < heights.reshape(layout.shapes[cell.leaf][:-1])[cell.indices[:-1]])


class _Paused(BaseException):
    """Not an Exception, so that the rules cannot swallow it."""

    def __init__(self, awaits: Question | Draw) -> None:
        self.awaits = awaits


class _Replay(Match):
    def __init__(self, design: Design, seed: int, number: int, turn: _TurnSoFar, stops_at_draws: bool) -> None:
        super().__init__(design, seed, number)
        self._start, self._steps, self._taken = turn.words, list(turn.steps), 0
        self._stops_at_draws = stops_at_draws

    def next_position(self) -> Position:
        awaits: Question | Draw | End
        try:
            with self.supervised():
                awaits = End(tuple(self._play_on()))
        except _Paused as pause:
            awaits = pause.awaits
        words = self.words()
        words.flags.writeable = False
        return Position(self.design, self.seed, self.number, awaits, words, _TurnSoFar(self._start, tuple(self._steps)))

    def _play_on(self) -> list[int]:
        if self._start is None:
            self.begin()
            self._next_turn()
        else:
            self.load(self._start)
        while not self.game._stopped:
            self.take_turn()
            self._next_turn()
        return self.conclude()

    def _next_turn(self) -> None:
        self._start, self._steps, self._taken = self.words(), self._steps[self._taken :], 0

    def _step(self, awaits: Question | Draw) -> Step:
        if self._taken == len(self._steps):
            if self._stops_at_draws or isinstance(awaits, Question):
                raise _Paused(awaits)
            self._steps.append(None)
        self._taken += 1
        return self._steps[self._taken - 1]

    def draw(self, count: int, stream: int | None) -> int:
        outcome = super().draw(count, stream)
        is_of_the_game = self.asked is None and stream in (None, referee.DICE)
        given = self._step(Draw(count)) if is_of_the_game else None
        return given if isinstance(given, int) else outcome

    def consult(self, choice: str, options: Any, player: Player) -> object:
        question = Question(choice, player.index, tuple(options), isinstance(self.design.game._choices[choice], Subset))
        given = self._step(question) if question.options or question.is_subset else None
        self.mistake_chances = self.design.mistake_chances if given is None else [0] * self.design.players
        if given is None:
            return super().consult(choice, options, player)
        return question.options[given] if isinstance(given, int) else list(given)
