"""The figures of one design, from its tally."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import Any

from simulator._analysis import intervals
from simulator._document import Row
from simulator._machine.layout import VISIT_GROUPS, WHOLE_WIN
from simulator._measures.tally import PLAYERS, WINS, Tally
from simulator._measures.tally import Key as Column
from simulator._model.design import Design
from simulator._model.game import LEADER_ROUNDS

TURNS, FINISHED = (".turns", None), (".finished", None)


@dataclass(frozen=True)
class Measure:
    """`kind` is how it is estimated: "mean", "count", "rate", "unfinished", "share", "gap", "quantile" or "chance"."""

    metric: str
    seat: int | None
    kind: str
    column: Column = FINISHED
    of_finished: bool = True
    in_minutes: bool = False
    share: float = 0  # A quantile's.


def measures(design: Design, detail: bool) -> Iterator[Measure]:
    game, seats = design.game, range(1, design.players + 1)
    if game.cooperative:
        yield Measure("team_win_rate", None, "share")
    else:
        yield from (Measure("win_rate", seat, "share") for seat in seats)
        if design.players > 1:
            yield Measure("seat_gap", None, "gap")
    if game._has_score:
        yield from (Measure("score_mean", seat, "mean", (".score", seat)) for seat in seats)
    yield Measure("turns_mean", None, "mean", TURNS)
    yield Measure("turns_median", None, "quantile", TURNS, share=0.5)
    yield Measure("turns_p95", None, "quantile", TURNS, share=0.95)
    yield Measure("rounds_mean", None, "mean", (".rounds", None))
    yield Measure("minutes_mean", None, "mean", TURNS, in_minutes=True)
    yield Measure("minutes_p95", None, "quantile", TURNS, in_minutes=True, share=0.95)
    yield Measure("unfinished_rate", None, "unfinished", of_finished=False)
    for event in design.events:
        own = seats if detail and design.events[event].by_seat else ()
        yield from (Measure(event, seat, "count", (event, seat), False) for seat in [None, *own])
    if detail:
        yield from _detail_measures(design)


def _detail_measures(design: Design) -> Iterator[Measure]:
    game = design.game
    if game._has_race and design.players > 1:
        yield Measure("lead_changes", None, "count", (".lead_changes", None))
        if game._has_goal:
            yield Measure("comeback_rate", None, "rate", (".comeback", None))
        for number in LEADER_ROUNDS:
            yield Measure(f"leader_win_rate_round_{number}", None, "chance", (".leader", number))
    for name in game.peaks:
        yield Measure(f"{name}_peak_mean", None, "count", (f".peak.{name}", None), False)
        yield Measure(f"{name}_peak_p99", None, "quantile", (f".peak.{name}", None), False, share=0.99)
    if design.players > 1 and not game.cooperative:
        for event in dict.fromkeys(mechanic.event for mechanic in game.mechanics.values() if mechanic.event):
            for times in range(VISIT_GROUPS):
                more = "_or_more" * (times == VISIT_GROUPS - 1)
                yield Measure(f"win_rate_after_{times}{more}_{event}", None, "chance", (event, times))


def row_of(measure: Measure, value: Any, low: Any, high: Any, games: int, scale: float = 1) -> Row:
    value, low, high = (None if number is None else float(number * scale) for number in (value, low, high))
    return {"metric": measure.metric, "seat": measure.seat, "value": value, "low": low, "high": high, "games": games}


class Sample:
    """The games played under one design."""

    def __init__(self, design: Design, tally: Tally, seconds_per_turn: float, detail: bool) -> None:
        self.design, self.tally, self.seconds_per_turn, self.detail = design, tally, seconds_per_turn, detail

    @cached_property
    def figures(self) -> dict[Measure, Row]:
        rows = {measure: self.row(measure) for measure in measures(self.design, self.detail)}
        return {measure: row for measure, row in rows.items() if row["games"] or measure.column[0] != ".leader"}

    @property
    def rows(self) -> list[Row]:
        return list(self.figures.values())

    def games(self, measure: Measure) -> int:
        if measure.kind == "chance":
            return self.tally.counts[measure.column, PLAYERS]
        return self.tally.finished if measure.of_finished else self.tally.games

    def scale(self, measure: Measure) -> float:
        return self.seconds_per_turn / 60 if measure.in_minutes else 1

    def share(self, winners: int, seat: int | None) -> int:
        """A seat's share of one game, out of WHOLE_WIN. Without a seat, the team's."""
        if seat is None:
            return WHOLE_WIN * bool(winners)
        return WHOLE_WIN // winners.bit_count() if winners >> seat - 1 & 1 else 0

    def lead(self, winners: int, seats: tuple[int, int]) -> int:
        return self.share(winners, seats[0]) - self.share(winners, seats[1])

    def spread(self, total: int, squares: int, games: int, unit: int = 1) -> tuple[float, float]:
        """The mean, and the variance of the games about it."""
        return total / (games * unit), (squares * games - total * total) / (games * games * unit * unit)

    def of_winners(self, amount: Any) -> tuple[float, float]:
        amounts = [(amount(winners), games) for winners, games in self.tally.winners.items()]
        total, squares = sum(a * games for a, games in amounts), sum(a * a * games for a, games in amounts)
        return self.spread(total, squares, self.tally.finished, WHOLE_WIN)

    @cached_property
    def leads(self) -> dict[tuple[int, int], tuple[float, float]]:
        """For each ordered pair of seats, how much more often the first wins, and that figure's squared error."""
        pairs, games = permutations(range(1, self.design.players + 1), 2), max(self.tally.finished - 1, 1)
        spreads = {pair: self.of_winners(lambda winners, pair=pair: self.lead(winners, pair)) for pair in pairs}
        return {pair: (lead, variance / games) for pair, (lead, variance) in spreads.items()}

    def row(self, measure: Measure) -> Row:
        games = self.games(measure)
        if not games:
            return row_of(measure, None, None, None, 0)
        return row_of(measure, *self._estimate(measure, games), games, self.scale(measure))

    def _estimate(self, measure: Measure, games: int) -> tuple[Any, Any, Any]:
        tally, kind = self.tally, measure.kind
        if kind == "share":
            value, variance = self.of_winners(lambda winners: self.share(winners, measure.seat))
            return value, *intervals.rate(value, games, variance)
        if kind == "gap":
            return self._gap(games)
        if kind == "quantile":
            return self._quantile(measure)
        if kind == "chance":
            value = tally.counts[measure.column, WINS] / (games * WHOLE_WIN)
            return value, *intervals.rate(value, games)
        value, variance = self.spread(tally.sums[measure.column], tally.squares[measure.column], games)
        if kind in ("rate", "unfinished"):
            value = (games - tally.finished) / games if kind == "unfinished" else value
            return value, *intervals.rate(value, games)
        variance *= games / max(games - 1, 1)
        if kind == "count":
            return value, *intervals.count(value, variance, games)
        half = intervals.half_width(variance / games, games) if games > 1 else math.inf
        if measure.column[0] == ".score":
            return (value, value - half, value + half) if games > 1 else (value, None, None)
        return value, max(value - half, min(value, 1)), min(value + half, self.design.max_turns)

    def _gap(self, games: int) -> tuple[float, float, float]:
        """The largest of many differences is flattered by chance, so its lower end must hold for all pairs at once."""
        value, leads = max(lead for lead, _ in self.leads.values()), self.leads.values()
        if games < 2:
            return value, 0, 1
        low = max(lead - intervals.half_width(error, games, len(leads) // 2) for lead, error in leads)
        return value, max(low, 0), min(max(lead + intervals.half_width(error, games) for lead, error in leads), 1)

    def _quantile(self, measure: Measure) -> tuple[Any, Any, Any]:
        if measure.column == TURNS:
            value, low, high = intervals.quantile(self.tally.lengths, measure.share)
            return value, min(value, 1) if low is None else low, self.design.max_turns if high is None else high
        peaks = Counter({int(peak): games for (key, peak), games in self.tally.counts.items() if key == measure.column})
        value, low, high = intervals.quantile(peaks, measure.share)
        return value, low or 0, high

    def histogram(self) -> list[list[int]]:
        return [[turns, games] for turns, games in sorted(self.tally.lengths.items())]
