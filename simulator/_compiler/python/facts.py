"""What is found out too late for the code written so far. It is noted, and the trace starts again."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from simulator._compiler.python.shapes import Shape
from simulator._compiler.python.values import Site

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")
Variable = tuple[Site, str]  # Of a loop.


class Retrace(Exception):
    pass


class Known(set[K]):
    def learn(self, *keys: K) -> Retrace:
        self.update(keys)
        return Retrace()


class KnownAs(dict[K, V], Generic[K, V]):
    def learn(self, key: K, value: V) -> Retrace:
        self[key] = value
        return Retrace()


@dataclass
class Facts:
    # Lists and sets, by the site that makes them.
    changed: Known[Site] = field(default_factory=Known)
    growing: Known[Site] = field(default_factory=Known)
    unsteady_sources: Known[Site] = field(default_factory=Known)  # Its source changes while it is filled.
    item_shapes: KnownAs[Site, Shape] = field(default_factory=KnownAs)
    # What loops carry from one pass to the next.
    carried_shapes: KnownAs[Variable, Shape] = field(default_factory=KnownAs)
    carried_lists: KnownAs[Variable, type] = field(default_factory=KnownAs)
    changed_ambient: Known[Variable] = field(default_factory=Known)
    varying_ambient: Known[Variable] = field(default_factory=Known)
    reused_iterators: Known[Site] = field(default_factory=Known)
    untraced_asides: Known[Site] = field(default_factory=Known)  # Calls inside say(...) that need no second look.
    # The code tells 1 from True or 1.0, or one constant tuple from an equal one, so merges keep those apart.
    keeps_identities: bool = False

    def forget_shapes(self) -> None:
        self.item_shapes.clear()
        self.carried_shapes.clear()
