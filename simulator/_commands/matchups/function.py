"""The function `simulator.matchups`."""

from typing import Any

from simulator._commands.matchups.figures import duel, play_matchups
from simulator._commands.matchups.words import MatchupsDocument, tell_matchups
from simulator._commands.shared.call import Call
from simulator._inputs import guarded
from simulator._present.result import Result


@guarded()
def matchups(game: Any, **settings: Any) -> Result:
    """Each role's win rate against each other one, by default with two players. Keywords are those of `run`."""
    call = Call(MatchupsDocument, settings)
    checked = call.settings(game)
    design = duel(checked, "players" in call.given)
    with call.session as session:
        played = play_matchups(session, checked, design)
    return call.finish(tell_matchups(played, session.warnings))
