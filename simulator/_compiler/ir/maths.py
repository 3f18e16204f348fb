"""Arithmetic that can fault: division, shifts, rounding and the functions of floats."""

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.arithmetic import OVERFLOW, TOO_WIDE, Operands
from simulator._compiler.ir.builder import Refusal
from simulator._compiler.ir.code import Code
from simulator._compiler.ir.instructions import F32, F64, I1, I32, I64, Constant
from simulator._compiler.ir.number import (
    BOOL,
    FLOAT,
    HIGHEST,
    INT,
    LOWEST,
    Num,
    Number,
    Whole,
    as_word,
    bits_for,
    bounds,
    convert,
    is_varying,
    kind_of,
    scalar_type,
)

_EXACT_AS_FLOAT, _EXACT_AS_SINGLE = 2**53, 2**22


def _check_divisor(code: Code, value: Number) -> None:
    code.check(ar.equal(value, 0), "Division by zero.")


def divide(code: Code, a: Number, b: Number) -> Number:
    _check_divisor(code, b)
    if not isinstance(a, Num) and not isinstance(b, Num):
        return a / b
    for whole in () if ar.has_float(a, b) else (a, b):  # Python rounds the quotient of whole numbers only once.
        too_long = ar.outside(whole, -_EXACT_AS_FLOAT, _EXACT_AS_FLOAT)
        code.check(too_long, "/ takes whole numbers up to 9e15. Write float(a) / b, or a // b.", is_limit=True)
    return Operands((a, b), FLOAT).apply("fdiv")


def floor_divide(code: Code, a: Whole, b: Whole) -> Whole:
    _check_divisor(code, b)
    if isinstance(a, int) and isinstance(b, int):
        return a // b
    (a_low, a_high), (b_low, b_high) = bounds(a), bounds(b)
    reach = max(a_high, -a_low)
    low, high = (0, a_high // max(b_low, 1)) if a_low >= 0 and b_low >= 0 else (-reach, min(reach, HIGHEST))
    if a_low >= 0 and isinstance(b, int) and b > 0:
        return ar.within(Operands((a, b), INT, 0, max(a_high, b)).apply("udiv"), low, high)
    if is_varying(a) and isinstance(b, int) and 0 < b <= _EXACT_AS_SINGLE and reach <= _EXACT_AS_SINGLE:
        raised = ar.subtract(a, a_low // b * b)
        return ar.add(floor_divide(code, raised, b), a_low // b)
    if is_varying(a) or is_varying(b):  # No processor divides integers in lanes, but floats are exact up to 2**53.
        if max(reach, b_high, -b_low) <= _EXACT_AS_SINGLE:
            return _divided_as_singles(code, a, b, low, high)
        if max(reach, b_high, -b_low) > 2**50:
            raise Refusal(TOO_WIDE)
        return _truncated(_rounded("floor", Operands((a, b), FLOAT).apply("fdiv")), low, high)
    code.check(ar.equal(a, LOWEST), OVERFLOW, is_limit=True)
    # Beside a lane in trouble even a shared number may leave its range, and dividing by 0 would end the process.
    is_zero = Num(code, code.compare("eq", as_word(code, b), 0), BOOL)
    safe = Operands((a, ar.select(is_zero, 1, b)), INT, LOWEST + 1, HIGHEST)
    quotient, remainder = safe.apply("sdiv"), safe.apply("srem")
    was_rounded_up = ar.all_of(ar.nonzero(remainder), ar.differ(ar.less(remainder, 0), ar.less(b, 0)))
    return ar.within(ar.subtract(quotient, was_rounded_up), low, high)


def _divided_as_singles(code: Code, a: Whole, b: Whole, low: int, high: int) -> Whole:
    """Floats of 32 bits are divided three times as fast."""
    singles, halves = code.type(F32), code.type(I32)
    quotient = code.binary("fdiv", *(code.cast("sitofp", convert(code, each, I32, True), singles) for each in (a, b)))
    whole = code.freeze(code.cast("fptosi", code.intrinsic("floor", singles, quotient), halves))
    return ar.within(Num(code, whole, INT, -(2**31), 2**31 - 1, varying=True), low, high)


def modulo(code: Code, a: Whole, b: Whole) -> Whole:
    (a_low, a_high), (b_low, b_high) = bounds(a), bounds(b)
    if isinstance(a, Num) and a.kind == INT and type(b) is int and a_low >= 0 and a_high < 2 * b:
        return ar.within(ar.select(ar.less(a, b), a, ar.subtract(a, b)), 0, b - 1)
    remainder = ar.subtract(a, ar.multiply(floor_divide(code, a, b), b))
    return ar.within(remainder, min(0, b_low + 1), max(0, b_high - 1))


def shift_left(code: Code, value: Whole, count: Whole) -> Whole:
    code.check(ar.less(count, 0), "A shift by a negative count.")
    if isinstance(value, int) and isinstance(count, int) and count < 256:
        return value << count
    most = 30 if is_varying(count) else 62
    code.check(ar.less(most, count), OVERFLOW, is_limit=True)
    count = ar.within(ar.as_count(count), 0, most)
    if isinstance(count, int):
        return ar.multiply(value, 1 << count)
    both = Operands((1, count), INT, 1, 1 << count.high)
    return ar.multiply(value, both.number(code.freeze(both.apply("shl").ref)))


def shift_right(code: Code, value: Whole, count: Whole) -> Whole:
    code.check(ar.less(count, 0), "A shift by a negative count.")
    low, high = bounds(value)
    varying = is_varying(value) or is_varying(count)
    width = bits_for(low, high) if varying else 64
    limited = ar.smaller(ar.as_count(count), width - 1)
    if isinstance(value, int) and isinstance(limited, int):
        return value >> bounds(count)[0]
    both = Operands((value, limited), INT, min(low, 0), max(high, 1), varying)
    shifted = both.number(code.freeze(both.apply("ashr" if low < 0 else "lshr").ref))
    return shifted if low < 0 else ar.select(ar.less(count, width), shifted, 0)


def as_float(value: Num) -> Num:
    ref = convert(value.builder, value, F64, value.varying)
    return Num(value.builder, ref, FLOAT, varying=value.varying)


def _rounded(intrinsic: str, value: Num) -> Num:
    return Operands((value,), FLOAT).call(intrinsic)


def _truncated(value: Num, low: int, high: int) -> Num:
    builder, scalar = value.builder, scalar_type(INT, low, high, value.varying)
    is_signed = low < 0 or scalar == I64
    whole = builder.cast("fptosi" if is_signed else "fptoui", value.ref, builder.type(scalar, value.varying))
    return Num(builder, builder.freeze(whole), INT, low, high, value.varying)


def as_int(code: Code, value: Num, rounding: str) -> Whole:
    if kind_of(value) != FLOAT:
        return ar.as_count(value)
    most = 2**31 - 1 if code.lanes > 1 else 2**62
    value = _rounded(rounding, value)
    fits = ar.all_of(ar.less(-most, value, or_equal=True), ar.less(value, most, or_equal=True))
    code.check(ar.negate(fits), OVERFLOW, is_limit=True)
    return _truncated(value, -most, most)


def float_function(code: Code, name: str, *values: Number) -> Num:
    """sqrt, exp, log, pow and the like. Where Python would raise, the result is not finite."""
    operands = Operands(values, FLOAT)
    is_square = name == "pow" and not isinstance(values[1], Num) and values[1] == 2
    if operands.varying and name != "sqrt" and not is_square:
        raise Refusal(f"{name} has no vector form.")
    if name != "sqrt":  # Or LLVM trades the C library's call, which Python makes, for one that rounds otherwise.
        operands.refs = [code.fence(ref) for ref in operands.refs]
    result = operands.call(name)
    code.check(ar.negate(ar.equal(ar.subtract(result, result), 0.0)), f"{name} has no finite result here.")
    return result


def bit_length(code: Code, count: Whole) -> Whole:
    """Of a number that all lanes share, and that is never negative."""
    if isinstance(count, int):
        return count.bit_length()
    zeros = code.intrinsic("ctlz", I64, count.ref, Constant(I1, False))
    return ar.within(ar.subtract(64, Num(code, zeros, INT, 0, 64)), 0, count.high.bit_length())
