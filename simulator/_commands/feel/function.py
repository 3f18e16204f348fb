"""The function `simulator.feel`."""

from typing import Any

from simulator._analysis.feel.measuring import measure_feel
from simulator._commands.feel.words import FeelDocument, tell_feel
from simulator._commands.shared.call import Call
from simulator._inputs import guarded
from simulator._present.result import Result


@guarded()
def feel(game: Any, *, effort: float | None = None, **settings: Any) -> Result:
    """When a game is decided, its upsets and swings, and which choices matter. Other keywords are those of `run`.

    Unless a strategy is named, the strongest player plays. `effort` is that of the learned bot; 0 leaves it out.
    """
    call = Call(FeelDocument, settings)
    checked = call.settings(game).with_fixed_games()
    with call.session as session:
        checked, judge = call.feeling(checked, effort)
        assert checked.feel
        is_exact = not checked.has_default_games
        felt = measure_feel(session, checked.plan.design(), checked.feel, checked.seed, checked.games, is_exact)
    return call.finish(tell_feel(checked, felt, judge, session.warnings))
