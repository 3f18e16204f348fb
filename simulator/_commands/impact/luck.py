"""The part that luck plays: how often one player who tries wins at a table of players who choose at random."""

import math
from collections.abc import Sequence
from dataclasses import replace

from simulator._analysis.playing import summarise
from simulator._analysis.settings import Settings
from simulator._analysis.summary import Summary, differences
from simulator._engine.session import Job, Session
from simulator._metrics.figures import FEW_GAMES, Difference, Figure, find
from simulator._metrics.wins import SKILL_WIN_RATE, WIN_RATE
from simulator._model.design import MOST_GAMES, Design

_PART_OF_GAMES = 4
_PATIENCE = 10  # Times the longest game so far: random players may never finish.
_MOST_UNFINISHED = 0.05


def can_tell_luck(summary: Summary) -> bool:
    design = summary.design
    bots = {repr(strategy) for strategy in design.line_up}
    has_opponents = design.plan.has_opponents and not design.game._features_.team
    is_one_careful_bot = len(bots) == 1 and bots != {"random"} and len(set(design.mistakes)) == 1
    is_asked = bool(design.game._choices and summary.lengths) and SKILL_WIN_RATE not in design.events
    return has_opponents and is_one_careful_bot and is_asked


def skills(session: Session, settings: Settings, summaries: Sequence[Summary]) -> tuple[list[Figure], list[Difference]]:
    """The win rates of the base and its variants, and the variants' differences from the base.

    Through every seat, on the same dice. Both are empty if too few games finish.
    """
    players, longest = summaries[0].design.players, max(summary.lengths[-1][0] for summary in summaries)
    games = max(summaries[0].games // _PART_OF_GAMES // players, min(summaries[0].games, 1000), FEW_GAMES)
    jobs = []
    for seat in range(1, players + 1):
        designs = tuple(_among_random(summary.design, seat, longest) for summary in summaries)
        jobs.append(Job(designs, settings.seed, games, seat * MOST_GAMES))
    rates: list[list[Figure]] = [[] for _ in summaries]
    deltas: list[list[Figure]] = [[] for _ in summaries[1:]]
    plain = replace(settings, detail=False)
    for seat, (job, played) in enumerate(zip(jobs, session.play(jobs), strict=True), 1):
        if any(tally.finished < (1 - _MOST_UNFINISHED) * games for tally in played.tallies):
            return [], []
        base, *others = (summarise(plain, *each) for each in zip(job.designs, played.tallies, strict=True))
        for by_seat, summary in zip(rates, (base, *others), strict=True):
            by_seat.append(_of_seat(summary.figures, seat))
        for by_seat, other, pair in zip(deltas, others, played.pairs, strict=True):
            by_seat.append(_of_seat(differences(base, other, pair), seat))
    first, *changed = map(_mean, rates)
    pairs = zip(changed, map(_mean, deltas), strict=True)
    return [first, *changed], [Difference(**vars(delta), base=first.value, changed=rate.value) for rate, delta in pairs]


def _among_random(design: Design, seat: int, longest: int) -> Design:
    plan, child = design.plan, design.plan.catalogue.strategy("random")
    line_up = tuple(design.line_up[0] if each_seat == seat else child for each_seat in range(1, design.players + 1))
    return replace(plan, strategies=line_up, max_turns=min(plan.max_turns, _PATIENCE * longest)).design()


def _of_seat(figures: Sequence[Figure], seat: int) -> Figure:
    rate = find(figures, WIN_RATE, seat)
    assert rate
    return rate


def _mean(figures: list[Figure]) -> Figure:
    """The mean of figures from separate games, whose errors are independent."""
    value = sum(figure.known_value for figure in figures) / len(figures)
    below = math.hypot(*(figure.known_value - figure.lowest for figure in figures)) / len(figures)
    above = math.hypot(*(figure.highest - figure.known_value for figure in figures)) / len(figures)
    return Figure(
        SKILL_WIN_RATE, None, value, value - below, value + above, sum(figure.games or 0 for figure in figures)
    )
