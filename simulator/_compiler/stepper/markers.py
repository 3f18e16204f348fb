"""What the tracer leaves among a stepper's instructions, for the later passes to find.

A source is a draw, an answer, or a read or write of hidden state, by its number. An owner is the seat that may know it.
"""

from dataclasses import dataclass

from simulator._compiler.ir.instructions import Freeze, Marker
from simulator._compiler.python.lists import Storage


@dataclass(slots=True, eq=False)
class Ask(Marker):
    """A question to the seat that is its operand. The code after it reads the answer."""

    source: int
    function: str


@dataclass(slots=True, eq=False)
class BeforeDraw(Marker):
    function: str


@dataclass(slots=True, eq=False)
class Hide(Marker):
    """Its operands are the owner, and the numbers that are about to be put into hidden state."""

    source: int


@dataclass(slots=True, eq=False)
class NewList(Marker):
    """Its operand is the length."""

    storage: Storage


@dataclass(slots=True, eq=False)
class Derived(Freeze):
    """A copy of its first operand that also stems from a source. The second is the owner."""

    source: int


@dataclass(slots=True, eq=False)
class Answer(Freeze):
    """A copy that stems from an answer alone, since it tells its chooser nothing new."""

    source: int


class OptionsOpen(Marker):
    """Until they close, the options are read for their chooser."""


class OptionsClose(Marker):
    pass


class Described(Marker):
    """The chosen option's numbers have been written."""


class TurnStart(Marker):
    pass


class DiceStart(Marker):
    """Of a turn, once it is known whose that is."""


class StandingStart(Marker):
    """Of the code that tells a player's standing."""
