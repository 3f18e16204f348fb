"""Finds the strongest player that we have, who judges cards and roles unless a strategy is named."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from simulator._analysis.pairings import each_alone, entrants_of, round_robin
from simulator._analysis.settings import FeelRequest, Settings
from simulator._analysis.standings import ranking_of, standings_of
from simulator._analysis.targets import on_feel, on_options
from simulator._engine.session import Session
from simulator._errors import FairdiceError
from simulator._metrics.feel import OF_THE_BOT
from simulator._metrics.parties import ROLE_GAP, ROLE_WIN_RATE
from simulator._model.design import Design, Plan
from simulator._model.learned import LEAST_EFFORT, Learned
from simulator._model.strategy import Strategy

_GAMES_AN_EFFORT, _LEAST_USUAL_EFFORT = 100_000, 0.03
_TRIAL_GAMES = 4000


@dataclass(frozen=True)
class Judge:
    strategy: Strategy
    strategies: int  # How many the game has, beside choosing at random.
    beats_the_bot: bool = False
    fault: str = ""  # Why no bot could learn.


def usual_effort(settings: Settings) -> float:
    """A quick run gets a quick bot."""
    return round(min(max(settings.games / _GAMES_AN_EFFORT, _LEAST_USUAL_EFFORT), 1), 2)


def need_a_judge(targets: Iterable[str], design: Design) -> bool:
    """Whether any is about cards, roles or how the game feels."""
    return any(
        target in (ROLE_GAP, ROLE_WIN_RATE) or on_options([target], design) or on_feel([target], design)
        for target in targets
    )


def with_feel_targets(settings: Settings, targets: Iterable[str], design: Design, effort: float | None) -> Settings:
    metrics, effort = on_feel(targets, design), usual_effort(settings) if effort is None else effort
    for metric in set(metrics) & set(OF_THE_BOT) if design.game._choices and not (effort or design.has_learner) else ():
        raise FairdiceError(f"{metric} is judged by a learned bot. Give an effort above 0, or drop that target.")
    return replace(settings, feel=FeelRequest(tuple(metrics), effort, are_targets=True)) if metrics else settings


def best_strategy(session: Session, settings: Settings, plan: Plan) -> Strategy:
    """Of the game's own. One that fails in play is left out."""
    plan, usual = replace(plan, mistakes=(0.0,)), plan.strategies[0]
    trial = replace(settings, games=min(settings.games, _TRIAL_GAMES), precision=None, seed=0, detail=False)
    entrants, _ = entrants_of(plan, (), with_shipped=True)
    for name, strategy in list(entrants.items()) if len(entrants) > 1 else ():
        try:
            each_alone(session, trial, plan, {name: strategy})
        except FairdiceError:
            del entrants[name]
    if len(entrants) < 2:
        return usual
    if not plan.has_opponents:
        ranking = ranking_of(each_alone(session, trial, plan, entrants)[0], plan.game)
        return entrants[str(ranking.best.labels["strategy"])] if ranking else usual
    pairings = round_robin(session, trial, plan, entrants)
    standings = standings_of([met for pairing in pairings if (met := pairing.meeting(pairings))], list(entrants))
    if not standings or repr(usual) in standings.level_with:
        return usual
    return entrants[standings.best]


def strongest(session: Session, settings: Settings, plan: Plan, effort: float | None) -> Judge:
    """The learned bot, unless a strategy surely beats it: a strategy may not know of half the cards."""
    effort = usual_effort(settings) if effort is None else effort
    from simulator._analysis.bot_pool import pool_of

    count, fault, pool = len(plan.catalogue.strategies) - 1, "", pool_of(session)
    if effort:
        bot = Learned(effort=round(max(effort, LEAST_EFFORT), 4))
        try:
            appraisal = pool.appraisal(pool.base_bot(bot, replace(plan, strategies=(bot,)).design()))
        except FairdiceError as error:
            fault = str(error)
        else:
            if not appraisal.beaten_by:
                return Judge(bot, count)
            del pool.appraisals[appraisal.trained]  # It plays no part, so its faults are no warnings.
            return Judge(best_strategy(session, settings, plan), count, beats_the_bot=True)
    return Judge(best_strategy(session, settings, plan), count, fault=fault)
