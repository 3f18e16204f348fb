"""Tracks whether this turn's removals from sets may have changed the order in which Python iterates over one.

A removal leaves a gap in Python's hash table, and the order then depends on the past. One state covers all sets.
"""

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.code import Code
from simulator._compiler.ir.memory import StackCell
from simulator._compiler.ir.number import INT, Span, Whole
from simulator._compiler.python.facts import Facts, Retrace

WHOLE, HAS_GAPS, UPSET = range(3)


class SetHistory:
    def __init__(self, code: Code, facts: Facts) -> None:
        self._code, self._facts = code, facts
        self._worst = StackCell(code, Span(INT, WHOLE, UPSET, varying=True)) if facts.sets_shrink else None

    def forget(self) -> None:
        """As a turn begins. A set that has lasted may have any past."""
        if self._worst:
            self._worst.store(UPSET if self._facts.sets_last else WHOLE)

    def worst(self) -> Whole:
        return self._worst.load() if self._worst else WHOLE

    def note(self, state: Whole) -> None:
        if self._worst:
            self._worst.store(ar.larger(self._worst.load(), state), self._code.mask)
        elif state is not WHOLE:
            self._facts.sets_shrink = True
            raise Retrace
