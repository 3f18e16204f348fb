"""`run`: is it fair, and how long does it last?"""

from collections.abc import Sequence
from dataclasses import dataclass

from simulator._analysis.playing import play_each
from simulator._analysis.settings import Settings
from simulator._analysis.summary import Summary
from simulator._engine.session import Session
from simulator._model.design import Design


@dataclass(frozen=True)
class Run:
    settings: Settings
    summary: Summary

    @property
    def is_always_a_tie(self) -> bool:
        design = self.summary.design
        has_opponents = design.players > 1 and not design.game.cooperative
        return has_opponents and set(self.summary.sample.tally.winners) == {2**design.players - 1}

    @property
    def never_ends(self) -> bool:
        return not self.summary.sample.tally.finished


def run_each(session: Session, settings: Settings, designs: Sequence[Design]) -> list[Run]:
    return [Run(settings, summary) for summary in play_each(session, settings, designs)]
