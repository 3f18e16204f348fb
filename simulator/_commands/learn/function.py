"""The function `simulator.learn`."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from simulator import _files
from simulator._bots import store
from simulator._commands.learn.words import LearnDocument, tell_learn
from simulator._commands.shared import bots
from simulator._commands.shared.call import Call, File, files_in
from simulator._errors import FairdiceError
from simulator._inputs import guarded
from simulator._model.learned import Learned
from simulator._model.parsing import as_list
from simulator._present import formats
from simulator._present.result import Result


@guarded()
def learn(game: Any, effort: float = 1, **settings: Any) -> Result:
    """Lets a bot teach itself the game, and tells how good it is. Other keywords are those of `run`.

    `seed` is the bot's. `strategy` names further rivals to test it against, and `games` is for each such test.
    A file in `out` whose ending names no format of results, such as .bot, gets the bot itself.
    """
    out, bot_files = _split_out(settings.pop("out", None))
    named = settings.pop("strategy", None)
    call = Call(LearnDocument, {**settings, "out": out})
    checked = call.settings(game)
    plan, bot = checked.plan, Learned(effort=effort, seed=checked.seed)
    if not plan.game._choices:
        raise FairdiceError(f"{plan.game.title} offers no choices, so there is nothing to learn. Use run.")
    if any(as_list(call.given.get("mistakes"))) or checked.precision:
        raise FairdiceError("learn takes neither mistakes nor precision. Add them where the bot plays, as in run.")
    design = replace(plan, strategies=(bot,), mistakes=(0.0,)).design()
    more = [rival for rival in (plan.catalogue.line_up(named) if named else ()) if not isinstance(rival, Learned)]
    with call.session as session:
        base_bot = call.bot_pool.base_bot(bot, design)
        for path in bot_files:
            call.delivery.attempt(partial(_files.save, path, json.dumps(store.as_json(base_bot.trained)).encode()))
        appraisal = call.bot_pool.appraisal(base_bot, None if checked.has_default_games else checked.games, more)
    document = tell_learn(checked, appraisal, session.warnings, [plan.catalogue.reference_to(rival) for rival in more])
    return call.finish(bots.carrying(document, [(base_bot.trained, repr(bot))]))


def _split_out(out: File | Sequence[File] | None) -> tuple[list[Path], list[Path]]:
    """Into files for the result and for the bot, which takes any ending that says no other format."""
    paths = [Path(file).expanduser() for file in files_in(out or None)]
    for_bot = [path for path in paths if path.suffix.lower() not in formats.endings(LearnDocument)]
    for path in for_bot:
        _files.writable(path, [path.suffix.lower()])
        if path.suffix.lower() in (".py", ".toml") or (
            path.is_file() and b'"taught_for"' not in path.read_bytes()[:500]
        ):
            raise FairdiceError(f"'{path}' is no place for a bot. Name another file, such as {path.stem}.bot.")
    return [path for path in paths if path not in for_bot], for_bot
