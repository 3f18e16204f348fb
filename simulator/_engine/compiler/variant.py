"""What a kernel is built for, beside the game, the number of players and the strategies' classes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from simulator._model.design import Design
from simulator._model.state import List, Record, size_under


@dataclass(frozen=True)
class Variant:
    detail: bool
    has_mistakes: bool
    # Loops over lists of a known size unroll, which is much faster. Only the printed rules' sizes are compiled in,
    # so that one further kernel serves all other sizes.
    sizes: tuple[tuple[str, int], ...]

    @classmethod
    def of(cls, designs: Sequence[Design], detail: bool) -> "Variant":
        first = designs[0]
        printed = type(first.rules)()
        vars(printed)["players"] = first.players
        names = sorted(set(_size_names(object.__new__(first.game))))
        try:
            sizes = tuple((name, size_under(printed, name)) for name in names)
        except Exception:  # The printed rules need not make sense at this table.
            sizes = ()
        are_printed = all(size_under(design.rules, name) == size for design in designs for name, size in sizes)
        return cls(detail, any(any(design.mistakes) for design in designs), sizes if are_printed else ())


def _size_names(field: Any) -> Iterator[str]:
    if isinstance(field, List):
        yield from [field._size] if isinstance(field._size, str) else []
        yield from _size_names(field._item)
    elif isinstance(field, Record):
        for part in field._fields.values():
            yield from _size_names(part)
