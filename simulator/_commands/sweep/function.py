"""The function `simulator.sweep`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from simulator._analysis import grid
from simulator._commands.shared import studies
from simulator._commands.shared.call import Call
from simulator._commands.sweep.figures import play_sweep
from simulator._commands.sweep.words import SweepDocument, tell_sweep
from simulator._inputs import guarded
from simulator._model.design import Plan
from simulator._present.result import Result


@guarded()
def sweep(
    game: Any,
    vary: Mapping[str, Any] | None = None,
    *,
    feel: bool = False,
    effort: float | None = None,
    **settings: Any,
) -> Result:
    """Plays a grid of options, `players`, `strategy`, `mistakes` or parameters. Other keywords are those of `run`.

    `feel` adds the metrics of that command, and takes its `effort`.
    """
    game, settings = studies.from_settings(game, settings)
    call = Call(SweepDocument, settings)
    checked, study = call.settings(game), call.study
    if study and study.sweeps and not vary:
        vary = study.sweeps[0]

    def plan_for(players: object) -> Plan:
        plan = checked.plan
        plan = replace(study.plan(players), mistakes=plan.mistakes, strategies=plan.strategies) if study else plan
        return grid.with_owner(plan, vary or (), "strategy" in call.given)

    with call.session as session:
        checked = call.feeling_if(feel, checked, effort, vary)
        played = play_sweep(session, checked, plan_for(checked.plan.players), vary, plan_for if study else None)
    if study and study.rules_by_players:
        return call.finish(studies.noted(tell_sweep(played, session.warnings), study))
    return call.finish(tell_sweep(played, session.warnings))
