"""Whether the seats are fair, with ties, games that nobody wins, and seats that win together in mind."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

from simulator._analysis.verdicts import NOTICEABLE_RATE, spread_of
from simulator._machine.layout import WHOLE_WIN
from simulator._metrics.figures import FEW_GAMES, Effect, Figure, by_value, find, known, of_metric
from simulator._metrics.measure import Metric
from simulator._metrics.parties import ROLE_GAP, ROLE_WIN_RATE
from simulator._metrics.sample import Sample
from simulator._metrics.wins import SEAT_GAP, TEAM_WIN_RATE, TIES, WIN_RATE, PayoffRate

CLEAR_GAP, LARGE_GAP = 0.05, 0.10


class Fairness(Enum):
    """The verdicts on the seats, short of an advantage."""

    NO_GAMES = auto()
    NO_WINNERS = auto()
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
    seat: int | None  # The best one, if it stands out from the next.
    stands_out: bool


def fair_share(figures: Sequence[Figure]) -> float:
    """An equal part of the games that anybody wins."""
    rates = known(of_metric(figures, WIN_RATE))
    return sum(map(by_value, rates)) / len(rates)


def ties(figures: Sequence[Figure]) -> list[Figure]:
    """The rates of shared wins and of games with no winner, as far as players would notice them."""
    rates = [rate for rate in known(of_metric(figures, *TIES)) if not rate.is_event]
    return [rate for rate in rates if rate.has_enough_games and rate.known_value >= NOTICEABLE_RATE]


def fairness_of(figures: Sequence[Figure]) -> Fairness | Advantage:
    """Gaps are judged as a part of the games that anybody wins."""
    return _by_gap(find(figures, SEAT_GAP), of_metric(figures, WIN_RATE), _share_won(figures))


def role_fairness(figures: Sequence[Figure]) -> Fairness | Advantage:
    return _by_gap(find(figures, ROLE_GAP), known(of_metric(figures, ROLE_WIN_RATE)), _share_won(figures))


def _share_won(figures: Sequence[Figure]) -> float:
    rates = known(of_metric(figures, WIN_RATE))
    return min(sum(map(by_value, rates)), 1) if len(rates) > 1 else 1


def _by_gap(gap: Figure | None, rates: Sequence[Figure], won: float) -> Fairness | Advantage:
    if not gap:
        return Fairness.NO_GAMES
    if not won:
        return Fairness.NO_WINNERS
    gap = gap.scaled(1 / won)
    if not gap.has_enough_games or (gap.low == 0 and gap.highest >= NOTICEABLE_RATE):
        return Fairness.UNCLEAR
    if gap.highest < NOTICEABLE_RATE:
        return Fairness.FAIR if gap.low == 0 else Fairness.NEARLY_FAIR
    best, second, *_ = sorted(rates, key=by_value, reverse=True)
    stands_out = best.known_value - second.known_value >= (best.margin or 0) + (second.margin or 0)
    return Advantage(_size(gap.lowest), _size(gap.highest), best.seat if stands_out else None, stands_out)


def _size(gap: float) -> Size:
    if gap >= LARGE_GAP:
        return Size.LARGE
    return Size.CLEAR if gap >= CLEAR_GAP else Size.SLIGHT


@dataclass(frozen=True)
class Side:
    """Seats that won together or not at all, in every game played."""

    seats: tuple[int, ...]
    win_rate: Figure


def sides_in(sample: Sample) -> list[Side]:
    """None unless the seats fall into at least two such groups, and one has several seats and many wins."""
    if sample.design.game._features_.team:
        return []
    outcomes = [winners for winners in sample.tally.winners if winners]
    groups: dict[tuple[int, ...], list[int]] = {}
    for seat in range(1, sample.design.players + 1):
        groups.setdefault(tuple(winners for winners in outcomes if winners >> seat - 1 & 1), []).append(seat)
    masks = [sum(1 << seat - 1 for seat in seats) for seats in groups.values()]
    winning = {
        mask: sum(sample.tally.winners[winners] for winners in won)
        for mask, won in zip(masks, groups, strict=True)
        if won
    }
    joint_wins = [wins for mask, wins in winning.items() if mask.bit_count() > 1]
    if len(groups) < 2 or min(joint_wins, default=0) < FEW_GAMES or not winning.keys() <= set(outcomes):
        return []
    return [
        Side(tuple(seats), Metric(WIN_RATE, PayoffRate(partial(_share_of_side, mask, masks))).figure(sample))
        for seats, mask in zip(groups.values(), masks, strict=True)
    ]


def _share_of_side(seats: int, masks: list[int], winners: int) -> int:
    return WHOLE_WIN // sum(bool(mask & winners) for mask in masks) if seats & winners else 0


def balance_of(rates: Sequence[Figure]) -> Fairness | Advantage:
    """The verdict on the win rates of sides or teams."""
    best, second, *_ = ranked = sorted(rates, key=by_value, reverse=True)
    # One side's wins are the others' losses, so their errors add up.
    low, high = best.lowest - ranked[-1].highest, best.highest - ranked[-1].lowest
    is_clear = low > 0 and spread_of(rates).effect in (Effect.REAL, Effect.SMALL)
    if high < NOTICEABLE_RATE:
        return Fairness.NEARLY_FAIR if is_clear else Fairness.FAIR
    return Advantage(_size(low), _size(high), None, best.lowest > second.highest) if is_clear else Fairness.UNCLEAR


def win_rates(figures: Sequence[Figure]) -> list[Figure]:
    return known(of_metric(figures, WIN_RATE) or of_metric(figures, TEAM_WIN_RATE))


def party_rates(figures: Sequence[Figure], metric: str) -> list[Figure]:
    """There are none to compare in a cooperative game that always has every role: each has the team's rate."""
    rates = [figure for figure in known(of_metric(figures, metric)) if figure.who is not None]
    team = None if of_metric(figures, WIN_RATE) else find(figures, TEAM_WIN_RATE)
    is_one_team = team and metric == ROLE_WIN_RATE and all(rate.games == team.games for rate in rates)
    return [] if is_one_team else rates


def always_wins(figures: Sequence[Figure]) -> bool:
    return [rate.value for rate in of_metric(figures, WIN_RATE)] == [1]
