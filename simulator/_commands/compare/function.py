"""The function `simulator.compare`."""

from collections.abc import Mapping
from typing import Any

from simulator._commands.compare.document import CompareDocument
from simulator._commands.compare.figures import change_of, labelled_pair, play_comparison
from simulator._commands.compare.words import tell_compare
from simulator._commands.shared.call import Call
from simulator._inputs import guarded
from simulator._present.result import Result


@guarded()
def compare(game: Any, change: Mapping[str, Any] | None = None, **settings: Any) -> Result:
    """The effect of a change of options, `players`, `strategy` or `mistakes`. Other keywords are those of `run`."""
    call = Call(CompareDocument, settings)
    checked = call.settings(game)
    base = checked.plan.design()
    if call.study and isinstance(change, Mapping) and "players" in change:
        there = call.study.plan(change["players"])
        change = {**{name: there.stored(name) for name in call.study.rules_by_players}, **change}
    checked_change = change_of(base, change)
    with call.session as session:
        played = play_comparison(session, checked, base, [checked_change])
    return call.finish(tell_compare(played, session.warnings), labelled_pair(base, checked_change))
