"""From the totals of experiments to each option's figures."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from simulator._commands.choices.listing import Listing
from simulator._commands.choices.verdicts import OptionVerdict, TestedOption
from simulator._engine.experiments import Experiment, Totals
from simulator._machine.layout import WHOLE_WIN
from simulator._metrics import intervals
from simulator._metrics.figures import Figure, Offer, Unit
from simulator._metrics.options import (
    FORCED,
    INSISTED_RATE,
    OFFER_ROUND_MEAN,
    OFFERED_RATE,
    PICK_RATE,
    PICK_ROUND_MEAN,
    PICKS_MEAN,
    WORTH,
)
from simulator._model import interventions
from simulator._model.menus import Entry

_STEP = 0.05  # A worth that matters: in wins, or as a part of the score or length.
_STEP_OF_SHARE = 0.175  # Where a player seldom wins, this part of their wins matters already.
_COLLAPSE = 0.1  # An option may be required if a ban leaves a player only this part of the usual wins.


class ExperimentResults:
    """Figures from the totals of experiments. The intervals of worth and forced hold for all options at once."""

    def __init__(self, totals: Totals, experiments: Sequence[Experiment], unit: Unit, seats: int) -> None:
        self.totals, self.unit, self._seats = totals, unit, seats
        self._places = {experiment: at for at, experiment in enumerate(experiments)}
        self._scale = WHOLE_WIN if unit is Unit.WINS else 1

    @property
    def usual(self) -> float:
        """A player's outcome as the game is."""
        return float(self.totals.outcome[1]) / self.totals.games / self._scale

    @property
    def step(self) -> float:
        if self.unit is Unit.WINS:
            return min(_STEP, max(_STEP_OF_SHARE * self.usual, _STEP / 5))
        _, variance = _mean_and_variance(self.totals.outcome, self.totals.games)
        return _STEP * max(abs(self.usual), variance**0.5, 1)

    def change(self, experiment: Experiment, metric: str, offer: Offer, comparisons: int) -> Figure | None:
        """What an experiment does to the player's outcome. For a ban it is the loss."""
        if experiment not in self._places:
            return None
        return self._change(experiment, metric, offer, comparisons, self.totals.games, self.totals.samples)

    def _change(
        self, experiment: Experiment, metric: str, offer: Offer, comparisons: int, games: int, samples: int
    ) -> Figure:
        scale = (-self._scale if experiment.mode == interventions.BAN else self._scale) * games / samples
        mean, variance = _mean_and_variance(self.totals.change[:, self._places[experiment]], samples)
        figure = Figure(metric, None, mean / scale + 0.0, None, None, games, offer=offer)
        return self._with_interval(figure, variance / scale**2, samples, comparisons)

    def margin(self, experiment: Experiment, comparisons: int) -> float:
        """Of that change. Points and turns count as a part of their average."""
        change = self.change(experiment, WORTH, Offer("", "", self.unit), comparisons)
        return ((change and change.margin) or 0) / (1 if self.unit is Unit.WINS else max(abs(self.usual), 1))

    def played_again(self, experiment: Experiment) -> int:
        """The games that it may have changed."""
        return int(self.totals.played_again[self._places[experiment]])

    def _if_offered(self, experiment: Experiment, whole: Figure | None, comparisons: int) -> Figure | None:
        """The same change, over just the games in which the player was offered the option."""
        samples, games, _ = map(int, self.totals.tested_offers[:, experiment.entries[0]])
        if not (whole and whole.offer and games):
            return whole
        return self._change(experiment, whole.metric, whole.offer, comparisons, games, samples)

    def outcome(self, experiment: Experiment | None) -> float:
        """A player's, under an experiment or as the game is."""
        change = self.totals.change[1, self._places[experiment]] if experiment else 0
        return self.usual + float(change) / self.totals.games / self._scale

    def unavoidable_rate(self, ban: Experiment) -> float:
        """The share of games in which the player had to take a banned option, since no other was left."""
        return int(self.totals.unavoidable[self._places[ban]]) / self.totals.games

    def contrast(
        self, weights: Mapping[Experiment | None, float], metric: str, offer: Offer, comparisons: int
    ) -> Figure:
        """A weighted sum of such outcomes. The totals must have their products."""
        factors = np.zeros(1 + len(self._places))
        for experiment, weight in weights.items():
            factors[[0, 1 + self._places[experiment]] if experiment else 0] += weight / self._scale
        value = sum(weight * self.outcome(experiment) for experiment, weight in weights.items())
        games, samples = self.totals.games, self.totals.samples
        square = math.fsum((np.outer(factors, factors) * self.totals.products).ravel().tolist()) * samples / games**2
        figure = Figure(metric, None, value, None, None, games, offer=offer)
        return self._with_interval(figure, max(square - value * value, 0), samples, comparisons)

    def _with_interval(self, figure: Figure, variance: float, samples: int, comparisons: int) -> Figure:
        """The variance is that of one sample's mean."""
        if samples < 2:
            return figure
        size = 1 if self.unit is Unit.WINS else self.step / _STEP  # How large an unseen difference may be in a game.
        unseen = size * samples / (figure.games or samples)
        half = intervals.half_width(variance / (samples - 1), samples, max(comparisons, 1), unseen)
        value, most = figure.known_value, 1 if self.unit is Unit.WINS else np.inf
        return replace(figure, low=max(value - half, -most), high=min(value + half, most))

    def option(
        self, number: int, entry: Entry, listing: Listing, comparisons: int, is_needed: Callable[[int], bool]
    ) -> TestedOption:
        """With no verdict yet, unless it is exempt. `is_needed` says if a ban for all leaves games without a result."""
        totals, games, offer = self.totals, self.totals.games, Offer(entry.choice, entry.name, self.unit, entry.table)
        ban, force = Experiment(interventions.BAN, (number,)), Experiment(interventions.FORCE, (number,))
        offered = self._share(OFFERED_RATE, totals.offered[:, number], offer)
        picked = self._share(PICK_RATE, totals.picked[:, number], offer)
        worth, forced = self.change(ban, WORTH, offer, comparisons), self.change(force, FORCED, offer, comparisons)
        picks, offers, firsts = (
            totals.of_focal_seat[:, at, number]
            for at in (interventions.PICKS, interventions.FIRST_OFFER, interventions.FIRST_PICK)
        )
        more = [
            _count(PICKS_MEAN, picks, games, offer),
            _count(OFFER_ROUND_MEAN, offers, int(offers[0]), offer),
            _count(PICK_ROUND_MEAN, firsts, int(firsts[0]), offer),
        ]
        tested = int(totals.tested_offers[1, number])
        stalled = int(totals.stalled[self._places[ban]]) if worth else 0
        if worth and (share := int(totals.insisted[self._places[ban]]) / games):
            more.append(Figure(INSISTED_RATE, None, share, *intervals.rate(share, totals.samples), games, offer=offer))
        put = totals.of_all_seats[interventions.PUT, entry.first]
        offered_in, alone = (totals.of_all_seats[at, number] for at in (interventions.OFFERS, interventions.ALONE))
        is_fallback = entry.is_a_pass or bool(alone and (offered_in == put or picked.value == 1))
        collapses = worth is not None and worth.known_value > (1 - _COLLAPSE) * self.usual and self.unit is Unit.WINS
        with_rare_choice = totals.with_rare_choice[self._places[force]] if forced else 0
        verdict = OptionVerdict.UNCLEAR
        if number in listing.details:
            verdict = OptionVerdict.DETAIL
        elif number in listing.basic:
            verdict = OptionVerdict.BASIC
        elif picked.value and (is_fallback or ((collapses or 2 * stalled > games) and is_needed(number))):
            verdict = OptionVerdict.REQUIRED
        return TestedOption(
            number, entry, offered, picked, worth, forced, more, offers=tested, stalls=100 * stalled > games,
            worth_if_offered=self._if_offered(ban, worth, comparisons),
            forced_if_offered=self._if_offered(force, forced, comparisons),
            leads_to_rare_choice=bool(2 * with_rare_choice > tested), cost=listing.costs.get(number),
            verdict=verdict,
        )  # fmt: skip

    def _share(self, metric: str, moments: np.ndarray, offer: Offer) -> Figure:
        games = self.totals.games
        mean, variance = _mean_and_variance(moments, games)
        return replace(intervals.share(metric, mean / self._seats, games, variance / self._seats**2), offer=offer)


def _mean_and_variance(moments: np.ndarray, games: int) -> tuple[float, float]:
    mean = float(moments[1]) / games
    return mean, max(float(moments[2]) / games - mean * mean, 0)


def _count(metric: str, moments: np.ndarray, games: int, offer: Offer) -> Figure:
    if not games:
        return Figure(metric, None, None, None, None, 0, offer=offer)
    mean, variance = _mean_and_variance(moments, games)
    return Figure(metric, None, mean, *intervals.count(mean, variance, games), games, offer=offer)


def worth_a_line(entries: Mapping[int, Entry], totals: Totals, listing: Listing) -> dict[int, Entry]:
    """Those that were offered; and once each, the rows and enums' members that no choice has offered."""
    lines = {number: entry for number, entry in entries.items() if totals.offered[0, number]}
    names = {(entry.table, entry.name) for entry in lines.values()}
    for number, entry in entries.items():
        if entry.is_declared and (entry.table, entry.name) not in names and number not in listing.details:
            lines[number] = entry
            names.add((entry.table, entry.name))
    return dict(sorted(lines.items()))
