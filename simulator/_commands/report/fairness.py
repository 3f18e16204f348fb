"""One short answer to whether a game is fair, or meets its targets, over several tables."""

from collections.abc import Mapping, Sequence
from enum import Enum, auto

from simulator._analysis.fairness import (
    Advantage,
    Fairness,
    Size,
    balance_of,
    fairness_of,
    party_rates,
    role_fairness,
    sides_in,
)
from simulator._analysis.summary import Summary
from simulator._analysis.targets import Targets, bounds_of, targeted
from simulator._analysis.verdicts import Verdict
from simulator._metrics.figures import find, known
from simulator._metrics.parties import ROLE_WIN_RATE
from simulator._metrics.wins import SEAT_GAP, TEAM_WIN_RATE


class IsFair(Enum):
    YES = auto()
    NEARLY = auto()
    NOT_QUITE = auto()
    NO = auto()


def overall_fairness(summaries: Sequence[Summary]) -> IsFair | None:
    """One verdict on the seats, roles and teams at all these tables. None where there is no short answer."""
    if any(sides_in(summary.sample) for summary in summaries):
        return None
    team_rates = (party_rates(summary.figures, TEAM_WIN_RATE) for summary in summaries)
    verdicts = [fairness_of(summary.figures) for summary in summaries if summary.design.are_seats_alike]
    verdicts += [role_fairness(summary.figures) for summary in summaries if party_rates(summary.figures, ROLE_WIN_RATE)]
    verdicts += [balance_of(rates) for rates in team_rates if len(rates) > 1]
    if advantages := [verdict for verdict in verdicts if isinstance(verdict, Advantage)]:
        if any(advantage.least is not Size.SLIGHT for advantage in advantages):
            return IsFair.NO
        return IsFair.NEARLY if all(advantage.most is Size.SLIGHT for advantage in advantages) else IsFair.NOT_QUITE
    return IsFair.YES if verdicts and set(verdicts) <= {Fairness.FAIR, Fairness.NEARLY_FAIR} else None


def clearly_less_fair(by_players: Mapping[int, Summary], main: Summary) -> list[Summary]:
    """The least fair table, if its gap between the seats is clearly wider than that of the main one."""
    gaps = {count: gap for count, summary in by_players.items() if (gap := find(summary.figures, SEAT_GAP))}
    worst, usual = max(gaps, key=lambda count: gaps[count].lowest, default=None), gaps.get(main.design.players)
    return [by_players[worst]] if worst and gaps[worst].lowest > (usual.highest if usual else 0) else []


def misses_a_target(summary: Summary, targets: Targets) -> bool:
    figures = known(targeted(summary.figures, targets))
    return any(bounds_of(targets, figure).verdict(figure) is Verdict.FAIL for figure in figures)
