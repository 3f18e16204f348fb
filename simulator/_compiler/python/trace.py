"""One pass over the source: the code that it writes, and what it knows on the way."""

from collections import Counter
from typing import Protocol

from simulator._compiler.ir.builder import Place
from simulator._compiler.ir.code import Code
from simulator._compiler.ir.number import Whole
from simulator._compiler.ir.widths import Profile, Widths
from simulator._compiler.python.aliases import Aliases
from simulator._compiler.python.effects import Effects
from simulator._compiler.python.facts import Facts, Retrace
from simulator._compiler.python.set_history import SetHistory
from simulator._compiler.python.shapes import Shapes
from simulator._compiler.python.values import Home, Located, Site, Value

Variables = dict[str, Value]


class Meeting(Protocol):
    lost_lanes: bool


class Trace:
    filler: int | None = None  # What a list stores where an item has no number of its own.

    def __init__(self, code: Code, facts: Facts, profile: Profile) -> None:
        self.code, self.facts = code, facts
        self.widths, self.shapes, self.effects = Widths(code, profile), Shapes(facts.keeps_identities), Effects()
        self.set_history = SetHistory(code, facts)
        self.is_outdated = False  # Like a Retrace, but the trace goes on and may learn more.
        self.ambient: Variables = {}  # Variables that pass through every call and branch. Never changed in place.
        self.junctions: list[Meeting] = []  # Those still open, the innermost last.
        self.loop_starts: list[int] = []  # Likewise, the time at which each run-time loop began.
        self.aliases = Aliases(self.effects, self.loop_starts)
        self.read_only_before: int | None = None  # While a strategy chooses: what is older is not its to change.
        self.lists_made: Counter[Site] = Counter()
        self.loops_made = 0
        self.warnings: dict[tuple[Place, str], None] = {}

    def warn(self, message: str, place: Place | None = None) -> None:
        self.warnings[(place or self.code.where)._replace(column=0), message] = None

    def note_list(self, home: Home, length: Whole) -> None:
        """A local list is made."""

    def with_identity(self, made: Located) -> Located:
        """A new local list that is known to be shared with the state."""
        raise NotImplementedError

    def keep_identities(self) -> Retrace:
        self.facts.keeps_identities = True
        self.facts.forget_shapes()
        return Retrace()
