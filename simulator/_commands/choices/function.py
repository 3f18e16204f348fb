"""The function `simulator.choices`."""

from typing import Any

from simulator._commands.choices.figures import play_choices
from simulator._commands.choices.words import ChoicesDocument, tell_choices
from simulator._commands.shared.call import Call
from simulator._inputs import guarded
from simulator._present.result import Result


@guarded()
def choices(game: Any, choice: str | None = None, **settings: Any) -> Result:
    """Which options of each choice, or of one, are dominant, traps or unused. Other keywords are those of `run`."""
    call = Call(ChoicesDocument, settings)
    checked = call.settings(game)
    with call.session as session:
        played = play_choices(session, checked, checked.plan.design(), choice)
    return call.finish(tell_choices(played, session.warnings))
