"""Second opinions: does a verdict still stand when all play another of the game's strategies?"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from simulator._analysis.appraisal import Appraisal
from simulator._analysis.bot_pool import paced, pool_of
from simulator._analysis.effects import Delta, Deltas
from simulator._analysis.fairness import CLEAR_GAP, Advantage, Fairness, Size, fairness_of, sides_in, ties
from simulator._analysis.judge import Judge, usual_effort
from simulator._analysis.settings import DEFAULT_GAMES, Settings
from simulator._analysis.study import Study
from simulator._analysis.summary import Summary
from simulator._analysis.targets import Targets, targeted
from simulator._analysis.verdicts import Verdict
from simulator._commands.compare.figures import Change, Comparison, play_comparison
from simulator._commands.impact.figures import MOST_IN_DEPTH, declared_changes, mechanics_in_use
from simulator._engine.session import Session
from simulator._errors import SenselessRules
from simulator._metrics.figures import Figure, known, of_metric
from simulator._metrics.length import UNFINISHED_RATE
from simulator._metrics.parties import ROLE_WIN_RATE
from simulator._metrics.wins import SEAT_GAP, TEAM_WIN_RATE, WIN_RATE
from simulator._model.design import Design
from simulator._model.learned import LEAST_EFFORT, Learned

_USUAL_EFFORT, _FEWEST_GAMES = 0.3, 50_000


@dataclass(frozen=True)
class Opinion:
    summary: Summary
    deltas: Deltas
    upset: Delta | None  # The delta that changes a verdict on who wins.
    missed: list[Figure]  # On a target that the first strategy meets.
    favours_the_same_seat: bool  # As the first strategy does, and more than slightly.


def second_opinions(session: Session, settings: Settings, design: Design, targets: Targets) -> list[Opinion]:
    plan, changes = design.plan, []
    for strategy in plan.catalogue.strategies.values() if design.game._choices else ():
        with suppress(SenselessRules):
            other = replace(plan, strategies=(plan.catalogue.strategy(strategy),)).playable()
            changes += [] if other.same_as(design) else [Change(other)]
    return _opinions(session, settings, design, changes, targets) if changes else []


def learned_opinion(session: Session, settings: Settings, design: Design, targets: Targets, effort: float) -> Opinion:
    other = replace(design.plan, strategies=(Learned(effort=effort),)).design()
    settings = paced(session, replace(settings, has_default_games=True), [other], runs=1 / 3)
    return _opinions(session, settings, design, [Change(other)], targets)[0]


def _opinions(
    session: Session, settings: Settings, design: Design, changes: Sequence[Change], targets: Targets
) -> list[Opinion]:
    return opinions_in(play_comparison(session, settings, design, changes, of_bots=True), targets)


def opinions_in(comparison: Comparison, targets: Targets) -> list[Opinion]:
    first, opinions = comparison.base, []
    for contrast in comparison.contrasts:
        figures = contrast.summary.figures
        deltas = Deltas(first.figures, figures, contrast.differences)
        missed = _missed(first.figures, figures, targets)
        upset, seat = _upset(first, contrast.summary, deltas), _favoured_seat(first)
        is_same = seat is not None and seat == _favoured_seat(contrast.summary)
        opinions.append(Opinion(contrast.summary, deltas, upset, missed, is_same))
    return opinions


def _favoured_seat(summary: Summary) -> int | None:
    verdict = fairness_of(summary.figures) if of_metric(summary.figures, SEAT_GAP) else None
    return verdict.seat if isinstance(verdict, Advantage) and verdict.least is not Size.SLIGHT else None


def _upset(first: Summary, second: Summary, deltas: Deltas) -> Delta | None:
    """A verdict that merely crosses a line between two words, by less than players would notice, stands."""
    wins, gap = deltas.largest(WIN_RATE, TEAM_WIN_RATE), deltas.largest(SEAT_GAP)
    role = deltas.largest(ROLE_WIN_RATE)
    if role and role.is_real and role.size >= CLEAR_GAP:
        return role
    if not gap or sides_in(first.sample):  # Then the verdict is how often a team or a side wins.
        if wins and wins.is_real and wins.size >= CLEAR_GAP:
            return wins
    elif _differ(fairness_of(first.figures), fairness_of(second.figures)):
        for delta in (wins, gap):
            if delta and delta.is_real:
                return delta
    old, new = ({tie.metric for tie in ties(summary.figures)} for summary in (first, second))
    other = deltas.largest(*old ^ new, UNFINISHED_RATE)
    return other if other and other.is_real else None


def _differ(first: Fairness | Advantage, second: Fairness | Advantage) -> bool:
    if Fairness.UNCLEAR in (first, second):
        return False
    if not (isinstance(first, Advantage) and isinstance(second, Advantage)):
        return isinstance(first, Advantage) or isinstance(second, Advantage)
    sizes = list(Size)
    old, new = (
        set(sizes[sizes.index(advantage.least) : sizes.index(advantage.most) + 1]) for advantage in (first, second)
    )
    return not old & new or bool(first.seat and second.seat and first.seat != second.seat)


def _missed(first: Sequence[Figure], second: Sequence[Figure], targets: Targets) -> list[Figure]:
    met = [
        metric
        for metric, bounds in targets.items()
        if all(bounds.verdict(figure) is not Verdict.FAIL for figure in targeted(first, [metric]))
    ]
    figures = known(targeted(of_metric(second, *met), met))
    return [figure for figure in figures if targets[figure.metric].verdict(figure) is Verdict.FAIL]


@dataclass(frozen=True)
class GoodPlay:
    appraisal: Appraisal
    opinion: Opinion
    printed_opinion: Opinion | None
    mechanics: Comparison | None


def good_play(
    session: Session, study: Study, main: Design, printed: Design | None, judge: Judge | None
) -> GoodPlay | None:
    """A quick report, with few games, has none unless one judges. The mechanics need an effort to be named."""
    settings, effort, names = replace(study.settings, detail=False), study.effort, mechanics_in_use(main)
    if effort is None and judge:
        effort = 0 if judge.fault else usual_effort(settings)
    elif effort is None:
        effort = _USUAL_EFFORT * min(settings.games / DEFAULT_GAMES, 1) if settings.games >= _FEWEST_GAMES else 0
    if not (effort and main.game._choices) or main.has_learner:
        return None
    pool, bot = pool_of(session), Learned(effort=round(max(effort, LEAST_EFFORT), 4))
    opinion = learned_opinion(session, settings, main, study.bounds, bot.effort)
    design, mechanics = opinion.summary.design, None
    before = learned_opinion(session, settings, printed, study.bounds, bot.effort) if printed else None
    if study.effort and 0 < len(names) <= MOST_IN_DEPTH:
        changes, _ = declared_changes(design, names)
        mechanics = play_comparison(session, replace(settings, has_default_games=True), design, changes)
    return GoodPlay(pool.appraisal(pool.base_bot(bot, design)), opinion, before, mechanics)
