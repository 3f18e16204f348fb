"""Writes a traced game again, with its stops.

It stops at every question, and keeps the live locals in a frame, to go on from there as often as it is told to.
While it looks ahead it also stops before a draw, unless the dice are loaded, and before it would act on anything that
is barred to the viewer: a branch, a change of the state, or a question to a seat.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from simulator._compiler.ir import instructions as ir
from simulator._compiler.ir.emitter import DATA, STATE, WORK, Emitter, word_of
from simulator._compiler.ir.instructions import F64, I1, I8, I64, POINTER, VOID, Instruction, Label, Operand, Type
from simulator._compiler.stepper import markers
from simulator._compiler.stepper.graph import BasicBlock, Graph, Statement, reachable
from simulator._compiler.stepper.secrets import Secrets
from simulator._compiler.stepper.tracer import ENTRY, MODE, StepTracer
from simulator._machine.stepper_layout import BARRED_BY_SEAT, DESCRIBE, END, FIRST_SITE, NOWHERE, Registers, Stop

_REACHED = 1 << 63  # Beside a mask's bits: a look ahead can get here.
_ALL = 2 * _REACHED - 1
_TO_WORD: dict[Type, ir.CastOp] = {F64: "bitcast", POINTER: "ptrtoint", I64: "bitcast", I1: "zext"}
_FROM_WORD: dict[Type, ir.CastOp] = {F64: "bitcast", POINTER: "inttoptr", I64: "bitcast"}
_COUNTED_BLOCK = 6  # Shorter blocks are not worth adding to the work done.
MEMSET = ir.Signature("llvm.memset.p0.i64", VOID, (POINTER, I8, I64, I1))


class Stopping(NamedTuple):
    kind: Stop
    block: BasicBlock
    node: Statement  # It stops before this.


class _Unchecked(NamedTuple):
    """The bits that may be barred here, for all that a look ahead has checked on its way."""

    before_draws: int
    past_draws: int


def _word_at(index: int, buffer: Operand, name: str = "") -> Instruction:
    return ir.Offset(POINTER, (buffer, word_of(index)), I64, is_in_bounds=False, name=name)


class StopWriter(Emitter):
    value_prefix, label_prefix = "s", "stop"

    def __init__(self, t: StepTracer, graph: Graph, secrets: Secrets) -> None:
        super().__init__()
        self._t, self._graph, self._secrets, self._names = t, graph, secrets, -1
        self.stops: list[Stopping] = []  # By site, from FIRST_SITE.
        self.slots: dict[Operand, int] = {}  # In a frame.
        self._resumes: dict[int, Label] = {}
        pauses = (markers.Ask, markers.BeforeDraw) if t.stops_at_draws else markers.Ask
        places = ((block, node) for block in graph.blocks for node in block.nodes)
        live = {
            variable
            for block, node in places
            if isinstance(node.instruction, pauses)
            for variable in graph.live_before(block, node)
        }
        # Going on from a stop skips their definitions, so they live in cells.
        self._cell_of: dict[Operand, ir.Alloca] = {
            value: ir.Alloca(POINTER, (), value.type, name=f"kept{value.name}")
            for value in graph.values
            if value in live
        }
        self._spent, self._barred = (ir.Alloca(POINTER, (), I64, name=name) for name in ("spent", "barred"))
        self._looks = ir.Compare(I1, (MODE, word_of(0)), "ne", name="looks")
        self._frame = _word_at(t.code.work_bytes // 8, WORK, "frame")
        self._shown = ir.Select(POINTER, (), name="shown")  # The frame that a stop writes to.
        self._viewer_register = _word_at(Registers.viewer, WORK, "viewer.at")
        self._viewer = ir.Load(I64, (self._viewer_register,), name="viewer")
        self._barred_register = _word_at(Registers.barred, WORK, "barred.at")

    def module(self) -> ir.Module:
        graph = self._graph
        of_standing = reachable(block for block in graph.blocks if block.has(markers.StandingStart))
        at_start = [self._find_unchecked(passes_draws) for passes_draws in (False, True)]
        for block in graph.all_blocks:
            self.lines.append(block.label)
            if len(block.nodes) >= _COUNTED_BLOCK:
                self.update(self._spent, "add", len(block.nodes))
            unchecked = _Unchecked(*(by_block.get(block, 0) for by_block in at_start))
            for node in block.nodes:
                self._write(block, node, unchecked, block in of_standing)
                unchecked = _Unchecked(self._after(node, unchecked[0], False), self._after(node, unchecked[1], True))
        code = self._t.code
        advance = ir.Function("advance", I64, [STATE, WORK, DATA, ENTRY, MODE], [code.entry, self._head(), self.lines])
        return ir.Module([advance], [MEMSET, *code.declared], code.alias_tags)

    def _head(self) -> ir.Lines:
        cells = [self._spent, self._barred, *self._cell_of.values()]
        other_frame = _word_at(len(self.slots), self._frame, "other")
        self._shown.operands = self._looks, other_frame, self._frame
        barred = ir.Load(I64, (self._barred_register,), name="barred.first")
        return [
            *cells,
            *(ir.Store(VOID, (ir.Zero(cell.item), cell)) for cell in [*self._graph.cells, *cells]),
            *(self._looks, self._frame, other_frame, self._shown, self._viewer_register, self._viewer),
            *(self._barred_register, barred, ir.Store(VOID, (barred, self._barred))),
            ir.JumpTable(VOID, (ENTRY,), self._resumes, self._graph.all_blocks[0].label),
        ]

    def type_of(self, variable: Operand) -> Type:
        return variable.item if isinstance(variable, ir.Alloca) else variable.type

    # Where a look ahead must check.

    def _find_unchecked(self, passes_draws: bool) -> dict[BasicBlock, int]:
        """For the start of each block."""
        found, has_changed = dict.fromkeys(self._graph.blocks, 0), True
        while has_changed:
            has_changed = False
            for block, unchecked in found.items():
                for node in block.nodes:
                    unchecked = self._after(node, unchecked, passes_draws)
                for successor in block.successors:
                    has_changed |= bool(unchecked & ~found[successor])
                    found[successor] |= unchecked
        return found

    def _after(self, node: Statement, unchecked: int, passes_draws: bool) -> int:
        instruction, is_draw = node.instruction, isinstance(node.instruction, markers.BeforeDraw)
        if isinstance(instruction, (markers.Ask, markers.StandingStart)) or (is_draw and self._t.stops_at_draws):
            return _ALL
        if (is_draw and not passes_draws) or not unchecked:
            return 0
        if isinstance(instruction, markers.TurnStart):
            return _REACHED
        return (unchecked | self._barred_by(instruction)) & ~self._acts_on(node)

    def _barred_by(self, instruction: Instruction) -> int:
        if not isinstance(instruction, (markers.Derived, markers.Hide, markers.Ask)):
            return 0
        secrets = self._secrets
        draws = secrets.hidden_draws(instruction) if isinstance(instruction, markers.Hide) else 0
        return secrets.mask(1 << instruction.source & ~secrets.draws | draws)

    def _acts_on(self, node: Statement) -> int:
        """What it stores in another's hidden state would be lost to the viewer, so that ends a look ahead too."""
        graph, secrets, instruction = self._graph, self._secrets, node.instruction
        if isinstance(instruction, markers.Hide):
            return secrets.mask(1 << instruction.source | secrets.of(instruction.operands))
        if isinstance(instruction, markers.Show):
            return secrets.mask(secrets.of(instruction.operands))
        if isinstance(instruction, ir.Store):
            is_count_of_options = graph.traced_back(instruction.operands[-1]) == (WORK, Registers.options)
            acts = not (graph.is_local(node.memory) or is_count_of_options)
        else:
            acts = isinstance(instruction, (ir.Branch, markers.Ask))
        return secrets.mask(secrets.of(instruction.operands)) if acts and not node.is_open else 0

    # The new code.

    def do(self, instruction: Instruction) -> None:
        if any(operand in self._cell_of for operand in instruction.operands):
            instruction = replace(instruction, operands=tuple(map(self._loaded, instruction.operands)))
        self.lines.append(instruction)

    def _loaded(self, operand: Operand) -> Operand:
        return self.load(operand.type, self._cell_of[operand]) if operand in self._cell_of else operand

    def word(self, index: int, buffer: Operand = WORK) -> Instruction:
        return self.emit(_word_at(index, buffer))

    def _write(self, block: BasicBlock, node: Statement, unchecked: _Unchecked, is_of_standing: bool) -> None:
        """A stop that only a look past draws can reach shows nothing, and so needs no site."""
        instruction, bars = node.instruction, self._barred_by(node.instruction)
        is_ask = isinstance(instruction, markers.Ask)
        if bars and not is_ask:
            self._bar(bars, instruction.operands[isinstance(instruction, markers.Derived)])
        if unchecked.past_draws and (mask := self._acts_on(node) & (unchecked.past_draws | (0 if is_ask else bars))):
            is_barred = self.compare("ne", self.binary("and", self.load(I64, self._barred), mask), 0)
            shows = not is_of_standing and unchecked.before_draws and mask & (unchecked.before_draws | bars)
            stop = Stopping(Stop.SECRET, block, node) if shows else None
            self._stop_if(self.binary("and", self._looks, is_barred), stop)
        match instruction:
            case markers.BeforeDraw():
                self._draw(Stopping(Stop.DRAW, block, node), unchecked, is_of_standing)
            case markers.Ask() if is_of_standing:
                self._leave(NOWHERE)
                self.lines.append(self.label())
            case markers.Ask():
                self.store_word(Registers.asked, instruction.operands[0])
                self._pause(Stopping(Stop.QUESTION, block, node))
                if bars:
                    self._bar(bars, self.binary("shl", word_of(1), instruction.operands[0]))
            case markers.Described():
                self._stop_if(self.compare("eq", MODE, DESCRIBE), None)
            case markers.NewList():
                for array in instruction.storage.arrays_in_use:
                    size = self.binary("shl", instruction.operands[0], 3)
                    self.do(
                        ir.FunctionCall(VOID, (array.base, ir.Constant(I8, 0), size, ir.Constant(I1, False)), MEMSET)
                    )
            case markers.TurnStart():
                self._forget(block, node)
            case ir.Return() if not isinstance(instruction, ir.FaultReturn):
                self._leave(END)
            case _ if not isinstance(instruction, ir.Annotation):
                self._copy(instruction)

    def _copy(self, instruction: Instruction) -> None:
        is_derived = isinstance(instruction, markers.Derived)
        self.do(replace(instruction, operands=instruction.operands[:1]) if is_derived else instruction)
        if instruction in self._cell_of:
            self.lines.append(ir.Store(VOID, (instruction, self._cell_of[instruction])))

    def _draw(self, stop: Stopping, unchecked: _Unchecked, is_of_standing: bool) -> None:
        pauses = self._t.stops_at_draws and not is_of_standing
        if unchecked.past_draws:
            to_pass = self.word(Registers.draws_to_pass)
            may_pass = self.compare("sgt", self.load(I64, to_pass), 0)
            self.update(to_pass, "sub", self.cast("zext", may_pass, I64))
            shows = unchecked.before_draws and not is_of_standing
            self._stop_if(self.compare("ugt", self._looks, may_pass), stop if shows else None)
        if pauses:
            playing, onward = self.label(), self.label()
            self.lines += [ir.Branch(VOID, (self._looks,), (onward, playing)), playing]
            self._pause(stop)
            self.lines += [ir.Branch(VOID, (), (onward,)), onward]

    def _bar(self, bits: int, viewers: Operand) -> None:
        """From now until the turn ends, to all but the viewers. A look ahead leaves no trace."""

        def unless_viewer(seat: Operand | int, given: Operand | int) -> Operand:
            is_viewer = self.binary("and", self.binary("lshr", viewers, seat), 1)
            return self.select(self.compare("ne", is_viewer, 0), word_of(0), given)

        self.update(self._barred, "or", unless_viewer(self._viewer, bits))
        lasting = self.select(self._looks, word_of(0), bits)
        for seat in range(self._t.board.design.players):
            self.update(self.word(BARRED_BY_SEAT + seat), "or", unless_viewer(seat, lasting))

    def _forget(self, block: BasicBlock, node: Statement) -> None:
        """No local lasts from one turn to the next, though one that is made on some paths only seems to."""
        for variable in self._graph.live_before(block, node):
            if isinstance(variable, ir.Alloca):
                self.store(ir.Zero(variable.item), variable)
        if self._secrets.mask(-1):
            self.store(0, self._barred)
            kept = self.cast("sext", self._looks, I64)
            for seat in range(self._t.board.design.players):
                self.update(self.word(BARRED_BY_SEAT + seat), "and", kept)

    def _stop_if(self, condition: Operand, stop: Stopping | None) -> None:
        stopping, onward = self.label(), self.label()
        self.lines += [ir.Branch(VOID, (condition,), (stopping, onward)), stopping]
        self._leave(self._keep(stop) if stop else NOWHERE)
        self.lines.append(onward)

    def _leave(self, site: int) -> None:
        self.update(self.word(Registers.instructions), "add", self.load(I64, self._spent))
        self.return_(site)

    def _pause(self, stop: Stopping) -> None:
        """A stop that play goes on from."""
        site = self._keep(stop)
        self._leave(site)
        self._resumes[site] = Label(f"resume{site}")
        self.lines.append(self._resumes[site])
        for variable in self._live_numbers(stop):
            word, type_ = self.load(I64, self.word(self.slots[variable], self._frame)), self.type_of(variable)
            value = self.cast(_FROM_WORD.get(type_, "trunc"), word, type_)
            self.lines.append(ir.Store(VOID, (value, self._cell_of.get(variable, variable))))

    def _live_numbers(self, stop: Stopping) -> Iterator[Operand]:
        for variable in self._graph.live_before(stop.block, stop.node):
            if isinstance(variable, Operand) and variable not in self._graph.lengths and variable.type != ir.CHECKED:
                yield variable

    def _keep(self, stop: Stopping) -> int:
        """Writes the live locals to a frame, and returns the number of the new site."""
        graph = self._graph
        for variable in self._live_numbers(stop):
            type_ = self.type_of(variable)
            value = self.load(type_, variable) if variable in graph.cells else variable
            word = self.cast(_TO_WORD.get(type_, "sext"), value, I64)
            self.store_word(self.slots.setdefault(variable, len(self.slots)), word, self._shown)
        self.store(self.load(I64, self._barred), self._barred_register)
        for live in graph.live_before(stop.block, stop.node):
            if isinstance(live, Operand) and live in graph.lengths:
                self.slots.setdefault(graph.lengths[live], len(self.slots))
        self.stops.append(stop)
        return FIRST_SITE + len(self.stops) - 1
