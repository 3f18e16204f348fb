"""A result that came from a study names it in its settings, so that those can be played again."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from simulator._analysis.study import Study
from simulator._inputs import digest
from simulator._present.document import Document

_FROM_THE_FILE = ("study", "game", "targets", "max_games", "rules_by_players")


def noted(document: Document, study: Study, old: Study | None = None) -> Document:
    if not study.file:
        return document
    files = [version.file.resolve() for version in (study, old) if version and version.file]
    source = {"file": str(files[0]), "by_players": study.rules_by_players, "against": str(files[1]) if old else None}
    settings = document.about.settings
    code = settings["code"] | {str(file): digest(file.read_bytes()) for file in files}
    return replace(document, about=replace(document.about, settings=settings | {"study": source, "code": code}))


def from_settings(game: object, settings: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The study in place of the game, and the keywords that it does not settle."""
    study = settings.get("study")
    if not (isinstance(study, Mapping) and "file" in study):
        return game, dict(settings)
    keywords = {name: value for name, value in settings.items() if name not in _FROM_THE_FILE}
    by_players = study.get("by_players", ())
    keywords["rules"] = {name: value for name, value in keywords.get("rules", {}).items() if name not in by_players}
    return study["file"], keywords
