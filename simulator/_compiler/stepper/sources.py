"""Sources: the draws, answers and hidden state that a value may stem from."""

import copy
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import cast

from simulator._compiler.ir.instructions import Instruction, Operand
from simulator._compiler.ir.number import Num, Number, Whole, as_word
from simulator._compiler.python.trace import Trace
from simulator._compiler.python.values import Value
from simulator._compiler.stepper import markers

NOBODY = 0  # As the viewers of a secret.


class SourceKind(Enum):
    ANSWER = auto()
    DRAW = auto()
    HIDDEN = auto()


@dataclass(frozen=True)
class Source:
    kind: SourceKind
    choice: int = -1
    is_foreign: bool = False  # Of an answer: it may be asked of another than the player to move.
    is_order: bool = False  # It tells the order of something that was shuffled.
    is_unseen: bool = False  # It is a hidden roll, or a card that lay face down.


HIDDEN, UNSEEN = Source(SourceKind.HIDDEN), Source(SourceKind.HIDDEN, is_unseen=True)
ORDER = Source(SourceKind.HIDDEN, is_order=True, is_unseen=True)


class Sources:
    def __init__(self, trace: Trace) -> None:
        self._trace, self._code = trace, trace.code
        self.all: list[Source] = []
        self._numbers: dict[Hashable, int] = {}

    def number(self, key: Hashable, source: Source) -> int:
        if (key, source) not in self._numbers:
            self._numbers[key, source] = len(self.all)
            self.all.append(source)
        return self._numbers[key, source]

    def parts(self, value: Value) -> list[Num]:
        """The run-time numbers that it is made of."""
        shapes = self._trace.shapes
        return [number for number in shapes.flatten(value, shapes.of(value)) if isinstance(number, Num)]

    def refs(self, value: Value) -> tuple[Operand, ...]:
        return tuple(number.ref for number in self.parts(value))

    def copied(self, value: Value, copy_of: Callable[[Operand], Instruction]) -> Value:
        """The same value, with each of its numbers passed through an instruction."""

        def through(number: Num) -> Num:
            twin = copy.copy(number)
            twin.ref = self._code.emit(copy_of(number.ref))
            return twin

        if isinstance(value, Num):
            return through(value)
        shapes = self._trace.shapes
        numbers = cast(Sequence[Number], shapes.flatten(value, shape := shapes.of(value)))
        if not numbers:
            return value
        return shapes.rebuild(shape, iter([through(n) if isinstance(n, Num) else n for n in numbers]))

    def derived(self, value: Value, source: int, viewers: Whole) -> Value:
        return self.copied(value, lambda ref: markers.Derived(ref.type, (ref, as_word(self._code, viewers)), source))

    def renewed(self, value: Value, source: int, viewers: Whole, *also: Operand) -> Value:
        """From now on it stems only from this source, and from what `also` does."""
        operands = as_word(self._code, viewers), *also
        return self.copied(value, lambda ref: markers.Derived(ref.type, (ref, *operands), source, is_new=True))

    def answered(self, value: Value, source: int) -> Value:
        return self.copied(value, lambda ref: markers.AnswerCopy(ref.type, (ref,), source))
