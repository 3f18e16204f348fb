"""Documents as the JSON of a saved result, and back. docs/reference/formats.md describes it; keys are only added."""

import json
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from simulator._analysis.verdicts import Verdict
from simulator._metrics.figures import Figure, with_labels
from simulator._present.documents import (
    About,
    ChangedSide,
    CheckDocument,
    CheckedFigure,
    ChoicesDocument,
    CompareDocument,
    Document,
    ExactDocument,
    ImpactDocument,
    LearnDocument,
    Lengths,
    MatchupsDocument,
    Outcome,
    ReplayDocument,
    ReportDocument,
    RunDocument,
    Side,
    SweepDocument,
    TournamentDocument,
    TriedCandidate,
    TuneDocument,
    TurnTold,
    WinningStudy,
    WithFigures,
)
from simulator._present.rows import Row, difference_of, figure_of, row_of
from simulator._present.terms import Terms

FORMAT = 1
Json = dict[str, Any]


def as_json(document: Document) -> str:
    return json.dumps({"format": FORMAT, **_encoded(document)}, allow_nan=False)


def _encoded(document: Document) -> Json:
    about = document.about
    return {
        "command": document.command,
        "settings": about.settings,
        "rows": document.rows,
        "finding": document.finding,
        "title": about.title,
        "subject": about.subject,
        "lines": document.lines,
        "warnings": about.warnings,
        "notes": about.notes,
        "plot_data": _plot_data(document),
        "timing": document.timing,
        "ok": document.ok,
        **_if_any(terms={name: own for name, own in vars(about.terms).items() if own}, bots=document.bots),
    }


def _if_any(**parts: object) -> Json:
    """For the keys that the first files lack."""
    return {name: part for name, part in parts.items() if part}


def _plot_data(document: Document) -> Json:
    """All that the rows do not hold."""
    match document:
        case RunDocument():
            camps = [row_of(camp) for camp in document.camps]
            return {"lengths": document.lengths, "seats": document.seat_verdict, **_if_any(camps=camps)}
        case CompareDocument(base=base):
            return {
                "base": {"told": base.name, **_side(base)},
                "variants": [
                    {"told": side.name, "lead": side.opening, **side.labels, "finding": side.finding, **_side(side)}
                    | _if_any(event=side.event, first_seat=side.is_of_first_seat)
                    for side in document.changes
                ],
                "views": document.views,
            }
        case ExactDocument() if document.caption is not None:
            return {"caption": document.caption, "comparison": document.others}
        case TuneDocument():
            candidates = [
                {**vars(candidate), "figures": {metric: row_of(figure) for metric, figure in candidate.figures.items()}}
                for candidate in document.candidates
            ]
            outcomes = [{**vars(own), "figures": [row_of(each) for each in own.figures]} for own in document.outcomes]
            return {"candidates": candidates, "study": vars(document.study), **_if_any(outcomes=outcomes)}
        case CheckDocument() if any(check.reason for check in document.checks):
            return {"reasons": [check.reason for check in document.checks]}
        case ReportDocument():
            return {"parts": {name: _encoded(part) for name, part in document.parts.items()}}
    return {}


def _side(side: Side) -> Json:
    return {
        "lengths": side.lengths,
        "rows": [row_of(figure) for figure in side.figures],
        **_if_any(camps=side.has_camps),
    }


def decoded(data: Json) -> Document:
    """Data of another shape raises a LookupError, TypeError, ValueError or AttributeError."""
    terms = Terms(**data.get("terms", {}))
    about = About(data["title"], data["subject"], {**data["settings"]}, data["warnings"], data["notes"], terms)
    shared = {"about": about, **{name: data[name] for name in ("finding", "lines", "timing", "ok")}}
    shared["bots"] = data.get("bots", [])
    return _DECODERS[data["command"]](data["rows"], data["plot_data"], shared)


def _terms(shared: Json) -> Terms:
    return shared["about"].terms


def _figures(rows: Iterable[Row], shared: Json) -> list[Figure]:
    return [figure_of(row, _terms(shared)) for row in rows]


def _lengths(pairs: Iterable[list[int]]) -> Lengths:
    return [(turns, games) for turns, games in pairs]


def _run(rows: list[Row], data: Json, shared: Json) -> Document:
    lengths, camps = _lengths(data["lengths"]), _figures(data.get("camps", []), shared)
    return RunDocument(
        **shared, figures=_figures(rows, shared), lengths=lengths, seat_verdict=data["seats"], camps=camps
    )


def _replay(rows: list[Row], data: Json, shared: Json) -> Document:
    return ReplayDocument(**shared, turns=[TurnTold(**row) for row in rows])


def _plain(kind: type[WithFigures], rows: list[Row], data: Json, shared: Json) -> Document:
    return kind(**shared, figures=_figures(rows, shared))


def _comparison(kind: type[CompareDocument], rows: list[Row], data: Json, shared: Json) -> Document:
    differences, base = [difference_of(row, _terms(shared)) for row in rows], data["base"]

    def changed(side: Json) -> ChangedSide:
        labels: Json = {name: side[name] for name in ("mechanic", "variant") if name in side}
        return ChangedSide(
            name=side["told"],
            lengths=_lengths(side["lengths"]),
            figures=_figures(side["rows"], shared),
            has_camps=side.get("camps", False),
            opening=side["lead"],
            finding=side["finding"],
            differences=[difference.labelled({}) for difference in with_labels(differences, labels)],
            mechanic=side.get("mechanic"),
            variant=side.get("variant"),
            event=side.get("event"),
            is_of_first_seat=side.get("first_seat", False),
        )

    return kind(
        **shared,
        base=Side(base["told"], _lengths(base["lengths"]), _figures(base["rows"], shared), base.get("camps", False)),
        changes=[changed(side) for side in data["variants"]],
        views=data["views"],
    )


def _exact(rows: list[Row], data: Json, shared: Json) -> Document:
    others = data.get("comparison", {})
    return ExactDocument(
        **shared, figures=[figure_of(row, Terms()) for row in rows], caption=data.get("caption"), others=others
    )


def _tune(rows: list[Row], data: Json, shared: Json) -> Document:
    def tried(candidate: Json) -> TriedCandidate:
        figures = {metric: figure_of(row, _terms(shared)) for metric, row in candidate["figures"].items()}
        return TriedCandidate(candidate["rank"], candidate["distance"], Verdict(candidate["verdict"]), figures)

    candidates = [tried(candidate) for candidate in data["candidates"]]
    outcomes = [Outcome(own["rank"], own["name"], _figures(own["figures"], shared)) for own in data.get("outcomes", [])]
    study = WinningStudy(**data["study"])
    return TuneDocument(**shared, figures=_figures(rows, shared), candidates=candidates, outcomes=outcomes, study=study)


def _check(rows: list[Row], data: Json, shared: Json) -> Document:
    def checked(row: Row, reason: str) -> CheckedFigure:
        figure = (difference_of(row, _terms(shared)) if "base" in row else figure_of(row, _terms(shared))).labelled({})
        return CheckedFigure(figure, row["players"], row["mistakes"], row["target"], Verdict(row["verdict"]), reason)

    reasons = data.get("reasons", [""] * len(rows))
    return CheckDocument(**shared, checks=[checked(*each) for each in zip(rows, reasons, strict=True)])


def _report(rows: list[Row], data: Json, shared: Json) -> Document:
    parts = {name: decoded(part) for name, part in data["parts"].items()}
    return ReportDocument(**shared, figures=_figures(rows, shared), parts=parts)


_DECODERS: dict[str, Callable[[list[Row], Json, Json], Document]] = {
    RunDocument.command: _run,
    ReplayDocument.command: _replay,
    CompareDocument.command: partial(_comparison, CompareDocument),
    ImpactDocument.command: partial(_comparison, ImpactDocument),
    **{
        kind.command: partial(_plain, kind)
        for kind in (SweepDocument, TournamentDocument, LearnDocument, MatchupsDocument, ChoicesDocument)
    },
    ExactDocument.command: _exact,
    TuneDocument.command: _tune,
    CheckDocument.command: _check,
    ReportDocument.command: _report,
}
