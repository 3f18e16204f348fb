"""The answers that follow each edit: first from a few games, then from more and more."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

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
from simulator._workbench.messages import Edits, Request
from simulator._workbench.worker.draft import Draft, LoadedGame, source_of

Replies = Iterator[tuple[str, object]]
_FIRST_GAMES, _WORTH_A_LOOK = 1000, 0.15  # The last in seconds of play.
_LOOKS = (20_000, 200_000, 2_000_000)


@dataclass(frozen=True)
class Answer:
    screen: Screen
    command: str
    is_whole: bool
    glance: Glance | None = None
    backdrop: Backdrop | None = None


def form(request: Request) -> Replies:
    source = source_of(request.game, request.edition)
    yield "files", source.files
    players, plan = request.edits.get("players"), source.plan
    seats = plan.game._seats
    if players in range(seats._fewest, seats._most + 1):
        plan = source.study.plan(players, plan.mistakes[0]) if source.study else plan.changed({"players": players})
    whole = form_of(plan, source.plan.players)
    whole = replace(whole, options=[_by_count(control, source, plan.players) for control in whole.options])
    yield "form", whole
    yield "in_files", {control.name: control.base for control in whole.rules}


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
    series = [_looks("answer", "run", draft, {})]
    if request.baseline is not None:
        series.append(_against_baseline(request, draft, request.baseline))
    yield from _in_turns(series)
    if design.game.mechanics and not design.has_learner:  # A bot would have to learn each variant.
        yield from _looks("impact", "impact", draft, {})


def _in_turns(series: list[Replies]) -> Replies:
    while series:
        replies = series.pop(0)
        if reply := next(replies, None):
            yield reply
            series.append(replies)


def _against_baseline(request: Request, draft: Draft, baseline: Edits) -> Replies:
    """A baseline that the files have outgrown does not cost the other answers."""
    try:
        base = Draft(request, {**baseline, "games": request.edits.get("games")})
        if change := _change(base, draft):
            yield from _looks("change", "compare", base, {"change": change}, draft.settings.plan.design().has_learner)
        else:
            yield "change", None
    except FairdiceError as error:
        yield "problem", f"The pinned baseline cannot be played, so unpin it. {error}"


def _change(base: Draft, draft: Draft) -> dict[str, object]:
    old, new = base.settings.plan, draft.settings.plan
    names = dict.fromkeys(["players", "strategy", "mistakes", *base.edits, *draft.edits])
    return {name: new.stored(name) for name in names if name != "games" and old.stored(name) != new.stored(name)}


def _looks(topic: str, command: str, draft: Draft, flags: dict[str, object], has_learner: bool = False) -> Replies:
    play = partial(COMMANDS[command].function, draft.source.game, progress=False, **flags)
    whole = draft.settings.games
    for games in () if has_learner or draft.settings.plan.design().has_learner else _LOOKS:
        if 2 * games > whole:
            break
        document = play(**draft.keywords | {"games": games})._document
        yield topic, _answer(document, draft.command(command, **flags, games=games), False)
        if document.timing["play_seconds"] * whole / games < _WORTH_A_LOOK:
            break
    yield topic, _answer(play(**draft.keywords)._document, draft.command(command, **flags), True)


def _answer(document: Document, command: str, is_whole: bool) -> Answer:
    answer = Answer(screen_of(document), command, is_whole)
    if isinstance(document, RunDocument):
        return replace(answer, glance=glance_of(document))
    if type(document) is CompareDocument:  # The baseline's figures are drawn behind those of the run.
        return replace(answer, backdrop=backdrop_of(document.base.figures, document.base.lengths, document.players))
    return answer
