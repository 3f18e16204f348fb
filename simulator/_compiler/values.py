"""What an expression can be while compiling, beside a Num or an ordinary Python object."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

from simulator._compiler.arithmetic import Num


class _Marker:
    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return self.name


UNBOUND = _Marker("a variable without a value")
UNSET = _Marker("a value that is never read")  # Merges with anything, at no cost.


class Dynamic:
    """Anything that depends on the game being played."""

    def described(self) -> str:
        return "a list"


@dataclass(eq=False)
class Tagged(Dynamic):
    """One of several objects that are not numbers, such as words or None; or, where the tag is 0, `other`."""

    tag: Any
    symbols: tuple[Any, ...]
    other: Any = UNSET

    def described(self) -> str:
        return " or ".join(repr(symbol) for symbol in self.symbols[:3])


@dataclass(eq=False)
class Items(Dynamic):
    """A tuple or list that is never changed, so it needs no memory. An item is there only where its guard holds.

    `origins` are the expressions that made a list. If it turns out to be changed, they make it in memory instead.
    """

    items: list[Any]
    guards: list[Any] = field(default_factory=list)
    origins: frozenset[Hashable] = frozenset()
    is_row: bool = False  # Of a table.

    def __post_init__(self) -> None:
        self.guards = self.guards or [True] * len(self.items)

    @property
    def is_dense(self) -> bool:
        return all(guard is True for guard in self.guards)

    def described(self) -> str:
        return "a list" if self.origins else "a tuple"


@dataclass(eq=False)
class Distinct(Dynamic):
    """A set, as a sequence without repeats."""

    members: Any

    def described(self) -> str:
        return "a set"


class Located(Dynamic):
    """Something in memory, found from a fixed `home` by some numbers. Those numbers can merge after a branch."""

    def __init__(self, home: Any, numbers: Sequence[Any] = ()) -> None:
        self.home, self.numbers = home, tuple(numbers)


class Indexable(Dynamic):
    """A sequence that is read item by item. Indices are in range by the time they get here."""

    is_list = False

    def length(self) -> Any:
        raise NotImplementedError

    def get(self, index: Any) -> Any:
        raise NotImplementedError


class Computed(Indexable):
    """A range, or enumerate, zip or reversed of something indexable."""

    def __init__(self, length: Callable[[], Any], get: Callable[[Any], Any]) -> None:
        self.length, self.get = length, get  # type: ignore[method-assign, assignment]

    def described(self) -> str:
        return "a range, enumerate, zip or reversed"


@dataclass(eq=False)
class Bound(Dynamic):
    """A function with its first arguments given."""

    function: Any
    arguments: tuple[Any, ...]

    def described(self) -> str:
        return "a method"


@dataclass(eq=False)
class Closure:
    """A lambda or inner function, with the frame that it was made in."""

    definition: Any
    frame: Any
    defaults: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Primitive:
    """A function that the compiler carries out itself. It takes the tracer first."""

    carry_out: Callable[..., Any]


def is_static(value: Any) -> bool:
    return not isinstance(value, Num | Dynamic)


def described(value: Any) -> str:
    if isinstance(value, Dynamic):
        return value.described()
    if isinstance(value, Num | int | float):
        return "a number"
    return repr(value) if isinstance(value, str | _Marker | None) else f"a {type(value).__name__}"
