"""Dicts, as a list of keys beside a list of values. The compiler makes an object of these classes from its fields."""

import collections
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from simulator._compiler.python.prelude import lists, sets
from simulator._compiler.python.prelude.primitives import position
from simulator._compiler.python.values import UNSET


@dataclass(eq=False)
class Dict:
    stands_for: ClassVar[type] = dict
    _keys: list[Any]
    _values: list[Any]

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[object]:
        return iter(self.keys())

    def __contains__(self, key: object) -> bool:
        return position(self._keys, key)[0]

    def __getitem__(self, key: object) -> Any:
        found, index = position(self._keys, key)
        return self._values[index] if found else self._missing(key)

    def _missing(self, key: object) -> object:
        raise KeyError

    def __setitem__(self, key: object, value: object) -> None:
        found, index = position(self._keys, key)
        if found:
            self._values[index] = value
        else:
            self._add(key, value)

    def _add(self, key: object, value: object) -> None:
        self._keys.append(key)
        self._values.append(value)

    def _updated(self, key: object, value: object) -> None:
        """Sets a key that has just been read, and so is present."""
        self._values[position(self._keys, key)[1]] = value

    def __delitem__(self, key: object) -> None:
        self.pop(key)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, dict) or len(self) != len(other):
            return False
        return all(key in other and other[key] == value for key, value in self.items())

    def __or__(self, other: Mapping[object, object]) -> "Dict":
        result = Dict(list(self._keys), list(self._values))
        result.update(other)
        return result

    def __ior__(self, other: Mapping[object, object]) -> "Dict":
        self.update(other)
        return self

    def get(self, key: object, default: object = None) -> Any:
        found, index = position(self._keys, key)
        return self._values[index] if found else default

    def setdefault(self, key: object, default: object = None) -> object:
        if key not in self:
            self._add(key, default)
        return self[key]

    def pop(self, key: object, default: object = UNSET) -> object:
        found, index = position(self._keys, key)
        if found:
            self._keys.pop(index)
            return self._values.pop(index)
        if default is UNSET:
            raise KeyError
        return default

    def update(self, other: Any) -> None:
        for key, value in other.items() if isinstance(other, dict) else other:
            self[key] = value

    def clear(self) -> None:
        self._keys.clear()
        self._values.clear()

    def copy(self) -> "Dict":
        return Dict(list(self._keys), list(self._values))

    def keys(self) -> "Keys":
        return Keys(self._keys)

    def values(self) -> "Values":
        return Values(self._values)

    def items(self) -> "Pairs":
        return Pairs(self._keys, self._values)


@dataclass(eq=False)
class DeclaredDict(Dict):
    """A dict that is declared as state."""

    def _add(self, key: object, value: object) -> None:
        raise KeyError


@dataclass(eq=False)
class DefaultDict(Dict):
    stands_for: ClassVar[type] = collections.defaultdict
    default_factory: Callable[[], object]

    def _missing(self, key: object) -> object:
        self._add(key, self.default_factory())
        return self._values[-1]

    def copy(self) -> "DefaultDict":
        return DefaultDict(list(self._keys), list(self._values), self.default_factory)


@dataclass(eq=False)
class Counter(Dict):
    stands_for: ClassVar[type] = collections.Counter

    def _missing(self, key: object) -> int:
        return 0

    def _updated(self, key: object, value: object) -> None:
        self[key] = value

    def __delitem__(self, key: object) -> None:
        self.pop(key, None)

    def copy(self) -> "Counter":
        return Counter(list(self._keys), list(self._values))

    def total(self) -> int:
        return sum(self._values)

    def most_common(self, n: int | None = None) -> list[tuple[object, int]]:
        pairs = lists.ranked(list(self.items()), self._values, True)
        return pairs if n is None else pairs[: max(n, 0)]

    def elements(self) -> Iterator[object]:
        return iter([key for key, times in self.items() for _ in range(times)])

    def update(self, other: Any) -> None:
        for key, times in counted(other).items():
            self[key] += times

    def subtract(self, other: Any) -> None:
        for key, times in counted(other).items():
            self[key] -= times

    def _combined(self, other: Any, combine: Callable[[int, int], int]) -> "Counter":
        every_key = list(self._keys) + [key for key in other if key not in self]
        keys = [key for key in every_key if combine(self[key], other[key]) > 0]
        return Counter(keys, [combine(self[key], other[key]) for key in keys])

    def _becomes(self, other: "Counter") -> "Counter":
        self._keys[:] = other._keys
        self._values[:] = other._values
        return self

    def __add__(self, other: "Counter") -> "Counter":
        return self._combined(other, lambda a, b: a + b)

    def __sub__(self, other: "Counter") -> "Counter":
        return self._combined(other, lambda a, b: a - b)

    def __and__(self, other: "Counter") -> "Counter":
        return self._combined(other, min)

    def __or__(self, other: Any) -> Dict:
        return self._combined(other, max) if isinstance(other, collections.Counter) else Dict.__or__(self, other)

    def __iadd__(self, other: "Counter") -> "Counter":
        return self._becomes(self + other)

    def __isub__(self, other: "Counter") -> "Counter":
        return self._becomes(self - other)

    def __iand__(self, other: "Counter") -> "Counter":
        return self._becomes(self & other)

    def __ior__(self, other: Any) -> "Counter":
        return self._becomes(self._combined(other, max))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, collections.Counter):
            return Dict.__eq__(self, other)
        return self <= other and counted(other) <= self

    def __le__(self, other: Any) -> bool:
        return all(self[key] <= other[key] for key in self) and all(self[key] <= other[key] for key in other)

    def __lt__(self, other: Any) -> bool:
        return self <= other and not other <= self


@dataclass(eq=False)
class Values:
    stands_for: ClassVar[type] = type({}.values())
    _items: Sequence[object]

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[object]:
        return iter(self._items)

    def __contains__(self, value: object) -> bool:
        return value in self._items


@dataclass(eq=False)
class Keys(Values):
    stands_for: ClassVar[type] = type({}.keys())


@dataclass(eq=False)
class Pairs:
    stands_for: ClassVar[type] = type({}.items())
    _keys: Sequence[object]
    _values: Sequence[object]

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[tuple[Any, Any]]:
        return zip(self._keys, self._values, strict=False)


def counted(items: Any = ()) -> Counter:
    if isinstance(items, dict):
        return Counter(list(items), list(items.values()))
    listed = list(items)
    keys = sets.unique(listed)
    return Counter(keys, [listed.count(key) for key in keys])


def with_default(factory: Callable[[], object]) -> DefaultDict:
    return DefaultDict([], [], factory)


def of_distinct(pairs: Sequence[tuple[object, object]]) -> Dict:
    return Dict([key for key, _ in pairs], [value for _, value in pairs])


def of_pairs(pairs: Iterable[tuple[object, object]]) -> Dict:
    made = Dict([], [])
    made.update(pairs)
    return made


def pairs_with(keys: Iterable[object], value: object) -> list[tuple[object, object]]:
    return [(key, value) for key in keys]


def values_for(keys: Sequence[object], given: Mapping[object, object]) -> list[object]:
    if len(given) != len(keys) or not all(key in given for key in keys):
        raise KeyError
    return [given[key] for key in keys]


def has_order(keys: Sequence[object], given: Mapping[object, object]) -> bool:
    return lists.same_items(keys, list(given))
