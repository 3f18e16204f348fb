"""The questions that a designer asks with a click: a sweep, cards, match-ups, learning, a mechanic, and tuning."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simulator._commands.registry import COMMANDS
from simulator._commands.tune.document import TuneDocument
from simulator._errors import FairdiceError
from simulator._present import formats
from simulator._present.controls import values_to_sweep
from simulator._present.document import Document
from simulator._present.screen import Picture, Screen, pictures_of, screen_of
from simulator._workbench.messages import Edits, Json, Request, is_value
from simulator._workbench.worker.answers import Replies
from simulator._workbench.worker.downloads import Download, download_of
from simulator._workbench.worker.draft import Draft, split_count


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


def ask(request: Request) -> Replies:
    draft, question = Draft(request), str(request.details.get("question"))
    if question not in COMMANDS or not COMMANDS[question].is_on_page:
        raise FairdiceError(f"There is no question '{question}'. Reload the page.")
    flags = _FLAGS[question](draft, request.details) if question in _FLAGS else {}
    keywords = {name: value for name, value in (draft.keywords | flags).items() if value is not None}
    document = COMMANDS[question].function(request.game, progress=False, **keywords)._document
    file = Path(f"{draft.settings.plan.game.name}-{question}.csv")
    table = download_of(file.name, formats.content_of(document, file))
    finding = Finding(
        screen_of(document), draft.command(question, **flags), pictures_of(document), table, _fix(draft, document)
    )
    yield f"finding:{question}", finding


def _sweep_flags(draft: Draft, details: Mapping[str, Json]) -> dict[str, object]:
    return {"vary": _varied(draft, details.get("vary"))}


def _tune_flags(draft: Draft, details: Mapping[str, Json]) -> dict[str, object]:
    plan, bounds = draft.settings.plan, {end: _values(details.get(end, {})) or None for end in ("min", "max")}
    table = {"players": plan.players, "mistakes": plan.mistakes[0]} if draft.source.study else {}
    return {"vary": _varied(draft, details.get("vary")), **bounds, **table}


def _learn_flags(draft: Draft, details: Mapping[str, Json]) -> dict[str, object]:
    return {"strategy": None, "mistakes": None, "games": None, **_values({"effort": details.get("effort", 1)})}


def _matchups_flags(draft: Draft, details: Mapping[str, Json]) -> dict[str, object]:
    return {"players": draft.settings.plan.players}


# For the questions that have controls of their own on the page. A flag that is None takes an edit away.
_FLAGS = {"sweep": _sweep_flags, "tune": _tune_flags, "learn": _learn_flags, "matchups": _matchups_flags}


def _values(given: Json) -> dict[str, Json]:
    if not (isinstance(given, dict) and all(map(is_value, given.values()))):
        raise FairdiceError("The page has sent something else than numbers and words. Reload it.")
    return given


def _varied(draft: Draft, given: Json) -> dict[str, object]:
    """A name without values gets some around its present one."""
    vary = {split_count(name)[1]: values for name, values in _values(given).items()}
    for name in vary:
        draft.source.check_name(name)
    return {name: values or values_to_sweep(draft.settings.plan, name) for name, values in vary.items()}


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
