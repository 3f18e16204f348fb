"""The function `simulator.tune`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from simulator import _files, _inputs
from simulator._analysis import grid
from simulator._analysis.judge import need_a_judge, with_feel_targets
from simulator._analysis.settings import Settings
from simulator._analysis.targets import need_detail, on_feel
from simulator._commands.shared.call import NO_MISTAKES, Call, files_in
from simulator._commands.sheet_copy.copy import ENDINGS, SheetCopy
from simulator._commands.tune.best_values import best_values, owner_of
from simulator._commands.tune.best_values_words import tell_best_values
from simulator._commands.tune.document import TuneDocument
from simulator._commands.tune.figures import play_tuning, space_of, targets_of
from simulator._commands.tune.words import tell_tune
from simulator._errors import FairdiceError
from simulator._model.design import Plan, is_cell, tables_of
from simulator._model.parsing import as_list
from simulator._present import formats, words
from simulator._present.result import Result


@_inputs.guarded()
def tune(
    game: Any,
    vary: Mapping[str, Any] | None = None,
    *,
    min: Mapping[str, float] | None = None,
    max: Mapping[str, float] | None = None,
    players: int | Sequence[int] | None = None,
    mistakes: float | Sequence[float] = NO_MISTAKES,
    per_players: str | Sequence[str] = (),
    overwrite: bool = False,
    effort: float | None = None,
    **settings: Any,
) -> Result:
    """Finds the rules in the grid `vary` that keep each metric within `min` and `max`, with the least change.

    The targets must hold at each of `players` and each level of `mistakes`. Options named in `per_players` may differ
    by player count. `games` is the most that one candidate gets. Where cells are varied, a spreadsheet in `out` gets
    the corrected sheet; only with `overwrite` may that be the game's own. Without targets it finds the best values for
    a strategy's parameters. Unless a strategy is named, the strongest player judges targets on cards, roles and feel;
    `effort` is that of the learned bot; 0 leaves it out. Other keywords are those of `run`.
    """
    files = files_in(settings.pop("out", None) or None)
    call = Call(TuneDocument, settings)
    checked, study = call.settings(game), call.study
    if study:
        players, mistakes = players or study.players, study.mistakes if mistakes is NO_MISTAKES else mistakes
        if fixed := [name for name in study.rules_by_players if name not in (vary or ())]:
            raise FairdiceError(
                f"{game} sets {fixed[0]} by the number of players. Vary it, or give one value with --set."
            )
    has_cells = isinstance(vary, Mapping) and any(is_cell(checked.plan.game.rules, name) for name in vary)
    endings = [*formats.endings(TuneDocument), *(ENDINGS if has_cells else ())]
    sheets = [path for file in files if has_cells and (path := Path(file).expanduser()).suffix.lower() in ENDINGS]
    for path in sheets:
        _allow_if_its_sheet(checked.plan, as_list(vary), path, overwrite)
    paths = [_files.writable(file, dict.fromkeys(endings)) for file in files]
    call.out = [path for path in paths if path not in sheets]

    study_targets = (
        {name: bounds for name, bounds in study.bounds.items() if bounds} if study and not (min or max) else {}
    )
    if not (min or max or study_targets) and (owner := owner_of(checked.plan, vary)):
        return _best_values(call, checked, vary, owner, players, mistakes)
    targets = study_targets or targets_of(min or {}, max or {})
    plan = grid.with_owner(checked.plan, vary or (), "strategy" in call.given)
    by_players = [name for names in as_list(per_players) for name in as_list(names)]
    space = space_of(plan, vary, players, [0] if mistakes is NO_MISTAKES else mistakes, by_players)
    copies = [SheetCopy(plan, space.axes, path) for path in sheets]
    for copy in copies:
        _keep_formulas(copy)
    with call.session as session:
        judge, main = None, space.main_plan.design()
        if need_a_judge(targets, main) and not any(map(plan.is_parameter, space.axes)) and "strategy" not in space.axes:
            need_detail(targets, [main])  # It refuses a wrong target before the bot learns.
            if checked.has_default_strategy or not on_feel(targets, main):
                checked, judge = call.judged(checked, main.plan, effort)
            space = replace(space, plan=replace(plan, strategies=checked.plan.strategies))
        checked = with_feel_targets(checked, targets, space.main_plan.design(), call.effort(effort))
        played = replace(play_tuning(session, checked, space, targets), judge=judge)
    unwritten = [] if played.is_met else [*sheets, *(path for path in call.out if path.suffix.lower() == ".toml")]
    call.out = [path for path in call.out if path not in unwritten]
    document = tell_tune(played, session.warnings, unwritten)
    for copy in copies if played.is_met else ():
        document = _with_copy(call, document, copy, played.best[0].trials[0].design.plan)
    return call.finish(document)


def _allow_if_its_sheet(plan: Plan, varied: Sequence[str], path: Path, overwrite: bool) -> None:
    """The corrected sheet may replace the one that it is a copy of, or the one that the game names for that table."""
    tables = {
        name: table
        for name, table in tables_of(plan.game.rules).items()
        if any(c.startswith(f"{name}.") for c in varied)
    }
    files = [file for name, table in tables.items() for file in (plan.options[name].path, table._file) if file]
    if any(_inputs.is_same_file(path, file) for file in files):
        if not overwrite:
            other = f"{path.stem}-new{path.suffix}"
            raise FairdiceError(
                f"'{path}' is the game's sheet. Name another file, such as {other}, or add --overwrite."
            )
        _inputs.allow_replacing(path)


def _keep_formulas(copy: SheetCopy) -> None:
    for cell in (each for each in copy.cells if each.formula_at and copy.is_patched):
        raise FairdiceError(
            f"{copy.original.source}, {cell.formula_at}: the {cell.doc} is a formula, which tune would overwrite. "
            "Vary the cells that it reads, paste its value there, or write a .csv file."
        )


def _with_copy(call: Call, document: TuneDocument, copy: SheetCopy, winner: Plan) -> TuneDocument:
    warnings: list[str] = []

    def save() -> _files.Saved:
        copied = copy.of(winner)
        warnings.extend(copied.warnings)
        return _files.save(copy.path, copied.content)

    if not (written := call.delivery.attempt(save)):
        return document
    flags = words.command(*(part for table in copy.tables for part in ("--set", f"{table}={written}")))
    how = "" if written in _inputs.current().replaceable else f" To play it: {flags}"
    lines = [f"The corrected sheet is {written}.{how}", *document.lines]
    return replace(document, lines=lines).warning_of(*warnings)


def _best_values(call: Call, checked: Settings, vary: object, owner: str, players: object, mistakes: object) -> Result:
    if any(path.suffix.lower() == ".toml" for path in call.out):
        raise FairdiceError("A study needs targets. Give one with --min or --max, or write another kind of file.")
    counts, levels = as_list(players) or [checked.plan.players], as_list(mistakes) or [0]
    if call.study:
        counts, levels = counts if len(counts) == 1 else [call.study.main_players], levels[:1]
    if len(counts) > 1 or len(levels) > 1:
        raise FairdiceError("The best values are for one table. Give one number of players and one level of mistakes.")
    plan = checked.plan.changed({"players": counts[0], "mistakes": levels})
    plan = grid.with_owner(plan, as_list(vary), "strategy" in call.given)
    with call.session as session:
        found = best_values(session, checked, plan, vary, owner)
    return call.finish(tell_best_values(found, session.warnings))
