"""What any position offers. Seats count from 0."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Protocol, Self

from simulator._errors import FairdiceError
from simulator._model.referee import CERTAIN

# An option's index, a flag for each item of a subset, or a draw's outcome from 0. None leaves a draw to the dice.
Step = int | Sequence[bool] | None


@dataclass(frozen=True)
class Question:
    choice: str
    seat: int
    count: int  # Of options, or of a subset's items.
    is_subset: bool
    options: tuple[object, ...] = field(default=(), compare=False)  # Only plain Python has the things themselves.

    @property
    def is_forced(self) -> bool:
        return self.count == (0 if self.is_subset else 1)

    def allows(self, step: Step) -> bool:
        if self.is_subset:
            return isinstance(step, Sequence) and len(step) == self.count
        return isinstance(step, int) and 0 <= step < self.count


@dataclass(frozen=True)
class Draw:
    """Its outcomes are equally likely, but for a `chance`, whose first outcome is True and whose second is False."""

    count: int
    chance: Fraction | None = None

    @classmethod
    def of_chance(cls, threshold: int) -> "Draw":
        return cls(2, Fraction(min(max(threshold, 0), CERTAIN), CERTAIN))

    def odds(self, outcome: int) -> Fraction:
        if self.chance is None:
            return Fraction(1, self.count)
        return 1 - self.chance if outcome else self.chance

    def allows(self, step: Step) -> bool:
        return step is None or (isinstance(step, int) and 0 <= step < self.count and self.odds(step) > 0)

    def drawn(self, outcome: int) -> int:
        """The number that the rules draw for it."""
        return outcome if self.chance is None else outcome * (CERTAIN - 1)


@dataclass(frozen=True)
class End:
    is_finished: bool  # Or else the limit on turns has stopped it.
    turns: int
    winners: tuple[int, ...]
    scores: tuple[int, ...]

    def allows(self, step: Step) -> bool:
        return False


Awaited = Question | Draw | End


class Position(Protocol):
    """One game at one moment, also in the middle of a turn."""

    @property
    def awaits(self) -> Awaited:
        """Never a draw with one outcome."""

    def copy(self) -> Self: ...

    def step(self, step: Step) -> None:
        """Plays on to the next question, draw or end."""

    def seen_by(self, seat: int) -> dict[str, int]:
        """The numbers that this seat may know and that play can depend on, by names such as "players[0].banked"."""

    def key(self) -> Hashable:
        """Positions with equal keys have the same future, apart from the dice to come and the limit on turns."""


def check_step(awaited: Awaited, step: Step) -> None:
    if not awaited.allows(step):
        raise FairdiceError("This game is over." if isinstance(awaited, End) else "That is not one of the options.")
