"""Python's own functions and list methods, written in the simple Python that the compiler takes. Never run."""

from typing import Any

from simulator._compiler.values import UNSET


def resize(items: Any, length: int) -> None:
    """The compiler's own."""


def total(items: Any, start: Any = 0) -> Any:
    for item in items:
        start += item
    return start


def product(items: Any, start: Any = 1) -> Any:
    for item in items:
        start *= item
    return start


def any_true(items: Any) -> bool:
    found = False
    for item in items:
        found |= bool(item)
    return found


def all_true(items: Any) -> bool:
    found = True
    for item in items:
        found &= bool(item)
    return found


def best_by_index(items: Any, key: Any, highest: bool) -> Any:
    best = items[0]
    best_key = best if key is None else key(best)
    for index in range(1, len(items)):
        item = items[index]
        item_key = item if key is None else key(item)
        if item_key > best_key if highest else item_key < best_key:
            best, best_key = item, item_key
    return best


def best_in_turn(items: Any, key: Any, highest: bool) -> Any:
    """For a list of which some items may be missing, where indexing is slow."""
    best = best_key = UNSET
    found = False
    for item in items:
        item_key = item if key is None else key(item)
        if (item_key > best_key if highest else item_key < best_key) | (not found):
            best, best_key = item, item_key
        found = True
    if not found:
        raise ValueError
    return best


def best_or(best: Any, items: Any, key: Any, highest: bool, default: Any) -> Any:
    return best(items, key, highest) if len(items) else default


def copy(items: Any) -> Any:
    return [item for item in items]  # noqa: C416


def mapped(function: Any, items: Any) -> Any:
    return [function(item) for item in items]


def filtered(function: Any, items: Any) -> Any:
    return [item for item in items if (item if function is None else function(item))]


def in_order(items: Any, key: Any = None, reverse: bool = False) -> Any:
    """Each item goes to its rank, which is stable and needs no loop whose length differs between games."""
    keys = [item if key is None else key(item) for item in items]
    result = [item for item in items]  # noqa: C416
    for index, item in enumerate(items):
        own, rank = keys[index], 0
        for other, theirs in enumerate(keys):
            before, after = (theirs > own, theirs < own) if reverse else (theirs < own, theirs > own)
            rank += before | ((other < index) & (not after))
        result[rank] = item
    return result


def sort(items: Any, key: Any = None, reverse: bool = False) -> None:
    overwrite(items, in_order(items, key, reverse))


def reverse(items: Any) -> None:
    overwrite(items, [item for item in reversed(items)])  # noqa: C416


def overwrite(items: Any, source: Any) -> None:
    if len(items) != len(source):
        raise ValueError
    for index, item in enumerate(source):
        items[index] = item


def refill(pile: Any, source: Any) -> None:
    resize(pile, len(source))
    overwrite(pile, source)


def filled(items: Any, pattern: Any) -> Any:
    for index in range(len(items)):
        items[index] = pattern[index % len(pattern)]
    return items


def append(items: Any, value: Any) -> None:
    length = len(items)
    resize(items, length + 1)
    items[length] = value


def extend(items: Any, values: Any) -> None:
    for value in copy(values):
        append(items, value)


def insert(items: Any, index: int, value: Any) -> None:
    length = len(items)
    index = min(index, length) if index >= 0 else max(index + length, 0)
    resize(items, length + 1)
    for place in range(length, index, -1):
        items[place] = items[place - 1]
    items[index] = value


def pop(items: Any, index: Any = None) -> Any:
    last = len(items) - 1
    value = items[last if index is None else index]
    if index is not None:
        for place in range(index if index >= 0 else index + last + 1, last):
            items[place] = items[place + 1]
    resize(items, last)
    return value


def remove(items: Any, value: Any) -> None:
    pop(items, index_of(items, value))


def clear(items: Any) -> None:
    resize(items, 0)


def index_of(items: Any, value: Any) -> int:
    for index, item in enumerate(items):
        if item == value:
            return index
    raise ValueError


def count(items: Any, value: Any) -> int:
    return sum(item == value for item in items)


def contains(items: Any, value: Any) -> bool:
    found = False
    for item in items:
        found |= item == value
    return found


def same_items(a: Any, b: Any) -> bool:
    return len(a) == len(b) and all(x == y for x, y in zip(a, b, strict=False))


def comes_before(a: Any, b: Any, or_equal: bool) -> bool:
    for x, y in zip(a, b, strict=False):
        if x != y:
            return x < y
    return len(a) < len(b) + or_equal


def joined(a: Any, b: Any) -> Any:
    result = [item for item in a]  # noqa: C416
    for item in b:
        append(result, item)
    return result


def sliced(items: Any, start: Any, stop: Any, step: int) -> Any:
    length = len(items)
    first, end = (0, length) if step > 0 else (length - 1, -1)
    low, high = min(first, end), max(first, end)
    if start is not None:
        first = min(max(start + length if start < 0 else start, low), high)
    if stop is not None:
        end = min(max(stop + length if stop < 0 else stop, low), high)
    return [items[index] for index in range(first, end, step)]


def unique(items: Any) -> Any:
    def is_first(index: int, item: Any) -> bool:
        return not any_true([other < index and earlier == item for other, earlier in enumerate(items)])

    return [item for index, item in enumerate(items) if is_first(index, item)]


def is_subset(a: Any, b: Any) -> bool:
    return all(item in b for item in a)


def is_superset(a: Any, b: Any) -> bool:
    return is_subset(b, a)


def intersection(a: Any, b: Any) -> Any:
    return [item for item in a if item in b]


def difference(a: Any, b: Any) -> Any:
    return [item for item in a if item not in b]


def union(a: Any, b: Any) -> Any:
    return copy(a) + difference(b, a)


def look_up(mapping: Any, key: Any) -> Any:
    if key not in mapping:
        raise KeyError
    return tuple(mapping.values())[sum(index * (known == key) for index, known in enumerate(mapping))]


def get(mapping: Any, key: Any, default: Any = None) -> Any:
    return look_up(mapping, key) if key in mapping else default


def power(base: int, exponent: int) -> int:
    result = 1
    for _ in range(exponent):
        result *= base
    return result


def quotient_and_remainder(a: int, b: int) -> Any:
    return a // b, a % b


def greatest_common_divisor(a: int, b: int) -> int:
    while b:
        a, b = b, a % b
    return abs(a)
