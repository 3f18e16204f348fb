"""Constant folding, for values that are known while compiling or are one of a few."""

import itertools
import math
from collections import Counter, deque
from collections.abc import Callable, Mapping, Sequence
from enum import Enum, Flag
from typing import cast

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.number import FLOAT, Num, Truth
from simulator._compiler.python import sequences
from simulator._compiler.python.prelude import deques, dicts
from simulator._compiler.python.tracer import Tracer, plain
from simulator._compiler.python.values import (
    Instance,
    Items,
    TaggedUnion,
    Value,
    alternatives,
    constant,
    is_static,
    reached_from,
)

_MOST_VALUES, _MOST_COMBINATIONS = 64, 1024
TEXT_OF_FEW = "Text can be put together only from a few known words or numbers, or inside self.say(...) or print(...)."
Options = list[tuple[Truth, Value]]


def possible(value: Value) -> list[Value] | None:
    """All values that a number can have, or None if there are too many."""
    if not isinstance(value, Num):
        return [value]
    if value.kind == FLOAT or len(value.types) > 1:
        return None
    (cls,) = value.types
    if issubclass(cls, Enum) and not issubclass(cls, Flag):
        return list(cls)
    if value.members is None and value.high - value.low >= _MOST_VALUES:
        return None
    return [cast(type[int], cls)(number) for number in sorted(value.members or range(value.low, value.high + 1))]


def _options(value: Value) -> Options | None:
    found: Options = []
    for holds, case in alternatives(value):
        if isinstance(case, Num) and (numbers := possible(case)):
            found += [(ar.all_of(holds, ar.equal(case, number)), number) for number in numbers]  # type: ignore[arg-type]
        elif is_static(known := constant(case)):
            found.append((holds, known))
        else:
            return None
    return found


class TooMany(Exception):
    """The arguments have too many possible values to fold."""


def folded(t: Tracer, function: Callable[..., Value], /, *arguments: Value, **keywords: Value) -> Value:
    """Calls a pure function for each combination of its arguments' possible values, and selects among the results."""
    for part in reached_from(Items([*arguments, *keywords.values()])):
        t.aliases.note_use(part)
    each_argument = [_options(value) for value in (*arguments, *keywords.values())]
    options = [found for found in each_argument if found is not None]
    if len(options) < len(each_argument) or math.prod(map(len, options)) > _MOST_COMBINATIONS:
        raise TooMany
    results: Options = []
    for combination in itertools.product(*options):
        holds, values = ar.all_of(*(holds for holds, _ in combination)), [value for _, value in combination]
        try:
            result = function(*values[: len(arguments)], **dict(zip(keywords, values[len(arguments) :], strict=True)))
        except Exception as error:
            t.code.check(holds, f"{type(error).__name__}: {error}.")
        else:
            results.append((holds, plain(result)))
    t.code.check(not results, "This always fails.")
    return t.shapes.choose(results)


def for_each_constant(t: Tracer, value: Value, result_for: Callable[[Value], Value]) -> Value:
    """Of a value whose cases are all constants, as are the results. For many, a table gives them."""
    if not isinstance(value, TaggedUnion) or len(value.cases) <= sequences.SHORT:
        return t.shapes.choose([(holds, result_for(case)) for holds, case in alternatives(value)])
    results, low, high = (
        {tag: result_for(case) for tag, case in value.cases.items()},
        min(value.cases),
        max(value.cases),
    )
    index = ar.subtract(ar.smaller(ar.larger(value.tag, low), high), low)
    return t.picked([results.get(tag, results[low]) for tag in range(low, high + 1)], index)


def fresh(t: Tracer, value: Value) -> Value:
    """Marks a list, set or dict that a folded call returned as new: unlike a constant, it may be changed."""
    if type(value) in (list, set) and isinstance(value, list | set):
        return sequences.made(
            t, Items(list(value) if isinstance(value, list) else sorted(value, key=repr)), type(value)
        )
    if type(value) in (dict, Counter) and isinstance(value, dict):
        return made_dict(t, list(value), list(value.values()), _class_for(value))
    return value


def made_dict(t: Tracer, keys: Sequence[Value], values: Sequence[Value], cls: type = dicts.Dict) -> Instance:
    fields = {"_keys": keys, "_values": values}
    return Instance(
        cls, {name: sequences.made(t, Items(list(items)), list, (t.here(), name)) for name, items in fields.items()}
    )


def as_instance(value: Value) -> Value:
    """Wraps a constant dict or deque in the prelude's class, which has its methods."""
    if isinstance(value, deque):
        return Instance(deques.Deque, {"_values": list(value), "maxlen": value.maxlen})
    if not isinstance(value, Mapping):
        return value
    return Instance(_class_for(value), {"_keys": list(value), "_values": list(value.values())})


def _class_for(value: Mapping[Value, Value]) -> type:
    return dicts.Counter if isinstance(value, Counter) else dicts.Dict
