"""The function `simulator.run`."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from simulator import _files
from simulator._analysis.setups import part_named
from simulator._commands.run.figures import looked_into, run_each
from simulator._commands.run.words import RunDocument, tell_run
from simulator._commands.shared import width
from simulator._commands.shared.call import FIRST_SEED, MAX_TURNS, NO_MISTAKES, Call, Default, File
from simulator._inputs import guarded
from simulator._present.result import Result


@guarded()
def run(
    game: Any,
    *,
    players: int | None = None,
    strategy: Any = None,
    mistakes: float | Sequence[float] = NO_MISTAKES,
    rules: Mapping[str, Any] | None = None,
    games: int | float | str | None = None,
    precision: float | None = None,
    seed: int = FIRST_SEED,
    max_turns: int = MAX_TURNS,
    seconds_per_turn: float | None = None,
    detail: bool = False,
    threads: int | None = None,
    scheduler: Any = None,
    interpret: bool = False,
    out: File | Sequence[File] = (),
    games_out: File | None = None,
    progress: bool = True,
    code: Mapping[str, str] | None = None,
    version: str | None = None,
    roles: str | Sequence[str] | None = None,
    data: Mapping[str, str] | None = None,
    syntax: Mapping[str, str] | None = None,
    by: str | None = None,
) -> Result:
    """Plays a game, by default a million times, and reports win rates, length and events.

    `game` is a name, a .py file, a subclass of Game or a study. `strategy` is a name, a class or an instance, or one a
    seat. `code`, `data`, `syntax` and `version` come with a result's settings: a changed file gets a warning.
    `by` names some state: the figures are then for each value that it has after `setup`.
    """
    keywords = {name: value for name, value in locals().items() if name not in ("game", "games_out", "by")}
    call = Call(RunDocument, {name: value for name, value in keywords.items() if not isinstance(value, Default)})
    settings = call.settings(game)
    games_path = None if games_out is None else _files.writable(games_out, [".parquet"])
    design = settings.plan.design()
    if games_path:
        width.check_file_of_games(design.layout, 0 if settings.precision else settings.games)
    with call.session as session:
        if by is not None:
            session.seat([design])
            part_named(design, by)
        (played,) = run_each(session, settings, [design])
        played = looked_into(session, played, by, scans=settings.detail)
    document = call.save(tell_run(played, session.warnings))
    again = call.again(document, [({}, design)])
    if games_path:
        call.delivery.attempt(partial(again.write_games, games_path))
    return call.delivery.result(document, again)
