"""`matchups`: which role beats which?"""

from dataclasses import dataclass, replace
from functools import cached_property

from simulator._analysis.bot_pool import paced
from simulator._analysis.playing import play_each
from simulator._analysis.settings import Settings
from simulator._analysis.summary import Summary
from simulator._analysis.verdicts import NOTICEABLE_RATE
from simulator._engine.session import Session
from simulator._errors import FairdiceError
from simulator._machine.layout import WHOLE_WIN
from simulator._metrics import intervals
from simulator._metrics.figures import Figure
from simulator._metrics.groups import GroupRate
from simulator._metrics.measure import Metric
from simulator._metrics.parties import PAIR, ROLE_WIN_RATE
from simulator._metrics.tally import PLAYERS
from simulator._model.design import Design

MOST_ROLES = 100


@dataclass(frozen=True)
class Matchups:
    settings: Settings
    summary: Summary
    figures: list[Figure]  # Labelled with `opponent`.

    @cached_property
    def meetings(self) -> list[tuple[Figure, Figure]]:
        """Each role's win rate beside that of its opponent, both ways round, where there are enough games."""
        rates = {(str(rate.who), str(rate.labels["opponent"])): rate for rate in self.figures if rate.has_enough_games}
        return [
            (rate, rates[other, role])
            for (role, other), rate in rates.items()
            if role != other and (other, role) in rates
        ]

    @property
    def victories(self) -> list[tuple[Figure, Figure]]:
        """The meetings that the first clearly wins, by what may be enough to notice.

        One's wins are the other's losses, so their errors add up. And each pair must stand out among all.
        """
        pairs = len(self.meetings) // 2
        return [
            (winner, loser)
            for winner, loser in self.meetings
            if intervals.among(winner, pairs).lowest > intervals.among(loser, pairs).highest
            and winner.highest - loser.lowest >= NOTICEABLE_RATE
        ]

    @property
    def is_level(self) -> bool:
        return all(one.highest - other.lowest < NOTICEABLE_RATE for one, other in self.meetings)


def duel(settings: Settings, are_players_given: bool) -> Design:
    """Two players, where the game allows that and nothing says otherwise."""
    plan = settings.plan
    if not plan.game._features_.role or plan.game.cooperative:
        advice = "It is cooperative: use run." if plan.game.cooperative else "Declare a Role in its Player class."
        raise FairdiceError(f"{plan.game.title} has no roles that play against each other. {advice}")
    is_open = not are_players_given and max(len(plan.strategies), len(plan.mistakes), len(plan.roles)) < 2
    design = (
        plan.changed({"players": 2}) if is_open and plan.game._seats._fewest <= 2 <= plan.game._seats._most else plan
    ).design()
    if design.players < 2 or len(design.role_names) > MOST_ROLES:
        raise FairdiceError(
            f"matchups needs at least 2 players, and at most {MOST_ROLES} roles. Use run for each role's wins."
        )
    return design


def play_matchups(session: Session, settings: Settings, design: Design) -> Matchups:
    settings = paced(session, settings, [design])
    (summary,) = play_each(session, replace(settings, detail=True), [design])
    return Matchups(settings, summary, by_pair(summary))


def by_pair(summary: Summary) -> list[Figure]:
    """Each role's win rate in the games in which another took part. It needs `detail`."""
    names, counts = summary.design.role_names, summary.sample.tally.counts
    groups = sorted(key[1] for key, part in counts if key[0] == PAIR and part == PLAYERS and key[1] is not None)
    figures = []
    for group in groups:
        role, opponent = divmod(group, len(names))
        metric = Metric(ROLE_WIN_RATE, GroupRate((PAIR, group), WHOLE_WIN), who=names[role])
        figures.append(metric.figure(summary.sample).labelled({"opponent": names[opponent]}))
    return figures
