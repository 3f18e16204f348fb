"""Reading, making and changing lists, tuples, tables and constant dicts."""

from collections.abc import Collection, Iterable, Mapping
from enum import EnumType
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import numpy as np

from simulator._compiler import arithmetic as ar
from simulator._compiler import prelude, shapes
from simulator._compiler.board import Node, StateList, StateRecord
from simulator._compiler.code import Refusal
from simulator._compiler.inputs import Table, as_table, plain
from simulator._compiler.lists import LocalList
from simulator._compiler.values import (
    UNSET,
    Computed,
    Distinct,
    Indexable,
    Items,
    Primitive,
    Tagged,
    described,
    is_static,
)
from simulator._model.state import READ_ONLY, Flag, List, Record

if TYPE_CHECKING:
    from simulator._compiler.tracer import Tracer

_SHORT = 16  # Longer constants become tables, and longer loops run at run time.
_MOST_COPIES = 64
_MOST_CASES = 1000
_CONSTANT = (
    "This is a constant, shared by all games, and cannot be changed. "
    "Keep what must last in the game's declared state, or change a copy made with list(...)."
)


def is_list(value: Any) -> bool:
    return isinstance(value, list) or bool(
        value.origins if isinstance(value, Items) else getattr(value, "is_list", False)
    )


def table_of(t: "Tracer", value: Any) -> Any:
    """A constant as a Table, where that is how it is best read."""
    if isinstance(value, np.ndarray | list | tuple):
        table = as_table(value)
        if table is not None and (table.size > _SHORT or table is value):
            return t.inputs.constant(value)
    return value


def view(t: "Tracer", value: Any, any_order: bool = False) -> Any:
    """Anything iterable as Items or an Indexable."""
    value = table_of(t, value)
    if isinstance(value, Items | Indexable):
        return value
    if isinstance(value, Tagged) and value.symbols == (None,):
        return t.by_cases(value, lambda case: view(t, case))
    if isinstance(value, Distinct | set | frozenset):
        if not any_order:
            raise Refusal("A set has no fixed order, so a game could not be played again. Use sorted(...) on it.")
        return view(t, value.members) if isinstance(value, Distinct) else Items(sorted(value, key=repr))
    if isinstance(value, range):
        return steps(t, value.start, value.stop, value.step)
    if isinstance(value, Collection | EnumType) and len(value) <= _MOST_CASES:
        return Items([plain(item) for item in value], origins=frozenset([None] if isinstance(value, list) else []))
    if isinstance(value, Collection):
        raise Refusal(
            f"A constant of {len(value):,} entries must be a list or NumPy array of numbers, rows equally long."
        )
    raise Refusal(f"A list is needed here, not {described(value)}.")


def steps(t: "Tracer", start: Any, stop: Any, step: Any) -> Computed:
    if ar.FLOAT in map(ar.kind_of, (start, stop, step)):
        raise Refusal("range needs whole numbers. Use // or round().")
    if is_static(step) and abs(step) == 1:
        count = ar.subtract(stop, start) if step == 1 else ar.subtract(start, stop)
    else:
        count = ar.subtract(0, ar.floor_divide(t.code, ar.subtract(start, stop), step))
    count = ar.extreme("max", count, 0)
    (start_low, start_high), (stop_low, stop_high) = ar.bounds(start), ar.bounds(stop)
    low, high = min(start_low, stop_low + 1), max(start_high, stop_high - 1)
    if ar.bounds(step)[0] > 0:
        low, high = start_low, stop_high - 1
    return Computed(lambda: count, lambda index: ar.within(ar.add(start, ar.multiply(index, step)), low, high))


def unrolls(t: "Tracer", items: Any) -> bool:
    if isinstance(items, Items):
        return True
    count = items.length()
    return isinstance(count, int) and (count <= 1 or (count <= _SHORT and count * t.copies <= _MOST_COPIES))


def length(t: "Tracer", value: Any) -> Any:
    if isinstance(value, Collection | EnumType):
        return len(value)
    items = view(t, value, any_order=True)
    return _places(items)[-1] if isinstance(items, Items) else items.length()


def _places(items: Items) -> list[Any]:
    """Each item's index if it is there, and last the length."""
    return list(accumulate(items.guards, ar.add, initial=0))


def checked_index(t: "Tracer", index: Any, count: Any) -> Any:
    if isinstance(index, Tagged) and ar.is_number(index.other):
        t.code.check(ar.nonzero(index.tag), "An index must be a whole number.")
        index = index.other
    if not ar.is_number(index) or ar.kind_of(index) == ar.FLOAT:
        raise Refusal(
            f"An index must be a whole number, not {'a fraction' if ar.is_number(index) else described(index)}."
        )
    index = index + 0
    if ar.bounds(index)[0] < 0:
        index = ar.select(ar.less(index, 0), ar.add(index, count), index)
    t.code.check(ar.less(index, 0) | ar.less(count, index, or_equal=True), "An index is out of range.")
    return ar.within(index, 0, ar.bounds(count)[1] - 1)


def item(t: "Tracer", items: Any, index: Any) -> Any:
    """The item at an index that is known to be in range."""
    if not isinstance(items, Items):
        return items.get(index)
    if items.is_dense and is_static(index):
        return items.items[index]
    hits = [guard & ar.equal(place, index) for guard, place in zip(items.guards, _places(items), strict=False)]
    possible = [at for at, hit in enumerate(hits) if hit is not False]
    t.code.check(not possible, "An index is out of range.")
    return shapes.choose(t.code, [hits[at] for at in possible], [items.items[at] for at in possible])


def subscript(t: "Tracer", owner: Any, key: Any, updating: bool = False) -> Any:
    if isinstance(owner, Tagged):
        return t.by_cases(owner, lambda case: subscript(t, case, key, updating))
    if isinstance(owner, StateRecord):
        if isinstance(key, Tagged):
            return t.by_cases(key, lambda case: subscript(t, owner, case, updating))
        return t.attribute(owner, _field_name(owner, key), updating)
    if isinstance(owner, Mapping):
        return t.run(prelude.look_up, owner, key)
    if isinstance(key, Items) and isinstance(owner, np.ndarray | Table):
        owner = table_of(t, owner)
        for index in unpacked(t, key):
            if not isinstance(owner, Table):
                raise Refusal("There are more indices than the table has dimensions.")
            owner = owner.part(checked_index(t, index, owner.length()))
        return owner
    if isinstance(owner, np.ndarray | list | tuple | str | range) and isinstance(key, int):
        return plain(owner[checked_index(t, key, len(owner))])
    items = view(t, owner)
    return item(t, items, checked_index(t, key, length(t, items)))


def _field_name(record: StateRecord, key: Any) -> str:
    if not isinstance(key, str):
        raise Refusal(
            f"{described(record).capitalize()} is not a list. Name its state, as in me.points or me['points']."
        )
    return key


def unpacked(t: "Tracer", value: Any, count: int | None = None) -> list[Any]:
    """The items of a sequence whose length is `count`, or else known while compiling."""
    items = view(t, value)
    size = length(t, items)
    if count is None:
        if not isinstance(size, int) or size > _MOST_CASES:
            raise Refusal("* needs a list whose length is the same in every game and under all rules.")
        count = size
    t.code.check(ar.negate(ar.equal(size, count)), "The number of values does not fit the names.")
    return [item(t, items, index) for index in range(count)]


def enumerated(t: "Tracer", value: Any, start: Any = 0) -> Any:
    items = view(t, value)
    if isinstance(items, Items):
        pairs = [Items([ar.add(start, place), part]) for place, part in zip(_places(items), items.items, strict=False)]
        return Items(pairs, items.guards)
    return Computed(items.length, lambda index: Items([ar.add(start, index), items.get(index)]))


def zipped(t: "Tracer", *values: Any, strict: bool = False) -> Any:
    parts = [view(t, value) for value in values]
    count = length(t, parts[0])
    for part in parts[1:]:
        t.code.check(strict and ar.negate(ar.equal(count, length(t, part))), "The lists differ in length.")
        count = ar.extreme("min", count, length(t, part))
    if all(isinstance(part, Items) and part.is_dense for part in parts):
        return Items([Items(list(group)) for group in zip(*(part.items for part in parts), strict=False)])
    return Computed(lambda: count, lambda index: Items([item(t, part, index) for part in parts]))


def backwards(t: "Tracer", value: Any) -> Any:
    items = view(t, value)
    if isinstance(items, Items):
        return Items(items.items[::-1], items.guards[::-1])
    count = items.length()
    return Computed(lambda: count, lambda index: items.get(ar.within(count - 1 - index, 0, ar.bounds(count)[1] - 1)))


def sliced(t: "Tracer", value: Any, start: Any, stop: Any, step: Any) -> Any:
    items = view(t, value)
    if all(map(is_static, (start, stop, step))) and isinstance(length(t, items), int):
        indices = range(length(t, items))[start:stop:step]
        if len(indices) <= _MOST_COPIES:
            part = Items([item(t, items, index) for index in indices])
            return as_list(t, part) if is_list(value) else part
    return t.run(prelude.sliced, items, start, stop, 1 if step is None else step)


def blank(t: "Tracer", count: Any = None) -> LocalList:
    made = LocalList.blank(t.code, t.here(), count)
    made.home.maker = t.question
    return made


def as_list(t: "Tracer", items: Items) -> LocalList | Items:
    """A new list of these items: in memory if it is known to be changed later."""
    origin, facts = t.here(), t.code.facts
    if ("changes", origin) not in facts and ("grows", origin) not in facts:
        return Items(items.items, items.guards, frozenset([origin]))
    made = blank(t, len(items.items) if items.is_dense else None)
    made.become(items)
    return made


def _plus(t: "Tracer", items: LocalList | Items, value: Any) -> LocalList | Items:
    if isinstance(items, Items):
        return Items([*items.items, value], [*items.guards, True], items.origins)
    items.append(value)
    return items


plus = Primitive(_plus)


def joined(t: "Tracer", a: Any, b: Any) -> Any:
    first, second = view(t, a), view(t, b)
    if not (isinstance(first, Items) and isinstance(second, Items)):
        return t.run(prelude.joined, first, second)
    both = Items(first.items + second.items, first.guards + second.guards)
    return as_list(t, both) if is_list(a) else both


def repeated(t: "Tracer", value: Any, count: Any) -> Any:
    items = view(t, value)
    if isinstance(items, Items) and isinstance(count, int) and count <= _SHORT:
        whole = Items(items.items * count, items.guards * count)
        return as_list(t, whole) if is_list(value) else whole
    parts = unpacked(t, items)
    return t.run(prelude.filled, blank(t, ar.multiply(count, len(parts))), Items(parts))


def changeable(t: "Tracer", value: Any, grows: bool = False) -> LocalList | StateList:
    """The list, if it may be changed here."""
    code = t.code
    if isinstance(value, Tagged) and value.other is not UNSET:
        return changeable(t, view(t, value), grows)
    if isinstance(value, StateList):
        if t.question:
            raise Refusal(READ_ONLY)
        if grows and not value.is_pile:
            raise Refusal(f"'{value.home.name}' is a List, whose size is fixed. Declare a Pile to add and remove.")
        return value
    if isinstance(value, Items) and value.origins and None not in value.origins:
        unknown = {("grows" if grows else "changes", origin) for origin in value.origins} - code.facts.keys()
        if not unknown:
            raise Refusal("A list inside another local list cannot be changed. Declare it as state, with List(...).")
        code.facts.update(dict.fromkeys(unknown, True))
        raise code.learn(unknown.pop())
    if not isinstance(value, LocalList):
        raise Refusal(
            _CONSTANT
            if is_static(value) or isinstance(value, Table) or is_list(value)
            else f"{described(value).capitalize()} cannot be changed."
        )
    if t.question and value.home.maker is not t.question:
        raise Refusal("A strategy cannot change the options that it is given. Change a copy, made with list(...).")
    if value.home.is_shared:
        raise Refusal("This list may have a second name, and cannot be changed. Copy it with list(...) when assigning.")
    if grows and not value.home.grows:
        raise code.learn(("grows", value.home.origin))
    return value


def set_item(t: "Tracer", owner: Any, key: Any, value: Any, updating: bool = False) -> None:
    if isinstance(owner, Tagged):
        t.by_cases(owner, lambda case: set_item(t, case, key, value, updating))
    elif isinstance(owner, StateRecord) and isinstance(key, Tagged):
        t.by_cases(key, lambda case: set_item(t, owner, case, value, updating))
    elif isinstance(owner, StateRecord):
        t.set_attribute(owner, _field_name(owner, key), value, updating)
    else:
        items = changeable(t, owner)
        index = checked_index(t, key, items.length())
        if isinstance(items, LocalList):
            items.set(index, value)
        else:
            set_state(t, items.home.child("[]"), [*items.numbers, index], value)


def set_state(t: "Tracer", node: Node, indices: Iterable[Any], value: Any, updating: bool = False) -> None:
    indices = list(indices)
    if isinstance(node.field, Record):
        raise Refusal(f"'{node.name}' cannot be replaced as a whole. Assign to its parts.")
    if isinstance(node.field, List):
        target = StateList(node, indices)
        t.run(prelude.refill if target.is_pile else prelude.overwrite, target, value)
    else:
        node.store(indices, t.truth(value) if isinstance(node.field, Flag) else t.number(value), updating)
