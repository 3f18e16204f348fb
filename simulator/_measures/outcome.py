"""The measures of every run: who wins, the scores, the length, and the game's own events."""

from functools import partial

from simulator._measures.measure import Column, Measure
from simulator._measures.tally import FINISHED, ROUNDS, TURNS, WINNERS
from simulator._model.design import Design
from simulator._model.events import NamedEvent
from simulator._model.game import Game


class Wins(Measure):
    def columns(self) -> list[Column]:
        return [Column(FINISHED, lambda game: game._over), Column(WINNERS, _winners)]


def _winners(game: Game) -> int:
    return sum([1 << player.index if player._won else 0 for player in game.players])


class Scores(Measure):
    def columns(self) -> list[Column]:
        return [Column((".score", seat + 1), partial(_score, seat)) for seat in range(self.design.players)]


def _score(seat: int, game: Game) -> int:
    return game.players[seat]._score


class Length(Measure):
    """Both columns are 0 for an unfinished game."""

    def columns(self) -> list[Column]:
        return [
            Column(TURNS, lambda game: game._turns if game._over else 0),
            Column(ROUNDS, lambda game: game._round if game._over else 0),
        ]


class Events(Measure):
    def __init__(self, design: Design, by_seat: bool) -> None:
        super().__init__(design)
        self.by_seat = by_seat

    def seats(self, event: NamedEvent) -> range:
        return range(1, self.design.players + 1) if self.by_seat and event.by_seat else range(0)

    def columns(self) -> list[Column]:
        events = self.design.events.values()
        totals = [Column((event.name, None), event.total) for event in events]
        return totals + [
            Column((event.name, seat), partial(_of_seat, event, seat)) for event in events for seat in self.seats(event)
        ]


def _of_seat(event: NamedEvent, seat: int, game: Game) -> int:
    return event.of(game.players[seat - 1])
