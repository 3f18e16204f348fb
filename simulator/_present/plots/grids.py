"""Panels over many designs: a sweep's lines and heat maps, and a tournament."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.container import Container
from matplotlib.ticker import MaxNLocator

from simulator._analysis.verdicts import spread_of
from simulator._measures.figures import Figure, Label, by_value, label_values, with_labels
from simulator._model.parsing import spell
from simulator._present import words
from simulator._present.plots import canvas

_LABEL_WIDTH = 22  # Letters.
_SMALLEST_LETTERS = 5.5  # Points. Cells that are too small for them get a colour bar instead.


def _scale(labels: Sequence[Label]) -> list[float]:
    """The labels in ascending order, if all are numbers."""
    numbers = [label for label in labels if isinstance(label, int | float) and not isinstance(label, bool)]
    return sorted(numbers) if len(numbers) == len(labels) else []


def _levels(figures: Sequence[Figure], name: str) -> Sequence[Label]:
    values = label_values(figures, name)
    return _scale(values) or values


def _label(value: Label) -> str:
    return canvas.text("-" if value is None else spell(value), _LABEL_WIDTH, 4)


def _longest(levels: Sequence[Label]) -> int:
    return max(len(spell(level)) for level in levels)


def slant_height(figures: Sequence[Figure], name: str) -> float:
    """Inches that long names below a plot take."""
    longest = _longest(_levels(figures, name))
    slanted = min(longest, _LABEL_WIDTH) if longest > 8 else 0
    return 0.035 * slanted + 0.12 * min(longest // _LABEL_WIDTH, 3)


def map_height(figures: Sequence[Figure], across: str, up: str) -> float:
    levels = _levels(figures, up)
    lines_a_label = min(_longest(levels) // _LABEL_WIDTH + 1, 4)
    return 1.3 + slant_height(figures, across) + min(len(levels), 12) * (0.12 + 0.14 * lines_a_label)


def range_told(figures: Sequence[Figure]) -> str:
    spread, name = spread_of(figures), words.metric_name(figures[0].metric)
    if not spread.is_clear:
        return f"the {name} shows no clear change"
    return f"the {name} runs from {words.number(spread.least, most=1)} to {words.number(spread.most, most=1)}"


def _axis_title(metric: str) -> str:
    return "Seat gap" if metric == "seat_gap" else words.sentence(words.metric_name(metric))


def lines(ax: Axes, figures: Sequence[Figure], name: str) -> None:
    """One line a seat, with its band. Words on the x axis get dots instead."""
    levels, first = _levels(figures, name), figures[0]
    scale, ranks = _scale(levels), {level: at for at, level in enumerate(levels)}
    seats = sorted({figure.seat for figure in figures}, key=lambda seat: seat or 0)
    handles: list[Artist | Container] = []
    for number, seat in enumerate(seats):
        by_rank = {ranks[figure.labels[name]]: figure for figure in figures if figure.seat == seat}
        at, own = sorted(by_rank), [by_rank[rank] for rank in sorted(by_rank)]
        if scale:
            handles.append(_line_with_band(ax, [scale[rank] for rank in at], own, number))
        else:
            shift = (number - len(seats) / 2 + 0.5) * 0.1
            handles.append(canvas.dots(ax, [rank + shift for rank in at], own, number))
    if scale:
        ax.xaxis.set_major_locator(MaxNLocator(8, integer=all(type(level) is int for level in levels), min_n_ticks=1))
    else:
        _name_ticks(ax, levels)
        ax.set_xlim(-0.5, len(levels) - 0.5)
    if len(seats) > 1:
        canvas.legend(ax, handles, [f"seat {seat}" for seat in seats])
    if first.is_rate:
        canvas.as_percent(ax.yaxis)
    if first.metric == "seat_gap":
        ax.set_ylim(0, max(ax.get_ylim()[1], 0.05))
    ax.grid(axis="y", alpha=0.25)
    canvas.titled(ax, range_told(figures), name, _axis_title(first.metric))


def _line_with_band(ax: Axes, places: list[float], figures: list[Figure], number: int) -> Artist:
    style, values = canvas.series(number), [figure.known_value for figure in figures]
    (line,) = ax.plot(places, values, markersize=4 if len(figures) < 40 else 0, **style)
    lows = [figure.known_value if figure.low is None else figure.low for figure in figures]
    highs = [figure.known_value if figure.high is None else figure.high for figure in figures]
    ax.fill_between(places, lows, highs, color=style["color"], alpha=0.25, linewidth=0)
    return line


def _name_ticks(ax: Axes, levels: Sequence[Label], taken: int = 0) -> None:
    room, step = (canvas.letters(ax, 8.5) - taken) / len(levels), -(-len(levels) // 12)
    ticks, labels = range(0, len(levels), step), [_label(level) for level in levels[::step]]
    if _longest(levels) + 1 > room * step:
        ax.set_xticks(ticks, labels, rotation=40, ha="right", rotation_mode="anchor")
    else:
        ax.set_xticks(ticks, labels)


def heat_map(ax: Axes, figures: Sequence[Figure], across: str, up: str, title: str, among: Sequence[Figure]) -> None:
    """`among` are the figures of all the panels that share its scales."""
    columns, rows = _levels(among, across), _levels(among, up)
    values = np.full((len(rows), len(columns)), np.nan)
    least, most = min(map(by_value, among)), max(map(by_value, among))
    widest = max(len(words.number(figure, most=1)) for figure in among) + 1
    taken = min(_longest(rows), _LABEL_WIDTH)
    size = min(8.5, 8.5 * (canvas.letters(ax, 8.5) - taken) / (widest * len(columns)), 95 / len(rows))
    for figure in figures:
        row, column = rows.index(figure.labels[up]), columns.index(figure.labels[across])
        values[row, column] = figure.known_value
        if size >= _SMALLEST_LETTERS:
            colour = "white" if figure.known_value > least + 0.55 * (most - least) else canvas.INK
            ax.text(column, row, words.number(figure, most=1), ha="center", va="center", fontsize=size, color=colour)
    edges = np.arange(len(columns) + 1) - 0.5, np.arange(len(rows) + 1) - 0.5
    mesh = ax.pcolormesh(*edges, values, cmap="Blues", vmin=least, vmax=most if most > least else least + 1)
    indent = taken * 3 // 4
    if size < _SMALLEST_LETTERS:
        bar = ax.figure.colorbar(mesh, ax=ax, label=canvas.text(_axis_title(figures[0].metric), 30))
        indent += 8
        if figures[0].is_rate:
            canvas.as_percent(bar.ax.yaxis)
    _name_ticks(ax, columns, taken)
    step = -(-len(rows) // 12)
    ax.set_yticks(range(0, len(rows), step), [_label(level) for level in rows[::step]])
    canvas.titled(ax, title, across + _precision_told(figures), up, indent)


def _precision_told(figures: Sequence[Figure]) -> str:
    margins = [figure.margin for figure in figures if figure.margin is not None]
    if not margins:
        return ""
    if figures[0].is_rate:
        return f" (cells within ±{max(margins) * 100:.2g} points)"
    return f" (cells within ±{max(margins):.2g})"


def tournament(ax: Axes, rates: Sequence[Figure], players: int) -> None:
    best = max(_levels(rates, "strategy"), key=lambda name: sum(map(by_value, with_labels(rates, {"strategy": name}))))
    title = f"Overall, {best} wins most. The fair share is {1 / players:.0%}"
    heat_map(ax, rates, "opponent", "strategy", title, among=rates)
    ax.invert_yaxis()
    ax.set_xlabel(ax.get_xlabel().replace("opponent", "Against a table of", 1))
    ax.set_ylabel("Win rate of one player")
