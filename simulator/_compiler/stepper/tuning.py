"""Writes a stepper once more, for a bot that enters it millions of times for a few steps each.

It reports the sections of the state that it writes to, so that only those are taken back and observed anew. Its
addresses become constants, and are worked out at each use. None of that changes what the rules do, or their hash.
"""

from collections.abc import Container, Mapping
from dataclasses import replace

from simulator._compiler.ir import instructions as ir
from simulator._compiler.ir.emitter import DATA, STATE, WORK, Emitter, word_of
from simulator._compiler.ir.instructions import I64, POINTER, Instruction, Operand
from simulator._compiler.stepper.stops import MEMSET
from simulator._machine.stepper_layout import SECTIONS, Registers


def tuned(module: ir.Module, addresses: Mapping[int, int], section_shift: int, lists: Container[int]) -> ir.Module:
    """`addresses` has those words of the data that depend only on the state's sizes, by their places.

    `lists` has the first words of the rules' own lists that outlast a question. They count as beyond the state.
    """
    (advance,), tuner = module.functions, _Tuner(addresses, section_shift, lists)
    return module._replace(functions=[advance._replace(lines=tuner.written(advance.lines))])


def _written_by(line: Instruction) -> Operand | None:
    if isinstance(line, ir.Store):
        return line.operands[-1]
    return line.operands[0] if isinstance(line, ir.FunctionCall) and line.callee is MEMSET else None


def _is_data(pointer: Operand) -> bool:
    return pointer is DATA or (isinstance(pointer, ir.Offset) and _is_data(pointer.operands[0]))


class _Tuner(Emitter):
    value_prefix = "t"

    def __init__(self, addresses: Mapping[int, int], section_shift: int, lists: Container[int]) -> None:
        super().__init__()
        self._addresses, self._shift, self._lists = addresses, section_shift, lists
        self._fixed: dict[Operand, Operand] = {}  # What the entry has worked out, and what stands in for that.
        self._touched = ir.Alloca(POINTER, (), I64, name="touched")

    def written(self, lines: ir.Lines) -> ir.Lines:
        is_entry = True
        self.lines += [self._touched, ir.Store(ir.VOID, (word_of(0), self._touched))]
        for line in ir.flattened(lines):
            is_entry &= not isinstance(line, ir.Label)
            if not isinstance(line, Instruction):
                self.lines.append(line)
            elif is_entry and (stand_in := self._stand_in(line)):
                self._fixed[line] = stand_in
            else:
                self._report(line)
                self.do(line)
        return self.lines

    def _stand_in(self, line: Instruction) -> Operand | None:
        """For an address, or a word of the data."""
        is_read = isinstance(line, ir.Load) and _is_data(line.operands[0])
        if not (is_read or isinstance(line, ir.Offset)):
            return None
        if any(isinstance(operand, Instruction) and operand not in self._fixed for operand in line.operands):
            return None
        match line.operands[0]:
            case ir.Offset(operands=(base, ir.Constant(value=int(place)))) if is_read and base is DATA:
                return word_of(self._addresses[place]) if place in self._addresses else line
        return line

    def _may_last(self, pointer: Operand) -> bool:
        match pointer:
            case ir.Select():
                return any(map(self._may_last, pointer.operands[1:]))
            case ir.Offset(operands=(base, ir.Constant(value=int(place)))) if base is WORK:
                return place * pointer.item.bits // 64 in self._lists
            case ir.Offset():
                return self._may_last(pointer.operands[0])
        return not (pointer is WORK or isinstance(pointer, ir.Alloca))

    def _report(self, line: Instruction) -> None:
        if (pointer := _written_by(line)) and self._may_last(pointer):
            offset = self.binary("sub", self.cast("ptrtoint", pointer, I64), self.cast("ptrtoint", STATE, I64))
            section = self.binary("lshr", offset, self._shift)
            section = self.select(self.compare("ult", section, SECTIONS), section, SECTIONS)
            self.update(self._touched, "or", self.binary("shl", word_of(1), section))
        elif isinstance(line, ir.Return) and not isinstance(line, ir.FaultReturn):  # After a fault, all counts.
            self.update(self.word(Registers.touched), "or", self.load(I64, self._touched))

    def do(self, instruction: Instruction) -> None:
        if any(operand in self._fixed for operand in instruction.operands):
            instruction = replace(instruction, operands=tuple(map(self._anew, instruction.operands)))
        self.lines.append(instruction)

    def _anew(self, operand: Operand) -> Operand:
        stand_in = self._fixed.get(operand, operand)
        return (
            self.emit(replace(stand_in)) if operand in self._fixed and isinstance(stand_in, Instruction) else stand_in
        )
