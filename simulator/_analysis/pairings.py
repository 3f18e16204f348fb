"""Strategies side by side: one against a table of another, or each alone."""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from simulator._analysis.playing import FIRST_LOOK, games_needed, play_each
from simulator._analysis.settings import Settings
from simulator._analysis.standings import HeadToHead
from simulator._analysis.verdicts import NOTICEABLE_PART, NOTICEABLE_RATE
from simulator._engine.session import Job, Session
from simulator._errors import SenselessRules
from simulator._machine.layout import WHOLE_WIN
from simulator._metrics import intervals
from simulator._metrics.estimators import SignedMean, unpaired_interval
from simulator._metrics.figures import Figure, of_metric
from simulator._metrics.length import TURNS_MEAN, UNFINISHED_RATE
from simulator._metrics.parties import SEVERAL_TEAMS
from simulator._metrics.sample import Sample, share_of
from simulator._metrics.scores import SCORE, SCORE_MEAN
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
        self.is_for_score = plan.game.plays_for == "score"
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
        """The first is what the game is played for."""
        tallies = self.tallies.values()
        games, finished = sum(tally.games for tally in tallies), sum(tally.finished for tally in tallies)
        figures = [self._score(finished)] if self.is_for_score else []
        figures.append(self._win_rate(finished))
        for metric, payoff in TIES.items():
            count = sum(sample.payoff_sum(payoff) for sample in self._samples) // WHOLE_WIN
            if metric == SHARED_WIN_RATE and self._samples[0].design.game._features_.team:
                count = sum(tally.sums[SEVERAL_TEAMS] for tally in tallies)
            if count and metric not in self._samples[0].design.events:
                figures.append(intervals.share(metric, count / finished, finished))
        if finished < games:
            figures.append(intervals.share(UNFINISHED_RATE, (games - finished) / games, games))
        return [figure.labelled(self.labels) for figure in figures]

    def meeting(self, pairings: Sequence["Pairing"]) -> HeadToHead | None:
        """For a score, `pairings` must have the opponent against itself."""
        rate = self.figures()[0]
        if not rate.games:
            return None
        if self.is_for_score:
            table = dict.fromkeys(self.labels, self.labels["opponent"])
            return self._score_against(next(pairing for pairing in pairings if pairing.labels == table))
        players, edge, error = self._samples[0].design.players, 0.0, 0.0
        if len(self.tallies) > 1:
            times_players, error = self._over_seats(
                lambda seat, won: players * share_of(seat, won) - share_of(None, won)
            )
            edge, error = times_players / players, error / players**2
        half = intervals.half_width(error, max(rate.games, 2))
        fair_share = rate.known_value - edge
        lead = Figure(WIN_RATE, None, edge, edge - half, edge + half, rate.games)
        return HeadToHead(rate, lead, fair_share, fair_share * players or 1)

    def _score_against(self, table: "Pairing") -> HeadToHead | None:
        """Its edge is over what the opponent would score in its place. Holding the others down earns nothing."""
        ours, usual = self.figures()[0], table.figures()[0]
        if not usual.games:
            return None
        edge = replace(ours, value=0.0, low=0.0, high=0.0)
        if table is not self:
            low, high = unpaired_interval(usual, ours)
            edge = replace(ours, value=ours.known_value - usual.known_value, low=low, high=high)
        deviation = statistics.mean(math.sqrt(variance) for _, variance, _ in table._scores_by_seat())
        whole = max(abs(usual.known_value), deviation, 1) * NOTICEABLE_PART / NOTICEABLE_RATE
        sign = -1 if self._samples[0].design.game.lowest_score_wins else 1
        return HeadToHead(ours, edge.scaled(sign), usual.known_value, whole)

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

    def _scores_by_seat(self) -> list[tuple[float, float, int]]:
        """The mean, the variance and the games in each seat that it takes."""
        samples = self._samples
        by_seat = samples * samples[0].design.players if len(samples) == 1 else samples
        return [
            (*SignedMean((SCORE, seat)).mean_and_variance(sample, games), games)
            for seat, sample in enumerate(by_seat, 1)
            if (games := sample.tally.finished)
        ]

    def _score(self, finished: int) -> Figure:
        if not finished:
            return Figure(SCORE_MEAN, None, None, None, None, 0)
        by_seat = self._scores_by_seat()
        mean = statistics.fmean(mean for mean, _, _ in by_seat)
        if finished < 2:
            return Figure(SCORE_MEAN, None, mean, None, None, finished)
        errors = [math.sqrt(variance / games) for _, variance, games in by_seat]
        # Against itself the seats share their games, so their errors may add up in full.
        error = (sum(errors) if len(self.tallies) == 1 else math.hypot(*errors)) / len(errors)
        half = intervals.half_width(error**2, finished)
        return Figure(SCORE_MEAN, None, mean, mean - half, mean + half, finished)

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


def entrants_of(plan: Plan, given: Sequence[Strategy], with_shipped: bool) -> tuple[Entrants, list[str]]:
    """And for each of the game's own strategies that cannot play these rules, its reason."""
    entrants: Entrants = {}
    left_out, rules = [], replace(plan, strategies=plan.strategies[:1]).design().rules
    shipped = [plan.catalogue.strategy(cls) for cls in plan.catalogue.strategies.values()] if with_shipped else []
    for strategy in [*shipped, *given]:
        name = repr(strategy)
        while name in entrants and type(entrants[name]) is not type(strategy):
            name += "'"
        try:
            strategy._prepared(rules)
            entrants.setdefault(name, strategy)
        except SenselessRules as error:
            if strategy in given:
                raise
            left_out.append(str(error))
    return entrants, left_out


def round_robin(session: Session, settings: Settings, plan: Plan, entrants: Entrants) -> list[Pairing]:
    pairings = [Pairing(settings, plan, entrants, name, opponent) for name in entrants for opponent in entrants]
    while play_wanted(session, pairings):
        if settings.precision:
            for pairing in pairings:
                pairing.wanted = games_needed(settings.precision, pairing.wanted, pairing.figures())
    return pairings
