"""The base class of strategies, and their parameters."""

import copy
import inspect
import sys
from collections.abc import Callable
from typing import Any, ClassVar, Self

from simulator._errors import SenselessRules, blame, unknown
from simulator._model.game import Game, snake_case
from simulator._model.memory import Remembered, declared_memory
from simulator._model.options import LARGEST_OPTION, Option
from simulator._model.outside_play import watched
from simulator._model.parsing import spell
from simulator._model.schema import Part
from simulator._model.state import Event, Field, members_of


class Strategy:
    """A way to play: one method for each choice of the game, as in `def action(self, view, options)`.

    Class attributes that are numbers, switches or words are its parameters. State that it declares is its memory.
    """

    name: ClassVar[str] = ""
    _memory_: ClassVar[Part | None] = None

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name") or snake_case(cls.__name__)
        for name, member in members_of(cls).items():
            if isinstance(member, Field) and not isinstance(member, Event):
                setattr(cls, name, Remembered(name, member))
        cls._memory_ = declared_memory(cls)

    def __init__(self, **parameters: Any) -> None:
        for name, value in parameters.items():
            setattr(self, name, self._parse(name, value))

    def __repr__(self) -> str:
        return self.name + self._suffix()

    def prepare(self, rules: Any) -> None:
        """Runs once for each set of rules, as plain Python. Numbers and tables put on `self` can be read in play."""

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        return {
            name: member
            for name, member in members_of(cls).items()
            if isinstance(member, int | float | str) and not name.startswith("_") and name != "name"
        }

    @classmethod
    def _parse(cls, name: str, value: Any) -> Any:
        defaults = cls._defaults()
        if name not in defaults:
            raise unknown(f"parameter of {cls.name}", name, defaults)
        default = defaults[name]
        if isinstance(default, str):
            return str(value)
        if type(default) is int and any(_annotations(base).get(name) in (float, "float") for base in cls.__mro__):
            default = float(default)
        return Option(default, min=-LARGEST_OPTION)._parse(f"{cls.name}.{name}", value)

    def _parameters(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._defaults()}

    def _suffix(self) -> str:
        defaults = self._defaults()
        return "".join(f":{name}={spell(v)}" for name, v in self._parameters().items() if v != defaults[name])

    def _with(self, name: str, value: Any) -> Self:
        changed = copy.copy(self)
        setattr(changed, name, self._parse(name, value))
        return changed

    def _prepared(self, rules: Any) -> Self:
        ready = copy.copy(self)
        try:
            watched(ready.prepare)(rules)
        except Exception as error:
            cause = str(error) if type(error) is ValueError else blame(error)
            raise UnpreparedStrategy(f"{self} cannot play under these rules: {cause}") from error
        return ready

    @classmethod
    def _answer(cls, game: type[Game], choice: str) -> Callable[..., Any] | None:
        """The function that answers a choice. It takes (strategy, view) and perhaps the options."""
        method = getattr(cls, choice, None)
        return method if callable(method) else None

    @classmethod
    def _unanswered(cls, game: type[Game]) -> list[str]:
        return [choice for choice in game._choices if cls._answer(game, choice) is None]


def _annotations(cls: type) -> dict[str, object]:
    if sys.version_info >= (3, 14):  # Annotations are evaluated lazily, and may name what is not imported.
        import annotationlib

        return annotationlib.get_annotations(cls, format=annotationlib.Format.FORWARDREF)
    return inspect.get_annotations(cls)


class RandomStrategy(Strategy):
    """Picks any legal option with equal chance."""

    name = "random"

    @classmethod
    def _answer(cls, game: type[Game], choice: str) -> Callable[..., Any] | None:
        return super()._answer(game, choice) or game._choices[choice]._at_random


class UnpreparedStrategy(SenselessRules):
    """A strategy's `prepare` gave up under these rules."""
