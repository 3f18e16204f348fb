"""A bot: its inputs, its network and its aims. And the form in which the drivers take it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from simulator._bots.course import Course
from simulator._bots.habits import Habits
from simulator._engine.chunks import aligned
from simulator._machine import native
from simulator._machine.learner import words as w


class Goal(StrEnum):
    WIN = "win"
    SCORE = "score"
    SOON = "soon"  # For a game that is always won in the end.


def knot_at(index: int) -> int:
    """The number that a knot stands for."""
    if abs(index) <= w.EXACT_KNOTS:
        return index
    octave, step = divmod(abs(index) - w.EXACT_KNOTS, w.KNOTS_AN_OCTAVE)
    size = (w.EXACT_KNOTS + step * w.EXACT_KNOTS // w.KNOTS_AN_OCTAVE) << octave
    return size if index > 0 else -size


class Input(NamedTuple):
    name: str
    is_label: bool
    first: int  # Of its knots, which run through 0.
    last: int

    @property
    def knots(self) -> list[int]:
        return [at if self.is_label else knot_at(at) for at in range(self.first, self.last + 1)]

    @property
    def slopes(self) -> np.ndarray:
        knots = np.array(self.knots, float)
        return (knots / max(abs(knots).max(), 1)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Bot:
    code: str  # Of the stepper that its locals and habits belong to.
    goal: Goal
    aims: w.Aims
    patience: int
    habits: Habits
    inputs: Sequence[Input]
    weights: np.ndarray  # Rows of half floats.

    @property
    def mixes(self) -> bool:
        return any(bits & w.Habit.MIXES for bits in self.habits.by_site.values())

    @property
    def picks_rivals(self) -> bool:
        return any(bits & w.Habit.PICKS_A_RIVAL for bits in self.habits.by_site.values())

    @cached_property
    def rows(self) -> dict[str, slice]:
        found, row = {}, w.FIRST_KNOT_ROW
        for own in self.inputs:
            found[own.name] = slice(row, row := row + own.last - own.first + 1)
        return found


class Brain:
    """With `surveys`, it is shown all senses and notes their ranges; those that are not its inputs light nothing."""

    def __init__(self, bot: Bot, course: Course, surveys: bool = False) -> None:
        senses = course.senses if surveys else [course.by_name[own.name] for own in bot.inputs]
        tallies = list(dict.fromkeys(sense.tally for sense in senses if sense.tally))
        sites, seats, inputs = len(course.stepper.sites), range(course.players), {own.name: own for own in bot.inputs}
        veils = np.zeros((2 * sites, len(senses) + len(tallies)), np.int64)
        for column, veil in enumerate([own.veil for own in senses] + [own.veil for own in tallies]):
            veils[:, column] = veil.usual
            veils[list(veil.by_view), column] = list(veil.by_view.values())
        for site, names in bot.habits.unseen.items():
            unseen = set(names)
            veils[sites + site, [at for at, sense in enumerate(senses) if sense.name in unseen]] = w.ALWAYS
        for site, names in bot.habits.thrown.items():
            thrown = set(names)
            veils[sites + site, [at for at, sense in enumerate(senses) if sense.name in thrown]] = 0
        for column, tally in enumerate(tallies, len(senses)):
            of_tally = veils[:, [at for at, sense in enumerate(senses) if sense.tally is tally]]
            veils[(of_tally == w.ALWAYS).all(axis=1), column] = w.ALWAYS
        ladders = [
            w.Ladder(bot.rows[own.name].start - own.first, own.knots[0], own.knots[-1], own.is_label)
            if (own := inputs.get(sense.name))
            else w.Ladder(0, 0, 0, 0)
            for sense in senses
        ]
        self.weights = aligned(bot.weights.size + w.WIDE)[: bot.weights.size].reshape(bot.weights.shape)
        self.weights[:] = bot.weights
        self.survey = np.tile(np.array([2**62, -(2**62), 0], np.int64), (len(senses) if surveys else 0, 1))
        self._fields = w.Brain(
            inputs=len(senses), tallies=len(tallies),
            places=np.array([[sense.places[seat] for sense in senses] for seat in seats], np.int64), veils=veils,
            ladders=np.array(ladders, np.int64),
            tally_rows=np.array([[tally.rows[seat] for tally in tallies] for seat in seats], np.int64),
            habits=np.array([bot.habits.by_site.get(site, 0) for site in range(sites)], np.int64),
            weights=self.weights, aims=np.array(bot.aims, float), patience=bot.patience,
            survey=self.survey if surveys else 0,
        )  # fmt: skip
        self.packed = native.packed(self._fields)
