"""Reading, making and changing lists, tuples, sets and ranges."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import EnumType
from typing import Self, cast

import numpy as np

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir import maths
from simulator._compiler.ir.builder import Refusal
from simulator._compiler.ir.number import FLOAT, Num, Span, Whole, bounds, is_number, is_varying, kind_of
from simulator._compiler.python import bulk
from simulator._compiler.python.constant_arrays import ConstantArray
from simulator._compiler.python.lists import OUT_OF_RANGE, LocalList, move_to_heap
from simulator._compiler.python.prelude import lists, sets
from simulator._compiler.python.tracer import Thing, Tracer, plain
from simulator._compiler.python.values import (
    CONSTANT,
    INSIDE,
    Changeable,
    Composite,
    Computed,
    Family,
    Indexable,
    Items,
    Made,
    Site,
    TaggedUnion,
    Value,
    View,
    alternatives,
    class_of,
    described,
    is_a,
    is_static,
)

SHORT = 16  # Longer constants become lookup tables, and longer loops are not unrolled.
_MOST_COPIES = 64
MOST_CASES = 1000
IS_CONSTANT = (
    "This is a constant, shared by all games, and cannot be changed. Declare what must last as state, "
    'as in `hand = Pile(10)` or `goods = {"wood": 0}` in the class, or change a copy made with list(...).'
)
_WHOLE_INDEX = "An index must be a whole number, not {}."


@dataclass(eq=False)
class Range(Composite, Indexable):
    start: Whole
    stop: Whole
    step: Whole
    count: Whole

    @classmethod
    def of(cls, t: Tracer, start: Whole, stop: Whole, step: Whole) -> "Range":
        if isinstance(step, int) and abs(step) == 1:
            count = ar.subtract(stop, start) if step == 1 else ar.subtract(start, stop)
        else:
            count = ar.subtract(0, maths.floor_divide(t.code, ar.subtract(start, stop), step))
        return cls(start, stop, step, ar.larger(count, 0))

    @property
    def cls(self) -> type:
        return range

    @property
    def family(self) -> Family:
        return Range

    def inner(self) -> Sequence[Value]:
        return self.start, self.stop, self.step, self.count

    def with_inner(self, values: Sequence[Value]) -> Self:
        return type(self)(*cast(Sequence[Whole], values))

    def length(self) -> Whole:
        return self.count

    def get(self, index: Whole) -> Value:
        (start_low, start_high), (stop_low, stop_high) = bounds(self.start), bounds(self.stop)
        low, high = min(start_low, stop_low + 1), max(start_high, stop_high - 1)
        if bounds(self.step)[0] > 0:
            low, high = start_low, stop_high - 1
        return ar.within(ar.add(self.start, ar.multiply(index, self.step)), low, high)


def is_set(value: Value) -> bool:
    return is_a(value, set, frozenset)


def is_fraction(value: Value) -> bool:
    return is_number(value) and kind_of(value) == FLOAT


def is_sequence(value: Value) -> bool:
    return is_a(value, list, tuple, range, np.ndarray)


def is_iterable(value: Value) -> bool:
    return isinstance(value, EnumType) or is_a(value, Iterable)


def view(t: Tracer, value: Value) -> View:
    """The items of any iterable, in the order of a loop over it. An iterator is consumed."""
    if isinstance(value, TaggedUnion):
        return _either(t, value)
    if is_set(value):
        if not _holds_whole_numbers(members(t, value)):
            raise Refusal(sets.NO_ORDER)
        if isinstance(value, set | frozenset):
            return Items(list(value))
        return view(t, t.run(sets.as_python_orders, value))
    if isinstance(value, Items):
        t.aliases.note_use(value)
    if isinstance(value, Items | Indexable):
        return value
    if isinstance(value, range):
        return Range.of(t, value.start, value.stop, value.step)
    if not is_iterable(value):
        t.wrong(f"A list is needed here, but this is {described(value)}.")
    if not is_static(value):
        return view(t, t.collected(value))
    if not isinstance(value, Collection | EnumType):
        raise Refusal("An iterator that was made outside the game would be used up by it. Make it a list.")
    if table := t.table(value):
        return table
    if isinstance(value, list | tuple) and len(value) > _MOST_COPIES and (rows := t.looked_up(value)):
        return rows
    if len(value) > MOST_CASES:
        raise Refusal(
            f"A constant of {len(value):,} entries must be a list or NumPy array of numbers, rows equally long."
        )
    is_list = isinstance(value, list)
    return Items(
        [plain(item) for item in value], [], list if is_list else tuple, frozenset([CONSTANT] if is_list else [])
    )


def _holds_whole_numbers(items: View) -> bool:
    if isinstance(items, LocalList):
        return items.storage.shape is None or (
            isinstance(items.storage.shape, Span) and items.storage.shape.kind != FLOAT
        )
    return not isinstance(items, Items) or all(is_number(item) and kind_of(item) != FLOAT for item in items.items)


def _either(t: Tracer, value: TaggedUnion) -> View:
    options = [(holds, case) for holds, case in alternatives(value) if is_iterable(case)]
    if not options:
        t.wrong(f"A list is needed here, but this is {described(value)}.")
    t.code.check(
        ar.any_of(*(holds for holds, case in alternatives(value) if not is_iterable(case))), "This is no list."
    )
    value = t.shapes.choose(options)  # type: ignore[assignment]
    if not isinstance(value, TaggedUnion):
        return view(t, value)
    if not all(is_sequence(case) or isinstance(case, str) for _, case in options):
        return view(t, t.by_cases(value, t.collected))
    views = [(holds, view(t, case)) for holds, case in options]
    if all(isinstance(items, Items) for _, items in views):
        return view(t, t.shapes.choose([(holds, _as_tuple(items)) for holds, items in views]))
    return Computed(
        lambda: length(t, value), lambda index: t.by_cases(value, lambda case: _item_if_there(t, view(t, case), index))
    )


def _as_tuple(items: View) -> Value:
    return Items(items.items, items.guards) if isinstance(items, Items) else items


def _item_if_there(t: Tracer, items: View, index: Whole) -> Value:
    return item(t, items, checked_index(t, index, length(t, items)))


def members(t: Tracer, value: Value) -> View:
    """A set's items in their stored order. For anything else, the same as `view`."""
    if isinstance(value, TaggedUnion) and any(map(is_set, value.inner())):
        return Computed(
            lambda: length(t, value),
            lambda index: t.by_cases(value, lambda case: _item_if_there(t, members(t, case), index)),
        )
    if not is_set(value):
        return view(t, value)
    if isinstance(value, set | frozenset):
        return Items(sorted(value, key=repr))
    return cast(View, value)


def as_sequence(items: View) -> View:
    """A set's items as a sequence in their stored order. Anything else is returned as it is."""
    if not is_set(items):
        return items
    return Items(items.items, items.guards) if isinstance(items, Items) else Computed(items.length, items.get)


def unrolls(t: Tracer, items: View) -> bool:
    if isinstance(items, Items):
        return True
    count = items.length()
    return isinstance(count, int) and (count <= 1 or (count <= SHORT and count * t.copies <= _MOST_COPIES))


def length(t: Tracer, value: Value) -> Whole:
    if isinstance(value, TaggedUnion):
        return cast(Whole, t.by_cases(value, lambda case: length(t, case)))
    if isinstance(value, Items):
        t.aliases.note_use(value)
        return places(value)[-1]
    if isinstance(value, Indexable):
        return value.length()
    if is_static(value) and isinstance(value, Collection | EnumType):
        return len(value)
    if is_a(value, Iterator):
        t.wrong("An iterator has no length and no index. Make it a list, with list(...) or [ ].")
    if not hasattr(class_of(value), "__len__"):
        t.wrong(f"A list is needed here, but this is {described(value)}.")
    return t.whole(t.call(t.attribute(value, "__len__")), "A length is a whole number, not {}.")


def places(items: Items) -> list[Whole]:
    """The index that each item has if it is present, followed by the length."""
    found: list[Whole] = [0]
    for guard in items.guards:
        found.append(ar.add(found[-1], guard))
    return found


def _as_index(t: Tracer, key: Value) -> Value:
    if isinstance(key, TaggedUnion) and any(isinstance(t.lifted(case), Thing) for case in key.inner()):
        return t.shapes.choose([(holds, _as_index(t, case)) for holds, case in alternatives(key)])
    thing = t.lifted(key)
    return thing.as_index if isinstance(thing, Thing) and thing.as_index is not None else key


def checked_index(t: Tracer, key: Value, count: Whole) -> Whole:
    index = ar.as_count(t.whole(_as_index(t, key), _WHOLE_INDEX))
    if bounds(index)[0] < 0:
        index = ar.select(ar.less(index, 0), ar.add(index, count), index)
    t.code.check(ar.any_of(ar.less(index, 0), ar.less(count, index, or_equal=True)), OUT_OF_RANGE)
    return ar.within(index, 0, bounds(count)[1] - 1)


def item(t: Tracer, items: View, index: Whole) -> Value:
    """The item at an index that is known to be in range."""
    if not isinstance(items, Items):
        return items.get(index)
    if items.is_dense and isinstance(index, int) and index < len(items.items):
        return items.items[index]
    is_a_table = is_varying(index) and items.is_dense and len(items.items) > 3 and all(map(_fits_a_byte, items.items))
    if is_a_table and (table := t.looked_up(items.items)):
        return table.get(index)
    if items.is_dense and len(items.items) > SHORT and not isinstance(index, int) and all(map(_is_object, items.items)):
        return t.picked(items.items, index)
    hits = [ar.all_of(guard, ar.equal(place, index)) for guard, place in zip(items.guards, places(items), strict=False)]
    t.code.check(all(hit is False for hit in hits), OUT_OF_RANGE)
    return t.shapes.choose(list(zip(hits, items.items, strict=True)))


def _is_object(value: Value) -> bool:
    return is_static(value) and type(value).__module__ != "builtins" and not is_number(value)


def _fits_a_byte(value: Value) -> bool:
    return type(value) is int and -128 <= value < 128


def _indexed(t: Tracer, value: Value) -> View:
    if is_set(value) or is_a(value, Iterator, Mapping) or not is_iterable(value):
        t.wrong(f"This is {described(value)}, which takes no index. Make it a list.")
    return view(t, value)


def at(t: Tracer, owner: Value, key: Value) -> Value:
    if is_a(key, tuple) and is_a(owner, np.ndarray):
        for index in unpacked(t, key):
            if not is_a(owner, np.ndarray):
                raise Refusal("There are more indices than the table has dimensions.")
            owner = part_of(t, owner, index)
        return owner
    if isinstance(owner, np.ndarray | list | tuple | str | range) and isinstance(key, int):
        return plain(owner[cast(int, checked_index(t, key, len(owner)))])
    items = _indexed(t, owner)
    key = items.place_of(key) if isinstance(items, Indexable) else key
    return item(t, items, checked_index(t, key, length(t, items)))


def part_of(t: Tracer, owner: Value, key: Value) -> Value:
    """Like `at`, but does not load a whole row of a constant array, since only one item of it is wanted."""
    table = owner if isinstance(owner, ConstantArray) or (is_static(key) and is_static(owner)) else t.table(owner)
    if isinstance(table, ConstantArray) and isinstance(key, Num | int):
        return table.part(checked_index(t, key, table.length()))
    return at(t, owner, key)


def unpacked(t: Tracer, value: Value, count: int | None = None) -> list[Value]:
    """The items of an iterable whose length is `count`, or else is known while compiling."""
    items = view(t, value)
    size = length(t, items)
    if count is None:
        if not isinstance(size, int) or size > MOST_CASES:
            raise Refusal("* needs a list whose length is the same in every game and under all rules.")
        count = size
    t.code.check(ar.negate(ar.equal(size, count)), "The number of values does not fit the names.")
    return [item(t, items, index) for index in range(count)]


def plain_kind(value: Value) -> type:
    return next((kind for kind in (list, np.ndarray, range) if is_a(value, kind)), tuple)


def sliced(t: Tracer, value: Value, start: Value, stop: Value, step: Value) -> Value:
    items = _indexed(t, value)
    count = length(t, items)
    if all(isinstance(end, int | None) for end in (start, stop, step)) and isinstance(count, int) and step != 0:
        indices = range(count)[slice(*cast(tuple[int, int, int], (start, stop, step)))]
        if len(indices) <= _MOST_COPIES:
            return made(t, Items([item(t, items, index) for index in indices]), plain_kind(value))
    has_plain_ends = step is None and (stop is None or (is_number(stop) and not is_fraction(stop)))
    if (
        has_plain_ends
        and isinstance(first := 0 if start is None else start, int)
        and first >= 0
        and bulk.can_move(t, items)
    ):
        end = count if stop is None else cast(Whole, t.run(lists.end_of_slice, count, stop))
        return recast(
            part_copied(t, cast(Indexable, items), first, ar.larger(ar.subtract(end, first), 0)), plain_kind(value)
        )
    return recast(t.run(lists.sliced, items, start, stop, 1 if step is None else step), plain_kind(value))


def blank(t: Tracer, count: Whole | None = None, kind: type = list, origin: Site = None) -> Made:
    origin = origin or t.here()
    if origin not in t.facts.lasting:
        return LocalList.blank(t, origin, count, kind, t.code.mask)
    result = t.lasting_list(origin, kind)
    if count is not None:
        result.resize(ar.larger(count, 0))
    return result


def part_copied(t: Tracer, items: Indexable, first: int, count: Whole) -> Made:
    result = blank(t, count)
    bulk.copy(t, result.unshared() if isinstance(result, LocalList) else result, 0, items, first, count)
    return result


def made(t: Tracer, items: Items, kind: type, origin: Site = None) -> Made | Items:
    """A new list, tuple or set of these items: in memory if it is known to be changed later."""
    origin, facts = origin or t.here(), t.facts
    if origin not in facts.changed and origin not in facts.growing and origin not in facts.lasting:
        return Items(items.items, items.guards, kind, frozenset([origin]), frozenset([t.effects.now()]))
    result = blank(t, len(items.items) if items.is_dense else None, kind, origin)
    result.become(items)
    return result


def recast(fresh: Value, kind: type) -> Value:
    """Turns a list that was just made into a tuple or a set."""
    return replace(fresh, kind=kind) if isinstance(fresh, Items) else cast(Made, fresh).recast(kind)


def as_tuple(t: Tracer, value: Value) -> Value:
    if class_of(value) is tuple and not isinstance(value, Computed):
        return value
    items = view(t, value)
    if not isinstance(items, Items) and isinstance(items.length(), int):
        items = Items(unpacked(t, items))
    return made(t, items, tuple) if isinstance(items, Items) else recast(t.collected(items), tuple)


def repeated(t: Tracer, value: Value, count: Whole) -> Value:
    items, kind = view(t, value), plain_kind(value)
    if isinstance(items, Items) and isinstance(count, int) and count <= SHORT:
        return made(t, Items(items.items * count, items.guards * count), kind)
    if not isinstance(size := length(t, items), int) or not size:
        return recast(t.run(lists.repeated_often, items, count), kind)
    return t.run(lists.repeated, Items(unpacked(t, items)), blank(t, ar.multiply(count, size), kind))


def changeable(t: Tracer, value: Value, grows: bool = False) -> Changeable:
    """The list or set, to be changed. If it is not yet stored in memory, the trace restarts so that it is."""
    if isinstance(value, Changeable):
        value.allow_change(grows)
        return value
    if value is None:
        t.wrong("A list is needed here, but this is None.")
    if isinstance(value, Composite) and is_a(value, list):
        raise move_to_heap(t, {INSIDE})
    if not isinstance(value, Items) or CONSTANT in value.origins:
        raise Refusal(IS_CONSTANT)
    known = t.facts.growing if grows else t.facts.changed
    if INSIDE in value.origins or not value.origins - known:
        raise move_to_heap(t, set(value.origins))
    raise known.learn(*value.origins)


def set_item(t: Tracer, owner: Value, key: Value, value: Value) -> None:
    if not is_a(owner, list, np.ndarray) and not is_static(owner):
        t.wrong(f"This is {described(owner)}, whose items cannot be changed. Use a list.")
    items = changeable(t, owner)
    items.set(checked_index(t, key, items.length()), value)
