"""Sums, bits and comparisons with Python's meaning. Every function also takes ordinary numbers, and folds them."""

import operator
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Literal, TypeVar, cast

from simulator._compiler.ir.builder import Refusal
from simulator._compiler.ir.instructions import CHECKED, I1, I64, BinaryOp, Extract, Operand, Predicate
from simulator._compiler.ir.number import (
    BOOL,
    FLOAT,
    HIGHEST,
    INT,
    LOWEST,
    Kind,
    Num,
    Number,
    Truth,
    Whole,
    bits_for,
    bounds,
    convert,
    in_bytes,
    is_varying,
    kind_of,
    members_of,
    scalar_type,
    types_of,
)

N = TypeVar("N", int, float)
OVERFLOW = "A number overflows: compiled games count up to about 9e18."
TOO_WIDE = "A number here may need more than 64 bits."
_OF_FLOATS: dict[str, BinaryOp] = {"add": "fadd", "sub": "fsub", "mul": "fmul"}


def within(value: Whole, low: int, high: int) -> Whole:
    """An integer that the caller knows, or has checked, to lie in this range."""
    if not isinstance(value, Num) or value.kind != INT:
        return value
    low, high = max(low, value.low), min(high, value.high)
    if low >= high:
        return low
    source = in_bytes(value) if high <= 255 else value
    ref = convert(value.builder, source, scalar_type(INT, low, high, value.varying), value.varying)
    return Num(value.builder, ref, INT, low, high, value.varying)


class Operands:
    """Numbers, one of them a Num, brought to one type: the narrowest that holds `low` to `high`."""

    def __init__(
        self, values: tuple[Number, ...], kind: Kind, low: int = 0, high: int = 1, varying: bool = False
    ) -> None:
        self.builder = next(value.builder for value in values if isinstance(value, Num))
        self.kind, self.low, self.high = kind, low, high
        self.varying = varying or any(is_varying(value) for value in values)
        self.scalar = scalar_type(kind, low, high, self.varying)
        self.refs = [convert(self.builder, value, self.scalar, self.varying) for value in values]
        self.is_signed = low < 0 or self.scalar == I64

    def number(self, ref: Operand) -> Num:
        return Num(self.builder, ref, self.kind, self.low, self.high, self.varying)

    def apply(self, op: BinaryOp) -> Num:
        return self.number(self.builder.binary(op, *self.refs))

    def test(self, predicate: Predicate) -> Num:
        return Num(self.builder, self.builder.compare(predicate, *self.refs), BOOL, varying=self.varying)

    def call(self, intrinsic: str) -> Num:
        return self.number(self.builder.intrinsic(intrinsic, self.refs[0].type, *self.refs))


def _hull(*values: Number) -> Operands:
    kind = max(INT, *(kind_of(value) for value in values))
    return Operands(values, kind, min(bounds(v)[0] for v in values), max(bounds(v)[1] for v in values))


def has_float(*values: Number) -> bool:
    return any(kind_of(value) == FLOAT for value in values)


def _ring(name: Literal["add", "sub", "mul"], fold: Callable[[N, N], N], a: Num | N, b: Num | N) -> Num | N:
    if not isinstance(a, Num) and not isinstance(b, Num):
        return fold(a, b)
    if has_float(a, b):
        return Operands((a, b), FLOAT).apply(_OF_FLOATS[name])
    corners = [int(fold(x, y)) for x in bounds(a) for y in bounds(b)]
    low, high = min(corners), max(corners)
    if low == high:
        return low
    if low >= LOWEST and high <= HIGHEST:
        result = Operands((a, b), INT, low, high).apply(name)
        if result.varying and ((name == "add" and high > 255) or (name == "sub" and low < 0)):
            result.clamped = _saturated(name, *((in_bytes(a), in_bytes(b)) if name == "add" else (a, b)))
        return result
    both = Operands((a, b), INT, max(low, LOWEST), min(high, HIGHEST))
    builder = both.builder
    if builder.lanes > 1:
        raise Refusal(TOO_WIDE)
    pair = builder.intrinsic(f"s{name}.with.overflow", CHECKED, *both.refs)
    builder.leave_if(builder.emit(Extract(I1, (pair,), 1)), OVERFLOW, is_limit=True)
    return both.number(builder.emit(Extract(I64, (pair,), 0)))


def _saturated(name: str, a: Number, b: Number) -> Operand | None:
    are_bytes = all(0 <= bounds(number)[0] <= bounds(number)[1] <= 255 for number in (a, b))
    return Operands((a, b), INT, 0, 255, varying=True).call(f"u{name}.sat").ref if are_bytes else None


def _leaves_alone(constant: Number, neutral: int, value: Number) -> bool:
    return type(constant) is int and constant == neutral and isinstance(value, Num) and value.kind == INT


def add(a: Num | N, b: Num | N) -> Num | N:
    if _leaves_alone(a, 0, b):
        return b
    return a if _leaves_alone(b, 0, a) else _ring("add", operator.add, a, b)


def subtract(a: Num | N, b: Num | N) -> Num | N:
    return a if _leaves_alone(b, 0, a) else _ring("sub", operator.sub, a, b)


def multiply(a: Num | N, b: Num | N) -> Num | N:
    return a if _leaves_alone(b, 1, a) else _ring("mul", operator.mul, a, b)


def as_count(value: Whole) -> Whole:
    """With True as 1."""
    return add(value, 0)


def _logic(name: Literal["and", "or", "xor"], a: Truth, b: Truth) -> Truth:
    if isinstance(a, bool) and isinstance(b, bool):
        return getattr(operator, f"__{name}__")(a, b)
    known, other = (a, b) if isinstance(a, bool) else (b, a)
    if isinstance(known, bool) and name != "xor":
        return other if known == (name == "and") else known
    return Operands((a, b), BOOL).apply(name)


def all_of(*conditions: Truth) -> Truth:
    return reduce(lambda a, b: _logic("and", a, b), conditions, cast(Truth, True))


def any_of(*conditions: Truth) -> Truth:
    return reduce(lambda a, b: _logic("or", a, b), conditions, cast(Truth, False))


def differ(a: Truth, b: Truth) -> Truth:
    return _logic("xor", a, b)


def negate(condition: Truth) -> Truth:
    return differ(condition, True)


def bitwise(name: Literal["and", "or", "xor"], a: Whole, b: Whole) -> Whole:
    if not isinstance(a, Num) and not isinstance(b, Num):
        return getattr(operator, f"__{name}__")(a, b)
    if kind_of(a) == kind_of(b) == BOOL:
        return _logic(name, cast(Truth, a), cast(Truth, b))
    ranges = [bounds(a), bounds(b)]
    if name == "and" and any(low >= 0 for low, _ in ranges):
        high = min(high for low, high in ranges if low >= 0)
        return Operands((a, b), INT, 0, high).apply(name) if high else 0
    top = 1 << max(max(high, ~low).bit_length() for low, high in ranges)
    return Operands((a, b), INT, -top if min(ranges)[0] < 0 else 0, top - 1).apply(name)


def _clamped(value: Number, low: int, high: int) -> Number:
    least, most = bounds(value)
    if kind_of(value) != INT or bits_for(min(low, least), max(high, most)) <= bits_for(low, high):
        return value
    value = larger(value, low) if least < low else value
    return smaller(value, high) if most > high else value


def less(a: Number, b: Number, or_equal: bool = False) -> Truth:
    if not isinstance(a, Num) and not isinstance(b, Num):
        return a <= b if or_equal else a < b
    if has_float(a, b):
        return _hull(a, b).test("ole" if or_equal else "olt")
    (a_low, a_high), (b_low, b_high) = bounds(a), bounds(b)
    if a_high < b_low + or_equal or a_low >= b_high + or_equal:
        return a_high < b_low + or_equal
    if min(a_high, b_high) < 255:
        a, b = in_bytes(a), in_bytes(b)
        (a_low, a_high), (b_low, b_high) = bounds(a), bounds(b)
    # A shared number beyond the other's range need not widen the lanes.
    if is_varying(a) and not is_varying(b):
        b = _clamped(b, a_low - or_equal, a_high + 1 - or_equal)
    elif is_varying(b) and not is_varying(a):
        a = _clamped(a, b_low - 1 + or_equal, b_high + or_equal)
    both = _hull(a, b)
    if both.is_signed or both.high < 1 << both.scalar.bits - 1:  # AVX2 compares only with sign.
        return both.test("sle" if or_equal else "slt")
    return both.test("ule" if or_equal else "ult")


def outside(value: Number, low: Number, high: Number) -> Truth:
    return any_of(less(value, low), less(high, value))


def equal(a: Number, b: Number) -> Truth:
    if not isinstance(a, Num) and not isinstance(b, Num):
        return a == b
    if has_float(a, b):
        return _hull(a, b).test("oeq")
    (a_low, a_high), (b_low, b_high) = bounds(a), bounds(b)
    if a is b or a_high < b_low or b_high < a_low:
        return a is b
    if (ours := members_of(a)) and (theirs := members_of(b)) and not ours & theirs:
        return False
    if kind_of(a) == kind_of(b) == BOOL:
        known, other = cast(tuple[Truth, Truth], (a, b) if isinstance(a, bool) else (b, a))
        return other if known is True else negate(other if known is False else differ(known, other))
    return _hull(a, b).test("eq")


def all_equal(first: Iterable[Number], second: Iterable[Number]) -> Truth:
    return all_of(*(equal(a, b) for a, b in zip(first, second, strict=True)))


def nonzero(value: Number) -> Truth:
    return cast(Truth, value) if kind_of(value) == BOOL else negate(equal(value, 0))


def select(condition: Truth, a: Num | N, b: Num | N) -> Num | N:
    if not isinstance(condition, Num):
        return a if condition else b
    if a is b or (not isinstance(a, Num) and type(a) is type(b) and a == b):
        return a
    builder, kind = condition.builder, max(kind_of(a), kind_of(b))
    low, high = min(bounds(a)[0], bounds(b)[0]), max(bounds(a)[1], bounds(b)[1])
    varying = condition.varying or is_varying(a) or is_varying(b)
    scalar = scalar_type(kind, low, high, varying)
    ref = builder.select(condition.ref, convert(builder, a, scalar, varying), convert(builder, b, scalar, varying))
    return Num(builder, ref, kind, low, high, varying).typed(types_of(a) | types_of(b))


def _extreme(name: Literal["min", "max"], a: Num | N, b: Num | N) -> Num | N:
    if types_of(a) | types_of(b) != {int} or not (isinstance(a, Num) or isinstance(b, Num)):
        return select(less(b, a) if name == "min" else less(a, b), b, a)
    if name == "max":
        for number, other in ((a, b), (b, a)):
            if bounds(other) == (0, 0) and is_varying(number) and number.clamped and 0 < number.high < 256:
                return Num(number.builder, number.clamped, INT, 0, number.high, varying=True)
    both, fold = _hull(a, b), min if name == "min" else max
    found = both.call(("s" if both.is_signed else "u") + name)
    return within(found, *(fold(ends) for ends in zip(bounds(a), bounds(b), strict=True)))


def smaller(a: Num | N, b: Num | N) -> Num | N:
    return _extreme("min", a, b)


def larger(a: Num | N, b: Num | N) -> Num | N:
    return _extreme("max", a, b)


def absolute(value: Num | N) -> Num | N:
    if not isinstance(value, Num):
        return abs(value)
    if value.kind == FLOAT:
        return Operands((value,), FLOAT).call("fabs")
    count = as_count(value)
    return within(larger(count, subtract(0, count)), 0, HIGHEST)


def bit_count(value: Whole) -> Whole:
    magnitude = absolute(value)
    if not isinstance(magnitude, Num):
        return magnitude.bit_count()
    return within(Operands((magnitude,), INT, 0, magnitude.high).call("ctpop"), 0, magnitude.high.bit_length())
