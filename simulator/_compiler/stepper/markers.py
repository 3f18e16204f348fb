"""What the tracer leaves among a stepper's instructions, for the later passes to find.

A source is a draw, an answer, or a read or write of hidden state, by its number. Its viewers are a number with a
bit for each seat that may know it.
"""

from collections.abc import Hashable
from dataclasses import dataclass

from simulator._compiler.ir.builder import Place
from simulator._compiler.ir.instructions import Annotation, Freeze
from simulator._compiler.python.lists import ListStorage


@dataclass(slots=True, eq=False)
class Ask(Annotation):
    """A question to the seat that is its operand. The code after it reads the answer."""

    source: int
    function: str


@dataclass(slots=True, eq=False)
class BeforeDraw(Annotation):
    function: str


@dataclass(slots=True, eq=False)
class Hide(Annotation):
    """Its operands are the viewers, and the numbers that are about to be put into hidden state."""

    source: int
    is_declared: bool  # Or else the place is only face down.


@dataclass(slots=True, eq=False)
class NewList(Annotation):
    """Its operand is the length."""

    storage: ListStorage


@dataclass(slots=True, eq=False)
class Derived(Freeze):
    """A copy of its first operand that also stems from a source. The second is the viewers."""

    source: int
    is_new: bool = False  # It no longer stems from what the first operand does, but only from any further ones.


class Show(Annotation):
    """Its operands are about to be shown to somebody."""


@dataclass(slots=True, eq=False)
class Put(Annotation):
    """Its operands are about to be put into a list, by this line."""

    line: tuple[Hashable, Place]


@dataclass(slots=True, eq=False)
class AnswerCopy(Freeze):
    """A copy that stems from an answer alone, since it tells its chooser nothing new."""

    source: int


class OptionsOpen(Annotation):
    """Until they close, the options are read for their chooser."""


class OptionsClose(Annotation):
    pass


class Described(Annotation):
    """The chosen option's numbers have been written."""


class TurnStart(Annotation):
    pass


class DiceStart(Annotation):
    """Of a turn, once it is known whose that is."""


class StandingStart(Annotation):
    """Of the code that tells a player's standing."""
