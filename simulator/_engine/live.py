"""A game's state as Python objects that check every change, and its conversion to a row of words."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, repeat
from typing import Any, Self, SupportsIndex, cast

import numpy as np

from simulator._engine.assigned import AssignedLists
from simulator._errors import FairdiceError, suggest
from simulator._model.design import Design
from simulator._model.game import Game, Player
from simulator._model.schema import HEIGHT, ITEM, Cell, Leaf, Part, start_of
from simulator._model.state import (
    Anything,
    Count,
    Flag,
    InPlay,
    Keyed,
    Labelled,
    List,
    Pile,
    Purpose,
    Record,
    size_under,
    start_of_made,
)
from simulator._model.state_messages import (
    READ_ONLY,
    declaration_for,
    fixed_size_message,
    no_list_message,
    undeclared_message,
    whole_record_message,
)

_NOTHING = object()


class LiveState:
    def __init__(self, match: InPlay, design: Design) -> None:
        self.match, self.layout = match, design.layout
        self.assigned = AssignedLists(self, design)
        self.changes = 0
        self.root: Any = self._created(self.layout.schema.root, 0, None)
        for memory in filter(None, dict.fromkeys(strategy._memory_ for strategy in design.line_up)):
            vars(self.root)[memory.path[0]] = self._created(memory, 0, None)

    def _start(self, leaf: Leaf) -> int | list[int]:
        return self.layout.starts[leaf] if leaf in self.layout.starts else start_of(leaf, self.match.rules)

    def _created(self, part: Part, index: int, owner: Record | None) -> object:
        field = part.field
        if isinstance(part, Leaf):
            start = self._start(part)
            return self._value(part, start[index] if isinstance(start, list) else start)
        if isinstance(field, List):
            size = 0 if isinstance(field, Pile) else size_under(self.match.rules, field._size)
            item = part.parts[ITEM]
            if isinstance(item, Leaf) and not isinstance(start := self._start(item), list):
                return self.holding(part, [self._value(item, start)] * size)
            return self.holding(part, [self._created(item, at, owner) for at in range(size)])
        record = object.__new__(type(field))
        owner = record if isinstance(record, Player) else owner
        vars(record).update(_match_=self.match, _owner=owner, _part_=part)
        if part.path[-1:] == (ITEM,):
            vars(record)["_index_"] = index
        vars(record).update({name: self._created(inner, index, owner) for name, inner in part.parts.items()})
        return record

    def adopt(self, record: Record) -> None:
        """Gives a record that is made in play its first values. Its lists are plain ones."""
        if isinstance(record, Game | Player):
            raise FairdiceError(f"A {type(record).__name__} cannot be made in play. Use those that there are.")
        vars(record).update(_match_=self.match, _owner=self.match.asked)
        vars(record).update({name: start_of_made(field, self.match.rules) for name, field in record._fields.items()})

    def _value(self, leaf: Leaf, number: int) -> object:
        if isinstance(leaf.number, Labelled):
            return leaf.number._among(self.match.rules)[number]
        return None if isinstance(leaf.number, Anything) else number

    def _number(self, leaf: Leaf, value: Any) -> int:
        if isinstance(leaf.number, Labelled):
            return leaf.number._place_of(self.match.rules, leaf.name, value)
        if isinstance(leaf.number, Anything) and (leaf.number._cls or not isinstance(value, int)):
            return 0
        return value

    def numbers(self, leaf: Leaf) -> list[int]:
        """All numbers of a leaf that is not in a pile."""
        values = list(self.reached(leaf.path))
        is_coded = isinstance(leaf.number, Labelled | Anything)
        return [self._number(leaf, value) for value in values] if is_coded else values

    def holding(self, part: Part, items: list[object]) -> "_CheckedList | _CheckedDict":
        if isinstance(part.field, Keyed):
            return _CheckedDict(self, part, dict(zip(part.field._declared, items, strict=True)))
        return _CheckedList(self, part, items)

    def allow_change(self, part: Part) -> None:
        if self.match.asked is not None and part.purpose is not Purpose.MEMORY:
            raise FairdiceError(READ_ONLY)
        self.changes += 1

    def assign(self, record: Record, name: str, value: object) -> None:
        attributes, field = vars(record), record._fields.get(name)
        if part := attributes.get("_part_"):
            self.allow_change(part)
        elif self.match.asked is not None and record._owner is None:
            raise FairdiceError(READ_ONLY)
        if not field:
            if not (setter := getattr(getattr(type(record), name, None), "fset", None)):
                raise FairdiceError(undeclared_message(type(record), name, declaration_for(type(value))))
            setter(record, value)
        elif part:
            attributes[name] = self.replacing(part.parts[name], attributes[name], value)
        else:
            attributes[name] = self._as_held(field, name, value) if isinstance(field, Count | Flag) else value

    def _as_held(self, field: Count | Flag, name: str, value: object) -> object:
        if isinstance(field, Labelled):
            return field._among(self.match.rules)[field._place_of(self.match.rules, name, value)]
        return field._accept(name, value)

    def replacing(self, part: Part, old: object, new: object) -> object:
        """The value to store when `new` is assigned. After `hand += [1]`, Python assigns a list to itself."""
        return old if new is old and isinstance(part.field, List) else self.accepted(part, new)

    def accepted(self, part: Part, new: Any) -> object:
        field = part.field
        if isinstance(part, Leaf):
            return self._as_held(part.number, part.name, new)
        if not isinstance(field, List):
            raise FairdiceError(whole_record_message(part.name))
        if isinstance(new, deque):
            raise FairdiceError(no_list_message(part.name))
        items = self.checked(part, new)
        if not isinstance(new, dict if isinstance(field, Keyed) else list):
            return self.holding(part, items)
        lender = new.stop_checking() if isinstance(new, _CheckedList | _CheckedDict) else None
        with self.assigned.assigning():
            return self.assigned.taken(part, new, items, lender)

    def checked(self, part: Part, new: Any, kept: list[object] | None = None) -> list[object]:
        """The items of `new`, checked against the list's size and range. `kept` are the items that it had before."""
        field = cast(List, part.field)
        if isinstance(field, Keyed):
            if not isinstance(new, Mapping) or new.keys() != field._declared.keys():
                raise FairdiceError(f"'{part.name}' takes a dict with the keys {list(field._declared)}, not {new!r}.")
            new = [new[key] for key in field._declared]
        items, size = list(new), max(size_under(self.match.rules, field._size), 0)
        if isinstance(field, Pile) and len(items) > size:
            raise _overflow(part, size)
        if not isinstance(field, Pile) and len(items) != size:
            raise FairdiceError(f"'{part.name}' has {size} items, and cannot be given {len(items)}.")
        before = chain(kept or (), repeat(_NOTHING))
        with self.assigned.assigning():
            return [self.replacing(part.parts[ITEM], old, item) for old, item in zip(before, items, strict=False)]

    def words(self) -> np.ndarray:
        words = np.zeros(self.layout.words, np.int64)
        for leaf in self.layout.offsets:
            span = words[self.layout.span(leaf)]
            if leaf.in_pile:
                for row, pile in zip(self._rows(leaf, span), self.reached(leaf.path[:-1]), strict=False):
                    row[: len(pile)] = [self._number(leaf, item) for item in pile]
            else:
                span[:] = self.numbers(leaf)
        return words

    def number_at(self, cell: Cell) -> int:
        found, indices = self.root, iter(cell.indices)
        for step in cell.leaf.path:
            if step == ITEM:
                items, index = list(found.values()) if isinstance(found, dict) else found, next(indices)
                if index >= len(items):
                    return 0
                found = items[index]
            else:
                found = len(found) if step == HEIGHT else vars(found)[step]
        return int(self._number(cell.leaf, found))

    def _rows(self, leaf: Leaf, words: np.ndarray) -> np.ndarray:
        return words.reshape(-1, max(self.layout.shapes[leaf][-1], 1))

    def reached(self, path: tuple[str, ...]) -> Iterator[Any]:
        """Every object at a path, in the order of its indices."""
        found = [self.root]
        for step in path:
            if step == ITEM:
                found = [item for holder in found for item in (holder.values() if isinstance(holder, dict) else holder)]
            else:
                found = [len(holder) if step == HEIGHT else vars(holder)[step] for holder in found]
        return iter(found)


def _overflow(part: Part, size: int) -> FairdiceError:
    return FairdiceError(f"'{part.name}' overflows: it is full with {size} items. Declare it larger.")


class _CheckedList(list[Any]):
    """A List or Pile in play."""

    def __init__(self, state: LiveState, part: Part, items: Iterable[object]) -> None:
        super().__init__(items)
        self._state, self._part, self.item = state, part, part.parts[ITEM]

    def stop_checking(self) -> Part:
        """Turns into a plain list, as it is assigned to a place with other limits. Returns its old place."""
        self.__class__ = _AssignedList  # type: ignore[assignment]
        return self._part

    def _allow_resize(self) -> None:
        self._state.allow_change(self._part)
        if not isinstance(self._part.field, Pile):
            raise FairdiceError(fixed_size_message(self._part.name))

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, int) and not -len(self) <= index < len(self):
            raise FairdiceError(
                f"Index {index} is out of range: '{self._part.name}' has {len(self)} items, counted from 0."
            )
        return super().__getitem__(index)

    def __setitem__(self, index: Any, value: Any) -> None:
        self._state.allow_change(self._part)
        if isinstance(index, slice):
            items = list(self)
            items[index] = value
            self._refill(items)
        else:
            super().__setitem__(index, self._state.replacing(self.item, self[index], value))

    def _refill(self, items: list[object]) -> None:
        """Replaces all items. Inner lists that move count as assigned to their new places."""
        super().__setitem__(slice(None), self._state.checked(self._part, items, list(self)))

    def append(self, value: object) -> None:
        self._allow_resize()
        if len(self) >= size_under(self._state.match.rules, self.item.sizes[-1]):
            raise _overflow(self._part, len(self))
        super().append(self._state.accepted(self.item, value))

    def extend(self, values: Iterable[object]) -> None:
        for value in list(values) if values is self else values:
            self.append(value)

    def insert(self, index: SupportsIndex, value: object) -> None:
        self.append(value)
        super().insert(index, super().pop())

    def __iadd__(self, values: Iterable[object]) -> Self:  # type: ignore[misc]
        self.extend(values)
        return self

    def __imul__(self, times: SupportsIndex) -> Self:
        self._allow_resize()
        self[:] = list(self) * times
        return self

    def sort(self, **keywords: Any) -> None:
        self._state.allow_change(self._part)
        self._refill(sorted(self, **keywords))

    def reverse(self) -> None:
        self._state.allow_change(self._part)
        self._refill(self[::-1])

    def __reduce__(self) -> tuple[type, tuple[list[object]]]:
        return list, (list(self),)  # So that copy.copy gives a plain list.


def _shrinking(method: Callable[..., object]) -> Callable[..., object]:
    def shrink(row: _CheckedList, *arguments: object) -> object:
        row._allow_resize()
        return method(row, *arguments)

    return shrink


for _name in ("pop", "remove", "clear", "__delitem__"):
    setattr(_CheckedList, _name, _shrinking(getattr(list, _name)))


class _CheckedDict(dict[object, object]):
    """A declared dict in play."""

    def __init__(self, state: LiveState, part: Part, items: Mapping[object, object]) -> None:
        super().__init__(items)
        self._state, self._part = state, part

    def stop_checking(self) -> Part:
        self.__class__ = _AssignedDict  # type: ignore[assignment]
        return self._part

    def __missing__(self, key: object) -> object:
        raise FairdiceError(f"'{self._part.name}' has no key {key!r}, and its keys are fixed. {suggest(key, self)}")

    def __setitem__(self, key: object, value: object) -> None:
        self._state.allow_change(self._part)
        super().__setitem__(key, self._state.replacing(self._part.parts[ITEM], self[key], value))

    def update(self, other: Any = (), /, **named: object) -> None:
        for key, value in dict(other, **named).items():
            self[key] = value

    def __ior__(self, other: Any) -> Self:  # type: ignore[misc]
        self.update(other)
        return self

    def setdefault(self, key: object, default: object = None) -> object:
        return self[key]

    def _refuse_removal(self, *arguments: object) -> Any:
        raise FairdiceError(f"The keys of '{self._part.name}' are fixed. Set a value to 0 instead of removing it.")

    pop = popitem = clear = __delitem__ = _refuse_removal


class _AssignedList(list[object]):
    pass


class _AssignedDict(dict[object, object]):
    pass
