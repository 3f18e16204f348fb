"""What earlier traces have found out about a game's state."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field

from simulator._compiler.python.facts import Facts, Known
from simulator._compiler.python.shapes import Shape
from simulator._compiler.python.values import Site
from simulator._model.schema import Path


@dataclass
class ClassFacts:
    """Of the objects that share a heap."""

    classes: list[type] = field(default_factory=list)
    fields: dict[str, bool] = field(default_factory=dict)  # With whether every object has it from the start.


@dataclass
class GameFacts(Facts):
    written: Known[Path] = field(default_factory=Known)  # Leaves that do not keep their start value.
    read_events: Known[Path] = field(default_factory=Known)
    changed_dicts: Known[Path] = field(default_factory=Known)
    outlived: Known[Path] = field(default_factory=Known)  # Lists that are still in use after they were replaced,
    holders: Known[Site] = field(default_factory=Known)  # and where they were taken.
    # Lists that may be one with another name, each with all the lists that it may be one with.
    sharing: dict[Path, frozenset[Path]] = field(default_factory=dict)
    followed: Known[Path] = field(default_factory=Known)  # Those of them that an old name must find.
    mixed_piles: Known[Path] = field(default_factory=Known)  # Plain piles that hold more than numbers.
    filled_piles: Known[Path] = field(default_factory=Known)  # With numbers, and not just with assumed ones.
    # By the class at their root, and by whether a strategy makes them.
    objects: dict[tuple[type, bool], ClassFacts] = field(default_factory=dict)
    # The sites of the lasting lists, in the order in which they were first met, with whether a strategy makes them.
    list_sites: dict[Site, bool] = field(default_factory=dict)
    list_kinds: Known[type] = field(default_factory=Known)
    stored_shapes: dict[Hashable, Shape] = field(default_factory=dict)
    widenings: Counter[Hashable] = field(default_factory=Counter)  # In how many traces each of those has grown.

    def forget_shapes(self) -> None:
        super().forget_shapes()
        self.stored_shapes.clear()
        self.widenings.clear()
