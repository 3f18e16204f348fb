"""What the charts of one design show, whoever draws them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simulator._analysis.fairness import fair_share, party_rates, win_rates
from simulator._commands.compare.document import CompareDocument
from simulator._commands.run.words import RunDocument
from simulator._metrics.figures import Figure, find, known, of_metric
from simulator._metrics.length import TURNS_MEDIAN, TURNS_P95
from simulator._metrics.parties import ROLE_WIN_RATE
from simulator._metrics.wins import TEAM_WIN_RATE, WIN_RATE
from simulator._present import numbers, words
from simulator._present.brief import first_of, main_metrics
from simulator._present.document import Lengths
from simulator._present.sentences.winners import role_verdict, team_verdict
from simulator._present.terms import spaced

_MOST_BARS = 60


def length_bars(histogram: Lengths, players: int) -> tuple[np.ndarray, np.ndarray, int]:
    """Each bar's first turn and share, and their width: from the shortest game, without the longest thousandth.

    Where there is room a bar is a round, which hides the ripple of the seats.
    """
    turns, games = np.array(histogram).T
    first, last = turns[0], turns[np.searchsorted(games.cumsum(), 0.999 * games.sum())]
    stride = int(np.gcd.reduce(np.diff(turns), initial=0)) or 1  # All games may end with a round.
    step = players if stride == 1 and last - first > 10 * players else stride
    step *= -(-(last - first + 1) // (_MOST_BARS * step))
    starts = np.arange(first, last + 1, step)
    shares = np.bincount((turns - first) // step, games)[: len(starts)] / games.sum()
    return starts, shares, int(step - stride + 1)


def length_title(figures: Sequence[Figure]) -> str:
    median, long = find(figures, TURNS_MEDIAN), find(figures, TURNS_P95)
    if not (median and long):
        return "No game finished"
    if not median.has_enough_games:
        return "Too few games to tell the length"
    return f"Half the games are over by turn {numbers.told(median)}, and 19 in 20 by turn {numbers.told(long)}"


def seats_title(document: RunDocument, rates: Sequence[Figure]) -> str:
    if len(rates) == 1:
        return f"{numbers.told(rates[0])} of the games are won"
    return "How often each seat wins, with its role or team" if document.about.terms.by_seat else document.seat_verdict


@dataclass(frozen=True)
class Rate:
    name: str
    value: float
    low: float
    high: float
    told: str


@dataclass(frozen=True)
class RateChart:
    title: str
    rates: list[Rate]
    fair_share: float | None


def length_curve(histogram: Lengths, players: int) -> list[tuple[float, float]]:
    """The middle of each bar, and its share of the games for each turn, so that two curves can be compared."""
    if not histogram:
        return []
    starts, shares, width = length_bars(histogram, players)
    step = int(starts[1] - starts[0]) if len(starts) > 1 else 1
    return list(zip((starts + (width - 1) / 2).tolist(), (shares / step).tolist(), strict=True))


def name_of(figure: Figure) -> str:
    name = f"seat {figure.seat}" if figure.seat else "the team"
    if figure.who is not None:
        name = f"team {spaced(figure.who)}" if figure.metric == TEAM_WIN_RATE else spaced(figure.who)
    return str(figure.labels.get("seats") or name)


def _rates(figures: Sequence[Figure]) -> list[Rate]:
    return [
        Rate(name_of(rate), rate.known_value, max(rate.lowest, 0), min(rate.highest, 1), told)
        for rate, told in zip(figures, numbers.column(figures, 1), strict=True)
    ]


def rate_charts(document: RunDocument) -> list[RateChart]:
    figures, charts = document.figures, []
    for metric, verdict in ((TEAM_WIN_RATE, team_verdict), (ROLE_WIN_RATE, role_verdict)):
        if len(rates := party_rates(figures, metric)) > 1:
            charts.append(RateChart(words.sentence(verdict(figures)), _rates(rates), None))
    rates, by_seat = document.sides or win_rates(figures), document.about.terms.by_seat
    if rates and not (by_seat and charts) and (len(rates) > 1 or rates[0].value != 1):
        fair = fair_share(rates) if len(rates) > 1 and not by_seat and of_metric(rates, WIN_RATE) else None
        charts.append(RateChart(words.sentence(seats_title(document, rates)), _rates(rates), fair))
    return charts


@dataclass(frozen=True)
class Headline:
    name: str
    value: str
    margin: str


@dataclass(frozen=True)
class Glance:
    """What a page draws itself, so that it can move."""

    headlines: list[Headline]
    length_title: str
    lengths: list[tuple[float, float]]
    rates: list[RateChart]


@dataclass(frozen=True)
class Backdrop:
    """A baseline, to draw behind a glance."""

    lengths: list[tuple[float, float]]
    rates: dict[str, float]
    differences: list[Headline]  # Of the glance's headlines from the baseline's, by the same names.


def glance_of(document: RunDocument) -> Glance:
    figures, terms = document.figures, document.about.terms
    main = (first_of(figures, metric) for metric in main_metrics(figures, terms))
    headlines = [
        Headline(terms.heading_of(figure), numbers.plain(figure, 1), numbers.margin(figure, 1))
        for figure in filter(None, main)
    ]
    lengths = length_curve(document.lengths, document.players)
    return Glance(headlines, length_title(figures), lengths, rate_charts(document))


def backdrop_of(document: CompareDocument) -> Backdrop:
    figures, terms, changed = document.base.figures, document.about.terms, document.changes[0]
    main = (first_of(changed.differences, metric) for metric in main_metrics(changed.figures, terms))
    differences = [
        Headline(terms.heading_of(each), numbers.plain(each, 1, signed=True), numbers.margin(each, 1))
        for each in known(filter(None, main))
    ]
    rates = known(of_metric(figures, WIN_RATE, ROLE_WIN_RATE, TEAM_WIN_RATE))
    lengths = length_curve(document.base.lengths, document.players)
    return Backdrop(lengths, {name_of(rate): rate.known_value for rate in rates}, differences)
