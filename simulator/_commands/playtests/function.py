"""The function `simulator.playtests`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from simulator._analysis.judge import usual_effort
from simulator._analysis.pairings import entrants_of
from simulator._commands.playtests.figures import main_plan, play_playtests
from simulator._commands.playtests.log import read_log
from simulator._commands.playtests.words import PlaytestsDocument, tell_playtests
from simulator._commands.shared.call import Call
from simulator._errors import FairdiceError
from simulator._inputs import guarded
from simulator._model.learned import LEAST_EFFORT, LEVELS, Learned
from simulator._present.result import Result


@guarded()
def playtests(game: Any, log: Any, *, effort: float | None = None, **settings: Any) -> Result:
    """Holds a log of real games, a file or a DataFrame, against simulated ones. Other keywords are those of `run`.

    `strategy` lists the kinds of player to try. By default they are the three levels of a learned bot with this
    `effort`, or with 0 the game's own strategies. `players` is for a log that does not say.
    """
    call = Call(PlaytestsDocument, settings)
    named = call.given.pop("strategy", None)
    checked = call.settings(game).with_fixed_games()
    if named is not None and effort is not None:
        raise FairdiceError(
            "effort is for the bot that plays where no strategy is named. Write --strategy learned:effort=N."
        )
    read = read_log(log, checked.plan.design())
    plan, given = main_plan(checked.plan, read), call.effort(effort)
    work = usual_effort(checked) if given is None else given
    if named is not None or not plan.game._choices:
        strategies = list(plan.catalogue.line_up(named))
    elif work:
        strategies = [Learned(effort=round(max(work, LEAST_EFFORT), 4), level=level) for level in LEVELS]
    else:
        strategies = list(entrants_of(plan, (), with_shipped=True)[0].values())
    with call.session as session:
        played = play_playtests(session, replace(checked, plan=plan), read, strategies)
    file = str(Path(log).expanduser().absolute()) if isinstance(log, str | os.PathLike) else None
    return call.finish(tell_playtests(played, file, session.warnings))
