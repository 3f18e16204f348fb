"""A stepper's instructions, as they are being written."""

from collections.abc import Iterator
from contextlib import contextmanager

from simulator._compiler.ir import instructions as ir
from simulator._compiler.ir.code import Code
from simulator._compiler.ir.emitter import WORK, word_of
from simulator._compiler.ir.instructions import I8, POINTER, Instruction, Operand, Type
from simulator._machine import stepper_layout


class StepCode(Code):
    counts_entries = False
    _is_private = False

    def __init__(self) -> None:
        super().__init__(1)
        self.work_bytes = 8 * stepper_layout.FIRST_FREE
        self.private: set[Operand] = {self.fuel}  # Locals of our own, which no seat is shown.

    def alloca(self, item: Type, count: int | None = None) -> Instruction:
        """Lists must outlast a stop, so none is on the stack."""
        if count is not None:
            return self.at_entry(ir.Offset(POINTER, (WORK, word_of(self.work_space(8 * count))), I8))
        return self._noted(super().alloca(item))

    def do(self, instruction: Instruction) -> None:
        super().do(self._noted(instruction))

    def _noted(self, instruction: Instruction) -> Instruction:
        if self._is_private:
            self.private.add(instruction)
        return instruction

    @contextmanager
    def privately(self) -> Iterator[None]:
        was_private, self._is_private = self._is_private, True
        try:
            yield
        finally:
            self._is_private = was_private
