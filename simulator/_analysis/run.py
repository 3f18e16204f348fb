"""`run`: is it fair, and how long does it last?"""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

from simulator import _files
from simulator._analysis import findings
from simulator._analysis.measures import Sample
from simulator._analysis.request import Request, unfinished_warning
from simulator._document import Document
from simulator._engine.session import Session
from simulator._results.result import Result

File = str | os.PathLike[str]


def run(
    game: Any,
    *,
    players: int | None = None,
    strategy: Any = None,
    mistakes: float | Sequence[float] = 0,
    rules: Mapping[str, Any] | None = None,
    games: int | float | str | None = None,
    precision: float | None = None,
    seed: int = 0,
    max_turns: int = 10_000,
    seconds_per_turn: float | None = None,
    detail: bool = False,
    threads: int | None = None,
    scheduler: Any = None,
    interpret: bool = False,
    out: File | Sequence[File] = (),
    games_out: File | None = None,
) -> Result:
    """Plays a game, by default a million times, and reports win rates, length and events.

    `game` is a name, a .py file or a subclass of Game. `strategy` is a name, a class or an instance, or one a seat.
    """
    settings = {name: value for name, value in locals().items() if name not in ("game", "games_out")}
    request = Request("run", game, settings)
    games_path = None if games_out is None else _files.writable(games_out, [".parquet"])
    design = request.plan.design()
    with request.session:
        (played,) = request.play([request.job(design)])
    document = run_document(request, request.sample(design, played))
    if games_path:
        from simulator._results.frames import write_games

        about = json.dumps({"settings": document.settings, "notes": document.notes})
        with Session(1, interpret=request.interpret, lanes=1) as session:
            write_games(session, design, request.seed, played.tallies[0].games, games_path, about)
    return request.finish(document, design)


def run_document(request: Request, sample: Sample) -> Document:
    design, rows = sample.design, sample.rows
    document = request.document(
        "run", [design], rows, findings.of_run(rows, design), games=sample.tally.games, detail=sample.detail
    )
    document.warnings += unfinished_warning(rows, design.max_turns)
    everyone = 2**design.players - 1
    if design.players > 1 and not design.game.cooperative and set(sample.tally.winners) == {everyone}:
        document.warnings.append("Every game is a tie among all seats. To name a winner, call win or declare a score.")
    if not sample.tally.finished and not design.plan.catalogue.is_shipped(()):
        document.warnings.append("A game ends only when it calls win, lose or end, and only if somebody takes turns.")
    document.plot_data = {"lengths": sample.histogram(), "seats": findings.seat_verdict(rows, design)}
    return document
