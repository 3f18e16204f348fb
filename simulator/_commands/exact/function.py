"""The function `simulator.exact`."""

from typing import Any

from simulator._commands.exact.figures import exact_values
from simulator._commands.exact.words import ExactDocument, tell_exact
from simulator._commands.shared.call import Call
from simulator._inputs import guarded
from simulator._present.result import Result


@guarded()
def exact(game: Any, **settings: Any) -> Result:
    """The exact values that a game offers under the rules in force. Keywords are those of `run`."""
    call = Call(ExactDocument, settings)
    checked = call.settings(game)
    return call.finish(tell_exact(exact_values(checked, checked.plan.design())))
