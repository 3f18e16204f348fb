"""A deck of patient tiles."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

MEDICINES = 5  # A die's faces, beside the star.
Tile = tuple[str, tuple[str, ...]]  # An animal and its medicines.


class Named(int):
    """A number that reads as a name. Rules and strategies count and index with it, and results show the name."""

    name: str

    def __repr__(self) -> str:
        return self.name


def numbered(names: Iterable[str]) -> tuple[Named, ...]:
    found = []
    for number, name in enumerate(names):
        found.append(Named(number))
        found[-1].name = name
    return tuple(found)


@dataclass(frozen=True)
class Deck:
    tiles: tuple[Tile, ...]
    source: str = field(compare=False)
    is_assumed: bool = False
    path: str = field(default="", compare=False)
    notes: tuple[str, ...] = field(default=(), compare=False)  # Notes on how its sheet was read.

    def __str__(self) -> str:
        return self.source

    @cached_property
    def animals(self) -> list[str]:
        return list(dict.fromkeys(animal for animal, _ in self.tiles))

    @cached_property
    def medicines(self) -> list[str]:
        return list(dict.fromkeys(medicine for _, medicines in self.tiles for medicine in medicines))

    @cached_property
    def doses(self) -> list[tuple[int, ...]]:
        """For each tile, how many of each medicine it needs."""
        unused = (0,) * (MEDICINES - len(self.medicines))
        return [tuple(needed.count(medicine) for medicine in self.medicines) + unused for _, needed in self.tiles]

    def label(self, tile: int) -> str:
        animal, medicines = self.tiles[tile]
        return f"{animal} ({' + '.join(medicines)})"

    def table(self) -> list[list[str]]:
        width = max(len(medicines) for _, medicines in self.tiles)
        header = ["animal", *(f"medicine_{number + 1}" for number in range(width))]
        return [header, *([animal, *medicines, *[""] * (width - len(medicines))] for animal, medicines in self.tiles)]


def _assumed() -> Deck:
    _, *rows = csv.reader(Path(__file__).with_name("assumed-deck.csv").read_text(encoding="utf-8").splitlines())
    return Deck(tuple((animal, tuple(filter(None, medicines))) for animal, *medicines in rows), "assumed", True)


ASSUMED = _assumed()
