"""What an expression can be while compiling: an ordinary Python object, a Num, or one of the classes here."""

import enum
from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Self, TypeAlias

from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.memory import Row
from simulator._compiler.ir.number import Num, Truth, Whole

Value: TypeAlias = object
Site: TypeAlias = Hashable  # An expression, with the calls that led to it. The same in every trace.
Family: TypeAlias = Hashable  # Values of one family merge into one value; others into a TaggedUnion.


class Marker(enum.Enum):
    UNBOUND = "a variable without a value"
    UNSET = "a value that is never read"  # Merges with anything, at no cost.
    CONSTANT = "the origin of a list that all games share"
    INSIDE = "the origin of a list that is kept inside another"
    CARRIED = "a list that a loop keeps in memory of its own"


UNBOUND, UNSET, CONSTANT, INSIDE, CARRIED = Marker


class Dynamic:
    """Anything but a number that depends on the game being played."""

    @property
    @abstractmethod
    def cls(self) -> type:
        """What it is to Python."""

    def described(self) -> str:
        return _a(self.cls)

    def inner(self) -> Sequence[Value]:
        """The values that it refers to."""
        return ()


@dataclass(eq=False)
class TaggedUnion(Dynamic):
    """Whichever of its cases the tag names. A case is a constant, such as a word or None, or of a family of its own."""

    tag: Whole
    cases: dict[int, Value]

    @property
    def cls(self) -> type:
        return object

    def described(self) -> str:
        return " or ".join(map(described, list(self.cases.values())[:3]))

    def inner(self) -> Sequence[Value]:
        return list(self.cases.values())


def alternatives(value: Value) -> list[tuple[Truth, Value]]:
    if isinstance(value, TaggedUnion):
        return [(ar.equal(value.tag, tag), case) for tag, case in value.cases.items()]
    return [(True, value)]


def heap_of(value: Value) -> "Storage | None":
    """The heap in which the value is an object, whichever case it is."""
    heaps = {case.storage.heap if isinstance(case, Located) else None for case in cases_of(value)}
    return heaps.pop() if len(heaps) == 1 else None


def cases_of(value: Value) -> Sequence[Value]:
    return value.inner() if isinstance(value, TaggedUnion) else [value]


@dataclass(eq=False)
class Items(Dynamic):
    """A tuple, list or set that is never changed, so it needs no memory. An item is there only where its guard holds.

    `origins` are the sites that made a list or set. If it turns out to be changed, they make it in memory instead.
    `born` tells apart the lists of one site, by when they were made. 0 is any time.
    """

    items: list[Value]
    guards: list[Truth] = field(default_factory=list)
    kind: type = tuple
    origins: frozenset[Site] = frozenset()
    born: frozenset[int] = frozenset()

    def __post_init__(self) -> None:
        self.guards = self.guards or [True] * len(self.items)

    @property
    def cls(self) -> type:
        return self.kind

    @property
    def is_dense(self) -> bool:
        return all(guard is True for guard in self.guards)

    def inner(self) -> Sequence[Value]:
        return self.items


class Indexable(Dynamic):
    """A sequence that is read item by item. Indices are in range by the time they get here."""

    @abstractmethod
    def length(self) -> Whole: ...

    @abstractmethod
    def get(self, index: Whole) -> Value: ...

    @property
    def lies_in_place(self) -> bool:
        """Whether reading an item only reads memory."""
        return isinstance(self, Located)

    def place_of(self, key: Value) -> Value:
        """The index for a key, where that may be something else."""
        return key

    def reaches(self, index: Whole) -> Truth:
        """Whether a loop over it goes on to this index."""
        return ar.less(index, self.length())

    def identity(self) -> Whole:
        """The same for all that stand for one list, where that is kept track of. Otherwise 0."""
        return 0


View = Items | Indexable


class Changeable(Indexable):
    @property
    def is_permanent(self) -> bool:
        """Whether it lies in one place for the whole game, and is never replaced."""
        return False

    @property
    def can_resize(self) -> bool:
        return True

    @abstractmethod
    def allow_change(self, grows: bool) -> None:
        """Refuses, unless it may be changed here."""

    @abstractmethod
    def set(self, index: Whole, value: Value) -> None: ...

    @abstractmethod
    def resize(self, length: Whole) -> None: ...

    def rows_to_reorder(self) -> list[Row] | None:
        """The memory of its items, if they can be moved there as they are."""
        return None

    @abstractmethod
    def is_same(self, other: "Changeable") -> Truth: ...


class Made(Changeable):
    """A list that the traced code makes."""

    @abstractmethod
    def append(self, value: Value) -> None: ...

    @abstractmethod
    def become(self, source: View) -> None:
        """Takes the length and items of another sequence."""

    @abstractmethod
    def recast(self, kind: type) -> "Made":
        """It has just been made, and is a tuple or a set from now on."""


@dataclass(eq=False)
class Computed(Indexable):
    """The items of something else, for as long as one operation reads them."""

    count: Callable[[], Whole]
    item: Callable[[Whole], Value]
    goes_on: Callable[[Whole], Truth] | None = None

    @property
    def cls(self) -> type:
        return tuple

    def length(self) -> Whole:
        return self.count()

    def get(self, index: Whole) -> Value:
        return self.item(index)

    def reaches(self, index: Whole) -> Truth:
        return self.goes_on(index) if self.goes_on else super().reaches(index)


class Storage:
    """Where something lies in memory. `key` finds it again in another trace."""

    key: Hashable
    # Storages with one heap hold objects of related classes, each found by one number that means the same in all.
    heap: "Storage | None" = None


class Located(Dynamic):
    """Something in memory, found from a fixed `storage` by some numbers. Those numbers can merge after a branch.

    `births` says where and when the reference was taken, for a home that has to know.
    """

    def __init__(
        self, storage: Storage, numbers: Sequence[Whole] = (), births: frozenset[tuple[Site, int]] = frozenset()
    ):
        self.storage, self.numbers, self.births = storage, tuple(numbers), births


class Composite(Dynamic):
    """Made of a fixed number of other values, which merge one by one."""

    @property
    @abstractmethod
    def family(self) -> Family: ...

    @abstractmethod
    def with_inner(self, values: Sequence[Value]) -> Self: ...

    @property
    def outlasts_trace(self) -> bool:
        """Whether its family is the same in another trace."""
        return True


@dataclass(eq=False)
class Instance(Composite):
    """An object made in play, whose fields never change: a dataclass's, or one of the prelude's dicts."""

    of: type
    fields: dict[str, Value]

    @property
    def cls(self) -> type:
        return getattr(self.of, "stands_for", self.of)

    @property
    def family(self) -> Family:
        return Instance, self.of

    def inner(self) -> Sequence[Value]:
        return list(self.fields.values())

    def with_inner(self, values: Sequence[Value]) -> Self:
        return replace(self, fields=dict(zip(self.fields, values, strict=True)))


@dataclass(eq=False)
class Bound(Composite):
    """A function with its first arguments given."""

    function: Value
    arguments: tuple[Value, ...]

    @property
    def cls(self) -> type:
        return type(self.described)

    @property
    def family(self) -> Family:
        return Bound, self.function, len(self.arguments)

    def inner(self) -> Sequence[Value]:
        return self.arguments

    def with_inner(self, values: Sequence[Value]) -> Self:
        return replace(self, arguments=tuple(values))


@dataclass(frozen=True)
class Primitive:
    """A function that the compiler carries out itself. It takes the tracer first."""

    carry_out: Callable[..., Value]
    methods: tuple[tuple[str, "Primitive"], ...] = ()  # Its attributes, which take the same first arguments.


def is_static(value: Value) -> bool:
    return not isinstance(value, (Num, Dynamic))


def class_of(value: Value) -> type:
    """Not for a Num or a TaggedUnion, which may be of several."""
    return value.cls if isinstance(value, Dynamic) else type(value)


def is_a(value: Value, *classes: type) -> bool:
    return issubclass(class_of(value), classes)


def reached_from(value: Value) -> Iterator[Value]:
    """The value, and all that it refers to."""
    seen, pending = set(), [value]
    while pending:
        if id(found := pending.pop()) not in seen:
            seen.add(id(found))
            yield found
            if isinstance(found, Dynamic):
                pending += found.inner()


def constant(value: Value) -> Value:
    """As an ordinary Python object, if all of it is known."""
    if not (isinstance(value, Items) and value.is_dense and issubclass(value.kind, list | tuple | set | frozenset)):
        return value
    parts = list(map(constant, value.items))
    return getattr(value.kind, "_make", value.kind)(parts) if all(map(is_static, parts)) else value


def _a(cls: type) -> str:
    name = {"ndarray": "NumPy array", "Dice": "Dice value"}.get(cls.__name__, cls.__name__)
    return f"{'an' if name[0].lower() in 'aeiou' else 'a'} {name}"


def described(value: Value) -> str:
    if isinstance(value, Dynamic):
        return value.described()
    if isinstance(value, Num | int | float):
        return "a number"
    if isinstance(value, Marker):
        return value.value
    return repr(value) if isinstance(value, str | None) else _a(type(value))
