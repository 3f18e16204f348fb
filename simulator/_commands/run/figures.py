"""`run`: is it fair, and how long does it last?"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from simulator._analysis.doings import Doings, doings_in
from simulator._analysis.playing import play_each
from simulator._analysis.settings import Settings
from simulator._analysis.setups import Scan, SetUp, StatePart, part_named, scan, split
from simulator._analysis.summary import Summary
from simulator._engine.session import Session
from simulator._metrics import intervals
from simulator._metrics.definitions import Quantity, define
from simulator._metrics.figures import FEW_GAMES, Figure
from simulator._metrics.peaks import games_by_peak, peak_key
from simulator._metrics.scores import SCORE_AT_LEAST, games_by_score, is_score_the_point
from simulator._model.design import Design

_FEW_SCORES = 13
_PILE_UP = 0.011  # With this share of the games at the highest value, that is the 99th percentile too.
CEILING_RATE = define("ceiling_rate", Quantity.SHARE)


@dataclass(frozen=True)
class Run:
    settings: Settings
    summary: Summary
    by: StatePart | None = None
    setups: Sequence[SetUp] = ()  # One for each of its values.
    scan: Scan | None = None
    doings: Doings | None = None

    @property
    def scores(self) -> list[tuple[int, int]]:
        """Where the score is the point: each, and how often a player had it."""
        design, sample = self.summary.design, self.summary.sample
        seats = range(1, design.players + 1) if is_score_the_point(design) else ()
        return sorted(sum((games_by_score(sample, seat) for seat in seats), Counter()).items())

    @property
    def at_least(self) -> list[Figure]:
        """Where one player has only a few different scores."""
        scores, games = self.scores, self.summary.sample.tally.finished
        if self.summary.design.players > 1 or len(scores) > _FEW_SCORES:
            return []
        reached = {score: sum(count for _, count in scores[at:]) for at, (score, _) in enumerate(scores) if at}
        return [
            intervals.share(SCORE_AT_LEAST.name(score=score), count / games, games) for score, count in reached.items()
        ]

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
    if any(design.has_learner for design in designs):
        from simulator._analysis.bot_pool import paced

        settings = paced(session, settings, designs)
    return [Run(settings, summary) for summary in play_each(session, settings, designs)]


def looked_into(session: Session, run: Run, by: str | None = None, scans: bool = False) -> Run:
    """With what takes further games: the set-ups, and what the roles of a team do."""
    summary, design = run.summary, run.summary.design
    settings = replace(run.settings, games=summary.games, precision=None)
    run = replace(run, doings=doings_in(session, settings, design) if summary.sample.tally.finished else None)
    if by is not None:
        part = part_named(design, by)
        return replace(run, by=part, setups=split(session, settings, design, part))
    return replace(run, scan=scan(session, settings, summary)) if scans else run
