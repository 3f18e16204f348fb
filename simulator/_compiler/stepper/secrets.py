"""Which sources each local stems from: hidden state, answers and draws. Sets of sources are the bits of an int.

A value stems from its operands. A cell or a list also stems from each branch that decides what it holds, so
`x = 1 if secret else 0` is as secret as `x = secret`. What is read from open state stems from nothing.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache

from simulator._compiler.stepper.graph import Block, Graph, Line, bits_of
from simulator._compiler.stepper.tracer import Origin, StepTracer
from simulator._machine.learner.words import VEIL_BITS


def _spread(starts: Iterable[Block], is_last: Callable[[Block], object]) -> set[Block]:
    reached, pending = set(), list(starts)
    while pending:
        if (block := pending.pop()) not in reached:
            reached.add(block)
            pending += [] if is_last(block) else block.successors
    return reached


class Secrets:
    def __init__(self, t: StepTracer, graph: Graph) -> None:
        self._t, self._graph = t, graph
        self._stems: dict[str, int] = defaultdict(int)
        self.by_origin = {
            origin: sum(1 << at for at, own in enumerate(t.origins) if own.origin is origin) for origin in Origin
        }
        has_foreign = any(source.is_foreign for source in t.origins)
        self._barring = self.by_origin[Origin.HIDDEN] | (self.by_origin[Origin.ANSWER] if has_foreign else 0)
        self._forks = [block for block in graph.blocks if len(block.successors) > 1 and not block.lines[-1].is_open]
        self._sides, self._decided = cache(self._find_sides), cache(self._find_decided)
        self._follow_values()
        while self._barring and self._follow_branches():
            self._follow_values()
        for line in graph.lines:
            if line.kind == "hide":
                self._barring |= self.hidden_draws(line)
        self._veil_bits = {source: 1 << at % VEIL_BITS for at, source in enumerate(bits_of(self._barring))}

    def of(self, variables: Iterable[str]) -> int:
        sources = 0
        for variable in variables:
            sources |= self._stems.get(variable, 0)
        return sources

    def veil(self, sources: int) -> int:
        """As the bits that a kernel keeps. Sources that are never kept from anybody have none."""
        return sum({self._veil_bits[source] for source in bits_of(sources & self._barring)})

    def hidden_draws(self, line: Line) -> int:
        """A roll that is put into hidden state is as hidden as that from then on."""
        return self.of(line.tag[3:]) & self.by_origin[Origin.DRAW]

    def _add(self, variable: str, sources: int) -> bool:
        if variable in self._t.private or not sources & ~self._stems[variable]:
            return False
        self._stems[variable] |= sources
        return True

    def _follow_values(self) -> None:
        graph, has_changed = self._graph, True
        while has_changed:
            has_changed = False
            for line in graph.lines:
                sources = self.of(line.operands)
                is_local = line.memory in graph.cells or line.memory in graph.arrays
                if line.kind in ("from", "told"):
                    sources = 1 << int(line.tag[1]) | (sources if line.kind == "from" else 0)
                if line.name:
                    has_changed |= self._add(line.name, sources | (self.of([line.memory]) if is_local else 0))
                elif is_local:
                    has_changed |= self._add(line.memory, sources)

    def _follow_branches(self) -> bool:
        has_changed = False
        for fork in self._forks:
            if sources := self.of(fork.lines[-1].operands):
                for variable in self._decided(fork):
                    has_changed |= self._add(variable, sources)
        return has_changed

    def _find_sides(self, fork: Block) -> tuple[list[set[Block]], set[Block]]:
        """What each way reaches until they must meet, and of that what runs only by the branch's leave."""
        meetings = self._graph.inevitable[fork] & ~fork.bit
        sides = [_spread([first], lambda block: block.bit & meetings) for first in fork.successors]
        return sides, {block for side in sides for block in side if not block.bit & meetings}

    def _find_decided(self, fork: Block) -> list[str]:
        graph, (sides, between) = self._graph, self._sides(fork)
        needed = 0
        for block in sides[0] & sides[1]:
            needed |= block.needs
        stored = {line.memory for block in between for line in block.lines if line.opcode == "store"}
        return [own for own in stored if (own in graph.cells or own in graph.arrays) and needed & graph.bit(own)]

    def of_questions(self) -> dict[Line, int]:
        """The sources that decide at which of a choice's questions a player is. The player is told only the choice."""
        asked = {block: [line for line in block.lines if line.kind == "ask"] for block in self._graph.blocks}
        new_turns = {block for block in self._graph.blocks if any(line.kind == "turn" for line in block.lines)}
        found: dict[Line, int] = defaultdict(int)

        def choices(blocks: Iterable[Block]) -> set[int]:
            return {self.choice_of(line) for block in blocks for line in asked[block]}

        for fork in self._forks:
            sources = self.of(fork.lines[-1].operands) & self._barring
            if sources and (depending := choices(self._sides(fork)[1])):
                first, second = (_spread([own], new_turns.__contains__) - new_turns for own in fork.successors)
                in_doubt = depending & choices(first) & choices(second)
                for line in (line for block in first | second for line in asked[block]):
                    found[line] |= sources if self.choice_of(line) in in_doubt else 0
        return found

    def choice_of(self, question: Line) -> int:
        return self._t.origins[int(question.tag[1])].choice
