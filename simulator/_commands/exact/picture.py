"""Exact values as bars, or beside the game's other values for them."""

from functools import partial

from matplotlib.axes import Axes

from simulator._commands.exact.words import ExactDocument, exact_groups, exact_label
from simulator._present import words
from simulator._present.plots import canvas, grids
from simulator._present.plots.canvas import PALE
from simulator._present.plots.panels import Panel, Panels
from simulator._present.terms import spaced

_MOST_BARS = 40
_MOST_LINES = 14


def panels(document: ExactDocument, kind: str | None) -> Panels:
    if document.others:
        height = 1.5 + 0.42 * len(exact_lines(document))
        return {"values": Panel(partial(exact_comparison, document=document), height, True)}
    found, label, groups = {}, exact_label(document), exact_groups(document)
    for metric in dict.fromkeys(figure.metric for figure in document.figures):
        rows = [(name, figure) for name, figure, _ in groups if figure.metric == metric and figure.value is not None]
        if rows := rows[:_MOST_BARS]:
            draw = partial(grids.ranking, rows=rows, label=label, terms=document.about.terms)
            found[metric] = Panel(draw, 1 + 0.32 * len(rows), True)
    return found


def exact_lines(document: ExactDocument) -> list[tuple[str, list[float]]]:
    """Each row's name with its values under every caption, the highest first."""
    lines = [
        (name, [figure.known_value, *others])
        for name, figure, others in exact_groups(document)
        if figure.value is not None
    ]
    return sorted(lines, key=lambda line: line[1], reverse=True)[:_MOST_LINES]


def exact_comparison(ax: Axes, document: ExactDocument) -> None:
    groups, first = exact_lines(document), document.figures[0]
    places, captions = range(len(groups)), [document.caption or "", *document.others]
    lowest, highest = ([end(values) for _, values in groups] for end in (min, max))
    ax.hlines(places, lowest, highest, color=PALE, linewidth=3)
    handles = [
        ax.plot([values[at] for _, values in groups], places, **canvas.series(at, linestyle="none"))[0]
        for at in range(len(captions))
    ]
    if first.is_rate:
        ax.set_xlim(-0.02, 1.02)
        canvas.as_percent(ax.xaxis)
    ax.grid(axis="x", alpha=0.25)
    indent = canvas.name_lines(ax, [name for name, _ in groups])
    canvas.legend(ax, handles, captions, indent)
    across, up = document.about.terms.metric(first.metric), words.sentence(spaced(exact_label(document)))
    canvas.titled(ax, words.first_sentence(document.finding), across, up, indent)
