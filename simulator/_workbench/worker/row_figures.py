"""Figures that stand beside an input: beside a sheet's rows, and beside Tune's targets."""

from dataclasses import dataclass

from simulator._commands.choices.document import ChoicesDocument
from simulator._commands.choices.verdicts import EXEMPT
from simulator._commands.run.words import RunDocument
from simulator._metrics.figures import Figure, known, of_metric
from simulator._metrics.options import PICK_RATE, WORTH
from simulator._metrics.parties import ROLE_WIN_RATE
from simulator._present import numbers, words
from simulator._present.brief import ranges
from simulator._present.controls import TARGETS
from simulator._present.document import Document


@dataclass(frozen=True)
class RowFigures:
    heading: str
    cells: dict[str, str]  # By the row's name.


def beside_rows(document: Document) -> list[RowFigures]:
    if isinstance(document, RunDocument):
        rates = known(of_metric(document.figures, ROLE_WIN_RATE))
        return [RowFigures("Wins", dict(zip(map(_role, rates), numbers.column(rates, 1), strict=True)))]
    if not isinstance(document, ChoicesDocument):
        return []
    lines = {line.worth.offer.option: line for line in reversed(document.options) if line.worth.offer}
    worths = {name: numbers.cell(line.worth, 1, signed=True) for name, line in lines.items() if line.offered.value}
    return [
        RowFigures(words.sentence(document.about.terms.heading(WORTH)), worths),
        RowFigures("Verdict", {name: str(line.verdict) for name, line in lines.items()}),
    ]


def _role(rate: Figure) -> str:
    return rate.who or ""


def beside_targets(document: Document) -> dict[str, str]:
    """By metric. A target holds for each seat, team or card, so several figures give a range."""
    found: dict[str, list[Figure]] = {}
    if isinstance(document, RunDocument):
        found = {metric: list(of_metric(document.figures, metric)) for metric in TARGETS}
    elif isinstance(document, ChoicesDocument):
        lines = [line for line in document.options if line.verdict not in EXEMPT and line.offered.value]
        found = {WORTH: [line.worth for line in lines], PICK_RATE: [line.picked for line in lines]}
    return {metric: ranges([figures])[0] for metric, figures in found.items() if known(figures)}
