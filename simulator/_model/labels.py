"""Labels: the known things of which a piece of state holds one, such as words, enum members or a constant's cards."""

import dataclasses
from collections import deque
from collections.abc import Callable, Sequence
from enum import Enum
from types import MemberDescriptorType

from simulator._model.rows import Row

MOST_LABELS = 1000
_LISTS = list | tuple | set | frozenset | deque


@dataclasses.dataclass(frozen=True)
class Identity:
    """The contents of an object that may change."""

    number: int


def contents(label: object) -> object:
    """What makes two labels one. A frozen dataclass goes by all its fields, whatever its own == leaves out."""
    if isinstance(label, str | int | float | tuple | Enum | None) and not isinstance(label, Row):
        return label
    if dataclasses.is_dataclass(label) and label.__dataclass_params__.frozen:  # type: ignore[union-attr]
        return type(label), [getattr(label, field.name) for field in dataclasses.fields(label)]
    return Identity(id(label))


def place_among(labels: Sequence[object], value: object) -> int | None:
    wanted = contents(value)
    return next((at for at, label in enumerate(labels) if label is value or contents(label) == wanted), None)


def distinct(labels: Sequence[object]) -> tuple[object, ...]:
    return tuple(label for at, label in enumerate(labels) if place_among(labels, label) == at)


def names_of_labels(labels: Sequence[object]) -> list[str]:
    """All different, for a column of categories."""
    names: list[str] = []
    for label in labels:
        name = label._name_ if isinstance(label, Row) else told(label)
        while name in names:
            name += "'"
        names.append(name)
    return names


def told(value: object, depth: int = 2, is_covered: Callable[[object, str], bool] = lambda owner, field: False) -> str:
    """A value of the game's in words. An object without a text of its own is told by its name or class, and its fields.

    Of a list in a field that `is_covered`, only the length is told.
    """
    if isinstance(value, Enum):
        return str(value.name)
    if isinstance(value, _LISTS) and not (isinstance(value, Row) or hasattr(value, "_fields")):
        items = sorted(value, key=repr) if isinstance(value, set | frozenset) else value
        return f"[{', '.join(told(item, depth, is_covered) for item in items)}]"
    if isinstance(value, dict):
        pairs = (f"{told(key, depth)}: {told(item, depth, is_covered)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    if has_own_text(value) and not _leads_to_covered(value, is_covered, depth):
        return str(value)

    def field_told(field: str, held: object) -> str:
        if isinstance(held, _LISTS) and is_covered(value, field):
            return f"{len(held)} in {field}"
        return f"{field} {told(held, depth - 1, is_covered)}"

    fields = {field: held for field, held in fields_of(value).items() if not isinstance(held, _LISTS) or len(held)}
    name = str(fields.pop("name")) if isinstance(fields.get("name"), str) else type(value).__name__
    parts = [part for field in fields.items() if depth and (part := field_told(*field)) != f"{field[0]} {name}"]
    return f"{name} ({', '.join(parts)})" if parts else name


def _leads_to_covered(value: object, is_covered: Callable[[object, str], bool], depth: int) -> bool:
    if isinstance(value, Row) or hasattr(value, "_part_"):  # A record of the state keeps its own secrets.
        return False
    return any(
        is_covered(value, field)
        if isinstance(held, _LISTS)
        else depth and _leads_to_covered(held, is_covered, depth - 1)
        for field, held in fields_of(value, with_private=True).items()
    )


def has_own_text(value: object) -> bool:
    cls = type(value)
    is_generated = dataclasses.is_dataclass(value) and hasattr(cls.__repr__, "__wrapped__")
    return cls.__str__ is not object.__str__ or not (cls.__repr__ is object.__repr__ or is_generated)


def fields_of(thing: object, with_private: bool = False) -> dict[str, object]:
    members = (member for cls in type(thing).__mro__ for member in vars(cls).items())
    slots = [name for name, member in members if isinstance(member, MemberDescriptorType)]
    names = [*getattr(thing, "__dict__", ()), *(name for name in slots if hasattr(thing, name) and name[:2] != "__")]
    return {name: object.__getattribute__(thing, name) for name in names if with_private or name[0] != "_"}
