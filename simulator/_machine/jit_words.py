"""Eight words at a time, for Numba. Each function reads or writes all eight, so arrays need room past their end."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import int64, types
from numba.extending import intrinsic

from simulator._machine.structs import STRIDE

_VECTOR = ir.VectorType(ir.IntType(64), STRIDE)
_ZEROS = ir.Constant(_VECTOR, None)
Written = tuple[Any, Callable[..., ir.Value | None]]  # A signature, and what writes the instructions.


def _load(builder: ir.IRBuilder, words: ir.Value) -> ir.Value:
    return builder.load(builder.bitcast(words, _VECTOR.as_pointer()), align=8)


def _store(builder: ir.IRBuilder, words: ir.Value, vector: ir.Value) -> None:
    builder.store(vector, builder.bitcast(words, _VECTOR.as_pointer()), align=8)


def _spread(builder: ir.IRBuilder, number: ir.Value) -> ir.Value:
    first = builder.insert_element(_ZEROS, number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(ir.IntType(32), STRIDE), None))


@intrinsic
def clear_eight(typing_context: object, target: types.Type) -> Written:
    return types.void(target), lambda context, builder, signature, given: _store(builder, given[0], _ZEROS)


@intrinsic
def copy_eight(typing_context: object, target: types.Type, source: types.Type) -> Written:
    def write(context: object, builder: ir.IRBuilder, signature: object, given: list[ir.Value]) -> None:
        _store(builder, given[0], _load(builder, given[1]))

    return types.void(target, source), write


@intrinsic
def gather_unless_masked(
    typing_context: object,
    target: types.Type,
    words: types.Type,
    places: types.Type,
    masks: types.Type,
    bits: types.Type,
) -> Written:
    """Copies the words at some places. One whose mask has any of the bits becomes 0."""

    def write(context: object, builder: ir.IRBuilder, signature: object, given: list[ir.Value]) -> None:
        found = _ZEROS
        for at in map(ir.IntType(32), range(STRIDE)):
            word = builder.load(builder.gep(given[1], [builder.load(builder.gep(given[2], [at]))]))
            found = builder.insert_element(found, word, at)
        is_shown = builder.icmp_signed("==", builder.and_(_load(builder, given[3]), _spread(builder, given[4])), _ZEROS)
        _store(builder, given[0], builder.select(is_shown, found, _ZEROS))

    return types.void(target, words, places, masks, int64), write


@intrinsic
def add_eight(typing_context: object, target: types.Type, source: types.Type, factor: types.Type) -> Written:
    def write(context: object, builder: ir.IRBuilder, signature: object, given: list[ir.Value]) -> None:
        more = builder.mul(_load(builder, given[1]), _spread(builder, given[2]))
        _store(builder, given[0], builder.add(_load(builder, given[0]), more))

    return types.void(target, source, int64), write


@intrinsic
def eight_differences(typing_context: object, first: types.Type, second: types.Type) -> Written:
    """A bit for each pair of words that differ."""

    def write(context: object, builder: ir.IRBuilder, signature: object, given: list[ir.Value]) -> ir.Value:
        differ = builder.icmp_signed("!=", _load(builder, given[0]), _load(builder, given[1]))
        return builder.zext(builder.bitcast(differ, ir.IntType(STRIDE)), ir.IntType(64))

    return int64(first, second), write
