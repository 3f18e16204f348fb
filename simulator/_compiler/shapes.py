"""Shapes: how values from different paths become the same few numbers, so that they can be merged or stored.

A shape is a Span, Symbols, a Row or a Location. None is the shape of UNSET.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import zip_longest
from typing import Any

from simulator._compiler import arithmetic as ar
from simulator._compiler.code import Code, Refusal, symbol_key
from simulator._compiler.values import UNSET, Dynamic, Items, Located, Tagged, described


@dataclass(frozen=True)
class Span:
    """A number. If it is the same on every path it is `constant`, and takes no room."""

    kind: int
    low: int = 0
    high: int = 1
    varying: bool = False
    constant: Any = None
    members: frozenset[int] | None = None


@dataclass(frozen=True, eq=False)
class Symbols:
    symbols: tuple[Any, ...]
    other: Any


@dataclass(frozen=True)
class Row:
    items: tuple[Any, ...]
    guards: tuple[Span, ...]
    origins: frozenset[Hashable]


@dataclass(frozen=True)
class Location:
    type: type[Located]
    home: Any
    numbers: tuple[Span, ...]


_ABSENT = Span(ar.BOOL, 0, 0, constant=False)
_LONGEST_ROW = 64  # A longer constant merges as one symbol.


def _as_items(value: Any) -> Any:
    if type(value) in (tuple, list) and len(value) <= _LONGEST_ROW:
        return Items(list(value), origins=frozenset([None] if isinstance(value, list) else []))
    return value


def shape_of(value: Any) -> Any:
    value = _as_items(value)
    if value is UNSET:
        return None
    if ar.is_number(value):
        constant = None if isinstance(value, ar.Num) else value
        return Span(ar.kind_of(value), *ar.bounds(value), ar.is_varying(value), constant, ar.members_of(value))
    if isinstance(value, Tagged):
        return Symbols(value.symbols, shape_of(value.other))
    if isinstance(value, Items):
        return Row(tuple(map(shape_of, value.items)), tuple(map(shape_of, value.guards)), value.origins)
    if isinstance(value, Located):
        return Location(type(value), value.home, tuple(map(shape_of, value.numbers)))
    if isinstance(value, Dynamic):
        raise Refusal(f"{described(value).capitalize()} cannot be kept across a branch or loop. Make it a list.")
    return Symbols((value,), None)


def join(a: Any, b: Any) -> Any:
    if a is None or b is None:
        return a or b
    if isinstance(a, Symbols) or isinstance(b, Symbols):
        a, b = (shape if isinstance(shape, Symbols) else Symbols((), shape) for shape in (a, b))
        return Symbols(tuple({symbol_key(s): s for s in a.symbols + b.symbols}.values()), join(a.other, b.other))
    if isinstance(a, Span) and isinstance(b, Span):
        constant = a.constant if a.kind == b.kind and a.constant == b.constant else None
        members = a.members and b.members and a.members | b.members
        low, high = min(a.low, b.low), max(a.high, b.high)
        return Span(max(a.kind, b.kind), low, high, a.varying or b.varying, constant, members)
    if isinstance(a, Row) and isinstance(b, Row):
        guards = tuple(join(*pair) for pair in zip_longest(a.guards, b.guards, fillvalue=_ABSENT))
        return Row(tuple(join(*pair) for pair in zip_longest(a.items, b.items)), guards, a.origins | b.origins)
    if isinstance(a, Location) and isinstance(b, Location) and a.home is b.home and len(a.numbers) == len(b.numbers):
        return replace(a, numbers=tuple(map(join, a.numbers, b.numbers)))
    raise Refusal(
        "This is one kind of thing on one path and another kind on the next, such as a number and a list, "
        "or two different lists of the game. Keep it to one kind."
    )


def join_all(values: Sequence[Any]) -> Any:
    return reduce(join, map(shape_of, values), None)


def _has_tag(shape: Symbols) -> bool:
    return len(shape.symbols) > 1 or shape.other is not None


def spans(code: Code, shape: Any) -> Iterator[Span]:
    """The numbers that a value of this shape is made of."""
    if isinstance(shape, Span) and shape.constant is None:
        yield shape
    elif isinstance(shape, Symbols):
        if _has_tag(shape):
            yield Span(ar.INT, 0, max(map(code.symbol, shape.symbols)))
        yield from spans(code, shape.other)
    elif isinstance(shape, Row | Location):
        for part in shape.items + shape.guards if isinstance(shape, Row) else shape.numbers:
            yield from spans(code, part)


def flatten(code: Code, value: Any, shape: Any) -> list[Any]:
    """One number for each of `spans`, or UNSET where this value has none."""
    value = _as_items(value)
    if value is UNSET:
        return [UNSET for _ in spans(code, shape)]
    if isinstance(shape, Span):
        return [value] if shape.constant is None else []
    if isinstance(shape, Symbols):
        if isinstance(value, Tagged):
            tag, other = value.tag, value.other
        else:
            tag, other = (code.symbol(value), UNSET) if isinstance(shape_of(value), Symbols) else (0, value)
        return [tag] * _has_tag(shape) + flatten(code, other, shape.other)
    if isinstance(shape, Row):
        missing = len(shape.items) - len(value.items)
        parts = [*value.items, *[UNSET] * missing, *value.guards, *[False] * missing]
        part_shapes = shape.items + shape.guards
    else:
        parts, part_shapes = value.numbers, shape.numbers
    return [number for pair in zip(parts, part_shapes, strict=True) for number in flatten(code, *pair)]


def rebuild(shape: Any, numbers: Iterator[Any]) -> Any:
    if shape is None:
        return UNSET
    if isinstance(shape, Span):
        return next(numbers) if shape.constant is None else shape.constant
    if isinstance(shape, Symbols):
        return (
            Tagged(next(numbers), shape.symbols, rebuild(shape.other, numbers)) if _has_tag(shape) else shape.symbols[0]
        )
    if isinstance(shape, Row):
        items = [rebuild(part, numbers) for part in shape.items]
        return Items(items, [rebuild(part, numbers) for part in shape.guards], shape.origins)
    return shape.type(shape.home, [rebuild(part, numbers) for part in shape.numbers])


def map_spans(shape: Any, change: Callable[[Span], Span]) -> Any:
    """Changes the span of every number except constant guards."""
    if isinstance(shape, Span):
        return change(shape)
    if isinstance(shape, Symbols):
        return Symbols(shape.symbols, map_spans(shape.other, change))
    if isinstance(shape, Row):
        guards = tuple(guard if guard.constant is True else change(guard) for guard in shape.guards)
        return Row(tuple(map_spans(part, change) for part in shape.items), guards, shape.origins)
    return shape and replace(shape, numbers=tuple(map(change, shape.numbers)))


def loosened(shape: Any) -> Any:
    """The shape without what is known of its numbers' values, for something that will be assigned again."""
    return map_spans(shape, lambda span: Span(span.kind))


def covers(shape: Any, other: Any) -> bool:
    """Whether a loosened shape can hold a value of the other."""
    return _outline(shape) == _outline(loosened(join(shape, other)))


def _outline(shape: Any) -> Any:
    if isinstance(shape, Symbols):
        return len(shape.symbols), _outline(shape.other)
    if isinstance(shape, Row):
        return [_outline(part) for part in shape.items], shape.guards, shape.origins
    return shape


def choose(code: Code, conditions: Sequence[Any], values: Sequence[Any]) -> Any:
    """The first value whose condition holds, or else the last. No branches."""
    shape = join_all(values)
    chosen = []
    for numbers in zip(*(flatten(code, value, shape) for value in values), strict=True):
        result: Any = UNSET
        for condition, number in zip(reversed(conditions), reversed(numbers), strict=True):
            if number is not UNSET:
                result = number if result is UNSET else ar.select(condition, number, result)
        chosen.append(result)
    return rebuild(shape, iter(chosen))
