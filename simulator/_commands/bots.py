"""What learned bots add to a result: their warnings, their drift, and themselves."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from simulator import _files
from simulator._analysis.coach import Coach
from simulator._bots import files
from simulator._bots.graduate import Graduate
from simulator._bots.tutor import graduates_of
from simulator._errors import FairdiceError
from simulator._present import formats
from simulator._present.documents import CompareDocument, Document, LearnDocument, ReplayDocument, RunDocument
from simulator._present.sentences.learn import drift_told, weaknesses

_MORE_GAMES = "Play more games."


def warnings_of(coach: Coach) -> list[str]:
    return weaknesses(*coach.appraisals.values())


def with_bots(document: Document, coach: Coach) -> Document:
    warnings = list(dict.fromkeys([*document.about.warnings, *warnings_of(coach)]))
    document = replace(document, about=replace(document.about, warnings=warnings))
    if isinstance(document, RunDocument | ReplayDocument | CompareDocument):
        document = carrying(document, graduates_of(coach.seated).items())
    return with_drift(document, coach) if coach.drift else document


def with_drift(document: Document, coach: Coach) -> Document:
    """As a note, so that it goes along with every table and plot."""
    about = replace(document.about, notes=[*document.about.notes, drift_told(coach.drift, document.about.terms)])
    advice = "Play more games, and give the bot more effort."
    return replace(document, about=about, finding=document.finding.replace(_MORE_GAMES, advice))


def carrying(document: Document, bots: Iterable[tuple[Graduate, str]]) -> Document:
    return replace(document, bots=[{"strategy": name, "saved": files.graduate_as_json(own)} for own, name in bots])


def carried(document: Document) -> dict[str, list[Graduate]]:
    found: dict[str, list[Graduate]] = {}
    try:
        for bot in document.bots:
            found.setdefault(bot["strategy"], []).append(files.graduate_of(bot["saved"]))
    except (files.Damaged, LookupError, TypeError):
        raise FairdiceError(
            "The bot in this result is damaged, so its games cannot be played again. Run anew."
        ) from None
    return found


def split_out(out: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | None) -> tuple[list[Path], list[Path]]:
    """Into files for the result and for the bot, which takes any ending that says no other format."""
    paths = [Path(file).expanduser() for file in ([out] if isinstance(out, str | os.PathLike) else out or ())]
    for_bot = [path for path in paths if path.suffix.lower() not in formats.endings(LearnDocument)]
    for path in for_bot:
        _files.writable(path, [path.suffix.lower()])
        if path.suffix.lower() in (".py", ".toml") or (
            path.is_file() and b'"taught_for"' not in path.read_bytes()[:500]
        ):
            raise FairdiceError(f"'{path}' is no place for a bot. Name another file, such as {path.stem}.bot.")
    return [path for path in paths if path not in for_bot], for_bot


def bot_bytes(graduate: Graduate) -> bytes:
    return json.dumps(files.graduate_as_json(graduate)).encode()
