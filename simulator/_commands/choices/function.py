"""The function `simulator.choices`."""

from typing import Any

from simulator._commands.choices.document import ChoicesDocument
from simulator._commands.choices.figures import check_choice, play_choices
from simulator._commands.choices.words import tell_choices
from simulator._commands.shared.call import Call
from simulator._inputs import guarded
from simulator._present.result import Result


@guarded()
def choices(game: Any, choice: str | None = None, *, effort: float | None = None, **settings: Any) -> Result:
    """Which options of each choice, or of one, are dominant, traps or unused. Other keywords are those of `run`.

    Unless a strategy is named, the strongest player judges. `effort` is that of the learned bot; 0 leaves it out.
    """
    call = Call(ChoicesDocument, settings)
    checked = call.settings(game)
    check_choice(checked.plan, choice)
    with call.session as session:
        checked, judge = call.judged(checked, checked.plan, effort)
        played = play_choices(session, checked, checked.plan.design(), judge, choice)
    return call.finish(tell_choices(played, session.warnings))
