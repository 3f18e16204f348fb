"""Labels: the known things of which a piece of state holds one, such as words, enum members or a constant's cards."""

import dataclasses
from collections.abc import Sequence
from enum import Enum

from simulator._model.rows import Row

MOST_LABELS = 1000


def contents(label: object) -> object:
    """What makes two labels one. A frozen dataclass goes by all its fields, whatever its own == leaves out."""
    if isinstance(label, str | int | float | tuple | Enum | None) and not isinstance(label, Row):
        return label
    if dataclasses.is_dataclass(label) and label.__dataclass_params__.frozen:  # type: ignore[union-attr]
        return type(label), [getattr(label, field.name) for field in dataclasses.fields(label)]
    return id(label), object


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


def told(value: object, depth: int = 2) -> str:
    """A value of the game's in words. An object without a text of its own is told by its class and its fields."""
    if isinstance(value, Enum):
        return str(value.name)
    if isinstance(value, list | tuple | set | frozenset) and not (isinstance(value, Row) or hasattr(value, "_fields")):
        items = sorted(value, key=repr) if isinstance(value, set | frozenset) else value
        return f"[{', '.join(told(item, depth) for item in items)}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{told(key, depth)}: {told(item, depth)}' for key, item in value.items())}}}"
    if has_own_text(value):
        return str(value)
    name = type(value).__name__
    fields = (f"{field} {told(held, depth - 1)}" for field, held in fields_of(value).items())
    return f"{name}({', '.join(fields)})" if depth else name


def has_own_text(value: object) -> bool:
    cls = type(value)
    is_generated = dataclasses.is_dataclass(value) and hasattr(cls.__repr__, "__wrapped__")
    return cls.__str__ is not object.__str__ or not (cls.__repr__ is object.__repr__ or is_generated)


def fields_of(thing: object, with_private: bool = False) -> dict[str, object]:
    slots = [name for cls in type(thing).__mro__ for name in vars(cls).get("__slots__", ())]
    names = [*getattr(thing, "__dict__", ()), *(name for name in slots if hasattr(thing, name))]
    return {name: object.__getattribute__(thing, name) for name in names if with_private or name[0] != "_"}
