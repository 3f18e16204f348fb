"""A document's table as rounded text: all of it, or what is worth a screen."""

import re
from collections.abc import Sequence
from functools import singledispatch

from simulator._measures.figures import FIGURE_COLUMNS, Figure, Label, label_values, of_metric
from simulator._model.parsing import spell
from simulator._present import words
from simulator._present.documents import (
    CompareDocument,
    Document,
    ReplayDocument,
    ReportDocument,
    RunDocument,
    SweepDocument,
    TournamentDocument,
)
from simulator._present.rows import row_of

Cells = list[list[str]]  # The first row is the header.
_MAIN_METRICS = ("turns_mean", "minutes_mean", "team_win_rate", "win_rate", "score_mean", "seat_gap")
_VERDICT_COLUMNS = ("effect", "verdict", "meets")


def _text(value: Label) -> str:
    return "" if value is None else spell(value)


def _of_figures(document: Document, figures: Sequence[Figure]) -> Cells:
    """In the tidy table's own shape."""
    sides = ["base", "changed"] if document.is_paired else []
    labels = [name for name in document.columns if name not in (*FIGURE_COLUMNS, *sides)]
    last = [name for name in labels if name in _VERDICT_COLUMNS]
    first = [*(name for name in labels if name not in last), "metric"]
    if any(figure.seat for figure in figures):
        first.append("seat")
    cells = [[*first, *sides, "difference" if document.is_paired else "value", "95% interval", "games", *last]]
    for figure in figures:
        row = row_of(figure)
        cells.append(
            [
                *(_text(row[name]) for name in first),
                *(words.rounded_like(figure, row[side]) for side in sides),
                words.number(figure, signed=document.is_paired),
                words.interval(figure),
                "" if figure.games is None else f"{figure.games:,}",
                *(_text(row[name]) for name in last),
            ]
        )
    return cells


@singledispatch
def whole_table(document: Document) -> Cells:
    return _of_figures(document, document.table())


@whole_table.register
def _of_replay(document: ReplayDocument) -> Cells:
    return [["turn", "seat", "what happens"], *([str(turn.turn), str(turn.seat), turn.text] for turn in document.turns)]


@singledispatch
def short_table(document: Document) -> Cells:
    return whole_table(document)


@short_table.register
def _of_run(document: RunDocument | ReportDocument) -> Cells:
    never = {figure.metric for figure in document.figures if figure.seat is None and figure.value == 0}
    shown = [
        figure
        for figure in document.figures
        if not figure.metric.startswith("leader_win_rate_") and not (figure.seat and figure.metric in never)
    ]
    return _of_figures(document, shown)


@short_table.register
def _of_comparison(document: CompareDocument) -> Cells:
    shown = [difference for difference in document.table() if difference.base or difference.changed]
    if len({tuple(difference.labels.values()) for difference in shown}) > 1:
        shown = of_metric(shown, *_MAIN_METRICS, "unfinished_rate")
    return _of_figures(document, shown)


@short_table.register
def _of_sweep(document: SweepDocument) -> Cells:
    names = document.varied
    points: dict[tuple[Label, ...], dict[str, Figure]] = {}
    for figure in document.figures:
        if figure.seat in (None, 1):
            points.setdefault(tuple(figure.labels[name] for name in names), {}).setdefault(figure.metric, figure)
    metrics = [metric for metric in _MAIN_METRICS if any(metric in point for point in points.values())]
    if any(point["unfinished_rate"].value for point in points.values()):
        metrics.append("unfinished_rate")
    headings = [f"{metric}, seat 1" if metric in ("win_rate", "score_mean") else metric for metric in metrics]
    cells = [[*names, *headings, "games"]]
    for values, point in points.items():
        figures = [words.with_margin(point[metric]) if metric in point else "" for metric in metrics]
        cells.append([*map(_text, values), *figures, f"{point['unfinished_rate'].games:,}"])
    return cells


@short_table.register
def _of_tournament(document: TournamentDocument) -> Cells:
    names, opponents = (label_values(document.figures, label) for label in ("strategy", "opponent"))
    if len(opponents) < 2:
        return whole_table(document)
    rates = {
        (rate.labels["strategy"], rate.labels["opponent"]): words.with_margin(rate)
        for rate in of_metric(document.figures, "win_rate")
    }
    return [
        ["win rate against a table of", *map(_text, names)],
        *([_text(name), *(rates[name, other] for other in names)] for name in names),
    ]


def is_numeric(column: Sequence[str]) -> bool:
    return all(re.match(r"[-+\d?]|$|\.\.\.", cell) for cell in column[1:])


def aligned(cells: Cells, numbers: bool = True) -> list[str]:
    columns = []
    for column in zip(*cells, strict=True):
        width, pad = max(map(len, column)), str.rjust if numbers and is_numeric(column) else str.ljust
        columns.append([pad(cell, width) for cell in (column[0], "-" * width, *column[1:])])
    return ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]
