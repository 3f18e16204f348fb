"""What intervals allow us to say: whether a change is real, whether the seats are fair, whether a figure moves."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from simulator._measures.figures import Difference, Effect, Figure, by_value, find, known, of_metric

# What players would notice: so many points of a rate, or this part of anything else.
NOTICEABLE_RATE, NOTICEABLE_PART = 0.02, 0.05
CLEAR_GAP, LARGE_GAP = 0.05, 0.10
HEADLINES = ("turns_mean", "win_rate", "team_win_rate", "score_mean", "seat_gap", "unfinished_rate")


class Verdict(StrEnum):
    """On a target, the best first. The values are those of the column `verdict`."""

    PASS = "pass"
    UNDECIDED = "undecided"
    FAIL = "fail"


def effect_of(difference: Difference) -> Effect:
    if difference.base is None or difference.margin is None or not difference.has_enough_games:
        return Effect.UNCLEAR
    noticeable = NOTICEABLE_RATE if difference.is_rate else NOTICEABLE_PART * max(abs(difference.base), 1)
    is_surely_small = max(-difference.lowest, difference.highest) < noticeable
    if difference.lowest <= 0 <= difference.highest:
        return Effect.NOISE if is_surely_small else Effect.UNCLEAR
    return Effect.SMALL if is_surely_small else Effect.REAL


def overall_effect(differences: Iterable[Difference]) -> Effect:
    effects = {difference.effect for difference in of_metric(differences, *HEADLINES)}
    return next(effect for effect in (Effect.REAL, Effect.UNCLEAR, Effect.SMALL, Effect.NOISE) if effect in effects)


def largest_moves(differences: Sequence[Difference]) -> list[Difference]:
    """For each headline metric, the seat's that moved most."""
    groups = [known(of_metric(differences, metric)) for metric in HEADLINES]
    return [max(group, key=lambda difference: abs(difference.known_value)) for group in groups if group]


def moves_all_seats_alike(move: Difference, differences: Iterable[Difference]) -> bool:
    others = [other for other in of_metric(differences, move.metric) if other is not move]
    return bool(others) and all(
        other.effect is Effect.REAL and other.known_value * move.known_value > 0 for other in others
    )


class Fairness(Enum):
    """The verdicts on the seats, short of an advantage."""

    NO_GAMES = auto()
    UNCLEAR = auto()
    FAIR = auto()
    NEARLY_FAIR = auto()


class Size(Enum):
    SLIGHT = auto()
    CLEAR = auto()
    LARGE = auto()


@dataclass(frozen=True)
class Advantage:
    least: Size
    most: Size
    seat: int | None  # None if the best seat does not stand out from the next.


def fairness_of(figures: Sequence[Figure]) -> Fairness | Advantage:
    gap = find(figures, "seat_gap")
    if not gap:
        return Fairness.NO_GAMES
    if not gap.has_enough_games or (gap.low == 0 and gap.highest >= NOTICEABLE_RATE):
        return Fairness.UNCLEAR
    if gap.highest < NOTICEABLE_RATE:
        return Fairness.FAIR if gap.low == 0 else Fairness.NEARLY_FAIR
    best, second, *_ = sorted(of_metric(figures, "win_rate"), key=by_value, reverse=True)
    stands_out = best.known_value - second.known_value >= (best.margin or 0) + (second.margin or 0)
    return Advantage(_size(gap.lowest), _size(gap.highest), best.seat if stands_out else None)


def _size(gap: float) -> Size:
    if gap >= LARGE_GAP:
        return Size.LARGE
    return Size.CLEAR if gap >= CLEAR_GAP else Size.SLIGHT


@dataclass(frozen=True)
class Spread:
    """How far one metric moves over several designs."""

    least: Figure
    most: Figure
    designs: int

    @property
    def is_clear(self) -> bool:
        return self.least.highest < self.most.lowest


def spread_of(figures: Sequence[Figure]) -> Spread:
    return Spread(min(figures, key=by_value), max(figures, key=by_value), len(figures))


def stalled(figures: Iterable[Figure]) -> list[Figure]:
    """The rates of unfinished games that are above 0."""
    return [figure for figure in of_metric(figures, "unfinished_rate") if figure.value]
