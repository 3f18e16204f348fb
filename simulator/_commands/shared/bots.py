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


def warnings_of(coach: Coach) -> list[str]:
    return weaknesses(*coach.appraisals.values())


def with_bots(document: Document, coach: Coach) -> Document:
    """The drift becomes a note, so that it goes along with every table and plot."""
    about = document.about
    warnings = list(dict.fromkeys([*about.warnings, *warnings_of(coach)]))
    notes = [*about.notes, drift_told(coach.drift, about.terms)] if coach.drift else about.notes
    document = replace(document, about=replace(about, warnings=warnings, notes=notes))
    return carrying(document, graduates_of(coach.seated).items()) if document.has_games else document


def carrying(document: Document, bots: Iterable[tuple[Graduate, str]]) -> Document:
    return replace(
        document, bots=[{"strategy": name, "saved": files.graduate_as_json(graduate)} for graduate, name in bots]
    )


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
