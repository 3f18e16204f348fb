"""The state of one pass over the source: the code written so far, and what is known along the way."""

from collections import Counter
from collections.abc import Collection, Sequence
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
from simulator._compiler.python.values import Located, Made, Site, Storage, Value

Variables = dict[str, Value]


class OpenJunction(Protocol):
    lost_lanes: bool


class Trace:
    def __init__(self, code: Code, facts: Facts, profile: Profile) -> None:
        self.code, self.facts = code, facts
        # What a list stores for a number that an item of another shape lacks. Whatever lay there before would be
        # taken for a width by the pilot, and be seen by a bot.
        self.filler = 0 if code.lanes == 1 else None
        self.widths, self.shapes, self.effects = Widths(code, profile), Shapes(facts.keeps_identities), Effects()
        self.set_history = SetHistory(code, facts)
        self.is_outdated = False  # The trace must restart, but goes on first, since it may learn more facts.
        self.ambient: Variables = {}  # Variables that pass through every call and branch. Never changed in place.
        self.junctions: list[OpenJunction] = []  # The junctions that are still open, the innermost last.
        self.loop_starts: list[int] = []  # When each open run-time loop began, the innermost last.
        self.loop_keys: list[Site] = []
        self.counters: Collection[
            str
        ] = ()  # Ambient variables that no function declares, so that all loops carry them.
        self.aliases = Aliases(self.effects, self.loop_starts)
        self.read_only_before: int | None = None  # While a strategy chooses, it may not change anything older.
        self.lists_made: Counter[Site] = Counter()
        self.latest_list = 0  # When it was made.
        self.widened_lists: set[Site] = set()
        self.loops_made = 0
        self.is_probing = False  # Code is being written only to see what it would give.
        self.has_assumed_numbers = False
        self.warnings: dict[tuple[Place, str], None] = {}

    def warn(self, message: str, place: Place | None = None) -> None:
        self.warnings[(place or self.code.where)._replace(column=0), message] = None

    def note_list(self, storage: Storage, length: Whole) -> None:
        """Called whenever a local list is made."""

    def item_read(self, holder: Storage, place: Sequence[Whole], value: Value) -> Value:
        """Called with whatever is read from a list in memory, or from a number of the state."""
        return value

    def before_putting(self, holder: Storage, place: Sequence[Whole], value: Value) -> None:
        """Likewise, before it is written."""

    def with_identity(self, made: Located) -> Located:
        """Gives an identity to a new local list that is known to be shared with the state."""
        raise NotImplementedError

    def lasting_list(self, origin: Site, kind: type) -> Made:
        """A new, empty list in a heap."""
        raise NotImplementedError

    def stop_assuming_numbers(self) -> Retrace:
        self.facts.assumes_numbers = False
        self.facts.forget_shapes()
        return Retrace()

    def keep_identities(self) -> Retrace:
        self.facts.keeps_identities = True
        self.facts.forget_shapes()
        return Retrace()
