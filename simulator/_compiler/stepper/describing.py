"""What there is to know of a stepper beside its code: its sites and locals by name, and which choices are sealed."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import cast

from simulator._compiler.game.lasting_lists import ListHeap
from simulator._compiler.ir import instructions as ir
from simulator._compiler.ir.emitter import Emitter
from simulator._compiler.ir.instructions import I1, I64, POINTER, Instruction, Operand
from simulator._compiler.ir.number import FLOAT
from simulator._compiler.ir.render import rendered
from simulator._compiler.stepper import markers
from simulator._compiler.stepper.graph import Graph, Statement, Variable, bits_of
from simulator._compiler.stepper.objects import FieldList
from simulator._compiler.stepper.secrets import Secrets
from simulator._compiler.stepper.seeing import seeing_of
from simulator._compiler.stepper.stepper import CompiledChoice, Fields, HeapColumn, Local, Site, Stepper
from simulator._compiler.stepper.stops import Stopping, StopWriter
from simulator._compiler.stepper.tracer import StepTracer
from simulator._compiler.stepper.tuning import tuned
from simulator._machine.stepper_layout import FIRST_SITE, SECTIONS, Stop
from simulator._machine.structs import STRIDE
from simulator._model.declarations import Subset
from simulator._model.schema import Owner

_MOST_WORDS_FOLLOWED = 64


def secrets_of(t: StepTracer) -> Secrets:
    design, code = t.board.design, t.code
    spans = {pointer: design.layout.span(leaf) for pointer, leaf in t.leaves.items() if leaf.owner is Owner.GAME}
    words = {pointer: range(span.start, span.stop) for pointer, span in spans.items()}
    lengths = {array.base: storage.count.pointer for storage in t.lists for array in storage.arrays_in_use}
    followed = {pointer: span for pointer, span in words.items() if len(span) <= _MOST_WORDS_FOLLOWED}
    return Secrets(t, Graph(code.entry, code.body, lengths, followed))


def learns_dealing(t: StepTracer, secrets: Secrets) -> bool:
    """Notes the lines that put into a list what tells a shuffled order. Returns whether any is news."""
    puts = (node.instruction for node in secrets.graph.nodes if isinstance(node.instruction, markers.Put))
    lines = {put.line for put in puts if secrets.of(put.operands) & secrets.shuffles}
    known = t.knowledge.facts.dealt_by
    is_news = not lines <= known
    known |= lines
    return is_news


def stepper_of(t: StepTracer, secrets: Secrets, has_standing: bool) -> Stepper:
    design, code, graph, room = t.board.design, t.code, secrets.graph, t.board.room
    heap_paths = {heap.part.path[0] for heap in t.state.heaps.all}
    room.sized.sort(key=lambda block: not heap_paths.isdisjoint(block.path[:1]))
    heaps, words = _heap_columns(t), room.words(design)
    end = room.offset(None, design) // 8 + 8
    writer = StopWriter(t, graph, secrets)
    module, data = writer.module(), t.inputs.data.pack(design, ())
    state_words = min((column.first_word for column in heaps), default=end)
    shift = max(8 * STRIDE - 1, (8 * state_words - 1) // SECTIONS).bit_length()
    addresses = {place: int(data[place]) for place in t.inputs.data.places_of_addresses}
    sealed = _sealed_choices(t, graph, secrets)
    choices = [
        CompiledChoice(name, isinstance(choice, Subset), at in t.choices_with_rows, at in sealed)
        for at, (name, choice) in enumerate(design.game._choices.items())
    ]
    stores = (node for node in graph.nodes if isinstance(node.instruction, ir.Store))
    chancy = (node for node in stores if secrets.of(node.instruction.operands[:1]) & (secrets.draws | secrets.hidden))
    sites = _sites(t, graph, secrets, writer, choices)
    lists = {local.first_word or 0 for site in sites if site.kind is Stop.QUESTION for local in site.lists}
    return Stepper(
        text=rendered(tuned(module, addresses, shift, lists)).usual,
        code=hashlib.sha256(rendered(module).usual.encode()).hexdigest()[:32],
        data=data,
        checks=code.checks,
        section_shift=shift,
        state_words=state_words,
        state_end=end,
        heaps=heaps,
        frame=code.work_bytes // 8,
        frame_words=len(writer.slots),
        address_slots=[slot for variable, slot in writer.slots.items() if writer.type_of(variable) == POINTER],
        sites=sites,
        choices=choices,
        has_standing=has_standing,
        has_hidden=bool(secrets.hidden),
        read_columns=frozenset(t.inputs.read_columns),
        read_events=frozenset(t.read_events),
        dealt=frozenset(t.leaves[node.memory].path for node in chancy if node.memory in t.leaves),
        seeing=seeing_of(t, words),
        object_fields=_fields(t.object_fields if t.state.stored else None),
        option_fields=_fields(t.option_fields),
    )


def _fields(listed: FieldList | None) -> Fields:
    return Fields(listed.first_word, listed.names) if listed else Fields(0, {})


def _heap_columns(t: StepTracer) -> list[HeapColumn]:
    """A list's length comes before its items."""
    words, found = t.board.room.words(t.board.design), []
    for heap in t.state.heaps.all:
        used = words.get(heap.places_used.leaf.path, -1)  # A heap in which nothing is made has none.
        for path in (path for path in words if path[:1] == heap.part.path[:1] and used >= 0):
            if isinstance(heap, ListHeap) and path[:-1] == heap.item_part.path:
                found.append(HeapColumn(words[path], used, words[heap.lengths.leaf.path], heap.most_items))
            else:
                found.append(HeapColumn(words[path], used))
    return sorted(found, key=lambda column: column.lengths_word >= 0)


def _numbered(names: Sequence[str]) -> list[str]:
    seen, found = Counter[str](), []
    for name in names:
        seen[name] += 1
        found.append(f"{name} ({seen[name]})" if seen[name] > 1 else name)
    return found


def _locals(t: StepTracer, graph: Graph, writer: StopWriter) -> dict[Operand, Local]:
    """A cell is named after what is stored in it or loaded from it."""
    names = dict(t.names)
    for node in graph.nodes:
        if node.memory in graph.cells:
            moved = node.instruction if isinstance(node.instruction, ir.Load) else node.instruction.operands[0]
            if moved in t.names:
                names.setdefault(node.memory, t.names[moved])
    lists = {array.base: (storage, array) for storage in t.lists for array in storage.arrays_in_use}
    for base, (storage, array) in lists.items():
        name = t.names.get(storage, "a list")
        names[base] = "notes" if array is storage.notes else name
        names[storage.count.pointer] = f"{name} length"
    live = {variable for stop in writer.stops for variable in graph.live_before(stop.block, stop.node)}
    kept = [
        cast(Instruction, variable)
        for variable in live
        if variable in lists or (variable in writer.slots and variable not in t.private)
    ]
    kept.sort(key=_number_of)
    found: dict[Operand, Local] = {}
    for variable, name in zip(kept, _numbered([names.get(variable, "a value") for variable in kept]), strict=True):
        if variable in lists:
            storage, array = lists[variable]
            first_word = int(cast(ir.Constant, variable.operands[1]).value) // 8
            slot, is_whole = writer.slots[storage.count.pointer], array.span.kind != FLOAT
            is_ours = array is storage.notes
            found[variable] = Local(
                name, _number_of(variable), slot, is_whole and not is_ours, False, first_word, storage.capacity, is_ours
            )
        else:
            type_ = writer.type_of(variable)
            found[variable] = Local(
                name, _number_of(variable), writer.slots[variable], type_ in (I1, I64), type_ == POINTER
            )
    return found


def _number_of(instruction: Instruction) -> int:
    return int(instruction.name.removeprefix(Emitter.value_prefix))


def _sites(
    t: StepTracer, graph: Graph, secrets: Secrets, writer: StopWriter, choices: Sequence[CompiledChoice]
) -> list[Site]:
    local_of, doubts = _locals(t, graph, writer), secrets.of_questions()
    node_of = {node.instruction: node for node in graph.nodes}
    in_secret, read_words = secrets.asked_in_secret(), 0
    for node in graph.nodes:
        read_words |= node.reads if isinstance(node.instruction, ir.Load) else 0
    read_words &= graph.bits(word for span in graph.followed.values() for word in span)

    def choice_at(node: Statement) -> int:
        return t.sources_of_secrets.all[cast(markers.Ask, node.instruction).source].choice

    def title(stop: Stopping) -> str:
        instruction, what = stop.node.instruction, stop.kind.name.lower()
        what += f" {choices[choice_at(stop.node)].name}" if stop.kind is Stop.QUESTION else ""
        return (
            f"{what} in {instruction.function}" if isinstance(instruction, markers.Ask | markers.BeforeDraw) else what
        )

    def mask_of(variable: Operand) -> int:
        return secrets.mask(secrets.of([variable, graph.lengths.get(variable, variable)]))

    sites = [Site(name, Stop.END, -1, 0, {}, frozenset(), frozenset()) for name in ("end", "fault", "nowhere")]
    assert len(sites) == FIRST_SITE
    for stop, name in zip(writer.stops, _numbered(list(map(title, writer.stops))), strict=True):
        live = graph.live_before(stop.block, stop.node)
        kept = (variable for variable in live if isinstance(variable, Operand) and variable in local_of)
        needed = stop.block.live_before[stop.node]
        if stop.kind is Stop.SECRET and secrets.hidden:
            needed |= _words_behind([value for value in live if isinstance(value, Operand) and mask_of(value)], node_of)
        site = Site(
            name=name,
            kind=stop.kind,
            choice=choice_at(stop.node) if stop.kind is Stop.QUESTION else -1,
            mask=secrets.mask(doubts.get(stop.node, 0)),
            live={local_of[variable]: mask_of(variable) for variable in kept},
            dead_words=frozenset(cast(list[int], graph.listed(read_words & ~needed))),
            answer_mask=secrets.own_mask(ask.source) if isinstance(ask := stop.node.instruction, markers.Ask) else 0,
            is_asked_in_secret=stop.node in in_secret,
            chance_locals=dict(_chance_locals(t, secrets, live, local_of)),
            carries=frozenset(
                t.sources_of_secrets.all[at].choice for at in bits_of(secrets.of(live) & secrets.answers)
            ),
        )
        sites.append(site)
    return sites


def _words_behind(values: list[Operand], node_of: Mapping[Instruction, Statement]) -> int:
    """The state that these were worked out from. A seat still needs what has gone into a value that it cannot see."""
    found, words = set(values), 0
    while values:
        if node := node_of.get(cast(Instruction, values.pop())):
            words |= node.reads if isinstance(node.instruction, ir.Load) else 0
            values += [operand for operand in node.instruction.operands if operand not in found]
            found.update(node.instruction.operands)
    return words


def _chance_locals(
    t: StepTracer, secrets: Secrets, live: Sequence[Variable], local_of: Mapping[Operand, Local]
) -> Iterator[tuple[str, bool]]:
    """The author's variables that hold something rolled or drawn, with whether nobody has seen it."""
    unseen = sum(1 << at for at, source in enumerate(t.sources_of_secrets.all) if source.is_unseen)
    for variable in live:
        if isinstance(variable, Operand) and variable in local_of and secrets.of([variable]) & (unseen | secrets.draws):
            name = re.match(r"\w+: (\w+)( \(\d+\))?$", local_of[variable].name)
            if name:
                yield name[1], bool(secrets.of([variable]) & unseen)


def _sealed_choices(t: StepTracer, graph: Graph, secrets: Secrets) -> set[int]:
    """Where players have secrets of their own, any choice may give one away."""
    sealed = set()
    has_own_secrets = any(leaf.hidden and leaf.owner is Owner.SEAT for leaf in t.leaves.values())
    for block in graph.blocks:
        for node in block.nodes:
            if isinstance(node.instruction, markers.Hide) and node.instruction.is_declared:
                sources = secrets.of(node.instruction.operands[1:2])
                has_own_secrets |= bool(sources & secrets.answers) and not sources & secrets.hidden
            if isinstance(node.instruction, markers.Ask):
                asked = t.sources_of_secrets.all[node.instruction.source]
                for at in bits_of(secrets.of(graph.live_before(block, node)) & secrets.answers):
                    earlier = t.sources_of_secrets.all[at]
                    sealed |= {asked.choice, earlier.choice} if asked.is_foreign or earlier.is_foreign else set()
    return set(range(len(t.board.design.game._choices))) if has_own_secrets else sealed
