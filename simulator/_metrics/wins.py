"""Who wins: each seat's share or the team's, the gap between the seats, and the games without a single winner."""

import math
from dataclasses import dataclass
from functools import partial

from simulator._machine.layout import WHOLE_WIN
from simulator._metrics import intervals
from simulator._metrics.definitions import Quantity, define
from simulator._metrics.estimators import Estimate, Estimator, around_difference
from simulator._metrics.figures import Figure
from simulator._metrics.intervals import Interval
from simulator._metrics.measure import Measure, Metric, RowColumn
from simulator._metrics.sample import PairedSamples, Payoff, Sample, SeatPair, edge_of, share_of
from simulator._metrics.tally import FINISHED, WINNERS
from simulator._model.game import MOST_SEATS, Game

WIN_RATE = define("win_rate", Quantity.SHARE, "share of wins", "wins")
TEAM_WIN_RATE = define("team_win_rate", Quantity.SHARE, "share of games that the team wins", "the team wins")
SEAT_GAP = define("seat_gap", Quantity.GAP, "gap between the best and the worst seat", "gap between seats")
SHARED_WIN_RATE = define("shared_win_rate", Quantity.SHARE, "share of games with a shared win", "shared wins")
NO_WINNER_RATE = define("no_winner_rate", Quantity.SHARE, "share of games with no winner", "no winner")
SKILL_WIN_RATE = define(
    "skill_win_rate", Quantity.SHARE, "share of wins against random players", "wins against random players"
)

# Made once, so that the metrics of two designs are equal. The first is the team's.
_SHARES = [partial(share_of, seat or None) for seat in range(MOST_SEATS + 1)]
TIES: dict[str, Payoff] = {
    SHARED_WIN_RATE: lambda winners: WHOLE_WIN if winners.bit_count() > 1 else 0,
    NO_WINNER_RATE: lambda winners: 0 if winners else WHOLE_WIN,
}


class Wins(Measure):
    def columns(self) -> list[RowColumn]:
        return [RowColumn(FINISHED, lambda game: game._over), RowColumn(WINNERS, _winners)]

    def metrics(self) -> list[Metric]:
        if self.design.game.cooperative:
            return [Metric(TEAM_WIN_RATE, PayoffRate(_SHARES[0]))]
        metrics = [Metric(WIN_RATE, PayoffRate(_SHARES[seat]), seat) for seat in range(1, self.design.players + 1)]
        if self.design.players > 1:
            metrics.append(Metric(SEAT_GAP, SeatGap()))
            metrics += [Metric(name, PayoffRate(payoff)) for name, payoff in TIES.items()]
        return metrics


def _winners(game: Game) -> int:
    return sum([1 << player.index if player._won else 0 for player in game.players])


@dataclass(frozen=True)
class PayoffRate(Estimator):
    payoff: Payoff

    def estimate(self, sample: Sample, games: int) -> Estimate:
        share, variance = sample.payoff_mean_and_variance(self.payoff)
        return Estimate(share, *intervals.rate(share, games, variance, sample.looks))

    def difference_interval(self, pair: PairedSamples, old: Figure, new: Figure, games: int) -> Interval:
        error = pair.payoff_squared_error(self.payoff, self.payoff)
        return around_difference(old, new, intervals.half_width(error, games, pair.looks))


class SeatGap(Estimator):
    def estimate(self, sample: Sample, games: int) -> Estimate:
        """The largest of many differences is flattered by chance, so its lower end must hold for all pairs at once."""
        edges = sample.edges.values()
        gap = max(edge.value for edge in edges)
        if games < 2:
            return Estimate(gap, 0, 1)
        low = max(value - intervals.half_width(error, games, sample.looks * len(edges) // 2) for value, error in edges)
        high = max(value + intervals.half_width(error, games, sample.looks) for value, error in edges)
        return Estimate(gap, max(low, 0), min(high, 1))

    def difference_interval(self, pair: PairedSamples, old: Figure, new: Figure, games: int) -> Interval:
        """The gap is some pair of seats' edge. This covers every pair that may be the widest, on each side."""

        def bound(before: SeatPair, after: SeatPair, sign: int) -> float:
            error = pair.payoff_squared_error(partial(edge_of, before), partial(edge_of, after))
            change = pair.changed.edges[after].value - pair.base.edges[before].value
            return change + sign * intervals.half_width(error, games, pair.looks)

        old_widest, new_widest = _widest(pair.base), _widest(pair.changed)
        olds, news = _may_be_widest(pair.base), _may_be_widest(pair.changed)
        # Two gaps differ by no less than the change in the old widest pair, and no more than that in the new one.
        low = min(bound(seats, seats if seats in news else new_widest, -1) for seats in olds)
        high = max(bound(seats if seats in olds else old_widest, seats, 1) for seats in news)
        value = new.known_value - old.known_value
        return min(low, value), max(high, value)


def _widest(sample: Sample) -> SeatPair:
    return max(sample.edges, key=sample.edges.__getitem__)


def _may_be_widest(sample: Sample) -> list[SeatPair]:
    gap, its_error = max(sample.edges.values())
    return [seats for seats, (value, error) in sample.edges.items() if gap - value <= 3 * math.sqrt(error + its_error)]
