"""The figures of one design, and the differences between two that were played on the same dice."""

from dataclasses import dataclass, replace
from functools import cached_property

from simulator._analysis.verdicts import effect_of
from simulator._measures.figures import Difference, Figure
from simulator._measures.measure import Metric
from simulator._measures.sample import PairedSamples, Sample
from simulator._measures.selection import Selection
from simulator._measures.tally import PairTally
from simulator._model.design import Design


@dataclass(frozen=True)
class Summary:
    sample: Sample
    detail: bool

    @property
    def design(self) -> Design:
        return self.sample.design

    @property
    def games(self) -> int:
        return self.sample.tally.games

    @cached_property
    def by_metric(self) -> dict[Metric, Figure]:
        figures = {metric: metric.figure(self.sample) for metric in Selection(self.design, self.detail).metrics()}
        return {metric: figure for metric, figure in figures.items() if figure.games or not metric.is_curve_point}

    @property
    def figures(self) -> list[Figure]:
        return list(self.by_metric.values())

    @property
    def lengths(self) -> list[tuple[int, int]]:
        """Turns, and how many finished games took so many."""
        return sorted(self.sample.tally.lengths.items())


def differences(base: Summary, changed: Summary, tally: PairTally) -> list[Difference]:
    pair = PairedSamples(base.sample, changed.sample, tally)
    is_same = base.design.same_as(changed.design) and pair.base.seconds_per_turn == pair.changed.seconds_per_turn
    found = [
        _difference(metric, pair, old, changed.by_metric[metric], is_same)
        for metric, old in base.by_metric.items()
        if metric in changed.by_metric and not metric.is_curve_point
    ]
    return [replace(difference, effect=effect_of(difference)) for difference in found]


def _difference(metric: Metric, pair: PairedSamples, old: Figure, new: Figure, is_same: bool) -> Difference:
    games = min(metric.estimator.games(pair.base), metric.estimator.games(pair.changed))
    value = low = high = None
    if games:
        value = new.known_value - old.known_value
        if is_same:
            low = high = value
        elif games > 1:
            low, high = metric.estimator.difference_interval(pair, old, new, games)
        if old.is_rate:
            low, high = -1.0 if low is None else max(low, -1.0), 1.0 if high is None else min(high, 1.0)
    return Difference(metric.name, metric.seat, value, low, high, games, old.value, new.value)
