"""Measures how one design feels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from simulator._analysis.bot_pool import pool_of
from simulator._analysis.feel.decisions import Decisions, decisions_in
from simulator._analysis.feel.swings import Moment, Swings
from simulator._analysis.feel.tension import Tension
from simulator._analysis.settings import FeelRequest, Settings, round_down
from simulator._analysis.summary import Summary
from simulator._analysis.targets import can_have_a_kingmaker
from simulator._bots.ladder import Ladder
from simulator._bots.playing import SeatedBots
from simulator._bots.provider import learners_of
from simulator._bots.self_play import SelfPlay
from simulator._bots.trained import TrainedBot
from simulator._bots.win_chances.estimator import ChanceEstimator
from simulator._engine.session import Session
from simulator._errors import FairdiceError
from simulator._metrics.feel import FEEL_METRICS, KINGMAKER_RATE, OF_CHANCES, OF_THE_BOT, REAL_CHOICE_RATE, SKILL_STEPS
from simulator._metrics.figures import Figure
from simulator._model.design import Design
from simulator._model.learned import LEAST_EFFORT, Learned

_USUAL_GAMES, _MOST_CHANCES, _WORK_OF_BOTS, _FEWEST_GAMES = 20_000, 4e6, 10e9, 1000
_CHANCES_A_BATCH, _LEAST_EFFORT = 400_000, 0.25
_GAMES_OF_DECISIONS = 20_000
_MEASURED = WeakKeyDictionary[Design, dict[object, tuple[Figure, ...]]]()


@dataclass(frozen=True)
class Feel:
    design: Design
    games: int  # That were played, finished or not.
    figures: list[Figure]  # Of FEEL_METRICS.
    tension: Tension | None  # None where there are no chances,
    usual_swing: Figure | None  # and these also where those are not calibrated.
    moments: Sequence[Moment]
    decisions: Decisions | None
    bot: TrainedBot | None  # That has judged the choices.


def measure_feel(
    session: Session, design: Design, request: FeelRequest, seed: int, games: int, is_exact: bool = False
) -> Feel:
    """Unless the number of `games` is to be exact, it plays no more than take some seconds."""
    if session.interpret:
        raise FairdiceError("The chances need the compiled game. Leave out --interpret.")
    wanted = [each for each in request.metrics if each != KINGMAKER_RATE or can_have_a_kingmaker(design)]
    game = pool_of(session).compiled(design)
    estimator = ChanceEstimator(session, design, game, min(max(games / _USUAL_GAMES, _LEAST_EFFORT), 1))
    per_game = estimator.rows_a_game * design.players
    affordable = min(_USUAL_GAMES, _MOST_CHANCES / per_game, _WORK_OF_BOTS / estimator.transcriber.work_a_game)
    games = games if is_exact else min(games, max(round_down(max(affordable, 1)), _FEWEST_GAMES))
    tension = swings = decisions = None
    found: dict[str, Figure] = {}
    if estimator.has_chances and set(wanted) & set(OF_CHANCES):
        tension, swings, batch = Tension(design), Swings(design), math.ceil(_CHANCES_A_BATCH / per_game)
        for first in range(0, games, batch):
            if len(played := estimator.transcriber.play(seed, first, min(batch, games - first))):
                estimates = estimator.estimates(played, swings.words, KINGMAKER_RATE in wanted)
                tension.add(played, estimates)
                swings.add(played, estimates)
            session.progress.show("Following the chances", first / games)
        found |= {metric: tension.figure(metric) for metric in OF_CHANCES}
    bot = _judge_of_choices(session, design, request.effort) if set(wanted) & set(OF_THE_BOT) else None
    if bot and REAL_CHOICE_RATE in wanted:
        count = min(
            games, _GAMES_OF_DECISIONS, max(int(_WORK_OF_BOTS / 5 / bot.record.work_a_game), _FEWEST_GAMES // 10)
        )
        played = estimator.transcriber.play(seed, 0, min(count, math.ceil(_CHANCES_A_BATCH / estimator.rows_a_game)))
        decisions = decisions_in(played, bot, game, lambda share: session.progress.show("Weighing the choices", share))
        found[REAL_CHOICE_RATE] = decisions.real
    if not design.game._choices:
        found[SKILL_STEPS] = Figure(SKILL_STEPS, None, 0.0, 0.0, 0.0, None)
    elif bot and SKILL_STEPS in wanted:
        session.progress.show("Climbing from random play to the bot")
        steps = Ladder(SelfPlay(game, session.threads.pool, session.stop), bot, seed, games).steps()
        low, value, high = (max(steps.value + side * steps.margin, 0.0) for side in (-1, 0, 1))
        found[SKILL_STEPS] = Figure(SKILL_STEPS, None, value, low, high, steps.games)
    if request.are_targets:  # One that is missing would pass.
        found = {metric: Figure(metric, None, None, None, None, 0) for metric in wanted} | found
    figures = [
        found[metric] for metric in FEEL_METRICS if metric in found and metric in wanted and metric not in design.events
    ]
    if not (tension and swings and tension.is_calibrated):
        return Feel(design, games, figures, tension, None, (), decisions, bot)
    return Feel(design, games, figures, tension, swings.usual, swings.moments(), decisions, bot)


def _judge_of_choices(session: Session, design: Design, effort: float) -> TrainedBot | None:
    """The table's own bot, or else one that learns for it."""
    if not (learners_of(design) or (effort and design.game._choices)):
        return None
    if not learners_of(design):
        bot = Learned(effort=round(max(effort, LEAST_EFFORT), 4))
        design = replace(design.plan, strategies=(bot,), mistakes=(0.0,)).design()
    session.seat([design])
    assert isinstance(design.bot_slot.bots, SeatedBots)
    return next(filter(None, design.bot_slot.bots.by_seat))


def with_feel(session: Session, settings: Settings, summary: Summary, seed: int | None = None) -> Summary:
    """If the settings ask for it. A search may ask again and again, so the figures are kept with the design."""
    request, design, seed = settings.feel, summary.design, settings.seed if seed is None else seed
    if not request:
        return summary
    kept, key = _MEASURED.setdefault(design, {}), (request, seed, settings.games, design.bot_slot.bots)
    if key not in kept:
        games = max(settings.games, _FEWEST_GAMES)
        kept[key] = tuple(measure_feel(session, design, request, seed, games).figures)
    return replace(summary, feel=kept[key])
