"""Teaches Numba our structs: a field is read and written by name, and `pointer[n:]` is a pointer further on."""

import operator
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar, get_args, get_type_hints

import numba
from llvmlite import ir
from numba import float64, int64, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    type_callable,
)

from simulator._machine.structs import Struct

S = TypeVar("S", bound=Struct)
_WORD = ir.IntType(64)


class StructType(types.Type):
    """Held as its address. A NamedTuple is a constant row of a table, whose fields are read only as they are needed."""

    def __init__(self, struct: type) -> None:
        super().__init__(name=f"Struct({struct.__name__})")
        self.hints, self.is_constant = get_type_hints(struct, include_extras=True), getattr(struct, "is_constant", True)
        is_row = issubclass(struct, tuple)
        self.words = {name: at if is_row else getattr(struct, name) for at, name in enumerate(struct.__annotations__)}


class TableType(types.Type):
    """Held as its address."""

    def __init__(self, row: StructType) -> None:
        super().__init__(name=f"Table({row})")
        self.row = row


@register_model(StructType)
@register_model(TableType)
class _StructModel(models.PrimitiveModel):
    def __init__(self, manager: object, numba_type: types.Type) -> None:
        super().__init__(manager, numba_type, _WORD)


@cache
def _type_for(hint: Any) -> types.Type:
    if hint in (int, float):
        return int64 if hint is int else float64
    if isinstance(hint, type):
        return StructType(hint)
    item = get_args(hint)[1]
    return TableType(_type_for(item)) if issubclass(item, tuple) else types.CPointer(numba.from_dtype(item))


@infer_getattr
class _FieldTypes(AttributeTemplate):
    key = StructType

    def generic_resolve(self, owner: StructType, name: str) -> types.Type | None:
        return _type_for(owner.hints[name]) if name in owner.words else None


def _field_at(context: Any, builder: ir.IRBuilder, owner: StructType, address: ir.Value, name: str) -> ir.Value:
    word = builder.gep(builder.inttoptr(address, _WORD.as_pointer()), [_WORD(owner.words[name])])
    return builder.bitcast(word, context.get_value_type(_type_for(owner.hints[name])).as_pointer())


@lower_getattr_generic(StructType)
def _read(context: Any, builder: ir.IRBuilder, owner: StructType, address: ir.Value, name: str) -> ir.Value:
    value = builder.load(_field_at(context, builder, owner, address, name))
    if owner.is_constant or owner.hints[name] not in (int, float):
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


@lower_setattr_generic(StructType)
def _write(context: Any, builder: ir.IRBuilder, signature: Any, values: Sequence[ir.Value], name: str) -> None:
    owner, given = signature.args
    value = context.cast(builder, values[1], given, _type_for(owner.hints[name]))
    builder.store(value, _field_at(context, builder, owner, values[0], name))


@type_callable(operator.getitem)
def _type_of_item(context: object) -> Callable[[types.Type, types.Type], types.Type | None]:
    def result(pointer: types.Type, index: types.Type) -> types.Type | None:
        if isinstance(pointer, TableType) and isinstance(index, types.Integer):
            return pointer.row
        return (
            pointer if isinstance(pointer, types.CPointer | TableType) and isinstance(index, types.SliceType) else None
        )

    return result


@lower_builtin(operator.getitem, types.CPointer, types.SliceType)
def _slice(context: Any, builder: ir.IRBuilder, signature: Any, values: Sequence[ir.Value]) -> ir.Value:
    return builder.gep(values[0], [context.make_helper(builder, signature.args[1], values[1]).start])


@lower_builtin(operator.getitem, TableType, types.Integer)
def _row(context: Any, builder: ir.IRBuilder, signature: Any, values: Sequence[ir.Value]) -> ir.Value:
    table, index = signature.args
    size = _WORD(8 * len(table.row.words))
    return builder.add(values[0], builder.mul(context.cast(builder, values[1], index, int64), size))


@lower_builtin(operator.getitem, TableType, types.SliceType)
def _rows(context: Any, builder: ir.IRBuilder, signature: Any, values: Sequence[ir.Value]) -> ir.Value:
    table, rows = signature.args
    first = context.make_helper(builder, rows, values[1]).start
    return builder.add(values[0], builder.mul(first, _WORD(8 * len(table.row.words))))


@intrinsic
def address(typing_context: object, thing: types.Type) -> Any:
    """Of a struct or an array. It is 0 for a field that points nowhere."""

    def build(context: object, builder: ir.IRBuilder, signature: object, values: Sequence[ir.Value]) -> ir.Value:
        return values[0] if isinstance(thing, StructType | TableType) else builder.ptrtoint(values[0], _WORD)

    return int64(thing), build


def struct_at(struct: type[S]) -> Callable[[int], S]:
    @intrinsic
    def view(typing_context: object, at: types.Type) -> Any:
        return StructType(struct)(int64), lambda context, builder, signature, values: values[0]

    return view
