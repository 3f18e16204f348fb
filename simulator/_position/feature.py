"""One number that a seat could be shown, and how it is worked out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from simulator._position.layout import AddRow, ColumnsRow, SummaryRow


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


@dataclass(frozen=True, eq=False)
class Addition:
    rows: Sequence[AddRow]  # By viewer.


@dataclass(frozen=True, eq=False)
class ColumnSums:
    rows: Sequence[ColumnsRow]  # By viewer.


Working = ListSummary | Addition | ColumnSums


@dataclass(frozen=True, eq=False)
class Feature:
    """Seats in its name are counted from the viewer."""

    name: str
    places: Sequence[int]  # By viewer.
    mask: Mask = UNMASKED
    is_label: bool = False  # Its values have no order.
    workings: Sequence[Working] = ()  # All that it takes to work it out, in order.
    seen_places: Sequence[int] = ()  # By viewer: the word that tells whether it has seen the number.
    is_sum: bool = False  # Over many cards, or a mean.
    is_minor: bool = False  # No new bot is given it.
