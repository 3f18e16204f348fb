"""Constant arrays: rectangular constants of numbers, which kernels read from memory."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import cast

import numpy as np

from simulator._compiler.ir.builder import Refusal
from simulator._compiler.ir.memory import Array
from simulator._compiler.ir.number import BOOL, FLOAT, INT, USUAL_TYPES, Kind, Types, Whole
from simulator._compiler.python.values import CONSTANT, Indexable, Items, Located, Storage, Value

MOST_TABLE_ITEMS = 50_000_000
_KINDS = {"b": BOOL, "i": INT, "u": INT, "f": FLOAT}
_SHORT_ROW = 8


@dataclass(frozen=True)
class ArrayData:
    numbers: np.ndarray
    containers: tuple[type, ...]  # What Python has at each depth: a list, a tuple or a NumPy array.
    types: Types

    @property
    def kind(self) -> Kind:
        return _KINDS[self.numbers.dtype.kind] if self.numbers.size else INT


def as_grid(value: Value) -> ArrayData | None:
    containers: list[type] = []
    level = [value]
    while len(types := set(map(type, level))) == 1 and types <= {list, tuple}:
        containers += types
        level = list(chain.from_iterable(cast(list[Sequence[Value]], level)))
    are_numbers = containers and all(issubclass(cls, int | float | np.number | np.bool_) for cls in types)
    if not (are_numbers or types == {np.ndarray}):
        return None
    try:
        numbers = np.asarray(value)
    except ValueError:
        return None
    if numbers.size > MOST_TABLE_ITEMS:
        raise Refusal(f"This table has {numbers.size:,} items, and the limit is {MOST_TABLE_ITEMS:,}.")
    if numbers.dtype.kind not in _KINDS or not numbers.ndim:
        return None
    containers += [np.ndarray] * (numbers.ndim - len(containers))
    if any(issubclass(cls, np.generic | np.ndarray) for cls in types):
        return ArrayData(numbers, tuple(containers), USUAL_TYPES[_KINDS[numbers.dtype.kind]])
    is_too_wide = numbers.dtype.kind == "f" and types and not any(issubclass(cls, float) for cls in types)
    return None if is_too_wide else ArrayData(numbers, tuple(containers), frozenset(types))


@dataclass(eq=False)
class ArrayStorage(Storage):
    key: Hashable
    array: Array
    containers: tuple[type, ...]
    types: Types


class ConstantArray(Located, Indexable):
    """A constant array, or a row of one. `numbers` are the indices given so far."""

    storage: ArrayStorage

    @property
    def cls(self) -> type:
        return self.storage.containers[len(self.numbers)]

    @property
    def shape(self) -> Sequence[Whole]:
        return self.storage.array.dimensions[len(self.numbers) :]

    def length(self) -> Whole:
        return self.shape[0]

    def get(self, index: Whole) -> Value:
        part = self.part(index)
        if not (isinstance(part, ConstantArray) and isinstance(length := part.length(), int) and length <= _SHORT_ROW):
            return part
        origins = frozenset([CONSTANT] if part.cls is not tuple else [])
        # As Items it can merge with other lists.
        return Items([part.get(at) for at in range(length)], [], part.cls, origins)

    def part(self, index: Whole) -> Value:
        indices = [*self.numbers, index]
        if len(self.shape) > 1:
            return ConstantArray(self.storage, indices)
        return self.storage.array.load(indices).typed(self.storage.types)
