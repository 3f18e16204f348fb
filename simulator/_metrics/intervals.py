"""95% intervals. docs/reference/measures.md gives the reasons for each.

With `comparisons`, an interval is widened so that so many of them all hold at once (Bonferroni).
"""

import math
from collections import Counter
from dataclasses import replace
from functools import cache
from statistics import NormalDist

from simulator._metrics.figures import FEW_GAMES, AnyFigure, Figure

Interval = tuple[float | None, float | None]
Z = NormalDist().inv_cdf(0.975)
UNSEEN = 3.7  # What never happened in n games may still happen UNSEEN / n times a game.
_MANY = 500  # From here on an expansion is exact enough, which spares loading SciPy.


@cache
def _normal(comparisons: int) -> float:
    return NormalDist().inv_cdf(1 - 0.025 / comparisons)


@cache
def critical(games: int, comparisons: int = 1) -> float:
    """Student's t for a two-sided 95% interval that holds for so many comparisons at once."""
    if games < _MANY:
        from scipy.special import stdtrit

        return float(stdtrit(games - 1, 1 - 0.025 / comparisons))
    z = _normal(comparisons)
    return z + (z**3 + z) / (4 * (games - 1))


def among(figure: AnyFigure, comparisons: int) -> AnyFigure:
    """With its interval stretched, so that those of so many figures all hold at once (Bonferroni)."""
    value, games = figure.value, figure.games
    if value is None or games is None or games < 2:
        return figure
    stretch = critical(games, max(comparisons, 1)) / critical(games)
    low, high = (None if end is None else value + (end - value) * stretch for end in (figure.low, figure.high))
    return replace(figure, low=low, high=high)


def half_width(squared_error: float, games: int, comparisons: int = 1, unit: float = 1) -> float:
    """For a mean or a difference. It stays above 0 where no game differed, since a rare one might."""
    return critical(games, comparisons) * math.sqrt(max(squared_error, 0) + (unit * UNSEEN / Z / games) ** 2)


def rate(value: float, games: int, variance: float | None = None, comparisons: int = 1) -> tuple[float, float]:
    """Wilson's interval. Shared wins vary less than whole ones, which is as good as more games."""
    effective = games * value * (1 - value) / variance if variance and games >= FEW_GAMES else games
    pull = _normal(comparisons) ** 2 / effective
    centre = (value + pull / 2) / (1 + pull)
    half = math.sqrt(pull * value * (1 - value) + pull * pull / 4) / (1 + pull)
    return min(max(centre - half, 0.0), value) if value else 0.0, max(min(centre + half, 1.0), value)


def count(value: float, variance: float, games: int, comparisons: int = 1) -> Interval:
    """For the mean of something that cannot be negative. Leans upward as far as the counts are rare or lumpy."""
    if games < 2:
        return 0.0, None
    unseen = (UNSEEN + math.log(comparisons)) / games
    if not variance:  # A few equal games say nothing about how large the next one's count may be.
        return max(value - unseen, 0.0), value + unseen if games >= FEW_GAMES else None
    t = critical(games, comparisons)
    lean = t * t * variance / value / (2 * games)
    half = math.sqrt(t * t * variance / games + lean * lean)
    return value + lean - half, value + lean + half + unseen


def quantile(histogram: Counter[int], share: float, comparisons: int = 1) -> tuple[int, int | None, int | None]:
    """The value, and the order statistics that enclose the true one. An end is None if there are too few games."""
    games = histogram.total()
    if games < _MANY:
        from scipy.special import bdtr

        below, tail = bdtr(range(games + 1), games, share), 0.025 / comparisons
        first, last = int((below <= tail).sum()), int((below < 1 - tail).sum()) + 1
    else:
        spread = _normal(comparisons) * math.sqrt(games * share * (1 - share))
        first, last = math.floor(games * share - spread), math.ceil(games * share + spread) + 1
    ranks, seen = [first, math.ceil(round(games * share, 6)), last], 0
    found: list[int] = []
    for value in sorted(histogram):
        seen += histogram[value]
        while len(found) < 3 and ranks[len(found)] <= seen:
            found.append(value)
    return found[1], found[0] if first >= 1 else None, found[2] if last <= games else None


def share(metric: str, value: float, games: int, variance: float | None = None) -> Figure:
    return Figure(metric, None, value, *rate(value, games, variance), games)
