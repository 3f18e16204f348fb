"""The strategy `learned`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from simulator import _inputs
from simulator._errors import unknown
from simulator._model import referee
from simulator._model.declarations import Subset
from simulator._model.game import Game
from simulator._model.parsing import real_number, whole_number
from simulator._model.strategy import Strategy

LEAST_EFFORT, MOST_EFFORT = 0.0001, 1000
NOVICE, CASUAL, EXPERT = LEVELS = ("novice", "casual", "expert")


class Learned(Strategy):
    """Has taught itself the game, from the rules alone."""

    effort: float = 1
    seed = 0
    level = EXPERT
    adapts = True  # Or else it plays changed rules as it learned the printed ones.
    _file: Path | None = None  # Of a saved bot.

    def __repr__(self) -> str:
        return f"{self.name}:file={self._file.name}{self._suffix()}" if self._file else super().__repr__()

    def _at(self, level: str) -> "Learned":
        """All levels are made from the same bot."""
        return self._with("level", level)

    @property
    def _identity_(self) -> object:
        return self._file or (self.effort, self.seed, self.adapts)

    @classmethod
    def _saved_in(cls, file: str) -> "Learned":
        strategy = cls()
        strategy._file = Path(file).expanduser().resolve()
        _inputs.note(file, "the bot that plays")
        return strategy

    @classmethod
    def _parse(cls, name: str, value: object) -> object:
        if name == "level" and str(value).strip().lower() not in LEVELS:
            raise unknown("level", value, LEVELS)
        if name == "level":
            return str(value).strip().lower()
        if name == "effort":
            return real_number("effort", value, LEAST_EFFORT, MOST_EFFORT)
        return whole_number("the bot's seed", value, 0, 2**64 - 1) if name == "seed" else super()._parse(name, value)

    @classmethod
    def _answer(cls, game: type[Game], choice: str) -> Callable[..., Any]:
        return referee.learned_subset if isinstance(game._choices[choice], Subset) else referee.learned_one
