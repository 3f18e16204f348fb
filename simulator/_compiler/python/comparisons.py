"""Truth, equality, identity, order and membership, of any kind of value."""

import ast
import inspect
import operator
from collections import deque
from collections.abc import Callable, Iterator, Mapping, MappingView
from enum import Enum
from functools import partial
from types import FunctionType, MethodType
from typing import cast

import numpy as np

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.builder import Refusal
from simulator._compiler.ir.number import (
    FLOAT,
    Num,
    Number,
    Truth,
    Whole,
    bounds,
    is_number,
    is_varying,
    kind_of,
    types_of,
)
from simulator._compiler.python import bulk, classes, constants, sequences
from simulator._compiler.python.frames import Closure
from simulator._compiler.python.prelude import folds, lists, sets
from simulator._compiler.python.sequences import is_sequence, is_set
from simulator._compiler.python.tracer import HeapObject, Thing, Tracer
from simulator._compiler.python.values import (
    UNSET,
    Bound,
    Changeable,
    Indexable,
    Instance,
    Items,
    TaggedUnion,
    Value,
    alternatives,
    cases_of,
    class_of,
    described,
    heap_of,
    is_a,
    is_static,
    reached_from,
)
from simulator._model.rows import OWN_ROWS_ONLY, Row

ONLY_TABLES = "A NumPy array can be compiled only as a table to look numbers up in."
_USE_EQUALS = "`is` cannot tell here whether these are one object or two equal ones. Compare them with ==."
_SMALL_INTS = -5, 256  # Python has one object for each of these.


def is_harmless(value: Value) -> bool:
    """Whether testing it reads no memory and runs no code of the author's, so that it needs no branch."""
    return all(
        is_static(part)
        or isinstance(part, Num | TaggedUnion | Items)
        or (isinstance(part, Thing) and not _has_special_methods(part))
        for part in reached_from(value)
    )


def _has_special_methods(value: Value) -> bool:
    if isinstance(value, HeapObject) and value.cls.__eq__ is not object.__eq__:
        return True
    return any(classes.special_method(value, name) for name in ("__eq__", "__ne__", "__bool__", "__len__"))


def holds_of(t: Tracer, value: Value, test: Callable[[Value], Truth], *involved: Value) -> Truth:
    """Applies a test to a value that may be one of several cases."""
    if not isinstance(value, TaggedUnion):
        return test(value)
    if not is_harmless(Items([value, *involved])):
        return cast(Truth, t.by_cases(value, test))
    results = [(tag, test(case)) for tag, case in value.cases.items()]
    if all(result is True for _, result in results):
        return True
    return ar.any_of(*(ar.all_of(ar.equal(value.tag, tag), result) for tag, result in results if result is not False))


def truth(t: Tracer, value: Value) -> Truth:
    if is_number(value):
        return ar.nonzero(value) if isinstance(value, Num) else bool(value)
    if isinstance(value, TaggedUnion):
        return holds_of(t, value, lambda case: truth(t, case))
    if is_a(value, np.ndarray):
        raise Refusal(ONLY_TABLES)
    if is_static(value):
        return bool(value)
    if method := classes.special_method(value, "__bool__"):
        return truth(t, t.call(method, value))
    if isinstance(value, Items):
        return ar.any_of(*value.guards)
    if isinstance(value, Indexable) or classes.special_method(value, "__len__"):
        return ar.less(0, sequences.length(t, value))
    return True


def refuse_uncalled(value: Value) -> None:
    if isinstance(value, Bound | Closure | FunctionType):
        raise Refusal("A method or choice is named here but not called. Add the ().")


def equals(t: Tracer, a: Value, b: Value) -> Truth:
    if is_number(a) and is_number(b):
        return ar.equal(a, b)
    for word, other in ((a, b), (b, a)):
        if type(word) is str and isinstance(other, Num | TaggedUnion):
            t.dead_comparisons.word_compared(
                t.code.where, word, [case for case in cases_of(other) if isinstance(case, str)]
            )
    return _equals(t, a, b)


def _equals(t: Tracer, a: Value, b: Value) -> Truth:
    if is_number(a) and is_number(b):
        return ar.equal(a, b)
    if heap_of(a) and heap_of(b) and is_harmless(Items([a, b])):
        return identical(t, a, b)
    if _are_many_constants(a, b):
        return _equal_constants(t, a, b, operator.eq)
    if isinstance(a, TaggedUnion):
        return holds_of(t, a, lambda case: _equals(t, case, b), b)
    if isinstance(b, TaggedUnion):
        return holds_of(t, b, lambda case: _equals(t, a, case), a)
    a, b = t.lifted(a), t.lifted(b)
    for row, other in ((a, b), (b, a)):
        if isinstance(row, Thing) and row.as_index is not None:
            if not isinstance(other, Thing | Num) and is_a(other, *row.cls.__bases__):
                raise Refusal(OWN_ROWS_ONLY)
            if type(other) is str and row.may_be_called(other):
                t.dead_comparisons.rows_named[t.code.where] = other
            return isinstance(other, Thing) and identical(t, row, other)
    if is_a(a, np.ndarray) or is_a(b, np.ndarray):
        raise Refusal(ONLY_TABLES)
    if is_a(a, list, tuple) and is_a(b, list, tuple):
        t.dead_comparisons.sequences_compared(t.code.where, is_a(a, list) == is_a(b, list))
    if is_static(a) and is_static(b):
        return bool(a == b)
    a, b = constants.as_instance(a), constants.as_instance(b)
    by_default = partial(_equal_by_default, t, a, b)
    return truth(t, classes.answer_of_either(t, a, b, ("__eq__", "__eq__"), by_default, is_comparison=True))


def _equal_by_default(t: Tracer, a: Value, b: Value) -> Truth:
    if is_a(a, MappingView) or is_a(b, MappingView):
        raise Refusal("A dict's keys, values or items cannot be compared as they are. Make them a set or a list.")
    if is_a(a, MethodType) and is_a(b, MethodType):
        return _equal_methods(t, a, b)
    if _have_generated(a, b, "__eq__"):
        return _equal_fields(t, a, b)
    if is_set(a) and is_set(b):
        return ar.all_of(_run_test(t, sets.is_subset, a, b), _run_test(t, sets.is_subset, b, a))
    if not any(is_a(a, kind) and is_a(b, kind) for kind in (list, tuple, range)):
        return class_of(a) is class_of(b) and not (is_sequence(a) or is_number(a)) and identical(t, a, b)
    first, second = sequences.view(t, a), sequences.view(t, b)
    if isinstance(first, Items) and isinstance(second, Items) and first.is_dense and second.is_dense:
        pairs = zip(first.items, second.items, strict=True)
        return len(first.items) == len(second.items) and ar.all_of(*(equals(t, x, y) for x, y in pairs))
    return _run_test(t, lists.same_items, first, second)


def _equal_methods(t: Tracer, a: Value, b: Value) -> Truth:
    one, other = (Bound(m.__func__, (m.__self__,)) if isinstance(m, MethodType) else cast(Bound, m) for m in (a, b))
    if one.family != other.family:
        return False
    return ar.all_of(*(identical(t, *pair) for pair in zip(one.arguments, other.arguments, strict=True)))


def _are_many_constants(a: Value, b: Value) -> bool:
    cases = [*cases_of(a), *cases_of(b)]
    if max(len(cases_of(a)), len(cases_of(b))) <= sequences.SHORT:
        return False
    return all(is_static(case) and not isinstance(case, np.ndarray | Row) for case in cases) and not all(
        isinstance(case, str | Enum | None) for case in cases
    )


def _equal_constants(t: Tracer, a: Value, b: Value, are_alike: Callable[[Value, Value], object]) -> Truth:
    """Numbers each kind, and compares the numbers."""
    kinds: list[Value] = []

    def kind_of_case(case: Value) -> int:
        if (known := next((at for at, kind in enumerate(kinds) if are_alike(kind, case)), None)) is not None:
            return known
        kinds.append(case)
        return len(kinds) - 1

    return ar.equal(*(cast(Whole, constants.for_each_constant(t, side, kind_of_case)) for side in (a, b)))


def _equal_fields(t: Tracer, a: Value, b: Value) -> Truth:
    cls = class_of(a)

    def by_fields() -> Truth:
        return _equals(t, classes.compared_fields(t, a), classes.compared_fields(t, b))

    if not (isinstance(a, HeapObject) and isinstance(b, HeapObject)):
        return by_fields()
    if cls in t.compared_classes:
        raise Refusal(
            f"== compares all fields of a {cls.__name__}, and they lead to another {cls.__name__}. To compare the "
            "objects themselves, write @dataclass(eq=False)."
        )
    t.compared_classes.append(cls)
    try:
        return t.test(ar.negate(identical(t, a, b)), by_fields, otherwise=True)
    finally:
        t.compared_classes.pop()


def _run_test(t: Tracer, function: Callable[..., object], *arguments: Value) -> Truth:
    return truth(t, t.run(function, *arguments))


def _have_generated(a: Value, b: Value, method: str) -> bool:
    return class_of(a) is class_of(b) and classes.is_generated(inspect.getattr_static(class_of(a), method, None))


def type_of(t: Tracer, value: Value) -> type:
    if not isinstance(value, Num):
        return class_of(value)
    if len(value.types) == 1:
        return next(iter(value.types))
    if not t.facts.keeps_identities:
        raise t.keep_identities()
    kinds = " or ".join(sorted(cls.__name__ for cls in value.types))
    raise Refusal(f"Compiled games cannot tell here whether this is {kinds}. Keep it to one type, or use ==.")


def is_instance(t: Tracer, value: Value, kinds: type | tuple[type, ...]) -> Truth:
    def test(case: Value) -> bool:
        answers = {issubclass(cls, kinds) for cls in (case.types if isinstance(case, Num) else [class_of(case)])}
        return answers.pop() if len(answers) == 1 else issubclass(type_of(t, case), kinds)

    return holds_of_kind(value, test)


def holds_of_kind(value: Value, test: Callable[[Value], Truth]) -> Truth:
    """Like `holds_of`, for a test that does no harm to a case that the value is not."""
    answers = [(holds, test(case)) for holds, case in alternatives(value)]
    return all(answer is True for _, answer in answers) or ar.any_of(*(ar.all_of(*pair) for pair in answers))


def identical(t: Tracer, a: Value, b: Value, is_a_case: bool = False) -> Truth:
    if heap_of(a) and heap_of(b):
        one, other = (cast(HeapObject, cases_of(side)[0]) for side in (a, b))
        return heap_of(a) is heap_of(b) and ar.all_equal(one.numbers, other.numbers)
    if _are_many_constants(a, b):
        return _equal_constants(t, a, b, operator.is_)
    for first, second in ((a, b), (b, a)):
        if isinstance(first, TaggedUnion):
            if second is None or (isinstance(second, Enum) and not is_number(second)):
                return ar.any_of(*(holds for holds, case in alternatives(first) if case is second))
            return holds_of(t, first, lambda case, second=second: identical(t, case, second, True), second)  # type: ignore[misc]
    a, b = t.lifted(a), t.lifted(b)
    if is_static(a) and is_static(b):
        return a is b
    if is_number(a) and is_number(b):
        return _same_number(t, a, b, is_a_case)
    if is_number(a) or is_number(b) or class_of(a) is not class_of(b):
        return False
    if isinstance(a, Thing) and isinstance(b, Thing):
        return a.storage is b.storage and ar.all_equal(a.numbers, b.numbers)
    if isinstance(a, Changeable) and isinstance(b, Changeable):
        t.aliases.comparisons += map(t.aliases.event, (a, b))
        return ar.any_of(a.is_same(b), is_one_list(a.identity(), b.identity()))
    if a is b:
        return True
    return _same_made(t, a, b)


def is_one_list(identity: Whole, other: Whole) -> Truth:
    if isinstance(identity, int) or isinstance(other, int):
        return False
    return ar.all_of(ar.nonzero(identity), ar.equal(identity, other))


def _same_number(t: Tracer, a: Number, b: Number, is_a_case: bool) -> Truth:
    if types_of(a).isdisjoint(types_of(b)):
        every_type = types_of(a) | types_of(b)
        if int in every_type and any(issubclass(cls, Enum) for cls in every_type) and not is_a_case:
            raise Refusal("State and sums hold plain numbers, which `is` never takes for an enum's member. Use ==.")
        return False
    if type_of(t, a) is not type_of(t, b):
        return False
    same = ar.equal(a, b)
    if kind_of(a) == FLOAT:
        t.code.check(same, _USE_EQUALS, is_limit=True)
    elif type_of(t, a) is int and not (_is_small(a) or _is_small(b)):
        t.code.check(ar.all_of(same, ar.outside(a, *_SMALL_INTS)), _USE_EQUALS, is_limit=True)
    return same


def _is_small(number: Number) -> bool:
    low, high = bounds(number)
    return _SMALL_INTS[0] <= low <= high <= _SMALL_INTS[1]


def _same_made(t: Tracer, a: Value, b: Value) -> Truth:
    """`a is b` for two objects of one class, of which at most one is stored in memory."""
    if is_a(a, FunctionType) and not (isinstance(a, Closure) and isinstance(b, Closure) and a.scope is b.scope):
        return False
    if is_a(a, FunctionType):
        raise Refusal("Functions that are made in play cannot be compared. Keep a word or a number beside each.")
    if isinstance(a, Instance) and isinstance(b, Instance) and is_a(a, Mapping, deque):
        return identical(t, a.fields["_values"], b.fields["_values"])
    if classes.is_ordinary(cls := class_of(a)) and (isinstance(a, Instance) or isinstance(b, Instance)):
        if not classes.is_frozen(cls) or cls.__eq__ is object.__eq__:
            raise classes.make_changeable(t, cls)
    elif isinstance(a, HeapObject) or isinstance(b, HeapObject):
        return False
    if is_a(a, list, set):
        made_here = {origin for value in (a, b) if isinstance(value, Items) for origin in value.origins}
        if unknown := {origin for origin in made_here if not isinstance(origin, Enum)} - t.facts.changed:
            raise t.facts.changed.learn(*unknown)
    if not t.facts.keeps_identities:
        raise t.keep_identities()
    if not any(is_static(value) or isinstance(value, Changeable) for value in (a, b)) or is_a(a, tuple):
        # Unequal values are certainly two objects. For equal ones we cannot tell.
        are_alike = _equals(t, *(classes.compared_fields(t, v) if isinstance(v, Instance) else v for v in (a, b)))
        t.code.check(are_alike, _USE_EQUALS, is_limit=True)
    return False


def contains(t: Tracer, items: Value, value: Value) -> Truth:
    if isinstance(items, TaggedUnion):
        return cast(Truth, t.by_cases(items, lambda case: contains(t, case, value)))
    if isinstance(items, str):
        return cast(Truth, t.by_cases(value, lambda case: _is_part(t, items, case)))
    if isinstance(items, range) and items.step == 1 and is_number(value) and kind_of(value) != FLOAT:
        return ar.all_of(ar.less(value, items.stop), ar.negate(ar.less(value, items.start)))
    if method := classes.special_method(items, "__contains__"):
        return truth(t, t.call(method, items, value))
    if any(is_a(case, Iterator) for case in cases_of(items)):
        return _run_test(t, folds.contains_so_far, items, value)
    members = sequences.as_sequence(sequences.members(t, items))
    if bulk.can_search(t, members, value):
        return ar.nonzero(bulk.count(t, cast(Indexable, members), partial(is_equal_to, t, value)))
    if not isinstance(members, Items) or not (members.is_dense or is_harmless(members)):
        return _run_test(t, folds.contains, members, value)
    if is_varying(value) and sum(isinstance(guard, Num) and not guard.varying for guard in members.guards) > 2:
        return _run_test(t, folds.contains, members, value)
    return ar.any_of(*matches(t, members, value))


def is_equal_to(t: Tracer, value: Value, item: Value) -> Truth:
    return equals(t, item, value)


def matches(t: Tracer, items: Items, value: Value) -> list[Truth]:
    """For each item, whether it is present and equals the value."""
    return [ar.all_of(guard, equals(t, item, value)) for item, guard in zip(items.items, items.guards, strict=True)]


def _is_part(t: Tracer, text: str, value: Value) -> bool:
    if not isinstance(value, str):
        t.wrong(f"Only a word can be in a word, and this is {described(value)}.")
    return value in text


def _ordered(t: Tracer, a: Value, b: Value, or_equal: bool, is_mirrored: bool = False) -> Truth:
    """Whether a < b. If that was written as b > a, it `is_mirrored`, and b is asked first."""
    if is_number(a) and is_number(b):
        return ar.less(a, b, or_equal)
    if a is UNSET or b is UNSET:
        return False
    if is_number(a) or is_number(b) or all(case is None or is_number(case) for case in (*cases_of(a), *cases_of(b))):
        return ar.less(t.number(a), t.number(b), or_equal)
    if all(is_static(case) and not is_a(case, np.ndarray) for side in (a, b) for case in cases_of(side)):
        try:
            return truth(t, constants.folded(t, operator.le if or_equal else operator.lt, a, b))
        except constants.TooMany:
            pass
    if isinstance(a, TaggedUnion):
        return cast(Truth, t.by_cases(a, lambda case: _ordered(t, case, b, or_equal, is_mirrored)))
    if isinstance(b, TaggedUnion):
        return cast(Truth, t.by_cases(b, lambda case: _ordered(t, a, case, or_equal, is_mirrored)))
    a, b = constants.as_instance(a), constants.as_instance(b)
    less, greater = ("__le__", "__ge__") if or_equal else ("__lt__", "__gt__")
    asked = (b, a, (greater, less)) if is_mirrored else (a, b, (less, greater))
    by_default = partial(_ordered_by_default, t, a, b, or_equal)
    return truth(t, classes.answer_of_either(t, *asked, by_default, is_comparison=True))


def _ordered_by_default(t: Tracer, a: Value, b: Value, or_equal: bool) -> Truth:
    if _have_generated(a, b, "__le__" if or_equal else "__lt__"):
        return _ordered(t, classes.compared_fields(t, a), classes.compared_fields(t, b), or_equal)
    if is_set(a) and is_set(b):
        is_subset = _run_test(t, sets.is_subset, a, b)
        return ar.all_of(is_subset, or_equal or ar.less(sequences.length(t, a), sequences.length(t, b)))
    if any(is_a(a, kind) and is_a(b, kind) for kind in (list, tuple)):
        if t.code.lanes > 1 and (keys := _deciding_items(a, b)):
            return ar.less(*keys, or_equal)
        return _run_test(t, lists.comes_before, a, b, or_equal)
    if is_a(a, np.ndarray) or is_a(b, np.ndarray):
        raise Refusal(ONLY_TABLES)
    t.wrong(f"This asks which is larger of {described(a)} and {described(b)}. Compare numbers, or give a key=.")


def _deciding_items(a: Value, b: Value) -> tuple[Whole, Whole] | None:
    """Of two equally long tuples of whole numbers: the first items that differ, or else the last. No branches."""
    if not (isinstance(a, Items) and isinstance(b, Items) and a.is_dense and b.is_dense):
        return None
    if len(a.items) != len(b.items) or not all(is_number(x) and kind_of(x) != FLOAT for x in (*a.items, *b.items)):
        return None
    *earlier, (first, second) = zip(cast(list[Whole], a.items or [0]), cast(list[Whole], b.items or [0]), strict=True)
    for x, y in reversed(earlier):
        differs = ar.negate(ar.equal(x, y))
        first, second = ar.select(differs, x, first), ar.select(differs, y, second)
    return first, second


def _differs(t: Tracer, a: Value, b: Value) -> Truth:
    def by_default() -> Truth:
        return ar.negate(equals(t, a, b))

    if not any(classes.special_method(case, "__ne__") for side in (a, b) for case in cases_of(side)):
        return by_default()
    if isinstance(a, TaggedUnion):
        return holds_of(t, a, lambda case: _differs(t, case, b), b)
    if isinstance(b, TaggedUnion):
        return holds_of(t, b, lambda case: _differs(t, a, case), a)
    return truth(t, classes.answer_of_either(t, a, b, ("__ne__", "__ne__"), by_default, is_comparison=True))


def compare(t: Tracer, sign: ast.cmpop, a: Value, b: Value) -> Truth:
    match sign:
        case ast.Is():
            return identical(t, a, b)
        case ast.IsNot():
            return ar.negate(identical(t, a, b))
        case ast.Eq():
            return equals(t, a, b)
        case ast.NotEq():
            return _differs(t, a, b)
        case ast.In():
            return contains(t, b, a)
        case ast.NotIn():
            return ar.negate(contains(t, b, a))
        case ast.Lt() | ast.LtE():
            return _ordered(t, a, b, or_equal=isinstance(sign, ast.LtE))
    return _ordered(t, b, a, or_equal=isinstance(sign, ast.GtE), is_mirrored=True)
