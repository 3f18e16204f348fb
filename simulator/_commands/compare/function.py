"""The function `simulator.compare`."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from simulator._analysis.study import is_study
from simulator._commands.compare.document import CompareDocument, saved_version
from simulator._commands.compare.edit_effects import effects_of
from simulator._commands.compare.figures import Change, change_of, labelled_pair, play_comparison
from simulator._commands.compare.versions import edits_between
from simulator._commands.compare.words import tell_compare, tell_versions
from simulator._commands.shared.call import Call
from simulator._errors import FairdiceError
from simulator._inputs import guarded
from simulator._model.design import Plan, is_cell, tables_of
from simulator._present import words
from simulator._present.result import Result


@guarded()
def compare(
    game: Any,
    change: Mapping[str, Any] | None = None,
    *,
    against: Any = None,
    feel: bool = False,
    effort: float | None = None,
    **settings: Any,
) -> Result:
    """The effect of a change of options, `players`, `strategy` or `mistakes`. Other keywords are those of `run`.

    Or the effect of all that has changed since an older version: `against` is its game, its study or its sheet.
    `feel` adds the metrics of that command, and takes its `effort`.
    """
    call = Call(CompareDocument, settings)
    checked = call.settings(game)
    if against is not None and change:
        raise FairdiceError(
            "Give either a change or an older version to compare against. To edit the new one, use --set."
        )
    old = None if against is None else _older(call, checked.plan, against)
    if call.study and isinstance(change, Mapping) and "players" in change:
        there = call.study.plan(change["players"])
        change = {**{name: there.stored(name) for name in call.study.rules_by_players}, **change}
    if not old:
        change_of(checked.plan.design(), change)  # It refuses a wrong one before a bot learns.
    with call.session as session:
        given, checked = checked, call.feeling_if(feel, checked, effort, change)
        if old and checked.plan is not given.plan:  # The strongest player plays both.
            old = old.changed({"strategy": repr(checked.plan.strategies[0])})
        base = (old or checked.plan).design()
        new = Change(checked.plan.design()) if old else change_of(base, change)
        played, effects = play_comparison(session, checked, base, [new]), None
        if old or (all(is_cell(base.rules, name) for name in new.values) and not played.shows_an_effect):
            effects = effects_of(session, played, edits_between(base, new.design))
    if old and effects:
        return call.finish(tell_versions(played, effects, session.warnings), labelled_pair(base, new))
    return call.finish(tell_compare(played, effects, session.warnings), labelled_pair(base, new))


def _older(call: Call, new: Plan, against: object) -> Plan:
    """The command's own settings hold for both versions."""
    if isinstance(against, Mapping):  # A result's settings.
        return saved_version(against)
    is_file = isinstance(against, str | os.PathLike) and Path(against).suffix
    if is_file and not (is_study(against) or ".py" in str(against).lower()):
        return _with_sheet(new, str(against))
    return Call(CompareDocument, call.given).settings(against).plan


def _with_sheet(new: Plan, file: str) -> Plan:
    """In place of the one table that it fits."""
    files = [name for name, option in new.game.rules._options.items() if option._is_file]
    names, fitting = list(dict.fromkeys([*tables_of(new.game.rules), *files])), {}
    if len(names) == 1:
        return new.changed({names[0]: file})
    for name in names:
        with suppress(FairdiceError):
            fitting[name] = new.changed({name: file})
    if len(fitting) == 1:
        return next(iter(fitting.values()))
    fits = f"fits {words.listing(fitting)}" if fitting else "fits none of the game's tables"
    raise FairdiceError(f"'{file}' {fits}. Give the old game or study to compare against, or use --change TABLE=FILE.")
