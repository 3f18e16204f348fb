"""Numbers known only at run time, with Python's meaning.

Each carries the range of its values. That picks the narrowest lanes that cannot overflow, and drops needless checks.
Every function here also takes ordinary Python numbers, and folds them.
"""

import operator
import struct
from collections.abc import Callable
from typing import Any

from simulator._compiler.code import Code, Refusal

BOOL, INT, FLOAT = range(3)
LOWEST, HIGHEST = -(2**63), 2**63 - 1
OVERFLOW = "A number overflows: compiled games count up to about 9e18."
TOO_WIDE = "A number here may need more than 64 bits."


def bits_for(low: int, high: int) -> int:
    for bits in (8, 16, 32):
        if (low >= 0 and high < 1 << bits) or (low >= -(1 << bits - 1) and high < 1 << bits - 1):
            return bits
    return 64


def scalar_type(kind: int, low: int, high: int, varying: bool) -> str:
    return "i1" if kind == BOOL else "double" if kind == FLOAT else f"i{bits_for(low, high) if varying else 64}"


class Num:
    """`varying` means one value a lane; otherwise all lanes share it."""

    __slots__ = ("code", "high", "kind", "low", "members", "ref", "scalar", "varying")

    def __init__(self, code: Code, ref: str, kind: int, low: int = 0, high: int = 1, varying: bool = False) -> None:
        self.code, self.ref, self.kind, self.low, self.high = code, ref, kind, low, high
        self.varying = varying and code.lanes > 1
        self.scalar = scalar_type(kind, low, high, self.varying)
        self.members: frozenset[int] | None = None  # All its possible values, where they are few and known.

    @property
    def type(self) -> str:
        return self.code.type(self.scalar, self.varying)

    def spread(self) -> "Num":
        scalar = scalar_type(self.kind, self.low, self.high, self.code.lanes > 1)
        return Num(self.code, convert(self.code, self, scalar, True), self.kind, self.low, self.high, True)

    def __bool__(self) -> bool:
        raise TypeError("a run-time number has no truth while compiling")

    def __add__(self, other: Any) -> Any:
        return add(self, other)

    def __radd__(self, other: Any) -> Any:
        return add(other, self)

    def __sub__(self, other: Any) -> Any:
        return subtract(self, other)

    def __rsub__(self, other: Any) -> Any:
        return subtract(other, self)

    def __mul__(self, other: Any) -> Any:
        return multiply(self, other)

    def __and__(self, other: Any) -> Any:
        return bitwise("and", self, other)

    def __or__(self, other: Any) -> Any:
        return bitwise("or", self, other)

    __rmul__, __rand__, __ror__ = __mul__, __and__, __or__

    def __lt__(self, other: Any) -> Any:
        return less(self, other)

    def __gt__(self, other: Any) -> Any:
        return less(other, self)

    def __le__(self, other: Any) -> Any:
        return less(self, other, or_equal=True)

    def __ge__(self, other: Any) -> Any:
        return less(other, self, or_equal=True)


def is_number(value: Any) -> bool:
    return isinstance(value, Num | int | float)


def is_varying(value: Any) -> bool:
    return isinstance(value, Num) and value.varying


def kind_of(value: Any) -> int:
    if isinstance(value, Num):
        return value.kind
    return BOOL if isinstance(value, bool) else INT if isinstance(value, int) else FLOAT


def bounds(value: Any) -> tuple[int, int]:
    if isinstance(value, Num):
        return value.low, value.high
    return (0, 1) if isinstance(value, float) else (int(value), int(value))


def members_of(value: Any) -> frozenset[int] | None:
    return value.members if isinstance(value, Num) else frozenset([value]) if kind_of(value) == INT else None


def convert(code: Code, value: Any, scalar: str, varying: bool) -> str:
    """The value as an operand of that type. Narrowing wraps, which is exact whenever the result fits."""
    varying = varying and code.lanes > 1
    if not isinstance(value, Num):
        if scalar == "double":
            text = "0x" + struct.pack(">d", value).hex()
        elif not LOWEST <= value <= 2**64:
            raise Refusal(f"{value} is too large: compiled games count up to about 9e18.")
        else:
            half = 1 << int(scalar[1:]) - 1
            text = str(bool(value)).lower() if scalar == "i1" else str((int(value) + half) % (2 * half) - half)
        return f"splat ({scalar} {text})" if varying else text
    ref = value.ref
    if value.scalar != scalar:
        if scalar == "double":
            step = "sitofp" if value.low < 0 or value.scalar == "i64" else "uitofp"
        else:
            step = "trunc" if int(scalar[1:]) < int(value.scalar[1:]) else "sext" if value.low < 0 else "zext"
        ref = code.emit(f"{step} {value.type} {ref} to {code.type(scalar, value.varying)}")
    if varying and not value.varying:
        vector = code.type(scalar)
        first = code.emit(f"insertelement {vector} poison, {scalar} {ref}, i64 0")
        ref = code.emit(f"shufflevector {vector} {first}, {vector} poison, {code.type('i32')} zeroinitializer")
    return ref


def within(value: Any, low: int, high: int) -> Any:
    """An integer that the caller knows, or has checked, to lie in this range."""
    if not isinstance(value, Num) or value.kind != INT:
        return value
    low, high = max(low, value.low), min(high, value.high)
    if low >= high:
        return low
    ref = convert(value.code, value, scalar_type(INT, low, high, value.varying), value.varying)
    return Num(value.code, ref, INT, low, high, value.varying)


class _Operands:
    """Numbers brought to one type: the narrowest that holds `low` to `high`."""

    def __init__(self, values: tuple[Any, ...], kind: int, low: int = 0, high: int = 1, varying: bool = False) -> None:
        self.code = next(value.code for value in values if isinstance(value, Num))
        self.kind, self.low, self.high = kind, low, high
        self.varying = varying or any(is_varying(value) for value in values)
        self.scalar = scalar_type(kind, low, high, self.varying)
        self.type = self.code.type(self.scalar, self.varying)
        self.refs = [convert(self.code, value, self.scalar, self.varying) for value in values]
        self.sign = "s" if low < 0 or self.scalar == "i64" else "u"

    def number(self, ref: str) -> Num:
        return Num(self.code, ref, self.kind, self.low, self.high, self.varying)

    def apply(self, instruction: str) -> Num:
        return self.number(self.code.emit(f"{instruction} {self.type} {', '.join(self.refs)}"))

    def test(self, instruction: str) -> Num:
        return Num(self.code, self.apply(instruction).ref, BOOL, varying=self.varying)

    def call(self, intrinsic: str) -> Num:
        return self.number(self.code.intrinsic(intrinsic, self.type, *((self.type, ref) for ref in self.refs)))


def _hull(*values: Any) -> _Operands:
    kind = max(INT, *(kind_of(value) for value in values))
    return _Operands(values, kind, min(bounds(v)[0] for v in values), max(bounds(v)[1] for v in values))


def _static(*values: Any) -> bool:
    return not any(isinstance(value, Num) for value in values)


def _ring(name: str, fold: Callable[[Any, Any], Any], a: Any, b: Any) -> Any:
    if _static(a, b):
        return fold(a, b)
    if FLOAT in (kind_of(a), kind_of(b)):
        return _Operands((a, b), FLOAT).apply(f"f{name}")
    corners = [fold(x, y) for x in bounds(a) for y in bounds(b)]
    low, high = min(corners), max(corners)
    if low == high:
        return low
    if low >= LOWEST and high <= HIGHEST:
        return _Operands((a, b), INT, low, high).apply(name)
    both = _Operands((a, b), INT, max(low, LOWEST), min(high, HIGHEST))
    code = both.code
    if both.varying:
        raise Refusal(TOO_WIDE)
    pair = code.intrinsic(f"s{name}.with.overflow", "{i64, i1}", *(("i64", ref) for ref in both.refs))
    code.check(Num(code, code.emit(f"extractvalue {{i64, i1}} {pair}, 1"), BOOL), OVERFLOW, is_limit=True)
    return both.number(code.emit(f"extractvalue {{i64, i1}} {pair}, 0"))


def _is(value: Any, constant: int) -> bool:
    return type(value) is int and value == constant


def add(a: Any, b: Any) -> Any:
    if _is(a, 0) and kind_of(b) == INT:
        return b
    return a if _is(b, 0) and kind_of(a) == INT else _ring("add", operator.add, a, b)


def subtract(a: Any, b: Any) -> Any:
    return a if _is(b, 0) and kind_of(a) == INT else _ring("sub", operator.sub, a, b)


def multiply(a: Any, b: Any) -> Any:
    return a if _is(b, 1) and kind_of(a) == INT else _ring("mul", operator.mul, a, b)


def bitwise(name: str, a: Any, b: Any) -> Any:
    if _static(a, b):
        return {"and": operator.and_, "or": operator.or_, "xor": operator.xor}[name](a, b)
    if FLOAT in (kind_of(a), kind_of(b)):
        raise Refusal("&, | and ^ need whole numbers.")
    if kind_of(a) == kind_of(b) == BOOL:
        known, other = (a, b) if isinstance(a, bool) else (b, a)
        if isinstance(known, bool) and name != "xor":
            return other if known == (name == "and") else known
        return _Operands((a, b), BOOL).apply(name)
    ranges = [bounds(a), bounds(b)]
    if name == "and" and any(low >= 0 for low, _ in ranges):
        high = min(high for low, high in ranges if low >= 0)
        return _Operands((a, b), INT, 0, high).apply(name) if high else 0
    top = 1 << max(max(high, ~low).bit_length() for low, high in ranges)
    return _Operands((a, b), INT, -top if min(ranges)[0] < 0 else 0, top - 1).apply(name)


def negate(condition: Any) -> Any:
    return bitwise("xor", condition, True)


def _clamped(value: Any, low: int, high: int) -> Any:
    if kind_of(value) != INT or bits_for(min(low, bounds(value)[0]), max(high, bounds(value)[1])) <= bits_for(
        low, high
    ):
        return value
    value = extreme("max", value, low) if bounds(value)[0] < low else value
    return extreme("min", value, high) if bounds(value)[1] > high else value


def less(a: Any, b: Any, or_equal: bool = False) -> Any:
    if _static(a, b):
        return a <= b if or_equal else a < b
    ending = "le" if or_equal else "lt"
    if FLOAT in (kind_of(a), kind_of(b)):
        return _hull(a, b).test(f"fcmp o{ending}")
    (a_low, a_high), (b_low, b_high) = bounds(a), bounds(b)
    if a_high < b_low + or_equal or a_low >= b_high + or_equal:
        return a_high < b_low + or_equal
    if is_varying(a) != is_varying(b):  # A shared number beyond the other's range need not widen the lanes.
        a, b = (
            (a, _clamped(b, a_low - or_equal, a_high + 1 - or_equal))
            if is_varying(a)
            else (_clamped(a, b_low - 1 + or_equal, b_high + or_equal), b)
        )
    both = _hull(a, b)
    signed = both.sign == "s" or both.high < 1 << int(both.scalar[1:]) - 1  # AVX2 compares only with sign.
    return both.test(f"icmp {'s' if signed else 'u'}{ending}")


def equal(a: Any, b: Any) -> Any:
    if _static(a, b):
        return a == b
    if FLOAT in (kind_of(a), kind_of(b)):
        return _hull(a, b).test("fcmp oeq")
    (a_low, a_high), (b_low, b_high) = bounds(a), bounds(b)
    if a is b or a_high < b_low or b_high < a_low:
        return a is b
    if (ours := members_of(a)) and (theirs := members_of(b)) and not ours & theirs:
        return False
    if kind_of(a) == kind_of(b) == BOOL:
        known, other = (a, b) if isinstance(a, bool) else (b, a)
        return other if known is True else negate(other if known is False else bitwise("xor", a, b))
    return _hull(a, b).test("icmp eq")


def nonzero(value: Any) -> Any:
    return value if kind_of(value) == BOOL else negate(equal(value, 0))


def select(condition: Any, a: Any, b: Any) -> Any:
    if not isinstance(condition, Num):
        return a if condition else b
    if a is b or (_static(a, b) and a == b):
        return a
    code, kind = condition.code, max(kind_of(a), kind_of(b))
    low, high = min(bounds(a)[0], bounds(b)[0]), max(bounds(a)[1], bounds(b)[1])
    varying = condition.varying or is_varying(a) or is_varying(b)
    scalar = scalar_type(kind, low, high, varying)
    first, second = (f"{code.type(scalar, varying)} {convert(code, v, scalar, varying)}" for v in (a, b))
    return Num(code, code.emit(f"select {condition.type} {condition.ref}, {first}, {second}"), kind, low, high, varying)


def extreme(name: str, a: Any, b: Any) -> Any:
    """`name` is "min" or "max"."""
    fold = min if name == "min" else max
    if _static(a, b):
        return fold(a, b)
    if kind_of(a) != INT or kind_of(b) != INT:
        return select(less(b, a) if name == "min" else less(a, b), b, a)
    both = _hull(a, b)
    return within(both.call(both.sign + name), *(fold(ends) for ends in zip(bounds(a), bounds(b), strict=True)))


def absolute(value: Any) -> Any:
    return within(extreme("max", value, subtract(0, value)), 0, HIGHEST)


def _divisor(code: Code, value: Any) -> None:
    code.check(equal(value, 0), "Division by zero.")


def divide(code: Code, a: Any, b: Any) -> Any:
    _divisor(code, b)
    return a / b if _static(a, b) else _Operands((a, b), FLOAT).apply("fdiv")


def floor_divide(code: Code, a: Any, b: Any) -> Any:
    _divisor(code, b)
    if _static(a, b):
        return a // b
    if FLOAT in (kind_of(a), kind_of(b)):
        raise Refusal("// and % need whole numbers here. Use math.floor(a / b).")
    (a_low, a_high), (b_low, b_high) = bounds(a), bounds(b)
    reach = max(a_high, -a_low)
    low, high = (0, a_high // max(b_low, 1)) if a_low >= 0 and b_low >= 0 else (-reach, min(reach, HIGHEST))
    if a_low >= 0 and _static(b) and b > 0:
        return within(_Operands((a, b), INT, 0, max(a_high, b)).apply("udiv"), low, high)
    if is_varying(a) or is_varying(b):  # No processor divides integers in lanes, but floats are exact up to 2**53.
        if max(reach, b_high, -b_low) > 2**50:
            raise Refusal(TOO_WIDE)
        return _truncated(rounded("floor", _Operands((a, b), FLOAT).apply("fdiv")), low, high)
    code.check(equal(a, LOWEST), OVERFLOW, is_limit=True)
    # Beside a lane in trouble even a shared number may leave its range, and dividing by 0 would end the process.
    is_zero = Num(code, code.emit(f"icmp eq i64 {convert(code, b, 'i64', False)}, 0"), BOOL)
    safe = _Operands((a, select(is_zero, 1, b)), INT, LOWEST + 1, HIGHEST)
    quotient, remainder = safe.apply("sdiv"), safe.apply("srem")
    return within(quotient - (nonzero(remainder) & bitwise("xor", remainder < 0, less(b, 0))), low, high)


def modulo(code: Code, a: Any, b: Any) -> Any:
    (a_low, a_high), (b_low, b_high) = bounds(a), bounds(b)
    if isinstance(a, Num) and a.kind == INT and type(b) is int and a_low >= 0 and a_high < 2 * b:
        return within(select(a < b, a, a - b), 0, b - 1)
    remainder = subtract(a, multiply(floor_divide(code, a, b), b))
    return within(remainder, min(0, b_low + 1), max(0, b_high - 1))


def shift(code: Code, leftward: bool, value: Any, count: Any) -> Any:
    if FLOAT in (kind_of(value), kind_of(count)):
        raise Refusal("<< and >> need whole numbers.")
    code.check(less(count, 0), "A shift by a negative count.")
    if _static(value, count) and count < 256:
        return value << count if leftward else value >> count
    low, high = bounds(value)
    if leftward:
        most = 30 if is_varying(count) else 62
        code.check(less(most, count), OVERFLOW, is_limit=True)
        count = within(count + 0, 0, most)
        if _static(count):
            return multiply(value, 1 << count)
        both = _Operands((1, count), INT, 1, 1 << count.high)
        return multiply(value, both.number(code.emit(f"freeze {both.type} {both.apply('shl').ref}")))
    varying = is_varying(value) or is_varying(count)
    width = bits_for(low, high) if varying else 64
    both = _Operands((value, extreme("min", count + 0, width - 1)), INT, min(low, 0), max(high, 1), varying)
    shifted = both.number(code.emit(f"freeze {both.type} {both.apply('ashr' if low < 0 else 'lshr').ref}"))
    return shifted if low < 0 else select(less(count, width), shifted, 0)


def as_float(value: Any) -> Any:
    if _static(value):
        return float(value)
    return Num(value.code, convert(value.code, value, "double", value.varying), FLOAT, varying=value.varying)


def rounded(intrinsic: str, value: Num) -> Num:
    return _Operands((value,), FLOAT).call(intrinsic)


def _truncated(value: Num, low: int, high: int) -> Num:
    code, result = value.code, Num(value.code, "", INT, low, high, value.varying)
    step = "fptosi" if low < 0 or result.scalar == "i64" else "fptoui"
    result.ref = code.emit(f"freeze {result.type} {code.emit(f'{step} {value.type} {value.ref} to {result.type}')}")
    return result


def as_int(value: Any, rounding: str = "trunc") -> Any:
    if kind_of(value) != FLOAT:
        return value + 0
    most = 2**31 - 1 if value.code.lanes > 1 else 2**62
    value = rounded(rounding, value)
    value.code.check(negate((value >= -most) & (value <= most)), OVERFLOW, is_limit=True)
    return _truncated(value, -most, most)


def float_function(name: str, *values: Any) -> Num:
    """sqrt, exp, log, pow and the like. Where Python would raise, the result is not finite."""
    operands = _Operands(values, FLOAT)
    if operands.varying and name != "sqrt":
        raise Refusal(f"{name} has no vector form.")
    result = operands.call(name)
    operands.code.check(negate(equal(result - result, 0.0)), f"{name} has no finite result here.")
    return result


def bit_count(value: Any) -> Any:
    magnitude = absolute(value + 0)
    return within(_Operands((magnitude,), INT, 0, magnitude.high).call("ctpop"), 0, magnitude.high.bit_length())
