"""A metric says once what its name, unit, label and rounding are. All that shows or judges a figure looks them up."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto


class Quantity(Enum):
    """What a metric is measured in. That decides how it is rounded, and how large a change players would notice."""

    NUMBER = auto()
    MINUTES = auto()
    SHARE = auto()  # From 0 to 1, and shown in percent.
    GAP = auto()  # Between two shares of wins, and shown as wins in 100.
    OUTCOME = auto()  # What a player gains from an option: wins, points or turns, as the game has it.


@dataclass(frozen=True)
class Definition:
    unit: Quantity
    label: str = ""  # For prose, to follow "the". Without one, the name serves.
    heading: str = ""  # For a row or column. Without one, the label serves.
    decimals: int | None = None  # By default, as many as its size and its interval call for.
    parts: Mapping[str, str] = field(default_factory=dict)  # For a family's member: what fills the blanks of its name.


_DEFINED: dict[str, Definition] = {}
_FAMILIES: list["Family"] = []


def define(name: str, unit: Quantity, label: str = "", heading: str = "", decimals: int | None = None) -> str:
    """Returns the name, which is how figures, tables and targets know the metric."""
    _DEFINED[name] = Definition(unit, label, heading, decimals)
    return name


class Family:
    """Metrics whose names are filled in, such as one for each round. The label has the same {blanks} as the name."""

    def __init__(self, name: str, unit: Quantity, label: str, decimals: int | None = None, **patterns: str) -> None:
        self.name = name.format
        self.definition = Definition(unit, label, decimals=decimals)
        self._pattern = re.compile(name.format(**{blank: f"(?P<{blank}>{text})" for blank, text in patterns.items()}))
        _FAMILIES.append(self)

    def parts(self, name: str) -> dict[str, str]:
        """Empty unless the name is a member's."""
        match = self._pattern.fullmatch(name)
        return match.groupdict() if match else {}


def definition_of(name: str) -> Definition:
    """Not for a game's events, which are counts whatever they are called."""
    if name in _DEFINED:
        return _DEFINED[name]
    for family in _FAMILIES:
        if parts := family.parts(name):
            return replace(family.definition, parts=parts)
    # What is left is named by a game's `exact`. Its rows have no unit, so their author says it in the name.
    is_share = name.endswith(("_rate", "_chance")) or "win_rate_" in name
    return Definition(Quantity.SHARE if is_share else Quantity.NUMBER)
