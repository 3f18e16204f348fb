"""The questions that a designer asks with a click, such as a sweep, the cards, how it plays, and tuning."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from simulator._commands.registry import COMMANDS
from simulator._commands.run.figures import looked_into, run_each
from simulator._commands.run.setup_words import part_told, scan_told, split_told
from simulator._commands.run.words import tell_run
from simulator._commands.tune.document import TuneDocument
from simulator._errors import FairdiceError
from simulator._present import formats, words
from simulator._present.controls import Word, values_to_sweep
from simulator._present.document import Document
from simulator._present.page_words import in_page_words
from simulator._present.screen import Picture, Screen, pictures_of, screen_of
from simulator._present.sentences.about import subject_of_one_sample
from simulator._workbench.messages import Edits, Json, Request, is_value
from simulator._workbench.worker.answers import Replies, logs_beside
from simulator._workbench.worker.downloads import Download, download_of
from simulator._workbench.worker.draft import Draft, split_count
from simulator._workbench.worker.row_figures import RowFigures, beside_rows, beside_targets
from simulator._workbench.worker.typed_values import values_typed

_MOST_SPLITS = 12
_NO_SETUPS = "Beside any roles, we found no card or value that only some of the set-ups have."


@dataclass(frozen=True)
class Fix:
    edits: Edits
    meets_targets: bool


@dataclass(frozen=True)
class Finding:
    screen: Screen
    command: str
    pictures: list[Picture]
    table: Download
    fix: Fix | None
    beside_rows: list[RowFigures]
    beside_targets: dict[str, str]
    splits: list[Word] = field(default_factory=list)  # The state that set-ups can be split by.


def ask(request: Request) -> Replies:
    draft, question = Draft(request), str(request.details.get("question"))
    if question == "setups":
        yield "finding:setups", _setups(draft, request.details.get("by"))
        return
    if question not in COMMANDS or not COMMANDS[question].is_on_page:
        raise FairdiceError(f"There is no question '{question}'. Reload the page.")
    flags = _FLAGS[question](draft, request.details) if question in _FLAGS else {}
    arguments = [_log(draft, request.details.get("log"))] if question == "playtests" else []
    keywords = {name: value for name, value in (draft.keywords | flags).items() if value is not None}
    document = COMMANDS[question].function(request.game, *arguments, progress=False, **keywords)._document
    yield f"finding:{question}", _finding(draft, document, draft.command(question, *arguments, **flags))


def _finding(draft: Draft, document: Document, command: str, is_drawn: bool = True) -> Finding:
    file = Path(f"{draft.settings.plan.game.name}-{document.command}.csv")
    table = download_of(file.name, formats.content_of(document, file))
    beside = beside_rows(document), beside_targets(document)
    pictures = pictures_of(document) if is_drawn else []
    return Finding(screen_of(document), command, pictures, table, _fix(draft, document), *beside)


def _setups(draft: Draft, by: Json) -> Finding:
    """The lopsided ones; or with `by`, the figures for each value of that state."""
    call, design = draft.call(), draft.settings.plan.design()
    with call.session as session:
        (played,) = run_each(session, draft.settings, [design])
        scan = looked_into(session, played, scans=True).scan
        parts = scan.parts if scan else []
        if part := next((each for each in parts if each.name == by), None):
            played = looked_into(session, played, part.name)
    command = draft.command("run", by=part.name) if part else draft.command("run", "--detail")
    finding = _finding(draft, call.save(tell_run(played, session.warnings)), command, is_drawn=bool(part))
    if part:
        screen = replace(finding.screen, finding=[split_told(played.setups, played.summary)])
    else:
        told = scan_told(scan, "Much depends on the set-up.") if scan else _NO_SETUPS
        subject = f"{words.sentence(subject_of_one_sample(played.settings, design, scan.games))}." if scan else ""
        screen = replace(finding.screen, finding=[told], subject=in_page_words(subject), lines=[], table=[])
    splits = [Word(each.name, _counted_from_1(part_told(each))) for each in parts[:_MOST_SPLITS]]
    return replace(finding, screen=screen, splits=splits)


def _counted_from_1(label: str) -> str:
    """As the board does. Columns count a list's items from 0."""
    return re.sub(r"(?<!seat) (\d+)\b", lambda place: f" {int(place[1]) + 1}", label)


def _log(draft: Draft, name: Json) -> str:
    if name not in logs_beside(draft.source):
        raise FairdiceError(f"“{name}” is no longer in the game's folder. Look for logs again.")
    return str(name)


def _sweep_flags(draft: Draft, details: Mapping[str, Json]) -> dict[str, object]:
    return {"vary": _varied(draft, details.get("vary"))}


def _tune_flags(draft: Draft, details: Mapping[str, Json]) -> dict[str, object]:
    plan, bounds = draft.settings.plan, {end: _values(details.get(end, {})) or None for end in ("min", "max")}
    table = {"players": plan.players, "mistakes": plan.mistakes[0]} if draft.source.study else {}
    return {"vary": _varied(draft, details.get("vary")), **bounds, **table}


def _learn_flags(draft: Draft, details: Mapping[str, Json]) -> dict[str, object]:
    return {"strategy": None, "mistakes": None, "games": None, **_values({"effort": details.get("effort", 1)})}


def _feel_flags(draft: Draft, details: Mapping[str, Json]) -> dict[str, object]:
    return {"games": None, **_values({"effort": details.get("effort", 1)})}


def _playtests_flags(draft: Draft, details: Mapping[str, Json]) -> dict[str, object]:
    return {"strategy": None, **_feel_flags(draft, details)}


def _matchups_flags(draft: Draft, details: Mapping[str, Json]) -> dict[str, object]:
    return {"players": draft.settings.plan.players}


# For the questions that have controls of their own on the page. A flag that is None takes an edit away.
_FLAGS = {
    "sweep": _sweep_flags,
    "tune": _tune_flags,
    "learn": _learn_flags,
    "matchups": _matchups_flags,
    "explain": _learn_flags,
    "feel": _feel_flags,
    "playtests": _playtests_flags,
}


def _values(given: Json) -> dict[str, Json]:
    if not (isinstance(given, dict) and all(map(is_value, given.values()))):
        raise FairdiceError("The page has sent something else than numbers and words. Reload it.")
    return given


def _varied(draft: Draft, given: Json) -> dict[str, object]:
    """A name without values gets some around its present one."""
    vary = {split_count(name)[1]: values for name, values in _values(given).items()}
    for name in vary:
        draft.source.check_name(name)
    plan = draft.settings.plan
    return {
        name: values_typed(plan, name, str(values)) if str(values or "").strip() else values_to_sweep(plan, name)
        for name, values in vary.items()
    }


def _fix(draft: Draft, document: Document) -> Fix | None:
    if not isinstance(document, TuneDocument):
        return None
    plan, tables = draft.settings.plan, document.study.tables
    changed = {**tables.get("rules", {}), **tables.get(f"rules.players.{plan.players}", {})}
    edits: dict[str, Any] = {}
    for name in document.about.settings["vary"]:
        whole = plan.split_part(name)[0]
        for varied in [cell.name for cell in plan.cells(whole)] if "." in whole else [whole]:
            if option := plan.option(varied):
                edits[varied] = changed.get(varied, option._stored(option.default))
    new = {name: value for name, value in edits.items() if value != plan.stored(name)}
    edits = {draft.source.edit_name(name, plan.players): value for name, value in new.items()}
    return Fix(edits, document.ok) if edits else None
