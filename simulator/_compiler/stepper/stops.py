"""Puts the stops into a stepper's text.

It stops at every question, and keeps the locals that are still needed in a frame, to go on from there as often as it
is told to. While it looks ahead it also stops before a draw, unless the dice are made up,
and before it would act on anything that is barred to
the viewer: a branch, a change of the state, or a question to a seat.
"""

import itertools
import re
from collections.abc import Iterator

from simulator._compiler.ir.number import FLOAT
from simulator._compiler.stepper.graph import VALUE, Block, Graph, Line, bits_of
from simulator._compiler.stepper.secrets import Secrets
from simulator._compiler.stepper.stepper import LocalArray, Question, Site, Stepper
from simulator._compiler.stepper.tracer import Origin, StepTracer
from simulator._machine.learner import words
from simulator._machine.learner.words import Stop
from simulator._model.declarations import Subset
from simulator._model.schema import Owner

_REACHED = 1 << 63  # Beside the veil's bits: a look ahead can get here.
_ALL = 2 * _REACHED - 1
_WIDEN = {"double": "bitcast", "ptr": "ptrtoint", "i64": "bitcast"}
_NARROW = {"double": "bitcast", "ptr": "inttoptr", "i64": "bitcast"}
_COUNTED_BLOCK = 6  # Shorter blocks are not worth adding to the work done.
_MEMSET = "declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)"


def with_stops(t: StepTracer, text: str, has_standing: bool) -> Stepper:
    graph = Graph(t, text)
    secrets, design = Secrets(t, graph), t.board.design
    writer = _Writer(t, graph, secrets)
    text = writer.text()
    arrays = {
        array.base: LocalArray(
            int(graph.in_head[array.base].split()[-1]) // 8,
            writer.slots[home.count.pointer],
            home.capacity,
            array.span.kind != FLOAT,
        )
        for home in t.lists
        for array in home.arrays_in_use
        if any(array.base in site.lists for site in writer.sites)
    }
    sealed = _sealed_choices(t, graph, secrets)
    questions = [
        Question(name, isinstance(choice, Subset), at in t.choices_with_rows, at in sealed)
        for at, (name, choice) in enumerate(design.game._choices.items())
    ]
    chance = secrets.by_origin[Origin.DRAW] | secrets.by_origin[Origin.HIDDEN]
    stores = (line for line in graph.lines if line.opcode == "store" and line.memory in t.leaves)
    dealt = {t.leaves[own.memory].path for own in stores if secrets.of(own.operands[:-1]) & chance}
    return Stepper(
        text, t.inputs.data.pack(design, ()), t.code.checks, t.board.room.offset(None, design) // 8 + 8,
        t.code.work_bytes // 8, writer.slots, arrays, writer.sites, questions, has_standing,
        frozenset(t.read_events), frozenset(dealt),
    )  # fmt: skip


def _sealed_choices(t: StepTracer, graph: Graph, secrets: Secrets) -> set[int]:
    """Where players have secrets of their own, any choice may give one away."""
    answers, sealed = secrets.by_origin[Origin.ANSWER], set()
    has_own_secrets = any(leaf.hidden and leaf.owner is Owner.SEAT for leaf in t.leaves.values())
    for block in graph.blocks:
        for line in block.lines:
            if line.kind == "hide" and not has_own_secrets and _is_from_answer_alone(secrets, line):
                has_own_secrets = True
            if line.kind == "ask":
                own = t.origins[int(line.tag[1])]
                earlier = [t.origins[at] for at in bits_of(secrets.of(graph.named(block.needs_before[line])) & answers)]
                for other in earlier:
                    sealed |= {own.choice, other.choice} if own.is_foreign or other.is_foreign else set()
    return set(range(len(t.board.design.game._choices))) if has_own_secrets else sealed


def _is_from_answer_alone(secrets: Secrets, hiding: Line) -> bool:
    """Not so the height of a hidden pile that a player has chosen to draw from."""
    sources = secrets.of(hiding.tag[3:4])
    return bool(sources & secrets.by_origin[Origin.ANSWER]) and not sources & secrets.by_origin[Origin.HIDDEN]


class _Writer:
    def __init__(self, t: StepTracer, graph: Graph, secrets: Secrets) -> None:
        self._t, self._graph, self._secrets = t, graph, secrets
        nowhere = Site(Stop.END, -1, 0, {}, {}, frozenset(), frozenset())
        self.sites = [nowhere] * words.FIRST_SITE
        self.slots: dict[str, int] = {}
        self._doubts = secrets.of_questions()
        self._names, self._out = itertools.count(), list[str]()
        self._resumes: list[int] = []
        questions = ((block, line) for block in graph.blocks for line in block.lines if line.kind == "ask")
        needed = {name for block, line in questions for name in graph.named(block.needs_before[line])}
        # Going on from a question skips their definitions, so they live in cells.
        self._demoted = {name: f"%kept{name[1:]}" for name in graph.defined if name in needed}
        self._ever_read = graph.bits(str(word) for span in graph.followed.values() for word in span)
        self._ever_read &= sum({1 << at for line in graph.lines if line.opcode == "load" for at in bits_of(line.reads)})

    def text(self) -> str:
        graph, is_standing = self._graph, self._standing_blocks()
        unchecked = [self._find_unchecked(throws) for throws in (False, True)]
        for block in graph.all_blocks:
            self._out.append(f"{block.label}:")
            if len(block.lines) >= _COUNTED_BLOCK:
                self._update("%spent", "add", str(len(block.lines)))
            plainly, at_all = (own.get(block, 0) for own in unchecked)
            for line in block.lines:
                self._write(block, line, (plainly, at_all), block in is_standing)
                plainly, at_all = self._after(line, plainly, False), self._after(line, at_all, True)
        frame, cells = self._t.code.work_bytes // 8, {**graph.cells, "%spent": "i64", "%barred": "i64"}
        cells |= {cell: graph.type_of(name) for name, cell in self._demoted.items()}
        cases = " ".join(f"i64 {site}, label %resume{site}" for site in self._resumes)
        return "\n".join([
            *graph.head,
            *(f"{cell} = alloca {type_}" for cell, type_ in cells.items() if cell not in graph.cells),
            *(f"store {type_} zeroinitializer, ptr {cell}" for cell, type_ in cells.items()),
            "%looks = icmp ne i64 %look, 0",
            f"%frame = getelementptr i64, ptr %work, i64 {frame}",
            f"%other = getelementptr i64, ptr %frame, i64 {len(self.slots)}",
            "%shown = select i1 %looks, ptr %other, ptr %frame",
            f"%viewer.at = getelementptr i64, ptr %work, i64 {words.VIEWER}",
            "%viewer = load i64, ptr %viewer.at",
            f"%barred.at = getelementptr i64, ptr %work, i64 {words.BARRED}",
            "%barred.first = load i64, ptr %barred.at",
            "store i64 %barred.first, ptr %barred",
            f"switch i64 %entry, label %start [{cases}]",
            *self._out,
            "}",
            _MEMSET,
            graph.tail,
        ])  # fmt: skip

    # Where a look ahead must check.

    def _standing_blocks(self) -> set[Block]:
        pending = [block for block in self._graph.blocks if any(line.kind == "standing" for line in block.lines)]
        found = set()
        while pending:
            if (block := pending.pop()) not in found:
                found.add(block)
                pending += block.successors
        return found

    def _find_unchecked(self, throws: bool) -> dict[Block, int]:
        """For the start of each block: the bits that may be barred, for all that a look ahead has checked so far.

        With `throws`, of one that passes draws.
        """
        found, has_changed = dict.fromkeys(self._graph.blocks, 0), True
        while has_changed:
            has_changed = False
            for block, still in found.items():
                for line in block.lines:
                    still = self._after(line, still, throws)
                for successor in block.successors:
                    has_changed |= bool(still & ~found[successor])
                    found[successor] |= still
        return found

    def _after(self, line: Line, unchecked: int, throws: bool) -> int:
        if line.kind in ("ask", "standing"):
            return _ALL
        if (line.kind == "draw" and not throws) or not unchecked:
            return 0
        return _REACHED if line.kind == "turn" else (unchecked | self._barred_by(line)) & ~self._acts_on(line)

    def _barred_by(self, line: Line) -> int:
        if line.kind not in ("from", "hide", "ask"):
            return 0
        source = 1 << int(line.tag[1]) & ~self._secrets.by_origin[Origin.DRAW]
        return self._secrets.veil(source | (self._secrets.hidden_draws(line) if line.kind == "hide" else 0))

    def _acts_on(self, line: Line) -> int:
        """What it stores in another's hidden state would be lost to the viewer, so that ends a look ahead too."""
        graph, secrets = self._graph, self._secrets
        if line.kind == "hide":
            return secrets.veil(1 << int(line.tag[1]) | secrets.of(line.operands))
        is_lasting = line.opcode == "store" and line.memory not in graph.cells and line.memory not in graph.arrays
        if line.is_open or not (is_lasting or line.opcode == "br" or line.kind == "ask"):
            return 0
        return 0 if self._is_count_of_options(line) else secrets.veil(secrets.of(line.operands))

    def _is_count_of_options(self, line: Line) -> bool:
        pointer = self._graph.defined.get(line.operands[-1]) if line.memory == "%work" else None
        return bool(pointer and pointer.text.endswith(f" {words.OPTIONS}"))

    # The new text.

    def _write(self, block: Block, line: Line, still: tuple[int, int], is_standing: bool) -> None:
        """A stop that only a look past draws can reach shows nothing, and so needs no site."""
        bars, (plainly, unchecked) = self._barred_by(line), still
        if bars and line.kind != "ask":
            self._bar(bars, line.tag[2])
        if unchecked and (veil := self._acts_on(line) & (unchecked | (0 if line.kind == "ask" else bars))):
            barred = self._emit(f"and i64 {self._emit('load i64, ptr %barred')}, {veil}")
            is_barred = self._emit(f"and i1 %looks, {self._emit(f'icmp ne i64 {barred}, 0')}")
            is_plain = plainly and veil & (plainly | bars)
            self._stop_if(is_barred, Stop.SECRET, block, line, is_standing or not is_plain)
        if line.kind == "draw" and unchecked:
            throws = self._word(words.THROWS)
            left = self._emit(f"load i64, ptr {throws}")
            may_pass = self._emit(f"icmp sgt i64 {left}, 0")
            self._update(throws, "sub", self._emit(f"zext i1 {may_pass} to i64"))
            must_stop = self._emit(f"icmp ugt i1 %looks, {may_pass}")
            self._stop_if(must_stop, Stop.DRAW, block, line, is_standing or not plainly)
        elif line.kind == "ask" and is_standing:
            self._leave(words.NOWHERE)
            self._out.append(f"{self._label()}:")
        elif line.kind == "ask":
            self._ask(block, line, bars)
        elif line.kind == "described":
            self._stop_if(self._emit(f"icmp eq i64 %look, {words.DESCRIBE}"), Stop.SECRET, block, line, True)
        elif line.kind == "list":
            for array in self._t.lists[int(line.tag[1])].arrays_in_use:
                size = self._emit(f"shl i64 {line.tag[2]}, 3")
                self._do(f"call void @llvm.memset.p0.i64(ptr {array.base}, i8 0, i64 {size}, i1 false)")
        elif line.kind == "turn":
            self._forget(block, line)
        elif line.text == f"ret i64 {words.END}":
            self._leave(words.END)
        elif line.opcode:
            self._out.append(f"{line.name} = " * bool(line.name) + self._loaded(line.text.rpartition(" = ")[2]))
            if line.name in self._demoted:
                self._out.append(f"store {self._graph.type_of(line.name)} {line.name}, ptr {self._demoted[line.name]}")

    def _loaded(self, instruction: str) -> str:
        def load(value: re.Match[str]) -> str:
            if value[0] not in self._demoted:
                return value[0]
            return self._emit(f"load {self._graph.type_of(value[0])}, ptr {self._demoted[value[0]]}")

        return VALUE.sub(load, instruction.partition(" ;@")[0])

    def _do(self, instruction: str) -> None:
        self._out.append(self._loaded(instruction))

    def _emit(self, instruction: str) -> str:
        name = f"%s{next(self._names)}"
        self._do(f"{name} = {instruction}")
        return name

    def _label(self) -> str:
        return f"stop{next(self._names)}"

    def _word(self, index: int, buffer: str = "%work") -> str:
        return self._emit(f"getelementptr i64, ptr {buffer}, i64 {index}")

    def _update(self, pointer: str, operation: str, operand: str) -> None:
        old = self._emit(f"load i64, ptr {pointer}")
        self._do(f"store i64 {self._emit(f'{operation} i64 {old}, {operand}')}, ptr {pointer}")

    def _bar(self, bits: int, owner: str) -> None:
        """From now until the turn ends, to all but the owner. A look ahead leaves no trace."""

        def unless_owner(seat: object, given: object) -> str:
            return self._emit(f"select i1 {self._emit(f'icmp eq i64 {owner}, {seat}')}, i64 0, i64 {given}")

        self._update("%barred", "or", unless_owner("%viewer", bits))
        lasting = self._emit(f"select i1 %looks, i64 0, i64 {bits}")
        for seat in range(self._t.board.design.players):
            self._update(self._word(words.BARS + seat), "or", unless_owner(seat, lasting))

    def _forget(self, block: Block, line: Line) -> None:
        """No local lasts from one turn to the next, though one that is made on some paths only seems to."""
        for name in self._graph.named(block.needs_before[line]):
            if name in self._graph.cells:
                self._do(f"store {self._graph.cells[name]} zeroinitializer, ptr {name}")
        if self._secrets.veil(-1):
            self._do("store i64 0, ptr %barred")
            kept = self._emit("sext i1 %looks to i64")
            for seat in range(self._t.board.design.players):
                self._update(self._word(words.BARS + seat), "and", kept)

    def _stop_if(self, condition: str, kind: Stop, block: Block, line: Line, shows_nothing: bool) -> None:
        stop, onward = self._label(), self._label()
        self._do(f"br i1 {condition}, label %{stop}, label %{onward}\n{stop}:")
        self._leave(words.NOWHERE if shows_nothing else self._keep(kind, block, line))
        self._out.append(f"{onward}:")

    def _leave(self, site: int) -> None:
        self._update(self._word(words.SPENT), "add", self._emit("load i64, ptr %spent"))
        self._do(f"ret i64 {site}")

    def _ask(self, block: Block, line: Line, bars: int) -> None:
        self._do(f"store i64 {line.tag[2]}, ptr {self._word(words.ASKED)}")
        site = self._keep(Stop.QUESTION, block, line)
        self._leave(site)
        self._resumes.append(site)
        self._out.append(f"resume{site}:")
        for name, type_ in self._scalars(block, line):
            word = self._emit(f"load i64, ptr {self._word(self.slots[name], '%frame')}")
            value = self._emit(f"{_NARROW.get(type_, 'trunc')} i64 {word} to {type_}")
            self._out.append(f"store {type_} {value}, ptr {self._demoted.get(name, name)}")
        if bars:
            self._bar(bars, line.tag[2])

    def _scalars(self, block: Block, line: Line) -> Iterator[tuple[str, str]]:
        graph = self._graph
        for name in graph.named(block.needs_before[line]):
            if (name in graph.cells or name in graph.defined) and not (type_ := graph.type_of(name)).startswith("{"):
                yield name, type_

    def _keep(self, kind: Stop, block: Block, line: Line) -> int:
        """Writes the locals to a frame, and returns the number of the new site."""
        graph, secrets, numbers = self._graph, self._secrets, {}
        for name, type_ in self._scalars(block, line):
            value = self._emit(f"load {type_}, ptr {name}") if name in graph.cells else name
            word = self._emit(f"{_WIDEN.get(type_, 'zext' if type_ == 'i1' else 'sext')} {type_} {value} to i64")
            self._do(f"store i64 {word}, ptr {self._word(self.slots.setdefault(name, len(self.slots)), '%shown')}")
            if type_ in ("i1", "i64") and name not in self._t.private:
                numbers[name] = secrets.veil(secrets.of([name]))
        self._do(f"store i64 {self._emit('load i64, ptr %barred')}, ptr %barred.at")
        needed = graph.named(block.needs_before[line])
        lengths = {name: graph.arrays[name].count.pointer for name in needed if name in graph.arrays}
        for length in lengths.values():
            self.slots.setdefault(length, len(self.slots))
        answers = bits_of(secrets.of(needed) & secrets.by_origin[Origin.ANSWER])
        site = Site(
            kind,
            secrets.choice_of(line) if kind is Stop.QUESTION else -1,
            secrets.veil(self._doubts.get(line, 0)),
            numbers,
            {name: secrets.veil(secrets.of([name, length])) for name, length in lengths.items()},
            frozenset(map(int, graph.named(self._ever_read & ~block.needs_before[line]))),
            frozenset(self._t.origins[source].choice for source in answers),
        )
        self.sites.append(site)
        return len(self.sites) - 1
