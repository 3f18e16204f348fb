"""Panels with one line a figure."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from simulator._metrics.figures import Figure
from simulator._present import numbers, words
from simulator._present.plots import canvas, grids
from simulator._present.plots.canvas import BLUE, INK, PALE
from simulator._present.terms import Terms, spaced


def name_lines(ax: Axes, labels: list[str], most_lines: int = 3) -> int:
    """Returns how many letters the names take."""
    width = canvas.letters(ax) // 2
    ax.set_yticks(range(len(labels)), [canvas.text(label, width, most_lines) for label in labels])
    ax.set_ylim(len(labels) - 0.4, -0.6)
    return min(max(map(len, labels)), width) * 4 // 5


def bars(ax: Axes, rows: Sequence[tuple[str, Figure]], label: str, terms: Terms, title: str = "") -> None:
    names, figures = [name for name, _ in rows], [figure for _, figure in rows]
    first, values = figures[0], [figure.known_value for figure in figures]
    ax.barh(range(len(figures)), values, 0.62, color=PALE, edgecolor=BLUE, xerr=canvas.errors(figures), ecolor=INK)
    for place, (figure, told) in enumerate(zip(figures, numbers.column(figures), strict=True)):
        tip = max(figure.high or 0, figure.known_value, 0), place
        ax.annotate(told, tip, (4, 0), textcoords="offset points", va="center")
    ax.margins(x=0.3)
    ax.xaxis.set_major_locator(MaxNLocator(4))
    canvas.rate_axis(ax.xaxis, first)
    indent = name_lines(ax, names)
    title = title or grids.range_told(figures, terms)
    canvas.titled(ax, title, words.sentence(terms.heading(first.metric)), words.sentence(spaced(label)), indent)
