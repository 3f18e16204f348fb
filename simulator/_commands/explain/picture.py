"""What the bot takes when; or, in a game without cards, what each rule is worth."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from simulator._commands.explain.words import ExplainDocument
from simulator._metrics.figures import Figure, label_values, of_metric
from simulator._metrics.options import PICKS_MEAN
from simulator._present import numbers, words
from simulator._present.plots import canvas
from simulator._present.plots.panels import Panel, Panels

_LEAST_LABELLED = 0.095


def panels(document: ExplainDocument, kind: str | None) -> Panels:
    takings, found = of_metric(document.figures, PICKS_MEAN), Panels()
    if takings:
        note = (
            f"From {takings[0].games or 0:,} of the bot's games; cells hold to "
            f"{numbers.widest_margin(takings, 2) or '±0.01'}."
        )
        height = 1.5 + 0.26 * len(label_values(takings, "card"))
        found["cards"] = Panel(partial(_takings, figures=takings, choice=document.taking), height, True, note)
    worths = [figure for figure in document.figures if figure.labels["rule"]]
    if worths and (kind or not found):
        found["rules"] = Panel(partial(_worths, worths=worths, document=document), 1.3 + 0.55 * len(worths), True)
    return found or {"rules": Panel(partial(canvas.nothing, why="No rule is worth having"))}


def _takings(ax: Axes, figures: list[Figure], choice: str) -> None:
    cards, rounds = label_values(figures, "card"), label_values(figures, "rounds")
    values = np.array([figure.known_value for figure in figures]).reshape(len(cards), len(rounds))
    ax.pcolormesh(np.arange(len(rounds) + 1) - 0.5, np.arange(len(cards) + 1) - 0.5, values, cmap="Blues", vmin=0)
    for row, column in np.argwhere(values >= min(_LEAST_LABELLED, values.max() / 4)).tolist():
        ink = "white" if values[row, column] > 0.6 * values.max() else canvas.INK
        text = numbers.fixed(values[row, column], 1 if values.max() > 0.4 else 2)
        ax.text(column, row, text, ha="center", va="center", fontsize=8, color=ink)
    ax.set_xticks(range(len(rounds)), list(map(str, rounds)), fontsize=8)
    indent = canvas.name_lines(ax, list(map(str, cards)), 1)
    ax.set_ylim(len(cards) - 0.5, -0.5)
    canvas.titled(
        ax,
        f"what a good player takes when, for {choice}",
        "round (each cell: copies that one player takes)",
        "",
        indent,
    )


def _worths(ax: Axes, worths: list[Figure], document: ExplainDocument) -> None:
    values = [worth.known_value for worth in worths]
    ax.barh(range(len(worths)), values, 0.6, color=canvas.PALE, edgecolor=canvas.BLUE, xerr=canvas.errors(worths))
    indent = canvas.name_lines(ax, [f"{at}. {rule}" for at, rule in enumerate(document.rules[: len(worths)], 1)], 4)
    canvas.value_axis(ax, worths[0], 5)
    label = words.sentence(document.about.terms.heading(worths[0].metric))
    canvas.titled(ax, "what a player loses without each rule", label, "", indent)
