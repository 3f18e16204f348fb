"""A deque, as a list with two ends."""

import collections
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar


@dataclass(eq=False)
class Deque:
    stands_for: ClassVar[type] = collections.deque
    _values: list[Any]
    maxlen: int | None

    def __len__(self) -> int:
        return len(self._values)

    def __iter__(self) -> Iterator[object]:
        return iter(self._values)

    def __contains__(self, value: object) -> bool:
        return value in self._values

    def __getitem__(self, index: int) -> object:
        return self._values[index]

    def __setitem__(self, index: int, value: object) -> None:
        self._values[index] = value

    def __delitem__(self, index: int) -> None:
        self._values.pop(index)

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, collections.deque) and self._values == list(other)

    def __add__(self, other: Iterable[object]) -> "Deque":
        return made(self._values + list(other), self.maxlen)

    def __iadd__(self, other: Iterable[object]) -> "Deque":
        self.extend(other)
        return self

    def _is_too_long(self) -> bool:
        return self.maxlen is not None and len(self._values) > self.maxlen

    def append(self, value: object) -> None:
        self._values.append(value)
        if self._is_too_long():
            self._values.pop(0)

    def appendleft(self, value: object) -> None:
        self._values.insert(0, value)
        if self._is_too_long():
            self._values.pop()

    def extend(self, values: Iterable[object]) -> None:
        for value in list(values):
            self.append(value)

    def extendleft(self, values: Iterable[object]) -> None:
        for value in list(values):
            self.appendleft(value)

    def insert(self, index: int, value: object) -> None:
        self._values.insert(index, value)
        if self._is_too_long():
            raise IndexError

    def pop(self) -> object:
        return self._values.pop()

    def popleft(self) -> object:
        return self._values.pop(0)

    def rotate(self, n: int = 1) -> None:
        before = list(self._values)
        for index, value in enumerate(before):
            self._values[(index + n) % len(before)] = value

    def remove(self, value: object) -> None:
        self._values.remove(value)

    def clear(self) -> None:
        self._values.clear()

    def reverse(self) -> None:
        self._values.reverse()

    def count(self, value: object) -> int:
        return self._values.count(value)

    def index(self, value: object) -> int:
        return self._values.index(value)

    def copy(self) -> "Deque":
        return Deque(list(self._values), self.maxlen)


def made(iterable: Iterable[object] = (), maxlen: int | None = None) -> Deque:
    if maxlen is None:
        return Deque(list(iterable), None)
    if maxlen < 0:
        raise ValueError
    values = list(iterable)
    return Deque(values[max(len(values) - maxlen, 0) :], maxlen)
