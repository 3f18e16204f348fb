"""`tournament`: do choices matter, and does one strategy dominate?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from simulator._analysis.bot_pool import paced
from simulator._analysis.pairings import Entrants, each_alone, entrants_of, round_robin
from simulator._analysis.settings import Settings
from simulator._analysis.standings import Ranking, Standings, ranking_of, standings_of
from simulator._analysis.verdicts import NOTICEABLE_RATE
from simulator._engine.session import Session
from simulator._metrics.figures import Figure, by_value, of_metric
from simulator._metrics.wins import WIN_RATE
from simulator._model.design import Design, Plan
from simulator._model.strategy import Strategy


@dataclass(frozen=True)
class Tournament:
    settings: Settings
    entrants: Entrants
    designs: list[Design]
    figures: list[Figure]  # Labelled with `strategy` and `opponent`.
    verdict: Standings | Ranking | None  # None if too few games have finished.
    left_out: list[str]  # For each of the game's own strategies that cannot play these rules, its reason.

    def tie_range(self, metric: str) -> tuple[Figure | None, Figure] | None:
        """The least and the most over the pairings, if players would notice. The least only if all are alike."""
        rates = sorted(of_metric(self.figures, metric), key=by_value)
        if not rates or (most := max(rates, key=by_value)).known_value < NOTICEABLE_RATE:
            return None
        is_in_all = len(rates) == len(of_metric(self.figures, WIN_RATE))
        return rates[0] if is_in_all and most.known_value - rates[0].known_value < NOTICEABLE_RATE else None, most


def play_tournament(
    session: Session, settings: Settings, plan: Plan, given: Sequence[Strategy], with_shipped: bool
) -> Tournament:
    entrants, left_out = entrants_of(plan, given, with_shipped)
    tables = [replace(plan, strategies=(strategy,)).design() for strategy in entrants.values()]
    settings = paced(session, settings, tables, runs=len(entrants))
    verdict: Standings | Ranking | None
    if plan.has_opponents:
        pairings = round_robin(session, settings, plan, entrants)
        figures = [figure for pairing in pairings for figure in pairing.figures()]
        designs = [design for pairing in pairings for design in pairing.tallies]
        meetings = [meeting for pairing in pairings if (meeting := pairing.meeting(pairings))]
        verdict = standings_of(meetings, list(entrants))
    else:
        figures, designs = each_alone(session, settings, plan, entrants)
        verdict = ranking_of(figures, plan.game)
    return Tournament(settings, entrants, designs, figures, verdict, left_out)


def named_entrants(plan: Plan, named: object) -> tuple[Sequence[Strategy], bool]:
    """The strategies named, and whether the game's own take part too: a single one of the user's joins them."""
    if named is None:
        return (), True
    given = plan.catalogue.line_up(named)
    return given, len(given) == 1 and type(given[0]) not in plan.catalogue.strategies.values()
