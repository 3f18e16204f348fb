"""A figure: one number about some games, with its 95% interval."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Self, TypeVar

from simulator._metrics.definitions import Quantity, definition_of

FEW_GAMES = 30  # With fewer, no verdict is drawn.
FIGURE_COLUMNS = ("metric", "seat", "value", "low", "high", "games")
Label = str | int | float | bool | None
Labels = Mapping[str, str | None]  # Columns that tell one design's games from another's.


class Unit(StrEnum):
    """What an option's worth is measured in."""

    WINS = "wins"
    POINTS = "points"
    TURNS = "turns"


@dataclass(frozen=True)
class Offer:
    """An option of a choice."""

    choice: str
    option: str
    unit: Unit
    table: str = field(default="", compare=False)  # If it is a row. A saved result does not say.


def quantity_of(metric: str, unit: str = "") -> Quantity:
    """Not for a game's events. An option's outcome is in the `unit` that the game is played for."""
    quantity = definition_of(metric).unit
    if quantity is Quantity.OUTCOME:
        return Quantity.GAP if unit == Unit.WINS else Quantity.NUMBER
    return quantity


def is_rate(metric: str, unit: str = "") -> bool:
    return quantity_of(metric, unit) in (Quantity.SHARE, Quantity.GAP)


@dataclass(frozen=True)
class Figure:
    metric: str
    seat: int | None
    value: float | None  # None where no game tells.
    low: float | None  # An end is None where so few games bound nothing.
    high: float | None
    games: int | None  # None for an exact value.
    labels: Mapping[str, Label] = field(default_factory=dict, kw_only=True)  # Which point, pairing or variant it is of.
    who: str | None = field(default=None, kw_only=True)  # Which role or team it is of.
    offer: Offer | None = field(default=None, kw_only=True)
    is_event: bool = field(default=False, kw_only=True)  # Then it is a count, whatever the game calls it.

    @property
    def key(self) -> tuple[str, int | None, str | None, Offer | None]:
        """What tells it from the other figures of one design."""
        return self.metric, self.seat, self.who, self.offer

    @property
    def quantity(self) -> Quantity:
        return Quantity.NUMBER if self.is_event else quantity_of(self.metric, self.offer.unit if self.offer else "")

    @property
    def is_gap(self) -> bool:
        """Whether it is the highest of some rates minus the lowest, which is never below 0."""
        return self.quantity is Quantity.GAP and not self.offer

    @property
    def is_rate(self) -> bool:
        return self.quantity in (Quantity.SHARE, Quantity.GAP)

    @property
    def has_enough_games(self) -> bool:
        return self.games is None or self.games >= FEW_GAMES

    @property
    def known_value(self) -> float:
        assert self.value is not None, self
        return self.value

    @property
    def lowest(self) -> float:
        return -math.inf if self.low is None else self.low

    @property
    def highest(self) -> float:
        return math.inf if self.high is None else self.high

    @property
    def margin(self) -> float | None:
        """The longer half of the interval."""
        if self.value is None or self.low is None or self.high is None:
            return None
        return max(self.value - self.low, self.high - self.value)

    def scaled(self, factor: float) -> Self:
        value, low, high = (None if end is None else end * factor for end in (self.value, self.low, self.high))
        return replace(self, value=value, low=high if factor < 0 else low, high=low if factor < 0 else high)

    def labelled(self, labels: Mapping[str, Label]) -> Self:
        return replace(self, labels=labels)


class Effect(StrEnum):
    """The values are those of the column `effect`."""

    REAL = "real"
    SMALL = "too small to notice"
    NOISE = "none or noise"
    UNCLEAR = "cannot tell"


@dataclass(frozen=True)
class Difference(Figure):
    """Its value and interval are those of `changed` minus `base`."""

    base: float | None
    changed: float | None
    effect: Effect | None = None  # None where a target judges it instead.

    @classmethod
    def between(cls, old: Figure, new: Figure, low: float | None, high: float | None, games: int) -> Self:
        value = None if old.value is None or new.value is None else new.value - old.value
        figure = replace(new, value=value, low=low, high=high, games=games, labels={})
        return cls(**vars(figure), base=old.value, changed=new.value)


AnyFigure = TypeVar("AnyFigure", bound=Figure)
_Item = TypeVar("_Item")
_Key = TypeVar("_Key")


def of_metric(figures: Iterable[AnyFigure], *metrics: str) -> list[AnyFigure]:
    return [figure for figure in figures if figure.metric in metrics]


def known(figures: Iterable[AnyFigure]) -> list[AnyFigure]:
    return [figure for figure in figures if figure.value is not None]


def find(figures: Iterable[AnyFigure], metric: str, seat: int | None = None) -> AnyFigure | None:
    """The first such figure that has a value."""
    return next(
        (figure for figure in known(of_metric(figures, metric)) if (figure.seat, figure.who) == (seat, None)), None
    )


def with_labels(figures: Iterable[AnyFigure], labels: Mapping[str, Label]) -> list[AnyFigure]:
    return [figure for figure in figures if labels.items() <= figure.labels.items()]


def label_values(figures: Iterable[Figure], name: str) -> list[Label]:
    return list(dict.fromkeys(figure.labels[name] for figure in figures))


def by_value(figure: Figure) -> float:
    """A key for sorting."""
    return figure.known_value


def group_by(items: Iterable[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    """The groups are in the order of their first items."""
    groups: dict[_Key, list[_Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
