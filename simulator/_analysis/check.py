"""`check`: does the design still meet its targets, and what moved?"""

from dataclasses import dataclass, replace

from simulator._analysis.effects import Moves
from simulator._analysis.fairness import camps_in
from simulator._analysis.playing import job_for, summarise
from simulator._analysis.study import Study
from simulator._analysis.summary import Summary, differences
from simulator._analysis.targets import Bounds, stalls, targeted, worst
from simulator._analysis.verdicts import Verdict
from simulator._engine.chunks import Played
from simulator._engine.session import Job, Session
from simulator._measures.figures import Difference, Figure

_GROWTH = 4


@dataclass(frozen=True)
class Judgement:
    figure: Figure  # A Difference, if there is an old version.
    bounds: Bounds  # On its value in the new version,
    move_bounds: Bounds  # and on the difference.
    verdict: Verdict
    current: Figure  # In the new version.


@dataclass(frozen=True)
class Loosening:
    """A bound of the old study that the new one lacks, or has moved outward."""

    metric: str
    end: str  # As the study calls it.
    old: float
    new: float | None


@dataclass(frozen=True)
class Case:
    """One player count at one level of mistakes."""

    players: int
    level: float
    summary: Summary
    moves: Moves | None  # Since the old version.
    judgements: list[Judgement]
    stalls: bool

    @property
    def is_open(self) -> bool:
        """Whether more games could change a verdict."""
        return not self.stalls and any(
            judgement.verdict is Verdict.UNDECIDED and judgement.figure.value is not None
            for judgement in self.judgements
        )


@dataclass(frozen=True)
class Check:
    study: Study
    old: Study | None
    cases: list[Case]

    @property
    def is_met(self) -> bool:
        return all(judgement.verdict is Verdict.PASS for case in self.cases for judgement in case.judgements)

    @property
    def loosenings(self) -> list[Loosening]:
        found = []
        for metric, ends in self.old.targets.items() if self.old else ():
            for end, old in ends.items():
                new = self.study.targets.get(metric, {}).get(end)
                if new is None or (new < old if end == "min" else new > old):
                    found.append(Loosening(metric, end, old, new))
        return found


def check(session: Session, study: Study, old: Study | None = None) -> Check:
    study.pace(session)
    versions = [old, study] if old else [study]
    played = {(players, level): Played.nothing(len(versions)) for players in study.players for level in study.mistakes}

    def next_job(players: int, level: float) -> Job:
        done = played[players, level].tallies[0].games
        wanted = min(_GROWTH * done or study.settings.games, study.max_games)
        job = job_for(study.settings, *(version.design(players, level) for version in versions))
        return replace(job, first=done, games=wanted - done)

    cases, still_open = {}, list(played)
    while still_open:
        for key, more in zip(still_open, session.play([next_job(*key) for key in still_open]), strict=True):
            played[key].merge(more)
            cases[key] = _case(study, old, *key, played[key])
        still_open = [key for key in still_open if cases[key].is_open and cases[key].summary.games < study.max_games]
    return Check(study, old, list(cases.values()))


def _case(study: Study, old: Study | None, players: int, level: float, played: Played) -> Case:
    summary = summarise(study.settings, study.design(players, level), played.tallies[-1])
    moves, since = [], None
    if old:
        old_settings = replace(study.settings, seconds_per_turn=old.settings.seconds_per_turn)
        before = summarise(old_settings, old.design(players, level), played.tallies[0])
        moves = differences(before, summary, played.pairs[0], len(study.players) * len(study.mistakes))
        since = Moves(before.figures, summary.figures, moves, summary.design.events, bool(camps_in(summary.sample)))
    is_stalled = stalls(summary.figures, study.bounds)
    judgements = []
    for figure in targeted(summary.figures, study.targets):
        bounds = study.bounds[figure.metric]
        move_bounds = study.move_bounds[figure.metric] if old else Bounds()
        shown = _move_of(figure, moves) if old else figure
        verdicts = []
        if bounds:
            verdicts.append(bounds.verdict(figure))
        if move_bounds:
            verdicts.append(Verdict.UNDECIDED if shown.value is None else move_bounds.verdict(shown))
        if is_stalled:
            verdicts.append(Verdict.UNDECIDED)
        if bounds or move_bounds:
            judgements.append(Judgement(shown, bounds, move_bounds, worst(verdicts), figure))
    return Case(players, level, summary, since, judgements, is_stalled)


def _move_of(figure: Figure, moves: list[Difference]) -> Difference:
    """Where the old game lacks the figure, it has no value."""
    for move in moves:
        if move.key == figure.key:
            return replace(move, effect=None)
    return Difference(figure.metric, figure.seat, None, None, None, figure.games, None, figure.value, who=figure.who)
