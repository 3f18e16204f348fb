"""The one description of a game's state. Plain Python, kernels, positions and tables of games all follow it."""

import dataclasses
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from simulator._errors import FairdiceError, blame, place
from simulator._model.options import Rules
from simulator._model.rows import Rows
from simulator._model.state import (
    Anything,
    Count,
    Event,
    Field,
    Flag,
    Keyed,
    Labelled,
    List,
    Pile,
    Purpose,
    Record,
    Size,
    size_under,
    under,
    whole,
)

Path = tuple[str, ...]
ITEM, HEIGHT = "[]", "#"  # Steps in a path: the items of a list, and the height of a pile.
PLAYER: Path = ("players", ITEM)
SEAT, EXTRA_TURNS, FIRST_LEAF = range(3)  # Words of a state. The first two say whose turn is next.


class Owner(Enum):
    GAME = "the game as a whole"
    SEAT = "the player that the leaf's first index names"


class Part:
    """A declared field, at one place in the tree of records and lists."""

    def __init__(self, field: Field, path: Path, parent: "Part | None") -> None:
        self.field, self.path, self.parent = field, path, parent
        self.hidden: bool = field._hidden or bool(parent and parent.hidden and path[-1] != HEIGHT)
        self.purpose: Purpose = parent.purpose if parent and field._purpose_ is Purpose.POSITION else field._purpose_
        self.owner = Owner.SEAT if path[:2] == PLAYER else Owner.GAME
        self.lists: tuple[List, ...] = parent.lists if parent else ()  # The lists around it, the outermost first.
        if parent and isinstance(parent.field, List) and path[-1] == ITEM:
            self.lists += (parent.field,)
        self.parts = {
            step: Leaf(inner, (*path, step), self)
            if isinstance(inner, Count | Flag)
            else Part(inner, (*path, step), self)
            for step, inner in _inside(field).items()
        }

    @property
    def name(self) -> str:
        return next((step for step in reversed(self.path) if step not in (ITEM, HEIGHT) and step[0] != "."), "").lstrip(
            "_"
        )

    @property
    def sizes(self) -> tuple[Size, ...]:
        return tuple(around._size for around in self.lists)

    def parts_within(self) -> Iterator["Part"]:
        yield self
        for part in self.parts.values():
            yield from part.parts_within()


def _inside(field: Field) -> dict[str, Field]:
    if isinstance(field, Pile):
        return {HEIGHT: Count(), ITEM: field._item}
    if isinstance(field, List):
        return {ITEM: field._item}
    return field._fields if isinstance(field, Record) else {}


class Leaf(Part):
    """An array of numbers, with one dimension for each list around it."""

    def __init__(self, field: Count | Flag, path: Path, parent: Part) -> None:
        super().__init__(field, path, parent)
        self.number = field

    @property
    def is_flag(self) -> bool:
        return isinstance(self.field, Flag)

    @property
    def is_event(self) -> bool:
        return isinstance(self.field, Event)

    @property
    def in_pile(self) -> bool:
        return bool(self.lists) and isinstance(self.lists[-1], Pile)

    @property
    def is_shown(self) -> bool:
        """Whether `games()` and `turns()` have columns for it."""
        is_private = any(step.startswith("_") for step in self.path)
        return not (self.in_pile or is_private or isinstance(self.field, Anything))

    @property
    def range(self) -> tuple[int, int]:
        return self.number._min, self.number._max


@dataclass(frozen=True)
class Cell:
    """One number of the state."""

    leaf: Leaf
    indices: tuple[int, ...]
    word: int  # Its index in the state's row of words.
    # The keys of each table's rows.
    row_keys: Mapping[str, Sequence[str]] = dataclasses.field(default_factory=dict, compare=False)

    @property
    def seat(self) -> int | None:
        return self.indices[0] + 1 if self.leaf.owner is Owner.SEAT else None

    @property
    def name(self) -> str:
        """Its column name, without the seat, as in "coins", "piles_0_top" or "goods_ore"."""
        labels = map(self._label, self.leaf.lists, self.indices)
        steps = [next(labels) if step == ITEM else "height" if step == HEIGHT else step for step in self.leaf.path]
        return "_".join(steps[len(PLAYER) :] if self.seat else steps)

    def _label(self, around: List, index: int) -> str:
        if around._size in self.row_keys and not isinstance(around, Pile):
            return self.row_keys[str(around._size)][index]
        key = list(around._declared)[index] if isinstance(around, Keyed) else index
        return key.name.lower() if isinstance(key, Enum) else str(key)


class Schema:
    """A game's state, under any rules."""

    def __init__(self, game: type[Record]) -> None:
        self.root = Part(object.__new__(game), (), None)
        parts = list(self.root.parts_within())  # In the order of declaration.
        self.leaves = [part for part in parts if isinstance(part, Leaf)]
        self.record_classes = list(dict.fromkeys(type(part.field) for part in parts if isinstance(part.field, Record)))
        self._by_path = {leaf.path: leaf for leaf in self.leaves}
        # Leaves whose size depends on the rules come last, so that the others have the same offset under all rules.
        self.in_memory_order = sorted(self.leaves, key=lambda leaf: bool(_named(leaf.sizes)))
        self.size_names = sorted({name for leaf in self.leaves for name in _named(leaf.sizes)})
        starts = (leaf.number._start for leaf in self.leaves)
        each_start = (value for start in starts for value in (start if isinstance(start, list | tuple) else [start]))
        self._names = [
            "players",
            *self.size_names,
            *dict.fromkeys(value for value in each_start if isinstance(value, str)),
        ]
        self._layouts: dict[tuple[object, ...], Layout] = {}

    def leaf(self, *path: str) -> Leaf:
        return self._by_path[path]

    def layout(self, rules: Rules) -> "Layout":
        """The layout under these rules. Rules with equal sizes and start values share one, as in most sweeps."""
        try:
            given = [under(rules, name) for name in self._names]
        except Exception:  # Layout reports it, with the line of the declaration.
            return Layout(self, rules)
        if any(type(value) not in (int, Rows) and not _are_whole(value) for value in given):
            return Layout(self, rules)
        numbers = tuple(tuple(value.keys) if isinstance(value, Rows) else value for value in given)
        if numbers not in self._layouts:
            self._layouts[numbers] = Layout(self, rules)
        return self._layouts[numbers]


def _are_whole(value: object) -> bool:
    return type(value) is tuple and all(isinstance(item, int) for item in value)


def _named(sizes: Sequence[Size]) -> list[str]:
    return [size for size in sizes if isinstance(size, str) and size != "players"]


class Layout:
    """A game's state under one set of rules, as a row of 64-bit words. Checks all sizes and starts."""

    def __init__(self, schema: Schema, rules: Rules) -> None:
        self.schema = schema
        self.shapes: dict[Leaf, tuple[int, ...]] = {}
        self.starts: dict[Leaf, int | list[int]] = {}  # A list has a value for each index of the last dimension.
        self.offsets: dict[Leaf, int] = {}
        self.words = FIRST_LEAF
        tables = ((name, vars(rules).get(name)) for name in schema.size_names)
        self._row_keys = {name: list(rows.keys) for name, rows in tables if isinstance(rows, Rows)}
        for leaf in schema.in_memory_order:
            self.shapes[leaf] = tuple(_size(around, rules) for around in leaf.lists)
            self.starts[leaf] = start_of(leaf, rules)
            self.offsets[leaf] = self.words
            self.words += math.prod(self.shapes[leaf])

    def span(self, leaf: Leaf) -> slice:
        return slice(self.offsets[leaf], self.offsets[leaf] + math.prod(self.shapes[leaf]))

    def cells(self, leaf: Leaf) -> list[Cell]:
        indices = itertools.product(*map(range, self.shapes[leaf]))
        return [Cell(leaf, index, word, self._row_keys) for word, index in enumerate(indices, self.offsets[leaf])]

    def event_cells(self) -> list[Cell]:
        return self.cells_in_order([leaf for leaf in self.schema.leaves if leaf.is_event])

    def cells_in_order(self, leaves: Sequence[Leaf]) -> list[Cell]:
        """The leaves' cells in the order of declaration: all of one item of a list before the next item."""

        def places(leaf: Leaf) -> list[int | None]:
            part, found = self.schema.root, list[int | None]()
            for step in leaf.path:
                found.append(None if step == ITEM else list(part.parts).index(step))
                part = part.parts[step]
            return found

        def order(cell: Cell) -> list[int]:
            indices = iter(cell.indices)
            return [next(indices) if place is None else place for place in by_leaf[cell.leaf]]

        by_leaf = {leaf: places(leaf) for leaf in leaves}
        return sorted((cell for leaf in leaves for cell in self.cells(leaf)), key=order)

    @cached_property
    def shown(self) -> list[Cell]:
        return self.cells_in_order([leaf for leaf in self.schema.leaves if leaf.is_shown])

    def cell_at(self, word: int) -> Cell:
        leaf = next(leaf for leaf in self.offsets if self.span(leaf).start <= word < self.span(leaf).stop)
        indices, rest = [], int(word) - self.offsets[leaf]
        for size in reversed(self.shapes[leaf]):
            rest, index = divmod(rest, size)
            indices.append(index)
        return Cell(leaf, tuple(reversed(indices)), int(word), self._row_keys)


def _placed(field: Field, error: Exception) -> FairdiceError:
    return FairdiceError(blame(error, place(*field._declared_at_) if field._declared_at_[0] else ""))


def _size(field: List, rules: Rules) -> int:
    try:
        return max(size_under(rules, field._size), 0)
    except Exception as error:
        raise _placed(field, error) from error


def start_of(leaf: Leaf, rules: Rules) -> int | list[int]:
    shape = [_size(around, rules) for around in leaf.lists]

    def checked(start: object) -> int:
        return leaf.number._accept(leaf.name, start if leaf.is_flag else whole(start))

    try:
        if isinstance(leaf.number, Labelled):
            leaf.number._among(rules)
        if isinstance(leaf.number, Anything):
            return 0
        start = under(rules, leaf.number._start)
        if not isinstance(start, list | tuple | range):
            return checked(start)
        if not shape:
            raise FairdiceError(
                f"'{leaf.name}' is one number, and cannot start as a list. For several, "
                f"write {leaf.name} = List({len(start)}, Count(start={list(start)}))."
            )
        if len(start) < shape[-1] or (len(start) > shape[-1] and not isinstance(leaf.sizes[-1], str)):
            each = "seats" if leaf.sizes[-1] == "players" else "items"
            raise FairdiceError(
                f"'{leaf.name}' has {len(start)} start values for {shape[-1]} {each}. Give one for each."
            )
        return [checked(under(rules, value) if isinstance(value, str) else value) for value in start[: shape[-1]]]
    except Exception as error:
        raise _placed(leaf.field, error) from error
