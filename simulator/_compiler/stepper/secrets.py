"""Which sources each local stems from: hidden state, answers and draws. Sets of sources are the bits of an int.

A value stems from its operands. A cell or a list also stems from each branch that decides what it holds, so
`x = 1 if secret else 0` is as secret as `x = secret`. What is read from open state stems from nothing.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

from simulator._compiler.ir.instructions import Operand, Store
from simulator._compiler.stepper import markers
from simulator._compiler.stepper.graph import BasicBlock, Graph, Statement, Variable, bits_of, reachable
from simulator._compiler.stepper.sources import SourceKind
from simulator._compiler.stepper.tracer import StepTracer
from simulator._machine.stepper_layout import SECRET_BITS


class Secrets:
    def __init__(self, t: StepTracer, graph: Graph) -> None:
        self._t, self.graph = t, graph
        self._sources: dict[Variable, int] = defaultdict(int)
        self.answers, self.draws, self.hidden = (
            sum(1 << at for at, source in enumerate(t.sources_of_secrets.all) if source.kind is kind)
            for kind in SourceKind
        )
        self.shuffles = sum(1 << at for at, source in enumerate(t.sources_of_secrets.all) if source.is_order)
        has_foreign = any(source.is_foreign for source in t.sources_of_secrets.all)
        self._secret = self.hidden | (self.answers if has_foreign else 0)
        self._forks = [block for block in graph.blocks if len(block.successors) > 1 and not block.nodes[-1].is_open]
        self._sides, self._decided = cache(self._find_sides), cache(self._find_decided)
        self._follow_values()
        while self._secret and self._follow_branches():
            self._follow_values()
        for node in graph.nodes:
            if isinstance(node.instruction, markers.Hide):
                self._secret |= self.hidden_draws(node.instruction)
        self._mask_bits = {source: 1 << at % SECRET_BITS for at, source in enumerate(bits_of(self._secret))}

    def of(self, variables: Iterable[Variable]) -> int:
        sources = 0
        for variable in variables:
            sources |= self._sources.get(variable, 0)
        return sources

    def mask(self, sources: int) -> int:
        """As the bits that a stepper keeps. Sources that are never kept from anybody have none."""
        return sum({self._mask_bits[source] for source in bits_of(sources & self._secret)})

    def own_mask(self, source: int) -> int:
        """Its bit, or 0 if it shares that with another."""
        return self.mask(1 << source) & ~self.mask(~(1 << source))

    def hidden_draws(self, hide: markers.Hide) -> int:
        """A roll that is put into hidden state is as hidden as that from then on."""
        return self.of(hide.operands[1:]) & self.draws

    def _add(self, variable: Operand, sources: int) -> bool:
        if variable in self._t.private or not sources & ~self._sources[variable]:
            return False
        self._sources[variable] |= sources
        return True

    def _follow_values(self) -> None:
        graph, has_changed = self.graph, True
        while has_changed:
            has_changed = False
            for node in graph.nodes:
                instruction, local = node.instruction, node.memory if graph.is_local(node.memory) else None
                is_new = isinstance(instruction, markers.AnswerCopy) or getattr(instruction, "is_new", False)
                sources = self.of(instruction.operands[1:] if is_new else instruction.operands)
                if isinstance(instruction, (markers.Derived, markers.AnswerCopy)):
                    sources |= 1 << instruction.source
                if instruction.name:
                    has_changed |= self._add(instruction, sources | (self.of([local]) if local else 0))
                elif local:
                    has_changed |= self._add(local, sources)

    def _follow_branches(self) -> bool:
        has_changed = False
        for fork in self._forks:
            if sources := self.of(fork.last.operands):
                for variable in self._decided(fork):
                    has_changed |= self._add(variable, sources)
        return has_changed

    def _find_sides(self, fork: BasicBlock) -> tuple[list[set[BasicBlock]], set[BasicBlock]]:
        """What each way reaches until they must meet, and of that what runs only if the branch says so."""
        meetings = self.graph.post_dominators[fork] & ~fork.bit
        sides = [reachable([first], meetings) for first in fork.successors]
        return sides, {block for side in sides for block in side if not block.bit & meetings}

    def _find_decided(self, fork: BasicBlock) -> list[Operand]:
        graph, (sides, between) = self.graph, self._sides(fork)
        live = 0
        for block in sides[0] & sides[1]:
            live |= block.live_in
        stored = {node.memory for block in between for node in block.nodes if isinstance(node.instruction, Store)}
        return [memory for memory in stored if memory and graph.is_local(memory) and live & graph.bit(memory)]

    def of_questions(self) -> dict[Statement, int]:
        """The sources that decide at which of a choice's questions a player is. The player is told only the choice."""
        asked = {block: self._choices_in(block) for block in self.graph.blocks}
        questions = Counter(choice for in_block in asked.values() for choice in in_block.values())
        new_turns = {block for block in self.graph.blocks if block.has(markers.TurnStart)}
        turn_bits = sum(block.bit for block in new_turns)
        found: dict[Statement, int] = defaultdict(int)

        def choices(blocks: Iterable[BasicBlock]) -> set[int]:
            return {choice for block in blocks for choice in asked[block].values()}

        for fork in self._forks:
            sources = self.of(fork.last.operands) & self._secret
            if sources and (depending := choices(self._sides(fork)[1])):
                first, second = (reachable([start], turn_bits) - new_turns for start in fork.successors)
                in_doubt = depending & choices(first) & choices(second)
                for node, choice in (pair for block in first | second for pair in asked[block].items()):
                    found[node] |= sources if choice in in_doubt and questions[choice] > 1 else 0
        return found

    def asked_in_secret(self) -> set[Statement]:
        hidden = self._secret & ~self.answers
        forks = (fork for fork in self._forks if self.of(fork.last.operands) & hidden)
        depending = {block for fork in forks for block in self._sides(fork)[1]}
        return {
            node
            for block in self.graph.blocks
            for node in self._choices_in(block)
            if block in depending or self.of(node.instruction.operands) & hidden
        }

    def _choices_in(self, block: BasicBlock) -> dict[Statement, int]:
        asks = ((node, node.instruction) for node in block.nodes)
        return {
            node: self._t.sources_of_secrets.all[ask.source].choice
            for node, ask in asks
            if isinstance(ask, markers.Ask)
        }
