"""Thirty-two whole numbers of 32 bits at a time, for Numba, as sums of products of 16-bit numbers."""

from collections.abc import Sequence

from llvmlite import ir
from numba import int32, int64, types
from numba.core import cgutils

from simulator._bots.native.floats import FLOATS, LANES, VectorType, of_one, of_two, shuffled
from simulator._machine.shortcuts import PACKED, PAIR_SUMS

_INT = ir.IntType(32)
_VECTOR, _HALF, _SHORTS = (
    ir.VectorType(_INT, LANES),
    ir.VectorType(_INT, LANES // 2),
    ir.VectorType(ir.IntType(16), LANES),
)
_WHOLES = VectorType("Wholes", _VECTOR)


def _load(builder: ir.IRBuilder, address: ir.Value, kind: ir.VectorType = _VECTOR) -> ir.Value:
    return builder.load(builder.inttoptr(address, kind.as_pointer()), align=4)


def _store(builder: ir.IRBuilder, address: ir.Value, vector: ir.Value) -> None:
    builder.store(vector, builder.inttoptr(address, vector.type.as_pointer()), align=4)


def _spread(builder: ir.IRBuilder, number: ir.Value, kind: ir.VectorType) -> ir.Value:
    return shuffled(builder, builder.insert_element(ir.Constant(kind, None), number, _INT(0)), [0] * kind.count)


def _pair_sums(builder: ir.IRBuilder, numbers: Sequence[ir.Value], factors: Sequence[ir.Value]) -> ir.Value:
    """For each half: 16 pairs of numbers, each times a pair of factors."""
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(_HALF, [_SHORTS, _SHORTS]), PAIR_SUMS)
    pairs = (builder.bitcast(_spread(builder, pair, _HALF), _SHORTS) for pair in factors)
    halves = [builder.call(function, list(given)) for given in zip(numbers, pairs, strict=True)]
    return builder.shuffle_vector(*halves, ir.Constant(_VECTOR, list(range(LANES))))


def _two_times(builder: ir.IRBuilder, addresses: ir.Value, factors: ir.Value) -> ir.Value:
    """32 numbers from each of two rows, times the two halves of `factors`. Of each eight, the first four come first."""
    rows = [_load(builder, address, _SHORTS) for address in cgutils.unpack_tuple(builder, addresses)]
    orders = ([at + row for at in range(LANES) if at % 8 // 4 == half for row in (0, LANES)] for half in (0, 1))
    pairs = [builder.shuffle_vector(*rows, ir.Constant(_VECTOR, order)) for order in orders]
    return _pair_sums(builder, pairs, [factors] * 2)


def _store_units(builder: ir.IRBuilder, address: ir.Value, vector: ir.Value) -> None:
    """As numbers of 16 bits, with 0 for negative ones. This undoes the order of `_two_times`."""
    halves = [shuffled(builder, vector, range(first, first + _HALF.count)) for first in (0, _HALF.count)]
    packed = cgutils.get_or_insert_function(builder.module, ir.FunctionType(_SHORTS, [_HALF, _HALF]), PACKED)
    _store(builder, address, builder.call(packed, halves))


def _pairs_times(builder: ir.IRBuilder, address: ir.Value, factors: ir.Value) -> ir.Value:
    """32 pairs of numbers, each times the two halves of `factors`."""
    halves = [_load(builder, builder.add(address, address.type(at)), _SHORTS) for at in (0, 2 * LANES)]
    return _pair_sums(builder, halves, [factors] * 2)


def _halved(builder: ir.IRBuilder, vector: ir.Value, times: ir.Value) -> ir.Value:
    return builder.ashr(vector, _spread(builder, times, _VECTOR))


load_wholes, store_wholes = of_one(_WHOLES, int64, _load), of_two(types.void, [int64, _WHOLES], _store)
store_units = of_two(types.void, [int64, _WHOLES], _store_units)
two_times = of_two(_WHOLES, [types.UniTuple(int64, 2), int32], _two_times)
pairs_times = of_two(_WHOLES, [int64, int32], _pairs_times)
plus = of_two(_WHOLES, [_WHOLES] * 2, ir.IRBuilder.add)
halved = of_two(_WHOLES, [_WHOLES, int32], _halved)
as_floats = of_one(FLOATS, _WHOLES, lambda builder, vector: builder.sitofp(vector, FLOATS.vector))
