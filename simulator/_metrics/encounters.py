"""A player's view of a mechanic: how often one wins who has met it so many times."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from simulator._machine import calls, native
from simulator._machine.layout import VISIT_GROUPS
from simulator._metrics.definitions import Family, Quantity
from simulator._metrics.estimators import GroupWinRate
from simulator._metrics.figures import Figure
from simulator._metrics.measure import Measure, Metric
from simulator._metrics.tally import Counts, Reducer, RowLayout, Summer, chances_counted

WIN_RATE_AFTER = Family(
    "win_rate_after_{times}_{event}",
    Quantity.SHARE,
    "share of wins after {times} {event}",
    times=r"\d(?:_or_more)?",
    event=".+",
)


class Encounters(Measure):
    """Wins by how often a player has met a mechanic. It reads the columns that `Events` keeps by seat."""

    @property
    def events(self) -> list[str]:
        """One that may be negative is no number of times."""
        names = dict.fromkeys(mechanic.event for mechanic in self.design.game.mechanics.values())
        return [name for name in names if name and not self.design.events[name].may_be_negative]

    def reducers(self) -> list[Reducer]:
        return [_WinsByTimesMet(event) for event in self.events]

    def metrics(self) -> list[Metric]:
        groups = [*map(str, range(VISIT_GROUPS - 1)), f"{VISIT_GROUPS - 1}_or_more"]
        return [
            Metric(WIN_RATE_AFTER.name(times=group, event=event), GroupWinRate((event, times)))
            for event in self.events
            for times, group in enumerate(groups)
        ]


@dataclass(frozen=True)
class _WinsByTimesMet(Summer):
    event: str

    def zeros(self) -> np.ndarray:
        return np.zeros(VISIT_GROUPS, np.int64)

    def add(self, rows: np.ndarray, layout: RowLayout, sums: np.ndarray) -> None:
        first = layout.keys.index((self.event, 1))
        native.drive(calls.AddUpEncounters(rows, len(rows), len(layout.keys), first, seats=layout.players, sums=sums))

    def counts(self, sums: np.ndarray) -> Counts:
        return chances_counted([(self.event, times) for times in range(VISIT_GROUPS)], sums)


def by_times_met(figures: Iterable[Figure], event: str) -> dict[str, Figure]:
    """A player's win rates after meeting an event "0", "1", ... times, as far as that happened."""
    named = ((WIN_RATE_AFTER.parts(figure.metric), figure) for figure in figures if figure.games)
    return {parts["times"].replace("_", " "): figure for parts, figure in named if parts.get("event") == event}
