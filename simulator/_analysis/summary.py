"""The figures of one design, and the differences between two that were played on the same dice."""

from dataclasses import dataclass, replace
from functools import cached_property

from simulator._analysis.effects import judged, unpaired
from simulator._analysis.fairness import sides_in, ties
from simulator._analysis.verdicts import NO_BOT_NOISE, BotNoise
from simulator._metrics.figures import Difference, Figure, of_metric
from simulator._metrics.measure import Metric
from simulator._metrics.sample import PairedSamples, Sample
from simulator._metrics.selection import Selection
from simulator._metrics.tally import PairTally
from simulator._metrics.wins import NO_WINNER_RATE
from simulator._model.design import Design


@dataclass(frozen=True)
class Summary:
    sample: Sample
    detail: bool
    by_seat: bool = True  # Whether `detail` also lists the events of each seat.
    extra: tuple[Figure, ...] = ()  # From further games,
    feel: tuple[Figure, ...] = ()  # as are these, which can be compared.

    @property
    def design(self) -> Design:
        return self.sample.design

    @property
    def games(self) -> int:
        return self.sample.tally.games

    @cached_property
    def by_metric(self) -> dict[Metric, Figure]:
        metrics = Selection(self.design, self.detail).metrics()
        figures = {
            metric: metric.figure(self.sample)
            for metric in metrics
            if self.by_seat or not (metric.seat and metric.is_event)
        }
        return {
            metric: figure
            for metric, figure in figures.items()
            if figure.games or not (metric.is_curve_point or metric.needs_games)
        }

    @property
    def figures(self) -> list[Figure]:
        return [*self.by_metric.values(), *self.extra, *self.feel]

    @property
    def lengths(self) -> list[tuple[int, int]]:
        """Turns, and how many finished games took so many."""
        return sorted(self.sample.tally.lengths.items())


def differences(
    base: Summary, changed: Summary, tally: PairTally, variants: int = 1, bot_noise: BotNoise = NO_BOT_NOISE
) -> list[Difference]:
    """`variants` is how many designs are compared with this base in all."""
    pair = PairedSamples(base.sample, changed.sample, tally)
    is_same = base.design.same_as(changed.design) and pair.base.seconds_per_turn == pair.changed.seconds_per_turn
    found = [
        _difference(metric, pair, old, changed.by_metric[metric], is_same)
        for metric, old in base.by_metric.items()
        if metric in changed.by_metric and not metric.is_curve_point
    ]
    felt = unpaired(base.feel, changed.feel)
    found += [replace(each, low=0.0, high=0.0) for each in felt] if is_same else felt
    return judged(found, variants, NO_BOT_NOISE if is_same else bot_noise)


def _difference(metric: Metric, pair: PairedSamples, old: Figure, new: Figure, is_same: bool) -> Difference:
    games = min(metric.estimator.games(pair.base), metric.estimator.games(pair.changed))
    low = high = None
    if games:
        if is_same:
            low = high = new.known_value - old.known_value
        elif games > 1:
            low, high = metric.estimator.difference_interval(pair, old, new, games)
        if old.is_rate:
            low, high = -1.0 if low is None else max(low, -1.0), 1.0 if high is None else min(high, 1.0)
    return Difference.between(old, new, low, high, games)


def noticed_ties(summary: Summary) -> list[Figure]:
    """A side's win is no tie."""
    found = ties(summary.figures)
    return of_metric(found, NO_WINNER_RATE) if sides_in(summary.sample) else found
