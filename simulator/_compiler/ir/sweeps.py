"""A loop through the places of a list in which each lane has its own stretch, at two instructions a place."""

from collections.abc import Callable
from contextlib import suppress

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.builder import Aborted
from simulator._compiler.ir.code import Code
from simulator._compiler.ir.emitter import word_of
from simulator._compiler.ir.instructions import I8, I64, VOID, Constant
from simulator._compiler.ir.number import BOOL, INT, Num, Whole, as_word, convert

Stretch = tuple[Whole, Whole]  # Its first place, and that after its last. Both are from 0 to 127.
_BIAS = -128  # With it, a signed comparison tells whether a byte lies between 0 and another.


def sweep(code: Code, limits: tuple[int, int], own: Stretch, step: Callable[[Whole], None], backwards: bool) -> None:
    """Calls `step` with each place that some active lanes' `own` stretch has, in those. The limits hold for all."""
    (start, stop), (lowest, highest) = own, limits
    first = code.intrinsic("smax", I64, as_word(code, code.least(start)), word_of(lowest))
    end = code.intrinsic("smin", I64, as_word(code, code.greatest(stop)), word_of(highest))
    length = convert(code, ar.select(code.mask, ar.larger(ar.subtract(stop, start), 0), 0), I8, True)
    limit, begin = code.fence(code.binary("add", length, _BIAS)), end if backwards else first
    passed = code.binary("sub", convert(code, Num(code, begin, INT, 0, 127), I8, True), convert(code, start, I8, True))
    places, distances, head, done = code.alloca(I64), code.alloca(passed.type), code.label(), code.label()
    code.store(begin, places)
    code.store(code.fence(code.binary("add", passed, _BIAS - backwards)), distances)
    code.place(head)
    place, distance, by = code.load(I64, places), code.load(passed.type, distances), -1 if backwards else 1
    code.jump_if(
        code.compare("sgt", place, first) if backwards else code.compare("slt", place, end), done, wanted=False
    )
    code.store(following := code.binary("add", place, by), places)
    code.store(code.binary("add", distance, Constant(passed.type, by)), distances)
    index = following if backwards else place
    for is_within in (code.compare("sge", index, lowest), code.compare("slt", index, highest)):
        code.call("llvm.assume", VOID, is_within)  # So that no access needs to be kept within bounds.
    with code.in_lanes(Num(code, code.compare("slt", distance, limit), BOOL, varying=True)), suppress(Aborted):
        step(ar.within(Num(code, index, INT, 0, 126), lowest, highest - 1))
    code.jump(head)
    code.place(done)
