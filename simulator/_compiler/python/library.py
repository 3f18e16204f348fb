"""The built-in and library functions that the compiler implements itself, and the prelude's primitives."""

import ast
import collections
import copy
import dataclasses
import itertools
import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial, reduce
from typing import cast

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir import maths
from simulator._compiler.ir.builder import Refusal
from simulator._compiler.ir.number import Num, Number, Truth, Whole, is_number, types_of
from simulator._compiler.python import (
    attributes,
    bulk,
    classes,
    comparisons,
    constants,
    copying,
    iteration,
    iterators,
    joins,
    operators,
    sequences,
    zipping,
)
from simulator._compiler.python.flow import now
from simulator._compiler.python.frames import Closure
from simulator._compiler.python.prelude import deques, dicts, folds, lists, primitives, sets
from simulator._compiler.python.tracer import HeapObject, Tracer
from simulator._compiler.python.values import (
    UNSET,
    Bound,
    Changeable,
    Indexable,
    Items,
    Made,
    Primitive,
    TaggedUnion,
    Value,
    View,
    cases_of,
    constant,
    described,
    is_a,
    is_static,
)

Function = Callable[..., Value]
_MOST_COMBINATIONS = 1000


def _is_lazy(value: Value) -> bool:
    return any(is_a(case, Iterator) for case in cases_of(value))


def _extreme(
    highest: bool, t: Tracer, first: Value, /, *more: Value, key: Value = None, default: Value = UNSET
) -> Value:
    given = Items([first, *more]) if more else first
    if key is not None and not iteration.is_passive(given):
        return t.run(folds.best_in_turn, given, key, highest, default)
    items = sequences.view(t, given) if key is not None else _in_any_order(t, given)
    if not isinstance(items, Items):
        return t.run(folds.best_or, items, key, highest, default)
    numbers = [item for item in items.items if is_number(item)]
    may_merge = not t.facts.keeps_identities or len({types_of(number) for number in numbers}) == 1
    if key is None and items.is_dense and numbers and len(numbers) == len(items.items) and may_merge:
        return reduce(ar.larger if highest else ar.smaller, numbers)
    return t.run(folds.best_in_turn, items, key, highest, default)


def _in_any_order(t: Tracer, value: Value) -> View:
    if _is_lazy(value):
        return sequences.view(t, _unordered(t, value))
    return sequences.as_sequence(sequences.members(t, value))


def _unordered(t: Tracer, value: Value) -> Value:
    return iterators.made(t, iterators.Unordered, [value])


def _sorted(t: Tracer, items: Value, /, *, key: Value = None, reverse: Value = False) -> Value:
    if key is not None and all(map(sequences.is_set, cases_of(items))):
        return t.run(sets.in_order_by, items, key, reverse)
    return t.run(lists.in_order, items, key=key, reverse=reverse)


def _range(t: Tracer, first: Value, stop: Value = None, step: Value = 1, /) -> Value:
    given = (0, first, step) if stop is None else (first, stop, step)
    start, end, by = (
        ar.as_count(t.whole(value, "range needs whole numbers, not {}. Use // or round().")) for value in given
    )
    if isinstance(start, int) and isinstance(end, int) and isinstance(by, int) and by:
        return range(start, end, by)
    return sequences.Range.of(t, start, end, by)


def _on_a_number(fold: Callable[..., Value], compute: Callable[[Tracer, Num], Value]) -> Function:
    """A function of one number. On a constant, such as the word "1", Python's own function is used."""

    def apply(t: Tracer, value: Value, /) -> Value:
        if all(map(is_static, cases_of(value))):
            return constants.folded(t, fold, value)
        if isinstance(value, TaggedUnion):
            return t.by_cases(value, partial(apply, t))
        if method := classes.special_method(value, f"__{fold.__name__}__"):
            return t.call(method, value)
        return compute(t, cast(Num, t.number(value)))

    return apply


def _rounding(fold: Callable[..., Value], intrinsic: str) -> Function:
    return _on_a_number(fold, lambda t, number: operators.as_python_types(maths.as_int(t.code, number, intrinsic), 0))


def _int(t: Tracer, value: Value = 0, /) -> Value:
    return _rounding(int, "trunc")(t, value)


def _float(t: Tracer, value: Value = 0.0, /) -> Value:
    return _on_a_number(float, lambda t, number: maths.as_float(number))(t, value)


def _float_function(function: Callable[..., float]) -> Function:
    def apply(t: Tracer, /, *values: Value) -> Number:
        numbers = [t.number(value) for value in values]
        if all(map(is_static, numbers)):
            return cast(Number, constants.folded(t, function, *numbers))
        if function is math.log and len(numbers) == 2:
            return maths.divide(t.code, apply(t, numbers[0]), apply(t, numbers[1]))
        if len(numbers) != (2 if function is math.pow else 1):
            t.wrong(f"math.{function.__name__} does not take {len(numbers)} numbers.")
        return maths.float_function(t.code, function.__name__, *numbers)

    return apply


def _is_instance(t: Tracer, value: Value, kinds: Value, /) -> Truth:
    if not is_static(known := constant(kinds)):
        raise Refusal("isinstance needs classes that are the same in every game.")
    return comparisons.is_instance(t, value, cast(type, known))


def _super(t: Tracer, after: Value = None, owner: Value = None, /) -> attributes.Super:
    if isinstance(after, type):
        return attributes.Super(after, owner)
    frame = t.frame
    while frame.closure:
        frame = frame.closure.frame
    if not (isinstance(frame.scope, ast.FunctionDef) and "__class__" in frame.function.__code__.co_freevars):
        raise Refusal("super() works only in a method that is written inside its class.")
    return attributes.Super(cast(type, t.look_up("__class__")), now(frame.variables[frame.scope.args.args[0].arg]))


def _by_name(t: Tracer, name: Value, act: Callable[[str], Value]) -> Value:
    def named(case: Value) -> Value:
        if not isinstance(case, str):
            t.wrong(f"An attribute's name is a word, not {described(case)}.")
        return act(str.__str__(case))

    return t.by_cases(name, named)


def _getattr(t: Tracer, owner: Value, name: Value, default: Value = UNSET, /) -> Value:
    def read(case: str) -> Value:
        is_there = default is UNSET or attributes.has(t, owner, case)
        return t.either(is_there, lambda: attributes.read(t, owner, case), lambda: default)

    return _by_name(t, name, read)


def _set_field(t: Tracer, owner: Value, name: Value, value: Value, /) -> None:
    if not (isinstance(owner, HeapObject) and isinstance(name, str)):
        raise Refusal("object.__setattr__ can be compiled only in __init__ or __post_init__. Assign with =.")
    owner.set_field(name, value)


def _enumerate(t: Tracer, items: Value, /, start: Value = 0) -> Value:
    first = ar.as_count(t.whole(start, "enumerate starts from a whole number, not {}."))
    return iterators.made(t, iterators.Enumerated, [items], operators.as_python_types(first, first))


def _next(t: Tracer, items: Value, default: Value = UNSET, /) -> Value:
    if not _is_lazy(items):
        t.wrong(f"next takes an iterator, and this is {described(items)}. Write next(iter(...)), or take item [0].")
    return t.run(folds.first, items, default)


def _is_callable(t: Tracer, value: Value, /) -> Truth:
    def test(case: Value) -> bool:
        return isinstance(case, Bound | Closure | Primitive) or callable(
            case if is_static(case) else classes.special_method(case, "__call__")
        )

    return comparisons.holds_of(t, value, test)


def made_dict(t: Tracer, given: Value = (), /, **named: Value) -> Value:
    if isinstance(given, TaggedUnion) and any(is_a(case, Mapping) for case in given.inner()):
        return t.by_cases(given, lambda case: made_dict(t, case, **named))
    if is_a(given, Mapping):
        made = t.run(dicts.of_distinct, t.collected(t.call(t.attribute(given, "items"))))
        if named:
            t.call(t.attribute(made, "update"), made_dict(t, **named))
        return made
    pairs = sequences.view(t, given)
    if named:
        pairs = sequences.view(t, joins.joined(t, pairs, Items([Items([*pair]) for pair in named.items()])))
    if isinstance(pairs, Items):
        split = [sequences.unpacked(t, pair, 2) for pair in pairs.items] if pairs.is_dense else []
        keys = [constant(key) for key, _ in split]
        if pairs.is_dense and all(map(is_static, keys)):
            by_key = _by_key(t, keys, [value for _, value in split])
            return constants.made_dict(t, list(by_key), list(by_key.values()))
    return t.run(dicts.of_pairs, pairs)


def _by_key(t: Tracer, keys: list[Value], values: list[Value]) -> dict[Value, Value]:
    try:
        return dict(zip(keys, values, strict=True))
    except TypeError as error:
        t.wrong(f"This cannot be a dict's key ({error}). Use a tuple, or a dataclass with frozen=True.")


def _counter(t: Tracer, items: Value = (), /, **named: Value) -> Value:
    if named and items != ():
        raise Refusal("Counter takes either a list or names here, not both.")
    return t.run(dicts.counted, made_dict(t, **named) if named else items)


def _rearranging(function: Callable[..., Iterator[Value]], lists_given: int | None) -> Function:
    """An itertools function that only rearranges its items, and so can run while compiling."""

    def apply(t: Tracer, /, *arguments: Value, **keywords: Value) -> Value:
        count = len(arguments) if lists_given is None else lists_given
        sources = [sequences.view(t, value) for value in arguments[:count]]
        if not all(isinstance(sequences.length(t, items), int) for items in sources) or not all(
            map(is_static, (*arguments[count:], *keywords.values()))
        ):
            raise Refusal(f"{function.__name__}() needs lists whose length is the same in every game. Write loops.")
        unpacked = [sequences.unpacked(t, items) for items in sources]
        groups = cast(Iterator[tuple[Value, ...]], function(*unpacked, *arguments[count:], **keywords))
        found = [constant(Items(list(group))) for group in groups]
        if len(found) > _MOST_COMBINATIONS and not all(map(is_static, found)):
            raise Refusal(
                f"{function.__name__}() makes {len(found):,} groups here, too many to write out. Write loops."
            )
        return iterators.iterator(t, tuple(found) if all(map(is_static, found)) else Items(found))

    return apply


def _resize(t: Tracer, items: Value, length: Whole) -> None:
    t.by_cases(items, lambda case: sequences.changeable(t, case, grows=True).resize(length))


def _can_resize(t: Tracer, items: Value) -> Value:
    return t.by_cases(items, lambda case: not isinstance(case, Changeable) or case.can_resize)


def _put(t: Tracer, items: Value, index: Whole, value: Value) -> None:
    def put(case: Value) -> None:
        target = sequences.changeable(t, case)
        target.set(sequences.checked_index(t, index, target.length()), value)

    t.by_cases(items, put)


def _copy_items(t: Tracer, items: Value, start: Whole, source: Indexable, count: Whole) -> None:
    t.by_cases(items, lambda case: bulk.copy(t, sequences.changeable(t, case), start, source, 0, count))


def _plus(t: Tracer, items: Made | Items, value: Value) -> Value:
    if isinstance(items, Items):
        return Items([*items.items, value], [*items.guards, True], items.kind, items.origins)
    items.append(value)
    return items


def _limit(t: Tracer, is_passed: Value, reason: str) -> None:
    t.code.check(t.truth(is_passed), reason, is_limit=True)


def _short_circuit(so_far: Callable[..., bool], at_once: Callable[..., bool]) -> Function:
    return lambda t, items, /: t.run(so_far if _is_lazy(items) else at_once, items)


def _traced(function: Callable[..., object]) -> Function:
    return lambda t, /, *arguments, **keywords: t.run(function, *arguments, **keywords)


FUNCTIONS: dict[Value, Function] = {
    abs: _on_a_number(abs, lambda t, number: operators.as_python_types(ar.absolute(number), number)),
    all: _short_circuit(folds.all_so_far, folds.all_at_once),
    any: _short_circuit(folds.any_so_far, folds.any_at_all),
    bool: lambda t, value=False, /: t.truth(value),
    callable: _is_callable,
    dict: made_dict,
    divmod: _traced(folds.quotient_and_remainder),
    enumerate: _enumerate,
    filter: lambda t, test, items, /: iterators.made(t, iterators.Filtered, [items], test),
    float: _float,
    frozenset: lambda t, items=(), /: t.run(sets.made_of, items, frozenset),
    getattr: _getattr,
    hasattr: lambda t, owner, name, /: _by_name(t, name, lambda case: attributes.has(t, owner, case)),
    int: _int,
    isinstance: _is_instance,
    iter: iterators.iterator,
    len: sequences.length,
    list: lambda t, items=(), /: t.collected(items),
    map: zipping.mapped,
    max: partial(_extreme, True),
    min: partial(_extreme, False),
    next: _next,
    pow: lambda t, base, exp: operators.binary(t, ast.Pow, base, exp),
    range: _range,
    reversed: iterators.backwards,
    round: _rounding(round, "rint"),
    set: lambda t, items=(), /: t.run(sets.made_of, items, set),
    setattr: lambda t, owner, name, value, /: _by_name(t, name, partial(attributes.write, t, owner, value=value)),
    sorted: _sorted,
    sum: _traced(folds.total),
    super: _super,
    tuple: lambda t, items=(), /: sequences.as_tuple(t, items),
    type: lambda t, value, /: t.by_cases(value, partial(comparisons.type_of, t)),
    zip: zipping.zipped,
    dict.fromkeys: lambda t, keys, value=None, /: made_dict(t, t.run(dicts.pairs_with, keys, value)),
    collections.Counter: _counter,
    collections.deque: _traced(deques.made),
    copy.copy: copying.shallow,
    copy.deepcopy: copying.deep,
    dataclasses.replace: copying.replaced,
    object.__setattr__: _set_field,
    collections.defaultdict: _traced(dicts.with_default),
    itertools.combinations: _rearranging(itertools.combinations, 1),
    itertools.combinations_with_replacement: _rearranging(itertools.combinations_with_replacement, 1),
    itertools.pairwise: _rearranging(itertools.pairwise, 1),
    itertools.permutations: _rearranging(itertools.permutations, 1),
    itertools.product: _rearranging(itertools.product, None),
    math.ceil: _rounding(math.ceil, "ceil"),
    math.floor: _rounding(math.floor, "floor"),
    math.gcd: _traced(folds.greatest_common_divisor),
    math.prod: _traced(folds.product),
    **{function: _float_function(function) for function in (math.sqrt, math.exp, math.log, math.log2, math.pow)},
    primitives.can_resize: _can_resize,
    primitives.can_search: bulk.can_search,
    primitives.times_in: lambda t, items, value: bulk.count(t, items, partial(comparisons.is_equal_to, t, value)),
    primitives.place_in: lambda t, items, value: bulk.first_place(t, items, partial(comparisons.is_equal_to, t, value)),
    primitives.copy_items: _copy_items,
    primitives.in_bulk: bulk.can_move,
    primitives.limit: _limit,
    primitives.members: lambda t, items: sequences.as_sequence(sequences.members(t, items)),
    primitives.note_set_history: lambda t, state: t.set_history.note(state),
    primitives.set_history: lambda t: t.set_history.worst(),
    primitives.plus: _plus,
    primitives.position: attributes.position,
    primitives.put: _put,
    primitives.recast: lambda t, fresh, kind: sequences.recast(fresh, kind),
    primitives.resize: _resize,
    primitives.shift_items: lambda t, items, *span: bulk.shift(t, sequences.changeable(t, items), *span),
    primitives.unordered: _unordered,
}
