"""A design's bots at play."""

import hashlib
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simulator._bots.aims import expected_outcome
from simulator._bots.bot import Brain, Goal
from simulator._bots.course import Course
from simulator._bots.graduate import Graduate
from simulator._bots.stage import Stage
from simulator._errors import FairdiceError
from simulator._machine import layout, native
from simulator._machine.learner import words as w


@dataclass(frozen=True, eq=False)
class Bots:
    course: Course
    by_seat: tuple[Graduate | None, ...]
    last_turn: int

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """Without the brains, which hold addresses."""
        return Bots, (self.course, self.by_seat, self.last_turn)

    @cached_property
    def identity(self) -> str:
        return hashlib.sha256(" ".join(own.digest if own else "" for own in self.by_seat).encode()).hexdigest()

    @cached_property
    def brains(self) -> dict[Graduate, Brain]:
        return {own: Brain(own.bot, self.course) for own in dict.fromkeys(self.by_seat) if own}

    def follower(self) -> "BotFollower":
        return BotFollower(self)


class BotFollower:
    def __init__(self, bots: Bots) -> None:
        self._bots, self._stage, self._brains = bots, Stage(bots.course), bots.brains
        self.flags = np.zeros(w.MOST_ITEMS, np.int64)
        self._call = w.Consult(
            request=w.START, argument=0, flags=self.flags, stage=self._stage.packed,
            brains=native.packed(self._brains[own].packed if own else 0 for own in bots.by_seat),
            last_turn=bots.last_turn, is_heard=np.zeros(1, np.int64),
        )  # fmt: skip

    def attach(self, work: np.ndarray) -> None:
        call = native.packed(self._call)
        addresses = native.packed([native.driver_address(w.Consult), call, self.flags])
        work[[layout.MIND_DRIVER, layout.MIND_CALL, layout.MIND_FLAGS]] = addresses
        weakref.finalize(work, [self, call].clear)  # The buffer has only their addresses.

    def _ask(self, request: int, argument: int) -> int:
        reply = native.drive(self._call._replace(request=request, argument=argument))
        if reply == w.LOST:
            raise FairdiceError(w.LOST_TRACK)
        return reply

    def start(self, key: int) -> None:
        self._ask(w.START, key)

    def load(self, words: np.ndarray) -> None:
        own = np.ascontiguousarray(words, np.int64)
        self._ask(w.LOAD, own.ctypes.data)

    def think(self, options: int) -> int:
        self._stage.notes[w.FIRST_WORTH :] = np.nan
        return self._ask(w.THINK, options)

    def think_again(self, options: int) -> int:
        return self._ask(w.THINK_AGAIN, options)

    def hear(self, answer: int) -> None:
        self._ask(w.HEAR, answer)

    def worths(self, options: Sequence[object], is_subset: bool) -> list[tuple[object, float]]:
        graduate, notes = self._bots.by_seat[self._stage.cells[w.ASKED]], self._stage.notes[w.FIRST_WORTH :]
        assert graduate
        sign = -1 if graduate.bot.goal is Goal.SCORE and self._bots.course.lowest_score_wins else 1
        return [
            (
                [item for place, item in enumerate(options) if at >> place & 1] if is_subset else options[at],
                sign * expected_outcome(graduate.bot, float(notes[at])),
            )
            for at in np.argsort(-notes, kind="stable")[: np.count_nonzero(~np.isnan(notes))].tolist()
        ]
