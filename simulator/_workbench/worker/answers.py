"""The answers that follow each edit: first from a few games, then from more and more."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from simulator._analysis.bot_pool import paced
from simulator._analysis.settings import round_down
from simulator._commands.compare.document import CompareDocument
from simulator._commands.registry import COMMANDS
from simulator._commands.run.charts import Backdrop, Glance, backdrop_of, glance_of
from simulator._commands.run.figures import run_each
from simulator._commands.run.words import RunDocument, tell_run
from simulator._errors import FairdiceError
from simulator._present import words
from simulator._present.controls import Control, followed_cells, form_of
from simulator._present.document import Document
from simulator._present.screen import Screen, screen_of
from simulator._workbench.messages import Request
from simulator._workbench.worker.draft import Draft, LoadedGame, source_of
from simulator._workbench.worker.row_figures import RowFigures, beside_rows, beside_targets

Replies = Iterator[tuple[str, object]]
_FIRST_GAMES, _WORTH_A_LOOK = 1000, 0.15  # The last in seconds of play.
_LOOKS = (20_000, 200_000, 2_000_000)
_PARTS_WITH_A_BOT, _FEWEST_WITH_A_BOT = (25, 5), 20  # Of its usual games, which take some seconds.
_SHEET_ENDINGS = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")


@dataclass(frozen=True)
class Answer:
    screen: Screen
    command: str
    is_whole: bool
    glance: Glance | None = None
    backdrop: Backdrop | None = None
    beside_rows: list[RowFigures] = field(default_factory=list)
    beside_targets: dict[str, str] = field(default_factory=dict)


def form(request: Request) -> Replies:
    source = source_of(request.game, request.edition)
    yield "files", source.files
    players, plan = request.edits.get("players"), source.plan
    seats = plan.game._seats
    if players in range(seats._fewest, seats._most + 1):
        plan = source.study.plan(players, plan.mistakes[0]) if source.study else plan.changed({"players": players})
    whole = form_of(plan, source.plan.players)
    switches = [
        replace(each, off={source.edit_name(name, plan.players): value for name, value in each.off.items()})
        for each in whole.switches
    ]
    whole = replace(whole, switches=switches, options=[_by_count(each, source, plan.players) for each in whole.options])
    yield "form", whole
    yield "logs", logs_beside(source)
    yield "in_files", {control.name: control.base for control in whole.rules}


def logs_beside(source: LoadedGame) -> list[str]:
    """The folder's spreadsheets that are not the game's own."""
    sheets = (path for path in sorted(Path().iterdir()) if path.suffix.lower() in _SHEET_ENDINGS and path.is_file())
    return [path.name for path in sheets if str(path.resolve()) not in source.files and path.name[0] not in ".~"]


def _by_count(control: Control, source: LoadedGame, players: int) -> Control:
    name = source.edit_name(control.name, players)
    label = f"{control.label}, with {words.counted(players, 'player')}"
    return control if name == control.name else replace(control, name=name, label=label)


def preview(request: Request) -> Replies:
    """Without vector lanes, which a changed number can send back to the compiler."""
    if request.details.get("with_form"):
        yield from form(request)
    draft = Draft(request)
    design = draft.settings.plan.design()
    yield "followed", {"cells": followed_cells(design)}
    if design.has_learner or draft.settings.games <= _FIRST_GAMES:
        return
    with draft.call(lanes=1).session as session:
        (played,) = run_each(session, replace(draft.settings, games=_FIRST_GAMES), [design])
    yield "answer", _answer(tell_run(played, session.warnings), draft.command("run", games=_FIRST_GAMES), False)


def refine(request: Request) -> Replies:
    """Takes turns among the answers, so that none waits for another to be sharp."""
    draft = Draft(request)
    design = draft.settings.plan.design()
    series = [_looks("answer", "run", draft.live(), {}), _against_baseline(request, draft)]
    yield from _in_turns(series)
    if design.game.mechanics and not design.has_learner:  # A bot would have to learn each variant.
        yield from _looks("impact", "impact", draft, {})


def _in_turns(series: list[Replies]) -> Replies:
    while series:
        replies = series.pop(0)
        if reply := next(replies, None):
            yield reply
            series.append(replies)


def _against_baseline(request: Request, draft: Draft) -> Replies:
    """The pinned one, or else the rules as opened. One that cannot be played does not cost the other answers."""
    try:
        base = Draft(request, {**(request.baseline or {}), "games": request.edits.get("games")}).unpractised()
        if change := _change(base, draft := draft.unpractised()):
            yield from _looks("change", "compare", base, {"change": change}, draft)
        else:
            yield "change", None
    except FairdiceError as error:
        yield "change", None
        if request.baseline is not None:
            yield "problem", f"The pinned baseline cannot be played, so unpin it. {error}"


def _change(base: Draft, draft: Draft) -> dict[str, object]:
    old, new = base.settings.plan, draft.settings.plan
    names = dict.fromkeys(["players", "strategy", "mistakes", *base.edits, *draft.edits])
    return {name: new.stored(name) for name in names if name != "games" and old.stored(name) != new.stored(name)}


def _first_looks(*drafts: Draft) -> tuple[Sequence[int], int]:
    """The numbers of games before the whole number, and that."""
    draft = next((each for each in drafts if each.settings.plan.design().has_learner), None)
    if not draft:
        return _LOOKS, drafts[0].settings.games
    with draft.call().session as session:
        usual = replace(draft.settings, has_default_games=True)
        games = paced(session, usual, [draft.settings.plan.design()]).games
    looks = [round_down(games / part) for part in _PARTS_WITH_A_BOT if games / part >= _FEWEST_WITH_A_BOT]
    return looks, games if draft.settings.has_default_games else draft.settings.games


def _looks(topic: str, command: str, draft: Draft, flags: dict[str, object], *others: Draft) -> Replies:
    play = partial(COMMANDS[command].function, draft.source.game, progress=False, **flags)
    looks, whole = _first_looks(draft, *others)
    for games in looks:
        if 2 * games > whole:
            break
        document = play(**draft.keywords | {"games": games})._document
        yield topic, _answer(document, draft.command(command, **flags, games=games), False)
        if document.timing["play_seconds"] * whole / games < _WORTH_A_LOOK:
            break
    yield topic, _answer(play(**draft.keywords)._document, draft.command(command, **flags), True)


def _answer(document: Document, command: str, is_whole: bool) -> Answer:
    if isinstance(document, RunDocument):
        beside = beside_rows(document), beside_targets(document)
        return Answer(screen_of(document), command, is_whole, glance_of(document), None, *beside)
    if type(document) is CompareDocument:  # The baseline's figures are drawn behind those of the run.
        named = replace(document, base=replace(document.base, name="the baseline"))
        return Answer(screen_of(named), command, is_whole, backdrop=backdrop_of(document))
    return Answer(screen_of(document), command, is_whole)
