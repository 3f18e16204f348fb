"""The games played under one design, and the same games under two."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from itertools import permutations
from typing import NamedTuple

from simulator._machine.layout import WHOLE_WIN
from simulator._metrics.tally import FINISHED, PairTally, Tally
from simulator._model.design import Design

Payoff = Callable[[int], int]  # What a game is worth out of WHOLE_WIN, given its winners as one bit a seat.
SeatPair = tuple[int, int]


def share_of(seat: int | None, winners: int) -> int:
    """A seat's share of a game's win. Without a seat, the team's."""
    if seat is None:
        return WHOLE_WIN if winners else 0
    return WHOLE_WIN // winners.bit_count() if winners >> seat - 1 & 1 else 0


def edge_of(seats: SeatPair, winners: int) -> int:
    return share_of(seats[0], winners) - share_of(seats[1], winners)


def mean_and_variance(total: int, squares: int, games: int, unit: int = 1) -> tuple[float, float]:
    return total / (games * unit), (squares * games - total * total) / (games * games * unit * unit)


class Edge(NamedTuple):
    """How much more often one seat wins than another."""

    value: float
    squared_error: float


@dataclass(frozen=True)
class Sample:
    design: Design
    tally: Tally
    seconds_per_turn: float
    looks: int = 1  # How often a growing sample may be judged. Its intervals hold at all those times at once.

    def games(self, of_finished: bool) -> int:
        return self.tally.finished if of_finished else self.tally.games

    def payoff_sum(self, payoff: Payoff, power: int = 1) -> int:
        return sum(payoff(winners) ** power * games for winners, games in self.tally.winners.items())

    def payoff_mean_and_variance(self, payoff: Payoff) -> tuple[float, float]:
        return mean_and_variance(self.payoff_sum(payoff), self.payoff_sum(payoff, 2), self.tally.finished, WHOLE_WIN)

    @cached_property
    def edges(self) -> dict[SeatPair, Edge]:
        """How much more often each seat wins than each other one."""
        edges = {}
        for seats in permutations(range(1, self.design.players + 1), 2):
            value, variance = self.payoff_mean_and_variance(partial(edge_of, seats))
            edges[seats] = Edge(value, variance / max(self.tally.finished - 1, 1))
        return edges


class Sums(NamedTuple):
    """The sums of an amount under one of two designs."""

    total: Fraction
    squares: Fraction
    shared: Fraction  # The total over the games that count under both.


@dataclass(frozen=True)
class PairedSamples:
    base: Sample
    changed: Sample
    tally: PairTally

    @property
    def looks(self) -> int:
        return self.changed.looks

    def squared_error(self, old: Sums, new: Sums, products: Fraction, of_finished: bool) -> float:
        """For a difference of means. Each is over its own games, so only the shared games make them covary."""
        old_games, new_games = self.base.games(of_finished), self.changed.games(of_finished)
        both = self.tally.products[FINISHED] if of_finished else old_games
        old_mean, new_mean = old.total / old_games, new.total / new_games
        together = products - new_mean * old.shared - old_mean * new.shared + both * old_mean * new_mean
        old_error = (old.squares - old.total * old_mean) / old_games**2
        new_error = (new.squares - new.total * new_mean) / new_games**2
        fewer = min(old_games, new_games)
        return float(old_error + new_error - 2 * together / (old_games * new_games)) * fewer / (fewer - 1)

    def payoff_squared_error(self, old: Payoff, new: Payoff) -> float:
        def sums(sample: Sample, payoff: Payoff, shared: int) -> Sums:
            total, squares = sample.payoff_sum(payoff), sample.payoff_sum(payoff, 2)
            return Sums(Fraction(total, WHOLE_WIN), Fraction(squares, WHOLE_WIN**2), Fraction(shared, WHOLE_WIN))

        both = [(old(before), new(after), games) for (before, after), games in self.tally.winners.items()]
        return self.squared_error(
            sums(self.base, old, sum(before * games for before, _, games in both)),
            sums(self.changed, new, sum(after * games for _, after, games in both)),
            Fraction(sum(before * after * games for before, after, games in both), WHOLE_WIN**2),
            of_finished=True,
        )
