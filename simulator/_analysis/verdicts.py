"""What players would notice, the verdicts on a target, and whether a figure varies over many designs."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from types import MappingProxyType

from simulator._metrics import intervals
from simulator._metrics.figures import Effect, Figure, by_value, is_rate, of_metric
from simulator._metrics.length import UNFINISHED_RATE

# Players notice if a rate changes by this much, or any other figure by this part of itself.
NOTICEABLE_RATE, NOTICEABLE_PART = 0.02, 0.05
# Nobody counts a frequent event, so it must change by this part. One that may decide a game is judged like a rate.
_EVENT_PART, _RARE_PART, _RARE_STEP = 0.2, 0.25, 0.002
RARE_EVENT = 0.1  # Times a game. Nobody notices a change in what stays rarer than this.

BotNoise = Mapping[str, float]  # By metric: how much it differs between bots that were learned from different seeds.
NO_BOT_NOISE: BotNoise = MappingProxyType({})


class Verdict(StrEnum):
    """Whether a target is met, the best first. The values are those of the column `verdict`."""

    PASS = "pass"
    UNDECIDED = "undecided"
    FAIL = "fail"


def noticeable(figure: Figure, base: float) -> float:
    """The smallest change in the figure's metric, from `base`, that players would notice."""
    base = abs(base)
    if figure.is_event:
        like_a_rate = min(NOTICEABLE_RATE, max(_RARE_PART * base, _RARE_STEP))
        return max(_EVENT_PART * base * min(base / 2, 1), like_a_rate)
    return NOTICEABLE_RATE if is_rate(figure.metric) else NOTICEABLE_PART * max(base, 1)


@dataclass(frozen=True)
class Spread:
    """How far one metric varies over several designs."""

    least: Figure
    most: Figure
    designs: int
    effect: Effect
    is_whole: bool  # Or else some less certain figure lies beyond these two.

    @property
    def part(self) -> float:
        """As a part of the end that is further from 0."""
        least, most = self.least.known_value, self.most.known_value
        return (most - least) / (max(abs(least), abs(most)) or 1)


def spread_of(figures: Sequence[Figure], metrics: int = 1, bot_noise: float = 0) -> Spread:
    """The extremes are the luckiest of all pairs, of so many metrics, and are judged as such.

    The designs share their dice, so their errors may add up in full.
    """
    pairs = math.comb(len(figures), 2) * metrics

    def margin(figure: Figure) -> float:
        stretched = intervals.among(figure, pairs).margin
        return math.inf if stretched is None else stretched

    def between(least: Figure, most: Figure, is_whole: bool) -> Spread:
        reach, noise = most.known_value - least.known_value, margin(least) + margin(most) + bot_noise
        is_small = reach + noise < noticeable(least, least.known_value)
        effects = (Effect.REAL, Effect.SMALL) if reach > noise else (Effect.UNCLEAR, Effect.NOISE)
        return Spread(least, most, len(figures), effects[is_small], is_whole)

    whole = between(min(figures, key=by_value), max(figures, key=by_value), True)
    if whole.effect is not Effect.UNCLEAR:
        return whole
    # An extreme from few games must not hide a difference between two others.
    least = min(figures, key=lambda figure: figure.known_value + margin(figure) / 2)
    surest = between(least, max(figures, key=lambda figure: figure.known_value - margin(figure) / 2), False)
    return surest if surest.effect is Effect.REAL else whole


def stalled(figures: Iterable[Figure]) -> list[Figure]:
    """The rates of unfinished games that are above 0."""
    return [figure for figure in of_metric(figures, UNFINISHED_RATE) if figure.value]
