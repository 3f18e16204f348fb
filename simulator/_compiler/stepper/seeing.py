"""What a trace has found out about who sees what, as data."""

from collections.abc import Mapping

from simulator._compiler.game.lasting_lists import ListHeap, ListKind
from simulator._compiler.game.objects import ObjectHeap
from simulator._compiler.python.shapes import Location, shapes_within
from simulator._compiler.stepper.stepper import Followed, Seeing, ShownWord
from simulator._compiler.stepper.tracer import StepTracer
from simulator._model.schema import Path


def seeing_of(t: StepTracer, words: Mapping[Path, int]) -> Seeing:
    knowledge, followed = t.knowledge, {}
    for node in knowledge.followed:
        if (path := knowledge.column(node).leaf.path) in words:
            followed[node.part.path] = Followed(words[path], knowledge.face_down.may_be(node))
    shown = [
        ShownWord(number.name, words[number.column.leaf.path], number.is_label)
        for number in t.showing.remembered.values()
    ]
    lines = sorted((place.file, place.line) for place in knowledge.facts.revealing_lines)
    return Seeing(followed, shown, lines, _face_down_fields(t), knowledge.log.first_word, knowledge.log.families)


def _face_down_fields(t: StepTracer) -> list[tuple[str, str]]:
    def is_face_down(heap: ListHeap) -> bool:
        return t.knowledge.face_down.may_be(heap)

    objects = (heap for heap in t.state.heaps.all if isinstance(heap, ObjectHeap))
    fields = [(heap.root.__name__, stored) for heap in objects for stored in heap.contents()]
    return [
        (owner, stored.name)
        for owner, stored in [*fields, *(("", stored) for _, stored in t.state.stored)]
        if any(
            isinstance(part, Location) and isinstance(part.storage, ListKind) and is_face_down(part.storage.lists)
            for part in shapes_within(stored.shape)
        )
    ]
