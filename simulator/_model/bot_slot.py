"""What the referee and the engine need of learned bots."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    import numpy as np


class Follower(Protocol):
    """Plays one game after another beside the referee, on the same dice, and answers for the learned seats."""

    flags: "np.ndarray"  # Of a subset, both ways.

    def attach(self, work: "np.ndarray", plays_again: bool) -> None:
        """From now on, the kernel with this work buffer makes the calls below."""

    def start(self, key: int) -> None: ...

    def think(self, options: int) -> int: ...

    def think_again(self, options: int) -> int:
        """The best of the options just weighed whose flags are set."""

    def hear(self, answer: int) -> None: ...

    def worths(self, options: Sequence[object], is_subset: bool) -> list[tuple[object, float]]:
        """Of the answers that it has just weighed, the best first."""


class Bots(Protocol):
    """The bots of one design."""

    @property
    def identity(self) -> str: ...

    def follower(self) -> Follower: ...


class BotSlot:
    """Where a design's bots are put, once they have learned."""

    bots: Bots | None = None
