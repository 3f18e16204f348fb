"""Finds the lines that make a game slow, from each line's instructions and how often the pilot games ran them."""

import math
from collections import Counter
from dataclasses import dataclass
from enum import Enum, auto

from simulator._compiler.program import Program
from simulator._engine.pilot import Pilot
from simulator._errors import Line
from simulator._model.design import Design

_LARGE_PROGRAM, _LONG_TURN = 10_000, 20_000  # Instructions. Smaller programs and turns are not worth reporting.
_NOTABLE_SHARE, _MANY_COPIES, _LARGE_LIST = 0.15, 8, 20_000


class Cause(Enum):
    COPIES = auto()  # Slow to compile: the line is written out many times.
    BULK = auto()  # Slow to compile: a single copy of a line with a loop is large.
    SORTING = auto()  # This and the causes below are slow to play.
    REPETITION = auto()
    STATE = auto()


@dataclass(frozen=True)
class Bottleneck:
    cause: Cause
    places: tuple[Line, ...] = ()
    share: float = 0  # Its share of the code, or of the instructions run.
    count: int = 0  # COPIES: the fewest copies of any of the lines. STATE: the size of the list.
    name: str = ""  # STATE: the name of the list.


def bottlenecks(program: Program, design: Design, pilot: Pilot) -> list[Bottleneck]:
    """`program` is the scalar program, which played the pilot."""
    sizes, work = Counter[Line](), Counter[Line]()
    for region, entries in zip(program.regions, pilot.entries.tolist(), strict=True):
        for place, size in region.instructions.items():
            sizes[place.file, place.line] += size
            work[place.file, place.line] += size * entries
    found = _slow_to_compile(program, sizes) if program.size > _LARGE_PROGRAM else []
    if work.total() > _LONG_TURN * max(pilot.turns, 1):
        for (file, number), share in _largest(work):
            sorts = "sort" in _source_of(program, (file, number))
            found.append(Bottleneck(Cause.SORTING if sorts else Cause.REPETITION, ((file, number),), share))
    for leaf, shape in design.layout.shapes.items():
        if (cells := math.prod(shape)) > _LARGE_LIST and not leaf.in_pile:
            found.append(Bottleneck(Cause.STATE, count=cells, name=leaf.name))
    return found


def _source_of(program: Program, line: Line) -> str:
    file, number = line
    return "".join(program.sources.get(file, "").splitlines()[number - 1 : number])


def _slow_to_compile(program: Program, sizes: Counter[Line]) -> list[Bottleneck]:
    largest = dict(_largest(sizes))
    copies = {line: max((n for at, n in program.copies.items() if at[:2] == line), default=1) for line in largest}
    copied = sorted(line for line in largest if copies[line] >= _MANY_COPIES)
    loops = (line for line in largest if line not in copied and "for" in _source_of(program, line).split())
    found = [Bottleneck(Cause.BULK, (line,), largest[line]) for line in loops]
    if copied:
        share, fewest = sum(largest[line] for line in copied), min(copies[line] for line in copied)
        found.append(Bottleneck(Cause.COPIES, tuple(copied), share, fewest))
    return found


def _largest(by_line: Counter[Line]) -> list[tuple[Line, float]]:
    shares = ((line, amount / by_line.total()) for line, amount in by_line.most_common(3))
    return [(line, share) for line, share in shares if share >= _NOTABLE_SHARE and line[0]]
