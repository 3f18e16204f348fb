"""What players would notice, the verdicts on a target, and whether a figure moves over many designs."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from simulator._measures import intervals
from simulator._measures.figures import Effect, Figure, by_value, is_rate, of_metric

# So many points of a rate, or this part of anything else.
NOTICEABLE_RATE, NOTICEABLE_PART = 0.02, 0.05
# Nobody counts a frequent event, so it must move by this part. One that may decide a game is judged like a rate.
_EVENT_PART, _RARE_PART, _RARE_STEP = 0.2, 0.25, 0.002


class Verdict(StrEnum):
    """On a target, the best first. The values are those of the column `verdict`."""

    PASS = "pass"
    UNDECIDED = "undecided"
    FAIL = "fail"


def noticeable(metric: str, base: float, is_event: bool = False) -> float:
    """The smallest change from `base` that players would notice."""
    if is_event:
        like_a_rate = min(NOTICEABLE_RATE, max(_RARE_PART * base, _RARE_STEP))
        return max(_EVENT_PART * base * min(base / 2, 1), like_a_rate)
    return NOTICEABLE_RATE if is_rate(metric) else NOTICEABLE_PART * max(abs(base), 1)


@dataclass(frozen=True)
class Spread:
    """How far one metric moves over several designs."""

    least: Figure
    most: Figure
    designs: int
    effect: Effect


def spread_of(figures: Sequence[Figure], metrics: int = 1, is_event: bool = False) -> Spread:
    """The extremes are the luckiest of all pairs, of so many metrics, and are judged as such."""
    least, most = min(figures, key=by_value), max(figures, key=by_value)
    pairs = math.comb(len(figures), 2) * metrics
    margins = [intervals.among(end, pairs).margin for end in (least, most)]
    margin = math.hypot(*(math.inf if own is None else own for own in margins))
    reach = most.known_value - least.known_value
    is_small = reach + margin < noticeable(least.metric, least.known_value, is_event)
    if reach > margin:
        return Spread(least, most, len(figures), Effect.SMALL if is_small else Effect.REAL)
    return Spread(least, most, len(figures), Effect.NOISE if is_small else Effect.UNCLEAR)


def stalled(figures: Iterable[Figure]) -> list[Figure]:
    """The rates of unfinished games that are above 0."""
    return [figure for figure in of_metric(figures, "unfinished_rate") if figure.value]
