"""The function `simulator.replay`."""

from typing import Any

from simulator._commands.replay.figures import KINDS, game_number, game_of_kind, play_replay, with_course
from simulator._commands.replay.words import ReplayDocument, tell_replay
from simulator._commands.shared.call import Call
from simulator._commands.shared.delivery import ErrorWithResult
from simulator._inputs import guarded
from simulator._model.design import MOST_GAMES
from simulator._present.result import Result


@guarded()
def replay(game: Any, number: int | str = 0, *, quick: bool = False, **settings: Any) -> Result:
    """Game `number` of a run, counted from 0, or a "typical", the "longest" or the "shortest" one.

    `quick` leaves out the chances and the turning points. Other keywords are those of `run`. If the game fails, the
    error's `result` has the turns up to the fault.
    """
    must_search = number in KINDS
    call = Call(ReplayDocument, settings, lanes=0 if must_search else 1)
    checked = call.settings(game)
    design = checked.plan.design()
    if not must_search:
        number = game_number(number, checked.games - 1 if "games" in call.given else MOST_GAMES)
    with call.session as session:
        if isinstance(number, str):
            number = game_of_kind(session, checked, design, number)
        played = play_replay(session, checked, design, number)
        played = played if quick else with_course(session, played)
    result = call.finish(tell_replay(played, session.warnings), [({}, design)])
    if played.fault:
        raise ErrorWithResult(str(played.fault), result) from played.fault
    return result
