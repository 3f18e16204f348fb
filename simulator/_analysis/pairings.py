"""Strategies side by side: one against a table of another, or each alone."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from simulator._analysis.playing import FIRST_LOOK, play_each
from simulator._analysis.settings import Settings
from simulator._analysis.standings import HeadToHead
from simulator._engine.session import Job, Session
from simulator._machine.layout import WHOLE_WIN
from simulator._metrics import intervals
from simulator._metrics.figures import Figure, of_metric
from simulator._metrics.length import TURNS_MEAN, UNFINISHED_RATE
from simulator._metrics.parties import SEVERAL_TEAMS
from simulator._metrics.sample import Sample, share_of
from simulator._metrics.scores import SCORE_MEAN
from simulator._metrics.tally import Tally
from simulator._metrics.wins import SHARED_WIN_RATE, TEAM_WIN_RATE, TIES, WIN_RATE
from simulator._model.design import MOST_GAMES, Design, Plan
from simulator._model.strategy import Strategy

Entrants = dict[str, Strategy]
_METRICS_ALONE = (WIN_RATE, TEAM_WIN_RATE, SCORE_MEAN, TURNS_MEAN, UNFINISHED_RATE)


def each_alone(
    session: Session, settings: Settings, plan: Plan, entrants: Entrants
) -> tuple[list[Figure], list[Design]]:
    designs = [replace(plan, strategies=(strategy,)).design() for strategy in entrants.values()]
    figures = [
        figure.labelled({"strategy": name, "opponent": None})
        for name, summary in zip(entrants, play_each(session, settings, designs), strict=True)
        for figure in of_metric(summary.figures, *_METRICS_ALONE)
    ]
    return figures, designs


class Pairing:
    """One strategy against a table of another, with one design for each seat that it takes."""

    def __init__(self, settings: Settings, plan: Plan, entrants: Entrants, name: str, opponent: str) -> None:
        self.settings, self.labels = settings, {"strategy": name, "opponent": opponent}
        seats = range(plan.players)
        designs = [
            replace(plan, strategies=tuple(entrants[name if seat == taken else opponent] for seat in seats)).design()
            for taken in (seats if name != opponent else [0])
        ]
        self.tallies = {design: Tally() for design in designs}
        self.wanted = FIRST_LOOK if settings.precision else settings.games

    def jobs(self) -> list[Job]:
        """Each seat gets other games, so that the seats' figures are independent."""
        jobs, seats = [], len(self.tallies)
        for seat, (design, tally) in enumerate(self.tallies.items()):
            if left := (self.wanted + seats - 1 - seat) // seats - tally.games:
                jobs.append(Job((design,), self.settings.seed, left, first=seat * MOST_GAMES + tally.games))
        return jobs

    def figures(self) -> list[Figure]:
        tallies = self.tallies.values()
        games, finished = sum(tally.games for tally in tallies), sum(tally.finished for tally in tallies)
        figures = [self._win_rate(finished)]
        for metric, payoff in TIES.items():
            count = sum(sample.payoff_sum(payoff) for sample in self._samples) // WHOLE_WIN
            if metric == SHARED_WIN_RATE and self._samples[0].design.game._features_.team:
                count = sum(tally.sums[SEVERAL_TEAMS] for tally in tallies)
            if count and metric not in self._samples[0].design.events:
                figures.append(intervals.share(metric, count / finished, finished))
        if finished < games:
            figures.append(intervals.share(UNFINISHED_RATE, (games - finished) / games, games))
        return [figure.labelled(self.labels) for figure in figures]

    def meeting(self) -> HeadToHead | None:
        rate = self.figures()[0]
        if not rate.games:
            return None
        players, edge, error = self._samples[0].design.players, 0.0, 0.0
        if len(self.tallies) > 1:
            times_players, error = self._over_seats(
                lambda seat, won: players * share_of(seat, won) - share_of(None, won)
            )
            edge, error = times_players / players, error / players**2
        half = intervals.half_width(error, max(rate.games, 2))
        return HeadToHead(rate, Figure(WIN_RATE, None, edge, edge - half, edge + half, rate.games), players)

    @property
    def _samples(self) -> list[Sample]:
        return [Sample(design, tally, self.settings.seconds_per_turn) for design, tally in self.tallies.items()]

    def _over_seats(self, payoff: Callable[[int, int], int]) -> tuple[float, float]:
        """The mean of a seat's payoff, and its squared error."""
        by_seat = [
            (*sample.payoff_mean_and_variance(partial(payoff, seat)), sample.tally.finished)
            for seat, sample in enumerate(self._samples, 1)
            if sample.tally.finished
        ]
        mean = sum(mean for mean, _, _ in by_seat) / len(by_seat)
        return mean, sum(variance / games for _, variance, games in by_seat) / len(by_seat) ** 2

    def _win_rate(self, finished: int) -> Figure:
        samples = self._samples
        if not finished:
            return Figure(WIN_RATE, None, None, None, None, 0)
        if len(samples) == 1:  # Against itself it holds every seat, and has its share of each game that anyone wins.
            won, _ = samples[0].payoff_mean_and_variance(partial(share_of, None))
            low, high = (1, 1) if won == 1 else intervals.rate(won, finished)
            share = 1 / samples[0].design.players
            return Figure(WIN_RATE, None, won * share, low * share, high * share, finished)
        rate, error = self._over_seats(share_of)
        return intervals.share(WIN_RATE, rate, finished, error * finished)


def play_wanted(session: Session, pairings: Sequence[Pairing]) -> bool:
    """Plays the games that they still want. Returns whether there were any."""
    tallies = {design: tally for pairing in pairings for design, tally in pairing.tallies.items()}
    if jobs := [job for pairing in pairings for job in pairing.jobs()]:
        for job, played in zip(jobs, session.play(jobs), strict=True):
            tallies[job.designs[0]].merge(played.tallies[0])
    return bool(jobs)
