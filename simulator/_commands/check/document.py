"""The result of `check`: its table, how it is stored, and its JUnit XML."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from simulator._analysis.targets import ends_by_metric
from simulator._analysis.verdicts import Verdict
from simulator._metrics.definitions import Quantity
from simulator._metrics.figures import Figure, Label, group_by
from simulator._present import numbers, views, words
from simulator._present.brief import ranges
from simulator._present.document import Document
from simulator._present.stored import Json, Row, Stored, difference_of, figure_of
from simulator._present.tables import Cells

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")


@dataclass(frozen=True)
class CheckedFigure:
    figure: Figure
    players: int
    mistakes: float
    target: str
    verdict: Verdict
    reason: str  # Why it does not pass.

    @property
    def labels(self) -> dict[str, Label]:
        return {"players": self.players, "mistakes": self.mistakes, "target": self.target, "verdict": str(self.verdict)}


@dataclass(frozen=True, kw_only=True)
class CheckDocument(Document):
    command = "check"
    special_ending = ".xml"

    checks: list[CheckedFigure]

    def table(self) -> Sequence[Figure]:
        return [check.figure.labelled(check.labels) for check in self.checks]

    @property
    def is_paired(self) -> bool:
        return "against" in self.about.settings

    @property
    def bounds(self) -> dict[str, list[float]]:
        """By metric, those on the figures shown."""
        signs = {"max_increase": 1, "max_decrease": -1} if self.is_paired else {"min": 1, "max": 1}
        targets = self.about.settings["targets"].items()
        return ends_by_metric(
            {target: [signs[end] * ends[end] for end in signs if end in ends] for target, ends in targets}
        )

    def brief_table(self) -> Cells:
        """One row a target, over all tables."""
        terms, groups = self.about.terms, group_by(self.checks, lambda check: check.figure.metric)
        found = ranges([[check.figure for check in checks] for checks in groups.values()], self.is_paired)
        cells = [["", "target", "change found" if self.is_paired else "found", "checks passed"]]
        for (metric, checks), values in zip(groups.items(), found, strict=True):
            passed = sum(check.verdict is Verdict.PASS for check in checks)
            # A saved result has the bounds only as the text of its column `target`, where a gap is in percent.
            first = checks[0]
            target = first.target.replace("%", "") if first.figure.quantity is Quantity.GAP else first.target
            cells.append([terms.heading(metric), target, values, f"{passed} of {len(checks)}"])
        return cells if groups else []

    def special_file(self, path: Path) -> bytes:
        return as_junit(self).encode()

    def plot_data(self) -> Json:
        reasons = [check.reason for check in self.checks]
        return {"reasons": reasons} if any(reasons) else {}

    @classmethod
    def fields_in(cls, stored: Stored) -> Json:
        def checked(row: Row, reason: str) -> CheckedFigure:
            figure = (difference_of if "base" in row else figure_of)(row, stored.terms).labelled({})
            verdict = Verdict(row["verdict"])
            return CheckedFigure(figure, row["players"], row["mistakes"], row["target"], verdict, reason)

        reasons = stored.plot_data.get("reasons", [""] * len(stored.rows))
        return {"checks": [checked(row, reason) for row, reason in zip(stored.rows, reasons, strict=True)]}


def as_junit(document: CheckDocument) -> str:
    checks, title = document.checks, document.about.title
    failures = sum(check.verdict is not Verdict.PASS for check in checks)
    counts = {"tests": str(len(checks)), "failures": str(failures), "errors": "0"}
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name=title)
    for check in checks:
        figure, verdict = check.figure, check.verdict.value
        metric = f"{figure.metric} of seat {figure.seat}" if figure.seat else figure.metric
        metric += f" of {figure.who}" if figure.who else ""
        metric += f" of {figure.offer.option} in {figure.offer.choice}" if figure.offer else ""
        name = f"{metric}, {words.counted(check.players, 'player')}, mistakes {check.mistakes:g}"
        case = ElementTree.SubElement(suite, "testcase", classname=title, name=name)
        told = f"{numbers.told(figure, 2, document.is_paired)} in {figure.games:,} games; target: {check.target}"
        if document.is_paired:
            told = f"changed by {told}"
        if check.verdict is not Verdict.PASS:
            ElementTree.SubElement(case, "failure", type=verdict, message=f"{verdict}: {check.reason or told}")
        ElementTree.SubElement(case, "system-out").text = told
    ElementTree.SubElement(suite, "system-out").text = views.context(document)
    ElementTree.indent(root)
    return _NOT_XML.sub("?", ElementTree.tostring(root, "unicode", xml_declaration=True))
