"""Facts that a trace discovers too late for the code already written. Each is recorded, and the trace restarts."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from simulator._compiler.ir.builder import Refusal
from simulator._compiler.python.shapes import Shape
from simulator._compiler.python.values import Site

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")
Variable = tuple[Site, str]  # A variable that a loop carries.
USUAL_REVISIONS, _MOST_REVISIONS = 6, 20
_KEEPS_GROWING = (
    "A list that lies inside another value keeps growing here. Use one flat list of pairs, and pick from it with a "
    "comprehension; or declare state, such as List(6, Pile(10))."
)


class Retrace(Exception):
    pass


class Unsettled(Refusal):
    """No further trace would help."""


class Known(set[K]):
    def learn(self, *keys: K) -> Retrace:
        self.update(keys)
        return Retrace()


class KnownAs(dict[K, V], Generic[K, V]):
    def __init__(self) -> None:
        self.revisions: Counter[K] = Counter()

    def learn(self, key: K, value: V) -> Retrace:
        self.revisions[key] = self.revisions[key] + 1 if key in self else 1
        if self.revisions[key] > _MOST_REVISIONS:
            raise Unsettled(_KEEPS_GROWING)
        self[key] = value
        return Retrace()


@dataclass
class Facts:
    # Lists and sets, by the site that makes them.
    changed: Known[Site] = field(default_factory=Known)
    growing: Known[Site] = field(default_factory=Known)
    needed_lists: Known[Site] = field(default_factory=Known)  # They are used for more than a short loop over them.
    taken_from_loops: Known[Site] = field(default_factory=Known)  # By break or return.
    # The iterable changes while the list is filled from it.
    unsteady_sources: Known[Site] = field(default_factory=Known)
    shared: dict[Site, Hashable] = field(default_factory=dict)  # Used after assignment to the state: its Finder's key.
    # Those that are kept in an object or in another list, and so lie in a heap. Each leads to one that shares its heap.
    lasting: dict[Site, Site] = field(default_factory=dict)
    copied_from: dict[Site, set[Site]] = field(default_factory=dict)  # Of the copies made where paths meet.
    inner_lists: Known[Site] = field(default_factory=Known)  # Those that have been put into another local list.
    changed_classes: Known[type] = field(default_factory=Known)  # Dataclasses whose objects need a heap.
    item_shapes: KnownAs[Site, Shape] = field(default_factory=KnownAs)
    # What loops carry from one pass to the next.
    carried_shapes: KnownAs[Variable, Shape] = field(default_factory=KnownAs)
    carried_lists: KnownAs[Variable, type] = field(default_factory=KnownAs)
    changed_ambient: Known[Variable] = field(default_factory=Known)
    varying_ambient: Known[Variable] = field(default_factory=Known)
    reused_iterators: Known[Site] = field(default_factory=Known)
    # Calls inside say(...) that are known to have no effect.
    harmless_narration: Known[Site] = field(default_factory=Known)
    # The code can tell 1 from True or 1.0, or a constant tuple from an equal one, so merges must keep them apart.
    keeps_identities: bool = False
    # A list that no code has filled so far is taken for one of numbers, which saves traces. If that leads to a
    # mistake, it is taken for empty instead.
    assumes_numbers: bool = True
    sets_shrink: bool = False
    sets_last: bool = False  # From one turn to the next.
    long_loops: Known[Site] = field(default_factory=Known)  # Loops that are too large to unroll.
    arms_apart: Known[Site] = field(default_factory=Known)  # Ladders whose similar arms cannot be merged.
    # Loops that cannot pause, since their variables cannot be saved.
    unpaused: Known[Site] = field(default_factory=Known)
    # Guessed facts and looked-up constants save time but can cause a refusal. Then a trace without them decides.
    has_guesses: bool = False
    is_literal: bool = False

    def start_literally(self) -> None:
        vars(self).update(vars(type(self)(is_literal=True)))

    def forget_shapes(self) -> None:
        self.item_shapes.clear()
        self.carried_shapes.clear()

    def make_lasting(self, *sites: Site) -> bool:
        """Returns whether that is news."""
        if new := [site for site in sites if site not in self.lasting]:
            self.lasting |= {site: site for site in new}
            self.carried_lists.clear()
            Facts.forget_shapes(self)
        return bool(new)
