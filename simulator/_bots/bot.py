"""A bot: its inputs, its network and what it plays for. Saved bots have these fields."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from simulator._bots.native.layout import EXACT_KNOTS, FIRST_KNOT_ROW, KNOTS_AN_OCTAVE, WIDE, Reward
from simulator._position.game import Traits

MOST_LABELS, MOST_KNOTS, MOST_STEP = 2048, EXACT_KNOTS + 20 * KNOTS_AN_OCTAVE, 1 << 24


class Goal(StrEnum):
    WIN = "win"
    SCORE = "score"
    SOON = "soon"  # For a game that is always won in the end.


def knot_at(index: int) -> int:
    """The number that a knot stands for."""
    if abs(index) <= EXACT_KNOTS:
        return index
    octave, step = divmod(abs(index) - EXACT_KNOTS, KNOTS_AN_OCTAVE)
    size = (EXACT_KNOTS + step * EXACT_KNOTS // KNOTS_AN_OCTAVE) << octave
    return size if index > 0 else -size


class Input(NamedTuple):
    """A feature that the network is shown."""

    name: str
    is_label: bool
    first: int  # Of its knots, which run through 0.
    last: int
    step: int = 0  # Not 0: its knots are evenly so far apart.

    @property
    def size(self) -> int:
        return self.last - self.first + 1

    @property
    def knots(self) -> list[int]:
        places = range(self.first, self.last + 1)
        return [at * (self.step or 1) if self.is_label or self.step else knot_at(at) for at in places]

    @property
    def slopes(self) -> np.ndarray:
        knots = np.array(self.knots, float)
        return (knots / max(abs(knots).max(), 1)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Bot:
    code_hash: str  # Of the compiled game that its traits and views are numbered for.
    goal: Goal
    reward: Reward
    patience: int
    traits: Traits
    inputs: list[Input]
    half_floats: bytes = b""
    is_decisive: bool = False  # Mixing its answers hides little, so it mixes them less.
    depth: int = 1  # How many questions in a row it weighs,
    is_thorough: bool = False  # and whether it follows all their options.

    @cached_property
    def weights(self) -> np.ndarray:
        return np.frombuffer(self.half_floats, "<f2").reshape(-1, WIDE)

    def with_weights(self, weights: np.ndarray) -> Self:
        """Kept within what half floats can hold."""
        return replace(self, half_floats=weights.clip(-60_000, 60_000).astype("<f2").tobytes())

    @cached_property
    def rows(self) -> dict[str, slice]:
        found, row = {}, FIRST_KNOT_ROW
        for given in self.inputs:
            found[given.name] = slice(row, row := row + given.size)
        return found
