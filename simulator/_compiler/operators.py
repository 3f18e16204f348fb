"""Truth, comparison and arithmetic on any kind of value."""

import ast
import operator
from collections.abc import Callable, Iterable
from functools import reduce
from types import FunctionType
from typing import TYPE_CHECKING, Any

import numpy as np

from simulator._compiler import arithmetic as ar
from simulator._compiler import prelude, sequences
from simulator._compiler.board import StateRecord
from simulator._compiler.code import Refusal
from simulator._compiler.inputs import Table
from simulator._compiler.lists import LocalList
from simulator._compiler.values import (
    UNSET,
    Bound,
    Closure,
    Distinct,
    Indexable,
    Items,
    Tagged,
    described,
    is_static,
)

if TYPE_CHECKING:
    from simulator._compiler.tracer import Tracer


def all_of(conditions: Iterable[Any]) -> Any:
    return reduce(operator.and_, conditions, True)


def any_of(conditions: Iterable[Any]) -> Any:
    return reduce(operator.or_, conditions, False)


def number(t: "Tracer", value: Any) -> Any:
    if isinstance(value, Tagged) and ar.is_number(value.other):
        t.code.check(ar.nonzero(value.tag), f"A number is needed, but this is {value.described()}.")
        return value.other
    if not ar.is_number(value):
        raise Refusal(f"A number is needed here, not {described(value)}.")
    return value


def truth(t: "Tracer", value: Any) -> Any:
    if ar.is_number(value):
        return ar.nonzero(value)
    if isinstance(value, Tagged):
        return either_way(t, value, lambda case: truth(t, case))
    if isinstance(value, Items):
        return any_of(value.guards)
    if isinstance(value, Indexable | Distinct):
        return ar.less(0, sequences.length(t, value))
    refuse_uncalled(value)
    return bool(value)


def refuse_uncalled(value: Any) -> None:
    if isinstance(value, Bound | Closure | FunctionType):
        raise Refusal("A method or choice is named here but not called. Add the ().")


def either_way(t: "Tracer", value: Tagged, test: Callable[[Any], Any]) -> Any:
    """Whether a test holds of whichever object the value is."""
    cases = [(t.code.symbol(symbol), symbol) for symbol in value.symbols] + [(0, value.other)] * (
        value.other is not UNSET
    )
    results = [(tag, test(case)) for tag, case in cases]
    return any_of(ar.equal(value.tag, tag) & result for tag, result in results if result is not False)


def _is_sequence(value: Any) -> bool:
    return isinstance(value, Items | Indexable | tuple | list)


def _is_set(value: Any) -> bool:
    return isinstance(value, Distinct | set | frozenset)


def equals(t: "Tracer", a: Any, b: Any) -> Any:
    if ar.is_number(a) and ar.is_number(b):
        return ar.equal(a, b)
    if isinstance(a, np.ndarray) or isinstance(b, np.ndarray):
        raise Refusal("A NumPy array can be compiled only as a table to look numbers up in.")
    if is_static(a) and is_static(b):
        return a == b
    if isinstance(b, Tagged):
        a, b = b, a
    if isinstance(a, Tagged):
        return either_way(t, a, lambda case: equals(t, case, b))
    if isinstance(a, StateRecord) and isinstance(b, StateRecord):
        return a.home is b.home and all_of(map(ar.equal, a.numbers, b.numbers))
    if _is_set(a) and _is_set(b):
        return t.run(prelude.is_subset, a, b) & t.run(prelude.is_subset, b, a)
    if not (_is_sequence(a) and _is_sequence(b)):
        return False
    if sequences.is_list(a) != sequences.is_list(b) and not any(map(_either_kind, (a, b))):
        return False
    a, b = sequences.view(t, a), sequences.view(t, b)
    if isinstance(a, Items) and isinstance(b, Items) and a.is_dense and b.is_dense:
        return len(a.items) == len(b.items) and all_of(equals(t, *pair) for pair in zip(a.items, b.items, strict=True))
    return t.run(prelude.same_items, a, b)


def _either_kind(value: Any) -> bool:
    """What lies in a table or in memory has forgotten whether it was a list or a tuple."""
    return isinstance(value, Table | LocalList) or getattr(value, "is_row", False)


def contains(t: "Tracer", items: Any, value: Any) -> Any:
    if isinstance(items, str) and isinstance(value, str):
        return value in items
    if isinstance(items, range) and ar.is_number(value) and items.step == 1 and ar.kind_of(value) != ar.FLOAT:
        return ar.less(value, items.stop) & ar.negate(ar.less(value, items.start))
    items = sequences.view(t, items, any_order=True)
    if not isinstance(items, Items):
        return t.run(prelude.contains, items, value)
    return any_of(guard & equals(t, item, value) for item, guard in zip(items.items, items.guards, strict=True))


def _ordered(t: "Tracer", a: Any, b: Any, or_equal: bool) -> Any:
    if a is UNSET or b is UNSET:
        return False
    if _is_set(a) and _is_set(b):
        return t.run(prelude.is_subset, a, b) & (or_equal or ar.less(sequences.length(t, a), sequences.length(t, b)))
    if _is_sequence(a) and _is_sequence(b):
        return t.run(prelude.comes_before, a, b, or_equal)
    if isinstance(a, str) and isinstance(b, str):
        return a < b or (or_equal and a == b)
    return ar.less(number(t, a), number(t, b), or_equal)


def compare(t: "Tracer", sign: type, a: Any, b: Any) -> Any:
    if sign in (ast.Is, ast.IsNot) and is_static(a) and is_static(b):
        return (a is b) == (sign is ast.Is)
    if sign in (ast.Eq, ast.Is, ast.NotEq, ast.IsNot):
        return equals(t, a, b) if sign in (ast.Eq, ast.Is) else ar.negate(equals(t, a, b))
    if sign in (ast.In, ast.NotIn):
        return contains(t, b, a) if sign is ast.In else ar.negate(contains(t, b, a))
    first, second = (a, b) if sign in (ast.Lt, ast.LtE) else (b, a)
    return _ordered(t, first, second, or_equal=sign in (ast.LtE, ast.GtE))


def power(t: "Tracer", base: Any, exponent: Any) -> Any:
    base, exponent = number(t, base), number(t, exponent)
    if is_static(base) and is_static(exponent) and abs(exponent) < 1000 and (base > 0 or isinstance(exponent, int)):
        t.code.check(base == 0 and exponent < 0, "Division by zero.")
        return base**exponent
    if ar.FLOAT in (ar.kind_of(base), ar.kind_of(exponent)) or ar.bounds(exponent)[1] < 0:
        return base * base if is_static(exponent) and exponent == 2 else ar.float_function("pow", base, exponent)
    t.code.check(ar.less(exponent, 0), "A whole number to a negative power. Make the base a float.", is_limit=True)
    return (
        ar.shift(t.code, True, 1, exponent) if is_static(base) and base == 2 else t.run(prelude.power, base, exponent)
    )


_ON_NUMBERS: dict[type, Callable[..., Any]] = {
    ast.Add: lambda t, a, b: ar.add(a, b),
    ast.Sub: lambda t, a, b: ar.subtract(a, b),
    ast.Mult: lambda t, a, b: ar.multiply(a, b),
    ast.Div: lambda t, a, b: ar.divide(t.code, a, b),
    ast.FloorDiv: lambda t, a, b: ar.floor_divide(t.code, a, b),
    ast.Mod: lambda t, a, b: ar.modulo(t.code, a, b),
    ast.Pow: power,
    ast.LShift: lambda t, a, b: ar.shift(t.code, True, a, b),
    ast.RShift: lambda t, a, b: ar.shift(t.code, False, a, b),
    ast.BitAnd: lambda t, a, b: ar.bitwise("and", a, b),
    ast.BitOr: lambda t, a, b: ar.bitwise("or", a, b),
    ast.BitXor: lambda t, a, b: ar.bitwise("xor", a, b),
}
_ON_SETS = {ast.BitAnd: prelude.intersection, ast.BitOr: prelude.union, ast.Sub: prelude.difference}


def binary(t: "Tracer", sign: type, a: Any, b: Any) -> Any:
    if sign is ast.Add and isinstance(a, str) and isinstance(b, str):
        return a + b
    if sign is ast.Add and _is_sequence(a) and _is_sequence(b):
        return sequences.joined(t, a, b)
    if sign is ast.Mult and (_is_sequence(a) or _is_sequence(b)):
        items, count = (a, b) if _is_sequence(a) else (b, a)
        return sequences.repeated(t, items, number(t, count))
    if sign in _ON_SETS and _is_set(a) and _is_set(b):
        return Distinct(t.run(_ON_SETS[sign], *(sequences.view(t, part, any_order=True) for part in (a, b))))
    if sign not in _ON_NUMBERS:
        raise Refusal("This operator cannot be compiled.")
    return _ON_NUMBERS[sign](t, number(t, a), number(t, b))
