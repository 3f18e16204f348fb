"""The verdicts of `check` as JUnit XML."""

import re
from xml.etree import ElementTree

from simulator._analysis.verdicts import Verdict
from simulator._present import numbers, views, words
from simulator._present.documents import CheckDocument

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")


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
