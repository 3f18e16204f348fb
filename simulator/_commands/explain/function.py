"""The function `simulator.explain`."""

from typing import Any

from simulator._analysis.judge import usual_effort
from simulator._commands.explain.figures import play_explanation
from simulator._commands.explain.words import ExplainDocument, tell_explanation
from simulator._commands.shared.call import Call
from simulator._errors import FairdiceError
from simulator._inputs import guarded
from simulator._model.learned import EXPERT, LEAST_EFFORT, MOST_EFFORT, Learned
from simulator._model.parsing import real_number
from simulator._present.result import Result


@guarded()
def explain(game: Any, *, effort: float | None = None, **settings: Any) -> Result:
    """How a good player plays, in at most ten rules of thumb. Other keywords are those of `run`.

    `effort` is that of the learned bot and of the search for rules. A .py file in `out` gets the rules as a strategy.
    """
    call = Call(ExplainDocument, settings)
    checked = call.settings(game).with_fixed_games()
    plan, given = checked.plan, call.effort(effort)
    if not plan.game._choices:
        raise FairdiceError(
            f"{plan.game.title} offers no choices, so there is no way to play it well. Try `fairdice feel`."
        )
    if call.session.interpret or any(plan.mistakes):
        raise FairdiceError("explain plays compiled games without mistakes. Leave out interpret and mistakes.")
    bot, *others = plan.strategies
    if "strategy" in call.given and (
        not isinstance(bot, Learned) or bot.level != EXPERT or any(repr(bot) != repr(each) for each in others)
    ):
        raise FairdiceError(
            "explain tells how one learned expert plays. Leave out --strategy, or name that bot or its file."
        )
    named = bot.effort if isinstance(bot, Learned) else usual_effort(checked)
    work = real_number("effort", named if given is None else given, LEAST_EFFORT, MOST_EFFORT)
    checked = checked.played_by(bot if isinstance(bot, Learned) else Learned(effort=work))
    with call.session as session:
        session.prepare([design := checked.plan.design()])
        warnings = list(session.warnings)  # Later ones are about the strategies that the search writes.
        played = play_explanation(session, checked, design, work)
    return call.finish(tell_explanation(played, warnings))
