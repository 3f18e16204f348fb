"""Sets, as lists without repeats."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, TypeVar

from simulator._compiler.python.prelude import lists
from simulator._compiler.python.prelude.primitives import (
    limit,
    members,
    note_set_history,
    recast,
    set_history,
    unordered,
)
from simulator._compiler.python.set_history import HAS_GAPS, UPSET, WHOLE

T = TypeVar("T")
NO_ORDER = "A set has no fixed order to play a game again by. Use sorted(...), or dict.fromkeys(...) for set(...)."
_COPIED_FROM = 8
_NO_ORDER_OF_TIES = "A set has no fixed order to settle equal keys. Use dict.fromkeys(...) for set(...)."


def unique(items: Iterable[T]) -> list[T]:
    listed = list(items)

    def is_first(index: int, item: T) -> bool:
        return not any([(other < index) & (earlier == item) for other, earlier in enumerate(listed)])  # noqa: C419

    return [item for index, item in enumerate(listed) if is_first(index, item)]


def made_of(items: Iterable[T], kind: type[Collection[T]]) -> Collection[T]:
    return recast(unique(unordered(items)), kind)


def _rises_in_python(items: Sequence[Any]) -> bool:
    """Python keeps whole numbers below a set's smallest table size in rising order."""
    return all([isinstance(item, int) and 0 <= item < 8 for item in items]) & (set_history() < UPSET)  # noqa: C419


def _before_removing(a: Collection[T]) -> None:
    note_set_history(HAS_GAPS if _rises_in_python(members(a)) else UPSET)


def _before_adding() -> None:
    note_set_history(UPSET if set_history() == HAS_GAPS else WHOLE)


def as_python_orders(items: Collection[T]) -> list[T]:
    limit(not _rises_in_python(members(items)), NO_ORDER)
    return lists.in_order(items)


def in_order_by(items: Collection[T], key: Callable[[T], object], reverse: bool) -> list[T]:
    stored, keys = members(items), list(unordered(key(item) for item in items))
    if _rises_in_python(stored):
        places = [item if isinstance(item, int) else 0 for item in stored]  # The 0 only satisfies the compiler.
        return lists.ranked(lists.ranked(stored, places, False), lists.ranked(keys, places, False), reverse)
    limit(len(unique(keys)) < len(keys), _NO_ORDER_OF_TIES)
    return lists.ranked(stored, keys, reverse)


def is_subset(a: Collection[T], b: Iterable[T]) -> bool:
    others = _readable(b)
    return all(item in others for item in members(a))


def _readable(items: Iterable[T]) -> Sequence[T]:
    return members(items) if isinstance(items, set | frozenset | list | tuple) else list(unordered(items))


def is_superset(a: Collection[T], b: Iterable[T]) -> bool:
    return all(item in a for item in _readable(b))


def is_disjoint(a: Collection[T], b: Iterable[T]) -> bool:
    return not any(item in a for item in _readable(b))


def copy(a: Collection[T]) -> Collection[T]:
    return recast(list(members(a)), type(a))


def intersection(a: Collection[T], b: Iterable[T]) -> Collection[T]:
    others = _readable(b)
    return recast([item for item in members(a) if item in others], type(a))


def difference(a: Collection[T], b: Iterable[T]) -> Collection[T]:
    others = _readable(b)
    if len(a) >= _COPIED_FROM or not isinstance(b, set | frozenset):  # Python then copies the set, and removes.
        _before_removing(a)
    return recast([item for item in members(a) if item not in others], type(a))


def _beyond(a: Collection[T], b: Iterable[T]) -> list[T]:
    return [item for item in (members(b) if isinstance(b, set | frozenset) else unique(b)) if item not in a]


def union(a: Collection[T], b: Iterable[T]) -> Collection[T]:
    return recast(list(members(a)) + _beyond(a, b), type(a))


def symmetric_difference(a: Collection[T], b: Iterable[T]) -> Collection[T]:
    others = _readable(b)
    note_set_history(UPSET)
    return recast([item for item in members(a) if item not in others] + _beyond(a, others), type(a))


def add(a: Collection[T], item: T) -> None:
    if item not in a:
        _before_adding()
        lists.append(a, item)


def remove(a: Collection[T], item: T) -> None:
    _before_removing(a)
    lists.remove(a, item)


def discard(a: Collection[T], item: T) -> None:
    if item in a:
        remove(a, item)


def update(a: Collection[T], b: Iterable[T]) -> None:
    for item in _readable(b):
        add(a, item)


def intersection_update(a: Collection[T], b: Iterable[T]) -> None:
    lists.refill(a, members(intersection(a, b)))


def difference_update(a: Collection[T], b: Iterable[T]) -> None:
    _before_removing(a)
    lists.refill(a, members(difference(a, b)))


def symmetric_difference_update(a: Collection[T], b: Iterable[T]) -> None:
    lists.refill(a, members(symmetric_difference(a, b)))


FROZEN_METHODS = {
    "issubset": is_subset, "issuperset": is_superset, "isdisjoint": is_disjoint, "copy": copy, "union": union,
    "intersection": intersection, "difference": difference, "symmetric_difference": symmetric_difference,
}  # fmt: skip
METHODS = FROZEN_METHODS | {
    "add": add, "discard": discard, "remove": remove, "clear": lists.clear, "update": update,
    "intersection_update": intersection_update, "difference_update": difference_update,
    "symmetric_difference_update": symmetric_difference_update,
}  # fmt: skip
