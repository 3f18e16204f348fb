"""The function being written, and the places in the author's source that it stems from."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from simulator._compiler.ir import instructions as ir
from simulator._compiler.ir.emitter import WORK, Emitter, word_of
from simulator._compiler.ir.instructions import (
    F64,
    I1,
    I8,
    I64,
    POINTER,
    VOID,
    Instruction,
    Label,
    Lines,
    Operand,
    Type,
)
from simulator._compiler.ir.names import name_of
from simulator._compiler.ir.regions import SMALLEST_COUNTED, Place, Region
from simulator._machine import layout, shortcuts

MOST_INSTRUCTIONS = 300_000


class Refusal(Exception):
    """The source cannot be compiled. The message is a plain reason, to follow a file and line."""


class Aborted(Exception):
    """Every game that gets here faults, so nothing after this point is reached."""


@dataclass(frozen=True)
class RuntimeCheck:
    """A test at run time. Unless it is one of our limits, plain Python meets the same fault and can word it better."""

    place: Place
    reason: str
    is_limit: bool


class Builder(Emitter):
    counts_entries = True

    def __init__(self, lanes: int) -> None:
        super().__init__()
        self.lanes = lanes
        self.entry: Lines = []
        self.body = self.lines
        self.reachable = True
        self.where = Place("", 0)
        self.size = self.loops = self.alias_tags = 0
        self.checks: list[RuntimeCheck] = []
        self.marks: dict[Place, int] = {}
        self.copies: Counter[Place] = Counter()  # How often each statement is written out.
        self.is_block_marked = False
        self.regions: list[Region] = []  # Those that are counted, the inner ones first.
        self._region = Region("", None)
        self.work_bytes = layout.WORK_HEADER_BYTES
        self._scratch: dict[tuple[int, int], Operand] = {}
        # In the audit's kernel the work buffer is followed by these. Their places are known only at the end.
        self._marks, self._entries = (ir.Offset(POINTER, (), I8, name=name) for name in ("marks", "entries"))

    def type(self, scalar: Type, varying: bool = True) -> Type:
        return ir.in_lanes(scalar, self.lanes) if varying else scalar

    def do(self, instruction: Instruction) -> None:
        self.size += 1
        self._region.instructions[self.where] += 1
        if self.size > MOST_INSTRUCTIONS:
            raise Refusal(
                "The rules grow too large once all helpers are written out. Call big helpers in fewer places."
            )
        self.lines.append(instruction)

    def shortcut(self, name: str, *arguments: Operand) -> Instruction:
        """Calls one of `_machine/shortcuts.py`. Each gives a byte for each lane."""
        return self.call(shortcuts.PREFIX + name, self.type(I8), *arguments)

    def broadcast(self, value: Operand, lanes: int) -> Operand:
        if lanes != self.lanes or value.type not in (I1, I8) or isinstance(value, ir.Constant):
            return super().broadcast(value, lanes)
        if value.type == I8:
            return self.shortcut("spread", value)
        return self.compare("slt", self.shortcut("spread", self.cast("sext", value, I8)), 0)

    def fence(self, value: Operand) -> Instruction:
        """The same float or vector, at no cost, but LLVM no longer knows where it came from."""
        type_ = value.type
        if type_.kind == "float":
            return self.intrinsic("arithmetic.fence", type_, value)
        floats = self.cast("bitcast", value, ir.in_lanes(F64, type_.lanes * type_.bits // 64))
        return self.cast("bitcast", self.fence(floats), type_)

    def alloca(self, item: Type, count: int | None = None) -> Instruction:
        return self.at_entry(ir.Alloca(POINTER, (), item, count))

    def at_entry(self, instruction: Instruction) -> Instruction:
        instruction.name = self.name(self.value_prefix)
        self.entry.append(instruction)
        return instruction

    def work_space(self, size: int) -> int:
        """The offset of that many bytes in the work buffer, for what is too large for the stack."""
        offset = self.work_bytes
        self.work_bytes += layout.padded(size)
        return offset

    def scratch(self, number: int, size: int) -> Operand:
        """Work space that all who ask for this number and size share, so that it stays in the processor's cache."""
        if (number, size) not in self._scratch:
            offset = ir.Offset(POINTER, (WORK, word_of(self.work_space(size))), I8)
            self._scratch[number, size] = self.at_entry(offset)
        return self._scratch[number, size]

    def alias_tag(self) -> int:
        """Marks accesses to one array, which tells LLVM that they touch no other."""
        self.alias_tags += 1
        return self.alias_tags

    def reserve(self) -> Lines:
        spot: Lines = []
        self.lines.append(spot)
        return spot

    def place(self, label: Label) -> None:
        self.lines += [ir.Branch(VOID, (), (label,)), label]
        self.reachable, self.is_block_marked = True, False

    def jump(self, label: Label) -> None:
        self.lines += [ir.Branch(VOID, (), (label,)), self.label()]
        self.reachable = False

    def jump_if(self, condition: Operand, label: Label, wanted: bool = True) -> None:
        onward = self.label()
        self.do(ir.Branch(VOID, (condition,), (label, onward) if wanted else (onward, label)))
        self.lines.append(onward)
        self.is_block_marked = False

    def lane_bits(self, mask: Operand) -> Instruction:
        """A mask as a word with one bit a lane."""
        bits = self.cast("bitcast", mask, ir.integer(self.lanes))
        return bits if self.lanes == 64 else self.cast("zext", bits, I64)

    def any_lane(self, mask: Operand) -> Instruction:
        return self.compare("ne", self.lane_bits(mask), 0)

    def leave_if(self, condition: Operand | None, reason: str, is_limit: bool) -> None:
        """Ends the kernel's call with a fault. Without a condition it always does."""
        self.checks.append(RuntimeCheck(self.where, reason, is_limit))
        fine, was_marked = self.label(), self.is_block_marked
        if condition:
            self.jump_if(condition, fine, wanted=False)
        self.store_word(layout.FAILED_CHECK, len(self.checks))
        self.do(ir.FaultReturn(VOID, (word_of(1),)))
        self.lines.append(fine)
        self.reachable, self.is_block_marked = condition is not None, was_marked

    def mark(self) -> None:
        """Lets an audit see that a game has come by here."""
        self.is_block_marked = True
        if self.lanes == 1:
            index = word_of(self.marks.setdefault(self.where, len(self.marks)))
            mark = ir.Offset(POINTER, (self._marks, index), I8, name=self.name("mark"))
            self.lines.append(ir.AuditOnly([mark, ir.Store(VOID, (ir.Constant(I8, 1), mark))]))

    @contextmanager
    def region(self, key: Hashable, is_loop: bool = False) -> Iterator[None]:
        """The audit's kernel counts how often it is entered, unless it is small."""
        around, spot, size = self._region, self.reserve(), self.size
        self._region = region = Region(name_of(key), around, is_loop)
        try:
            yield
        finally:
            self._region, region.size = around, self.size - size
            if region.size < SMALLEST_COUNTED or self.lanes > 1 or not self.counts_entries:
                around.instructions.update(region.instructions)
            else:
                counting = Emitter()
                counting.value_prefix = f"entries{len(self.regions)}."
                counting.update(counting.word(len(self.regions), self._entries), "add", 1)
                spot.append(ir.AuditOnly(counting.lines))
                self.regions.append(region)

    def module(self, parameters: Sequence[ir.FunctionParameter], *others: ir.Function) -> ir.Module:
        """With this function as `advance`."""
        self._marks.operands = WORK, word_of(self.work_bytes)
        self._entries.operands = WORK, word_of(self.work_bytes + layout.padded(len(self.marks)))
        lines: Lines = [self.entry, ir.AuditOnly([self._marks, self._entries]), self.body]
        return ir.Module([ir.Function("advance", I64, parameters, lines), *others], [*self.declared], self.alias_tags)
