"""The memory in which one thread plays a course's games."""

import math
from functools import cache

import numpy as np

from simulator._bots.course import Course
from simulator._engine.chunks import aligned
from simulator._engine.stepping import ADVANCE
from simulator._errors import FairdiceError, place
from simulator._machine import layout, native
from simulator._machine.learner import words as w
from simulator._model import chance


@cache
def _gumbel_quantiles() -> np.ndarray:
    """Rounded, since the last digits of a logarithm differ between systems."""
    return np.array([round(-math.log(-math.log((at + 0.5) / w.NOISES)), 4) for at in range(w.NOISES)])


class Stage:
    def __init__(self, course: Course) -> None:
        stepper, places, (sites, arrays) = course.stepper, course.places, course.tables
        self.course, width = course, len(course.senses) + 1
        self.cells, self.notes = aligned(places["end"], np.int64), np.zeros(w.FIRST_WORTH + w.MOST_CANDIDATES)
        saved = stepper.state_words + sum(array.capacity for array in stepper.arrays.values())
        self._fields = w.Stage(
            advance=native.kernel(stepper.text, False).advance, cells=self.cells, data=stepper.data,
            players=course.players, sides=course.sides, has_standing=stepper.has_standing, sites=sites,
            site_count=len(sites), arrays=arrays, state=places["state"], state_words=stepper.state_words,
            thrown=places["thrown"], position_words=course.position_words,
            frame=stepper.frame, frame_words=len(stepper.slots), turns=places["turns"], round=places["round"],
            over=places["over"], decided=places["decided"], won=places["won"], saved=aligned(saved, np.int64),
            seen=np.zeros(4 * width, np.int64), width=width, pairs=np.zeros(4 * width + 2, np.int64),
            layers=aligned(4 * w.WIDE), best_flags=np.zeros(w.MOST_ITEMS, np.int64), groups=np.zeros(256, np.int64),
            notes=self.notes, noise=_gumbel_quantiles(),
        )  # fmt: skip
        self.packed = native.packed(self._fields)

    def start(self, seed: int, number: int, last_turn: int) -> int:
        key = chance.game_key(seed, number)
        self.cells[[layout.KEYS_LOW, layout.KEYS_HIGH, w.LAST_TURN]] = key & chance.MASK_32, key >> 32, last_turn
        return self.step(w.START_ENTRY, w.PLAY)

    def step(self, entry: int, look: int) -> int:
        cells, data = self.cells.ctypes.data, self.course.stepper.data.ctypes.data
        return ADVANCE(self._fields.advance)(cells + 8 * self._fields.state, cells, data, entry, look)

    def fault(self) -> FairdiceError:
        check = self.course.stepper.checks[int(self.cells[layout.FAILED_CHECK]) - 1]
        return FairdiceError(
            f"{place(check.place.file, check.place.line)}: {check.reason} (In turn {self.cells[self._fields.turns]} of "
            "a game that the bot was learning from. It tries every legal option, also those that no strategy takes.)"
        )
