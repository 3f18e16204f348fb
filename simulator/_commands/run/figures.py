"""`run`: is it fair, and how long does it last?"""

from collections.abc import Sequence
from dataclasses import dataclass

from simulator._analysis.bot_pool import paced
from simulator._analysis.playing import play_each
from simulator._analysis.settings import Settings
from simulator._analysis.summary import Summary
from simulator._engine.session import Session
from simulator._metrics import intervals
from simulator._metrics.definitions import Quantity, define
from simulator._metrics.figures import FEW_GAMES, Figure
from simulator._metrics.peaks import games_by_peak, peak_key
from simulator._model.design import Design

_PILE_UP = 0.011  # With this share of the games at the highest value, that is the 99th percentile too.
CEILING_RATE = define("ceiling_rate", Quantity.SHARE)


@dataclass(frozen=True)
class Run:
    settings: Settings
    summary: Summary

    @property
    def is_always_a_tie(self) -> bool:
        design = self.summary.design
        has_opponents = design.plan.has_opponents
        return has_opponents and set(self.summary.sample.tally.winners) == {2**design.players - 1}

    @property
    def ceilings(self) -> dict[str, Figure]:
        """By peak, the share of games that reach its highest value, where games pile up there."""
        found, games = {}, self.summary.games
        for name in self.summary.design.game.peaks if self.summary.detail else ():
            counts = games_by_peak(self.summary.sample, peak_key(name))
            highest = max(counts)
            if highest and counts[highest] >= max(_PILE_UP * games, FEW_GAMES):
                found[name] = intervals.share(CEILING_RATE, counts[highest] / games, games)
        return found

    @property
    def never_ends(self) -> bool:
        return not self.summary.sample.tally.finished


def run_each(session: Session, settings: Settings, designs: Sequence[Design]) -> list[Run]:
    settings = paced(session, settings, designs)
    return [Run(settings, summary) for summary in play_each(session, settings, designs)]
