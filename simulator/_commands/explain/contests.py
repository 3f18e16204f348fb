"""Measures what a player gains at a table of others over one of those, on the same dice and in every seat."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from simulator._bots.bot import Goal
from simulator._engine.session import Job, Session
from simulator._machine.layout import WHOLE_WIN
from simulator._metrics.sample import share_of
from simulator._metrics.scores import SCORE
from simulator._metrics.tally import TURNS, PairTally, Tally
from simulator._model.design import MOST_GAMES, Design, Plan
from simulator._model.strategy import Strategy


class Gain(NamedTuple):
    """In wins, points or turns, and signed so that more is better."""

    value: float
    error: float  # The standard one.
    games: int
    stalls: float  # The share of games that it leaves unfinished, beyond the others' own.
    own: float  # Its own share of the wins, score or turns,
    own_error: float  # with the standard error.
    fair_share: float  # Of the wins at the others' own table.


class Entrant:
    """One player against one table. It remembers its games, so that more can be added."""

    def __init__(self, plan: Plan, goal: Goal, player: Strategy, others: Strategy) -> None:
        self._plan, self._goal = plan, goal
        seats = range(plan.players)
        line_ups = (
            [[player if at == seat else others for at in seats] for seat in seats] if plan.has_opponents else [[player]]
        )
        self.designs = [replace(plan, strategies=tuple(each)).design() for each in line_ups]
        self.tallies = [(Tally(), Tally(), PairTally()) for _ in line_ups]  # By seat: the table's, its own, and both.

    def gain(self) -> Gain:
        by_seat = [self._moments(seat + 1, *tallies) for seat, tallies in enumerate(self.tallies)]
        count, games = len(by_seat), sum(ours.games for _, ours, _ in self.tallies)
        value, variance, own, own_variance = (math.fsum(column) / count for column in zip(*by_seat, strict=True))
        is_less_better = self._goal is Goal.SOON or (self._goal is Goal.SCORE and self._plan.game.lowest_score_wins)
        stalls = sum(theirs.finished - ours.finished for theirs, ours, _ in self.tallies) / games
        won = sum(times for theirs, _, _ in self.tallies for winners, times in theirs.winners.items() if winners)
        errors = (math.sqrt(max(each, 0) / games) for each in (variance, own_variance))
        return Gain(
            -value if is_less_better else value,
            next(errors),
            games,
            stalls,
            own,
            next(errors),
            won / games / self._plan.players,
        )

    def _moments(self, seat: int, theirs: Tally, ours: Tally, both: PairTally) -> tuple[float, float, float, float]:
        """The mean and the variance of the difference, and of its own. An unfinished game counts as 0."""
        if self._goal is Goal.WIN:
            is_a_side = not self._plan.has_opponents or self._plan.game._features_.team

            def payoff(winners: int) -> float:
                return winners >> seat - 1 & 1 if is_a_side else share_of(seat, winners) / WHOLE_WIN

            old, new, old_squares, new_squares = (
                math.fsum(payoff(winners) ** power * games for winners, games in tally.winners.items())
                for power in (1, 2)
                for tally in (theirs, ours)
            )
            products = math.fsum(
                payoff(before) * payoff(after) * games for (before, after), games in both.winners.items()
            )
        else:
            key = (SCORE, seat) if self._goal is Goal.SCORE else TURNS
            old, new, old_squares, new_squares = (
                theirs.sums[key],
                ours.sums[key],
                theirs.squares[key],
                ours.squares[key],
            )
            products = both.products[key]
        games = ours.games
        difference, own = (new - old) / games, new / games
        return (
            difference,
            (old_squares + new_squares - 2 * products) / games - difference**2,
            own,
            new_squares / games - own**2,
        )


def table_of(plan: Plan, strategy: Strategy) -> Design:
    return replace(plan, strategies=(strategy,)).design()


def play(session: Session, table: Design, entrants: Sequence[Entrant], seed: int, games: int) -> None:
    """Until each has so many games. They have had equally many so far, against this table."""
    seats, done = range(len(entrants[0].designs)), entrants[0].tallies[0][1].games
    if (more := -(-games // len(seats)) - done) <= 0:
        return
    jobs = [
        Job((table, *(each.designs[seat] for each in entrants)), seed, more, seat * MOST_GAMES + done) for seat in seats
    ]
    for seat, played in enumerate(session.play(jobs)):
        for entrant, tally, pair in zip(entrants, played.tallies[1:], played.pairs, strict=True):
            theirs, ours, both = entrant.tallies[seat]
            theirs.merge(played.tallies[0])
            ours.merge(tally)
            both.merge(pair)
