"""A report's second opinion from a bot that has taught itself the game."""

from dataclasses import dataclass, replace

from simulator._analysis.appraisal import Appraisal
from simulator._analysis.coach import coach_of
from simulator._analysis.compare import Comparison, compare
from simulator._analysis.impact import MOST_IN_DEPTH, declared_changes
from simulator._analysis.opinions import Opinion, learned_opinion
from simulator._analysis.settings import DEFAULT_GAMES
from simulator._analysis.study import Study
from simulator._engine.session import Session
from simulator._model.design import Design
from simulator._model.learned import LEAST_EFFORT, Learned

_USUAL_EFFORT, _FEWEST_GAMES = 0.3, 50_000


@dataclass(frozen=True)
class GoodPlay:
    appraisal: Appraisal
    opinion: Opinion
    printed_opinion: Opinion | None
    mechanics: Comparison | None


def good_play(session: Session, study: Study, main: Design, printed: Design | None) -> GoodPlay | None:
    """A quick report, with few games, has none. The mechanics take a bot each, so they need an effort to be named."""
    settings, effort = replace(study.settings, detail=False), study.effort
    if effort is None:
        effort = _USUAL_EFFORT * min(settings.games / DEFAULT_GAMES, 1) if settings.games >= _FEWEST_GAMES else 0
    if not (effort and main.game._choices) or main.has_learner:
        return None
    coach, bot = coach_of(session), Learned(effort=round(max(effort, LEAST_EFFORT), 4))
    opinion = learned_opinion(session, settings, main, study.bounds, bot.effort)
    design, mechanics = opinion.summary.design, None
    before = learned_opinion(session, settings, printed, study.bounds, bot.effort) if printed else None
    if study.effort and 0 < len(main.game.mechanics) <= MOST_IN_DEPTH:
        changes, _ = declared_changes(design, None)
        mechanics = compare(session, replace(settings, has_default_games=True), design, changes)
    return GoodPlay(coach.appraisal(coach.lineage(bot, design)), opinion, before, mechanics)
