"""The function `simulator.tournament`."""

from typing import Any

from simulator._commands.shared.call import Call
from simulator._commands.tournament.figures import named_entrants, play_tournament
from simulator._commands.tournament.words import TournamentDocument, tell_tournament
from simulator._inputs import guarded
from simulator._present.result import Result


@guarded()
def tournament(game: Any, **settings: Any) -> Result:
    """Each strategy against a table of each other one, through every seat. Keywords are those of `run`.

    `strategy` lists the entrants. By default they are the game's own; a single one of yours joins those.
    """
    named = settings.pop("strategy", None)
    call = Call(TournamentDocument, settings)
    checked = call.settings(game)
    given, with_shipped = named_entrants(checked.plan, named)
    with call.session as session:
        played = play_tournament(session, checked, checked.plan, given, with_shipped)
    return call.finish(tell_tournament(played, session.warnings))
