"""One number that a seat could be shown, and how it is worked out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from simulator._machine.structs import STRIDE, in_strides
from simulator._position.layout import PrintedRow, SummaryRow


@dataclass(frozen=True)
class Mask:
    """The secrets that hide something if they are barred to the viewer, by view."""

    usual: int = 0
    by_view: Mapping[int, int] = field(default_factory=dict)


UNMASKED = Mask()


@dataclass(frozen=True, eq=False)
class ListSummary:
    rows: Sequence[SummaryRow]  # By viewer.
    mask: Mask

    @property
    def room(self) -> int:
        """In a sight: for its items as they were last seen, and for seats as they are counted from the viewer."""
        row = self.rows[0]
        return in_strides((row.capacity + STRIDE) * (1 + row.is_of_seats))


@dataclass(frozen=True, eq=False)
class Counts:
    """How many cards there are of each kind: in the position, or as a list's summary has worked it out."""

    places: Sequence[int]  # Of the first, by viewer.
    kinds: int
    added: int  # Where the counts are kept that have gone into the totals.
    summary: ListSummary | None = None


@dataclass(frozen=True, eq=False)
class Total:
    """Of some counts, each with its sign: by kind, or else by column."""

    parts: Sequence[tuple[Counts, int]]
    target: int
    first_cell: int = -1
    width: int = 0  # Of a kind's cells.
    has_means: bool = False


@dataclass(frozen=True, eq=False)
class Printed:
    rows: Sequence[PrintedRow]  # By viewer.


Working = ListSummary | Total | Printed


@dataclass(frozen=True, eq=False)
class Feature:
    """Seats in its name are counted from the viewer."""

    name: str
    places: Sequence[int]  # By viewer: in the position, or with a working in the viewer's sight.
    mask: Mask = UNMASKED
    is_label: bool = False  # Its values have no order.
    working: Working | None = None
    seen_places: Sequence[int] = ()  # By viewer: the word that tells whether it has seen the number.
    is_sum: bool = False  # Over many cards, or a mean.
    is_minor: bool = False  # No new bot is given it.

    @property
    def summaries(self) -> list[ListSummary]:
        """Of the lists that it is worked out from."""
        if isinstance(self.working, Total):
            return [counts.summary for counts, _ in self.working.parts if counts.summary]
        return [self.working] if isinstance(self.working, ListSummary) else []
