"""A function as a graph of blocks, and its liveness: which variables are still needed where.

A variable is a value, a cell on the stack, a local list's array, or one word of the state.
Sets of them, and of blocks, are the bits of an int.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from simulator._compiler.ir import instructions as ir
from simulator._compiler.ir.instructions import Instruction, Label, Lines, Operand
from simulator._compiler.stepper import markers

Variable = Operand | int


def bits_of(bits: int) -> Iterator[int]:
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1


@dataclass(eq=False)
class Statement:
    instruction: Instruction
    is_open: bool  # It reads options for their chooser.
    memory: Operand | None = None  # What a load or store reaches: the first pointer that its own was made from.
    reads: int = 0
    overwrites: int = 0


@dataclass(eq=False)
class BasicBlock:
    label: Label
    nodes: list[Statement] = field(default_factory=list)
    successors: list["BasicBlock"] = field(default_factory=list)  # Without those that fault.
    bit: int = 0
    live_in: int = 0

    @property
    def last(self) -> Instruction:
        return self.nodes[-1].instruction

    @property
    def live_out(self) -> int:
        live = 0
        for successor in self.successors:
            live |= successor.live_in
        return live

    @cached_property
    def live_before(self) -> dict[Statement, int]:
        live, found = self.live_out, {}
        for node in reversed(self.nodes):
            found[node] = live = live & ~node.overwrites | node.reads
        return found

    def has(self, kind: type[Instruction]) -> bool:
        return any(isinstance(node.instruction, kind) for node in self.nodes)


class Graph:
    """`lengths` has each local array with the cell of its length, and `followed` the words under a state's pointer."""

    def __init__(
        self, entry: Lines, body: Lines, lengths: Mapping[Operand, Operand], followed: Mapping[Operand, range]
    ) -> None:
        self.cells = {line: line.item for line in ir.flattened(entry) if isinstance(line, ir.Alloca)}
        self.lengths, self.followed = lengths, followed
        self.variables: list[Variable] = []
        self._bits: dict[Variable, int] = {}
        blocks = _blocks(body)
        reached = reachable(blocks[:1])
        self.all_blocks = [block for block in blocks if block in reached]
        self.blocks = [block for block in self.all_blocks if not isinstance(block.last, ir.FaultReturn)]
        for at, block in enumerate(self.blocks):
            block.bit = 1 << at
            block.successors = [other for other in block.successors if not isinstance(other.last, ir.FaultReturn)]
        self.nodes = [node for block in self.blocks for node in block.nodes]
        self.values = dict.fromkeys(node.instruction for node in self.nodes if node.instruction.name)
        for node in self.nodes:
            self._note_uses(node)
        self._find_liveness()

    def bit(self, variable: Variable) -> int:
        if variable not in self._bits:
            self._bits[variable] = 1 << len(self.variables)
            self.variables.append(variable)
        return self._bits[variable]

    def bits(self, variables: Iterable[Variable]) -> int:
        return sum({self.bit(variable) for variable in variables})

    def live_before(self, block: BasicBlock, node: Statement) -> list[Variable]:
        return self.listed(block.live_before[node])

    def listed(self, bits: int) -> list[Variable]:
        return [self.variables[at] for at in bits_of(bits)]

    def is_local(self, memory: Operand | None) -> bool:
        return memory in self.cells or memory in self.lengths

    def traced_back(self, pointer: Operand) -> tuple[Operand, int | None]:
        """The first pointer, and the index from it if that is a constant."""
        index: int | None = 0
        while isinstance(pointer, ir.Offset) and pointer in self.values:
            pointer, step = pointer.operands
            index = index + int(step.value) if index is not None and isinstance(step, ir.Constant) else None
        return pointer, index

    def _note_uses(self, node: Statement) -> None:
        instruction = node.instruction
        node.reads = self.bits(operand for operand in instruction.operands if operand in self.values)
        node.overwrites = self.bit(instruction) if instruction.name else 0
        if isinstance(instruction, markers.NewList):
            node.overwrites = self.bits(array.base for array in instruction.storage.arrays_in_use)
        if not isinstance(instruction, ir.Access):
            return
        memory, index = self.traced_back(instruction.operands[-1])
        node.memory, is_whole = memory, memory in self.cells
        touched: Iterable[Variable] = [memory]
        if memory in self.lengths:
            touched = [memory, self.lengths[memory]]
        elif memory in self.followed:
            words = self.followed[memory]
            touched, is_whole = words if index is None else words[index : index + 1], index is not None
        elif not is_whole:
            return
        if isinstance(instruction, ir.Load):
            node.reads |= self.bits(touched)
        elif is_whole:
            node.overwrites |= self.bits(touched)

    def _find_liveness(self) -> None:
        summaries = []
        for block in reversed(self.blocks):
            reads = overwrites = 0
            for node in reversed(block.nodes):
                reads, overwrites = reads & ~node.overwrites | node.reads, overwrites | node.overwrites
            summaries.append((block, reads, ~overwrites))
        has_changed = True
        while has_changed:
            has_changed = False
            for block, reads, kept in summaries:
                before, block.live_in = block.live_in, block.live_out & kept | reads
                has_changed |= before != block.live_in

    @cached_property
    def post_dominators(self) -> dict[BasicBlock, int]:
        """For each block, those that every way from it to the end leads through."""
        found, has_changed = dict.fromkeys(self.blocks, -1), True
        while has_changed:
            has_changed = False
            for block in reversed(self.blocks):
                common = 0 if isinstance(block.last, ir.Return) else -1
                for successor in block.successors:
                    common &= found[successor]
                has_changed |= found[block] != common | block.bit
                found[block] = common | block.bit
        return {block: max(bits, 0) for block, bits in found.items()}  # Negative where the end cannot be reached.


def reachable(starts: Iterable[BasicBlock], last_ones: int = 0) -> set[BasicBlock]:
    """It does not go on from the `last_ones`."""
    reached, pending = set(), list(starts)
    while pending:
        if (block := pending.pop()) not in reached:
            reached.add(block)
            pending += [] if block.bit & last_ones else block.successors
    return reached


def _blocks(body: Lines) -> list[BasicBlock]:
    blocks, is_open = [BasicBlock(Label("start"))], False
    for line in ir.flattened(body):
        if isinstance(line, Label):
            blocks.append(BasicBlock(line))
        elif isinstance(line, (markers.OptionsOpen, markers.OptionsClose)):
            is_open = isinstance(line, markers.OptionsOpen)
        elif isinstance(line, Instruction):
            blocks[-1].nodes.append(Statement(line, is_open))
    by_label = {block.label: block for block in blocks}
    for block in blocks:
        if isinstance(block.last, ir.Branch):
            block.successors = [by_label[label] for label in block.last.targets]
    return blocks
