"""Shapes describe a value as a few numbers, so that values from different branches can be merged or stored."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import zip_longest
from typing import TypeAlias, cast

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.builder import Refusal
from simulator._compiler.ir.number import (
    BOOL,
    INT,
    Num,
    Number,
    Span,
    Truth,
    Whole,
    bounds,
    is_number,
    is_varying,
    kind_of,
    members_of,
    types_of,
)
from simulator._compiler.python.values import (
    CONSTANT,
    INSIDE,
    UNSET,
    Composite,
    Dynamic,
    Family,
    Items,
    Located,
    Site,
    Storage,
    TaggedUnion,
    Value,
    described,
)

Shape: TypeAlias = "Span | Symbol | ItemsShape | Location | Bundle | Union | None"  # None is the shape of UNSET.
_NUMBERS = "numbers"
_LONGEST_ROW = 64  # A longer constant merges as one symbol.


class Symbol:
    """A constant that is no number. Equal words are one symbol; other objects go by their identity."""

    def __init__(self, thing: Value) -> None:
        self.thing, self._key = thing, thing if type(thing) in (str, range) else id(thing)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Symbol) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)


@dataclass(frozen=True)
class ItemsShape:
    items: tuple[Shape, ...]
    guards: tuple[Shape, ...]
    kind: type
    origins: frozenset[Site]
    born: frozenset[int]

    @property
    def parts(self) -> tuple[Shape, ...]:
        return self.items + self.guards


@dataclass(frozen=True)
class Location:
    kind: type[Located]
    storage: Storage
    parts: tuple[Shape, ...]
    births: frozenset[tuple[Site, int]]


@dataclass(frozen=True)
class Bundle:
    example: Composite = field(compare=False)
    parts: tuple[Shape, ...]


@dataclass(frozen=True)
class Union:
    cases: dict[Family, Shape]

    @property
    def parts(self) -> tuple[Shape, ...]:
        return tuple(self.cases.values())


_ABSENT = Span(BOOL, 0, 0, constant=False, types=frozenset([bool]))


class Shapes:
    """Builds and joins the shapes of one trace. It numbers each family of values with a tag, for unions."""

    def __init__(self, keeps_identities: bool) -> None:
        self._keeps_identities = keeps_identities
        self._tags: dict[Family, int] = {_NUMBERS: 0}
        self.storages: dict[Hashable, Storage] = {}

    def _as_items(self, value: Value) -> Value:
        if type(value) not in (tuple, list) or self._keeps_identities:
            return value
        items = cast(Sequence[Value], value)
        origins = frozenset([CONSTANT] if type(items) is list else [])
        return Items(list(items), [], type(items), origins) if len(items) <= _LONGEST_ROW else value

    def of(self, value: Value) -> Shape:
        value = self._as_items(value)
        if value is UNSET:
            return None
        if is_number(value):
            constant = None if isinstance(value, Num) else value
            return Span(kind_of(value), *bounds(value), is_varying(value), constant, members_of(value), types_of(value))
        if isinstance(value, TaggedUnion):
            return self.of_all(value.inner())
        if isinstance(value, Items):
            items, guards = tuple(map(self.of, value.items)), tuple(map(self.of, value.guards))
            return ItemsShape(items, guards, value.kind, value.origins, value.born)
        if isinstance(value, Located):
            return Location(type(value), value.storage, tuple(map(self.of, value.numbers)), value.births)
        if isinstance(value, Composite):
            return Bundle(value, tuple(map(self.of, value.inner())))
        if isinstance(value, Dynamic):
            raise Refusal(f"This is {described(value)}, which cannot be kept across a branch or loop. Make it a list.")
        return Symbol(value)

    def of_all(self, values: Sequence[Value]) -> Shape:
        return reduce(self.join, map(self.of, values), cast(Shape, None))

    def _family(self, shape: Shape) -> Family:
        if isinstance(shape, Span):
            return shape.types if self._keeps_identities else _NUMBERS
        if isinstance(shape, ItemsShape):
            return ItemsShape, shape.kind
        if isinstance(shape, Location):
            return shape.storage, len(shape.parts)
        return shape.example.family if isinstance(shape, Bundle) else shape

    def _cases(self, shape: Shape) -> dict[Family, Shape]:
        return shape.cases if isinstance(shape, Union) else {self._family(shape): shape}

    def _tag(self, family: Family) -> int:
        return self._tags.setdefault(family, len(self._tags))

    def join(self, a: Shape, b: Shape) -> Shape:
        if a is None or b is None:
            return b if a is None else a
        if isinstance(a, Union) or isinstance(b, Union) or self._family(a) != self._family(b):
            cases = dict(self._cases(a))
            for family, case in self._cases(b).items():
                cases[family] = self.join(cases.get(family), case)
            return Union(cases)
        if isinstance(a, Span) and isinstance(b, Span):
            constant = a.constant if a.types == b.types and a.constant == b.constant else None
            members = a.members and b.members and a.members | b.members
            low, high = min(a.low, b.low), max(a.high, b.high)
            return Span(max(a.kind, b.kind), low, high, a.varying or b.varying, constant, members, a.types | b.types)
        if isinstance(a, ItemsShape) and isinstance(b, ItemsShape):
            items = tuple(self.join(*pair) for pair in zip_longest(a.items, b.items))
            guards = tuple(self.join(*pair) for pair in zip_longest(a.guards, b.guards, fillvalue=_ABSENT))
            return ItemsShape(items, guards, a.kind, a.origins | b.origins, a.born | b.born)
        if isinstance(a, Location) and isinstance(b, Location):
            return replace(a, parts=tuple(map(self.join, a.parts, b.parts)), births=a.births | b.births)
        if isinstance(a, Bundle) and isinstance(b, Bundle):
            return replace(a, parts=tuple(map(self.join, a.parts, b.parts)))
        return a

    def spans(self, shape: Shape) -> Iterator[Span]:
        """The numbers that a value of this shape is made of."""
        if isinstance(shape, Span) and shape.constant is None:
            yield shape
        if isinstance(shape, Union):
            yield Span(INT, 0, max(map(self._tag, shape.cases)))
            for _, case in self._stored_cases(shape):
                yield from self.spans(case)
        if isinstance(shape, ItemsShape | Location | Bundle):
            for part in shape.parts:
                yield from self.spans(part)

    def _stored_cases(self, shape: Union) -> list[tuple[list[Family], Shape]]:
        """The objects of one heap share their number, whatever their class."""
        groups: dict[Hashable, tuple[list[Family], Shape]] = {}
        for family, case in shape.cases.items():
            heap = case.storage.heap if isinstance(case, Location) else None
            families, first = groups.get(heap or family, ([], None))
            if isinstance(first, Location) and isinstance(case, Location):
                case = replace(first, parts=tuple(map(self.join, first.parts, case.parts)))
            groups[heap or family] = [*families, family], case
        return list(groups.values())

    def flatten(self, value: Value, shape: Shape) -> list[Number | None]:
        """One number for each of `spans`, or None where this value has none."""
        value = self._as_items(value)
        if value is UNSET:
            return [None for _ in self.spans(shape)]
        if isinstance(shape, Union):
            return self._flatten_union(value, shape)
        if shape is None or isinstance(shape, Symbol):
            return []
        if isinstance(shape, Span):
            return [cast(Number, value)] if shape.constant is None else []
        parts: Sequence[Value]
        if isinstance(value, Items) and isinstance(shape, ItemsShape):
            missing = len(shape.items) - len(value.items)
            parts = [*value.items, *[UNSET] * missing, *value.guards, *[False] * missing]
        else:
            parts = value.numbers if isinstance(value, Located) else cast(Composite, value).inner()
        return [number for pair in zip(parts, shape.parts, strict=True) for number in self.flatten(*pair)]

    def _flatten_union(self, value: Value, shape: Union) -> list[Number | None]:
        if not isinstance(value, TaggedUnion):
            tag = self._tag(self._family(self.of(value)))
            value = TaggedUnion(tag, {tag: value})
        numbers: list[Number | None] = [value.tag]
        for families, case in self._stored_cases(shape):
            present = (value.cases[tag] for tag in map(self._tag, families) if tag in value.cases)
            numbers += self.flatten(next(present, UNSET), case)
        return numbers

    def rebuild(self, shape: Shape, numbers: Iterator[Number]) -> Value:
        if shape is None:
            return UNSET
        if isinstance(shape, Symbol):
            return shape.thing
        if isinstance(shape, Span):
            number = next(numbers) if shape.constant is None else shape.constant
            return number.typed(shape.types) if isinstance(number, Num) else number
        if isinstance(shape, Union):
            tag = cast(Whole, next(numbers))
            cases = {}
            for (family, *related), case in self._stored_cases(shape):
                cases[self._tag(family)] = first = self.rebuild(case, numbers)
                for other in related:
                    place = cast(Location, shape.cases[other])
                    cases[self._tag(other)] = place.kind(place.storage, cast(Located, first).numbers)
            return TaggedUnion(tag, cases) if isinstance(tag, Num) else cases[tag]
        parts = [self.rebuild(part, numbers) for part in shape.parts]
        if isinstance(shape, ItemsShape):
            size = len(shape.items)
            return Items(parts[:size], cast(list[Truth], parts[size:]), shape.kind, shape.origins, shape.born)
        if isinstance(shape, Location):
            return shape.kind(shape.storage, cast(list[Whole], parts), shape.births)
        return shape.example.with_inner(parts)

    def choose(self, options: Sequence[tuple[Truth, Value]]) -> Value:
        """The first value whose condition holds, or else the last. No branches."""
        possible = [option for option in options if option[0] is not False] or list(options[-1:])
        certain = next((at for at, (condition, _) in enumerate(possible) if condition is True), len(possible))
        conditions, values = zip(*possible[: certain + 1], strict=True)
        if len(values) == 1:
            return values[0]
        shape, chosen = self.of_all(values), list[Number]()
        for numbers in zip(*(self.flatten(value, shape) for value in values), strict=True):
            *earlier, (_, result) = [pair for pair in zip(conditions, numbers, strict=True) if pair[1] is not None]
            for condition, number in reversed(earlier):
                result = ar.select(condition, number, result)
            chosen.append(result)
        return self.rebuild(shape, iter(chosen))

    def covers(self, shape: Shape, other: Shape) -> bool:
        """Whether a loosened shape can hold a value of the other shape."""
        return shape == loosened(self.join(shape, other))

    def recalled(self, shape: Shape) -> Shape:
        """A shape from an earlier trace, without the cases whose memory this trace has not got."""
        if isinstance(shape, Bundle) and not shape.example.outlasts_trace:
            raise Refusal(f"This is {shape.example.described()}, which cannot be kept in a loop. Make it a list.")
        if isinstance(shape, Location):
            storage = self.storages.get(shape.storage.key)
            return replace(shape, storage=storage) if storage else None
        if isinstance(shape, Union):
            return reduce(self.join, map(self.recalled, shape.parts), cast(Shape, None))
        return _with_parts(shape, self.recalled)


def shapes_within(shape: Shape) -> Iterator[Shape]:
    yield shape
    for part in shape.parts if isinstance(shape, ItemsShape | Location | Bundle | Union) else ():
        yield from shapes_within(part)


def origins_within(shape: Shape) -> set[Site]:
    """The sites that made its lists and tuples that need no memory."""
    rows = (part for part in shapes_within(shape) if isinstance(part, ItemsShape))
    return {site for row in rows for site in row.origins} - {CONSTANT, INSIDE}


def _with_parts(shape: Shape, change: Callable[[Shape], Shape]) -> Shape:
    if isinstance(shape, ItemsShape):
        guards = tuple(g if isinstance(g, Span) and g.constant is True else change(g) for g in shape.guards)
        return replace(shape, items=tuple(map(change, shape.items)), guards=guards)
    if isinstance(shape, Union):
        return Union({family: change(case) for family, case in shape.cases.items()})
    return replace(shape, parts=tuple(map(change, shape.parts))) if isinstance(shape, Location | Bundle) else shape


def loosened(shape: Shape) -> Shape:
    """The shape without its numbers' ranges and its age, for a variable that will be assigned again."""
    if isinstance(shape, Span):
        return Span(shape.kind, types=shape.types)
    if isinstance(shape, Location):
        shape = replace(shape, births=frozenset((site, 0) for site, _ in shape.births))
    if isinstance(shape, ItemsShape):
        shape = replace(shape, born=frozenset([0]))
    return _with_parts(shape, loosened)
