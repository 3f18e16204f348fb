"""How often the game's own events happen."""

from functools import partial

from simulator._metrics.estimators import Estimator, MeanCount, SignedMean
from simulator._metrics.measure import Measure, Metric, RowColumn
from simulator._model.design import Design
from simulator._model.events import NamedEvent
from simulator._model.game import Game


class Events(Measure):
    def __init__(self, design: Design, by_seat: bool) -> None:
        super().__init__(design)
        self.by_seat = by_seat

    def seats(self, event: NamedEvent) -> range:
        return range(1, self.design.players + 1) if self.by_seat and event.by_seat else range(0)

    def columns(self) -> list[RowColumn]:
        events = self.design.events.values()
        totals = [RowColumn((event.name, None), event.total) for event in events]
        return totals + [
            RowColumn((event.name, seat), partial(_of_seat, event, seat))
            for event in events
            for seat in self.seats(event)
        ]

    def metrics(self) -> list[Metric]:
        return [
            Metric(event.name, _mean(event, seat), seat, is_event=True)
            for event in self.design.events.values()
            for seat in (None, *self.seats(event))
        ]


def _mean(event: NamedEvent, seat: int | None) -> Estimator:
    return (SignedMean if event.may_be_negative else MeanCount)((event.name, seat), of_finished=False)


def _of_seat(event: NamedEvent, seat: int, game: Game) -> int:
    return event.of(game.players[seat - 1])
