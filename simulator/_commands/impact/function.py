"""The function `simulator.impact`."""

from typing import Any

from simulator._commands.impact.figures import labelled_designs, play_impact
from simulator._commands.impact.words import ImpactDocument, tell_impact
from simulator._commands.shared.call import Call
from simulator._inputs import guarded
from simulator._present.result import Result


@guarded()
def impact(game: Any, mechanic: str | None = None, **settings: Any) -> Result:
    """What a mechanic does to the game; without a name, what each does. Other keywords are those of `run`."""
    call = Call(ImpactDocument, settings)
    checked = call.settings(game)
    base = checked.plan.design()
    names = [] if mechanic is None else [mechanic]
    with call.session as session:
        played = play_impact(session, checked, base, names, in_depth=len(names or base.game.mechanics) == 1)
    designs = labelled_designs(base, [contrast.change for contrast in played.contrasts])
    return call.finish(tell_impact(played, session.warnings, mechanic), designs)
