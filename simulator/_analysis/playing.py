"""Plays designs as the settings say: for so many games, or until the win rates have the precision asked for."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from simulator._analysis.settings import Settings
from simulator._analysis.summary import Summary, differences
from simulator._engine.chunks import Played
from simulator._engine.session import Job, Session
from simulator._metrics.figures import Figure, of_metric
from simulator._metrics.sample import Sample
from simulator._metrics.tally import Tally
from simulator._metrics.wins import TEAM_WIN_RATE, WIN_RATE
from simulator._model.design import MOST_GAMES, Design

FIRST_LOOK = 1000  # Games before `precision` first asks how many more it needs.


def job_for(settings: Settings, *designs: Design) -> Job:
    return Job(designs, settings.seed, settings.games, detail=settings.detail)


def summarise(settings: Settings, design: Design, tally: Tally, looks: int = 1) -> Summary:
    return Summary(Sample(design, tally, settings.seconds_per_turn, looks), settings.detail)


def play_each(session: Session, settings: Settings, designs: Sequence[Design]) -> Iterator[Summary]:
    jobs = [job_for(settings, design) for design in designs]
    for design, played in zip(designs, play(session, settings, jobs), strict=True):
        yield summarise(settings, design, played.tallies[0])


def play(session: Session, settings: Settings, jobs: Sequence[Job]) -> Iterator[Played]:
    if settings.precision is None:
        yield from session.play(jobs)
        return
    session.prepare((design for job in jobs for design in job.designs), settings.detail)
    for job in jobs:
        whole, wanted = Played.nothing(len(job.designs)), FIRST_LOOK
        while (done := whole.tallies[0].games) < wanted:
            whole.merge(session.play_one(replace(job, first=done, games=wanted - done)))
            wanted = games_needed(settings.precision, wanted, _all_figures(settings, job, whole))
        yield whole


def _all_figures(settings: Settings, job: Job, played: Played) -> Iterator[Figure]:
    base, *others = (summarise(settings, *each) for each in zip(job.designs, played.tallies, strict=True))
    yield from base.figures
    for other, pair in zip(others, played.pairs, strict=True):
        yield from other.figures
        yield from differences(base, other, pair)


def games_needed(precision: float, played: int, figures: Iterable[Figure]) -> int:
    """Depends on the figures alone, so that a run stops at the same game however it is played."""
    widest = max((rate.margin or 0 for rate in of_metric(figures, WIN_RATE, TEAM_WIN_RATE)), default=0)
    if widest <= precision:
        return played
    needed = min(1.01 * played * (widest / precision) ** 2, 30 * played, MOST_GAMES)
    return math.ceil(needed / FIRST_LOOK) * FIRST_LOOK
