"""The function `simulator.impact`."""

from typing import Any

from simulator._commands.impact.figures import declared_changes, labelled_designs, play_impact
from simulator._commands.impact.words import ImpactDocument, tell_impact
from simulator._commands.shared.call import Call
from simulator._inputs import guarded
from simulator._present.result import Result


@guarded()
def impact(
    game: Any, mechanic: str | None = None, *, feel: bool = False, effort: float | None = None, **settings: Any
) -> Result:
    """What a mechanic does to the game; without a name, what each does. Other keywords are those of `run`.

    `feel` adds the metrics of that command, and takes its `effort`.
    """
    call = Call(ImpactDocument, settings)
    checked = call.settings(game)
    names = [] if mechanic is None else [mechanic]
    declared_changes(checked.plan.design(), names)  # It refuses a wrong name before a bot learns.
    with call.session as session:
        checked = call.feeling_if(feel, checked, effort)
        base = checked.plan.design()
        played = play_impact(session, checked, base, names, in_depth=len(names or base.game.mechanics) == 1)
    designs = labelled_designs(base, [contrast.change for contrast in played.contrasts])
    return call.finish(tell_impact(played, session.warnings, mechanic), designs)
