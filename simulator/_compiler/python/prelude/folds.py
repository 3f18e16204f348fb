"""Functions that reduce many values to one."""

import math
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from simulator._compiler.python.prelude.primitives import unordered
from simulator._compiler.python.values import UNSET

T = TypeVar("T")
Key = Callable[[T], Any] | None
_SUMS_ARE_COMPENSATED, _WHOLE_NUMBERS_TOO = sys.version_info >= (3, 12), sys.version_info >= (3, 14)


def total(items: Iterable[float], start: float = 0) -> float:
    if _SUMS_ARE_COMPENSATED:
        return _compensated_total(items, start)
    for item in unordered(items):
        start = start + item
    return start


def _compensated_total(items: Iterable[float], start: float) -> float:
    """Once the sum is a float, Python keeps track of what rounding loses (Neumaier's method)."""
    lost = 0.0
    for item in unordered(items):
        after = start + item
        if (_WHOLE_NUMBERS_TOO or isinstance(item, float)) and isinstance(start, float):
            lost += (start - after) + item if abs(start) >= abs(item) else (item - after) + start
        start = after
    return start + lost if isinstance(start, float) and abs(lost) < math.inf else start


def product(items: Iterable[float], *, start: float = 1) -> float:
    for item in unordered(items):
        start = start * item
    return start


def any_at_all(items: Iterable[object]) -> bool:
    """`any` without short-circuiting, for items that are already computed."""
    found = False
    for item in unordered(items):
        found |= bool(item)
    return found


def all_at_once(items: Iterable[object]) -> bool:
    found = True
    for item in unordered(items):
        found &= bool(item)
    return found


def any_so_far(items: Iterable[object]) -> bool:
    for item in unordered(items):  # noqa: SIM110
        if item:
            return True
    return False


def all_so_far(items: Iterable[object]) -> bool:
    for item in unordered(items):  # noqa: SIM110
        if not item:
            return False
    return True


def contains(items: Iterable[T], value: T) -> bool:
    found = False
    for item in unordered(items):
        found |= item == value
    return found


def contains_so_far(items: Iterable[T], value: T) -> bool:
    for item in unordered(items):  # noqa: SIM110
        if item == value:
            return True
    return False


def first(items: Iterable[T], default: object = UNSET) -> object:
    for item in items:
        return item
    if default is UNSET:
        raise StopIteration
    return default


def best_by_index(items: Sequence[Any], key: Key[Any], highest: bool) -> object:
    best = items[0]
    best_key = best if key is None else key(best)
    for index in range(1, len(items)):
        item = items[index]
        item_key = item if key is None else key(item)
        if item_key > best_key if highest else item_key < best_key:
            best, best_key = item, item_key
    return best


def best_in_turn(items: Iterable[Any], key: Key[Any], highest: bool, default: object) -> object:
    """`min` or `max` of an iterator, or of a list in which some items may be absent."""
    best: Any = UNSET
    best_key: Any = UNSET
    found = False
    for item in items:
        item_key = item if key is None else key(item)
        if (item_key > best_key if highest else item_key < best_key) | (not found):
            best, best_key = item, item_key
        found = True
    if not found and default is UNSET:
        raise ValueError
    return best if found else default


def best_or(items: Sequence[Any], key: Key[Any], highest: bool, default: object) -> object:
    return best_by_index(items, key, highest) if default is UNSET or len(items) else default


def power(base: int, exponent: int) -> int:
    result = 1
    for _ in range(exponent):
        result *= base
    return result


def quotient_and_remainder(a: int, b: int) -> tuple[int, int]:
    return a // b, a % b


def greatest_common_divisor(a: int, b: int) -> int:
    while b:
        a, b = b, a % b
    return abs(a)
