"""Numbers known only at run time. Each carries the range of its values, which picks the narrowest lanes for it."""

import copy
from dataclasses import dataclass
from enum import IntEnum
from typing import TypeGuard, TypeVar

from simulator._compiler.ir.builder import Builder, Refusal
from simulator._compiler.ir.instructions import F64, I1, I64, CastOp, Constant, Operand, Type, integer

LOWEST, HIGHEST = -(2**63), 2**63 - 1


class Kind(IntEnum):
    """How a number is held. A later kind can hold the earlier ones."""

    BOOL = 0
    INT = 1
    FLOAT = 2


BOOL, INT, FLOAT = Kind
Types = frozenset[type]
USUAL_TYPES: dict[Kind, Types] = {BOOL: frozenset([bool]), INT: frozenset([int]), FLOAT: frozenset([float])}


def bits_for(low: int, high: int) -> int:
    for bits in (8, 16, 32):
        if (low >= 0 and high < 1 << bits) or (low >= -(1 << bits - 1) and high < 1 << bits - 1):
            return bits
    return 64


def scalar_type(kind: Kind, low: int, high: int, varying: bool) -> Type:
    return I1 if kind == BOOL else F64 if kind == FLOAT else integer(bits_for(low, high)) if varying else I64


class Num:
    """`varying` means one value a lane; otherwise all lanes share it."""

    __slots__ = ("builder", "clamped", "high", "kind", "low", "members", "ref", "scalar", "types", "varying")

    def __init__(
        self, builder: Builder, ref: Operand, kind: Kind, low: int = 0, high: int = 1, varying: bool = False
    ) -> None:
        self.builder, self.ref, self.kind, self.low, self.high = builder, ref, kind, low, high
        self.varying = varying and builder.lanes > 1
        self.scalar = scalar_type(kind, low, high, self.varying)
        self.members: frozenset[int] | None = None  # All its possible values, where they are few and known.
        self.clamped: Operand | None = None  # In lanes of bytes: the nearest number from 0 to 255, where that is cheap.
        self.types = USUAL_TYPES[kind]  # What it may be to Python, such as an int or an IntEnum's member.

    def spread(self) -> "Num":
        scalar = scalar_type(self.kind, self.low, self.high, self.builder.lanes > 1)
        return Num(self.builder, convert(self.builder, self, scalar, True), self.kind, self.low, self.high, True)

    def typed(self, types: Types) -> "Num":
        if types == self.types:
            return self
        twin = copy.copy(self)
        twin.types = types
        return twin

    def __bool__(self) -> bool:
        raise TypeError("a run-time number has no truth while compiling")


Number = Num | int | float
Whole = Num | int
Truth = Num | bool
N = TypeVar("N", bound=Number)


@dataclass(frozen=True)
class Span:
    """What is known of a number. If it is the same on every path it is `constant`, and takes no room."""

    kind: Kind
    low: int = 0
    high: int = 1
    varying: bool = False
    constant: int | float | None = None
    members: frozenset[int] | None = None
    types: Types = frozenset()  # Empty for the kind's usual one.


def is_number(value: object) -> TypeGuard[Number]:
    return isinstance(value, Number)


def is_varying(value: object) -> TypeGuard[Num]:
    return isinstance(value, Num) and value.varying


def kind_of(value: Number) -> Kind:
    if isinstance(value, Num):
        return value.kind
    return BOOL if isinstance(value, bool) else INT if isinstance(value, int) else FLOAT


def types_of(value: Number) -> Types:
    return value.types if isinstance(value, Num) else frozenset([type(value)])


def bounds(value: Number) -> tuple[int, int]:
    if isinstance(value, Num):
        return value.low, value.high
    return (0, 1) if isinstance(value, float) else (int(value), int(value))


def members_of(value: Number) -> frozenset[int] | None:
    if isinstance(value, Num):
        return value.members
    return frozenset([int(value)]) if kind_of(value) == INT else None


def convert(builder: Builder, value: Number, scalar: Type, varying: bool) -> Operand:
    """The value as an operand of that type. Narrowing wraps, which is exact whenever the result fits."""
    if not isinstance(value, Num):
        if isinstance(value, int) and not LOWEST <= value <= HIGHEST:
            raise Refusal(f"{value} is too large: compiled games count up to about 9e18.")
        return Constant(builder.type(scalar, varying), value)
    ref = value.ref
    if value.scalar != scalar:
        ref = builder.cast(_cast_for(value, scalar), ref, builder.type(scalar, value.varying))
    return builder.broadcast(ref, builder.lanes) if varying and builder.lanes > 1 and not value.varying else ref


def as_word(builder: Builder, value: Number) -> Operand:
    """Of a number that all lanes share."""
    return convert(builder, value, I64, False)


def _cast_for(value: Num, scalar: Type) -> CastOp:
    if scalar == F64:
        return "sitofp" if value.low < 0 or value.scalar == I64 else "uitofp"
    return "trunc" if scalar.bits < value.scalar.bits else "sext" if value.low < 0 else "zext"


def in_bytes(value: N) -> Num | N:
    """For a use to which all numbers from 255 on are alike. Then a sum of bytes needs no wider lanes."""
    if isinstance(value, Num) and value.clamped and value.low >= 0:
        return Num(value.builder, value.clamped, INT, min(value.low, 254), 255, varying=True)
    return value
