"""What learned bots add to a result: their warnings, their drift, and themselves."""

from collections.abc import Iterable
from dataclasses import replace

from simulator._analysis.coach import Coach
from simulator._bots import files
from simulator._bots.graduate import Graduate
from simulator._bots.tutor import graduates_of
from simulator._errors import FairdiceError
from simulator._present.document import Document
from simulator._present.sentences.bots import drift_told, weaknesses

_MORE_GAMES = "Play more games."


def warnings_of(coach: Coach) -> list[str]:
    return weaknesses(*coach.appraisals.values())


def with_bots(document: Document, coach: Coach) -> Document:
    warnings = list(dict.fromkeys([*document.about.warnings, *warnings_of(coach)]))
    document = replace(document, about=replace(document.about, warnings=warnings))
    if document.has_games:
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
