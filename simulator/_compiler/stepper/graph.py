"""A stepper's text as a graph of blocks, and which variables are still needed where.

A variable is a value, a cell on the stack, a local list's array, or one word of the table's state.
Sets of them, and of blocks, are the bits of an int.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from simulator._compiler.stepper.tracer import StepTracer
from simulator._model.schema import Owner

VALUE = re.compile(r"%v\d+")
_LABEL = re.compile(r"label %(\w+)")
_ADDRESS = re.compile(r"ptr (%\w+), i64 (\S+)")
_POINTER = re.compile(r"ptr (%\w+)")
_FAULT = "ret i64 1"
_MOST_WORDS_FOLLOWED = 64


def bits_of(bits: int) -> Iterator[int]:
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1


@dataclass(eq=False)
class Line:
    text: str
    name: str  # Of the value that it defines.
    opcode: str
    operands: list[str]
    tag: list[str]
    is_open: bool  # It reads options for their chooser.
    memory: str = ""  # What a load or store reaches: the first pointer that its own was made from.
    reads: int = 0
    writes: int = 0  # Wholly.

    @property
    def kind(self) -> str:
        return self.tag[0] if self.tag else ""


@dataclass(eq=False)
class Block:
    label: str
    lines: list[Line] = field(default_factory=list)
    successors: list["Block"] = field(default_factory=list)  # Without those that fault.
    bit: int = 0
    needs: int = 0  # At its start.

    @property
    def needs_after(self) -> int:
        needed = 0
        for successor in self.successors:
            needed |= successor.needs
        return needed

    @cached_property
    def needs_before(self) -> dict[Line, int]:
        needed, found = self.needs_after, {}
        for line in reversed(self.lines):
            found[line] = needed = needed & ~line.writes | line.reads
        return found


class Graph:
    def __init__(self, t: StepTracer, text: str) -> None:
        head, _, rest = text.partition("\n;@start\n")
        body, _, self.tail = rest.partition("\n}\n")
        self.head = head.split("\n")
        self._t = t
        self.cells = {line.split()[0]: line.split(" alloca ")[1] for line in self.head if " = alloca " in line}
        self.arrays = {array.base: home for home in t.lists for array in home.arrays_in_use}
        self.in_head = {line.split()[0]: line for line in self.head if line.startswith("%")}
        self.variables: list[str] = []
        self._bits: dict[str, int] = {}
        self.all_blocks = _reachable(_blocks(body))
        self.blocks = [block for block in self.all_blocks if block.lines[-1].text != _FAULT]
        for at, block in enumerate(self.blocks):
            block.bit = 1 << at
            block.successors = [own for own in block.successors if own.lines[-1].text != _FAULT]
        self.lines = [line for block in self.blocks for line in block.lines]
        self.defined = {line.name: line for line in self.lines if line.name}
        layout = t.board.design.layout
        spans = {pointer: layout.span(leaf) for pointer, leaf in t.leaves.items() if leaf.owner is Owner.TABLE}
        self.followed = {
            pointer: range(span.start, span.stop)
            for pointer, span in spans.items()
            if span.stop - span.start <= _MOST_WORDS_FOLLOWED
        }
        for line in self.lines:
            self._note_uses(line)
        self._find_needs()

    def bit(self, variable: str) -> int:
        if variable not in self._bits:
            self._bits[variable] = 1 << len(self.variables)
            self.variables.append(variable)
        return self._bits[variable]

    def bits(self, variables: Iterable[str]) -> int:
        return sum({self.bit(variable) for variable in variables})

    def named(self, bits: int) -> list[str]:
        return [self.variables[at] for at in bits_of(bits)]

    def _traced_back(self, pointer: str) -> tuple[str, int | None]:
        """The first pointer, and the index from it if that is a constant."""
        index: int | None = 0
        while pointer in self.defined and (address := _ADDRESS.search(self.defined[pointer].text)):
            pointer, index = address[1], index + int(address[2]) if index is not None and address[2].isdigit() else None
        return pointer, index

    def _note_uses(self, line: Line) -> None:
        line.reads = self.bits(name for name in line.operands if name in self.defined)
        line.writes = self.bit(line.name) if line.name else 0
        if line.kind == "list":
            line.writes = self.bits(array.base for array in self._t.lists[int(line.tag[1])].arrays_in_use)
        if line.opcode not in ("load", "store"):
            return
        line.memory, index = self._traced_back(_POINTER.findall(line.text)[-1])
        touched, is_whole = [line.memory], line.memory in self.cells
        if line.memory in self.arrays:
            touched.append(self.arrays[line.memory].count.pointer)
        elif line.memory in self.followed:
            words = self.followed[line.memory]
            touched, is_whole = list(map(str, words if index is None else words[index : index + 1])), index is not None
        elif not is_whole:
            return
        if line.opcode == "load":
            line.reads |= self.bits(touched)
        elif is_whole:
            line.writes |= self.bits(touched)

    def _find_needs(self) -> None:
        summaries = []
        for block in reversed(self.blocks):
            reads = writes = 0
            for line in reversed(block.lines):
                reads, writes = reads & ~line.writes | line.reads, writes | line.writes
            summaries.append((block, reads, ~writes))
        has_changed = True
        while has_changed:
            has_changed = False
            for block, reads, kept in summaries:
                before, block.needs = block.needs, block.needs_after & kept | reads
                has_changed |= before != block.needs

    @cached_property
    def inevitable(self) -> dict[Block, int]:
        """For each block, those that every way from it to the end leads through."""
        found, has_changed = dict.fromkeys(self.blocks, -1), True
        while has_changed:
            has_changed = False
            for block in reversed(self.blocks):
                common = 0 if block.lines[-1].opcode == "ret" else -1
                for successor in block.successors:
                    common &= found[successor]
                has_changed |= found[block] != common | block.bit
                found[block] = common | block.bit
        return {block: max(bits, 0) for block, bits in found.items()}  # Negative where the end cannot be reached.

    def type_of(self, variable: str) -> str:
        if variable in self.cells:
            return self.cells[variable]
        line = self.defined[variable]
        parts = line.text.partition(" ;")[0].replace(",", "").split()[3:]
        if line.opcode in ("icmp", "fcmp"):
            return "i1"
        if line.opcode == "getelementptr":
            return "ptr"
        if line.opcode == "extractvalue":
            return ("i64", "i1")[int(parts[-1])]
        if parts[0].startswith("{"):
            return "{i64, i1}"
        return parts[-1] if "to" in parts else parts[2] if line.opcode == "select" else parts[0]


def _blocks(body: str) -> list[Block]:
    blocks, is_open = [Block("start")], False
    for text in body.split("\n"):
        if text.endswith(":"):
            blocks.append(Block(text[:-1]))
            continue
        instruction, _, tag = text.partition(";@")
        if tag in ("open", "close"):
            is_open = tag == "open"
        elif not instruction.startswith(";"):
            name, _, rest = instruction.rpartition(" = ")
            operands = VALUE.findall(f"{rest} {tag}")
            blocks[-1].lines.append(Line(text, name, rest.partition(" ")[0], operands, tag.split(), is_open))
    by_label = {block.label: block for block in blocks}
    for block in blocks:
        block.successors = [by_label[label] for label in _LABEL.findall(block.lines[-1].text)]
    return blocks


def _reachable(blocks: list[Block]) -> list[Block]:
    reached, pending = set(), [blocks[0]]
    while pending:
        if (block := pending.pop()) not in reached:
            reached.add(block)
            pending += block.successors
    return [block for block in blocks if block in reached]
