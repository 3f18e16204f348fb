"""Making, comparing and changing lists and tuples."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, TypeVar

from simulator._compiler.python.prelude.folds import Key
from simulator._compiler.python.prelude.primitives import (
    can_resize,
    can_search,
    copy_items,
    in_bulk,
    limit,
    members,
    place_in,
    plus,
    put,
    resize,
    shift_items,
    times_in,
    unordered,
)

T = TypeVar("T")


def gathered(items: Iterable[T], made: list[T]) -> list[T]:
    for item in items:
        made = plus(made, item)
    return made


def appended(items: Iterable[T], made: list[T]) -> list[T]:
    for item in items:
        plus(made, item)
    return made


def filled(items: Iterable[T], made: list[T]) -> list[T]:
    for index, item in enumerate(items):
        put(made, index, item)
    return made


def repeated(pattern: Sequence[T], made: list[T]) -> list[T]:
    for index in range(len(made)):
        put(made, index, pattern[index % len(pattern)])
    return made


def repeated_often(items: Sequence[T], times: int) -> list[T]:
    return [item for _ in range(times) for item in items]


def copy(items: Iterable[T]) -> list[T]:
    return list(items)


def joined(a: Iterable[T], b: Iterable[T]) -> list[T]:
    result = list(a)
    for item in b:
        append(result, item)
    return result


def chained(pieces: Iterable[Iterable[T]]) -> list[T]:
    return [item for piece in pieces for item in piece]


def sliced(items: Sequence[T], start: int | None, stop: int | None, step: int) -> list[T]:
    return [items[index] for index in _indices(len(items), start, stop, step)]


def _indices(length: int, start: int | None, stop: int | None, step: int) -> range:
    first, end = (0, length) if step > 0 else (length - 1, -1)
    low, high = min(first, end), max(first, end)
    if start is not None:
        first = min(max(start + length if start < 0 else start, low), high)
    if stop is not None:
        end = min(max(stop + length if stop < 0 else stop, low), high)
    return range(first, end, step)


def end_of_slice(length: int, stop: int) -> int:
    return min(max(stop + length if stop < 0 else stop, 0), length)


def in_order(items: Iterable[T], *, key: Key[T] = None, reverse: bool = False) -> list[T]:
    listed = list(unordered(items)) if key is None else list(items)
    return ranked(listed, listed if key is None else [key(item) for item in listed], reverse)


def ranked(items: Sequence[T], keys: Sequence[Any], reverse: bool) -> list[T]:
    """A rank sort: it is stable, and needs no loop whose length differs between games."""
    result = list(items)
    for index, item in enumerate(items):
        mine, rank = keys[index], 0
        for other, theirs in enumerate(keys):
            before, after = (mine < theirs, theirs < mine) if reverse else (theirs < mine, mine < theirs)
            rank += before | ((other < index) & (not after))
        result[rank] = item
    return result


def same_items(a: Sequence[T], b: Sequence[T]) -> bool:
    return len(a) == len(b) and all(x == y for x, y in zip(a, b, strict=False))


def comes_before(a: Sequence[Any], b: Sequence[Any], or_equal: bool) -> bool:
    for x, y in zip(a, b, strict=False):
        if x != y:
            return x < y
    return len(a) < len(b) + or_equal


def index_of(items: Sequence[T], value: T) -> int:
    if can_search(items, value):
        if (place := place_in(items, value)) < len(items):
            return place
        raise ValueError
    for index, item in enumerate(items):
        if item == value:
            return index
    raise ValueError


def count(items: Sequence[T], value: T) -> int:
    if can_search(items, value):
        return times_in(items, value)
    found = 0
    for item in items:
        found += item == value
    return found


def search(keys: Sequence[T], key: T) -> tuple[bool, int]:
    found, place = False, 0
    for index, known in enumerate(keys):
        if known == key:
            found, place = True, index
    return found, place


def overwrite(items: Collection[T], source: Sequence[T]) -> None:
    """Copies the source into a list of the same length. The source must be another list."""
    if len(items) != len(source):
        raise ValueError
    if in_bulk(source):
        copy_items(items, 0, source, len(source))
    else:
        for index, item in enumerate(source):
            put(items, index, item)


def refill(items: Collection[T], source: Sequence[T]) -> None:
    if can_resize(items):
        resize(items, len(source))
    overwrite(items, source)


def assign_slice(items: list[T], start: int | None, stop: int | None, values: Iterable[T]) -> None:
    new = list(values)
    if start is None and stop is None:
        refill(items, new)
    else:
        before = [] if start is None else items[:start]
        refill(items, before + new + items[len(before) + len(items[start:stop]) :])


def delete_slice(items: list[T], start: int | None, stop: int | None, step: int) -> None:
    gone, kept = _indices(len(items), start, stop, step), 0
    low, high = (gone.start, gone.stop) if step > 0 else (gone.stop + 1, gone.start + 1)
    for index in range(len(items)):
        if not (low <= index < high and (index - gone.start) % step == 0):
            items[kept] = items[index]
            kept += 1
    resize(items, kept)


def sort(items: list[T], *, key: Key[T] = None, reverse: bool = False) -> None:
    overwrite(items, in_order(items, key=key, reverse=reverse))


def reverse(items: list[T]) -> None:
    overwrite(items, list(reversed(items)))


def append(items: Collection[T], value: T) -> None:
    length = len(items)
    resize(items, length + 1)
    put(items, length, value)


def extend(items: list[T], values: Collection[T]) -> None:
    if in_bulk(values):
        length, count = len(items), len(values)
        resize(items, length + count)
        copy_items(items, length, values, count)
    else:
        for value in list(values) if isinstance(values, list) else values:  # It may be `items` itself.
            append(items, value)


def multiply(items: list[T], times: int) -> None:
    resize(items, len(items))
    refill(items, items * times)


def insert(items: list[T], index: int, value: T) -> None:
    length = len(items)
    index = min(index, length) if index >= 0 else max(index + length, 0)
    resize(items, length + 1)
    if in_bulk(items):
        shift_items(items, index, length, 1)
    else:
        for place in range(length, index, -1):
            items[place] = items[place - 1]
    items[index] = value


def pop(items: Collection[T], index: int | None = None) -> T:
    stored, last = members(items), len(items) - 1
    value = stored[last if index is None else index]
    if index is not None and in_bulk(items):
        shift_items(items, (index if index >= 0 else index + last + 1) + 1, last + 1, -1)
    elif index is not None:
        for place in range(index if index >= 0 else index + last + 1, last):
            put(items, place, stored[place + 1])
    resize(items, last)
    return value


def remove(items: Collection[T], value: T) -> None:
    pop(items, index_of(members(items), value))


def clear(items: Collection[T]) -> None:
    resize(items, 0)


def each_changed(items: Collection[T], change: Callable[[T], T]) -> list[T]:
    return [change(item) for item in members(items)]


def note_once(seen: list[T], thing: T, reason: str) -> None:
    limit(any(other is thing for other in seen), reason)
    append(seen, thing)


TUPLE_METHODS = {"index": index_of, "count": count}
METHODS = TUPLE_METHODS | {
    "append": append, "extend": extend, "insert": insert, "pop": pop, "remove": remove, "clear": clear,
    "sort": sort, "reverse": reverse, "copy": copy,
}  # fmt: skip
