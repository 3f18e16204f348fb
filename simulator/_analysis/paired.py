"""Differences between two designs played on the same dice."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from simulator import _words as words
from simulator._analysis import intervals
from simulator._analysis.measures import FINISHED, Measure, Sample, row_of
from simulator._document import FEW_GAMES, Row
from simulator._machine.layout import WHOLE_WIN
from simulator._measures.tally import PairTally

# What players would notice: so many points of a rate, or this part of anything else.
NOTICEABLE_RATE, NOTICEABLE_PART = 0.02, 0.05
REAL, SMALL, NOISE, UNCLEAR = "real", "too small to notice", "none or noise", "cannot tell"


class Pairing:
    def __init__(self, base: Sample, changed: Sample, pair: PairTally) -> None:
        self.base, self.changed, self.pair = base, changed, pair
        self._is_same = base.design.same_as(changed.design) and base.seconds_per_turn == changed.seconds_per_turn

    @property
    def rows(self) -> list[Row]:
        shared = (m for m in self.base.figures if m in self.changed.figures and m.column[0] != ".leader")
        return [self.row(measure) for measure in shared]

    def row(self, measure: Measure) -> Row:
        old, new = self.base.figures[measure], self.changed.figures[measure]
        games = min(old["games"], new["games"])
        value = low = high = None
        if games:
            value = new["value"] - old["value"]
            low, high = (value, value) if self._is_same else self._interval(measure, value, games)
            if words.is_rate(measure.metric):
                low, high = max(-1 if low is None else low, -1), min(1 if high is None else high, 1)
        row = {**row_of(measure, value, low, high, games), "base": old["value"], "changed": new["value"]}
        return {**row, "effect": effect(row)}

    def _interval(self, measure: Measure, value: float, games: int) -> intervals.Bounds:
        if games < 2:
            return None, None
        if measure.kind == "gap":
            return self._gap(value, games)
        if measure.kind in ("quantile", "chance"):
            return self._unpaired(measure, value)
        if measure.kind == "share":
            sums = self._sums_of_wins(*[lambda winners: self.base.share(winners, measure.seat)] * 2)
        else:
            sums = self._sums_of_column(measure)
        half = intervals.half_width(self._squared_error(measure, *sums), games, unit=self.base.scale(measure))
        return value - half, value + half

    def _unpaired(self, measure: Measure, value: float) -> intervals.Bounds:
        """From each side's own interval. Sharing the dice can only make the true one narrower."""
        old, new = self.base.figures[measure], self.changed.figures[measure]
        if words.margin(old) is None or words.margin(new) is None:
            return None, None
        return (
            value - math.hypot(new["value"] - new["low"], old["high"] - old["value"]),
            value + math.hypot(new["high"] - new["value"], old["value"] - old["low"]),
        )

    def _sums_of_column(self, measure: Measure) -> tuple[Any, ...]:
        column, pair, old, new = measure.column, self.pair, self.base.tally, self.changed.tally
        a, b = Fraction(self.base.scale(measure)), Fraction(self.changed.scale(measure))
        shared = (
            (pair.base_sums[column], pair.changed_sums[column])
            if measure.of_finished
            else (old.sums[column], new.sums[column])
        )
        return (
            (a * old.sums[column], a * a * old.squares[column]),
            (b * new.sums[column], b * b * new.squares[column]),
            (a * shared[0], b * shared[1], a * b * pair.products[column]),
        )

    def _sums_of_wins(self, old: Callable[[int], int], new: Callable[[int], int]) -> tuple[Any, ...]:
        def own(sample: Sample, amount: Callable[[int], int]) -> list[Fraction]:
            counts = sample.tally.winners.items()
            return [
                Fraction(sum(amount(winners) ** k * games for winners, games in counts), WHOLE_WIN**k) for k in (1, 2)
            ]

        both = [(old(a), new(b), games) for (a, b), games in self.pair.winners.items()]
        shared = [
            Fraction(sum(a**i * b**j * games for a, b, games in both), WHOLE_WIN ** (i + j))
            for i, j in ((1, 0), (0, 1), (1, 1))
        ]
        return own(self.base, old), own(self.changed, new), shared

    def _squared_error(self, measure: Measure, old: Any, new: Any, shared: Any) -> float:
        """Each mean is over its own finished games, and only games that finished under both designs tie them."""
        old_games, new_games = self.base.games(measure), self.changed.games(measure)
        both = self.pair.products[FINISHED] if measure.of_finished else old_games
        old_mean, new_mean = old[0] / old_games, new[0] / new_games
        together = shared[2] - new_mean * shared[0] - old_mean * shared[1] + both * old_mean * new_mean
        error = (old[1] - old[0] * old_mean) / old_games**2 + (new[1] - new[0] * new_mean) / new_games**2
        fewer = min(old_games, new_games)
        return float(error - 2 * together / (old_games * new_games)) * fewer / (fewer - 1)

    def _gap(self, value: float, games: int) -> intervals.Bounds:
        """The gap is some pair of seats' lead. This covers every pair that may be the widest, on each side."""

        def contenders(sample: Sample) -> list[tuple[int, int]]:
            widest, its_error = max(sample.leads.values())
            return [p for p, (lead, error) in sample.leads.items() if widest - lead <= 3 * math.sqrt(error + its_error)]

        def bound(old: tuple[int, int], new: tuple[int, int], sign: int) -> float:
            sums = self._sums_of_wins(lambda winners: self.base.lead(winners, old), lambda w: self.changed.lead(w, new))
            half = intervals.half_width(self._squared_error(Measure("", None, "share"), *sums), games)
            return self.changed.leads[new][0] - self.base.leads[old][0] + sign * half

        old_widest, new_widest = (max(s.leads, key=s.leads.__getitem__) for s in (self.base, self.changed))
        olds, news = contenders(self.base), contenders(self.changed)
        # Two gaps differ by no less than the change in the old widest pair, and no more than that in the new one.
        low = min(bound(old, old if old in news else new_widest, -1) for old in olds)
        high = max(bound(new if new in olds else old_widest, new, 1) for new in news)
        return min(low, value), max(high, value)


def effect(row: Row) -> str:
    if row["value"] is None or row["low"] is None or row["games"] < FEW_GAMES:
        return UNCLEAR
    noticeable = NOTICEABLE_RATE if words.is_rate(row["metric"]) else NOTICEABLE_PART * max(abs(row["base"]), 1)
    is_surely_small = max(-row["low"], row["high"]) < noticeable
    if row["low"] <= 0 <= row["high"]:
        return NOISE if is_surely_small else UNCLEAR
    return SMALL if is_surely_small else REAL
