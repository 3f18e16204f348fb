"""What a game declares beside its state and options: choices, mechanics, peaks and exact values."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from simulator._model import referee


class Choice:
    """A decision among legal options. `self.action(options)` asks the player whose turn it is, or `player=`.

    A strategy answers with its method of the same name. Without options it is a question of True or False.
    `self.bid.together(players, lambda player: options)` asks several at once, and returns the list of their answers.
    `basic` names the options that are meant to be needed, or to be bad; or it is a function that says so of an option.
    """

    def __init__(self, doc: str = "", basic: Iterable[object] | Callable[[Any], bool] = ()) -> None:
        self.doc = doc
        if callable(basic) and not isinstance(basic, type):
            self._basic: Callable[[Any], bool] | tuple[object, ...] = basic
        else:
            self._basic = tuple(basic) if isinstance(basic, Iterable) and not isinstance(basic, str) else (basic,)

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, game: Any, owner: type) -> Any:
        ask = partial(self._ask, game, self.name)
        vars(ask)["together"] = partial(referee.ask_together, self._ask, game, self.name)
        return ask

    def _usage(self) -> str:
        return f"Write self.{self.name}(options) with all the options in one list; to ask another, add player=other."

    _ask: Any = staticmethod(referee.ask_for_one)
    _at_random: Any = staticmethod(referee.any_one)


class Subset(Choice):
    """A decision on each of some items, such as dice to keep. The answer is a list with True or False for each."""

    def _usage(self) -> str:
        return f"Write self.{self.name}(items) with all the items in one list; to ask another, add player=other."

    _ask = staticmethod(referee.ask_for_subset)
    _at_random = staticmethod(referee.any_subset)


ABSENT = ("off", "none")  # The names of a variant that takes its mechanic away.


@dataclass(frozen=True)
class Mechanic:
    """A part of the game whose impact can be measured.

    Each variant names the options that it changes; a value may be a function of the rules in force.
    The key "first_seat" gives seat 1 another strategy. `event` counts how often a player meets the mechanic.
    """

    doc: str
    variants: Mapping[str, Mapping[str, Any]]
    event: str | None = None


@dataclass(frozen=True)
class Peak:
    """An amount, read from the game after each turn, whose highest value in a game is worth knowing."""

    doc: str
    amount: Callable[[Any], int]


@dataclass(frozen=True)
class Exact:
    """What a game can work out without sampling: a finding, and rows of `metric`, `value` and one label column.

    `lines` are shown below the finding; indented ones keep their spacing.
    `comparison` maps a caption to other values for the same rows, for the plot.
    """

    finding: str
    rows: list[dict[str, Any]]
    lines: list[str] = field(default_factory=list)
    comparison: dict[str, list[float]] = field(default_factory=dict)
    caption: str = "these rules"
