"""The operators of arithmetic, on any kind of value."""

import ast
import math
import operator
from collections import deque
from collections.abc import Callable, Mapping
from enum import Flag
from typing import Literal, NamedTuple, cast

import numpy as np

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir import maths
from simulator._compiler.ir.builder import Refusal
from simulator._compiler.ir.number import BOOL, FLOAT, USUAL_TYPES, Num, Number, Whole, bounds, is_number, types_of
from simulator._compiler.python import classes, constants, joins, sequences
from simulator._compiler.python.comparisons import ONLY_TABLES
from simulator._compiler.python.prelude import folds, lists, sets
from simulator._compiler.python.sequences import is_set
from simulator._compiler.python.tracer import Tracer
from simulator._compiler.python.values import TaggedUnion, Value, cases_of, described, is_a, is_static

_BITS = "&, |, ^, ~, << and >> need whole numbers, not {}."
_DIVISION = "// and % need whole numbers here, not {}. Use math.floor(a / b)."
_LARGEST_FOLDED_POWER = 1000
_UNARY_METHODS = {ast.USub: "__neg__", ast.UAdd: "__pos__", ast.Invert: "__invert__"}


def power(t: Tracer, base: Number, exponent: Number) -> Value:
    if not isinstance(base, Num) and not isinstance(exponent, Num) and abs(exponent) < _LARGEST_FOLDED_POWER:
        return constants.folded(t, operator.pow, base, exponent)
    if ar.has_float(base, exponent) or bounds(exponent)[1] < 0:
        if not isinstance(base, Num) and not isinstance(exponent, Num):
            return constants.folded(t, math.pow, base, exponent)
        return maths.float_function(t.code, "pow", base, exponent)
    t.code.check(ar.less(exponent, 0), "A whole number to a negative power. Make the base a float.", is_limit=True)
    if isinstance(base, int) and base == 2:
        return maths.shift_left(t.code, 1, cast(Whole, exponent))
    return t.run(folds.power, base, exponent)


def _on_wholes(function: Callable[..., Whole]) -> Callable[[Tracer, Number, Number], Value]:
    is_division = function in (maths.floor_divide, maths.modulo)
    reason = _DIVISION if is_division else _BITS

    def apply(t: Tracer, a: Number, b: Number) -> Value:
        if not isinstance(a, Num) and not isinstance(b, Num) and ar.has_float(a, b) and is_division:
            return constants.folded(t, operator.mod if function is maths.modulo else operator.floordiv, a, b)
        return function(t.code, t.whole(a, reason), t.whole(b, reason))

    return apply


def _on_bits(name: Literal["and", "or", "xor"]) -> Callable[[Tracer, Number, Number], Value]:
    return lambda t, a, b: ar.bitwise(name, t.whole(a, _BITS), t.whole(b, _BITS))


class _Operator(NamedTuple):
    sign: str
    name: str  # As in __add__.
    on_numbers: Callable[[Tracer, Number, Number], Value]
    on_sets: Callable[..., object] | None = None
    on_a_set_in_place: Callable[..., object] | None = None


_OPERATORS: dict[type[ast.operator], _Operator] = {
    ast.Add: _Operator("+", "add", lambda t, a, b: ar.add(a, b)),
    ast.Sub: _Operator("-", "sub", lambda t, a, b: ar.subtract(a, b), sets.difference, sets.difference_update),
    ast.Mult: _Operator("*", "mul", lambda t, a, b: ar.multiply(a, b)),
    ast.Div: _Operator("/", "truediv", lambda t, a, b: maths.divide(t.code, a, b)),
    ast.FloorDiv: _Operator("//", "floordiv", _on_wholes(maths.floor_divide)),
    ast.Mod: _Operator("%", "mod", _on_wholes(maths.modulo)),
    ast.Pow: _Operator("**", "pow", power),
    ast.LShift: _Operator("<<", "lshift", _on_wholes(maths.shift_left)),
    ast.RShift: _Operator(">>", "rshift", _on_wholes(maths.shift_right)),
    ast.BitAnd: _Operator("&", "and", _on_bits("and"), sets.intersection, sets.intersection_update),
    ast.BitOr: _Operator("|", "or", _on_bits("or"), sets.union, sets.update),
    ast.BitXor: _Operator("^", "xor", _on_bits("xor"), sets.symmetric_difference, sets.symmetric_difference_update),
}


def as_python_types(result: Value, *operands: Number, sign: str = "") -> Value:
    """Gives a result the Python types that it may have, from the possible types of its operands."""
    if not isinstance(result, Num):
        return result
    if result.kind != FLOAT and (sign not in ("&", "|", "^") or result.kind == BOOL):
        return result.typed(USUAL_TYPES[result.kind])
    each = [types_of(operand) for operand in operands]
    if result.kind == FLOAT:
        may_be_whole = sign != "/" and ar.has_float(*operands) and all(types != {float} for types in each)
        return result.typed(frozenset([int, float] if may_be_whole else [float]))
    pairs = [(a, b) for a in each[0] for b in each[1]]
    return result.typed(frozenset(_type_of_bits(a, b) for a, b in pairs))


def _type_of_bits(a: type, b: type) -> type:
    return next((cls for cls in (a, b) if issubclass(cls, Flag)), bool if a is b is bool else int)


def _is_one_number(value: Value) -> bool:
    """Whether exactly one of its cases is a number. Arithmetic on any other case is a fault."""
    return sum(map(is_number, cases_of(value))) == 1


def binary(t: Tracer, sign: type[ast.operator], a: Value, b: Value) -> Value:
    if sign not in _OPERATORS:
        raise Refusal("This operator cannot be compiled.")
    op = _OPERATORS[sign]
    if is_number(a) and is_number(b):
        return as_python_types(op.on_numbers(t, a, b), a, b, sign=op.sign)
    are_numbers_or_none = all(case is None or is_number(case) for side in (a, b) for case in cases_of(side))
    if are_numbers_or_none and _is_one_number(a) and _is_one_number(b):
        return binary(t, sign, t.number(a), t.number(b))
    if isinstance(a, TaggedUnion):
        return t.by_cases(a, lambda case: binary(t, sign, case, b))
    if isinstance(b, TaggedUnion):
        return t.by_cases(b, lambda case: binary(t, sign, a, case))
    return _on_objects(t, op, a, b)


def _on_objects(t: Tracer, op: _Operator, a: Value, b: Value) -> Value:
    if is_a(a, np.ndarray) or is_a(b, np.ndarray):
        raise Refusal(ONLY_TABLES)
    if not (is_a(a, Mapping) and is_static(a) and is_static(b)):
        a, b = constants.as_instance(a), constants.as_instance(b)
    names = f"__{op.name}__", f"__r{op.name}__"
    return classes.answer_of_either(t, a, b, names, lambda: _by_default(t, op, a, b), is_comparison=False)


def _by_default(t: Tracer, op: _Operator, a: Value, b: Value) -> Value:
    if op.sign == "+" and any(is_a(a, kind) and is_a(b, kind) for kind in (list, tuple)):
        return joins.joined(t, a, b)
    for items, count in ((a, b), (b, a)) if op.sign == "*" else ():
        if is_a(items, list, tuple):
            return sequences.repeated(t, items, t.whole(count, "A list is repeated a whole number of times, not {}."))
    if op.on_sets and is_set(a) and is_set(b):
        return t.run(op.on_sets, a, b)
    makes_text = op.sign in ("*", "%") and (is_a(a, str) or is_a(b, str))
    can_fold = all(is_static(side) or isinstance(side, Num) for side in (a, b))
    if can_fold and (makes_text or not (is_number(a) or is_number(b))):
        try:
            return constants.fresh(t, constants.folded(t, getattr(operator, f"__{op.name}__"), a, b))
        except constants.TooMany:
            t.wrong(constants.TEXT_OF_FEW)
    t.wrong(_mismatch(op.sign, a, b))


def _mismatch(sign: str, a: Value, b: Value) -> str:
    advice = "Give both the same kind."
    if is_a(a, Mapping) or is_a(b, Mapping):
        advice = "Take one value of the dict, as in goods['ore'], or all, as in sum(goods.values())."
    elif is_number(a) != is_number(b) and (sequences.is_iterable(a) or sequences.is_iterable(b)):
        advice = "Take one item of it, or use sum(...) or len(...)."
    return f"There is no {sign} between {described(a)} and {described(b)}. {advice}"


def in_place(t: Tracer, sign: type[ast.operator], a: Value, b: Value) -> bool:
    """Carries out `a += b` and the like, if Python does that by changing `a` itself."""
    if is_number(a) or sign not in _OPERATORS:
        return False
    op = _OPERATORS[sign]
    name = f"__i{op.name}__"
    if not any(is_a(case, list, set, Mapping, deque) for case in cases_of(a)):
        return False
    if isinstance(a, TaggedUnion):
        if not all(case is None or is_a(case, list, set, Mapping, deque) for case in a.inner()):
            raise Refusal("This may or may not be a list, and only a list is changed in place. Write a = a + b.")
        t.by_cases(a, lambda case: in_place(t, sign, case, b) or binary(t, sign, case, b))
        return True
    if isinstance(a, Mapping):
        t.before_changing(a)
    elif is_a(a, list) and op.sign in ("+", "*"):
        t.run(lists.extend if op.sign == "+" else lists.multiply, a, b)
    elif is_a(a, set) and op.on_a_set_in_place and all(map(is_set, cases_of(b))):
        t.run(op.on_a_set_in_place, a, b)
    elif method := classes.special_method(a, name):
        t.call(method, a, b)
    else:
        return False
    return True


def updated(t: Tracer, sign: type[ast.operator], a: Value, b: Value) -> Value:
    """The value that `a += b` and the like assign, where `a` is not changed in place by Python itself."""
    name = f"__i{_OPERATORS[sign].name}__" if sign in _OPERATORS else ""
    if not any(classes.special_method(case, name) for case in cases_of(a)):
        return binary(t, sign, a, b)

    def update(case: Value) -> Value:
        method = classes.special_method(case, name)
        return t.call(method, case, b) if method else binary(t, sign, case, b)

    return t.by_cases(a, update)


def unary(t: Tracer, sign: ast.unaryop, value: Value) -> Value:
    if isinstance(value, TaggedUnion) and not _is_one_number(value):
        return t.by_cases(value, lambda case: unary(t, sign, case))
    if method := classes.special_method(value, _UNARY_METHODS[type(sign)]):
        return t.call(method, value)
    number = t.number(value)
    if not isinstance(sign, ast.Invert):
        result = ar.multiply(number, 1) if isinstance(sign, ast.UAdd) else _negated(number)
        return as_python_types(result, number)
    if isinstance(number, Num) and any(issubclass(cls, Flag) for cls in number.types):
        raise Refusal("~ on a flag enum cannot be compiled. Write ALL ^ flags, where ALL has every flag.")
    whole = t.whole(number, _BITS)
    return ar.subtract(-1, whole) if isinstance(whole, Num) else ~whole


def _negated(number: Number) -> Number:
    return ar.multiply(number, -1.0) if ar.has_float(number) else ar.subtract(0, number)
