"""Thirty-two floats at a time, for Numba.

Every operation is rounded on its own and in a fixed order, so all processors get the same bits.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import float32, int64, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from simulator._machine.jit import pointer_to

LANES, BYTES = 32, 128
_VECTOR, _INDEX = ir.VectorType(ir.FloatType(), LANES), ir.IntType(32)
_ZEROS = ir.Constant(_VECTOR, None)
floats_at = pointer_to(float32)


class VectorType(types.Type):
    def __init__(self, name: str, vector: ir.VectorType) -> None:
        super().__init__(name=name)
        self.vector = vector


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: object, numba_type: VectorType) -> None:
        super().__init__(manager, numba_type, numba_type.vector)


FLOATS = VectorType("Floats", _VECTOR)


def of_one(result: types.Type, given: types.Type, write: Callable[..., ir.Value]) -> Any:
    @intrinsic
    def operation(typing_context: object, first: types.Type) -> Any:
        return result(given), lambda context, builder, signature, values: write(builder, *values)

    return operation


def of_two(result: types.Type, given: Sequence[types.Type], write: Callable[..., ir.Value | None]) -> Any:
    @intrinsic
    def operation(typing_context: object, first: types.Type, second: types.Type) -> Any:
        return result(*given), lambda context, builder, signature, values: write(builder, *values)

    return operation


def _load(builder: ir.IRBuilder, address: ir.Value) -> ir.Value:
    return builder.load(builder.inttoptr(address, _VECTOR.as_pointer()), align=4)


def _store(builder: ir.IRBuilder, address: ir.Value, vector: ir.Value) -> None:
    builder.store(vector, builder.inttoptr(address, _VECTOR.as_pointer()), align=4)


def shuffled(builder: ir.IRBuilder, vector: ir.Value, lanes: Sequence[int]) -> ir.Value:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INDEX, len(lanes)), list(lanes)))


def _spread(builder: ir.IRBuilder, number: ir.Value) -> ir.Value:
    return shuffled(builder, builder.insert_element(_ZEROS, number, _INDEX(0)), [0] * LANES)


def _total(builder: ir.IRBuilder, vector: ir.Value) -> ir.Value:
    for half in (16, 8, 4, 2, 1):
        vector = builder.fadd(shuffled(builder, vector, range(half)), shuffled(builder, vector, range(half, 2 * half)))
    return builder.extract_element(vector, _INDEX(0))


def _root(builder: ir.IRBuilder, vector: ir.Value) -> ir.Value:
    kind = ir.FunctionType(_VECTOR, [_VECTOR])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{LANES}f32"), [vector])


def _positive_bits(builder: ir.IRBuilder, vector: ir.Value) -> ir.Value:
    return builder.zext(builder.bitcast(builder.fcmp_ordered(">", vector, _ZEROS), ir.IntType(LANES)), ir.IntType(64))


def _where_positive(builder: ir.IRBuilder, gate: ir.Value, vector: ir.Value) -> ir.Value:
    return builder.select(builder.fcmp_ordered(">", gate, _ZEROS), vector, _ZEROS)


load, store = of_one(FLOATS, int64, _load), of_two(types.void, [int64, FLOATS], _store)
spread, total, root = of_one(FLOATS, float32, _spread), of_one(float32, FLOATS, _total), of_one(FLOATS, FLOATS, _root)
positive_bits, where_positive = of_one(int64, FLOATS, _positive_bits), of_two(FLOATS, [FLOATS] * 2, _where_positive)


def _define(symbol: Callable[..., object], write: Callable[..., ir.Value]) -> None:
    """Not by an inlined overload, after which Numba would drop stores through pointers as dead."""

    def result(first: types.Type, second: types.Type) -> types.Type | None:
        return FLOATS if first == second == FLOATS else None

    type_callable(symbol)(lambda context: result)
    lower_builtin(symbol, VectorType, VectorType)(lambda context, builder, signature, values: write(builder, *values))


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
