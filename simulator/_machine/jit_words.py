"""Eight words at a time, for Numba. Each function reads or writes all eight, so arrays need room past their end."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import float64, int64, types
from numba.core import cgutils
from numba.extending import intrinsic

from simulator._machine.jit_halves import places_of_bits, spread
from simulator._machine.structs import STRIDE

_VECTOR = ir.VectorType(ir.IntType(64), STRIDE)
_ZEROS = ir.Constant(_VECTOR, None)
Written = tuple[Any, Callable[..., ir.Value | None]]  # A signature, and what writes the instructions.


def _load(builder: ir.IRBuilder, words: ir.Value) -> ir.Value:
    return builder.load(builder.bitcast(words, _VECTOR.as_pointer()), align=8)


def _store(builder: ir.IRBuilder, words: ir.Value, vector: ir.Value) -> None:
    builder.store(vector, builder.bitcast(words, _VECTOR.as_pointer()), align=8)


def _differences(builder: ir.IRBuilder, first: ir.Value, second: ir.Value) -> ir.Value:
    return builder.zext(builder.bitcast(builder.icmp_signed("!=", first, second), ir.IntType(STRIDE)), ir.IntType(64))


@intrinsic
def clear_eight(typing_context: object, target: types.Type) -> Written:
    return types.void(target), lambda context, builder, signature, given: _store(builder, given[0], _ZEROS)


@intrinsic
def copy_eight(typing_context: object, target: types.Type, source: types.Type) -> Written:
    def write(context: object, builder: ir.IRBuilder, signature: object, given: list[ir.Value]) -> None:
        _store(builder, given[0], _load(builder, given[1]))

    return types.void(target, source), write


@intrinsic
def add_eight(typing_context: object, target: types.Type, source: types.Type, factor: types.Type) -> Written:
    def write(context: object, builder: ir.IRBuilder, signature: object, given: list[ir.Value]) -> None:
        more = builder.mul(_load(builder, given[1]), spread(builder, given[2]))
        _store(builder, given[0], builder.add(_load(builder, given[0]), more))

    return types.void(target, source, int64), write


@intrinsic
def eight_differences(typing_context: object, first: types.Type, second: types.Type) -> Written:
    """A bit for each pair of words that differ."""

    def write(context: object, builder: ir.IRBuilder, signature: object, given: list[ir.Value]) -> ir.Value:
        return _differences(builder, _load(builder, given[0]), _load(builder, given[1]))

    return int64(first, second), write


@intrinsic
def scale_eight(typing_context: object, target: types.Type, source: types.Type, factor: types.Type) -> Written:
    """Rounded toward 0."""

    def write(context: object, builder: ir.IRBuilder, signature: object, given: list[ir.Value]) -> None:
        numbers = builder.sitofp(_load(builder, given[1]), ir.VectorType(ir.DoubleType(), STRIDE))
        _store(builder, given[0], builder.fptosi(builder.fmul(numbers, spread(builder, given[2])), _VECTOR))

    return types.void(target, source, float64), write


@intrinsic
def show_eight(typing_context: object, arrays: types.Type, bits: types.Type) -> Written:
    """Of a target, a source and masks. A word whose mask has any of the bits is copied as 0. Returns what changes."""

    def write(context: object, builder: ir.IRBuilder, signature: object, given: list[ir.Value]) -> ir.Value:
        pointers = cgutils.unpack_tuple(builder, given[0])
        old, words, masks = (_load(builder, pointer) for pointer in pointers)
        is_shown = builder.icmp_signed("==", builder.and_(masks, spread(builder, given[1])), _ZEROS)
        _store(builder, pointers[0], new := builder.select(is_shown, words, _ZEROS))
        return _differences(builder, old, new)

    return int64(arrays, int64), write


@intrinsic
def note_eight_items(typing_context: object, arrays: types.Type, numbers: types.Type) -> Written:
    """Of notes, room for the old ones, items and their words; a bit, and how many items there are and were.

    An item whose word has the bit is noted as twice itself plus 1, and any other as 0. Returns what changes.
    """

    def write(context: object, builder: ir.IRBuilder, signature: object, given: list[ir.Value]) -> ir.Value:
        notes, old_notes, items, words = cgutils.unpack_tuple(builder, given[0])
        bit, length, old_length = (spread(builder, number) for number in cgutils.unpack_tuple(builder, given[1]))
        lanes, ones = ir.Constant(_VECTOR, list(range(STRIDE))), ir.Constant(_VECTOR, [1] * STRIDE)
        has_bit = builder.icmp_signed("==", builder.and_(_load(builder, words), bit), bit)
        is_noted = builder.and_(has_bit, builder.icmp_signed("<", lanes, length))
        new = builder.select(is_noted, builder.or_(builder.shl(_load(builder, items), ones), ones), _ZEROS)
        old = builder.select(builder.icmp_signed("<", lanes, old_length), _load(builder, notes), _ZEROS)
        _store(builder, notes, new)
        _store(builder, old_notes, old)
        return _differences(builder, old, new)

    return int64(arrays, numbers), write


@intrinsic
def label_eight(typing_context: object, target: types.Type, notes: types.Type) -> Written:
    """Of noted items: each plus 1, and 0 for any other."""

    def write(context: object, builder: ir.IRBuilder, signature: object, given: list[ir.Value]) -> None:
        ones = ir.Constant(_VECTOR, [1] * STRIDE)
        _store(builder, given[0], builder.ashr(builder.add(_load(builder, given[1]), ones), ones))

    return types.void(target, notes), write


@intrinsic
def list_bits(typing_context: object, halves: types.Type, bits: types.Type, first: types.Type) -> Written:
    """Writes the places of up to eight bits, counted from `first`, without a branch. Returns how many they are."""

    def write(context: object, builder: ir.IRBuilder, signature: object, given: list[ir.Value]) -> ir.Value:
        first = spread(builder, builder.trunc(given[2], ir.IntType(32)))
        places = builder.add(places_of_bits(builder, given[1]), first)
        builder.store(places, builder.bitcast(given[0], places.type.as_pointer()), align=4)
        return builder.ctpop(given[1])

    return int64(halves, int64, int64), write


@intrinsic
def eight_with_bits(typing_context: object, arrays: types.Type, bits: types.Type) -> Written:
    """A bit for each place at which one of two arrays has any of these."""

    def write(context: object, builder: ir.IRBuilder, signature: object, given: list[ir.Value]) -> ir.Value:
        either = builder.or_(*(_load(builder, words) for words in cgutils.unpack_tuple(builder, given[0])))
        return _differences(builder, builder.and_(either, spread(builder, given[1])), _ZEROS)

    return int64(arrays, int64), write
