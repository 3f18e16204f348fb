"""What the prelude needs beyond Python. The compiler carries these out itself."""

from collections.abc import Collection, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")
C = TypeVar("C")


def resize(items: Collection[T], length: int) -> None:
    raise NotImplementedError


def can_resize(items: Collection[T]) -> bool:
    raise NotImplementedError


def put(items: Collection[T], index: int, value: T) -> None:
    """Sets an item of a list or a set, at an index that is in range."""
    raise NotImplementedError


def plus(items: list[T], value: T) -> list[T]:
    """Appends to a list that is being built, and returns it."""
    raise NotImplementedError


def members(items: Collection[T]) -> Sequence[T]:
    """A set's items in the order in which they are kept, or a sequence as it is."""
    raise NotImplementedError


def unordered(items: Iterable[T]) -> Iterable[T]:
    """Marks a loop whose result does not depend on the order, so that it may go through a set."""
    raise NotImplementedError


def recast(fresh: list[T], kind: type[C]) -> C:
    """Turns a list that was just made into a tuple or a set."""
    raise NotImplementedError


def position(keys: Sequence[T], key: T) -> tuple[bool, int]:
    """Whether the key is among these, which all differ, and if so where."""
    raise NotImplementedError


def in_bulk(items: object) -> bool:
    """Whether `copy_items` and `shift_items` can read its items."""
    raise NotImplementedError


def copy_items(items: Collection[T], start: int, source: Iterable[T], count: int) -> None:
    """Sets `count` items from `start` on to the source's first."""
    raise NotImplementedError


def shift_items(items: Collection[T], start: int, stop: int, by: int) -> None:
    """Moves the items from `start` up to `stop` by 1 or -1 places."""
    raise NotImplementedError


def set_history() -> int:
    """The worst state of set order that has been noted in this turn."""
    raise NotImplementedError


def note_set_history(state: int) -> None:
    raise NotImplementedError


def limit(is_passed: bool, reason: str) -> None:
    """Faults where compiled play could not do as Python does."""
    raise NotImplementedError


def can_search(items: Sequence[T], value: T) -> bool:
    """Whether `times_in` and `place_in` can compare these."""
    raise NotImplementedError


def times_in(items: Sequence[T], value: T) -> int:
    raise NotImplementedError


def place_in(items: Sequence[T], value: T) -> int:
    """The first, or else the length."""
    raise NotImplementedError
